// What a version of a file was made from, and what was made from it. A chain goes straight down, however long it
// is, and only a fork is indented.

import { use } from "../api.js";
import { h } from "../dom.js";
import { fullTime } from "../format.js";
import { link } from "../router.js";
import { fileLink } from "./file-link.js";
import { loaded, mark, notice } from "./widgets.js";

export const baseName = (uri) => uri.slice(uri.lastIndexOf("/") + 1);

/** `state` is the version's own. A change of it loads the lineage at once. */
export function fileLineage(namespace, path, state) {
  return loaded(use(`${path}/lineage`, { state }, 10), ({ tree, cut }) => [
    cut && notice("warn", "This may not be the whole lineage", "A note marks each place where something is missing."),
    h("div.scrolls", {}, h("ul.lineage", { "aria-label": "Lineage" },
      tree.madeBy && h("li", {}, h("span.step", {}, mark(tree.madeBy.state), runLink(namespace, tree.madeBy, tree.madeBy.invocation))),
      fromFile(namespace, tree))),
  ]);
}

const runLink = (namespace, { invocation }, text) => h("a", { href: link([namespace, "invocations", invocation]), title: invocation }, text);
const remark = (note) => note && h("small.note", {}, note);

/** An item of the list, and the chains that follow it. */
function chain(content, following) {
  if (following.length === 1) return [h("li", {}, content), following[0]];
  return h("li", {}, content, following.length > 0 && h("ul.fork", {}, following.map((it) => h("li", {}, h("ul", {}, it)))));
}

function fromFile(namespace, file) {
  const { uri, size, modified, since, chosen, note, runs } = file;
  const details = [size >= 0 && `${size.toLocaleString()} B`, modified > 0 && fullTime(modified), since && `since ${since}`].filter(Boolean);
  return chain([
    remark(note),
    h("span.node", { title: uri, "aria-current": Boolean(chosen) }, baseName(uri)),
    details.length > 0 && h("span.detail.muted", {}, details.join(" · ")),
  ], runs.map((run) => fromRun(namespace, file, run)));
}

function fromRun(namespace, file, run) {
  return chain([
    h("span.step", {}, mark(run.state),
      h("a", { href: fileLink(namespace, run.pipeline, file) }, run.pipeline),
      run.invocation && h("span.detail", {}, runLink(namespace, run, "its run"))),
    remark(run.note),
  ], run.outputs.map((output) => fromFile(namespace, output)));
}
