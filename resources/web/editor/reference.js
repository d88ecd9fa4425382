// The editor's reference, which lists every name that a strategy can reach from `world`.

import { createElement } from "../contest/dom.js";
import { element } from "../page.js";

/** @typedef {import("./sdk-syntax.js").Member} Member */

/** The names that nearly every strategy begins with are listed first. */
const FIRST_NAMES = /^(me|enemy|drive|swim)$/i;

/**
 * Returns what follows a member's name: its parameters, and its value's type.
 * @param {Member} member
 */
export const signatureOf = ({ parameters, type }) =>
  (parameters ?? "") + (type ? `${parameters === null ? ":" : " →"} ${type}` : "");

/**
 * Shows the names of an SDK. A build without CodeMirror can't read them, and then has none.
 * @param {import("./sdk-parser.js").Sdk | null} sdk
 */
export function showReference(sdk) {
  const tab = /** @type {HTMLElement} */ (element("views").querySelector("[value=reference]"));
  tab.hidden = !sdk;
  if (!sdk) return;
  const search = /** @type {HTMLInputElement} */ (element("reference-search"));
  const sections = [...sdk.types, { name: "Functions", doc: "", members: sdk.functions }];
  const draw = () => {
    const wanted = search.value.trim().toLowerCase();
    const shown = sections.flatMap(({ name, doc, members }) => {
      const found = members.filter((member) =>
        `${name}.${member.name} ${member.doc}`.toLowerCase().includes(wanted),
      );
      found.sort((a, b) => Number(FIRST_NAMES.test(b.name)) - Number(FIRST_NAMES.test(a.name)));
      const entries = found.flatMap((member) => [
        createElement("dt", "", member.name, createElement("span", "", signatureOf(member))),
        createElement("dd", "", member.doc),
      ]);
      return found.length === 0
        ? []
        : [
            createElement("h2", "", name),
            createElement("p", "muted", doc),
            createElement("dl", "", ...entries),
          ];
    });
    const units =
      "Values are in metres, seconds and radians. The origin is the field's lower left corner, and angles run counter-clockwise from +x.";
    element("reference").replaceChildren(
      createElement("p", "muted", shown.length > 0 ? units : "No name has that in it."),
      ...shown,
    );
  };
  search.oninput = draw;
  draw();
}
