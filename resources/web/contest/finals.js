// What the pages work out from the finals: who plays next, how a pairing stands, and the places.

/** @typedef {import("../painter.js").Colour} Colour */
/** @typedef {{ id: number, winner: number | null, scores: number[], is_overruled: boolean }} Leg */
/**
 * Two finalists who meet in a round. Each of their two matches is a leg, whose winner and scores
 * are indexed like `entrants`. The first entrant has the first seat in the first leg.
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
 * @property {{ name: string, team: number, submission: number }[]} entrants The finalists in the
 *   ladder's order. Other fields give them by index.
 * @property {Colour[]} colours Each finalist's own colour.
 * @property {Pairing[][]} rounds
 * @property {{ entrant: number, points: number, score_difference: number }[]} table
 * @property {number | null} champion
 * @property {number[][]} due The matches that can be played now, as the entrant in each seat.
 * @property {Colour[][]} due_colours What each seat wears in each of them.
 * @property {number[][]} rematches Those of them that were spoiled, and are played again.
 * @property {number} matches_left
 * @property {number} seconds_left
 * @property {string} tie_break The tie-breaking rule, in words.
 */
/**
 * What an announcer would say before a match.
 * @typedef {object} Introduction
 * @property {string} title
 * @property {string[]} names The name in each seat.
 * @property {Colour[]} colours The colour that each seat wears.
 * @property {(number | null)[]} ranks Each seat's rank on the ladder.
 * @property {number[] | null} wins Each seat's wins in this pairing, once it has played a match.
 * @property {string} note
 */

const LAST_ROUND_TITLES = ["Final", "Semi-finals", "Quarter-finals"];

/** @type {(finals: Finals, round: number) => string} */
export function roundTitle({ format, rounds }, round) {
  if (format === "round-robin") return `Round ${round + 1} of ${rounds.length}`;
  return LAST_ROUND_TITLES[rounds.length - 1 - round] ?? `Round of ${2 * rounds[round].length}`;
}

/** @type {(pairing: Pairing, seats: number[] | undefined) => boolean} */
export const isBetween = (pairing, seats) =>
  seats !== undefined && seats.every((entrant) => pairing.entrants.includes(entrant));

/**
 * Returns the round in which two entrants meet, and their pairing's index in it. Without them, that
 * is the last round.
 * @type {(finals: Finals, seats: number[] | undefined) => { round: number, index: number }}
 */
export function locatePairing({ rounds }, seats) {
  const indices = rounds.map((pairings) => pairings.findIndex((tie) => isBetween(tie, seats)));
  const round = indices.findIndex((index) => index >= 0);
  return round < 0 ? { round: rounds.length - 1, index: 0 } : { round, index: indices[round] };
}

/**
 * Introduces the match between these entrants. Returns null if no such match is due.
 * @type {(finals: Finals, seats: number[] | undefined) => Introduction | null}
 */
export function introduceFinal(finals, seats) {
  const { round, index } = locatePairing(finals, seats);
  const pairing = finals.rounds[round][index];
  const colours = finals.due_colours[finals.due.findIndex((due) => String(due) === String(seats))];
  if (!seats || !colours) return null;
  const sides = seats.map((entrant) => pairing.entrants.indexOf(entrant));
  const names = seats.map((entrant) => finals.entrants[entrant].name);
  const leg = sides[0];
  const other = pairing.legs[1 - leg];
  const isRematch = finals.rematches.some(
    ([first, second]) => first === seats[0] && second === seats[1],
  );
  const notes = [
    other && `Match ${2 - leg} ended ${sides.map((side) => other.scores[side]).join(" : ")}`,
    other?.is_overruled && "and was overruled",
  ];
  // One pairing is a semi-final, and its round is the semi-finals.
  const title = roundTitle(finals, round).replace(/finals$/, "final");
  return {
    title: `${title} · Match ${leg + 1} of 2${isRematch ? ", played again" : ""}`,
    names,
    colours,
    ranks: seats.map((entrant) => entrant + 1),
    wins: other && sides.map((side) => Number(other.winner === side)),
    note: notes.filter(Boolean).join(" "),
  };
}

/**
 * Introduces the match that the organiser has called.
 * @type {(contest: import("./api.js").Contest) => Introduction | null}
 */
export function introduceCalledMatch({ called, finals }) {
  if (!called) return null;
  const seats = called.submissions.map((id) =>
    (finals?.entrants ?? []).findIndex(({ submission }) => submission === id),
  );
  const isFinal = called.kind === "final";
  const plain = {
    title: isFinal ? "Finals" : "Practice",
    ranks: [null, null],
    wins: null,
    note: "",
  };
  return {
    ...((isFinal && finals && introduceFinal(finals, seats)) || plain),
    names: called.names,
    colours: called.colours,
  };
}

/**
 * Returns the ranked teams in the order of the exported standings: the finalists by the
 * finals' table, and then the rest by the ladder.
 * @type {(finals: Finals, standings: import("./standings.js").StandingsRow[]) => { name: string, colour: Colour }[]}
 */
export function finalPlaces({ table, entrants, colours }, standings) {
  const rest = standings.filter(
    (row) => row.rank && !entrants.some(({ team }) => team === row.team),
  );
  const finalists = table.map(({ entrant }) => ({
    ...entrants[entrant],
    colour: colours[entrant],
  }));
  return [...finalists, ...rest].map(({ name, colour }) => ({ name, colour }));
}
