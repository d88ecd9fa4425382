// The words over the field that the live and replay pages share: the headline and the result.

import { element, setText, showTeamColour } from "./page.js";

/** How a result with no winner begins. */
const NO_WINNER = /^(A draw|Interrupted|Finished|Not finished)/;

/**
 * Shows large text over the field, or none if it is empty.
 * @param {string} text
 * @param {"" | "count" | "edge"} [style]
 */
export function showHeadline(text, style = "") {
  element("headline").className = style;
  setText(element("headline"), text);
}

/**
 * Shows the result as a banner in the winner's colour.
 * @type {(result: string, winner: import("./page.js").Team | undefined) => void}
 */
export function showResult(result, winner) {
  const headline = element("headline");
  if (headline.className === "result" && headline.textContent === result) return;
  const won = winner && `${winner.name} wins`;
  const verdict = won && result.startsWith(won) ? won : (result.match(NO_WINNER)?.[0] ?? result);
  headline.className = "result";
  showTeamColour(headline, winner);
  headline.replaceChildren(
    Object.assign(document.createElement("span"), { className: "verdict", textContent: verdict }),
    Object.assign(document.createElement("span"), { textContent: result.slice(verdict.length) }),
  );
}
