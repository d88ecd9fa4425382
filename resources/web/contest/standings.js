// Builds the ladder's table of standings.

import { createElement, pluralise, table, teamName, timeOfDay } from "./dom.js";

/**
 * @typedef {object} StandingsRow
 * @property {number | null} rank
 * @property {number} team The team's id.
 * @property {string} name
 * @property {import("../painter.js").Colour} colour
 * @property {number | null} submission The id of the submission that is rated.
 * @property {number | null} rating
 * @property {number | null} margin The rating's margin of error.
 * @property {number} wins
 * @property {number} draws
 * @property {number} losses
 * @property {number} forfeits
 * @property {number} left The number of matches that the team has still to play.
 */

/**
 * Says whether the ladder is frozen, and how many matches it has still to play.
 * @param {import("./api.js").Contest} contest
 */
export function describeLadder({ is_frozen, freezes, matches_left }) {
  const frozen = is_frozen && `Frozen at ${timeOfDay(freezes ?? 0)}`;
  return [frozen, matches_left > 0 && `${pluralise(matches_left, "match", "matches")} to play`]
    .filter(Boolean)
    .join(", ");
}

/** @param {StandingsRow} row */
function drawRank({ rank, rating }) {
  const drawn = createElement("b", "rank", String(rank ?? ""));
  if (rating !== null) drawn.dataset.place = String(rank);
  return drawn;
}

/**
 * Builds the table, with `ownTeam` highlighted. `actions` gives each row's buttons.
 * @type {(rows: StandingsRow[], ownTeam: number | null, actions: (row: StandingsRow) => import("./dom.js").Child) => import("./dom.js").Child}
 */
export function standingsTable(rows, ownTeam, actions) {
  const toRow = (/** @type {StandingsRow} */ row) => ({
    key: row.team,
    className: row.team === ownTeam ? "own" : row.rank ? "" : "absent",
    cells: [
      drawRank(row),
      teamName(row.name, row.colour),
      row.rating === null
        ? ""
        : createElement(
            "span",
            "whole",
            createElement("b", "rating", String(row.rating)),
            createElement("small", "", ` ±${row.margin}`),
          ),
      row.rank
        ? createElement(
            "span",
            "whole",
            `${row.wins}–${row.draws}–${row.losses}`,
            row.forfeits > 0 && createElement("small", "remark", `${row.forfeits} forfeited`),
          )
        : "",
      actions(row),
    ],
  });
  return table(["", "Team", "Rating", "Won–drawn–lost", ""], rows.map(toRow), "listing standings");
}
