// What the camera sees of a graph. Boxes that are too small to read become one shape for each state, so the
// number of elements does not grow with the graph.

import { h } from "../dom.js";
import { duration, elapsed, shorten, words } from "../format.js";
import { BOX } from "./camera.js";
import { GLYPHS, tone } from "./widgets.js";

const MAX_LINES = 2500;
const LETTER = 7.5; // pixels
const ON_TOP = ["off", "idle", "good", "busy", "bad"];

export function drawing(layout, { camera, places }, run, chosen, matches) {
  const project = camera.projection();
  const [width, height] = [BOX.width * camera.scale[0], BOX.height * camera.scale[1]];
  const overlaps = (low, high, size, room) => high > -size && low < room + size;
  const inView = (points) => [[width, camera.width], [height, camera.height]].every((sizes, axis) => {
    const values = points.map((it) => it[axis]);
    return overlaps(Math.min(...values), Math.max(...values), ...sizes);
  });
  const boxes = layout.boxes.map(([position, x, y]) => [position, project(x, y)]).filter(([, at]) => inView([at]));
  const lines = layout.lines
    .map(([from, to, bends]) => ({ from, to, points: [places.get(from), ...bends, places.get(to)].map((it) => project(...it)) }))
    .filter((it) => inView(it.points));
  const matching = matches && new Set(matches);
  const isDim = (position) => Boolean(matching) && !matching.has(position);
  const path = (name, some) => h(`path.${name}`, { d: some.map((it) => curve(it.points, width / 2)).join("") });
  const legible = height >= 17 && width >= 70;
  return [
    path(legible ? "line" : "line.faint", lines.length > MAX_LINES ? [] : lines),
    path("line.own", lines.filter((it) => it.from === chosen || it.to === chosen).slice(0, MAX_LINES)),
    legible
      ? boxes.map(([position, at]) => box(run, position, at, width, height, position === chosen, isDim(position)))
      : specks(run, boxes, width, height, chosen, isDim),
  ];
}

function curve(points, half) {
  const round = (it) => it.toFixed(1);
  const steps = points.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = points[index];
    const middle = round((lastX + x) / 2);
    const through = index + 2 < points.length ? `H${round(x + half)}` : "";
    return `C${middle} ${round(lastY)} ${middle} ${round(y)} ${round(x - half)} ${round(y)}${through}`;
  });
  return `M${round(points[0][0] + half)} ${round(points[0][1])}${steps.join("")}`;
}

function box(run, position, [x, y], width, height, isChosen, isDim) {
  const [action, state] = [run.actions[position], run.states[position]];
  const first = run.spans[position].find(([phase]) => phase !== "queued");
  const took = first && duration(elapsed(first[1], run.spans[position].at(-1)[2]));
  const room = Math.floor((width - 32) / LETTER);
  const about = shorten([run.notes[position] ?? action.kind, took].filter(Boolean).join(" · "), room + 3);
  const name = shorten(action.short, height >= 30 ? 2 * room : room);
  // A long name takes the second line too.
  const second = name.length > room ? h("text.name", { x: 26, y: 11 }, name.slice(room)) : height >= 30 && h("text.about", { x: 26, y: 11 }, about);
  return h("g.box", {
    id: `box-${position}`, role: "option", "aria-selected": isChosen, "aria-label": `${action.name}: ${words(state)}`,
    class: `${tone(state)}${isDim ? " dim" : ""}`, transform: `translate(${x - width / 2} ${y})`,
  },
    h("title", {}, `${action.name}\n${words(state)} · ${about}`),
    h("rect", { y: -height / 2, width, height, rx: Math.min(height / 4, 7) }),
    h("text.glyph", { x: 14, y: 4 }, GLYPHS[tone(state)]),
    h("text.name", { x: 26, y: second ? -2 : 4 }, name.slice(0, room)),
    second);
}

function specks(run, boxes, width, height, chosen, isDim) {
  const outline = ([x, y], least) => {
    const [across, down] = [Math.max(width, least), Math.max(height, least)];
    return `M${(x - across / 2).toFixed(1)} ${(y - down / 2).toFixed(1)}h${across}v${down}h${-across}z`;
  };
  const shape = (colour, dim) => {
    const some = boxes.filter(([position]) => tone(run.states[position]) === colour && isDim(position) === dim);
    const least = ["bad", "busy"].includes(colour) ? 4 : 1;
    return h("path.specks", { class: `${colour}${dim ? " dim" : ""}`, d: some.map(([, at]) => outline(at, least)).join("") });
  };
  const own = boxes.find(([position]) => position === chosen);
  const label = `${run.actions[chosen].name}: ${words(run.states[chosen])}`;
  return [
    [true, false].map((dim) => ON_TOP.map((colour) => shape(colour, dim))),
    own && h("path.ring", { id: `box-${chosen}`, role: "option", "aria-selected": true, "aria-label": label, d: outline(own[1], 9) }),
  ];
}
