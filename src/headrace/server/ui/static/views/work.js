// A splittable action: its ranges, splits, stragglers and counters.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, duration, isOver, words } from "../format.js";
import { badge, card, empty, facts, heading, loaded, meter, notice, table, tone } from "../parts/widgets.js";
import { changed, link } from "../router.js";
import { useRun } from "./invocation.js";

const PAGE = 100;

export function work({ namespace, name, query }) {
  const path = apiPath(namespace, "invocations", name);
  return loaded(useRun(path), (run) => {
    const position = run.actions.findIndex((it) => it.name === query.action);
    if (position < 0) return notice("bad", "Not found", `${name} has no action ${query.action ?? "of that name"}`);
    const resource = use(`${path}/actions/${position}/work`, { item: query.item }, isOver(run.states[position]) ? 0 : 1);
    const back = link([namespace, "invocations", name], { action: query.action, item: query.item });
    return loaded(resource, (it) => [
      heading("Splittable action", query.action, it.state, h("a.button", { href: back }, "Log and attempts")),
      summary(it),
      it.message && notice(it.state === "FAILED" ? "bad" : "idle", null, it.message),
      it.ranges.length
        ? [strip(it), h("div.columns.wide-first", {}, ranges(it.ranges, Number(query.rows) || PAGE), counters(it.counters))]
        : h("div.card", {}, empty("No ranges", isOver(it.state) ? "The action had no input to divide." : "They show here once the input has been divided.")),
    ]);
  });
}

function summary({ parallel, workers, progress }) {
  const { range } = parallel;
  return facts(
    ["Input", range ? `${(range.start ?? 0).toLocaleString()} to ${range.end.toLocaleString()}` : parallel.files ?? parallel.bytes],
    ["Workers", workers],
    progress && ["Read", `${progress.percent}%`],
    progress && ["Ranges done", `${progress.itemsDone} of ${progress.items}`],
    ["Splits", progress?.splits],
    ["Time left", progress?.secondsLeft && `about ${duration(progress.secondsLeft)}`]);
}

// The server sends numbers as text, since a Number would round them.
const grouped = (text) => (/^-?[1-9]\d*$/.test(text) ? BigInt(text).toLocaleString() : text);
const stateOf = (range) => (range.straggler ? "straggler" : range.state);
const extent = (range) => `${grouped(range.start)} to ${grouped(range.end)}`;

function strip({ ranges: all }) {
  const stragglers = all.filter((it) => it.straggler).length;
  return card("The input", h("span.muted", {}, [stragglers && count(stragglers, "straggler"), "▾ marks a split"].filter(Boolean).join(" · ")),
    h("div.ranges", { role: "img", "aria-label": `The input in ${count(all.length, "range")}`, class: all.length > 150 && "dense" },
      all.map((it) => h("span", {
        class: `${tone(stateOf(it))}${it.splitOff ? " split" : ""}`,
        style: `flex-grow:${it.share * 1000}`,
        title: `${extent(it)}: ${words(stateOf(it))}`,
      }, h("span", { style: `width:${it.fraction * 100}%` })))));
}

function ranges(all, limit) {
  const urgency = (it) => (it.straggler ? 0 : it.state === "running" ? 1 : 2);
  const rows = all.toSorted((one, other) => urgency(one) - urgency(other)).slice(0, limit).map((it) => h("tr", {},
    h("td", {}, badge(stateOf(it))),
    h("th", { scope: "row" }, extent(it), h("small.muted", {},
      [it.splitOff && "Split off the range before it", it.failures && `Failed ${count(it.failures, "time")}`, it.straggler].filter(Boolean).join(" · "))),
    h("td.tight", {}, it.share < 0.0005 ? "under 0.1%" : `${(it.share * 100).toFixed(1)}%`),
    h("td", {}, meter(it.fraction, stateOf(it)), it.position && h("small.muted", {}, `at ${grouped(it.position)}`)),
    h("td", {}, it.worker && [
      `${duration(it.seconds)}${it.secondsLeft ? `, ${duration(it.secondsLeft)} left` : ""}`,
      h("small.muted", {}, it.worker),
    ])));
  return card("Ranges", null,
    table(["State", "Range", "Share", "Progress", "Worker"], rows),
    all.length > limit && h("p.foot", {}, h("a", { href: changed({ rows: all.length }) }, `Show all ${all.length.toLocaleString()}`)));
}

function counters(all) {
  const shown = (text) => (text === null ? "–" : h("span.counter", { tabindex: text.length > 100 ? 0 : null }, grouped(text)));
  if (!all.length) return card("Counters", null, empty("No counters", "A script adds to them with item.counters."));
  return card("Counters", null,
    table(["Name", "Accepted", "With running ranges"], all.map((it) =>
      h("tr", {}, h("th", { scope: "row" }, it.name), h("td", {}, shown(it.accepted)), h("td", {}, shown(it.tentative))))));
}
