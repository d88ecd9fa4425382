// The hall's view of the finals: the part of the bracket that matters now, the next pairing, and at
// the end the podium.

import { element } from "../page.js";
import { drawRound, drawVersus } from "./bracket.js";
import { createElement, redrawIfChanged, teamName } from "./dom.js";
import { finalPlaces, introduceFinal, locatePairing } from "./finals.js";
import { createRanking, ROWS_PER_PAGE } from "./hall-ranks.js";

/** @typedef {import("./finals.js").Finals} Finals */

/** The most pairings in a column that can still be read from the back of a hall. */
const MAX_PAIRINGS = 8;
/** A finished round stays on the screen if it has no more pairings than this. */
const MAX_FINISHED_PAIRINGS = 4;
const PODIUM_TITLES = ["Champion", "Second place", "Third place"];
const PLACES_BELOW_PODIUM = 5;
const LEVEL_PLACES_RULE = "Teams that went out in the same round are placed by the ladder.";
const CONFETTI_COUNT = 70;

const showTable = createRanking(element("table"), "Score difference · Points");

/**
 * Draws a knockout from the current round on, with as many earlier rounds as fit. Of a round that
 * is too high, it draws the half in which the next match is.
 * @param {Finals} finals
 */
function drawKnockout(finals) {
  const { rounds } = finals;
  const { round, index } = locatePairing(finals, finals.due[0]);
  const firstRound = Math.min(
    round,
    rounds.findIndex((ties) => ties.length <= MAX_FINISHED_PAIRINGS),
  );
  const height = Math.min(rounds[firstRound].length, MAX_PAIRINGS);
  const part = firstRound === round ? Math.floor(index / height) : 0;
  const columns = rounds.slice(firstRound).flatMap((pairings, depth) => {
    const count = height >> depth;
    const shown = pairings.slice(part * count, (part + 1) * count);
    return count > 0 ? [drawRound(finals, firstRound + depth, shown, null)] : [];
  });
  if (height < rounds[firstRound].length) {
    columns[0].firstElementChild?.append(part === 0 ? ", upper half" : ", lower half");
  }
  return { columns, height };
}

/**
 * Draws a round robin's current round, unless its table needs the whole width.
 * @param {Finals} finals
 */
function drawRoundRobin(finals) {
  const { round } = locatePairing(finals, finals.due[0]);
  const pairings = finals.rounds[round];
  const hasRoom = finals.entrants.length <= ROWS_PER_PAGE;
  return {
    columns: hasRoom ? [drawRound(finals, round, pairings, null)] : [],
    height: pairings.length,
  };
}

/** @param {Finals} finals */
function tableRows({ table, entrants, colours }) {
  const hasBegun = table.some(({ points }) => points > 0);
  return table.map(({ entrant, points, score_difference }, index) => ({
    team: entrants[entrant].team,
    rank: index + 1,
    name: entrants[entrant].name,
    colour: colours[entrant],
    detail: hasBegun ? `${score_difference > 0 ? "+" : ""}${score_difference}` : "",
    value: hasBegun ? points : null,
    share: hasBegun ? points / table[0].points : 0,
  }));
}

/**
 * Shows the bracket or the table, and the next pairing.
 * @param {Finals} finals
 */
export function showFinals(finals) {
  const isKnockout = finals.format === "knockout";
  const bracket = element("bracket");
  redrawIfChanged(bracket, finals, () => {
    const { columns, height } = isKnockout ? drawKnockout(finals) : drawRoundRobin(finals);
    bracket.className = `rounds ${finals.format}`;
    bracket.hidden = columns.length === 0;
    bracket.style.setProperty("--pairings", String(height));
    return columns;
  });
  const next = introduceFinal(finals, finals.due[0]);
  redrawIfChanged(element("next"), next, () =>
    next
      ? [
          createElement("h2", "", createElement("span", "badge live", "Next"), next.title),
          drawVersus({ ...next, ranks: [null, null] }),
        ]
      : [],
  );
  element("table").hidden = isKnockout;
  if (!isKnockout) showTable(tableRows(finals));
}

function drawConfetti() {
  const pieces = Array.from({ length: CONFETTI_COUNT }, () => {
    const piece = createElement("span", "");
    for (const name of ["--across", "--delay", "--speed"]) {
      piece.style.setProperty(name, String(Math.random()));
    }
    return piece;
  });
  return createElement("div", "confetti", ...pieces);
}

/** @type {(finals: Finals, standings: import("./standings.js").StandingsRow[]) => void} */
export function showPodium(finals, standings) {
  const places = finalPlaces(finals, standings).slice(
    0,
    PODIUM_TITLES.length + PLACES_BELOW_PODIUM,
  );
  const hasLevelPlaces =
    finals.format === "knockout" && finals.entrants.length > PODIUM_TITLES.length;
  redrawIfChanged(element("podium"), [places, hasLevelPlaces], () => {
    const items = places.map(({ name, colour }, index) => {
      const item = createElement(
        "li",
        index === 0 ? "champion" : "",
        createElement("span", "fit", teamName(name, colour)),
        createElement(
          "p",
          "step",
          createElement("b", "", String(index + 1)),
          index < PODIUM_TITLES.length && createElement("span", "", PODIUM_TITLES[index]),
        ),
      );
      item.dataset.place = String(index + 1);
      return item;
    });
    return [
      drawConfetti(),
      createElement("ol", "medals", ...items.slice(0, PODIUM_TITLES.length)),
      createElement("ol", "runners-up", ...items.slice(PODIUM_TITLES.length)),
      createElement("p", "aside", hasLevelPlaces ? LEVEL_PLACES_RULE : ""),
    ];
  });
}
