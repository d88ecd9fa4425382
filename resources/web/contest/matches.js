// Builds the tables of matches, with buttons that open and save their replays.

import { callApi, fetchFile } from "./api.js";
import { button, buttonRow, createElement, saveFile, table, timeOfDay } from "./dom.js";

/** @typedef {{ score: number, verdict: string, detail?: string }} TeamResult */
/**
 * @typedef {object} Match
 * @property {number} id
 * @property {"ladder" | "final" | "challenge" | "practice"} kind
 * @property {"waiting" | "played" | "spoiled" | "cancelled" | "void"} state
 * @property {number} time
 * @property {string[]} names
 * @property {number | null} winner The winner's index in `names`, or null if there is none.
 * @property {string | null} ruling The organiser's reason for overruling the result, if they did.
 * @property {{ teams: TeamResult[] } | null} report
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
function resultCell({ state, kind, names, winner, ruling, report }) {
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
  const scores = createElement(
    "small",
    "whole",
    ` ${report.teams.map((side) => side.score).join(" : ")}`,
  );
  return createElement(
    "span",
    "name",
    ...(winner === null ? ["A draw"] : [createElement("bdi", "", names[winner]), " wins"]),
    scores,
    ...remarks,
  );
}

/**
 * Builds a table of matches. `actions` gives each row's extra buttons.
 * @type {(matches: Match[], actions: (match: Match) => import("./dom.js").Child[]) => import("./dom.js").Child}
 */
export function matchTable(matches, actions) {
  const toRow = (/** @type {Match} */ match) => {
    const download = async () =>
      saveFile(await fetchFile(`/matches/${match.id}/replay`), `match-${match.id}.mcap`);
    const replayButtons = match.has_replay
      ? [button("Watch", () => openReplay(match.id)), button("Save", download)]
      : [];
    return {
      cells: [
        timeOfDay(match.time),
        createElement(
          "span",
          "name",
          createElement("bdi", "", match.names[0]),
          " – ",
          createElement("bdi", "", match.names[1]),
        ),
        resultCell(match),
        buttonRow(...replayButtons, ...actions(match)),
      ],
    };
  };
  return table(["Time", "Match", "Result", ""], matches.map(toRow));
}
