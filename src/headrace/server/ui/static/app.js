// The frame around the views.

import { dropUnused, session } from "./api.js";
import { h, onRedraw, patch, redraw } from "./dom.js";
import { sentence } from "./format.js";
import { closeDialog, dialog } from "./parts/dialog.js";
import { topBar } from "./parts/top-bar.js";
import { empty } from "./parts/widgets.js";
import { current } from "./router.js";
import { invocation } from "./views/invocation.js";
import { lineage } from "./views/lineage.js";
import { overview } from "./views/overview.js";
import { pipeline } from "./views/pipeline.js";
import { signIn } from "./views/sign-in.js";
import { lakeTable } from "./views/table.js";
import { tables } from "./views/tables.js";
import { task } from "./views/task.js";
import { work } from "./views/work.js";

// The views of a whole namespace are by their KIND, and those of one object by KIND[/PART].
const OF_NAMESPACE = new Map([["tables", tables], ["lineage", lineage]]);
const OF_OBJECT = new Map([
  ["tasks", task], ["invocations", invocation], ["invocations/work", work], ["pipelines", pipeline], ["tables", lakeTable],
]);
let shownPath = current().path;

function view(route) {
  if (!route.path) return overview(route);
  const found = route.name ? OF_OBJECT.get([route.kind, route.part].filter(Boolean).join("/")) : OF_NAMESPACE.get(route.kind);
  return found ? found(route) : empty("There is no such page", h("a", { href: "#/" }, "Go to the overview"));
}

function draw() {
  const route = current();
  document.title = [route.name || (OF_NAMESPACE.has(route.kind) && sentence(route.kind)), "Headrace"].filter(Boolean).join(" · ");
  patch(document.getElementById("app"),
    topBar(route),
    h("main", { key: route.path, tabindex: -1 }, session.refusal ? signIn() : view(route)),
    dialog());
  dropUnused();
  if (route.path !== shownPath) {
    shownPath = route.path;
    scrollTo(0, 0);
    document.querySelector("main").focus({ preventScroll: true });
  }
}

addEventListener("hashchange", closeDialog);
addEventListener("resize", redraw);
addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || !search || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  search.select();
  search.focus();
});
onRedraw(draw);
redraw();
