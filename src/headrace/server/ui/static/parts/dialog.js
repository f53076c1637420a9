// One modal form at a time.

import { h, redraw } from "../dom.js";
import { notice } from "./widgets.js";

let open = null;

/** `content()` gives the fields. `submit(values)` may throw, and keeps the form open by returning true. */
export function openDialog(form) {
  open = form;
  redraw();
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
  open = null;
  redraw();
}

export function field(label, control, hint) {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small.muted", {}, hint));
}

export function select(name, options) {
  return h("select", { name }, Object.entries(options).map(([value, text]) => h("option", { value }, text)));
}

async function submit(event) {
  event.preventDefault();
  const form = open;
  if (form.busy) return;
  Object.assign(form, { busy: true, error: null });
  redraw();
  try {
    const stays = await form.submit(Object.fromEntries(new FormData(event.target, event.submitter)));
    if (stays !== true && open === form) closeDialog();
  } catch (error) {
    form.error = error;
  }
  form.busy = false;
  redraw();
}

export function dialog() {
  if (!open) return null;
  const show = (node) => node.open || node.showModal();
  return h("dialog", { key: open, "aria-labelledby": "dialog-title", oncancel: closeDialog, ref: show },
    h("form", { onsubmit: submit, "aria-busy": Boolean(open.busy) },
      h("h2", { id: "dialog-title" }, open.title),
      h("div.fields", {}, open.content()),
      open.error && notice("bad", null, open.error.message),
      h("div.tools", {},
        open.buttons,
        h("button.primary", {}, open.action),
        h("button", { type: "button", onclick: closeDialog }, "Close"))));
}
