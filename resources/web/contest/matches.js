// Lists of matches, and their replays.

import { ask, askForFile } from "./api.js";
import { button, buttons, make, save, table, timeOfDay } from "./dom.js";

/** @typedef {{ score: number, verdict: string, detail?: string }} Side */
/**
 * @typedef {object} Match
 * @property {number} id
 * @property {"ladder" | "final" | "challenge" | "practice"} kind
 * @property {"waiting" | "played" | "spoiled" | "cancelled" | "void"} state
 * @property {number} time
 * @property {string[]} names
 * @property {number | null} winner
 * @property {string | null} ruling
 * @property {{ teams: Side[] } | null} report
 * @property {boolean} has_replay
 */

/** @param {number} id */
export async function watch(id) {
  // A tab that is opened after the wait would be blocked.
  const tab = window.open();
  try {
    (tab ?? window).location.href = new URL((await ask(`/matches/${id}/watch`, {})).url, location.href).href;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

/** @param {Match} match */
function result({ state, kind, names, winner, ruling, report }) {
  if (!report || state !== "played") return make("span", "aside", state === "waiting" && kind === "practice" ? "waits for the arena" : state === "void" ? "void: no longer in the bracket" : state);
  const failures = report.teams.flatMap(({ verdict, detail }, seat) => (verdict === "ok" ? [] : [`${names[seat]}: ${verdict}, ${detail}`]));
  const remarks = [...failures, ...(ruling ? [`Overruled: ${ruling}`] : [])].map((remark) => make("small", "remark", remark));
  const scores = make("small", "whole", ` ${report.teams.map((side) => side.score).join(" : ")}`);
  return make("span", "name", ...(winner === null ? ["A draw"] : [make("bdi", "", names[winner]), " wins"]), scores, ...remarks);
}

/** @type {(matches: Match[], actions: (match: Match) => import("./dom.js").Child[]) => import("./dom.js").Child} */
export function matchList(matches, actions) {
  const line = (/** @type {Match} */ match) => {
    const download = async () => save(await askForFile(`/matches/${match.id}/replay`), `match-${match.id}.mcap`);
    const replay = match.has_replay ? [button("Watch", () => watch(match.id)), button("Save", download)] : [];
    return { cells: [timeOfDay(match.time), make("span", "name", make("bdi", "", match.names[0]), " – ", make("bdi", "", match.names[1])), result(match), buttons(...replay, ...actions(match))] };
  };
  return table(["Time", "Match", "Result", ""], matches.map(line));
}
