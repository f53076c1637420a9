// A task: what has failed, its runs over time, and what comes next.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, dateIn, relative, sentence, shortTime, slotTime, ZONE } from "../format.js";
import { tableLink } from "../parts/links.js";
import { may } from "../parts/rights.js";
import { runGrid } from "../parts/run-grid.js";
import { backlog, followedTables } from "../parts/task-changes.js";
import { askBackfill, askRebuild, askRun, askStopBackfill } from "../parts/task-forms.js";
import { badge, card, empty, events, facts, heading, loaded, loading, meter, notice, search } from "../parts/widgets.js";
import { changed, link } from "../router.js";

const spaced = (nodes) => nodes.map((it, index) => [index > 0 && ", ", it]);

export function task({ namespace, name, query }) {
  const resource = use(apiPath(namespace, "tasks", name), { pageToken: query.page, q: query.q });
  const [mayRun, mayBackfill] = ["run", "backfill"].map((it) => may(namespace, it));
  return loaded(resource, (it) => {
    const { trigger, changes } = it;
    const stop = mayBackfill && h("button", { onclick: () => askStopBackfill(namespace, name) }, "Stop");
    return [
      heading("Task", name, stateOf(it),
        mayBackfill && it.zone && h("button", { onclick: () => askBackfill(namespace, it) }, "Backfill"),
        mayBackfill && trigger.eachPartition && h("button", { onclick: () => askRebuild(namespace, name) }, "Backfill"),
        mayRun && h("button.primary", { onclick: () => askRun(namespace, it) }, "Run now")),
      it.description && h("p.muted", {}, it.description),
      facts(
        changes ? ["Runs", whenItRuns(trigger)] : ["Schedule", trigger.schedule ? h("code", {}, trigger.schedule) : "On demand"],
        changes?.writes.length && ["Writes", written(namespace, changes.writes)],
        trigger.after?.length && ["After", spaced(trigger.after.map(({ task }) => h("a", { href: link([namespace, "tasks", task]) }, task)))],
        ["Retries", trigger.maxRetries],
        ["Queued slots", it.queued.length || null],
        ["Skipped slots", it.skippedSlots || null]),
      it.outage && notice("warn", "Runs that were pruned, and their failures, are not shown", sentence(it.outage)),
      it.stall && notice("bad", "Stalled", it.stall),
      it.failures && failures(namespace, it, mayBackfill),
      it.alert && notice("warn", it.alert.kind, it.alert.message),
      it.waiting && !trigger.disabled && notice("idle", "Waiting", it.waiting),
      it.hasBackfillRequest && notice("idle", "A backfill has been asked for",
        h("div.remedy", {}, it.stall ? "It starts once the task is mended." : "The operator has not taken it yet.", stop)),
      runs(namespace, it, query, resource.stale),
      h("div.columns", {},
        h("div", {},
          it.backfill && backfill(it, stop),
          changes ? [backlog(it), followedTables(namespace, changes)] : slots(it)),
        card("Events", h("span.muted", {}, ZONE), it.events?.length ? events(it.events.slice(-8), shortTime) : empty("No events yet"))),
    ];
  });
}

function stateOf({ stall, trigger, failures: failed, alert, outage }) {
  if (stall) return "stalled";
  if (trigger.disabled) return "disabled";
  if (failed) return "failing";
  if (alert) return alert.kind === "Stale" ? "stale" : "late";
  return outage ? null : "active";
}

function whenItRuns({ eachPartition, partitionGrain }) {
  return eachPartition ? `For each ${partitionGrain?.toLowerCase() ?? "partition"} that changes` : "When its tables change";
}

function written(namespace, tables) {
  const links = spaced(tables.slice(0, 5).map((it) => tableLink(namespace, it.name, it.connection)));
  return [links, tables.length > 5 && [", and ", h("a", { href: link([namespace, "tables"]) }, "more")]];
}

function failures(namespace, it, mayBackfill) {
  const { summary, run, slots: failed } = it.failures;
  const toRun = (name, text) => (name ? h("a", { href: link([namespace, "invocations", name]) }, text) : text);
  const partitions = it.trigger.eachPartition && it.changes.partitions.find(({ state }) => state === "failed");
  function again() {
    if (partitions) return askRebuild(namespace, it.name, { first: partitions.first, last: partitions.last, reprocess: "failed" });
    askBackfill(namespace, it, { from: dateIn(failed.first, it.zone), to: dateIn(failed.latest.at(-1).slot, it.zone), reprocess: "failed" });
  }
  const earlier = failed && failed.count - failed.latest.length;
  return notice("bad", summary ?? `The run of ${shortTime(run.slot ?? run.created, it.zone)} failed`,
    h("div.remedy", {},
      h("div", {},
        failed && h("p", {},
          failed.latest.toReversed().map((one, index) => [index > 0 && " · ", toRun(one.run, shortTime(one.slot, it.zone))]),
          earlier > 0 && ` · and ${earlier.toLocaleString()} before`, ` (${it.zone})`),
        run && toRun(run.name, run.message ?? run.name)),
      mayBackfill && (failed || partitions) && h("button", { onclick: again }, "Run again…")));
}

function runs(namespace, it, query, isLoading) {
  const tools = [
    (it.actions > 12 || query.q) && search("Filter actions"),
    it.older && h("a", { href: changed({ page: it.older }) }, "← Older"),
    query.page && h("a", { href: changed({ page: null }) }, "Latest →"),
  ];
  if (!it.runs.length) {
    const none = it.outage ? empty("Not known", "The cluster has none, and the store cannot be read.") : empty("No runs yet", "They show here, oldest first.");
    return card("Runs", tools, isLoading ? loading() : none);
  }
  const order = it.trigger.eachPartition ? "In the order of their partitions." : `In time order, with dates in ${it.zone ?? ZONE}.`;
  return card("Runs", tools,
    h("div.dims", { "aria-busy": Boolean(isLoading) }, runGrid(namespace, it.runs, it.grid, it.zone)),
    h("p.foot", {}, order,
      (it.older || query.page) && ` Pages go by when a run was made.`,
      it.actions > it.grid.length && ` ${it.grid.length} of ${count(it.actions, "action")}, with those that failed.`,
      query.q && !it.grid.length && !isLoading && " No action matches."));
}

function slots({ slots: next, trigger, zone, stall }) {
  const why = trigger.disabled ? "The task is disabled." : stall ? "The task is stalled." : trigger.schedule ? "The operator has not planned any yet." : "It runs when you ask.";
  const entry = (slot) => h("li", {},
    h("div", {},
      h("time", { datetime: slot }, slotTime(slot)),
      zone && slotTime(slot, zone) !== slotTime(slot) && h("small.muted", {}, `${slotTime(slot, zone)} in ${zone}`)),
    h("span.muted.tight", {}, relative(slot)));
  return card("Next slots", h("span.muted", {}, ZONE), next.length ? h("ol.slots", {}, next.map(entry)) : empty("None", why));
}

function backfill({ backfill: it, zone }, stop) {
  const [succeeded, failed, skipped, stopped] = [it.succeeded, it.failed, it.skipped, it.stopped].map((number) => number ?? 0);
  const unstarted = it.total - succeeded - failed - skipped - stopped - (it.active?.length ?? 0);
  const state = it.state === "DONE" && failed ? "failed" : it.state;
  return card("Backfill", [badge(state), state === "RUNNING" && stop], h("div.padded", {},
    meter(it.total ? (succeeded + failed + skipped) / it.total : 1, state),
    facts(
      ...(it.to ? [["From", shortTime(it.from, zone)], ["To", shortTime(it.to, zone)], ["Zone", zone ?? ZONE]] : []),
      [it.to ? "Slots" : "Partitions", it.total], ["Succeeded", succeeded], ["Failed", failed || null], ["Skipped", skipped || null],
      ["Stopped", stopped || null], ["Not started", unstarted > 0 && unstarted]),
    it.message && h("p.muted", {}, it.message)));
}
