// One page of partitions: a grid for hours, days, weeks and months, and a list for any others.

import { h } from "../dom.js";
import { STATES } from "./table-parts.js";

const MONTH = new Intl.DateTimeFormat([], { month: "short", timeZone: "UTC" });
const monthName = (month) => MONTH.format(Date.UTC(2001, month - 1));
const numbers = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const daysIn = (year, month) => new Date(Date.UTC(year, month, 0)).getUTCDate();
const partsOf = (name) => name.match(/\d+/g).map(Number);

// `place` gives the row and the column of a partition's year, month, day and hour. `label` and `length` give a
// row's heading and how many of its places could hold a partition, from the row and the page's first partition.
const GRIDS = {
  HOUR: {
    columns: numbers(0, 23).map((hour) => String(hour).padStart(2, "0")),
    place: ([, , day, hour]) => [day, hour],
    label: (day, [, month]) => `${day} ${monthName(month)}`,
    length: () => 24,
  },
  DAY: {
    columns: numbers(1, 31),
    place: ([, month, day]) => [month, day - 1],
    label: (month, [year]) => `${monthName(month)} ${year}`,
    length: (month, [year]) => daysIn(year, month),
  },
  WEEK: {
    columns: ["1st", "2nd", "3rd", "4th", "5th"].map((it) => `${it} Monday`),
    place: ([, month, day]) => [month, Math.floor((day - 1) / 7)],
    label: (month, [year]) => `${monthName(month)} ${year}`,
    length: () => 4,
  },
  MONTH: {
    columns: numbers(1, 12).map(monthName),
    place: ([year, month]) => [year, month - 1],
    label: String,
    length: () => 12,
  },
};

export const partitionName = (name) => (name === "" ? "(empty text)" : name);

/** Tab stops at one partition, and the arrow keys reach the rest. `choose(name, extends)` is told of a choice. */
export function calendar({ unit, partitions }, { isChosen, choose, last }) {
  const stop = partitions.find((it) => it.name === last) ?? partitions.at(-1);
  const button = (it, text) => {
    const [label, tone, glyph] = STATES[it.state];
    const title = `${partitionName(it.name)}: ${label}`;
    return h("button.partition", {
      class: tone, title, "aria-label": title, "aria-pressed": isChosen(it.name), tabindex: it === stop ? 0 : -1,
      onclick: (event) => choose(it.name, event.shiftKey),
    }, glyph, text && h("span", {}, text));
  };
  const content = GRIDS[unit]
    ? grid(unit, partitions, button)
    : h("div.partition-list", {}, partitions.map((it) => button(it, partitionName(it.name))));
  return h("div.scrolls.calendar", { role: "group", "aria-label": "Calendar of partitions", onkeydown: moveFocus }, content);
}

function grid(unit, partitions, button) {
  const { columns, place, label, length } = GRIDS[unit];
  const placed = new Map(partitions.map((it) => [String(place(partsOf(it.name))), it]));
  const [first, last] = [partitions[0], partitions.at(-1)].map((it) => partsOf(it.name));
  return h("table", { class: `by-${unit.toLowerCase()}` },
    h("thead", {}, h("tr", {}, h("td", {}, unit === "HOUR" && "UTC"), columns.map((it) => h("th", { scope: "col" }, it)))),
    h("tbody", {}, numbers(place(first)[0], place(last)[0]).map((row) => h("tr", {},
      h("th", { scope: "row" }, label(row, first)),
      columns.map((_, column) => {
        const found = placed.get(String([row, column]));
        return h("td", {}, found ? button(found) : column < length(row, first) && h("span.gap", {}));
      })))));
}

function moveFocus({ key, target, currentTarget }) {
  const every = [...currentTarget.querySelectorAll("button")];
  const column = (button) => button.closest("td")?.cellIndex;
  const line = ["ArrowUp", "ArrowDown"].includes(key) ? every.filter((it) => column(it) === column(target)) : every;
  const at = line.indexOf(target);
  const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: line.length - 1 }[key];
  if (to === undefined) return true;
  line[to]?.focus();
  return false; // which keeps the page from scrolling
}
