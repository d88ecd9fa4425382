// Builds the tables of matches, with buttons that open and save their replays.

import { callApi, fetchFile } from "./api.js";
import {
  button,
  buttonRow,
  createElement,
  saveFile,
  table,
  teamName,
  timeOfDay,
  withColour,
} from "./dom.js";
import { openMatchDetails } from "./match-details.js";

/**
 * @typedef {object} TeamResult
 * @property {number} score
 * @property {string} verdict
 * @property {string} [detail]
 * @property {Record<string, number>} stats
 * @property {number} [cpu_ms] The average CPU time of a move, which only its own team sees.
 */
/**
 * @typedef {object} Match
 * @property {number} id
 * @property {"ladder" | "final" | "challenge" | "practice"} kind
 * @property {"waiting" | "played" | "spoiled" | "cancelled" | "void"} state
 * @property {number} time
 * @property {number} seed
 * @property {string[]} names
 * @property {import("../painter.js").Colour[]} colours The colour that each seat wears.
 * @property {number | null} winner The winner's index in `names`, or null if there is none.
 * @property {string | null} ruling The organiser's reason for overruling the result, if they did.
 * @property {{ teams: TeamResult[], seconds: number, digest: string } | null} report
 * @property {boolean} has_replay
 */

/**
 * Opens a match's replay in a new tab.
 * @param {number} id
 */
export async function openReplay(id) {
  // Open the tab first, because a pop-up blocker would stop it after the request.
  const tab = window.open();
  try {
    (tab ?? window).location.href = new URL(
      (await callApi(`/matches/${id}/watch`, {})).url,
      location.href,
    ).href;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

/** @param {Match} match */
function resultCell({ state, kind, names, colours, winner, ruling, report }) {
  if (!report || state !== "played") {
    if (state === "waiting" && kind === "practice") {
      return createElement("span", "aside", "waits for the arena");
    }
    if (state === "spoiled" && !report) {
      return createElement("span", "aside", "spoiled: the referee failed");
    }
    return createElement(
      "span",
      "aside",
      state === "void" ? "void: no longer in the bracket" : state,
    );
  }
  const failures = report.teams.flatMap(({ verdict, detail }, seat) =>
    verdict === "ok" ? [] : [`${names[seat]}: ${verdict}, ${detail}`],
  );
  const remarks = [...failures, ...(ruling ? [`Overruled: ${ruling}`] : [])].map((remark) =>
    createElement("small", "remark", remark),
  );
  const outcome =
    winner === null ? ["A draw"] : [teamName(names[winner], colours[winner]), " wins"];
  return createElement("span", "name", ...outcome, ...remarks);
}

/**
 * Draws a match's two names in their colours, each with its score.
 * @param {Match} match
 */
function sidesCell({ state, names, colours, winner, report }) {
  const sides = names.flatMap((name, seat) => [
    createElement(
      "span",
      state === "played" && winner === seat ? "winner" : "",
      teamName(name, colours[seat]),
    ),
    withColour(
      createElement("b", "score", String(report?.teams[seat]?.score ?? "")),
      colours[seat],
    ),
  ]);
  return createElement("span", "sides", ...sides);
}

/** @param {Match} match */
const watchButton = ({ id, has_replay }) => has_replay && button("Watch", () => openReplay(id));

/**
 * Opens the dialog with a match's statistics, its replay, and how to repeat it.
 * @param {number} id
 */
export function showMatch(id) {
  const save = async () => saveFile(await fetchFile(`/matches/${id}/replay`), `match-${id}.mcap`);
  return openMatchDetails(id, resultCell, (match) => [
    watchButton(match),
    match.has_replay && button("Save the replay", save),
  ]);
}

/**
 * Builds a table of matches. `actions` gives each row's extra buttons.
 * @type {(matches: Match[], actions: (match: Match) => import("./dom.js").Child[]) => import("./dom.js").Child}
 */
export function matchTable(matches, actions) {
  const toRow = (/** @type {Match} */ match) => ({
    key: match.id,
    cells: [
      createElement(
        "span",
        "whole",
        createElement("b", "", String(match.id)),
        createElement("small", "", ` at ${timeOfDay(match.time)}`),
        createElement("small", "remark", `seed ${match.seed}`),
      ),
      sidesCell(match),
      resultCell(match),
      buttonRow(
        watchButton(match),
        match.report && button("Details", () => showMatch(match.id)),
        ...actions(match),
      ),
    ],
  });
  return table(["Match", "Teams", "Result", ""], matches.map(toRow), "listing matches");
}
