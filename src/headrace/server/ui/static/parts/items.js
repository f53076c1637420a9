// The items of a fan-out, a page at a time. The page is the one that holds the chosen item.

import { h } from "../dom.js";
import { count, words } from "../format.js";
import { changed } from "../router.js";
import { GLYPHS, choices, mark, tone } from "./widgets.js";

const STATES = ["FAILED", "RUNNING", "PENDING", "CANCELLED", "SKIPPED", "DISABLED", "SUCCEEDED"];

/** Links that keep only what is in one state. `tally(state)` gives the number in it. */
export function stateFilter(label, key, chosen, total, tally, alsoSet) {
  const option = (state) => (tally(state) > 0 || state === chosen) &&
    [state, [mark(state), `${tally(state).toLocaleString()} ${state.toLowerCase()}`]];
  return choices("chips", label, key, chosen ?? "", [["", total], ...STATES.map(option)], alsoSet);
}

/** Each link names the action too, since the one that is shown by default changes as the run goes on. */
export function items(action, { counts, pages, items: listed }, chosen, query) {
  const to = (item) => changed({ action, item, attempt: null });
  const total = count(Object.values(counts).reduce((sum, it) => sum + it), "item");
  return h("div.fan-out", {},
    h("div.tools", {},
      stateFilter("Items by state", "items", query.items, total, (state) => counts[state.toLowerCase()] ?? 0, { action, item: null, attempt: null }),
      pages.length > 1 && pager(pages, pages.findIndex(([first]) => first === listed[0].index), to)),
    h("nav.items", { "aria-label": "Items", key: listed[0]?.index }, listed.map(({ index, state, item }) => h("a", {
      href: to(index), class: tone(state), "aria-current": index === chosen, ref: index === chosen ? reveal : null,
      title: `${words(state)}: ${item ?? "…"}`, "aria-label": `Item ${index}: ${words(state)}`,
    }, h("span", { "aria-hidden": true }, GLYPHS[tone(state)]), index))));
}

function pager(pages, shown, to) {
  return h("select", {
    "aria-label": "Page of items", key: pages.length,
    onchange: ({ target }) => (location.hash = to(pages[target.selectedIndex][0])),
    ref: (select) => select === document.activeElement || (select.selectedIndex = shown),
  }, pages.map(([first, last]) => h("option", {}, first === last ? `Item ${first}` : `Items ${first} to ${last}`)));
}

let revealed = null;

/** Scrolls the list to the chosen item, once, so that the reader can scroll away again. */
function reveal(link) {
  if (link !== revealed) link.parentNode.scrollTop = link.offsetTop - link.offsetHeight - 6;
  revealed = link;
}
