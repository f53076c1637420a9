// An ON_CHANGE task: the tables that it follows, and the partitions that it has not brought up to date.

import { h } from "../dom.js";
import { count } from "../format.js";
import { tableLink } from "./links.js";
import { rangeText } from "./task-forms.js";
import { badge, card, empty } from "./widgets.js";

const WHOLE = { running: "A run is under way.", queued: "A change waits for its run.", failed: "The last run did not succeed." };

function listed({ latest, earlier }) {
  return latest.map(rangeText).join(", ") + (earlier > 0 ? `, and ${earlier.toLocaleString()} before` : "");
}

export function followedTables(namespace, { tables }) {
  return card("Tables that it follows", null, h("ul.entries", {}, tables.map((it) => {
    const options = [it.window && `window of ${it.window}`, it.optional && "optional", it.pollInterval && `asked every ${it.pollInterval}`];
    return h("li", {},
      h("div", {},
        it.exists ? tableLink(namespace, it.name, it.connection) : it.name,
        h("small.muted", {}, options.filter(Boolean).join(" · ")),
        it.lacks && h("small", {}, `It lacks ${count(it.lacks.count, "partition")}: ${listed(it.lacks)}`)),
      it.exists === false ? badge("absent") : it.lacks && badge("awaited"));
  })));
}

export function backlog({ changes: { isKnown, partitions, tables }, trigger, stall }) {
  const title = trigger.eachPartition ? "Partitions" : "Changes";
  if (partitions.length) {
    return card(title, null, h("ul.entries", {}, partitions.map((it) => h("li", {},
      trigger.eachPartition ? h("div", {}, count(it.count, "partition"), h("small.muted", {}, listed(it))) : WHOLE[it.state],
      badge(it.state)))));
  }
  if (!isKnown || stall) return card(title, null, empty("Not known", stall ? "The task is stalled." : "Its tables have not been read yet."));
  const lacking = tables.filter((it) => it.lacks || (it.exists === false && !it.optional)).map((it) => it.name);
  return card(title, null, lacking.length
    ? empty("Waiting", `It waits for ${lacking.join(" and ")}.`)
    : empty("Up to date", "Each change that it has seen has had its run."));
}
