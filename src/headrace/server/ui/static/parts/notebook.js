// An executed notebook. Its HTML goes only into frames that have no scripts and no origin.

import { h } from "../dom.js";
import { withoutEscapes } from "../format.js";
import { empty, notice } from "./widgets.js";

// The page's policy allows no other way to turn text into HTML.
const forFrame = globalThis.trustedTypes?.createPolicy("sandboxed-frame", { createHTML: (text) => text });
const FRAME_STYLE = new URL("../styles/frame.css", import.meta.url);
const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*)/;
const filled = new WeakSet();
const drawn = new WeakMap(); // by list of cells, since the page around a large notebook is drawn often

export function notebook({ cells }) {
  if (!cells.length) return empty("The notebook has no cells");
  if (!drawn.has(cells)) drawn.set(cells, [failure(cells), h("div.notebook", {}, cells.map(cell))]);
  return drawn.get(cells);
}

/** A failure ends a notebook, so the last error is the one, unless a later cell has run. */
function failure(cells) {
  const index = cells.findLastIndex((it) => it.count !== null);
  if (!cells[index]?.outputs.some((it) => it.type === "error")) return null;
  const show = () => document.querySelector(".notebook").children[index].querySelector(".traceback").focus();
  return notice("idle", null, `Cell ${cells[index].count} failed, and no cell after it has run. `, h("button", { onclick: show }, "Show the error"));
}

function cell({ type, source, count, outputs }) {
  if (type === "markdown") return markdown(source);
  if (type !== "code") return text(source);
  return h("div.notebook-cell", {}, h("span.muted", {}, `[${count ?? " "}]`), h("div", {}, text(source, "source"), outputs.map(output)));
}

/** Long lines scroll sideways, which a keyboard can do only in something that takes the focus. */
function text(content, kind) {
  return h("pre", { class: kind, tabindex: 0 }, content);
}

function output({ type, format, content, hasScripts }) {
  if (type === "html") return [frame(content), hasScripts && h("p.muted", {}, "This output's scripts do not run here. Open the notebook in Jupyter to see all of it.")];
  if (type === "markdown") return markdown(content);
  if (type !== "image") return text(withoutEscapes(content), type === "error" && "traceback");
  const data = format === "image/svg+xml" ? `,${encodeURIComponent(content.toWellFormed())}` : `;base64,${content}`;
  return h("img", { src: `data:${format}${data}`, alt: "An image that the cell drew" });
}

function frame(html) {
  // A frame without an origin cannot be measured. Most are tables.
  const rows = html.match(/<(tr|p|li|h\d)\b/gi)?.length ?? 0;
  const page = `<!doctype html><link rel="stylesheet" href="${FRAME_STYLE}">${html}`;
  const fill = (node) => filled.has(node) || filled.add(Object.assign(node, { srcdoc: forFrame?.createHTML(page) ?? page }));
  return h("div.frame", { style: `height:${Math.min(Math.max(26 * rows + 26, 60), 440)}px` },
    h("iframe", { key: html, sandbox: "", title: "HTML that the cell drew", ref: fill }));
}

/** Headings, lists, code and bold text. Anything else stays as it was written, and a table keeps its lines. */
function markdown(source) {
  const inline = (line) => line.split(INLINE).map((part, index) =>
    index % 2 === 0 ? part : part[0] === "`" ? h("code", {}, part.slice(1, -1)) : h("b", {}, part.slice(2, -2)));
  const blocks = (prose) => prose.replace(/^#+ .*$/gm, "\n$&\n").split(/\n\s*\n/).map((it) => it.trim()).filter(Boolean).map((block) => {
    if (/^#+ /.test(block)) return h(/^# /.test(block) ? "h3" : "h4", {}, inline(block.replace(/^#+ /, "")));
    if (/^[-*] /.test(block)) return h("ul", {}, block.split(/^[-*] /m).slice(1).map((it) => h("li", {}, inline(it))));
    if (block.startsWith("|")) return text(block);
    return h("p", { class: /^(\d+[.)]|[-*]) /m.test(block) && "reason" }, inline(block));
  });
  return h("div.prose", {}, source.split(/^```.*$/m).map((part, index) => (index % 2 ? text(part.trim(), "source") : blocks(part))));
}
