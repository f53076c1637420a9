// The box that is chosen in a lineage: who writes it, its neighbours, its columns and its files.

import { use } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { changed, link } from "../router.js";
import { fileLink } from "./file-link.js";
import { fullName, isOfTable, KINDS, lineageLink, maker, stateOf } from "./lineage-boxes.js";
import { runLink } from "./links.js";
import { troubles } from "./table-parts.js";
import { badge, facts, loaded, mark, notice, tone, when } from "./widgets.js";

const TROUBLED = 20;
const GAPS = {
  LONG_QUERY: "Its SQL may name more files than are shown. The run has that SQL.",
  UNREPORTED_READS: "That run did not report what it read, so the table's sources are missing until the next.",
};

/** The changes to the query that choose a box. */
export const chooseBox = (box) => ({ at: box.id, all: null, before: null });

/** `subject` is the query that names the graph, and `shown` are the boxes that are drawn of it. */
export function boxPanel({ namespace, path, query }, subject, shown, chosen, isCentre) {
  const resource = use(`${path}/box`, { ...subject, id: chosen.id, all: query.all }, 10);
  const toBox = (box) => (shown.some((it) => it.id === box.id) ? changed(chooseBox(box)) : lineageLink(namespace, box));
  const state = stateOf(chosen);
  return h("section.card.lineage-panel", { "aria-label": "Details" },
    h("header", {},
      h("div", {}, h("span.kind", {}, KINDS[chosen.kind].word), h("h2", {}, fullName(chosen))),
      h("div.tools", {}, state && badge(state))),
    h("div.padded", { key: chosen.id }, loaded(resource.data?.id === chosen.id || !resource.stale ? resource : {}, (box) => [
      isOfTable(box) ? aboutTable(namespace, box, isCentre) : aboutOther(namespace, box),
      neighbours(isOfTable(box) ? "Made from" : "Reads", box.inputs, toBox),
      neighbours(isOfTable(box) ? "Read by" : "Loaded into", box.outputs, toBox),
      box.kind === "column" && h("p.muted", {}, "A column that a query only filters or joins by is not a source."),
      box.columns?.length > 0 && columns(namespace, box),
      box.isLoaded && files(namespace, path, box, query.before),
      box.kind === "pipeline" && (box.outputs.boxes.every((it) => it.table === box.table)
        ? files(namespace, path, box, query.before)
        : h("p.muted", {}, "Choose one of its tables to see the files that were loaded into it.")),
    ])));
}

/** What a namespace's graph holds, for as long as no box is chosen. */
export function summaryPanel({ namespace, query }, boxes) {
  const ofKinds = (...kinds) => boxes.filter((it) => kinds.includes(it.kind));
  const tables = ofKinds("table");
  const troubled = ["bad", "warn"].flatMap((urgency) => tables.filter((it) => tone(stateOf(it) ?? "") === urgency));
  const schemas = Map.groupBy(tables, (it) => it.name.slice(0, it.name.lastIndexOf(".") + 1));
  return h("section.card.lineage-panel", { "aria-label": "Details" },
    h("header", {}, h("h2", {}, count(tables.length, "table"))),
    h("div.padded", {},
      h("p.muted", {}, "Choose a box, or search for a name. A double click or Enter opens a box's own lineage."),
      facts(["Sources of files", ofKinds("pipeline", "file").length], ["Readers that write no table", ofKinds("action", "trigger").length]),
      troubled.length > 0 && section("Failed or out of date", h("ul", {},
        troubled.slice(0, TROUBLED).map((it) => h("li", {}, h("a", { href: lineageLink(namespace, it) }, mark(stateOf(it)), it.name))),
        troubled.length > TROUBLED && h("li", {}, h("a", { href: link([namespace, "tables"]) }, `${(troubled.length - TROUBLED).toLocaleString()} more in the list of tables`)))),
      section("Schemas", h("nav.chips.flush", { "aria-label": "Highlight a schema" }, [...schemas].map(([prefix, own]) =>
        h("a", { href: changed({ q: query.q === prefix ? null : prefix }), "aria-current": query.q === prefix }, `${prefix.slice(0, -1)} · ${own.length.toLocaleString()}`))))));
}

function ownerLink(namespace, owner) {
  const text = maker({ owner });
  return owner.exists ? h("a", { href: link([namespace, `${owner.kind}s`, owner.name]) }, text) : `${text}, which is deleted`;
}

function aboutTable(namespace, box, isCentre) {
  const { row, table, connection, writers } = box;
  return [
    h("div.tools", {},
      row && h("a.button", { href: link([namespace, "tables", table], { connection }) }, "Open the table"),
      !isCentre && h("a.button", { href: lineageLink(namespace, box) }, "Its lineage")),
    row && troubles(row).length > 0 && h("div.tools", {}, troubles(row)),
    row?.freshness?.message && notice("warn", null, row.freshness.message),
    row && facts(
      ["Rows", row.kind === "VIEW" ? "A view" : row.rows?.toLocaleString()],
      ["Last write", row.written && when(row.written)],
      ["Connection", row.connection]),
    section("Written by", writers.length
      ? h("ul", {}, writers.map((it) => h("li", {},
        it.owner && ownerLink(namespace, it.owner),
        runLink(namespace, it.run, { action: it.action }, it.owner ? "Last success" : `run ${it.run}`),
        it.gaps.map((gap) => notice("warn", null, GAPS[gap])))))
      : h("p.muted", {}, "No run of this namespace is known to have written it.")),
  ];
}

function aboutOther(namespace, { kind, name, owner, run }) {
  return [
    kind === "action" && h("p.muted", {}, "This action reads tables, and writes none."),
    kind === "trigger" && h("p.muted", {}, "A change runs this task. None of its actions is known to read the table."),
    facts(["Part of", owner && ownerLink(namespace, owner)], ["Last success", run && runLink(namespace, run, { action: name })]),
  ];
}

function section(title, ...content) {
  return h("section", { "aria-label": title }, h("h3", {}, title), content);
}

function neighbours(title, { boxes, count: total }, toBox) {
  const item = (box) => h("li", {},
    h("a", { href: toBox(box) }, stateOf(box) ? mark(stateOf(box)) : h("span.mark", { "aria-hidden": true }, KINDS[box.kind].glyph), fullName(box)),
    h("span.muted", {}, [box.kind === "pipeline" ? "raw files" : maker(box), box.isAssumed && "possibly"].filter(Boolean).join(" · ")));
  return total > 0 && section(title, h("ul", {},
    boxes.map(item),
    total > boxes.length && h("li", {}, h("a", { href: changed({ all: 1 }) }, `Show all ${total.toLocaleString()}`))));
}

function columns(namespace, box) {
  return section(count(box.columns.length, "column"), h("nav.chips.flush", { "aria-label": "Columns" }, box.columns.map(({ name, type }) =>
    h("a", { href: lineageLink(namespace, box, name), title: type, "aria-current": box.kind === "column" && box.name === name.toLowerCase() }, name))));
}

function files(namespace, path, { table, connection }, before) {
  const resource = use(`${path}/files`, { table, connection, before }, 10);
  const item = ({ file: uri, run, action, owner, time }) => {
    const name = uri.slice(uri.lastIndexOf("/") + 1);
    return h("li", {},
      owner?.exists ? h("a", { href: fileLink(namespace, owner.name, { uri, run }), title: uri }, name) : h("span", { title: uri }, name),
      h("span.muted.tight", {}, time && [when(time), " · "], runLink(namespace, run, { action }, "Run")));
  };
  return section("Files loaded", loaded(resource.stale ? {} : resource, (it) => [
    h("ul", {}, it.files.map(item)),
    !it.files.length && h("p.muted", {}, "No file made any of these versions."),
    it.isPruned && h("p.muted", {}, "Earlier versions are no longer kept. The pipeline's page lists all of its files."),
    (before || it.before) && h("p.tools", {},
      before && h("a", { href: changed({ before: null }) }, "← Latest"),
      it.before && h("a", { href: changed({ before: it.before }) }, "Earlier →")),
  ]));
}
