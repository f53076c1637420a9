// The tables that an action read and wrote.

import { h } from "../dom.js";
import { count } from "../format.js";
import { tableLink } from "./links.js";
import { table } from "./widgets.js";

const LISTED = 100; // as many as status holds
const HOW = { REPLACE: "Replaced", OVERWRITE: "Overwrote a part", APPEND: "Appended", HISTORY: "Added to its history" };

export function usedTables(namespace, { read = [], wrote = [] }, connection) {
  const row = (it, ...cells) => h("tr", {},
    h("th", { scope: "row" }, tableLink(namespace, it.name, connection), it.version && h("small.muted", {}, `Version ${it.version}`)),
    cells.map((cell) => h("td", {}, cell)));
  return [
    wrote.length > 0 && table(["Wrote", "Change", "Rows now"], wrote.map((it) => row(it, change(it), it.rows?.toLocaleString() ?? "Not known"))),
    read.length > 0 && table(["Read"], read.map((it) => row(it))),
    Math.max(read.length, wrote.length) >= LISTED && h("p.foot", {}, `Only the first ${LISTED} of each kind are recorded.`),
  ];
}

function change({ how, changed = true, version, added, removed, partitions }) {
  if (!version) return "The table's page has the version";
  if (!changed) return "The same rows again";
  const rows = [added > 0 && `${count(added, "row")} added`, removed > 0 && `${count(removed, "row")} removed`];
  return [
    HOW[how] ?? "Changed",
    h("small.muted", {}, rows.filter(Boolean).join(", ")),
    partitions && h("small.muted", {}, `In ${partitions.join(", ")}`),
  ];
}
