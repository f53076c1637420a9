// What needs attention, and then what is late, running and next, by namespace.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, sentence, slotTime, words } from "../format.js";
import { badge, card, empty, loaded, loading, notice, search, table, tone, when } from "../parts/widgets.js";
import { amend, changed, link } from "../router.js";

const FLAGS = [
  ["failing", "Failing", "bad"], ["stale", "Stale tables", "warn"], ["late", "Late", "warn"],
  ["running", "Running", "busy"], ["next", "Scheduled", "idle"],
];
const NEED_THE_STORE = ["failing", "stale"];
const COLUMNS = ["State", "Name", "What it says", "Recent runs", "Latest", "Next"];
const KINDS = { LakeTask: "tasks", Pipeline: "pipelines" };

let entered = null; // the search on which Enter was pressed, until its results have come

export function overview({ query }) {
  const allowed = query.namespace ? { data: { namespaces: [query.namespace] } } : use("api/namespaces", {}, 30);
  return loaded(allowed, ({ namespaces }) => {
    const asked = { q: query.q, show: query.show };
    const parts = namespaces.map((namespace) =>
      ({ ...use(apiPath(namespace, "overview"), asked, 3 + namespaces.length / 5), namespace }));
    const isLoading = parts.some((it) => it.stale);
    const isWhole = parts.every((it) => !it.error && !it.data?.outage);
    const rows = parts.flatMap(({ namespace, data }) => data?.rows.map((it) => ({ ...it, namespace })) ?? []);
    if (!isLoading) openEntered(query.q, rows);
    const exact = rows.filter((it) => it.isExact);
    const urgent = rows.filter((it) => it.isUrgent && !it.isExact);
    const leftOut = (list, group) => list.reduce((sum, it) => sum + (it.data?.leftOut[group] ?? 0), 0);
    const ofSeveral = namespaces.length > 1;
    return [
      h("div.heading", {},
        h("h1", {}, query.namespace ?? "Overview"),
        h("div.tools", {},
          query.namespace && h("a", { href: changed({ namespace: null }) }, "All namespaces"),
          search("Search", {}, enter))),
      tiles(parts, query.show, isLoading),
      gaps(parts),
      h("div.sections.dims", { "aria-busy": isLoading },
        section("Exact match", exact, 0, ofSeveral),
        section("Needs attention", urgent, leftOut(parts, "urgent"), ofSeveral),
        parts.map((part) => section(h("a", { href: changed({ namespace: part.namespace }) }, part.namespace),
          rows.filter((it) => it.namespace === part.namespace && !it.isUrgent && !it.isExact), leftOut([part], "other")))),
      parts.some((it) => it.data?.hasMoreRuns) && h("p.muted", {}, "More pruned runs have names that start so. Type more of the name."),
      isLoading ? (!rows.length || parts.some((it) => it.stale && !it.data)) && loading() : !rows.length && isWhole && nothing(query),
    ];
  });
}

function enter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  entered = event.target.value;
  amend({ q: entered, show: null });
}

/** Opens the one object that has the name, or else the only one that was found. */
function openEntered(text, rows) {
  const exact = rows.filter((it) => it.isExact);
  const meant = exact.length ? exact : rows;
  if (entered && entered === text && meant.length === 1) location.hash = pageOf(meant[0]);
  entered = null;
}

function nothing({ q, show }) {
  if (q || show) return empty("Nothing matches", h("a", { href: changed({ q: null, show: null }) }, "Show everything"));
  return empty("Nothing here yet", "Tasks, pipelines and invocations show here for each namespace in which you may list invocations.");
}

/** A count that may be too low says so, and is never shown as 0. */
function tiles(parts, chosen, isLoading) {
  return h("nav.tiles", { "aria-label": "Filter", "aria-busy": isLoading }, FLAGS.map(([flag, label, colour]) => {
    const total = parts.reduce((sum, it) => sum + (it.data?.counts[flag] ?? 0), 0);
    const isShort = parts.some((it) => it.error || (it.data?.outage && NEED_THE_STORE.includes(flag)));
    const [figure, meaning] = isLoading ? ["…", "Loading"]
      : isShort ? (total ? [`${total.toLocaleString()}+`, `At least ${total}`] : ["?", "Not known"])
      : [total.toLocaleString()];
    const href = changed({ show: flag === chosen ? null : flag });
    return h("a.tile", { href, title: meaning, class: total && !isLoading ? colour : "off", "aria-current": flag === chosen },
      h("b", {}, figure), " ", h("span", {}, label));
  }));
}

/** Says what cannot be shown. Namespaces with the same trouble share a notice. */
function gaps(parts) {
  const found = new Map();
  const add = ({ namespace }, ...what) => found.set(JSON.stringify(what), [...(found.get(JSON.stringify(what)) ?? []), namespace]);
  for (const part of parts) {
    const { data, error } = part;
    if (error) add(part, data ? "warn" : "bad", data ? "This may be out of date" : "Nothing can be shown", sentence(error.message));
    if (data?.outage) add(part, "warn", "Tables, pruned runs and their failures are not shown", sentence(data.outage));
    if (data?.hidden.length) add(part, "idle", `You may not list ${data.hidden.map((it) => KINDS[it]).join(" or ")}`, "Their runs are shown one by one.");
  }
  return [...found].map(([what, namespaces]) => {
    const [kind, title, reason] = JSON.parse(what);
    return notice(kind, `${title} in ${namespaces.join(", ")}`, reason);
  });
}

function section(title, rows, more, withNamespace) {
  return rows.length > 0 && card(title, null,
    table(COLUMNS, rows.map((it) => row(it, withNamespace)), "table.overview"),
    more > 0 && h("p.foot", {}, `And ${more.toLocaleString()} more. Search to find one.`));
}

const pageOf = ({ namespace, kind, name, connection }) => link([namespace, `${kind}s`, name], { connection });

function about(it, withNamespace) {
  const files = it.files && count(Object.values(it.files).reduce((sum, number) => sum + number, 0), "file");
  const [followed, ...others] = it.follows ?? [];
  return [
    withNamespace && it.namespace, it.title, it.owner ? `run of ${it.owner}` : it.kind, it.connection, it.schedule,
    followed && `follows ${followed}${others.length ? ` and ${others.length} more` : ""}`,
    files, it.file, it.isRetried && "retried", it.running > 1 && `${it.running} running`,
  ].filter(Boolean).join(" · ");
}

function row(it, withNamespace) {
  const runLink = (run) => link([it.namespace, "invocations", run.name]);
  const own = pageOf(it);
  const explained = it.run?.message === it.message;
  const latest = it.run?.created ?? it.changed;
  return h("tr", { key: own },
    h("td", {}, it.state && badge(it.state)),
    h("th", { scope: "row" }, h("a", { href: own }, it.name), h("small.muted", {}, about(it, withNamespace))),
    h("td", {},
      it.message
        ? h("a.says", { href: explained ? runLink(it.run) : own, class: it.flags.includes("failing") && "bad" }, it.message)
        : it.flags.includes("running") && h("a.says", { href: runLink(it.run) }, progress(it.run)),
      it.failures && h("small.muted", {}, it.failures)),
    h("td", {}, h("span.strip", {}, it.recent.map((run) => {
      const title = `${run.name}: ${words(run.state)}`;
      return h("a", { href: runLink(run), class: tone(run.state), title, "aria-label": title, tabindex: -1 });
    }))),
    h("td.muted.tight", {}, latest && when(latest)),
    h("td.tight", {}, it.next && [when(it.next), h("small.muted", {}, slotTime(it.next))]));
}

function progress({ counts }) {
  const total = Object.values(counts).reduce((sum, number) => sum + number, 0);
  const done = total - (counts.pending ?? 0) - (counts.running ?? 0);
  return total ? `${done.toLocaleString()} of ${count(total, "action")} finished` : "Starting";
}
