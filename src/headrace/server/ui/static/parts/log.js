// The end of an attempt's log. It follows new lines unless the reader has scrolled up.

import { apiPath, request, use } from "../api.js";
import { h, redraw } from "../dom.js";
import { withoutEscapes } from "../format.js";
import { empty, loaded, notice } from "./widgets.js";

const ALARMING = /^(.*(?:\b(?:ERROR|FATAL|Traceback)\b|(?:Error|Exception)\b:).*\n?)/m;
const scrolledUp = new WeakSet();

function follow(pre) {
  if (!scrolledUp.has(pre)) pre.scrollTop = pre.scrollHeight;
}

function noteScroll({ target: pre }) {
  if (pre.scrollHeight - pre.scrollTop - pre.clientHeight > 30) scrolledUp.add(pre);
  else scrolledUp.delete(pre);
}

async function download(namespace, job, resource) {
  try {
    const response = await request(`../v1/namespaces/${encodeURIComponent(namespace)}/jobs/${encodeURIComponent(job)}/log`);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `${job}.log` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    resource.downloadError = error;
    redraw();
  }
}

export function log(namespace, job, isLive) {
  const resource = use(apiPath(namespace, "logs", job), {}, isLive ? 1.5 : 0);
  return loaded(resource, ({ text, cut, redrawn, from }) => {
    if (text === null) {
      return isLive
        ? empty("No log yet", "The attempt has not started to run.")
        : empty("No log", "Its pod never started, or went before the log was read.");
    }
    const origin = isLive ? "Live" : from === "store" ? "Archived" : "From its pod";
    resource.parts = resource.text === text ? resource.parts : withoutEscapes(text).split(ALARMING);
    resource.text = text;
    return [
      h("div.log-bar", {},
        h("span.muted.clipped", {}, `${origin}${cut ? ", the end only" : ""}${redrawn ? ", progress lines as they ended" : ""} · ${job}`),
        h("button.quiet", { onclick: () => download(namespace, job, resource) }, "Download")),
      resource.downloadError && notice("bad", null, resource.downloadError.message),
      h("pre.code.log", { key: job, tabindex: 0, "aria-label": "Log", ref: follow, onscroll: noteScroll },
        text ? resource.parts.map((part, index) => (index % 2 ? h("mark", {}, part) : part)) : h("span.muted", {}, "The log is empty.")),
    ];
  });
}
