import { hasToken, session, setToken } from "../api.js";
import { h } from "../dom.js";
import { field } from "../parts/dialog.js";
import { notice } from "../parts/widgets.js";

function submit(event) {
  event.preventDefault();
  setToken(new FormData(event.target).get("token").trim());
}

function throughProxy() {
  return h("section.card.sign-in", {},
    h("h1", {}, "Sign in"),
    h("p", {}, "Your single sign-on has ended, or the cluster does not accept its token."),
    notice("bad", null, session.refusal.message),
    h("button.primary", { onclick: () => location.reload() }, "Sign in again"));
}

export function signIn() {
  // The page sent no token, so any other refusal is that of a proxy, or of a token that a proxy added.
  if (!hasToken() && !session.refusal.message.startsWith("send a Kubernetes token")) return throughProxy();
  const input = h("input", { name: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autofocus: true });
  return h("form.card.sign-in", { onsubmit: submit },
    h("h1", {}, "Sign in"),
    h("p", {}, "You see and do what your Kubernetes token allows. ", h("code", {}, "headrace ui"), " opens this page without one."),
    field("Token", input, "It stays in this tab. kubectl create token ACCOUNT --audience headrace.dev/server prints one. Leave the audience out only to run, backfill, cancel or retry."),
    hasToken() && notice("bad", null, session.refusal.message),
    h("button.primary", {}, "Sign in"));
}
