// A table: its partitions, its rows over time, its checks, versions and columns.

import { h } from "../dom.js";
import { sentence } from "../format.js";
import { partitions } from "../parts/partitions.js";
import { askPreview, preview } from "../parts/preview.js";
import { may } from "../parts/rights.js";
import { rowsPlot } from "../parts/rows-plot.js";
import { checks } from "../parts/table-checks.js";
import { freshnessPill, ownerLinks, scrolling, troubles, useOf } from "../parts/table-parts.js";
import { restoring, versions } from "../parts/versions.js";
import { card, empty, facts, heading, loaded, notice, when } from "../parts/widgets.js";
import { link } from "../router.js";

export function lakeTable({ namespace, name, query }) {
  const subject = { namespace, name, connection: query.connection };
  const asked = useOf(subject);
  const resource = asked.stale ? {} : asked; // which would be of the table that was shown before
  const mayQuery = may(namespace, "sql");
  const lineage = (column) => link([namespace, "lineage"], { table: resource.data.name, column, connection: query.connection });
  if ([400, 404].includes(resource.error?.code)) {
    return [loaded(resource), h("p", {}, h("a", { href: link([namespace, "tables"], { q: name }) }, "Look for it among the tables"))];
  }
  return loaded(resource, (it) => [
    heading(it.kind === "VIEW" ? "View" : "Table", it.name, it.kind === "ABSENT" && "dropped",
      h("a.button", { href: lineage() }, "Lineage"),
      mayQuery && it.isReachable && it.kind !== "ABSENT"
        && h("button.primary", { onclick: () => askPreview(namespace, it) }, "Preview rows")),
    summary(namespace, it),
    notices(it),
    query.restore && restoring(namespace, query.restore),
    mayQuery && preview(),
    partitions(subject, it, query),
    h("div.columns.even.level", {}, rowsPlot(subject, it), checks(subject)),
    h("div.columns.wide-first.level", {}, versions(subject, it, query), columns(it, lineage)),
  ]);
}

function summary(namespace, it) {
  const { freshness } = it;
  const unfinished = troubles(it);
  return facts(
    ["Rows", it.kind === "TABLE" && (it.rows?.toLocaleString() ?? "Not known")],
    ["Freshness", freshness && [freshnessPill(freshness), ` limit ${freshness.limit}`, freshness.column && `, by ${freshness.column}`]],
    ["Last write", it.written && when(it.written)],
    ["Last change", it.changed && it.changed !== it.written && when(it.changed)],
    ["Connection", it.connection],
    ["Writer", it.writers.length ? ownerLinks(namespace, it.writers) : "No task or pipeline"],
    ["Triggers", it.followers.length > 0 && ownerLinks(namespace, it.followers.map((name) => ({ kind: "task", name })))],
    ["Notes", unfinished.length > 0 && h("div.pills", {}, unfinished)]);
}

function notices(it) {
  return [
    it.freshness?.isStale && notice("warn", "Stale", it.freshness.message),
    it.problem && notice("bad", "The catalog cannot read it", sentence(it.problem)),
    it.isBehind && notice("idle", "It may have later versions",
      "A run may have written it without saying so. ", h("code", {}, "headrace tables --refresh"), " asks the catalog."),
    !it.isReachable && notice("warn", "Out of reach", `The connection ${it.connection} now leads to another lake.`),
  ];
}

function columns(it, lineage) {
  if (!it.columns.length) {
    return card("Columns", null, empty("Not known", "They show after a run writes it, or after ", h("code", {}, "headrace tables --refresh"), "."));
  }
  return card("Columns", h("span.muted", {}, it.columns.length.toLocaleString()), scrolling("Columns and their types",
    h("table.schema", {},
      h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Name"), h("th", { scope: "col" }, "Type"))),
      h("tbody", {}, it.columns.map(({ name, type }) => h("tr", {},
        h("th", { scope: "row" }, h("a", { href: lineage(name), title: "Its lineage" }, name)),
        h("td", {}, h("code", {}, type))))))));
}
