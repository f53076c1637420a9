// The graph's frame: loading its layout, and moving about in it by pointer and keyboard.

import { use } from "../api.js";
import { h, redraw } from "../dom.js";
import { count } from "../format.js";
import { amend, choose } from "../router.js";
import { BOX, Camera } from "./camera.js";
import { drawing } from "./graph-drawing.js";
import { loaded } from "./widgets.js";

const READABLE = 0.62;
const FITS_UP_TO = 40; // boxes; a larger layout that is whole opens as a map
const views = new WeakMap(); // by layout

export function graph(path, run, chosen, near, matches) {
  const resource = use(`${path}/layout`, { uid: run.uid, around: near ? chosen : null }, 0);
  return loaded(resource, (layout) => {
    if (!views.has(layout)) {
      const places = new Map(layout.boxes.map(([position, ...at]) => [position, at]));
      views.set(layout, { camera: new Camera(layout), places, followed: places.size > FITS_UP_TO ? chosen : null });
    }
    const view = views.get(layout);
    const { camera, places } = view;
    if (view.followed !== chosen && camera.width && places.has(chosen)) camera.show(...places.get((view.followed = chosen)), READABLE);
    const select = (position) => amend(choose(run.actions[position].name));
    const button = (label, text, act) => h("button", { "aria-label": label, title: label, onclick: () => redraw(act()) }, text);
    return h("div.graph", { "aria-busy": resource.stale },
      h("svg", {
        tabindex: 0,
        role: "listbox",
        "aria-label": "Graph. Arrows choose an action, plus and minus zoom, and 0 fits it.",
        "aria-activedescendant": `box-${chosen}`,
        ref: (svg) => measure(svg, camera),
        onkeydown: (event) => press(event, view, run, chosen, select),
        ...pointing(view, select),
      }, camera.width > 0 && drawing(layout, view, run, chosen, matches)),
      h("div.zoom", {},
        places.size < run.actions.length && h("span.muted", {}, `The nearest ${places.size} of ${count(run.actions.length, "action")}`),
        button("Zoom in", "+", () => camera.zoomBy(1.6)),
        button("Zoom out", "−", () => camera.zoomBy(1 / 1.6)),
        button("Fit", "Fit", () => camera.fit())));
  });
}

function measure(svg, camera) {
  const { width, height } = svg.getBoundingClientRect();
  if (width === camera.width && height === camera.height) return;
  Object.assign(camera, { width, height }).pan(0, 0);
  redraw();
}

function pointing(view, select) {
  const { camera, places } = view;
  const at = (event) => {
    const frame = event.currentTarget.getBoundingClientRect();
    return [event.clientX - frame.left, event.clientY - frame.top];
  };

  function boxAt([left, top]) {
    const project = camera.projection();
    const [across, down] = camera.scale;
    const distance = (position) => {
      const [x, y] = project(...places.get(position));
      return Math.hypot(Math.max(Math.abs(x - left) - (BOX.width * across) / 2, 0), Math.max(Math.abs(y - top) - (BOX.height * down) / 2, 0));
    };
    const nearest = least([...places.keys()], distance);
    return distance(nearest) < 5 ? nearest : null;
  }

  return {
    onpointerdown(event) {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      view.drag = { last: at(event), moved: 0 };
    },
    onpointermove(event) {
      if (!view.drag) return;
      const [right, down] = at(event).map((it, axis) => it - view.drag.last[axis]);
      view.drag = { last: at(event), moved: view.drag.moved + Math.hypot(right, down) };
      redraw(camera.pan(right, down));
    },
    onpointerup(event) {
      const position = view.drag?.moved < 4 ? boxAt(at(event)) : null;
      view.drag = null;
      if (position === null) return;
      view.followed = null;
      select(position);
    },
    onpointercancel: () => (view.drag = null),
    onwheel(event) {
      event.preventDefault();
      camera.zoomBy(Math.exp(-event.deltaY / 300), ...at(event));
      redraw(camera.pan(-event.deltaX, 0));
    },
  };
}

function least(items, measured) {
  return items.map((it) => [measured(it), it]).reduce((best, it) => (it[0] < best[0] ? it : best), [Infinity])[1];
}

/** Left and right follow a dependency if there is one; up and down stay in the column. */
function neighbour(key, places, actions, chosen) {
  const [x, y] = places.get(chosen) ?? [0, -1];
  const [isBeyond, isLinked] = {
    ArrowLeft: [([column]) => column < x, (it) => actions[chosen].needs.includes(it)],
    ArrowRight: [([column]) => column > x, (it) => actions[it].needs.includes(chosen)],
    ArrowUp: [([column, row]) => column === x && row < y, () => true],
    ArrowDown: [([column, row]) => column === x && row > y, () => true],
  }[key];
  const beyond = [...places.keys()].filter((it) => isBeyond(places.get(it)));
  const distance = (it) => 4 * Math.abs(places.get(it)[0] - x) + Math.abs(places.get(it)[1] - y);
  return least(beyond.filter(isLinked), distance) ?? least(beyond, distance);
}

function press(event, { camera, places }, run, chosen, select) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key.startsWith("Arrow")) {
    const next = neighbour(event.key, places, run.actions, chosen);
    if (next !== undefined) select(next);
  } else if (["+", "="].includes(event.key)) camera.zoomBy(1.6);
  else if (event.key === "-") camera.zoomBy(1 / 1.6);
  else if (event.key === "0") camera.fit();
  else return;
  event.preventDefault();
  redraw();
}
