// Words and links for the boxes of a lineage.

import { words } from "../format.js";
import { link } from "../router.js";

export const KINDS = {
  table: { word: "Table", glyph: "▦" },
  column: { word: "Column", glyph: "▥" },
  pipeline: { word: "Raw files", glyph: "▤", shape: "square" },
  file: { word: "File", glyph: "▤", shape: "square" },
  action: { word: "Reader", glyph: "▸", shape: "round" },
  trigger: { word: "Triggered task", glyph: "▸", shape: "round" },
};

export const isOfTable = (box) => ["table", "column"].includes(box.kind);

export function fullName(box) {
  return box.kind === "column" ? `${box.table}.${box.name}` : box.name;
}

/** The most urgent thing that there is to say of the table that a box stands for, if anything. */
export function stateOf({ row }) {
  if (!row) return null;
  const has = (state) => row.writers.some((it) => it.backlog?.[state]) && state;
  return (row.kind === "ABSENT" && "dropped") || has("failed") || (row.problem && "unreadable") || (row.freshness?.isStale && "stale") ||
    has("outdated") || has("rebuilding") || has("stopped") || has("waiting") || (row.freshness && "fresh") || null;
}

/** The task, the pipeline or the run behind a box. */
export function maker({ owner, run }) {
  return owner ? `${owner.kind} ${owner.name}` : run && `run ${run}`;
}

/** What the graph's frame draws. */
export function describe(box) {
  const { word, glyph, shape } = KINDS[box.kind];
  const state = stateOf(box);
  const about = {
    table: maker(box) ?? "no known writer",
    column: box.table,
    pipeline: "raw files",
    file: box.name.slice(0, box.name.lastIndexOf("/")),
    action: maker(box),
    trigger: "triggered task",
  }[box.kind];
  const name = box.kind === "file" ? box.name.slice(about.length + 1) : box.kind === "column" && box.name === "*" ? "any column" : box.name;
  const label = [`${word} ${fullName(box)}`, state && words(state)].filter(Boolean).join(": ");
  return { label, name, about, glyph: state ? null : glyph, shape, hidden: box.hidden, keepsAbout: box.kind === "column" };
}

/** The lineage of a table or a column. Any other box is shown in that of a table beside it. */
export function lineageLink(namespace, box, column = box.kind === "column" ? box.name : null) {
  return link([namespace, "lineage"], { table: box.table, column, connection: box.connection, at: isOfTable(box) ? null : box.id });
}
