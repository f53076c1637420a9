// A namespace's lineage, from raw files through tables to their readers, or that of one table or column.

import { apiPath, request, use } from "../api.js";
import { h, redraw } from "../dom.js";
import { shorten } from "../format.js";
import { graphFrame } from "../parts/graph-frame.js";
import { describe, KINDS, lineageLink, stateOf } from "../parts/lineage-boxes.js";
import { boxPanel, chooseBox, summaryPanel } from "../parts/lineage-panel.js";
import { choices, empty, heading, loaded, notice, search, tone } from "../parts/widgets.js";
import { amend, changed, link, queryText } from "../router.js";

let drawn = {}; // the last layout, which keeps its camera while only the boxes' states change
let traced = 0; // a long trace of a column takes several requests, and this makes each a new one

export function lineage({ namespace, query }) {
  const page = { namespace, query, path: apiPath(namespace, "lineage") };
  const { table, column, connection, scope } = query;
  const resource = use(page.path, { table, column, connection, scope, traced: column && traced }, 10);
  if (resource.data?.isTracing && !resource.stale) redraw(traced++);
  return [
    heading("Lineage", table ? [table, column].filter(Boolean).join(".") : `Tables of ${namespace}`, null,
      table && column && h("a.button", { href: link([namespace, "lineage"], { table, connection }) }, "The table's lineage"),
      search("Find a table or a reader", {}, (event) => event.key === "Enter" && goToFirst(page, event.target.value))),
    query.q?.trim() && matches(page),
    loaded(resource, (it) => (it.namesakes ? namesakes(page, it.namesakes) : body(page, it, resource.stale))),
    table && !resource.data && resource.error && h("p", {}, h("a", { href: link([namespace, "lineage"]) }, "Show all tables")),
  ];
}

/** It asks by itself, since the list of matches may be some letters behind. */
async function goToFirst({ namespace, path }, text) {
  const found = text.trim() && await request(`${path}/search${queryText({ q: text })}`).then((it) => it.json()).catch(() => null);
  if (found?.count) location.hash = lineageLink(namespace, found.boxes[0]);
}

function matches({ namespace, path, query }) {
  return h("div.card.found", {}, loaded(use(`${path}/search`, { q: query.q }, 0), ({ boxes, count: total }) =>
    h("ul.matches", { "aria-label": "Matches" },
      boxes.map((it) => h("li", {},
        h("a", { href: lineageLink(namespace, it), title: it.name }, shorten(it.name, 60)), " ",
        h("span.muted", {}, it.kind === "table" ? it.connection : KINDS[it.kind].word.toLowerCase()))),
      total > boxes.length && h("li.muted", {}, `${(total - boxes.length).toLocaleString()} more; type more of the name`),
      !total && h("li.muted", {}, "Nothing matches"))));
}

function namesakes({ namespace, query }, boxes) {
  return h("div.card", {}, empty("Several lakes have a table of this name", "Choose one by its connection: ",
    boxes.map((it, index) => [index > 0 && ", ", h("a", { href: lineageLink(namespace, it, query.column) }, it.connection)])));
}

function body(page, graph, isStale) {
  const { boxes, scope, size, isTracing } = graph;
  if (!boxes.length) return h("div.card", {}, empty("No tables yet", "A table shows here once a run has read or written it."));
  const centre = boxes[graph.centre];
  const chosen = [boxes.findIndex((it) => it.id === page.query.at), graph.centre].find((it) => it !== null && it >= 0) ?? null;
  const isColumn = centre?.kind === "column";
  const subject = isColumn ? { table: centre.table, column: centre.name, connection: centre.connection, isTracing } : {};
  return [
    isTracing && notice("busy", null, `Following the column through the queries: ${size.toLocaleString()} found so far.`),
    h("div.workspace.of-lineage", {},
      h("section.card.canvas", { "aria-label": "Lineage" },
        h("header", {},
          centre && choices("segments", "Scope", "scope", scope, [["near", "Nearby"], ["full", "Full lineage"], !isColumn && ["whole", "All tables"]]),
          legend(boxes)),
        !isTracing && boxes.length < size && notice("idle", null,
          `These are the nearest ${boxes.length} of the ${size.toLocaleString()} boxes in this lineage. `,
          h("a", { href: changed({ scope: "full" }) }, "Show all of it"), ", or open a box to go on from there."),
        frame(page, graph, chosen, isStale && !isTracing)),
      chosen === null ? summaryPanel(page, boxes) : boxPanel(page, subject, boxes, boxes[chosen], chosen === graph.centre)),
  ];
}

function frame({ namespace, query }, { boxes, centre, layout, shape }, chosen, isStale) {
  const key = `${shape} ${boxes[centre]?.id}`;
  if (drawn.key !== key) drawn = { key, layout };
  const text = query.q?.trim().toLowerCase();
  const isMatch = (box) => `${box.kind === "column" ? box.table : ""} ${box.name} ${box.owner?.name ?? ""}`.toLowerCase().includes(text);
  return graphFrame(drawn.layout, {
    label: "Graph. Arrows choose a box, and Enter opens its lineage.",
    note: isStale && "Loading…",
    isBusy: isStale,
    chosen,
    select: (position) => amend(chooseBox(boxes[position])),
    open: (position) => (location.hash = lineageLink(namespace, boxes[position])),
    needs: (position) => boxes[position].needs,
    tone: (position) => tone(stateOf(boxes[position]) ?? "pending"),
    isDim: (position) => (text ? !isMatch(boxes[position]) : boxes[position].isOutside),
    isAssumed: (from, to) => boxes[to].assumed.includes(from),
    describe: (position) => describe(boxes[position]),
  });
}

function legend(boxes) {
  const has = (...kinds) => boxes.some((it) => kinds.includes(it.kind));
  const entry = (sign, text) => h("span", {}, sign, text);
  const glyph = (kind) => h("span", { "aria-hidden": true }, KINDS[kind].glyph);
  return h("div.legend", {},
    h("span", {}, "Data flows to the right"),
    has("pipeline", "file") && entry(glyph("file"), "Files"),
    has("action", "trigger") && entry(glyph("action"), "Reader"),
    boxes.some((it) => it.assumed.length) && entry(h("span.dashes", {}), "Possibly used"));
}
