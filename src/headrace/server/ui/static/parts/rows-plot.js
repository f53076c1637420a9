// A plot of a table's rows over time. The count holds from one version to the next, so the line is of steps.

import { h } from "../dom.js";
import { count, fullTime } from "../format.js";
import { useOf } from "./table-parts.js";
import { card, empty, loaded } from "./widgets.js";

const MOST_DOTS = 60;
const TIME = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });
const BRIEF = new Intl.NumberFormat([], { notation: "compact", maximumSignificantDigits: 3 });

export function rowsPlot(subject, table) {
  if (table.kind === "VIEW") return null;
  // It is asked for again only when the table has a new version.
  return card("Rows over time", null, loaded(useOf(subject, "history", { through: table.number }, 0), ({ points, isCut }) => {
    if (!points.length) return empty("Not known", "No version on record has both a time and a count of rows.");
    return [plot(points), isCut && h("p.foot", {}, `These are the last ${count(points.length, "version")}.`)];
  }));
}

/** A round number that is no less than the largest count, and whose half is whole. */
function ceiling(most) {
  const step = Math.max(10 ** Math.floor(Math.log10(Math.max(most, 1))) / 5, 2);
  return Math.max(Math.ceil(most / step), 1) * step;
}

function plot(points) {
  const [[start, firstRows], [end, lastRows]] = [points[0], points.at(-1)];
  const counts = points.map(([, rows]) => rows);
  const top = ceiling(Math.max(...counts));
  const x = (time) => (end > start ? (100 * (time - start)) / (end - start) : 100).toFixed(3);
  const y = (rows) => (100 - (100 * rows) / top).toFixed(3);
  const steps = `M${x(start)} ${y(firstRows)}${points.map(([time, rows]) => `H${x(time)}V${y(rows)}`).join("")}`;
  const label = `From ${count(firstRows, "row")} at ${fullTime(start)} to ${count(lastRows, "row")} at ${fullTime(end)}.`
    + ` The fewest were ${Math.min(...counts).toLocaleString()}, and the most ${Math.max(...counts).toLocaleString()}.`;
  return h("div.rows-plot", { role: "img", "aria-label": label },
    h("div.counts", {}, [top, top / 2, 0].map((it) => h("span", {}, BRIEF.format(it)))),
    h("div.area", {},
      h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        h("path.under", { d: `${steps}V100H${x(start)}Z` }), h("path.steps", { d: steps })),
      (points.length > MOST_DOTS ? points.slice(-1) : points).map(([time, rows]) =>
        h("span.dot", { style: `left:${x(time)}%;top:${y(rows)}%`, title: `${count(rows, "row")} at ${fullTime(time)}` }))),
    h("div.times", {}, h("span", {}, end > start && TIME.format(start * 1000)), h("span", {}, TIME.format(end * 1000))));
}
