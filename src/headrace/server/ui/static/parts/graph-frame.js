// The frame around a run's graph or a lineage: moving about in it by pointer and keyboard.

import { h, redraw } from "../dom.js";
import { BOX, Camera } from "./camera.js";
import { drawing, inSight } from "./graph-drawing.js";

const READABLE = 0.62;
const FITS_UP_TO = 40; // boxes; a larger layout opens as a map
const views = new WeakMap(); // by layout

/**
 * The scene says what a layout's positions stand for:
 *
 *   label, note, isBusy    the graph's name for screen readers, a remark below it, and whether another is loading
 *   chosen                 a position, or null
 *   select(at), open(at)   called for a click or an arrow key, and for a double click or Enter; `open` is optional
 *   needs(at)              the positions that lead to one
 *   tone(at), isDim(at)    what even the smallest box shows
 *   describe(at)           what a legible box shows; see graph-drawing.js
 *   isAssumed(from, to)    whether a line is dashed; optional
 */
export function graphFrame(layout, scene) {
  const { chosen } = scene;
  if (!views.has(layout)) {
    const places = new Map(layout.boxes.map(([position, ...at]) => [position, at]));
    views.set(layout, { camera: new Camera(layout), places, followed: places.size > FITS_UP_TO ? chosen : null });
  }
  const view = views.get(layout);
  const { camera, places } = view;
  if (view.followed !== chosen && camera.width && places.has(chosen)) camera.show(...places.get((view.followed = chosen)), READABLE);
  const sight = camera.width > 0 && inSight(layout, view);
  const button = (label, text, act) => h("button", { "aria-label": label, title: label, onclick: () => redraw(act()) }, text);
  const pointed = sight && !sight.isLegible && places.has(view.pointed) && scene.describe(view.pointed).label;
  const remark = pointed || [scene.note, ...(sight ? omissions(layout, sight) : [])].filter(Boolean).join(" · ");
  return h("div.graph", { "aria-busy": scene.isBusy },
    h("svg", {
      tabindex: 0,
      role: "listbox",
      "aria-label": `${scene.label} Plus and minus zoom, and 0 fits it.`,
      "aria-activedescendant": sight && sight.boxes.some(([position]) => position === chosen) ? `box-${chosen}` : null,
      ref: (svg) => measure(svg, camera),
      onkeydown: (event) => press(event, view, scene),
      ...pointing(view, scene),
    }, sight && drawing(sight, scene)),
    h("div.zoom", {},
      h("span.muted", {}, remark),
      button("Zoom in", "+", () => camera.zoomBy(1.6)),
      button("Zoom out", "−", () => camera.zoomBy(1 / 1.6)),
      button("Fit", "Fit", () => camera.fit())));
}

function omissions(layout, { boxes, isLegible, isCrowded }) {
  const beyond = layout.boxes.length - boxes.length;
  return [
    beyond > 0 && `${beyond.toLocaleString()} out of view`,
    !isLegible && "Point at a box for its name",
    isCrowded && "Zoom in to see the lines",
    layout.undrawn > 0 && `${layout.undrawn.toLocaleString()} lines are not drawn`,
  ];
}

function measure(svg, camera) {
  const { width, height } = svg.getBoundingClientRect();
  if (width === camera.width && height === camera.height) return;
  Object.assign(camera, { width, height }).pan(0, 0);
  redraw();
}

function pointing(view, scene) {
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

  /** A box that is too small to read is named below the graph. */
  function point(position) {
    if (view.pointed !== position) redraw((view.pointed = position));
  }

  return {
    onpointerdown(event) {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      view.drag = { last: at(event), moved: 0 };
    },
    onpointermove(event) {
      if (!view.drag) return point(boxAt(at(event)));
      const [right, down] = at(event).map((it, axis) => it - view.drag.last[axis]);
      view.drag = { last: at(event), moved: view.drag.moved + Math.hypot(right, down) };
      redraw(camera.pan(right, down));
    },
    onpointerup() {
      view.isClick = view.drag?.moved < 4;
      view.drag = null;
    },
    onclick(event) {
      if (!view.isClick || event.detail > 1) return;
      const position = (view.clicked = boxAt(at(event)));
      if (position === null) return;
      view.followed = null;
      scene.select(position);
    },
    // The first click may have moved the camera, so the box under the pointer may be another.
    ondblclick: () => view.clicked !== null && scene.open?.(view.clicked),
    onpointerleave: () => point(null),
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
function neighbour(key, places, { chosen, needs }) {
  if (!places.has(chosen)) return least([...places.keys()], (it) => 4 * places.get(it)[0] + places.get(it)[1]);
  const [x, y] = places.get(chosen);
  const [isBeyond, isLinked] = {
    ArrowLeft: [([column]) => column < x, (it) => needs(chosen).includes(it)],
    ArrowRight: [([column]) => column > x, (it) => needs(it).includes(chosen)],
    ArrowUp: [([column, row]) => column === x && row < y, () => true],
    ArrowDown: [([column, row]) => column === x && row > y, () => true],
  }[key];
  const beyond = [...places.keys()].filter((it) => isBeyond(places.get(it)));
  const distance = (it) => 4 * Math.abs(places.get(it)[0] - x) + Math.abs(places.get(it)[1] - y);
  return least(beyond.filter(isLinked), distance) ?? least(beyond, distance);
}

function press(event, { camera, places }, scene) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key.startsWith("Arrow")) {
    const next = neighbour(event.key, places, scene);
    if (next !== undefined) scene.select(next);
  } else if (event.key === "Enter" && scene.open && scene.chosen !== null) scene.open(scene.chosen);
  else if (["+", "="].includes(event.key)) camera.zoomBy(1.6);
  else if (event.key === "-") camera.zoomBy(1 / 1.6);
  else if (event.key === "0") camera.fit();
  else return;
  event.preventDefault();
  redraw();
}
