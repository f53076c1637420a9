// One action: why it failed or waits, and tabs for what it did.

import { use } from "../api.js";
import { h } from "../dom.js";
import { duration, elapsed, isOver, relative, shorten, words } from "../format.js";
import { changed, choose, link } from "../router.js";
import { log } from "./log.js";
import { notebook } from "./notebook.js";
import { badge, choices, code, empty, events, facts, json, loaded, mark, meter, notice, table, tone } from "./widgets.js";

const SKIPPED = {
  CONDITION_FALSE: "Its condition was false.",
  UNCHANGED: "Its definition, its arguments and its tables are as they were at its last write.",
  UPSTREAM_FAILED: "An action that it depends on failed.",
  CANCELLED: "The run was cancelled.",
  TIMED_OUT: "The run's time ran out.",
};
const BLOCKERS = 5;

export function actionPanel(namespace, path, run, position, query) {
  const [action, state] = [run.actions[position], run.states[position]];
  const resource = use(path, { item: query.item, uid: run.uid }, isOver(state) ? 0 : 2);
  return h("section.card.action", { "aria-label": "Action" },
    h("header", {}, h("h2", {}, action.name), h("div.tools", {}, badge(state))),
    loaded(resource, (it) => [
      h("div.padded", {}, it.forEach && items(it), summary(namespace, run, position, it)),
      tabs(namespace, path, it, query),
    ]));
}

function items({ items: listed, status, forEach }) {
  const counts = Object.entries(forEach.counts ?? {}).map(([state, number]) => `${number.toLocaleString()} ${state}`);
  return [
    h("p.muted", {}, `Items: ${counts.join(", ")}`),
    h("nav.items", { "aria-label": "Items" }, listed.map(({ index, state, item }) => h("a", {
      href: changed({ item: index, attempt: null }), class: tone(state), "aria-current": index === status.index,
      title: `${words(state)}: ${item ?? "…"}`, "aria-label": `Item ${index}: ${words(state)}`,
    }, index))),
  ];
}

/** The nearest actions above this one that are in one of these states. */
function upstream(run, position, states) {
  const seen = new Set(run.actions[position].needs);
  const found = [];
  for (const other of seen) {
    if (states.includes(run.states[other])) found.push(other);
    else if (run.states[other] !== "SUCCEEDED") run.actions[other].needs.forEach((it) => seen.add(it));
  }
  return h("ul.blockers", {}, found.slice(0, BLOCKERS).map((it) =>
    h("li", {}, h("a", { href: changed(choose(run.actions[it].name)) }, mark(run.states[it]), run.actions[it].name))));
}

function summary(namespace, run, position, { status, attemptNumber, definition, pod, item }) {
  const { startTime, endTime } = status.invocationTiming ?? {};
  const { name, kind, needs } = run.actions[position];
  const blocked = status.state === "PENDING" && needs.some((it) => !isOver(run.states[it]));
  const work = link([namespace, "invocations", run.name, "work"], { action: name, item: status.index });
  const history = /^https?:\/\//i.test(status.sparkHistoryUrl ?? "") && status.sparkHistoryUrl;
  return [
    status.failureReason && notice("bad", status.outcome && status.outcome !== "Failed" && status.outcome, status.failureReason),
    status.skipReason && notice("idle", null, SKIPPED[status.skipReason],
      status.skipReason === "UPSTREAM_FAILED" && upstream(run, position, ["FAILED"])),
    blocked && notice("idle", null, "It waits for what it depends on.", upstream(run, position, ["RUNNING"])),
    status.message && notice("idle", null, status.message),
    facts(
      ["Kind", kind],
      "index" in status && [`Item ${status.index}`, h("code", {}, shorten(item ?? "…", 60))],
      ["Duration", startTime && duration(elapsed(startTime, endTime))],
      ["Attempts", status.jobId && attemptNumber],
      ["Next attempt", status.nextAttemptTime && relative(status.nextAttemptTime)],
      ["Ran in", status.resumedFrom && h("a", { href: link([namespace, "invocations", status.resumedFrom], { action: name }) }, status.resumedFrom)],
      ["Work items", definition.parallel && h("a", { href: work }, "Ranges and counters")],
      ["Spark UI", history && h("a", { href: history, target: "_blank", rel: "noopener noreferrer" }, "History server")],
      ["Live Spark UI", definition.spark && pod && h("code", {}, `kubectl -n ${namespace} port-forward ${pod} 4040`)]),
    status.progress && meter(status.progress.percent / 100, status.state),
  ];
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

function tabs(namespace, path, it, query) {
  const { status } = it;
  const attempts = attemptsOf(it);
  const stored = (part) => use(`${path}/${part}`, { item: status.index, job: status.jobId }, 0);
  const shown = new Map([
    ["log", ["Log", () => logs(namespace, attempts, query.attempt)]],
    ["attempts", ["Attempts", () => attemptList(attempts, status)]],
    it.sql && ["sql", ["SQL", () => code(it.sql)]],
    it.definition.notebook && ["notebook", ["Notebook", () => status.executedNotebookUri
      ? loaded(stored("notebook"), notebook)
      : empty("No executed notebook", isOver(status.state) ? "The attempt left none in storage." : "It shows here when the attempt ends.")]],
    ["output", ["Output", () => status.outputUri
      ? [h("p.foot", {}, status.outputUri), loaded(stored("output"), ({ text }) => code(text))]
      : it.output ? code(it.output) : empty("No output", "An action's output is the JSON that it writes to HEADRACE_OUTPUT.")]],
    ["definition", ["Definition", () => json({ ...it.definition, resolved: status.resolved })]],
  ].filter(Boolean));
  const tab = shown.has(query.tab) ? query.tab : "log";
  return [
    choices("tabs", "Details", "tab", tab, [...shown].map(([key, [label]]) => [key, label])),
    h("div.tab", { key: `${path} ${tab}` }, shown.get(tab)[1]()),
  ];
}

function logs(namespace, attempts, asked) {
  const attempt = attempts.find((it) => it.number === Number(asked)) ?? attempts.at(-1);
  if (!attempt) return empty("No log", "No attempt has started.");
  const others = attempts.length > 1 &&
    choices("chips", "Attempt", "attempt", attempt.number, attempts.map((it) => [it.number, [mark(it.state), `Attempt ${it.number}`]]));
  return [others, log(namespace, attempt.jobId, !isOver(attempt.state))];
}

function attemptList(attempts, status) {
  if (!attempts.length && !status.events.length) return empty("No attempts", "None has started.");
  return [
    table(["Attempt", "Outcome", "Took", "Memory"], attempts.map((it) => h("tr", {},
      h("td.tight", {}, h("a", { href: changed({ tab: "log", attempt: it.number }), title: it.jobId }, `Log of ${it.number}`)),
      h("td", {}, mark(it.state), it.outcome ?? words(it.state), h("small.muted.reason", {}, it.message)),
      h("td.tight", {}, it.invocationTiming.startTime && duration(elapsed(it.invocationTiming.startTime, it.invocationTiming.endTime))),
      h("td.tight", {}, it.memory)))),
    events(status.events),
  ];
}
