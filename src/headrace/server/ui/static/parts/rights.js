// What the caller may do. A control is offered only to someone who could use it.

import { apiPath, use } from "../api.js";
import { current } from "../router.js";

const GRANTED_BY_NAME = ["tasks", "invocations", "pipelines"];

function shownName() {
  const { kind, name } = current();
  return GRANTED_BY_NAME.includes(kind) ? name : null;
}

/** The resource behind may(), for a view that must tell "not yet known" from "no". */
export function useRights(namespace, name = shownName()) {
  return use(apiPath(namespace, "rights", ...(name ? [name] : [])), {}, 60);
}

/**
 * True only once the caller is known to be allowed. `what` is run, backfill, cancel, retry, reprocess, logs, sql
 * or rollback. A role can be for one task, run or pipeline: `name` is by default the one that the page shows.
 */
export function may(namespace, what, name = shownName()) {
  return useRights(namespace, name).data?.[what] === true;
}
