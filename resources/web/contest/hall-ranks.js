// The hall's ranking. The leaders stay on the screen, and the rest take turns beside them, so that
// the type stays large however many teams there are.

import { createElement, redrawIfChanged, teamName } from "./dom.js";

/**
 * @typedef {object} RankedTeam
 * @property {number} team The team's id.
 * @property {number | null} rank
 * @property {string} name
 * @property {import("../painter.js").Colour} colour
 * @property {string} detail
 * @property {number | null} value What the rank is based on, or null before the team's first match.
 * @property {number} share The length of the row's bar, from 0 to 1.
 */

export const ROWS_PER_PAGE = 10;
/** A column has room for at least this many rows, so that a few teams aren't drawn huge. */
const MIN_ROWS = 4;
const PAGE_MS = 8000;
/** How long an arrow says that a team has changed its rank. */
const ARROW_MS = 30_000;
const SLIDE_MS = 700;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {(row: RankedTeam, climb: number) => HTMLElement} */
function drawRow({ team, rank, name, colour, detail, value, share }, climb) {
  const arrow = climb === 0 ? "" : `${climb > 0 ? "▲" : "▼"}${Math.abs(climb)}`;
  const item = createElement(
    "li",
    rank === null ? "absent" : "",
    createElement("b", "rank", String(rank ?? "")),
    createElement("span", "fit", teamName(name, colour)),
    createElement("small", climb > 0 ? "up" : "down", arrow),
    createElement("small", "", detail),
    createElement("b", "rating", String(value ?? "")),
  );
  item.dataset.key = String(team);
  if (value !== null) item.dataset.place = String(rank);
  item.style.setProperty("--share", `${share * 100}%`);
  return item;
}

/**
 * Runs `redraw`, and slides each row from where it was to where it then is.
 * @type {(board: HTMLElement, redraw: () => void) => void}
 */
function slideRows(board, redraw) {
  const rows = () => [...board.querySelectorAll("li")];
  const before = new Map(rows().map((row) => [row.dataset.key, [row.offsetLeft, row.offsetTop]]));
  redraw();
  if (reducedMotion.matches) return;
  for (const row of rows()) {
    const [left, top] = before.get(row.dataset.key) ?? [];
    if (left === row.offsetLeft && top === row.offsetTop) continue;
    const start =
      left === undefined
        ? { opacity: 0 }
        : { translate: `${left - row.offsetLeft}px ${top - row.offsetTop}px` };
    row.animate({ ...start, offset: 0 }, { duration: SLIDE_MS, easing: "ease-in-out" });
  }
}

/**
 * Returns a function that shows a ranking in `board`, and must be called every second or so.
 * `legend` names the rows' detail and value.
 * @type {(board: HTMLElement, legend: string) => (rows: RankedTeam[]) => void}
 */
export function createRanking(board, legend) {
  /** @type {Map<number, { rank: number | null, climb: number, time: number }>} */
  const moves = new Map();
  /** @param {RankedTeam} row */
  const recentClimb = ({ team, rank: shownRank, value }) => {
    const time = performance.now();
    const rank = value === null ? null : shownRank;
    let move = moves.get(team) ?? { rank, climb: 0, time };
    if (move.rank !== rank) move = { rank, climb: move.rank && rank ? move.rank - rank : 0, time };
    moves.set(team, move);
    return time - move.time < ARROW_MS ? move.climb : 0;
  };
  return (rows) => {
    const entries = rows.map((row) => ({ row, climb: recentClimb(row) }));
    const laterPages = Math.ceil(rows.length / ROWS_PER_PAGE) - 1;
    const turn = 1 + (Math.floor(performance.now() / PAGE_MS) % laterPages);
    const columns = (laterPages > 0 ? [0, turn] : [0]).map((page) => {
      const first = page * ROWS_PER_PAGE;
      const shown = entries.slice(first, first + ROWS_PER_PAGE);
      const range = `${first + 1}–${first + shown.length} of ${rows.length}`;
      return { title: laterPages > 0 ? `Teams ${range}` : "", shown };
    });
    const draw = () =>
      columns.map(({ title, shown }) =>
        createElement(
          "div",
          "",
          createElement("p", "eyebrow", createElement("span", "", title), legend),
          createElement("ol", "", ...shown.map(({ row, climb }) => drawRow(row, climb))),
        ),
      );
    const rowCount = Math.max(MIN_ROWS, Math.min(rows.length, ROWS_PER_PAGE));
    board.style.setProperty("--rows", String(rowCount));
    slideRows(board, () => redrawIfChanged(board, columns, draw));
  };
}
