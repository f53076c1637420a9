// A run's actions as a graph.

import { use } from "../api.js";
import { count, duration, elapsed, words } from "../format.js";
import { amend, choose } from "../router.js";
import { graphFrame } from "./graph-frame.js";
import { loaded, tone } from "./widgets.js";

export function graph(path, run, chosen, near, matches) {
  const resource = use(`${path}/layout`, { uid: run.uid, around: near ? chosen : null }, 0);
  const matching = matches && new Set(matches);
  return loaded(resource, (layout) => graphFrame(layout, {
    label: "Graph. Arrows choose an action.",
    note: layout.boxes.length < run.actions.length && `The nearest ${layout.boxes.length} of ${count(run.actions.length, "action")}`,
    isBusy: resource.stale,
    chosen,
    select: (position) => amend(choose(run.actions[position].name)),
    needs: (position) => run.actions[position].needs,
    tone: (position) => tone(run.states[position]),
    isDim: (position) => Boolean(matching) && !matching.has(position),
    describe: (position) => describe(run, position),
  }));
}

function describe(run, position) {
  const [action, spans] = [run.actions[position], run.spans[position]];
  const first = spans.find(([phase]) => phase !== "queued");
  const took = first && duration(elapsed(first[1], spans.at(-1)[2]));
  return {
    label: `${action.name}: ${words(run.states[position])}`,
    name: action.short,
    about: [run.notes[position] ?? action.kind, took].filter(Boolean).join(" · "),
  };
}
