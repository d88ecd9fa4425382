// The page for the audience's big screen: the standings, then the finals, and any live match.

import { element, setText } from "../page.js";
import { pollContest } from "./api.js";
import { describeNextMatch, drawFinals } from "./bracket.js";
import { createElement, redrawIfChanged } from "./dom.js";
import { describeLadder } from "./standings.js";

/** How long a match's result stays on the screen. */
const RESULT_DISPLAY_MS = 6000;
/** The most rows that a column may have in a layout of one column, of two, and so on. */
const MAX_ROWS_PER_COLUMN = [10, 14, 18, 25, 40];
/** The layout has room for at least this many rows, so that a few teams aren't drawn huge. */
const MIN_ROWS = 8;

let matchLastSeenAt = -Infinity;

/**
 * Embeds the live page of the match in progress. Returns whether a match is on the screen.
 * @param {import("./api.js").Contest["called"]} called
 */
function showMatch(called) {
  if (called?.port) matchLastSeenAt = performance.now();
  const isShown = performance.now() - matchLastSeenAt < RESULT_DISPLAY_MS;
  element("match").hidden = !isShown;
  if (called?.port || !isShown) {
    const src = called?.port ? `http://${location.hostname}:${called.port}/` : null;
    redrawIfChanged(element("match"), src, () => [
      src && Object.assign(createElement("iframe", ""), { src, title: "The match" }),
    ]);
  }
  return isShown;
}

/** @param {import("./standings.js").StandingsRow[]} rows */
function showRanks(rows) {
  const columns =
    MAX_ROWS_PER_COLUMN.findIndex((maxRows, index) => rows.length <= maxRows * (index + 1)) + 1;
  element("ranks").style.setProperty(
    "--rows",
    String(Math.max(Math.ceil(rows.length / columns), MIN_ROWS)),
  );
  element("ranks").style.setProperty("--columns", String(columns));
  const drawRow = (/** @type {typeof rows[number]} */ { rank, name, rating }) =>
    createElement(
      "li",
      rank === null ? "absent" : rank <= 3 && rating !== null ? "top" : "",
      createElement("b", "", String(rank ?? "")),
      createElement("bdi", "name", name),
      createElement("b", "", String(rating ?? "")),
    );
  redrawIfChanged(element("ranks"), rows, () => rows.map(drawRow));
}

pollContest("", (contest) => {
  const { finals, called, url } = contest;
  const isMatchShown = showMatch(called);
  element("finals").hidden = isMatchShown || !finals;
  element("ranks").hidden = isMatchShown || finals !== null;
  redrawIfChanged(element("finals"), finals, () => (finals ? drawFinals(finals, null) : []));
  if (finals) {
    element("finals").style.setProperty(
      "--ties",
      String(finals.format === "knockout" ? finals.rounds[0].length : finals.entrants.length / 2),
    );
  }
  // If the teams don't fit in one column, those that haven't submitted are left out.
  const ranked = contest.standings.filter((row) => row.rank !== null);
  showRanks(
    ranked.length > 0 && contest.standings.length > MAX_ROWS_PER_COLUMN[0]
      ? ranked
      : contest.standings,
  );
  const next = finals && describeNextMatch(finals);
  setText(element("mode"), called?.kind === "practice" ? "practice" : "");
  setText(
    element("address"),
    called ? `Now: ${called.names.join(" against ")}` : next ? `Next: ${next}` : url,
  );
  setText(element("ladder-state"), finals ? "" : describeLadder(contest));
});
