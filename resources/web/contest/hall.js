// The hall's page: the standings, then the finals, and any match that is called.

import { element, write } from "../page.js";
import { follow } from "./api.js";
import { drawFinals, nextMatch } from "./bracket.js";
import { make, redraw } from "./dom.js";
import { ladderState } from "./standings.js";

/** For which a match's result stays on the screen. */
const LINGER_MS = 6000;
/** The most rows in one column, by the number of columns. */
const COLUMNS = [10, 14, 18, 25, 40];

let lastCalledAt = -Infinity;

/** @param {import("./api.js").Contest["called"]} called */
function showMatch(called) {
  if (called?.port) lastCalledAt = performance.now();
  const isShown = performance.now() - lastCalledAt < LINGER_MS;
  element("match").hidden = !isShown;
  if (called?.port || !isShown) {
    const src = called?.port ? `http://${location.hostname}:${called.port}/` : null;
    redraw(element("match"), src, () => [src && Object.assign(make("iframe", ""), { src, title: "The match" })]);
  }
  return isShown;
}

/** @param {import("./standings.js").Row[]} rows */
function showRanks(rows) {
  const columns = COLUMNS.findIndex((most, index) => rows.length <= most * (index + 1)) + 1;
  element("ranks").style.setProperty("--rows", String(Math.max(Math.ceil(rows.length / columns), 8)));
  element("ranks").style.setProperty("--columns", String(columns));
  const line = (/** @type {typeof rows[number]} */ { rank, name, rating }) =>
    make("li", rank === null ? "absent" : rank <= 3 && rating !== null ? "top" : "", make("b", "", String(rank ?? "")), make("bdi", "name", name), make("b", "", String(rating ?? "")));
  redraw(element("ranks"), rows, () => rows.map(line));
}

follow("", (contest) => {
  const { finals, called, url } = contest;
  const isMatchShown = showMatch(called);
  element("finals").hidden = isMatchShown || !finals;
  element("ranks").hidden = isMatchShown || finals !== null;
  redraw(element("finals"), finals, () => (finals ? drawFinals(finals, null) : []));
  if (finals) element("finals").style.setProperty("--ties", String(finals.format === "knockout" ? finals.rounds[0].length : finals.entrants.length / 2));
  // Teams that have yet to submit give way to the names of those that have.
  const ranked = contest.standings.filter((row) => row.rank !== null);
  showRanks(ranked.length > 0 && contest.standings.length > COLUMNS[0] ? ranked : contest.standings);
  const next = finals && nextMatch(finals);
  write(element("mode"), called?.kind === "practice" ? "practice" : "");
  write(element("address"), called ? `Now: ${called.names.join(" against ")}` : next ? `Next: ${next}` : url);
  write(element("ladder-state"), finals ? "" : ladderState(contest));
});
