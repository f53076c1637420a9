// Links to runs and tables, for every page.

import { h } from "../dom.js";
import { link } from "../router.js";

export const runLink = (namespace, run, query, text = run) => h("a", { href: link([namespace, "invocations", run], query) }, text);

export const tableLink = (namespace, name, connection) => h("a", { href: link([namespace, "tables", name], { connection }) }, name);
