// An invocation: its graph or timeline, beside the action that is chosen.

import { apiPath, post, use } from "../api.js";
import { h } from "../dom.js";
import { count, duration, elapsed, fullTime, isOver, shorten, trigger } from "../format.js";
import { actionPanel } from "../parts/action.js";
import { openDialog } from "../parts/dialog.js";
import { graph } from "../parts/graph.js";
import { may } from "../parts/rights.js";
import { timeline } from "../parts/timeline.js";
import { choices, empty, facts, heading, loaded, mark, notice, search } from "../parts/widgets.js";
import { amend, changed, choose, link } from "../router.js";

const WHOLE_UP_TO = 40; // a larger graph opens around one action
const MATCHES = 8;
const STATES = ["FAILED", "RUNNING", "PENDING", "CANCELLED", "SKIPPED", "DISABLED", "SUCCEEDED"];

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
    header(namespace, path, run),
    run.actions.length
      ? body(namespace, path, run, query)
      : h("div.card", {}, empty("No actions", isOver(run.state) ? "The run ended without a graph." : "Its graph has not been read yet.")),
  ]);
}

function header(namespace, path, run) {
  const other = (name) => name && h("a", { href: link([namespace, "invocations", name]) }, name);
  const { owner } = run;
  const isTask = owner?.kind === "LakeTask";
  const args = Object.entries(run.args).map((pair) => pair.join("=")).join(" ");
  return [
    heading("Invocation", run.name, run.state,
      ["PENDING", "RUNNING"].includes(run.state) && may(namespace, "cancel") && h("button", { onclick: () => askCancel(path, run) }, "Cancel"),
      ["FAILED", "CANCELLED"].includes(run.state) && !run.retriedAs && may(namespace, "retry") &&
        h("button.primary", { onclick: () => askRetry(namespace, path, run) }, "Retry")),
    facts(
      owner && [isTask ? "Task" : "Pipeline", h("a", { href: link([namespace, isTask ? "tasks" : "pipelines", owner.name]) }, owner.name)],
      ["File", run.file && owner ? h("a", { href: link([namespace, "pipelines", owner.name], { q: run.file }) }, run.file) : run.file],
      ["Started by", !run.file && trigger(run.trigger)],
      ["Slot", ["TASK_CONFIG", "BACKFILL"].includes(run.trigger) && fullTime(run.slot)],
      ["Created", fullTime(run.created)],
      ["Duration", run.start && duration(elapsed(run.start, run.end))],
      ["Retry of", other(run.retryOf)],
      ["Retried as", other(run.retriedAs)],
      ["Arguments", args && h("code", { title: args }, shorten(args, 80))]),
    run.stall ? notice("bad", "Stalled", run.stall) : run.message && notice(run.state === "FAILED" ? "bad" : "idle", null, run.message),
  ];
}

function askCancel(path, run) {
  openDialog({
    title: `Cancel ${run.name}`,
    action: "Cancel the run",
    content: () => h("p", {}, "Running actions are stopped, and the rest are skipped. Actions in finally still run."),
    submit: () => post(`${path}/cancel`),
  });
}

function askRetry(namespace, path, run) {
  openDialog({
    title: `Retry ${run.name}`,
    action: "Retry",
    content: () => h("p", {}, "A new invocation keeps what succeeded, and runs the rest."),
    async submit() {
      location.hash = link([namespace, "invocations", (await post(`${path}/retry`)).invocation]);
    },
  });
}

/** With no action in the URL it is the one that most needs a look. */
function chosenPosition(run, query) {
  const named = run.actions.findIndex((it) => it.name === query.action);
  const urgent = ["FAILED", "RUNNING"].map((state) => run.states.indexOf(state));
  const blamed = run.actions.findIndex((it, position) => run.states[position] === "FAILED" && run.message?.startsWith(`${it.name}: `));
  return [named, blamed, ...urgent, run.criticalPath.at(-1), 0].find((position) => position >= 0);
}

/** The positions that the search and the state filter leave, or null if neither is set. */
function matching(run, query) {
  const text = (query.q ?? "").trim().toLowerCase();
  const fits = (it) => run.actions[it].name.toLowerCase().includes(text) && (!query.state || run.states[it] === query.state);
  return text || query.state ? [...run.actions.keys()].filter(fits) : null;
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
      !alone && stateFilter(run, query.state),
      view === "graph" && matches && found(run, matches),
      view === "graph"
        ? graph(path, run, chosen, scope === "near", matches)
        : timeline(run, chosen, matches, query)),
    actionPanel(namespace, `${path}/actions/${chosen}`, run, chosen, query));
}

function stateFilter(run, chosen) {
  const tally = STATES.map((state) => [state, run.states.filter((it) => it === state).length]);
  return choices("chips", "State", "state", chosen ?? "", [
    ["", count(run.states.length, "action")],
    ...tally.map(([state, number]) => (number > 0 || state === chosen) && [state, [mark(state), `${number.toLocaleString()} ${state.toLowerCase()}`]]),
  ]);
}

function found(run, matches) {
  const all = h("a", { href: changed({ view: "timeline" }) }, `All ${matches.length.toLocaleString()} in the timeline`);
  return h("ul.matches", { "aria-label": "Matches" },
    matches.slice(0, MATCHES).map((it) => h("li", {},
      h("a", { href: changed(choose(run.actions[it].name)), title: run.actions[it].name }, mark(run.states[it]), shorten(run.actions[it].short, 48)))),
    matches.length > MATCHES && h("li", {}, all),
    !matches.length && h("li.muted", {}, "No action matches"));
}
