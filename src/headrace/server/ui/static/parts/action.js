// One action: its summary, and tabs for what it did.

import { use } from "../api.js";
import { h } from "../dom.js";
import { duration, elapsed, isOver, words } from "../format.js";
import { changed, choose } from "../router.js";
import { failingRows } from "./action-rows.js";
import { summary } from "./action-summary.js";
import { usedTables } from "./action-tables.js";
import { usage } from "./action-usage.js";
import { items } from "./items.js";
import { log } from "./log.js";
import { notebook } from "./notebook.js";
import { useRights } from "./rights.js";
import { askRetry, mayRetry } from "./run-forms.js";
import { badge, choices, code, empty, events, loaded, mark, table } from "./widgets.js";

export function actionPanel(namespace, path, run, position, query) {
  const [{ name }, state] = [run.actions[position], run.states[position]];
  const resource = use(path, { item: query.item, items: query.items, uid: run.uid }, isOver(state) ? 0 : 2);
  const retry = state !== "DISABLED" && mayRetry(namespace, run) &&
    h("button", { onclick: () => askRetry(namespace, run, name) }, "Run again from here");
  return h("section.card.action", { "aria-label": "Action" },
    h("header", {}, h("h2", {}, name), h("div.tools", {}, retry, badge(state))),
    loaded(resource, (it) => [
      it.forEach && items(name, it.forEach, it.status.index, query),
      h("div.padded", { tabindex: 0, role: "group", "aria-label": "Summary" }, summary(namespace, run, position, it)),
      tabs(namespace, path, { action: name, item: it.status.index }, it, query),
    ]),
    !resource.data && resource.error && (query.item || query.items) &&
      h("p.foot", {}, h("a", { href: changed({ ...choose(name), items: null }) }, `Show ${name}`)));
}

/** Oldest first. Between two attempts the status still names the Job that failed. */
function attemptsOf({ status, attemptNumber }) {
  const earlier = status.supersededAttempts.map((it, index, all) => ({
    ...it, number: attemptNumber - all.length + index, state: it.outcome === "Cancelled" ? "CANCELLED" : "FAILED",
  }));
  if (!status.jobId || earlier.some((it) => it.jobId === status.jobId)) return earlier;
  const startTime = status.attempt?.startTime ?? status.events.findLast((it) => it.status === "Started")?.at;
  const invocationTiming = { startTime, endTime: status.invocationTiming?.endTime };
  return [...earlier, { ...status, number: attemptNumber, message: status.failureReason, invocationTiming }];
}

/** `unit` names the action and its item in a query, so that a copied link leads to the same one later. */
function tabs(namespace, path, unit, it, query) {
  const { status } = it;
  const attempts = attemptsOf(it);
  const rights = useRights(namespace);
  const guarded = (show) => loaded(rights, ({ logs: allowed }) => allowed
    ? show()
    : empty("For those who may read logs", `It needs the right to get pods/log in the namespace ${namespace}.`));
  const stored = (part, show) => guarded(() => loaded(use(`${path}/${part}`, { item: status.index, job: status.jobId }, 0), show));
  const shown = new Map([
    it.hasFailingRows && ["rows", ["Failing rows", () => guarded(() => failingRows(namespace, status.jobId))]],
    ["log", ["Log", () => guarded(() => logs(namespace, unit, attempts, query.attempt))]],
    ["attempts", ["Attempts", () => attemptList(unit, attempts, it)]],
    status.tables && ["tables", ["Tables", () => usedTables(namespace, status.tables, it.connection)]],
    status.jobId && ["usage", ["Usage", () => usage(it.gauges, status)]],
    it.sql && ["sql", ["SQL", () => code(it.sql)]],
    it.definition.notebook && ["notebook", ["Notebook", () => status.executedNotebookUri
      ? stored("notebook", notebook)
      : empty("No executed notebook", isOver(status.state) ? "The attempt left none in storage." : "It shows here when the attempt ends.")]],
    ["output", ["Output", () => status.outputUri
      ? [h("p.foot", {}, status.outputUri), stored("output", ({ text }) => code(text))]
      : it.output ? code(it.output) : empty("No output", "An action's output is the JSON that it writes to HEADRACE_OUTPUT.")]],
    ["definition", ["Definition", () => code(it.definitionText)]],
  ].filter(Boolean));
  const first = rights.data?.logs === false ? "attempts" : it.hasFailingRows && status.failureReason ? "rows" : "log";
  const tab = shown.has(query.tab) ? query.tab : first;
  return [
    choices("tabs", "Details", "tab", tab, [...shown].map(([key, [label]]) => [key, label]), unit),
    h("div.tab", { key: `${path} ${tab}`, tabindex: 0, role: "group", "aria-label": "Details of the action" }, shown.get(tab)[1]()),
  ];
}

function logs(namespace, unit, attempts, asked) {
  const attempt = attempts.find((it) => it.number === Number(asked)) ?? attempts.at(-1);
  if (!attempt) return empty("No log", "No attempt has started.");
  const others = attempts.length > 1 &&
    choices("chips", "Attempt", "attempt", attempt.number, attempts.map((it) => [it.number, [mark(it.state), `Attempt ${it.number}`]]), unit);
  return [others, log(namespace, attempt.jobId, !isOver(attempt.state))];
}

function attemptList(unit, attempts, { status, peaks }) {
  if (!attempts.length && !status.events.length) return empty("No attempts", "None has started.");
  return [
    table(["Attempt", "Outcome", "Took", "Memory"], attempts.map((it) => h("tr", {},
      h("td.tight", {}, h("a", { href: changed({ ...unit, tab: "log", attempt: it.number }), title: it.jobId }, `Log of ${it.number}`)),
      h("td", {}, mark(it.state), it.outcome ?? words(it.state), h("small.muted.reason", {}, it.message)),
      h("td.tight", {}, it.invocationTiming.startTime && duration(elapsed(it.invocationTiming.startTime, it.invocationTiming.endTime))),
      h("td", {}, it.memory, peaks[it.jobId] && h("small.muted", {}, `Used ${peaks[it.jobId]}`))))),
    events(status.events),
  ];
}
