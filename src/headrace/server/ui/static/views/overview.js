// What is failing, late, running and next, by namespace.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, slotTime, words } from "../format.js";
import { badge, card, empty, loaded, search, table, tone, when } from "../parts/widgets.js";
import { changed, link } from "../router.js";

const FLAGS = [["failing", "Failing", "bad"], ["late", "Late", "warn"], ["running", "Running", "busy"], ["next", "Scheduled", "idle"]];

export function overview({ query }) {
  const allowed = query.namespace ? { data: { namespaces: [query.namespace] } } : use("api/namespaces", {}, 30);
  return loaded(allowed, ({ namespaces }) => {
    const asked = { q: query.q, show: query.show };
    const parts = namespaces.map((name) => [name, use(apiPath(name, "overview"), asked, 3 + namespaces.length / 5)]);
    const shown = parts.filter(([, { data, error }]) => error || data?.rows.length);
    const isFailing = ([, { data }]) => Boolean(data?.counts.failing);
    return [
      h("div.heading", {},
        h("h1", {}, query.namespace ?? "Overview"),
        h("div.tools", {},
          query.namespace && h("a", { href: changed({ namespace: null }) }, "All namespaces"),
          search("Search"))),
      tiles(parts.map(([, it]) => it.data), query.show),
      shown.toSorted((one, other) => isFailing(other) - isFailing(one)).map(([name, it]) => section(name, it)),
      !shown.length && (parts.every(([, it]) => it.data) ? nothing(query) : loaded({})),
    ];
  });
}

function nothing({ q, show }) {
  if (q || show) return empty("Nothing matches", h("a", { href: changed({ q: null, show: null }) }, "Show everything"));
  return empty("Nothing here yet", "Tasks, pipelines and invocations show here for each namespace in which you may list invocations.");
}

function tiles(replies, chosen) {
  return h("nav.tiles", { "aria-label": "Filter" }, FLAGS.map(([flag, label, colour]) => {
    const total = replies.reduce((sum, it) => sum + (it?.counts[flag] ?? 0), 0);
    const href = changed({ show: flag === chosen ? null : flag });
    return h("a.tile", { href, class: total ? colour : "off", "aria-current": flag === chosen },
      h("b", {}, total.toLocaleString()), " ", h("span", {}, label));
  }));
}

function section(namespace, resource) {
  return card(h("a", { href: changed({ namespace }) }, namespace), null, loaded(resource, ({ rows, total }) => [
    table(["State", "Name", "What it says", "Recent runs", "Latest", "Next"], rows.map((it) => row(namespace, it)), "table.overview"),
    total > rows.length && h("p.foot", {}, `And ${(total - rows.length).toLocaleString()} more. Search to find one.`),
  ]));
}

function stateOf({ flags, stalled, disabled, run, kind }) {
  if (stalled) return "stalled";
  if (flags.includes("failing")) return "failed";
  if (flags.includes("late")) return "late";
  if (disabled && !flags.includes("running")) return "disabled";
  return run?.state ?? (kind === "pipeline" ? "active" : "waiting");
}

function row(namespace, it) {
  const runLink = (run) => link([namespace, "invocations", run.name]);
  const own = link([namespace, `${it.kind}s`, it.name]);
  const explained = it.run?.message === it.message;
  const files = it.files && count(Object.values(it.files).reduce((sum, number) => sum + number, 0), "file");
  return h("tr", { key: own },
    h("td", {}, badge(stateOf(it))),
    h("th", { scope: "row" },
      h("a", { href: own }, it.name),
      h("small.muted", {}, [it.kind, it.schedule, files, it.running > 1 && `${it.running} running`].filter(Boolean).join(" · "))),
    h("td", {}, it.message
      ? h("a.says", { href: explained ? runLink(it.run) : own, class: it.flags.includes("failing") && "bad" }, it.message)
      : it.flags.includes("running") && h("a.says", { href: runLink(it.run) }, progress(it.run))),
    h("td", {}, h("span.strip", {}, it.recent.map((run) => {
      const title = `${run.name}: ${words(run.state)}`;
      return h("a", { href: runLink(run), class: tone(run.state), title, "aria-label": title, tabindex: -1 });
    }))),
    h("td.muted.tight", {}, it.run && when(it.run.created)),
    h("td.tight", {}, it.next && [when(it.next), h("small.muted", {}, slotTime(it.next))]));
}

function progress({ counts }) {
  const total = Object.values(counts).reduce((sum, number) => sum + number, 0);
  const done = total - (counts.pending ?? 0) - (counts.running ?? 0);
  return total ? `${done.toLocaleString()} of ${count(total, "action")} finished` : "Starting";
}
