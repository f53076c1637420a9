// A table's partitions by state. A range of them can be chosen and rebuilt.

import { apiPath, use } from "../api.js";
import { h, redraw } from "../dom.js";
import { count, sentence } from "../format.js";
import { changed, link } from "../router.js";
import { calendar, partitionName } from "./calendar.js";
import { runLink } from "./links.js";
import { may } from "./rights.js";
import { counted, STATES, useOf } from "./table-parts.js";
import { askRebuild, askStopBackfill } from "./task-forms.js";
import { badge, card, choices, empty, loaded, meter, notice } from "./widgets.js";

const MOST_CHIPS = 16;
const KINDS = [/^\d{4}-\d\d-\d\d$/, /^\d{4}-\d\d-\d\dT\d\d:00:00Z$/, /^(0|-?[1-9]\d{0,17})$/];
const kindOf = (name) => KINDS.findIndex((it) => it.test(name));
const valueOf = (name) => (KINDS[2].test(name) ? BigInt(name) : name);
let choice = {}; // the two ends of a range, as `anchor` and `last`, and the calendar that it is `of`

export function partitions(subject, table, query) {
  if (!table.partitioning && !table.writers.some((it) => it.eachPartition)) return null;
  const { namespace } = subject;
  const resource = useOf(subject, "partitions", { task: query.task, page: query.page });
  const { task, pages } = resource.data ?? {};
  const range = resource.data && rangeIn(JSON.stringify([subject, task?.name]));
  const mayRebuild = task && may(namespace, "backfill", task.name);
  const tools = [
    table.partitioning && h("span.muted", {}, "by ", h("code", {}, table.partitioning)),
    mayRebuild && rebuildButtons(namespace, task, pages, range),
  ];
  return card("Partitions", tools, loaded(resource, (it) => [
    it.tasks.length > 1 && choices("chips", "The task whose partitions are shown", "task", task.name, it.tasks.map((name) => [name, name])),
    task?.held && notice("warn", `${task.name} starts no run`, sentence(task.held)),
    task?.backfill.id && backfill(namespace, task, mayRebuild),
    pages.length ? [
      h("div.calendar-bar", {}, pageChoice(it), totals(pages)),
      calendar(it, { isChosen: (name) => isWithin(name, range), choose, last: choice.last }),
      h("div.foot.chosen", { role: "status" }, range ? chosen(namespace, it, range) : hint(namespace, task)),
    ] : nothing(it),
  ]));
}

function choose(name, isExtending) {
  const goesOn = isExtending && choice.anchor !== undefined && kindOf(choice.anchor) === kindOf(name);
  const isAgain = choice.anchor === name && choice.last === name;
  choice = isAgain ? { of: choice.of } : { of: choice.of, anchor: goesOn ? choice.anchor : name, last: name };
  redraw();
}

function rangeIn(shown) {
  if (choice.of !== shown) choice = { of: shown };
  const { anchor, last } = choice;
  if (anchor === undefined) return null;
  return valueOf(anchor) <= valueOf(last) ? { first: anchor, last } : { first: last, last: anchor };
}

function isWithin(name, range) {
  if (!range || kindOf(name) !== kindOf(range.first)) return false;
  return valueOf(range.first) <= valueOf(name) && valueOf(name) <= valueOf(range.last);
}

function rebuildButtons(namespace, task, pages, range) {
  const failed = task.failed && { ...task.failed, reprocess: "failed" };
  return [
    failed && h("button", { onclick: () => askRebuild(namespace, task.name, failed) }, "Rebuild the failed"),
    pages.length > 0 && h("button", { onclick: () => askRebuild(namespace, task.name, range ?? {}) }, "Rebuild"),
  ];
}

function pageChoice({ pages, page }) {
  const span = ({ first, last }, length) => [...new Set([first, last].map((it) => partitionName(it).slice(0, length)))].join(" – ");
  const label = (it) => [
    it.isList ? span(it, 24) : it.key.length === 2 ? span(it, 4) : it.key,
    ...["failed", "outdated"].filter((state) => it.counts[state]).map((state) => `${it.counts[state].toLocaleString()} ${state}`),
  ].join(" · ");
  if (pages.length === 1) return null;
  if (pages.length <= MOST_CHIPS) return choices("chips.flush", "Pages of partitions", "page", page, pages.map((it) => [it.key, label(it)]));
  return h("select", {
    "aria-label": "Page of partitions",
    onchange: (event) => (location.hash = changed({ page: event.target.value })),
    ref: (node) => (node.value = page),
  }, pages.map((it) => h("option", { value: it.key }, label(it))));
}

/** The legend, with the counts of all pages. Each leads to the latest page that has its state. */
function totals(pages) {
  return h("div.pills.totals", {}, Object.keys(STATES).map((state) => {
    const having = pages.filter((it) => it.counts[state]);
    if (!having.length) return null;
    const total = counted(state, having.reduce((sum, it) => sum + it.counts[state], 0));
    return pages.length > 1 ? h("a", { href: changed({ page: having.at(-1).key }) }, total) : total;
  }));
}

function hint(namespace, task) {
  const how = "Choose a partition, and another with Shift for a range. The arrow keys move among them. ";
  return h("p", {}, how, task
    ? ["The task ", h("a", { href: link([namespace, "tasks", task.name]) }, task.name), " builds them."]
    : "They cannot be rebuilt here, since no task with eachPartition writes this table.");
}

function chosen(namespace, { partitions: shown, task }, { first, last }) {
  if (first !== last) return h("b", {}, `${partitionName(first)} to ${partitionName(last)}`);
  const found = shown.find((it) => it.name === first);
  return [h("b", {}, partitionName(first)), found && [counted(found.state), h("span", {}, `${found.note}.`)], task && lastRun(namespace, task, first)];
}

function lastRun(namespace, task, partition) {
  const { data, stale } = use(apiPath(namespace, "table", "partition-run"), { task: task.name, partition });
  const run = !stale && data?.run;
  return run && h("p", {}, "Last run: ", runLink(namespace, run.name), run.state === "FAILED" && run.message && ` · ${run.message}`);
}

function backfill(namespace, { name, backfill: it }, mayStop) {
  const isRunning = it.state === "RUNNING";
  const total = it.total - (it.skipped ?? 0);
  const [succeeded, failed] = [it.succeeded ?? 0, it.failed ?? 0];
  return h("div.rebuild", {},
    h("b", {}, isRunning ? "Rebuild" : "The last rebuild"),
    badge(it.state === "CANCELLED" ? "stopped" : !isRunning && failed ? "failed" : it.state),
    isRunning && meter(total ? (succeeded + failed) / total : 1, failed ? "failed" : it.state),
    h("span.muted", {}, `${succeeded.toLocaleString()} of ${count(total, "partition")} rebuilt`, failed > 0 && `, ${failed.toLocaleString()} failed`),
    isRunning && mayStop && h("button", { onclick: () => askStopBackfill(namespace, name) }, "Stop"));
}

function nothing({ isKnown }) {
  if (isKnown) return empty("No partitions", "The table has no rows.");
  return empty("Not known", h("code", {}, "headrace tables --refresh"), " asks the catalog for them.");
}
