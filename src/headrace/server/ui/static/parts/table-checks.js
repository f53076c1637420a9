// A table's checks and assertions, with how each last went.

import { h } from "../dom.js";
import { count, sentence } from "../format.js";
import { runLink } from "./links.js";
import { pill, scrolling, useOf } from "./table-parts.js";
import { card, empty, loaded } from "./widgets.js";

const KINDS = { columns: "Columns", notNull: "Not null", unique: "Unique", condition: "Condition", minRows: "Fewest rows", assertion: "Assertion" };
// In the order in which they are listed.
const RESULTS = { failed: ["Failed", "bad"], warned: ["Warned", "warn"], unknown: ["No result", "idle"], passed: ["Passed", "good"] };

export function checks(subject) {
  return card("Checks", null, loaded(useOf(subject, "checks", {}, 5), ({ checks: all, moreWriters }) => {
    const sorted = Object.keys(RESULTS).flatMap((state) => all.filter((it) => it.state === state));
    return [
      all.length
        ? scrolling("Checks and their results", h("ul.checks", {}, sorted.map((it) => check(subject.namespace, it))), "short")
        : empty("No checks", "A SQL action's ", h("code", {}, "checks"), " and the assertions that depend on it show here."),
      moreWriters > 0 && h("p.foot", {}, `The checks of ${count(moreWriters, "earlier writer")} are left out.`),
    ];
  }));
}

function check(namespace, { kind, subject, state, detail, run, partition, action }) {
  const where = run && [
    detail ? `${sentence(detail)}, in ` : "In ",
    runLink(namespace, run, { action: kind === "assertion" ? subject : action }),
    partition != null && `, for ${partition}`,
  ];
  return h("li", {},
    pill(...RESULTS[state]),
    h("div", {}, `${KINDS[kind]} `, h("code", {}, subject), h("p.muted", {}, where || "No run that is still kept has made this check")));
}
