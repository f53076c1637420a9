// Asking a pipeline to run on files again.

import { post } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { queryText } from "../router.js";
import { field, openDialog, select } from "./dialog.js";
import { notice } from "./widgets.js";

const LISTED = 8;
const WHICH = { failed: "Those whose run failed or was cancelled", unprocessed: "Those that never had a run", all: "All" };

/** The server answers a batch at a time. */
async function reprocess(namespace, pipeline, asked) {
  const url = `../v1/namespaces/${encodeURIComponent(namespace)}/pipelines/${encodeURIComponent(pipeline)}:reprocess`;
  const files = [];
  let pageToken = null;
  do {
    const page = await post(url + queryText({ pageToken }), asked);
    files.push(...page.files);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return files;
}

export function askReprocess(namespace, pipeline) {
  let result = null;
  openDialog({
    title: `Reprocess files of ${pipeline}`,
    action: "Queue them",
    buttons: h("button", { name: "preview", value: "yes" }, "Preview"),
    content: () => [
      field("Files", select("files", WHICH), "Only the latest version of a file is queued, and only if it matches now."),
      field("Key", h("input", { name: "key", placeholder: "plates/2030-*.csv", spellcheck: "false" }), "Optional: a key or URI, or a glob of either."),
      result && notice("idle", result.title, result.files.slice(0, LISTED).map((it) => h("div", {}, it.uri)), result.files.length > LISTED && "…"),
    ],
    async submit({ files: which, key, preview }) {
      const files = await reprocess(namespace, pipeline, { files: which, key: key || null, dryRun: Boolean(preview) });
      result = { files, title: `${preview ? "Would queue" : "Queued"} ${count(files.length, "file")}` };
      return true;
    },
  });
}

export function askReprocessFile(namespace, pipeline, uri) {
  openDialog({
    title: "Reprocess this file",
    action: "Queue it",
    content: () => h("p.reason", {}, `${pipeline} runs again on the latest version of ${uri}.`),
    async submit() {
      const files = await reprocess(namespace, pipeline, { files: "all", key: uri.replace(/[*?[]/g, "[$&]") });
      if (!files.length) throw new Error("Its latest version is under way, or does not match.");
    },
  });
}
