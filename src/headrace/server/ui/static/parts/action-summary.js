// Why an action failed, waits, was skipped or ran, and its main facts.

import { h } from "../dom.js";
import { duration, elapsed, isOver, relative, sentence, shorten } from "../format.js";
import { changed, choose, link } from "../router.js";
import { runLink, tableLink } from "./links.js";
import { badge, facts, mark, meter, notice } from "./widgets.js";

const BLOCKERS = 5;
const TABLES = 3;

export function summary(namespace, run, position, detail) {
  const { status, whyRun, race } = detail;
  const { name, needs } = run.actions[position];
  const blocked = status.state === "PENDING" && needs.some((it) => !isOver(run.states[it]));
  const inRun = (other) => runLink(namespace, other, { action: name, item: status.index });
  return [
    status.failureReason && notice("bad", status.outcome && status.outcome !== "Failed" && status.outcome, status.failureReason),
    race && notice("bad", "It lost a race", race),
    status.state === "DISABLED" && notice("idle", null, "It is disabled in its definition."),
    status.skipReason
      ? notice("idle", "Skipped", whySkipped(run, position, detail, inRun))
      : status.message && notice("idle", null, status.message),
    blocked && notice("idle", null, "It waits for what it depends on.", actionLinks(run, upstream(run, position, "RUNNING"))),
    whyRun && !status.skipReason && notice("idle", status.resumedFrom || isOver(status.state) ? "Why it ran" : "Why it runs", sentence(whyRun)),
    actionFacts(namespace, run, position, detail, inRun),
    status.progress && meter(status.progress.percent / 100, status.state),
  ];
}

function whySkipped(run, position, { status, definition }, inRun) {
  switch (status.skipReason) {
    case "CONDITION_FALSE":
      return ["Its condition was false: ", h("code", {}, definition.if)];
    case "UNCHANGED":
      return ["Its definition, its arguments and its tables are as they were at its last write",
        status.unchangedSince && [", in ", inRun(status.unchangedSince)], "."];
    case "UPSTREAM_FAILED": {
      // An action that lost a race holds back its dependents, although it succeeded.
      const blamed = run.actions.findIndex((it) => it.name === status.failedUpstream);
      const failed = new Set([blamed, ...upstream(run, position, "FAILED")].filter((it) => it >= 0));
      return ["An action that it depends on failed.", actionLinks(run, [...failed])];
    }
    case "CANCELLED":
      return "The run was cancelled.";
    default:
      return status.message ?? "The run's time ran out.";
  }
}

/** The nearest actions above this one that are in a state. */
function upstream(run, position, state) {
  const seen = new Set(run.actions[position].needs);
  const found = [];
  for (const other of seen) {
    if (run.states[other] === state) found.push(other);
    else if (run.states[other] !== "SUCCEEDED") run.actions[other].needs.forEach((it) => seen.add(it));
  }
  return found;
}

function actionLinks(run, positions) {
  return h("ul.blockers", {},
    positions.slice(0, BLOCKERS).map((it) =>
      h("li", {}, h("a", { href: changed(choose(run.actions[it].name)) }, mark(run.states[it]), run.actions[it].name))),
    positions.length > BLOCKERS && h("li", {}, `and ${(positions.length - BLOCKERS).toLocaleString()} more`));
}

function actionFacts(namespace, run, position, { status, attemptNumber, definition, pod, item, connection }, inRun) {
  const { startTime, endTime } = status.invocationTiming ?? {};
  const { name, kind } = run.actions[position];
  const work = link([namespace, "invocations", run.name, "work"], { action: name, item: status.index });
  const history = /^https?:\/\//i.test(status.sparkHistoryUrl ?? "") && status.sparkHistoryUrl;
  const tables = (used = []) => {
    const names = [...new Set(used.map((it) => it.name))];
    const more = h("a", { href: changed({ action: name, tab: "tables" }) }, `${names.length - TABLES} more`);
    const links = [...names.slice(0, TABLES).map((it) => tableLink(namespace, it, connection)), ...(names.length > TABLES ? [more] : [])];
    return names.length > 0 && links.map((it, index) => [index > 0 && ", ", it]);
  };
  return facts(
    ["Kind", kind],
    "index" in status && [`Item ${status.index}`, h("code", { title: item }, shorten(item ?? "…", 60))],
    "index" in status && ["State", badge(status.state)],
    ["Duration", startTime && duration(elapsed(startTime, endTime))],
    ["Attempts", status.jobId && attemptNumber],
    ["Next attempt", status.nextAttemptTime && relative(status.nextAttemptTime)],
    ["Read", tables(status.tables?.read)],
    ["Wrote", tables(status.tables?.wrote)],
    ["Ran in", status.resumedFrom && inRun(status.resumedFrom)],
    ["Work items", definition.parallel && h("a", { href: work }, "Ranges and counters")],
    ["Spark UI", history && [
      h("a", { href: history, target: "_blank", rel: "noopener noreferrer" }, "History server"),
      definition.notebook && h("span.muted", {}, " if it started Spark"),
    ]],
    ["Live Spark UI", status.resolved?.executorsCount !== undefined && pod && h("code", {}, `kubectl -n ${namespace} port-forward ${pod} 4040`)]);
}
