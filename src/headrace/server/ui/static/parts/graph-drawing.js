// What the camera sees of a graph. Boxes that are too small to read become one shape for each tone, so the
// number of elements does not grow with the graph.

import { h } from "../dom.js";
import { shorten } from "../format.js";
import { BOX } from "./camera.js";
import { GLYPHS } from "./widgets.js";

const MAX_LINES = 2500;
const LETTER = 7.5; // pixels
const ON_TOP = ["off", "idle", "good", "busy", "warn", "bad"];
const URGENT = ["busy", "warn", "bad"];
const round = (it) => it.toFixed(1);

/** The boxes and lines in view, and the size of a box, all in pixels. */
export function inSight(layout, { camera, places }) {
  const project = camera.projection();
  const [width, height] = [BOX.width * camera.scale[0], BOX.height * camera.scale[1]];
  const inView = (points) => [[width, camera.width], [height, camera.height]].every(([size, room], axis) =>
    points.some((it) => it[axis] > -size / 2) && points.some((it) => it[axis] < room + size / 2));
  const boxes = layout.boxes.map(([position, x, y]) => [position, project(x, y)]).filter(([, at]) => inView([at]));
  const lines = layout.lines
    .map(([from, to, bends]) => ({ from, to, points: [places.get(from), ...bends, places.get(to)].map((it) => project(...it)) }))
    .filter((it) => inView(it.points));
  return { boxes, lines, width, height, isLegible: height >= 17 && width >= 70, isCrowded: lines.length > MAX_LINES };
}

export function drawing(sight, scene) {
  const { boxes, lines, width, height, isLegible } = sight;
  const paths = (name, some) => [false, true].map((isAssumed) => h(`path.${name}`, {
    class: isAssumed && "assumed",
    d: some.filter((it) => Boolean(scene.isAssumed?.(it.from, it.to)) === isAssumed).map((it) => route(it.points, width, height)).join(""),
  }));
  return [
    paths(isLegible ? "line" : "line.faint", sight.isCrowded ? [] : lines),
    paths("line.own", lines.filter((it) => it.from === scene.chosen || it.to === scene.chosen)),
    isLegible ? boxes.map(([position, at]) => box(scene, position, at, width, height)) : specks(sight, scene),
  ];
}

function route(points, width, height) {
  return points[0][0] < points.at(-1)[0] ? curve(points, width / 2) : wayBack(points, width, height);
}

function curve(points, half) {
  const steps = points.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = points[index];
    const middle = round((lastX + x) / 2);
    const through = index + 2 < points.length ? `H${round(x + half)}` : "";
    return `C${middle} ${round(lastY)} ${middle} ${round(y)} ${round(x - half)} ${round(y)}${through}`;
  });
  return `M${round(points[0][0] + half)} ${round(points[0][1])}${steps.join("")}`;
}

/** The line that closes a cycle leads leftwards. It keeps to the gaps between boxes, and has an arrowhead. */
function wayBack([[x, y], [toX, toY]], width, height) {
  const [below, beside, barb] = [0.68 * height, 0.54 * width, height / 11];
  const line = `M${round(x)} ${round(y + height / 2)}V${round(y + below)}H${round(x - beside)}V${round(toY + below)}H${round(toX)}`;
  return `${line}V${round(toY + height / 2)}m${-barb} ${barb}l${barb} ${-barb}l${barb} ${barb}`;
}

/**
 * A description has a `label` for screen readers, a `name`, and a second line `about`. It may have a `glyph`, a
 * `shape` (a class), `keepsAbout` if a long name must not take the second line, and the counts of the neighbours
 * that are `hidden` on the left and on the right.
 */
function box(scene, position, [x, y], width, height) {
  const { label, name, about, glyph, shape, keepsAbout, hidden = [] } = scene.describe(position);
  const [tone, room, isTall] = [scene.tone(position), Math.floor((width - 32) / LETTER), height >= 30];
  const [first, rest] = isTall && !keepsAbout ? wrapped(name, room) : [shorten(name, room)];
  const second = isTall && h(rest ? "text.name" : "text.about", { x: 26, y: 11 }, rest ?? shorten(about, room + 3));
  return h("g.box", {
    id: `box-${position}`, role: "option", "aria-selected": position === scene.chosen, "aria-label": label,
    class: [tone, shape, scene.isDim(position) && "dim"].filter(Boolean).join(" "), transform: `translate(${x - width / 2} ${y})`,
  },
    h("title", {}, `${label}\n${about}`),
    h("rect", { y: -height / 2, width, height, rx: { round: height / 2, square: 0 }[shape] ?? Math.min(height / 4, 7) }),
    h("text.glyph", { x: 14, y: 4 }, glyph ?? GLYPHS[tone]),
    h("text.name", { x: 26, y: second ? -2 : 4 }, first),
    second,
    hidden.map((number, side) => number > 0 &&
      h("text.hidden", { x: side ? width + 3 : -3, y: -6, "text-anchor": side ? "start" : "end" }, `+${number}`)));
}

/** One line, or two for a long name, which breaks after a dot if it can. */
function wrapped(name, room) {
  if (name.length <= room) return [name];
  const dot = name.lastIndexOf(".", room - 1) + 1;
  if (dot) return [name.slice(0, dot), shorten(name.slice(dot), room)];
  const short = shorten(name, 2 * room);
  return [short.slice(0, room), short.slice(room)];
}

function specks({ boxes, width, height }, scene) {
  const outline = ([x, y], least) => {
    const [across, down] = [Math.max(width, least), Math.max(height, least)];
    return `M${round(x - across / 2)} ${round(y - down / 2)}h${across}v${down}h${-across}z`;
  };
  const classOf = (tone, isDim) => `${tone}${isDim ? " dim" : ""}`;
  const groups = Map.groupBy(boxes, ([position]) => classOf(scene.tone(position), scene.isDim(position)));
  const shape = (tone, isDim) => h("path.specks", {
    class: classOf(tone, isDim),
    d: (groups.get(classOf(tone, isDim)) ?? []).map(([, at]) => outline(at, URGENT.includes(tone) ? 4 : 1)).join(""),
  });
  const own = boxes.find(([position]) => position === scene.chosen);
  return [
    [true, false].map((isDim) => ON_TOP.map((tone) => shape(tone, isDim))),
    own && h("path.ring", {
      id: `box-${scene.chosen}`, role: "option", "aria-selected": true, "aria-label": scene.describe(scene.chosen).label, d: outline(own[1], 9),
    }),
  ];
}
