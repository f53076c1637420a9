// A preview of a table's rows. A query runs in a pod, and its invocation is deleted once the rows are here.

import { apiPath, request } from "../api.js";
import { h, redraw } from "../dom.js";
import { count, isOver, sentence } from "../format.js";
import { current } from "../router.js";
import { openDialog } from "./dialog.js";
import { accountField, scrolling } from "./table-parts.js";
import { card, code, empty, loaded, notice } from "./widgets.js";

const LONGEST_SHOWN = 200; // a longer value opens on request
const send = async (url, body = {}) => (await request(url, body)).json();
const place = () => `${current().path}?${current().query.connection}`;
let shown = null;

export function askPreview(namespace, table) {
  openDialog({
    title: `Preview ${table.name}`,
    action: "Run the query",
    content: () => [
      code(table.query),
      h("p", {}, `This runs in a pod with your rights, on the connection ${table.connection}, and gives the first 100 rows. It changes nothing, and its invocation is deleted afterwards.`),
      accountField(),
    ],
    async submit({ serviceAccount }, id) {
      const asked = { place: place() };
      const body = { id, table: table.name, connection: table.connection, serviceAccount: serviceAccount.trim() || null };
      const { invocation } = await send(apiPath(namespace, "previews"), body);
      shown = asked.place === place() ? asked : null;
      follow(asked, apiPath(namespace, "previews", invocation));
    },
  });
}

/** Ask for the rows until the run has ended or nobody looks any more, and then delete it. */
async function follow(asked, path) {
  while (shown === asked) {
    const reply = await send(`${path}/rows`).then((data) => ({ data, error: null }), (error) => ({ error }));
    const isRefused = reply.error?.code >= 400 && reply.error.code < 500;
    Object.assign(asked, reply, isRefused && { data: null });
    redraw();
    if (isRefused || (asked.data && isOver(asked.data.state))) break;
    await new Promise((resume) => setTimeout(resume, 700));
  }
  await send(`${path}/end`).catch(() => {}); // a later preview deletes what is left
}

function close() {
  shown = null;
  redraw();
}

export function preview() {
  if (shown?.place !== place()) return null;
  return card("Preview", h("button", { onclick: close }, "Close the preview"), loaded(shown, (it) => {
    if (it.state === "SUCCEEDED") return rows(it);
    if (isOver(it.state)) return notice("bad", "The query gave no result", sentence(it.message ?? "it was cancelled"));
    return h("div", { role: "status" }, empty("Running the query…", it.message));
  }));
}

function rows({ columns, rows: found, isCut }) {
  if (!found.length) return isCut ? empty("Too large to show", "Its first row is over 4 MiB.") : empty("The table has no rows");
  return [
    scrolling("The table's rows", h("table.sample", {},
      h("thead", {}, h("tr", {}, columns.map((name, index) =>
        h("th", { scope: "col", class: found.some((row) => row[index]?.isNumber) && "number" }, name)))),
      h("tbody", {}, found.map((row) => h("tr", {}, row.map(cell)))))),
    h("p.foot", {}, isCut ? [`The first ${count(found.length, "row")}. `, h("code", {}, "headrace sql"), " gives more."] : `The whole table: ${count(found.length, "row")}.`),
  ];
}

/** Text comes as a string, and any other value as the JSON that was printed for it. */
function cell(value) {
  if (value === null || value === "") return h("td", {}, h("i.nothing", {}, value === null ? "NULL" : "empty text"));
  const text = value.json ?? value;
  const content = text.length > LONGEST_SHOWN ? h("details", {}, h("summary", {}, `${text.slice(0, 60)}…`), text) : text;
  return h("td", { class: value.isNumber && "number" }, h("div.value", {}, content));
}

addEventListener("hashchange", () => shown?.place === place() || close());
