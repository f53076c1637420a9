// The forms that cancel and retry a run.

import { apiPath, post, use } from "../api.js";
import { h } from "../dom.js";
import { count, isOver, sentence } from "../format.js";
import { link } from "../router.js";
import { openDialog } from "./dialog.js";
import { may } from "./rights.js";
import { loaded, notice } from "./widgets.js";

const LISTED = 500;

export const mayRetry = (namespace, run) => isOver(run.state) && !run.retriedAs && may(namespace, "retry");

export function askCancel(namespace, run) {
  openDialog({
    title: `Cancel ${run.name}`,
    action: "Cancel the run",
    content: () => h("p", {}, "Running actions are stopped, and the rest are skipped. Actions in finally still run."),
    submit: () => post(apiPath(namespace, "invocations", run.name, "cancel")),
  });
}

/** With `action`, that one and its dependents run again too. It cannot be confirmed before its plan is shown. */
export function askRetry(namespace, run, action) {
  const from = action ? [action] : [];
  const usePlan = () => {
    const { data, error, stale } = use(apiPath(namespace, "invocations", run.name, "retry-plan"), { from: JSON.stringify(from) }, 0);
    return stale ? {} : { data, error };
  };
  openDialog({
    title: action ? `Retry ${run.name} from ${action}` : `Retry ${run.name}`,
    action: () => usePlan().data && "Retry",
    content: () => loaded(usePlan(), plan),
    async submit() {
      const { invocation } = await post(apiPath(namespace, "invocations", run.name, "retry"), { from });
      location.hash = link([namespace, "invocations", invocation]);
    },
  });
}

function plan({ runs, kept, warnings }) {
  return [
    runs.length > 0 && [
      h("p", {}, `A new invocation runs ${count(runs.length, "action")}:`),
      h("ul.plan", { "aria-label": "Actions that will run", tabindex: 0 },
        runs.slice(0, LISTED).map(({ name, why }) => h("li", {}, h("b", {}, name), h("span.muted", {}, why))),
        runs.length > LISTED && h("li.muted", {}, `And ${(runs.length - LISTED).toLocaleString()} more; headrace retry --dry-run lists them all.`)),
    ],
    h("p", {}, kept),
    warnings.map((it) => notice("warn", null, sentence(it))),
  ];
}
