// A bar for each action, in which waiting looks different from running.

import { h } from "../dom.js";
import { duration, now, seconds, shorten } from "../format.js";
import { changed, choose } from "../router.js";
import { empty, mark, tone } from "./widgets.js";

const PHASES = {
  queued: "Waiting for its turn",
  starting: "Starting",
  running: "Running",
  superseded: "An attempt that failed",
  backoff: "Waiting to retry",
};
const WAITS = ["queued", "starting", "backoff"];
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];
const PAGE = 100;

export function timeline(run, chosen, matches, query) {
  const origin = seconds(run.created);
  const end = Math.max(run.end ? seconds(run.end) : now(), origin + 1);
  const share = (length) => `${(100 * length) / (end - origin)}%`;
  const length = ([, from, to]) => Math.max((to ?? end) - from, 0);
  const total = (spans, waits) => spans.filter(([phase]) => WAITS.includes(phase) === waits).reduce((sum, it) => sum + length(it), 0);
  const critical = new Set(run.actions.length > 1 ? run.criticalPath : []);
  const began = (position) => run.spans[position].find(([phase]) => phase !== "queued")?.[1] ?? Number.MAX_VALUE;
  const leads = (position) => run.actions.length > PAGE && (critical.has(position) || run.states[position] === "FAILED");
  const listed = (matches ?? [...run.actions.keys()])
    .filter((it) => !query.critical || critical.has(it))
    .sort((one, other) => leads(other) - leads(one) || began(one) - began(other));
  const limit = Number(query.rows) || PAGE;
  const onPath = run.criticalPath.flatMap((it) => run.spans[it]);
  const step = TICKS.find((it) => (end - origin) / it <= 6) ?? Math.ceil((end - origin) / 6);
  const ticks = Array.from({ length: Math.ceil((0.94 * (end - origin)) / step) }, (_, index) => index * step);

  function row(position) {
    const [{ name, short }, state, spans] = [run.actions[position], run.states[position], run.spans[position]];
    return h("a.lane", { key: position, href: changed(choose(name)), "aria-current": position === chosen, class: critical.has(position) && "critical" },
      h("span.label", { title: name }, mark(state), h("span.clipped", {}, shorten(short, 28)),
        critical.has(position) && h("span.diamond", { role: "img", "aria-label": "On the critical path" }, "◆")),
      h("span.track", { style: `background-size:${share(step)} 100%` }, spans.map((span) => h("span.span", {
        class: `${span[0]} ${tone(state)}`,
        style: `left:${share(span[1] - origin)};width:${share(length(span))}`,
        title: `${PHASES[span[0]]}: ${duration(length(span))}`,
      }))),
      h("span.muted.figure", {}, spans.length > 0 && duration(total(spans, true))),
      h("span.figure", {}, spans.length > 0 && duration(total(spans, false))));
  }

  return h("div.timeline", {},
    h("div.legend", {},
      Object.entries(PHASES).map(([phase, text]) => h("span", {}, h("span.span.good", { class: phase }), text)),
      critical.size > 0 && h("a", { href: changed({ critical: query.critical ? null : 1 }), "aria-current": Boolean(query.critical) },
        h("span.diamond", {}, "◆"), `Critical path: ${duration(total(onPath, true))} waiting, ${duration(total(onPath, false))} running`)),
    h("div.lanes", {},
      h("div.lane.axis.muted", {}, h("span"),
        h("span.track", {}, ticks.map((it) => h("span", { style: `left:${share(it)}` }, duration(it)))),
        h("span.figure", {}, "Waited"), h("span.figure", {}, "Ran")),
      listed.slice(0, limit).map(row),
      !listed.length && empty("No action matches"),
      listed.length > limit && h("p.foot", {},
        h("a", { href: changed({ rows: limit + 5 * PAGE }) }, `Show more of the other ${(listed.length - limit).toLocaleString()}`))));
}
