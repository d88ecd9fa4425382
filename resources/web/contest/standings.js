// The ladder's table.

import { counted, make, table, timeOfDay } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {number | null} rank
 * @property {number} team
 * @property {string} name
 * @property {number | null} submission
 * @property {number | null} rating
 * @property {number | null} margin
 * @property {number} wins
 * @property {number} draws
 * @property {number} losses
 * @property {number} forfeits
 * @property {number} left
 */

/** @param {import("./api.js").Contest} contest */
export function ladderState({ is_frozen, freezes, matches_left }) {
  const frozen = is_frozen && `Frozen at ${timeOfDay(freezes ?? 0)}`;
  return [frozen, matches_left > 0 && `${counted(matches_left, "match", "matches")} to play`].filter(Boolean).join(", ");
}

/** @type {(rows: Row[], own: number | null, actions: (row: Row) => import("./dom.js").Child) => import("./dom.js").Child} */
export function standings(rows, own, actions) {
  const line = (/** @type {Row} */ row) => ({
    className: row.team === own ? "own" : row.rank ? "" : "absent",
    cells: [
      String(row.rank ?? ""),
      make("span", "name", row.name),
      row.rating === null ? "" : make("span", "whole", String(row.rating), make("small", "", ` ±${row.margin}`)),
      row.rank ? make("span", "whole", `${row.wins}–${row.draws}–${row.losses}`, row.forfeits > 0 && make("small", "remark", `${row.forfeits} forfeited`)) : "",
      actions(row),
    ],
  });
  return table(["", "Team", "Rating", "Won–drawn–lost", ""], rows.map(line));
}
