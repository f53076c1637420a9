// An executed notebook. Its HTML goes only into frames that have no scripts and no origin.

import { h } from "../dom.js";
import { withoutEscapes } from "../format.js";
import { empty } from "./widgets.js";

// The page's policy allows no other way to turn text into HTML.
const forFrame = globalThis.trustedTypes?.createPolicy("sandboxed-frame", { createHTML: (text) => text });
const FRAME_STYLE = new URL("../styles/frame.css", import.meta.url);
const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*)/;
const filled = new WeakSet();

export function notebook({ cells }) {
  if (!cells.length) return empty("The notebook has no cells");
  return h("div.notebook", {}, cells.map((cell) => cell.type === "markdown"
    ? markdown(cell.source)
    : h("div.notebook-cell", {},
      h("span.muted", {}, `[${cell.count ?? " "}]`),
      h("div", {}, h("pre.source", {}, cell.source), cell.outputs.map(output)))));
}

function output({ type, format, content }) {
  if (type === "html") return frame(content);
  if (type === "markdown") return markdown(content);
  if (type !== "image") return h("pre", { class: type === "error" && "traceback" }, withoutEscapes(content));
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

/** Headings, lists, code and bold text. Anything else stays as it was written. */
function markdown(source) {
  const inline = (text) => text.split(INLINE).map((part, index) =>
    index % 2 === 0 ? part : part[0] === "`" ? h("code", {}, part.slice(1, -1)) : h("b", {}, part.slice(2, -2)));
  const blocks = (text) => text.replace(/^#+ .*$/gm, "\n$&\n").split(/\n\s*\n/).map((it) => it.trim()).filter(Boolean).map((block) => {
    if (/^#+ /.test(block)) return h(/^# /.test(block) ? "h3" : "h4", {}, inline(block.replace(/^#+ /, "")));
    if (/^[-*] /.test(block)) return h("ul", {}, block.split(/^[-*] /m).slice(1).map((it) => h("li", {}, inline(it))));
    return h("p", {}, inline(block));
  });
  return h("div.prose", {}, source.split(/^```.*$/m).map((part, index) => (index % 2 ? h("pre.source", {}, part.trim()) : blocks(part))));
}
