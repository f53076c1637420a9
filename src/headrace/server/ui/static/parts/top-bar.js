// The bar above every view: the sections, where the view is, the theme and who is signed in.

import { hasToken, session, setToken, use } from "../api.js";
import { h } from "../dom.js";
import { link } from "../router.js";

const THEME = "headrace-theme";
const SECTIONS = [["tables", "Tables"], ["lineage", "Lineage"]];
const root = document.documentElement;
let lastNamespace = null;

export function topBar(route) {
  const { user, namespaces = [] } = (!session.refusal && use("api/namespaces", {}, 30).data) || {};
  // The overview of all namespaces has none of its own, so its links lead to the one that was last looked at.
  lastNamespace = (route.kind && route.namespace) || route.query.namespace || lastNamespace;
  return h("header.top", {},
    h("button.skip", { onclick: () => document.querySelector("main").focus() }, "Skip to the content"),
    h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "" }), "Headrace"),
    !session.refusal && sections(route, lastNamespace ?? namespaces[0]),
    h("nav.crumbs", { "aria-label": "Breadcrumbs" }, crumbs(route, namespaces)),
    h("span.muted.clipped.user", {}, user),
    h("button.quiet", { onclick: switchTheme, "aria-label": "Switch between light and dark", title: "Light or dark" }, "◐"),
    hasToken() && !session.refusal && h("button.quiet", { onclick: () => setToken(null) }, "Sign out"));
}

function sections({ path, kind }, namespace) {
  return h("nav.top-links", { "aria-label": "Sections" },
    h("a", { href: "#/", "aria-current": !path }, "Overview"),
    namespace && SECTIONS.map(([own, label]) => h("a", { href: link([namespace, own]), "aria-current": own === kind }, label)));
}

function crumbs({ namespace, kind, name, part, query }, namespaces) {
  const home = h("a", { href: link([], { namespace }) }, namespace);
  if (!name) {
    if (!SECTIONS.some(([own]) => own === kind)) return [];
    return namespaces.some((it) => it !== namespace) ? namespaceMenu(namespace, kind, namespaces) : home;
  }
  const kept = part ? { action: query.action } : { connection: query.connection };
  return [
    home,
    h("a", { href: link([namespace, kind, name], kept), "aria-current": !part && "page" }, name),
    part && h("span", {}, "work items"),
  ];
}

function namespaceMenu(shown, kind, namespaces) {
  const onkeydown = ({ key, currentTarget: menu }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  };
  return h("div", {}, h("details.menu", { key: `${shown}/${kind}`, onkeydown },
    h("summary", { "aria-label": `Namespace: ${shown}` }, shown),
    h("ul", {}, namespaces.map((it) => h("li", {}, h("a", { href: link([it, kind]), "aria-current": it === shown }, it))))));
}

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (root.dataset.theme = dark ? "light" : "dark"));
}

if (localStorage.getItem(THEME)) root.dataset.theme = localStorage.getItem(THEME);

addEventListener("click", (event) => {
  const menu = document.querySelector("details.menu[open]");
  if (menu && !menu.contains(event.target)) menu.open = false;
});
