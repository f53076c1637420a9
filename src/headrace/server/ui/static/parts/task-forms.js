// Asking for a run or a backfill. A backfill's form lists what would run, and starts just that.

import { apiPath, post, postOnce, refresh, use } from "../api.js";
import { h, redraw } from "../dom.js";
import { count, sentence, slotTime, words } from "../format.js";
import { link } from "../router.js";
import { field, openDialog, select } from "./dialog.js";
import { loading, notice } from "./widgets.js";

const LISTED_RANGES = 400;

function pairs(text) {
  return Object.fromEntries(text.split("\n").filter((line) => line.trim()).map((line) => {
    const [, key, value] = line.match(/^([^=]+)=(.*)$/s) ?? [];
    if (!key) throw new Error(`"${line}" is not KEY=VALUE`);
    return [key.trim(), value];
  }));
}

export function askRun(namespace, task) {
  const placeholder = Object.entries(task.args).map((pair) => pair.join("=")).join("\n");
  openDialog({
    title: `Run ${task.name}`,
    action: "Run",
    content: () => [
      task.trigger.eachPartition && field("Partition", h("input", { name: "partition", required: true, spellcheck: "false" })),
      field("Arguments", h("textarea", { name: "args", rows: 4, placeholder, spellcheck: "false" }),
        "One KEY=VALUE a line, on top of the task's own. KEY=- removes one."),
    ],
    async submit({ args, partition }) {
      const { invocation } = await postOnce(apiPath(namespace, "tasks", task.name, "run"), { args: pairs(args), partition });
      location.hash = link([namespace, "invocations", invocation], { from: task.name });
    },
  });
}

/** `start` may hold the first values of `from` and `to`, which are dates, and of `reprocess`. */
export function askBackfill(namespace, task, start = {}) {
  const input = (name, type) => h("input", { name, type, value: start[name], required: type === "date" });
  const bound = (date, time) => (time ? `${date}T${time}` : date);
  openBackfill(namespace, task.name, {
    verb: "Backfill",
    unit: "slot",
    start,
    fields: ({ zone }) => [
      h("div.pairs", {},
        field("From", input("from", "date")), field("First time of day", input("fromTime", "time")),
        field("To", input("to", "date")), field("Last time of day", input("toTime", "time"))),
      h("p.muted", {}, "In the task's zone, ", h("b", {}, zone ?? task.zone), ". Both ends are included, and a date with no time is the whole day."),
    ],
    again: ["Slots that already ran", { none: "Leave them", failed: "Run those that failed", all: "Run them all" }],
    range: ({ from, fromTime, to, toTime }) => from && to && { from: bound(from, fromTime), to: bound(to, toTime) },
    list: slotList,
    confirmed: (_, { from, to, schedule }) => ({ from, to, schedule }),
  });
}

/** `start` may hold the first values of `first` and `last`, which are partitions, and of `reprocess`. */
export function askRebuild(namespace, name, start = {}) {
  const input = (key) => h("input", { name: key, value: start[key], required: key === "first", spellcheck: "false" });
  const range = ({ first, last }) => first && { partitions: last && last !== first ? `${first}..${last}` : first };
  openBackfill(namespace, name, {
    verb: "Rebuild partitions of",
    unit: "partition",
    start,
    fields: ({ skipsUnchanged }) => [
      h("div.pairs", {}, field("First partition", input("first")), field("Last partition", input("last"))),
      h("p.muted", {}, "Both ends are included, such as 2030-01-01 and 2030-01-31.",
        skipsUnchanged && " The task has skipUnchanged, so a run skips each action whose definition, inputs and table have not changed."),
    ],
    again: ["Which of them", { all: "All", failed: "Those that failed or were stopped" }],
    range,
    list: partitionList,
    confirmed: range,
  });
}

function openBackfill(namespace, name, { verb, unit, start, fields, again: [label, choices], range, list, confirmed }) {
  const path = apiPath(namespace, "tasks", name);
  const first = start.reprocess ?? Object.keys(choices)[0];
  let values = { ...start, reprocess: first };
  const preview = () => use(`${path}/backfill-preview`, range(values) ? { ...range(values), reprocess: values.reprocess } : {}, 0);
  const oninput = (event) => {
    values = Object.fromEntries(new FormData(event.target.form));
    redraw();
  };
  function shown() {
    const { data, stale } = preview();
    return !stale && data?.count > 0 && !data.hindrance ? data : null;
  }
  openDialog({
    title: `${verb} ${name}`,
    action: () => shown() && `Run ${count(shown().count, unit)}`,
    content: () => h("div.fields", { oninput },
      fields(preview().data ?? {}),
      h("div.pairs", {},
        field(label, select("reprocess", { [first]: choices[first], ...choices })),
        field("Runs at once", h("input", { name: "maxParallel", type: "number", min: 1, max: 100, value: 1, required: true }))),
      h("div.preview", { "aria-live": "polite" }, outcome(preview(), unit, list))),
    async submit({ maxParallel, reprocess }, id) {
      if (!shown()) return true; // Enter was pressed before the list had come
      const request = { id, ...confirmed(values, shown()), maxParallel: Number(maxParallel), reprocess };
      await post(`${path}/backfill`, request).catch((error) => {
        if (error.code === 409) refresh(preview()); // the task is not as the list assumed
        throw error;
      });
    },
  });
}

function outcome({ data, error, stale }, unit, list) {
  if (stale) return loading();
  if (error) return notice("warn", null, sentence(error.message));
  if (data.hindrance) return notice("bad", "Nothing would run", data.hindrance);
  if (!data.total) return h("p.muted", {}, `Give a range to see its ${unit}s.`);
  return [h("b", {}, `${data.count ? data.count.toLocaleString() : "None"} of ${count(data.total, unit)} will run`), list(data)];
}

function slotList({ slots, zone, count: chosen, last }) {
  const unlisted = chosen - slots.filter((it) => it.runs).length;
  const fate = ({ runs, latest }) =>
    runs ? latest && `Again; was ${latest.toLowerCase()}` : latest ? `Left; ${words(latest).toLowerCase()}` : "Left to the schedule";
  return slots.length > 0 && h("ol.slots", { tabindex: 0, "aria-label": "The range" },
    slots.map((it) => h("li", { class: !it.runs && "muted" },
      h("time", { datetime: it.slot }, slotTime(it.slot, zone)), h("span.muted", {}, fate(it)))),
    unlisted > 0 && h("li.muted", {}, `And ${unlisted.toLocaleString()} more, up to ${slotTime(last, zone)}`));
}

/** One entry of a list of partitions, which is a range or a value. */
export const rangeText = (entry) => (entry.startsWith("=") ? entry.slice(1) : entry.replace("..", " to "));

function partitionList({ partitions }) {
  const unlisted = partitions.length - LISTED_RANGES;
  return partitions.length > 0 && h("ol.slots", { tabindex: 0, "aria-label": "The range" },
    partitions.slice(0, LISTED_RANGES).map((it) => h("li", {}, rangeText(it))),
    unlisted > 0 && h("li.muted", {}, `And ${unlisted.toLocaleString()} more, up to ${rangeText(partitions.at(-1))}`));
}

export function askStopBackfill(namespace, name) {
  openDialog({
    title: "Stop the backfill",
    action: "Stop it",
    content: () => h("p", {}, "Its unfinished runs are cancelled, and no more start."),
    submit: (_, id) => post(apiPath(namespace, "tasks", name, "backfill"), { id, cancel: true }),
  });
}
