// Words for times, durations and states. Times are shown in the browser's zone, unless another is given.

const STEPS = [[86400, "d"], [3600, "h"], [60, "m"], [1, "s"]];
const DAY_AND_TIME = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
const WITH_WEEKDAY = { weekday: "short", ...DAY_AND_TIME };
const ISO_DATE = { year: "numeric", month: "2-digit", day: "2-digit", calendar: "gregory", numberingSystem: "latn" };
const FULL = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "long" });
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium" });
const ESCAPES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))/g;

const formats = new Map();

function formatIn(zone, parts) {
  const key = JSON.stringify([zone, parts]);
  try {
    if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat([], { ...parts, timeZone: zone ?? undefined }));
  } catch {
    // The server may know a zone that this browser does not.
    formats.set(key, new Intl.DateTimeFormat([], { ...parts, timeZone: "UTC", timeZoneName: "short" }));
  }
  return formats.get(key);
}

export const ZONE = FULL.resolvedOptions().timeZone;
export const now = () => Date.now() / 1000;
/** From RFC 3339, or from Unix seconds. */
export const seconds = (time) => (typeof time === "number" ? time : Date.parse(time) / 1000);
export const shortTime = (time, zone) => formatIn(zone, DAY_AND_TIME).format(seconds(time) * 1000);
export const slotTime = (time, zone) => formatIn(zone, WITH_WEEKDAY).format(seconds(time) * 1000);
export const fullTime = (time) => FULL.format(seconds(time) * 1000);
export const clockTime = (time) => CLOCK.format(seconds(time) * 1000);

/** As a date field takes it. */
export function dateIn(time, zone) {
  const parts = formatIn(zone, ISO_DATE).formatToParts(seconds(time) * 1000);
  return ["year", "month", "day"].map((type) => parts.find((it) => it.type === type).value).join("-");
}

export function duration(length) {
  const whole = Math.max(Math.round(length), 0);
  const index = STEPS.findIndex(([size]) => whole >= size);
  if (index < 0) return "0s";
  const [[size, unit], next] = STEPS.slice(index);
  const rest = next ? Math.floor((whole % size) / next[0]) : 0;
  return `${Math.floor(whole / size)}${unit}${rest ? ` ${rest}${next[1]}` : ""}`;
}

export function relative(time) {
  const ahead = seconds(time) - now();
  const length = duration(Math.abs(ahead));
  return ahead >= 1 ? `in ${length}` : `${length.split(" ")[0]} ago`;
}

/** Null for what has not started. */
export function elapsed(start, end) {
  return start ? Math.max((end ? seconds(end) : now()) - seconds(start), 0) : null;
}

export const count = (number, word) => `${number.toLocaleString()} ${word}${number === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (constant) => sentence(constant.toLowerCase().replaceAll("_", " "));
export const isOver = (state) => !["PENDING", "RUNNING", "CANCELING"].includes(state);
/** The form in which a search compares texts, whatever their case and however their accents are encoded. */
export const folded = (text) => text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");
export const withoutEscapes = (text) => text.replace(ESCAPES, "");

export function trigger(name) {
  return { TASK_CONFIG: "Its own trigger", RUN_REQUEST: "A request", FILE: "A file", BACKFILL: "A backfill", CHANGE: "A change" }[name];
}

/** Names in a graph often differ only at their ends, so the middle goes. */
export function shorten(text, room) {
  if (text.length <= room) return text;
  const half = Math.max(Math.floor((room - 1) / 2), 1);
  return `${text.slice(0, half)}…${text.slice(-half)}`;
}
