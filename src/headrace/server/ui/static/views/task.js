// A task: its runs over time, and what comes next.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, relative, shortTime, slotTime, ZONE } from "../format.js";
import { runGrid } from "../parts/run-grid.js";
import { askBackfill, askRun, askStopBackfill } from "../parts/task-forms.js";
import { badge, card, empty, events, facts, heading, loaded, meter, notice, search } from "../parts/widgets.js";
import { changed, link } from "../router.js";

export function task({ namespace, name, query }) {
  const path = apiPath(namespace, "tasks", name);
  return loaded(use(path, { pageToken: query.page, q: query.q }), (it) => {
    const { trigger } = it;
    const decided = !query.page && it.runs.findLast((run) => ["SUCCEEDED", "FAILED"].includes(run.state));
    return [
      heading("Task", it.name, it.stall ? "stalled" : trigger.disabled ? "disabled" : it.alert ? "late" : "active",
        trigger.schedule && h("button", { onclick: () => askBackfill(path, it) }, "Backfill"),
        h("button.primary", { onclick: () => askRun(path, namespace, it) }, "Run now")),
      it.description && h("p.muted", {}, it.description),
      facts(
        ["Schedule", trigger.schedule ? h("code", {}, trigger.schedule) : "On demand"],
        ["After", trigger.after?.map(({ task }) => [h("a", { href: link([namespace, "tasks", task]) }, task), " "])],
        ["Retries", trigger.maxRetries],
        ["Queued slots", it.queued.length || null],
        ["Skipped slots", it.skippedSlots || null]),
      it.stall && notice("bad", "Stalled", it.stall),
      it.alert && notice("warn", it.alert.kind, it.alert.message),
      it.waiting && notice("idle", "Waiting", it.waiting),
      decided?.state === "FAILED" && notice("bad", `The run of ${shortTime(decided.slot ?? decided.created)} failed`,
        h("a", { href: link([namespace, "invocations", decided.name]) }, decided.message ?? decided.name)),
      runs(namespace, it, query),
      h("div.columns", {},
        h("div", {}, slots(it), it.backfill && backfill(path, it.backfill)),
        card("Events", null, it.events?.length ? events(it.events.slice(-8), shortTime) : empty("No events yet"))),
    ];
  });
}

function runs(namespace, it, query) {
  const tools = [
    (it.actions > 12 || query.q) && search("Filter actions"),
    it.older && h("a", { href: changed({ page: it.older }) }, "← Older"),
    query.page && h("a", { href: changed({ page: null }) }, "Latest →"),
  ];
  if (!it.runs.length) return card("Runs", tools, empty("No runs yet", "They show here, oldest first."));
  return card("Runs", tools,
    runGrid(namespace, it.runs, it.grid),
    it.actions > it.grid.length && h("p.foot", {}, `${it.grid.length} of ${count(it.actions, "action")}, with those that failed.`));
}

function slots({ slots: next, trigger }) {
  const why = trigger.disabled ? "The task is disabled." : "It runs when you ask.";
  return card("Next slots", h("span.muted", {}, ZONE), next.length
    ? h("ol.slots", {}, next.map((slot) => h("li", {}, h("time", { datetime: slot }, slotTime(slot)), h("span.muted", {}, relative(slot)))))
    : empty("None", why));
}

function backfill(path, it) {
  const done = (it.succeeded ?? 0) + (it.failed ?? 0) + (it.skipped ?? 0);
  const stop = it.state === "RUNNING" && h("button", { onclick: () => askStopBackfill(path) }, "Stop");
  return card("Backfill", [badge(it.state), stop], h("div.padded", {},
    meter(it.total ? done / it.total : 1, it.failed ? "failed" : it.state),
    facts(["From", shortTime(it.from)], ["To", shortTime(it.to)], ["Slots", it.total],
      ["Succeeded", it.succeeded], ["Failed", it.failed || null], ["Skipped", it.skipped || null]),
    h("p.muted", {}, it.message)));
}
