// The part of the organiser's page that shows the errors of a game's referee, and replaces it.

import { element } from "../page.js";
import { callApi } from "./api.js";
import {
  button,
  buttonRow,
  createElement,
  pluralise,
  redrawIfChanged,
  runUserAction,
  saveFile,
} from "./dom.js";

/** @typedef {{ game: string, config: string, profile: string, defaults: string, referee?: string }} Rules */
/** @typedef {{ error: string, matches: number, submissions: number, seed: number | null }} RefereeError */

/** @type {Rules | null} */
let rules = null;
let isInFinals = false;

/** @param {RefereeError} refereeError */
function describe({ error, matches, submissions, seed }) {
  const spoiled = [
    matches > 0 && pluralise(matches, "match", "matches"),
    submissions > 0 && pluralise(submissions, "submission's trial", "submissions' trials"),
  ];
  const last = seed === null ? "" : `, last with seed ${seed}`;
  return [
    createElement("p", "", `This error has spoiled ${spoiled.filter(Boolean).join(" and ")}${last}.`),
    Object.assign(createElement("pre", "", error), { tabIndex: 0 }),
  ];
}

async function replaceReferee() {
  const referee = await picker.files?.[0]?.text();
  // The same file can then be chosen again, once it is mended.
  picker.value = "";
  const question = isInFinals
    ? "The finals that are left will be played with this referee. Go on?"
    : "Another referee begins a new ladder. Go on?";
  if (referee !== undefined && confirm(question)) {
    await callApi("/settings", { rules: { ...rules, referee } });
  }
}

const picker = Object.assign(createElement("input", ""), {
  type: "file",
  accept: ".py",
  hidden: true,
  onchange: () => runUserAction(replaceReferee),
});
const retryButton = button("Try those again", () => callApi("/retry", {}));
element("referee-buttons").append(
  picker,
  buttonRow(
    button("Save its file", () => saveFile(new Blob([rules?.referee ?? ""]), `${rules?.game}.py`)),
    button("Replace it", () => picker.click()),
    retryButton,
  ),
);

/**
 * Shows the referee's section, if the game has a referee.
 * @type {(latest: Rules, errors: RefereeError[], hasFinals: boolean) => void}
 */
export function showReferee(latest, errors, hasFinals) {
  rules = latest;
  isInFinals = hasFinals;
  element("referee").hidden = latest.referee === undefined;
  retryButton.hidden = errors.length === 0;
  redrawIfChanged(element("referee-errors"), errors, () => [
    errors.length > 0 &&
      createElement(
        "p",
        "warning",
        "The referee has failed. No team is blamed, and what it spoiled waits until you replace it.",
      ),
    ...errors.flatMap(describe),
  ]);
}
