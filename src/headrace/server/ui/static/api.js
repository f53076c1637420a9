// Calls to the server. A view asks for its data with use() each time it draws; what it stops asking for is
// no longer polled.

import { redraw } from "./dom.js";
import { queryText } from "./router.js";

const TOKEN = "headrace-token";
const UNANSWERED = "headrace-unanswered";
const REMEMBERED_MS = 10 * 60_000;
const PATIENCE_MS = 60_000;
const watched = new Map();

export const session = { refusal: null };

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

export function setToken(token) {
  if (token) sessionStorage.setItem(TOKEN, token);
  else sessionStorage.removeItem(TOKEN);
  session.refusal = null;
  watched.forEach(drop);
  redraw();
}

export async function request(url, body, signal) {
  // With Accept, a sign-in proxy whose session has ended answers 401, and not with its own page.
  const headers = { "X-Headrace-Page": "1", Accept: "application/json" };
  if (hasToken()) headers["X-Headrace-Authorization"] = `Bearer ${sessionStorage.getItem(TOKEN)}`;
  const sending = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(url, { headers, signal, ...sending }).catch(() => {
    throw Object.assign(new Error("the server does not answer"), { code: 0 });
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  const error = Object.assign(new Error(reply.error?.message ?? `HTTP ${response.status}`), { code: response.status });
  if (error.code === 401) session.refusal = error;
  throw error;
}

export function apiPath(...parts) {
  return ["api", "namespaces", ...parts.map(encodeURIComponent)].join("/");
}

export async function post(url, body = {}) {
  const reply = await (await request(url, body)).json();
  watched.forEach((it) => it.every && load(it));
  return reply;
}

/** crypto.randomUUID is missing on a page that is served without TLS. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Posts with an `id`, by which the server knows a request that it has had. If the reply is lost, the same request
 * keeps its id for ten minutes, also when its form is opened again or the page is reloaded.
 */
export async function postOnce(url, body = {}) {
  const unanswered = () => JSON.parse(sessionStorage.getItem(UNANSWERED) ?? "[]").filter((it) => it.until > Date.now());
  const asked = JSON.stringify([location.pathname, url, body]);
  const id = unanswered().find((it) => it.asked === asked)?.id ?? newId();
  const remember = (...entry) =>
    sessionStorage.setItem(UNANSWERED, JSON.stringify([...unanswered().filter((it) => it.id !== id), ...entry]));
  remember({ asked, id, until: Date.now() + REMEMBERED_MS });
  try {
    const reply = await post(url, { ...body, id });
    remember();
    return reply;
  } catch (error) {
    if ([400, 409].includes(error.code)) remember();
    else if (!(error.code >= 400 && error.code < 500)) error.message += ". It may have got through; sending it again is safe.";
    throw error;
  }
}

/** Gives {data, error}. While another query of the same path loads, the old data stays, marked `stale`. */
export function use(path, query = {}, seconds = 3) {
  if (!watched.has(path)) watched.set(path, { path });
  const resource = watched.get(path);
  const asked = queryText(query);
  // One more load follows the end of polling, for what was written last.
  const due = resource.asked !== asked || Boolean(resource.every) !== Boolean(seconds);
  resource.stale ||= resource.asked !== asked;
  Object.assign(resource, { asked, query, every: seconds * 1000, used: true });
  if (due) load(resource);
  return resource;
}

/** Loads what use() has given again. Its data is `stale` until then. */
export function refresh(resource) {
  resource.stale = true;
  load(resource);
}

async function load(resource) {
  clearTimeout(resource.timer);
  const turn = (resource.turn = Symbol());
  const began = performance.now();
  const url = resource.path + queryText({ ...resource.query, version: resource.data?.version });
  const result = await request(url, null, AbortSignal.timeout(PATIENCE_MS))
    .then(async (response) => ({ data: await response.json() }))
    .catch((error) => ({ error }));
  if (resource.turn !== turn) return;
  const passing = result.error && !(result.error.code >= 400 && result.error.code < 500);
  const same = result.data?.unchanged || (passing && !resource.stale);
  Object.assign(resource, { data: same ? resource.data : result.data, error: result.error, stale: false });
  // A reply that is slow to make is asked for less often.
  const wait = Math.max(resource.every || 5000, Math.min(5 * (performance.now() - began), 30_000));
  if (resource.every || passing) resource.timer = setTimeout(() => whenVisible(resource, turn), wait);
  redraw();
}

function whenVisible(resource, turn) {
  if (resource.turn !== turn) return;
  if (!document.hidden) load(resource);
  else document.addEventListener("visibilitychange", () => whenVisible(resource, turn), { once: true });
}

function drop(resource) {
  resource.turn = null;
  watched.delete(resource.path);
}

/** After a draw. */
export function dropUnused() {
  for (const resource of watched.values()) {
    if (!resource.used) drop(resource);
    resource.used = false;
  }
}
