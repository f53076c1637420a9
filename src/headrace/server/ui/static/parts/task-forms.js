// Asking for a run or a backfill.

import { post } from "../api.js";
import { h } from "../dom.js";
import { ZONE } from "../format.js";
import { link } from "../router.js";
import { field, openDialog, select } from "./dialog.js";

function pairs(text) {
  return Object.fromEntries(text.split("\n").filter((line) => line.trim()).map((line) => {
    const [, key, value] = line.match(/^([^=]+)=(.*)$/s) ?? [];
    if (!key) throw new Error(`"${line}" is not KEY=VALUE`);
    return [key.trim(), value];
  }));
}

export function askRun(path, namespace, task) {
  const placeholder = Object.entries(task.args).map((pair) => pair.join("=")).join("\n");
  openDialog({
    title: `Run ${task.name}`,
    action: "Run",
    content: () => field("Arguments", h("textarea", { name: "args", rows: 4, placeholder, spellcheck: "false" }),
      "One KEY=VALUE a line, on top of the task's own. KEY=- removes one."),
    async submit({ args }) {
      const { invocation } = await post(`${path}/run`, { args: pairs(args) });
      location.hash = link([namespace, "invocations", invocation], { from: task.name });
    },
  });
}

export function askBackfill(path, task) {
  const time = (name) => h("input", { name, type: "datetime-local", required: true });
  openDialog({
    title: `Backfill ${task.name}`,
    action: "Start",
    content: () => [
      field("From", time("from")),
      field("To", time("to"), `Both ends are included. Times are in ${ZONE}.`),
      field("Runs at once", h("input", { name: "maxParallel", type: "number", min: 1, max: 100, value: 1, required: true })),
      field("Slots that already ran", select("reprocess", { none: "Leave them", failed: "Run those that failed", all: "Run them all" })),
    ],
    async submit({ from, to, maxParallel, reprocess }) {
      const utc = (local) => new Date(local).toISOString().replace(".000", "");
      await post(`${path}/backfill`, { from: utc(from), to: utc(to), maxParallel: Number(maxParallel), reprocess });
    },
  });
}

export function askStopBackfill(path) {
  openDialog({
    title: "Stop the backfill",
    action: "Stop it",
    content: () => h("p", {}, "Its unfinished runs are cancelled, and no more start."),
    submit: () => post(`${path}/backfill`, { cancel: true }),
  });
}
