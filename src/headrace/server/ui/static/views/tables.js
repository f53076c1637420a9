// A namespace's tables. The page has all of them, so a search needs no request.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, folded } from "../format.js";
import { freshnessPill, ownerLinks, troubles } from "../parts/table-parts.js";
import { card, choices, empty, loaded, search, table, when } from "../parts/widgets.js";
import { changed, link } from "../router.js";

const PAGE = 100;
const hasBacklog = (state) => (it) => it.writers.some(({ backlog }) => backlog?.[state]);
const FILTERS = new Map([
  ["", ["All", () => true]],
  ["stale", ["Stale", (it) => it.freshness?.isStale]],
  ["failed", ["Failed", (it) => it.problem || hasBacklog("failed")(it)]],
  ["outdated", ["Outdated", hasBacklog("outdated")]],
]);

export function tables({ namespace, query }) {
  const resource = use(apiPath(namespace, "tables"), {}, 10);
  const found = matching(resource.data?.tables ?? [], query.q);
  const filter = FILTERS.has(query.show) ? query.show : "";
  const shown = found.filter(FILTERS.get(filter)[1]);
  const openFirst = ({ key }) => {
    if (key === "Enter" && query.q && shown.length) location.hash = linker(namespace, resource.data.tables)(shown[0]);
  };
  return [
    h("div.heading", {}, h("h1", {}, "Tables"), h("div.tools", {}, search("Search tables", { page: null }, openFirst))),
    loaded(resource, ({ tables: all }) => {
      if (!all.length) return empty("No tables yet", "A table shows here once a run in this namespace has read or written it.");
      const filters = [...FILTERS].map(([key, [label, holds]]) => [key, `${label} ${found.filter(holds).length.toLocaleString()}`]);
      return card(count(shown.length, "table"), choices("segments", "Filter", "show", filter, filters, { page: null }),
        shown.length
          ? page(namespace, shown, query, linker(namespace, all))
          : empty("Nothing matches", h("a", { href: changed({ q: null, show: null }) }, "Show every table")));
    }),
  ];
}

/** The tables whose name, connection or writer has each word. One with that very name comes first. */
function matching(all, text = "") {
  const wanted = folded(text.trim());
  if (!wanted) return all;
  const words = wanted.split(/\s+/);
  const found = all.filter((it) => {
    const own = folded([it.name, it.connection, ...it.writers.map(({ name }) => name)].join(" "));
    return words.every((word) => own.includes(word));
  });
  const rank = (name) => (name === wanted ? 0 : name.endsWith(`.${wanted}`) ? 1 : name.includes(wanted) ? 2 : 3);
  return found.map((it) => [rank(folded(it.name)), it]).sort(([one], [other]) => one - other).map(([, it]) => it);
}

/** A link names the connection only where several lakes have a table of that name. */
function linker(namespace, all) {
  const shared = new Set(all.filter((it, index) => it.name === all[index + 1]?.name).map((it) => it.name));
  return ({ name, connection }) => link([namespace, "tables", name], shared.has(name) ? { connection } : {});
}

function page(namespace, shown, query, linkTo) {
  const last = Math.ceil(shown.length / PAGE);
  const number = Math.min(Math.max(parseInt(query.page, 10) || 1, 1), last);
  const [start, end] = [(number - 1) * PAGE, Math.min(number * PAGE, shown.length)];
  const turn = (to, text) => h("a", { href: changed({ page: to }), onclick: () => scrollTo(0, 0) }, text);
  return [
    table(["Name", "Connection", "Freshness", "Rows", "Last write", "Writer", "Notes"],
      shown.slice(start, end).map((it) => row(namespace, it, linkTo(it))), "table.tables"),
    last > 1 && h("nav.foot.pager", { "aria-label": "Pages" },
      h("span", {}, `${(start + 1).toLocaleString()} to ${end.toLocaleString()} of ${shown.length.toLocaleString()}`),
      number > 1 && turn(number - 1, "← Previous"),
      number < last && turn(number + 1, "Next →")),
  ];
}

function row(namespace, it, href) {
  const muted = (text) => h("span.muted", {}, text);
  return h("tr", { key: href },
    h("th", { scope: "row" }, h("a", { href }, it.name)),
    h("td.muted.tight", {}, it.connection),
    h("td.tight", {}, it.freshness ? [freshnessPill(it.freshness), " ", muted(`limit ${it.freshness.limit}`)] : muted("No limit")),
    h("td.number", {}, it.kind === "VIEW" ? muted("A view") : it.rows?.toLocaleString() ?? muted("Not known")),
    h("td.tight", {}, it.written ? when(it.written) : muted("Not known")),
    h("td", {}, it.writers.length ? ownerLinks(namespace, it.writers) : muted("None")),
    h("td", {}, h("div.pills", {}, troubles(it), it.isBehind && muted("It may have later versions"))));
}
