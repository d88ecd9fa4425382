// The finals: a knockout's bracket, or a round robin's table.

import { counted, make, table } from "./dom.js";

/** @typedef {{ id: number, winner: number | null, scores: number[], is_overruled: boolean }} Leg */
/** @typedef {{ entrants: (number | null)[], is_bye: boolean, legs: (Leg | null)[], winner: number | null, decided_by: string | null }} Tie */
/**
 * @typedef {object} Finals
 * @property {"knockout" | "round-robin"} format
 * @property {"sim" | "show" | "arena"} venue
 * @property {{ name: string }[]} entrants
 * @property {Tie[][]} rounds
 * @property {{ entrant: number, points: number, score_difference: number }[]} table
 * @property {number | null} champion
 * @property {number[][]} due
 * @property {number} matches_left
 * @property {number} seconds_left
 * @property {string} tie_break
 */
/** @typedef {((id: number) => void) | null} Watch */

const LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"];

/** @type {(finals: Finals, tie: Tie, watch: Watch) => HTMLElement} */
function drawTie({ entrants, due }, tie, watch) {
  const lines = tie.entrants.map((entrant, side) => {
    const scores = tie.legs.map((leg) => {
      const cell = make(leg && watch ? "button" : "span", leg?.winner === side ? "leg won" : "leg", leg ? `${leg.scores[side]}${leg.is_overruled ? "*" : ""}` : "");
      if (leg && watch) Object.assign(cell, { title: "Watch this match", onclick: () => watch(leg.id) });
      return cell;
    });
    const name = entrant === null ? (tie.is_bye ? "bye" : "") : entrants[entrant].name;
    const standing = entrant === null ? "out" : tie.winner === null ? "" : tie.winner === entrant ? "through" : "out";
    return make("p", standing, make("small", "", entrant === null ? "" : String(entrant + 1)), make("bdi", "name", name), ...scores);
  });
  const isNext = due.length > 0 && due[0].every((entrant) => tie.entrants.includes(entrant));
  const remarks = [
    tie.decided_by === "score" && "on total score",
    tie.decided_by === "ladder" && "on ladder place",
    tie.legs.some((leg) => leg?.is_overruled) && "* overruled",
  ].filter(Boolean);
  return make("div", isNext ? "tie next" : "tie", ...lines, remarks.length > 0 && make("small", "remark", remarks.join(", ")));
}

/** @param {Finals} finals */
export const nextMatch = ({ due, entrants }) => due[0]?.map((entrant) => entrants[entrant].name).join(" against ");

/** @type {(finals: Finals, watch: Watch) => import("./dom.js").Child[]} */
export function drawFinals(finals, watch) {
  const { format, entrants, rounds, champion, matches_left, seconds_left } = finals;
  const column = (/** @type {Tie[]} */ ties, /** @type {number} */ index) => {
    const title = (format === "knockout" && LAST_ROUNDS[rounds.length - 1 - index]) || `Round ${index + 1}`;
    return make("div", "round", make("h3", "", title), make("div", "", ...ties.map((tie) => drawTie(finals, tie, watch))));
  };
  const places = finals.table.map(({ entrant, points, score_difference }, index) => ({
    cells: [String(index + 1), make("span", "name", entrants[entrant].name), String(points), String(score_difference)],
  }));
  const left = `${counted(matches_left, "match", "matches")} left: ${counted(Math.ceil(seconds_left / 60), "minute", "minutes")} at most`;
  return [
    champion === null ? make("h2", "", "Finals ", make("small", "", left)) : make("h2", "champion", make("small", "", "Champion"), entrants[champion].name),
    format === "round-robin" && table(["", "Team", "Points", "Score difference"], places),
    make("div", `rounds ${format}`, ...rounds.map(column)),
    make("p", "aside", finals.tie_break),
  ];
}
