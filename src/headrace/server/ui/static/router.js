// A view's whole state is in the URL: #/NAMESPACE/KIND/NAME[/PART]?QUERY, or #/NAMESPACE/KIND?QUERY

import { redraw } from "./dom.js";

/** A typed address may hold a `%` that stands for itself. */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function current() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const [namespace, kind, name, part] = path.split("/").map(decoded);
  return { path, namespace, kind, name, part, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export function link(parts, query = {}) {
  return `#/${parts.map(encodeURIComponent).join("/")}${queryText(query)}`;
}

/** This view, with other values in its query. */
export function changed(changes) {
  const { path, query } = current();
  return `#/${path}${queryText({ ...query, ...changes })}`;
}

/** For changes that are too small for the browser's history, such as a letter typed. */
export function amend(changes) {
  history.replaceState(null, "", changed(changes));
  redraw();
}

/** The changes to an invocation's query that choose an action. */
export const choose = (action) => ({ action, item: null, attempt: null });
