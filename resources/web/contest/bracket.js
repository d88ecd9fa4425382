// Draws the finals: the bracket of a knockout, or the table of a round robin.

import { createElement, pluralise, table } from "./dom.js";

/** @typedef {{ id: number, winner: number | null, scores: number[], is_overruled: boolean }} Leg */
/**
 * Two finalists who meet in a round. Each of their matches is a leg.
 * @typedef {object} Pairing
 * @property {(number | null)[]} entrants An entrant is null if it is unknown, or absent in a bye.
 * @property {boolean} is_bye
 * @property {(Leg | null)[]} legs
 * @property {number | null} winner
 * @property {string | null} decided_by
 */
/**
 * @typedef {object} Finals
 * @property {"knockout" | "round-robin"} format
 * @property {"sim" | "show" | "arena"} venue
 * @property {{ name: string }[]} entrants The finalists, which other fields give by index.
 * @property {Pairing[][]} rounds
 * @property {{ entrant: number, points: number, score_difference: number }[]} table
 * @property {number | null} champion
 * @property {number[][]} due The matches that can be played now, as the entrant in each seat.
 * @property {number} matches_left
 * @property {number} seconds_left
 * @property {string} tie_break The tie-breaking rule, in words.
 */
/** @typedef {((id: number) => void) | null} OnWatch Opens a match's replay, if the page can. */

const LAST_ROUND_TITLES = ["Final", "Semi-finals", "Quarter-finals"];

/** @type {(finals: Finals, pairing: Pairing, onWatch: OnWatch) => HTMLElement} */
function drawPairing({ entrants, due }, pairing, onWatch) {
  const lines = pairing.entrants.map((entrant, side) => {
    const scores = pairing.legs.map((leg) => {
      const cell = createElement(
        leg && onWatch ? "button" : "span",
        leg?.winner === side ? "leg won" : "leg",
        leg ? `${leg.scores[side]}${leg.is_overruled ? "*" : ""}` : "",
      );
      if (leg && onWatch) {
        Object.assign(cell, { title: "Watch this match", onclick: () => onWatch(leg.id) });
      }
      return cell;
    });
    const name = entrant === null ? (pairing.is_bye ? "bye" : "") : entrants[entrant].name;
    const outcomeClass =
      entrant === null
        ? "out"
        : pairing.winner === null
          ? ""
          : pairing.winner === entrant
            ? "through"
            : "out";
    return createElement(
      "p",
      outcomeClass,
      createElement("small", "", entrant === null ? "" : String(entrant + 1)),
      createElement("bdi", "name", name),
      ...scores,
    );
  });
  const isNext = due.length > 0 && due[0].every((entrant) => pairing.entrants.includes(entrant));
  const remarks = [
    pairing.decided_by === "score" && "on total score",
    pairing.decided_by === "ladder" && "on ladder place",
    pairing.legs.some((leg) => leg?.is_overruled) && "* overruled",
  ].filter(Boolean);
  return createElement(
    "div",
    isNext ? "tie next" : "tie",
    ...lines,
    remarks.length > 0 && createElement("small", "remark", remarks.join(", ")),
  );
}

/**
 * Returns "A against B" for the next match, or undefined if none is due.
 * @param {Finals} finals
 */
export const describeNextMatch = ({ due, entrants }) =>
  due[0]?.map((entrant) => entrants[entrant].name).join(" against ");

/**
 * Builds the heading, the rounds and the tie-breaking rule.
 * @type {(finals: Finals, onWatch: OnWatch) => import("./dom.js").Child[]}
 */
export function drawFinals(finals, onWatch) {
  const { format, entrants, rounds, champion, matches_left, seconds_left } = finals;
  const drawRound = (/** @type {Pairing[]} */ pairings, /** @type {number} */ index) => {
    const title =
      (format === "knockout" && LAST_ROUND_TITLES[rounds.length - 1 - index]) ||
      `Round ${index + 1}`;
    return createElement(
      "div",
      "round",
      createElement("h3", "", title),
      createElement("div", "", ...pairings.map((pairing) => drawPairing(finals, pairing, onWatch))),
    );
  };
  const tableRows = finals.table.map(({ entrant, points, score_difference }, index) => ({
    cells: [
      String(index + 1),
      createElement("span", "name", entrants[entrant].name),
      String(points),
      String(score_difference),
    ],
  }));
  const remaining = `${pluralise(matches_left, "match", "matches")} left: ${pluralise(Math.ceil(seconds_left / 60), "minute", "minutes")} at most`;
  return [
    champion === null
      ? createElement("h2", "", "Finals ", createElement("small", "", remaining))
      : createElement(
          "h2",
          "champion",
          createElement("small", "", "Champion"),
          entrants[champion].name,
        ),
    format === "round-robin" && table(["", "Team", "Points", "Score difference"], tableRows),
    createElement("div", `rounds ${format}`, ...rounds.map(drawRound)),
    createElement("p", "aside", finals.tie_break),
  ];
}
