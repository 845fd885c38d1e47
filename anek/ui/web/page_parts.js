// What the UI's own pages have in common.

import { el } from "../../report/web/dom.js";
import { address } from "../../report/web/router.js";
import { notice } from "../../report/web/widgets.js";

const PLACE_IN_A_FEATURE = /^([^\s:][^:\n]*\.feature):(\d+)/gim;

export const pageHead = (title, note, ...actions) =>
  el(".page-head", el("", el("h1", title), note && el("p.note", note)), el(".actions", actions));

export const actionButton = (label, onclick, spec = "button") =>
  el(spec, { type: "button", onclick }, label);

// Each file:line in the message opens the editor there.
export function problemNotice(message, ...more) {
  const parts = message.replace(/^error: /gm, "").split(PLACE_IN_A_FEATURE);
  const linked = parts.map((part, index) => {
    if (index % 3 !== 1) return index % 3 ? null : part;
    const line = parts[index + 1];
    return el("a", { href: address(["edit", part], { line }) }, `${part}:${line}`);
  });
  return notice("error", el("p.refusal", linked), more);
}
