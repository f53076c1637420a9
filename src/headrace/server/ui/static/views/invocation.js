// An invocation: its graph or timeline, beside the action that is chosen.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, duration, elapsed, folded, fullTime, isOver, sentence, shorten, trigger } from "../format.js";
import { actionPanel } from "../parts/action.js";
import { fileLink } from "../parts/file-link.js";
import { graph } from "../parts/graph.js";
import { stateFilter } from "../parts/items.js";
import { may } from "../parts/rights.js";
import { askCancel, askRetry, mayRetry } from "../parts/run-forms.js";
import { timeline } from "../parts/timeline.js";
import { choices, empty, facts, heading, loaded, mark, notice, search } from "../parts/widgets.js";
import { amend, changed, choose, link } from "../router.js";

const WHOLE_UP_TO = 40; // a larger graph opens around one action
const MATCHES = 8;

/** The run and its actions, once both are of the same invocation: a name can be used again. */
export function useRun(path) {
  const progress = use(path, {}, 1.5);
  const { uid, states } = progress.data ?? {};
  const outline = uid && use(`${path}/outline`, { uid, size: states.length }, 0);
  if (!outline?.data || outline.stale) return { error: progress.error ?? outline?.error };
  const actions = outline.data.actions.length === states.length ? outline.data.actions : [];
  return { data: { ...progress.data, actions }, error: progress.error };
}

export function invocation({ namespace, name, query }) {
  const path = apiPath(namespace, "invocations", name);
  const resource = useRun(path);
  if (query.from && resource.error?.code === 404) {
    const task = h("a", { href: link([namespace, "tasks", query.from]) }, "The task's events");
    return empty("Waiting for the operator to create the run", task, " say why, if it does not come.");
  }
  return loaded(resource, (run) => [
    header(namespace, run),
    run.actions.length
      ? body(namespace, path, run, query)
      : h("div.card", {}, empty("No actions", isOver(run.state) ? "The run ended without a graph." : "Its graph has not been read yet.")),
  ]);
}

function header(namespace, run) {
  const other = (name) => name && h("a", { href: link([namespace, "invocations", name]) }, name);
  const { owner, file } = run;
  const offersCancel = ["PENDING", "RUNNING"].includes(run.state) && may(namespace, "cancel");
  const lastsThroughFinally = run.whyNotCancel && (offersCancel || run.state === "CANCELING") && !run.message?.endsWith(run.whyNotCancel);
  const isTask = owner?.kind === "LakeTask";
  const args = Object.entries(run.args).map((pair) => pair.join("=")).join(" ");
  return [
    heading("Invocation", run.name, run.state,
      offersCancel && !run.whyNotCancel && h("button", { onclick: () => askCancel(namespace, run) }, "Cancel"),
      run.state !== "SUCCEEDED" && mayRetry(namespace, run) && h("button.primary", { onclick: () => askRetry(namespace, run) }, "Retry")),
    facts(
      owner && [isTask ? "Task" : "Pipeline", h("a", { href: link([namespace, isTask ? "tasks" : "pipelines", owner.name]) }, owner.name)],
      ["File", file && h("a", { href: fileLink(namespace, file.pipeline, file) }, file.uri)],
      ["Started by", !file && trigger(run.trigger)],
      ["Slot", ["TASK_CONFIG", "BACKFILL"].includes(run.trigger) && fullTime(run.slot)],
      ["Created", fullTime(run.created)],
      ["Duration", run.start && duration(elapsed(run.start, run.end))],
      ["Retry of", other(run.retryOf)],
      ["Retried as", other(run.retriedAs)],
      ["Arguments", args && h("code", { title: args }, shorten(args, 80))]),
    run.stall ? notice("bad", "Stalled", run.stall) : run.message && notice(run.state === "FAILED" ? "bad" : "idle", null, run.message),
    lastsThroughFinally && notice("idle", "Cancelling stops nothing now", `${sentence(run.whyNotCancel)}.`),
  ];
}

/** With no action in the URL it is the one that most needs a look. */
function chosenPosition(run, query) {
  const named = run.actions.findIndex((it) => it.name === query.action);
  const fanOut = query.item ? run.actions.findIndex((it) => it.fansOut) : -1;
  const urgent = ["FAILED", "RUNNING"].map((state) => run.states.indexOf(state));
  const blamed = run.actions.findIndex((it, position) => run.states[position] === "FAILED" && run.message?.startsWith(`${it.name}: `));
  return [named, fanOut, blamed, ...urgent, run.criticalPath.at(-1), 0].find((position) => position >= 0);
}

/** The positions that the search and the state filter leave, exact names first, or null if neither is set. */
function matching(run, query) {
  const text = folded((query.q ?? "").trim());
  const fits = (it) => folded(run.actions[it].name).includes(text) && (!query.state || run.states[it] === query.state);
  const exactness = (it) => 2 * (folded(run.actions[it].name) === text) + (folded(run.actions[it].short) === text);
  return text || query.state ? [...run.actions.keys()].filter(fits).sort((one, other) => exactness(other) - exactness(one)) : null;
}

function body(namespace, path, run, query) {
  const chosen = chosenPosition(run, query);
  const alone = run.actions.length === 1;
  const view = alone || query.view === "timeline" ? "timeline" : "graph";
  const matches = matching(run, query);
  const scope = query.scope ?? (run.actions.length > WHOLE_UP_TO ? "near" : "whole");
  const goToFirst = (event) => {
    // The last letters typed may not have been drawn yet.
    const first = event.key === "Enter" ? matching(run, { ...query, q: event.target.value })?.[0] : undefined;
    if (first !== undefined) amend({ ...choose(run.actions[first].name), q: null });
  };
  return h("div.workspace", { class: alone && "alone" },
    h("section.card.canvas", { "aria-label": "Actions" },
      !alone && h("header", {},
        choices("segments", "View", "view", view, [["graph", "Graph"], ["timeline", "Timeline"]]),
        view === "graph" && choices("segments", "Scope", "scope", scope, [["whole", "Whole"], ["near", "Nearby"]]),
        h("div.tools", {}, search("Find an action", {}, goToFirst))),
      !alone && stateFilter("State", "state", query.state, count(run.states.length, "action"), (state) => run.states.filter((it) => it === state).length),
      view === "graph" && matches && found(run, matches),
      view === "graph"
        ? graph(path, run, chosen, scope === "near", matches)
        : timeline(run, chosen, matches, query)),
    actionPanel(namespace, `${path}/actions/${chosen}`, run, chosen, query));
}

function found(run, matches) {
  const all = h("a", { href: changed({ view: "timeline" }) }, `All ${matches.length.toLocaleString()} in the timeline`);
  return h("ul.matches", { "aria-label": "Matches" },
    matches.slice(0, MATCHES).map((it) => h("li", {},
      h("a", { href: changed(choose(run.actions[it].name)), title: run.actions[it].name }, mark(run.states[it]), shorten(run.actions[it].short, 48)))),
    matches.length > MATCHES && h("li", {}, all),
    !matches.length && h("li.muted", {}, "No action matches"));
}
