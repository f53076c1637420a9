// Asking a pipeline to run on files again. Only versions that were shown are queued. Each is sent with the number of
// times that it had been reprocessed, so a request that is sent twice queues it once.

import { post } from "../api.js";
import { h, redraw } from "../dom.js";
import { count } from "../format.js";
import { queryText } from "../router.js";
import { field, finished, openDialog, select } from "./dialog.js";
import { notice } from "./widgets.js";

const LISTED = 500;
const BATCH = 200; // the most that one request may name
const WHICH = { failed: "Those whose run failed or was cancelled", unprocessed: "Those that never had a run", all: "All" };

const route = (namespace, pipeline) => `../v1/namespaces/${encodeURIComponent(namespace)}/pipelines/${encodeURIComponent(pipeline)}:reprocess`;

/** The server answers a batch at a time. */
async function preview(url, asked) {
  const files = [];
  let pageToken = null;
  do {
    const page = await post(url + queryText({ pageToken }), { ...asked, dryRun: true });
    files.push(...page.files);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return files;
}

async function queue(url, asked, shown) {
  const files = [];
  for (let start = 0; start < shown.length; start += BATCH) {
    const reply = await post(url, { ...asked, only: shown.slice(start, start + BATCH) }).catch((error) => {
      const isUnsure = !error.code || error.code >= 500;
      throw isUnsure ? new Error(`${error.message}. Try again: no file is queued twice.`) : error;
    });
    files.push(...reply.files);
  }
  return files;
}

function listing(kind, title, files, ...remarks) {
  return h("div.previewed", {},
    notice(kind, title, remarks),
    files.length > 0 && h("ul", { tabindex: 0, "aria-label": title }, files.slice(0, LISTED).map((it) => h("li", {}, it.uri))),
    files.length > LISTED && h("small.muted", {}, `These are the first ${LISTED}. `, h("code", {}, "headrace reprocess --dry-run"), " prints them all."));
}

function outcome(shown, queued, isDisabled) {
  const done = new Set(queued.map((it) => it.uri));
  const left = shown.filter((it) => !done.has(it.uri));
  return finished(
    listing(queued.length ? "good" : "idle", `Queued ${count(queued.length, "file")}`, queued,
      isDisabled && queued.length > 0 && "Nothing runs while the pipeline is disabled."),
    left.length > 0 && listing("warn", `Left out ${count(left.length, "file")}`, left, "Replaced, deleted, run or no longer matching since the preview."));
}

export function askReprocess(namespace, { name, disabled }) {
  const url = route(namespace, name);
  let shown = null; // the files of the preview, while the fields are those that it was made for
  let edits = 0;
  const oninput = () => {
    shown = null;
    edits += 1;
    redraw();
  };
  openDialog({
    title: `Reprocess files of ${name}`,
    action: "Queue them",
    ready: () => shown?.length !== 0,
    buttons: h("button", { name: "preview", value: "yes" }, "Preview"),
    content: () => h("div.fields", { oninput },
      field("Files", select("files", WHICH), "Only the latest version of a file is queued, and only if it matches now."),
      field("Key", h("input", { name: "key", placeholder: "plates/2030-*.csv", spellcheck: "false" }), "Optional: a key or URI, or a glob of either."),
      shown && listing("idle", shown.length ? `Would queue ${count(shown.length, "file")}` : "No file would be queued", shown)),
    async submit({ files, key, preview: onlyLooks }) {
      const [asked, before] = [{ files, key: key || null }, edits];
      const chosen = (!onlyLooks && shown) || (await preview(url, asked));
      if (edits === before) shown = chosen;
      return onlyLooks || !chosen.length ? true : outcome(chosen, await queue(url, asked, chosen), disabled);
    },
  });
}

export function askReprocessFile(namespace, { name, disabled }, { uri, version, round }) {
  openDialog({
    title: "Reprocess this file",
    action: "Queue it",
    content: () => h("p.reason", {}, `${name} runs on this version of ${uri}${disabled ? ", once it is no longer disabled" : ""}.`),
    async submit() {
      const queued = await queue(route(namespace, name), { files: "all" }, [{ uri, version, round }]);
      if (!queued.length) throw new Error("Nothing was queued. This version is under way, has been replaced or deleted, or no longer matches.");
    },
  });
}
