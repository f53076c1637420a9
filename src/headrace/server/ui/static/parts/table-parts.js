// Small pieces that the list of tables and a table's page share.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { link } from "../router.js";
import { field } from "./dialog.js";
import { GLYPHS } from "./widgets.js";

/** A partition's states, each with its label, its tone and its glyph. */
export const STATES = {
  fresh: ["Fresh", "good", GLYPHS.good],
  written: ["Written", "plain", "▪"],
  waiting: ["Waiting", "idle", GLYPHS.idle],
  outdated: ["Outdated", "warn", GLYPHS.warn],
  failed: ["Failed", "bad", GLYPHS.bad],
  stopped: ["Stopped", "off", GLYPHS.off],
  rebuilding: ["Being rebuilt", "busy", GLYPHS.busy],
};

export function pill(text, tone, glyph = GLYPHS[tone]) {
  return h("span.badge", { class: tone }, h("span", { "aria-hidden": true }, glyph), h("span", {}, text));
}

/** A state's badge, with the number of partitions that are in it. */
export function counted(state, number) {
  const [label, tone, glyph] = STATES[state];
  return pill(number == null ? label : `${number.toLocaleString()} ${label.toLowerCase()}`, tone, glyph);
}

/** What a table's writers have yet to do, and what else is wrong with it. */
export function troubles({ writers, problem }) {
  const backlogs = writers.flatMap(({ backlog = {}, isWhole }) =>
    Object.entries(backlog).map(([state, number]) => counted(state, isWhole ? null : number)));
  return problem ? [pill("Unreadable", "bad"), ...backlogs] : backlogs;
}

export function freshnessPill({ isStale }) {
  return isStale ? pill("Stale", "warn") : pill("Fresh", "good");
}

export function ownerLinks(namespace, owners) {
  return owners.map(({ kind, name }, index) => [index > 0 && ", ", h("a", { href: link([namespace, `${kind}s`, name]) }, name)]);
}

/** One of the resources of a table, which is `{namespace, name, connection}`. */
export function useOf({ namespace, name, connection }, part, query = {}, seconds = 3) {
  return use(apiPath(namespace, "table", ...(part ? [part] : [])), { table: name, connection, ...query }, seconds);
}

/** A box whose content may be larger than it, and which the keyboard can scroll. */
export function scrolling(label, content, style = "tall") {
  return h(`div.scrolls.${style}`, { tabindex: 0, role: "region", "aria-label": label }, content);
}

export function accountField() {
  const input = h("input", { name: "serviceAccount", placeholder: "headrace-runner", spellcheck: "false" });
  return field("Service account", input, "The account that its pod runs as. It must be able to reach the lake.");
}
