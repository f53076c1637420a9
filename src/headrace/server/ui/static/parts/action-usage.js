// What an attempt used, against what it asked for.

import { h } from "../dom.js";
import { isOver } from "../format.js";
import { empty } from "./widgets.js";

export function usage(gauges, status) {
  if (gauges.length) return h("dl.gauges", {}, gauges.map(gauge));
  return empty("Not measured", isOver(status.state) ? "No attempt has reported what it used." : "It shows here when the attempt ends.");
}

/** The bar's full width is the request or, if it used more, what it used. A line marks the request. */
function gauge({ label, used, asked, share }) {
  const percent = (part) => `${(100 * part) / Math.max(share, 1)}%`;
  const known = share !== null;
  return h("div", { class: share > 1 ? "warn" : "busy" },
    h("dt", {}, label),
    h("dd", {},
      h("b", {}, used),
      known && h("span.gauge", { "aria-hidden": true }, h("span", { style: `width:${percent(share)}` }), h("i", { style: `left:${percent(1)}` })),
      h("small.muted", {}, asked, known && ` · ${share > 0 && share < 0.01 ? "under 1" : Math.round(share * 100).toLocaleString()}% of the request`)));
}
