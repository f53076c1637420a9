// A table's versions, and restoring one of them.

import { apiPath, post, request, use } from "../api.js";
import { h } from "../dom.js";
import { count, fullTime, isOver, sentence } from "../format.js";
import { amend, changed, queryText } from "../router.js";
import { openDialog } from "./dialog.js";
import { runLink } from "./links.js";
import { may } from "./rights.js";
import { accountField, ownerLinks, useOf } from "./table-parts.js";
import { rangeText } from "./task-forms.js";
import { card, empty, facts, loaded, notice, table as grid, when } from "./widgets.js";

const NAMED_RANGES = 3;
const rowsOf = ({ rows }) => (rows == null ? "an unknown number of rows" : count(rows, "row"));

export function versions(subject, table, query) {
  const resource = useOf(subject, "versions", { before: query.before });
  const mayRestore = may(subject.namespace, "rollback") && table.isReachable;
  const tools = [
    query.before && h("a", { href: changed({ before: null }) }, "← Latest"),
    resource.data?.older && h("a", { href: changed({ before: resource.data.older }) }, "Older →"),
  ];
  return card("Versions", tools, loaded(resource, ({ versions: listed }) => (listed.length
    ? grid(["Version", "Made", "Rows", "Changed", "Run"], listed.map((it) => row(subject, table, it, mayRestore)), "table.table-versions")
    : empty("None on record"))));
}

function row(subject, table, it, mayRestore) {
  const moved = [it.added > 0 && `+${it.added.toLocaleString()}`, it.removed > 0 && `−${it.removed.toLocaleString()}`];
  const restore = { "aria-label": `Restore version ${it.version}`, onclick: () => askRestore(subject, table, it) };
  return h("tr", { key: it.number },
    h("th", { scope: "row" }, h("div.version", {},
      h("code", {}, it.version),
      it.number === table.number && h("span.muted", {}, "Current"),
      it.number < table.number && mayRestore && it.kind === "TABLE" && h("button", restore, "Restore"))),
    h("td.tight", {}, it.time && when(it.time)),
    h("td.number", {}, it.rows?.toLocaleString(), h("small.muted", {}, moved.filter(Boolean).join(" "))),
    h("td", {}, change(it)),
    h("td", {}, it.run ? runLink(subject.namespace, it.run, { action: it.action }) : h("span.muted", {}, "Not known")));
}

function change({ kind, changed: hasChanged, partitions = [], emptied = [] }) {
  if (kind !== "TABLE") return kind === "VIEW" ? "Its query" : "Dropped";
  if (!hasChanged) return h("span.muted", {}, hasChanged === false ? "Nothing" : "Not known");
  const named = [...new Set([...partitions, ...emptied])].filter(Boolean);
  return named.length ? someRanges(named) : "Rows";
}

function someRanges(ranges) {
  return ranges.slice(-NAMED_RANGES).map(rangeText).join(", ") + (ranges.length > NAMED_RANGES ? " and more" : "");
}

function askRestore(subject, table, { number, version }) {
  const { namespace } = subject;
  const usePlan = () => useOf(subject, "restore-plan", { number }, 0);
  const planUrl = apiPath(namespace, "table", "restore-plan") + queryText({ table: subject.name, connection: subject.connection, number });
  const sent = new Set();
  let newer = null; // a plan that has replaced the first
  let shown = null;
  openDialog({
    title: `Restore ${table.name}`,
    action: () => usePlan().data && !(newer ?? usePlan().data).obstacle && "Restore",
    content: () => loaded(usePlan(), (first) => consequences(namespace, table, (shown = newer ?? first))),
    async submit({ serviceAccount }, id) {
      // After a lost reply the new version may be this restore's own, and sending it again does nothing more.
      if (!sent.has(id)) {
        const now = await (await request(planUrl)).json();
        if (now.current.number !== shown.current.number) {
          newer = now;
          throw new Error("The table has been written since this was shown. Read it again, and then confirm.");
        }
      }
      sent.add(id);
      const body = { id, table: table.name, connection: table.connection, version, serviceAccount: serviceAccount.trim() || null };
      const { invocation } = await post(apiPath(namespace, "table", "restore"), body);
      amend({ restore: invocation, before: null });
      scrollTo(0, 0);
    },
  });
}

function consequences(namespace, table, { current, restored, undone, changesRows, partitions, followers, obstacle }) {
  if (obstacle) return notice("warn", "Nothing would run", `${sentence(obstacle)}.`);
  const tasks = (isHeld) => followers.filter((it) => it.isHeld === isHeld).map(({ name }) => ({ kind: "task", name }));
  const sentenceOn = (owners, text) => owners.length > 0 && h("p", {}, text, ownerLinks(namespace, owners), ".");
  return [
    facts(["Version", h("code", {}, restored.version)], ["Made", restored.time && fullTime(restored.time)], ["Connection", table.connection]),
    h("p", {}, table.kind === "ABSENT" ? `The table comes back with ${rowsOf(restored)}.` : `The table goes from ${rowsOf(current)} to ${rowsOf(restored)}.`,
      ` That undoes ${count(undone, "later version")}, and is recorded as a new one.`),
    partitions.count > 0 && h("p", {}, `${count(partitions.count, "partition")} may change: ${someRanges(partitions.ranges)}.`),
    changesRows
      ? [sentenceOn(tasks(false), "The change triggers "), sentenceOn(tasks(true), "It waits for these, which are disabled or stalled: ")]
      : h("p", {}, "No row has changed since that version, so no task will run."),
    sentenceOn(table.writers, "The restored rows may be replaced again by "),
    accountField(),
  ];
}

/** How the run of a restore is going. */
export function restoring(namespace, name) {
  const { data: run, error } = use(apiPath(namespace, "invocations", name), {}, 1.5);
  const [tone, title] = { SUCCEEDED: ["good", "Restored"], FAILED: ["bad", "The restore failed"], CANCELLED: ["off", "The restore was cancelled"] }[run?.state]
    ?? ["busy", "Restoring"];
  const message = run ? run.message : error && error.code !== 404 && error.message;
  return notice(tone, title, h("p", {}, message && `${sentence(message)}\n`, "The run is ", runLink(namespace, name), ". ",
    run && isOver(run.state) && h("a", { href: changed({ restore: null }) }, "Dismiss")));
}
