// Some of the rows that failed a check or an assertion. They are read from the attempt's log.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { code, empty, loaded, table } from "./widgets.js";

export function failingRows(namespace, job) {
  const path = apiPath(namespace, "logs", job, "rows");
  return loaded(use(path, {}, 0), ({ groups, leftOut }) => {
    if (!groups?.length) return empty("No rows", groups ? "The attempt's log has none." : "They were in the attempt's log, which is gone.");
    return [
      groups.map(group),
      h("p.foot", {}, "Up to three rows of each check are kept.", leftOut > 0 && ` The log has ${count(leftOut, "more row")}.`),
    ];
  });
}

function group({ check, columns, rows, texts }) {
  const cell = (value) => h("td", {}, value === null ? h("i.muted", {}, "NULL") : h("code", {}, value));
  return h("section.rows", {},
    h("h3", {}, check ?? "Rows that failed"),
    rows.length > 0 && table(columns, rows.map((row) => h("tr", {}, row.map(cell)))),
    texts.map(code));
}
