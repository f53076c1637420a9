// A column for each run: its duration as a bar, and below it a cell for its outcome and for each action.

import { h } from "../dom.js";
import { duration, elapsed, shortTime, shorten, words } from "../format.js";
import { link } from "../router.js";
import { GLYPHS, tone } from "./widgets.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const LABEL_EVERY = 5;

function median(numbers) {
  const sorted = numbers.toSorted((one, other) => one - other);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

/** The grid is one stop for Tab; arrows move inside it. */
function move(event) {
  const [down, right] = STEPS[event.key] ?? [];
  const cell = event.target.closest("td");
  if (down === undefined || !cell) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  for (let row = cell.parentNode.rowIndex, column = cell.cellIndex; ;) {
    const next = rows[(row += down)]?.cells[(column += right)];
    if (!next || next.querySelector("a")) return next?.querySelector("a").focus();
  }
}

/** `zone` is that of the task's schedule, if it has one. */
export function runGrid(namespace, runs, grid, zone) {
  const lengths = runs.map((run) => elapsed(run.start, run.end));
  const longest = Math.max(...lengths, 1);
  const good = lengths.filter((_, index) => runs[index].state === "SUCCEEDED");
  const usual = good.length ? median(good) : null;
  const isOneAction = grid.length === 1 && grid[0].states.every((state, index) => state === runs[index].state);
  const height = (length) => `${(100 * length) / longest}%`;
  const slot = (run) => run.partition ?? shortTime(run.slot ?? run.created, zone);

  function bar(run, index) {
    const parts = [slot(run), words(run.state), run.start && duration(lengths[index]), run.retryOf && "a retry", run.message];
    const title = parts.filter(Boolean).join(" · ");
    const href = link([namespace, "invocations", run.name]);
    return h("td", {}, h("a.bar", { href, title, "aria-label": title, tabindex: index === runs.length - 1 ? 0 : -1 },
      h("span", { class: tone(run.state), style: `height:${height(lengths[index])}` }),
      usual !== null && h("i", { style: `bottom:${height(usual)}` })));
  }

  function cell(action, state, run) {
    if (!state) return h("td");
    const title = `${action ?? "The run"} · ${slot(run)} · ${words(state)}`;
    const href = link([namespace, "invocations", run.name], { action });
    return h("td", {}, h("a.cell", { href, title, "aria-label": title, class: tone(state), tabindex: -1 }, GLYPHS[tone(state)]));
  }

  return h("div.scrolls.padded", {}, h("table.runs", { onkeydown: move },
    h("tbody", {},
      h("tr.durations", {},
        h("th", { scope: "row" }, "Duration",
          h("small.muted", {}, `longest ${duration(Math.max(...lengths))}`),
          usual !== null && h("small.muted", {}, `┄ median ${duration(usual)}`)),
        runs.map(bar)),
      !isOneAction && h("tr", {}, h("th", { scope: "row" }, h("b", {}, "Outcome")), runs.map((run) => cell(null, run.state, run))),
      grid.map(({ name, states }) => h("tr", {},
        h("th", { scope: "row", title: name }, shorten(name, 44)),
        states.map((state, index) => cell(name, state, runs[index])))),
      h("tr.dates", {}, h("td"), runs.map((run, index) => index % LABEL_EVERY === 0 &&
        h("td.muted", { colspan: Math.min(LABEL_EVERY, runs.length - index) }, h("span", {}, shorten(slot(run), 26))))))));
}
