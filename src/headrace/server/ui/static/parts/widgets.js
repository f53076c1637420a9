// Small pieces that several views use.

import { h } from "../dom.js";
import { clockTime, fullTime, relative, sentence, words } from "../format.js";
import { amend, changed, current } from "../router.js";

// A state has a shape as well as a colour.
const TONES = new Map(Object.entries({
  succeeded: "good", done: "good", active: "good", holds: "good", fresh: "good",
  failed: "bad", stalled: "bad", action_required: "bad", fails: "bad", failing: "bad",
  running: "busy", starting: "busy", rebuilding: "busy",
  late: "warn", canceling: "warn", straggler: "warn", stale: "warn", outdated: "warn", stopping: "warn",
  pending: "idle", waiting: "idle", found: "idle", unprocessed: "idle", queued: "idle",
}));
export const GLYPHS = { good: "✓", bad: "✕", busy: "●", warn: "!", idle: "○", off: "–" };
export const tone = (state) => TONES.get(state.toLowerCase()) ?? "off";

export function mark(state) {
  return h("span.mark", { class: tone(state), role: "img", "aria-label": words(state) }, GLYPHS[tone(state)]);
}

export function badge(state) {
  const glyph = h("span", { "aria-hidden": true }, GLYPHS[tone(state)]);
  return h("span.badge", { class: tone(state) }, glyph, h("span", {}, words(state)));
}

export function when(time) {
  return h("time", { title: fullTime(time) }, relative(time));
}

export function notice(kind, title, ...content) {
  return h("div.notice", { class: kind, role: kind === "bad" ? "alert" : "status" },
    title && h("strong", {}, title), h("div.reason", {}, content));
}

export function empty(title, ...hint) {
  return h("div.empty", {}, h("strong", {}, title), h("p", {}, hint));
}

/** A resource's loading and error states. Data that can no longer be refreshed stays, under a warning. */
export function loaded({ data, error }, show) {
  const title = { 403: "Not allowed", 404: "Not found" }[error?.code] ?? "Cannot load this";
  if (data) return [error && notice("warn", "This may be out of date", sentence(error.message)), show(data)];
  return error ? notice("bad", title, error.message) : loading();
}

export function loading() {
  return h("div.empty.loading", { role: "status" }, "Loading…");
}

export function card(title, tools, ...content) {
  return h("section.card", {}, h("header", {}, h("h2", {}, title), h("div.tools", {}, tools)), content);
}

export function heading(kind, name, state, ...buttons) {
  return h("div.heading", {},
    h("div.titles", {}, h("span.kind", {}, kind), h("div.named", {}, h("h1", {}, name), state && badge(state))),
    h("div.tools", {}, buttons));
}

/** Pairs of a name and a value. One without a value is left out. */
export function facts(...pairs) {
  const shown = pairs.filter((pair) => pair && (pair[1] || pair[1] === 0));
  return h("dl.facts", {}, shown.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

export function table(columns, rows, name = "table") {
  return h("div.scrolls", {}, h(name, {},
    h("thead", {}, h("tr", {}, columns.map((it) => h("th", { scope: "col" }, it)))),
    h("tbody", {}, rows)));
}

/** Links that set one value of the query. Each choice is [value, label]. */
export function choices(style, label, key, chosen, options, alsoSet = {}) {
  return h(`nav.${style}`, { "aria-label": label }, options.filter(Boolean).map(([value, text]) =>
    h("a", { href: changed({ [key]: value, ...alsoSet }), "aria-current": value === chosen }, text)));
}

export function search(label, alsoSet = {}, onkeydown = null) {
  const text = current().query.q ?? "";
  return h("input", {
    type: "search", placeholder: `${label}  ( / )`, "aria-label": label, spellcheck: "false", onkeydown,
    oninput: (event) => amend({ q: event.target.value, ...alsoSet }),
    ref: (input) => input.value === text || (input.value = text),
  });
}

export function meter(fraction, state) {
  const percent = Math.round(fraction * 100);
  return h("span.meter", { class: tone(state), role: "progressbar", "aria-label": "Progress", "aria-valuenow": percent },
    h("span", { style: `width:${percent}%` }));
}

export function code(text) {
  return h("pre.code", { tabindex: 0 }, text);
}

export const json = (value) => code(JSON.stringify(value, null, 2));

export function events(list, format = clockTime) {
  return h("ol.events", {}, list.toReversed().map((it) => h("li", {},
    h("time.muted", { title: fullTime(it.at) }, format(it.at)), h("b", {}, it.status), h("span", {}, it.message))));
}
