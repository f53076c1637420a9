// One version of a file: its outcome, why it did or did not match, and its lineage.

import { apiPath, use } from "../api.js";
import { h } from "../dom.js";
import { count, fullTime } from "../format.js";
import { changed, link } from "../router.js";
import { baseName, fileLineage } from "./file-lineage.js";
import { askReprocessFile } from "./reprocess.js";
import { may } from "./rights.js";
import { badge, facts, json, loaded, mark, notice } from "./widgets.js";

const UNDER_WAY = ["found", "held", "waiting", "running"];
const WITHOUT_RUN = {
  unprocessed: "It was there before the pipeline, or came while that was disabled, so it has had no run.",
  held: "It waits for the end of the run that wrote it.",
  withheld: "The run that wrote it failed or was cancelled, so it has had no run.",
  superseded: "A later version replaced it before its turn, so it has had no run.",
};
const IN_STORAGE = { current: "The current version", replaced: "A later version has replaced it", deleted: "The file has been deleted" };
const MENDED = {
  replaced: "It no longer counts as failed, since the file has a later version.",
  deleted: "It no longer counts as failed, since the file has been deleted.",
};
const revealed = new WeakSet();

/** The changes to the query that choose a version by its id, or none. */
export const choosing = (id) => ({ file: id, uri: null, at: null, run: null });

/** A failed version that has been replaced or deleted is named for both things. */
export function outcome(state) {
  return state in MENDED ? `failed, ${state}` : state;
}

const filePath = (namespace, pipeline, id) => apiPath(namespace, "pipelines", pipeline.name, "files", id);

/** `chosen` is {id}, or the {uri, at, run} of a link. */
export function useFile(namespace, pipeline, chosen) {
  const file = chosen.id ? use(filePath(namespace, pipeline, chosen.id), {}, 4) : use(apiPath(namespace, "pipelines", pipeline.name, "file"), chosen, 4);
  return file.stale ? {} : file; // stale data is that of another link
}

/** `asked` is what the address chose, if anything. Only then is the panel brought into view. */
export function filePanel(namespace, pipeline, file, asked) {
  const ref = asked && (file.data || file.error) ? reveal : null;
  return h("section.card.file", { "aria-label": "File", tabindex: 0, key: JSON.stringify(asked), ref },
    loaded(file, (it) => details(namespace, pipeline, it)));
}

/** In a narrow window the panel lies below the list. It is revealed once, so that the user can scroll away. */
function reveal(panel) {
  if (revealed.has(panel)) return;
  revealed.add(panel);
  const { top } = panel.getBoundingClientRect();
  if (top >= 0 && top < innerHeight / 2) return;
  panel.scrollIntoView();
  panel.focus({ preventScroll: true });
}

function details(namespace, pipeline, it) {
  const isCurrent = it.versions[0].id === it.id && (it.storage ?? "current") === "current";
  const canRun = isCurrent && it.matches && !UNDER_WAY.includes(it.state) && it.state !== "superseded";
  const cause = it.failure && h("a", { href: link([namespace, "invocations", it.failure.name]) }, it.failure.message ?? "Its run failed");
  return [
    h("header", {}, h("h2", {}, baseName(it.uri)), h("div.tools", {},
      badge(outcome(it.state)),
      may(namespace, "reprocess") && canRun &&
        h("button", { onclick: () => askReprocessFile(namespace, pipeline, it) }, "Reprocess this file"))),
    h("div.padded", {},
      it.state === "failed" && cause && notice("bad", null, cause),
      it.state in MENDED && notice("idle", MENDED[it.state], cause),
      facts(
        ["URI", it.uri],
        ["Modified", it.modified > 0 && fullTime(it.modified)],
        ["In storage", IN_STORAGE[it.storage]],
        ["Version id", it.versionId],
        ["Times reprocessed", it.round || null]),
      verdict(it),
      h("h3", {}, "Lineage"),
      fileLineage(namespace, filePath(namespace, pipeline, it.id), it.state),
      it.versionCount > 1 && versions(it),
      it.inputFile && h("details", {}, h("summary", {}, "inputFile"), json(it.inputFile))),
  ];
}

function versions({ id, uri, versions: latest, versionCount }) {
  const all = changed({ ...choosing(id), q: uri.slice(-1024), state: null, before: null });
  return [
    h("h3", {}, "Versions"),
    h("nav.versions", { "aria-label": "Versions" }, latest.map((other, index) =>
      h("a", { href: changed(choosing(other.id)), "aria-current": other.id === id },
        h("b", {}, `#${versionCount - index}`), h("span", {}, other.modified > 0 && fullTime(other.modified)), badge(outcome(other.state))))),
    versionCount > latest.length && h("p.muted", {}, `These are the latest ${latest.length}. `, h("a", { href: all }, `List all ${count(versionCount, "version")}`)),
  ];
}

function verdict({ matches, reasons, unexplained, state }) {
  if (unexplained) return [h("h3", {}, "Whether it matches"), notice("warn", "Cannot tell", unexplained)];
  const remark = WITHOUT_RUN[state]
    ?? ((state === "unmatched") === matches && "The pipeline or the file's labels have changed since it was matched.");
  return [
    h("h3", {}, matches ? "Why it matches" : "Why it does not match"),
    h("ul.reasons", {}, reasons.map((line) => {
      const [, indent, word, text] = line.match(/^( *)(?:(holds|fails): )?(.*)$/s);
      return h("li", { class: indent && "inner" }, mark(word ?? (matches ? "holds" : "fails")), h("span", {}, text));
    })),
    remark && h("p.muted", {}, remark),
  ];
}
