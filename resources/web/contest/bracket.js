// Draws the finals: the bracket of a knockout, or the table and the rounds of a round robin.

import { createElement, pluralise, table, teamName, withColour } from "./dom.js";
import { isBetween, roundTitle } from "./finals.js";

/** @typedef {import("./finals.js").Finals} Finals */
/** @typedef {import("./finals.js").Pairing} Pairing */
/** @typedef {((id: number) => void) | null} OnOpen Opens a played match, if the page can. */

/**
 * Draws one side's score in one leg.
 * @type {(pairing: Pairing, side: number, legIndex: number, onOpen: OnOpen) => HTMLElement}
 */
function drawScore({ legs }, side, legIndex, onOpen) {
  const leg = legs[legIndex];
  if (!leg) return createElement("span", "leg");
  const hasWon = leg.winner === side;
  const cell = createElement(
    onOpen ? "button" : "span",
    hasWon ? "leg won" : "leg",
    `${leg.scores[side]}${leg.is_overruled ? "*" : ""}`,
    createElement("span", "visually-hidden", ` in match ${leg.id}${hasWon ? ", won" : ""}`),
  );
  if (onOpen) Object.assign(cell, { title: `Match ${leg.id}`, onclick: () => onOpen(leg.id) });
  cell.dataset.key = `${leg.id} ${side}`;
  return cell;
}

/** @type {(finals: Finals, pairing: Pairing, onOpen: OnOpen) => HTMLElement} */
function drawPairing({ entrants, colours, due, rematches }, pairing, onOpen) {
  const isNext = isBetween(pairing, due[0]);
  const lines = pairing.entrants.map((entrant, side) => {
    if (entrant === null) return !pairing.is_bye && createElement("p", "unknown");
    const { name } = entrants[entrant];
    const hasLost = pairing.winner !== null && pairing.winner !== entrant;
    const line = createElement(
      "p",
      hasLost ? "out" : pairing.winner === null ? "" : "through",
      createElement("small", "", String(entrant + 1)),
      createElement("span", "fit", teamName(name, colours[entrant])),
      ...(pairing.is_bye
        ? [createElement("small", "", "bye")]
        : pairing.legs.map((_, leg) => drawScore(pairing, side, leg, onOpen))),
    );
    return withColour(line, colours[entrant]);
  });
  const remarks = [
    isNext && "next",
    rematches.some((seats) => isBetween(pairing, seats)) && "played again",
    pairing.decided_by === "score" && "on total score",
    pairing.decided_by === "ladder" && "on ladder place",
    pairing.legs.some((leg) => leg?.is_overruled) && "* overruled",
  ].filter(Boolean);
  const tie = createElement(
    "div",
    "tie",
    ...lines,
    remarks.length > 0 && createElement("small", "remark", remarks.join(", ")),
  );
  tie.classList.toggle("next", isNext);
  tie.classList.toggle("bye", pairing.is_bye);
  return createElement("li", pairing.winner === null ? "" : "decided", tie);
}

/**
 * Draws these pairings of a round as one column.
 * @type {(finals: Finals, round: number, pairings: Pairing[], onOpen: OnOpen) => HTMLElement}
 */
export function drawRound(finals, round, pairings, onOpen) {
  const isKnown = pairings.some(({ entrants }) => entrants.some((entrant) => entrant !== null));
  return createElement(
    "div",
    isKnown ? "round" : "round empty",
    createElement("h3", "", roundTitle(finals, round)),
    createElement("ol", "", ...pairings.map((pairing) => drawPairing(finals, pairing, onOpen))),
  );
}

/**
 * Draws the two names of a match in their colours, with the pairing's wins between them.
 * @param {import("./finals.js").Introduction} introduction
 */
export function drawVersus({ names, colours, ranks, wins }) {
  const [first, second] = names.map((name, seat) =>
    withColour(
      createElement(
        "div",
        "plate",
        createElement("span", "fit", createElement("bdi", "name", name)),
        ranks[seat] !== null && createElement("small", "", `No. ${ranks[seat]} on the ladder`),
      ),
      colours[seat],
    ),
  );
  const between = createElement("b", "series", wins ? wins.join(" – ") : "vs");
  return createElement("div", "versus", first, between, second);
}

/**
 * Builds the heading, the rounds and the tie-breaking rule.
 * @type {(finals: Finals, onOpen: OnOpen) => import("./dom.js").Child[]}
 */
export function drawFinals(finals, onOpen) {
  const { format, entrants, champion, matches_left, seconds_left } = finals;
  const tableRows = finals.table.map(({ entrant, points, score_difference }, index) => ({
    cells: [
      createElement("b", "rank", String(index + 1)),
      teamName(entrants[entrant].name, finals.colours[entrant]),
      String(points),
      String(score_difference),
    ],
  }));
  const remaining = `${pluralise(matches_left, "match", "matches")} left: ${pluralise(Math.ceil(seconds_left / 60), "minute", "minutes")} at most`;
  const rounds = createElement(
    "div",
    `rounds ${format}`,
    ...finals.rounds.map((pairings, round) => drawRound(finals, round, pairings, onOpen)),
  );
  // A wide bracket scrolls, which the keyboard can do only once it has the focus.
  Object.assign(rounds, { tabIndex: 0, role: "group", ariaLabel: "The rounds" });
  rounds.dataset.key = "rounds";
  return [
    champion === null
      ? createElement("h2", "", "Finals ", createElement("small", "", remaining))
      : createElement(
          "h2",
          "champion",
          createElement("small", "eyebrow", "Champion"),
          teamName(entrants[champion].name, finals.colours[champion]),
        ),
    format === "round-robin" && table(["", "Team", "Points", "Score difference"], tableRows),
    rounds,
    createElement("p", "aside", finals.tie_break),
  ];
}
