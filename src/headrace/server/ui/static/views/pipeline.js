// A pipeline's files, beside the file that is chosen.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { choosing, filePanel, outcome, useFile } from "../parts/file.js";
import { askReprocess } from "../parts/reprocess.js";
import { may } from "../parts/rights.js";
import { badge, choices, empty, facts, heading, loaded, mark, notice, search, table, when } from "../parts/widgets.js";
import { changed, link } from "../router.js";

const STATES = ["failed", "running", "waiting", "succeeded", "cancelled", "replaced", "deleted", "unmatched", "unprocessed", "superseded", "withheld", "unreadable"];

export function pipeline({ namespace, name, query }) {
  const path = apiPath(namespace, "pipelines", name);
  return loaded(use(path, { state: query.state, q: query.q, before: query.before }), (it) => {
    const asked = query.file ? { id: query.file } : query.uri && { uri: query.uri, at: query.at, run: query.run };
    const first = it.files.find((row) => row.state === "failed") ?? it.files[0];
    const chosen = asked || (first && { id: first.id });
    const file = chosen && useFile(namespace, it, chosen);
    return [
      heading("Pipeline", it.name, it.stall ? "stalled" : it.state,
        may(namespace, "reprocess") && h("button.primary", { onclick: () => askReprocess(namespace, it) }, "Reprocess")),
      it.description && h("p.muted", {}, it.description),
      facts(
        ...it.sources.map((source) => [`Source ${source.id}`, [source.uri, source.lastPollTime && h("span.muted", {}, " · listed ", when(source.lastPollTime))]]),
        !it.sources.length && ["Sources", "File events and other pipelines' outputs"]),
      it.stall && notice("bad", "Stalled", it.stall),
      h("div.columns.even", {},
        files(namespace, it, Number(chosen?.id ?? file?.data?.id), query),
        file && filePanel(namespace, it, file, asked)),
    ];
  });
}

function files(namespace, it, chosen, query) {
  const afresh = { before: null, ...choosing(null) };
  const filters = STATES.map((state) => (it.counts[state] > 0 || state === query.state) &&
    [state, [mark(state), `${(it.counts[state] ?? 0).toLocaleString()} ${outcome(state)}`]]);
  const folders = it.sources.map((source) => source.uri.replace(/\/*$/, "/"));
  const rows = it.files.map((file) => h("tr", { key: file.id, "aria-current": file.id === chosen },
    h("td", {}, badge(outcome(file.state))),
    h("th", { scope: "row" }, h("a", { href: changed(choosing(file.id)), title: file.uri },
      file.uri.slice(folders.find((folder) => file.uri.startsWith(folder))?.length))),
    h("td.muted.tight", {}, file.modified > 0 && when(file.modified)),
    h("td.tight", {}, file.invocation && h("a", { href: link([namespace, "invocations", file.invocation]) }, "Run"))));
  return h("section.card.files", { "aria-label": "Files" },
    h("header", {}, h("h2", {}, "Files"), h("div.tools", {}, search("Search files", afresh))),
    choices("chips", "Outcome", "state", query.state ?? "", [["", "All"], ...filters], afresh),
    rows.length
      ? table(["Outcome", "File", "Modified", "Invocation"], rows)
      : query.q || query.state ? empty("No file matches") : empty("No files yet", "Each version of each file that the pipeline sees shows here."),
    (it.older || query.before) && h("p.foot.tools", {},
      query.before && h("a", { href: changed(afresh) }, "← Latest"),
      it.older && h("a", { href: changed({ ...afresh, before: it.older }) }, "Older →")));
}
