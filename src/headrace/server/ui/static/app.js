// The frame around the views.

import { dropUnused, hasToken, session, setToken, use } from "./api.js";
import { h, onRedraw, patch, redraw } from "./dom.js";
import { closeDialog, dialog } from "./parts/dialog.js";
import { empty } from "./parts/widgets.js";
import { current, link } from "./router.js";
import { invocation } from "./views/invocation.js";
import { overview } from "./views/overview.js";
import { pipeline } from "./views/pipeline.js";
import { signIn } from "./views/sign-in.js";
import { task } from "./views/task.js";
import { work } from "./views/work.js";

const VIEWS = new Map([["tasks", task], ["invocations", invocation], ["invocations/work", work], ["pipelines", pipeline]]);
const THEME = "headrace-theme";
const root = document.documentElement;
let shownPath = current().path;

function view(route) {
  if (!route.path) return overview(route);
  const found = route.name && VIEWS.get([route.kind, route.part].filter(Boolean).join("/"));
  return found ? found(route) : empty("There is no such page", h("a", { href: "#/" }, "Go to the overview"));
}

function crumbs({ namespace, kind, name, part, query }) {
  if (!name) return [];
  const here = [namespace, kind, name];
  return [
    h("a", { href: link([], { namespace }) }, namespace),
    h("a", { href: link(here, part && { action: query.action }), "aria-current": !part && "page" }, name),
    part && h("span", {}, "work items"),
  ];
}

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (root.dataset.theme = dark ? "light" : "dark"));
}

function topBar(route) {
  const user = !session.refusal && use("api/namespaces", {}, 30).data?.user;
  return h("header.top", {},
    h("button.skip", { onclick: () => document.querySelector("main").focus() }, "Skip to the content"),
    h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "" }), "Headrace"),
    h("nav.crumbs", { "aria-label": "Breadcrumbs" }, crumbs(route)),
    h("span.muted.clipped.user", {}, user),
    h("button.quiet", { onclick: switchTheme, "aria-label": "Switch between light and dark", title: "Light or dark" }, "◐"),
    hasToken() && !session.refusal && h("button.quiet", { onclick: () => setToken(null) }, "Sign out"));
}

function draw() {
  const route = current();
  document.title = [route.name, "Headrace"].filter(Boolean).join(" · ");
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
if (localStorage.getItem(THEME)) root.dataset.theme = localStorage.getItem(THEME);
onRedraw(draw);
redraw();
