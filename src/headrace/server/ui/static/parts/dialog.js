// One modal form at a time. One gesture sends one request, and a form that has done its work sends no more.

import { newId } from "../api.js";
import { h, redraw } from "../dom.js";
import { notice } from "./widgets.js";

let open = null;
let pressedInDialog = false;

/**
 * A form has a `title`, its fields in `content()`, and the label of its main button in `action`. `action` may be
 * a function, and there is no such button while that gives nothing. It is disabled while `ready()` gives false.
 * `buttons` go before it.
 *
 * `submit(values, requestId)` may throw. It returns true to keep the form open, or `finished(…)` to show a result
 * in its place. `requestId` stays the same until those values have been sent with success, so that the server can
 * recognise a request whose reply was lost.
 */
export function openDialog(form) {
  open = { form, ids: new Map() };
  redraw();
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
  open = null;
  redraw();
}

export const finished = (...content) => ({ finishedWith: content });

export function field(label, control, hint) {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small.muted", {}, hint));
}

export function select(name, options) {
  return h("select", { name }, Object.entries(options).map(([value, text]) => h("option", { value }, text)));
}

async function submit(event) {
  event.preventDefault();
  const shown = open;
  if (!shown || shown.busy || shown.result) return;
  const values = Object.fromEntries(new FormData(event.target, event.submitter));
  const asked = JSON.stringify(values);
  if (!shown.ids.has(asked)) shown.ids.set(asked, newId());
  Object.assign(shown, { busy: true, error: null });
  redraw();
  try {
    const outcome = await shown.form.submit(values, shown.ids.get(asked));
    shown.ids.delete(asked);
    shown.result = outcome?.finishedWith;
    if (outcome !== true && !shown.result && open === shown) closeDialog();
  } catch (error) {
    shown.error = error;
  }
  shown.busy = false;
  redraw();
}

export function dialog() {
  if (!open) return null;
  const { form, busy, error, result } = open;
  const action = !result && (typeof form.action === "function" ? form.action() : form.action);
  const show = (node) => {
    if (!node.open) node.showModal();
    // The control that had the focus may have gone.
    else if (!node.contains(document.activeElement)) node.querySelector(".tools > :last-child").focus();
  };
  return h("dialog", { key: open, "aria-labelledby": "dialog-title", oncancel: closeDialog, ref: show },
    h("form", { onsubmit: submit, "aria-busy": Boolean(busy) },
      h("h2", { id: "dialog-title" }, form.title),
      h("div.fields", { key: Boolean(result) }, result ?? form.content()),
      error && notice("bad", null, error.message),
      h("div.tools", {},
        !result && form.buttons,
        action && h("button.primary", { disabled: form.ready?.() === false }, action),
        h("button", { type: "button", onclick: closeDialog }, "Close"))));
}

// The second click of a double click would press whatever the first has put under the pointer: a button of the
// form that it opened, the form's next step, or the page behind a form that it closed.
addEventListener("click", (event) => {
  if (event.detail <= 1) pressedInDialog = Boolean(open);
  else if ((open || pressedInDialog) && event.target.closest("button, a")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

// So would an Enter key that is held down.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (!event.repeat) pressedInDialog = Boolean(open);
  else if ((open || pressedInDialog) && !event.target.matches("textarea")) event.preventDefault();
}, true);
