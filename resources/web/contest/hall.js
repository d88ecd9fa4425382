// The page for the audience's big screen: the ladder, the finals, a called match or the podium.

import { element, setText } from "../page.js";
import { playSound, setSoundOn } from "../sound.js";
import { pollContest } from "./api.js";
import { pluralise } from "./dom.js";
import { fitNewText } from "./fit-text.js";
import { showFinals, showPodium } from "./hall-finals.js";
import { setMatchSoundOn, showCalledMatch } from "./hall-match.js";
import { createRanking, ROWS_PER_PAGE } from "./hall-ranks.js";
import { describeLadder } from "./standings.js";

/** @typedef {import("./api.js").Contest} Contest */

const VIEWS = /** @type {const} */ (["ladder", "finals", "match", "podium"]);

const showRanks = createRanking(element("ranks"), "Won–drawn–lost · Rating");
/** @type {Contest | null} */
let latest = null;

const isPressed = (/** @type {string} */ id) => element(id).ariaPressed === "true";

/** @param {Contest} contest */
function showLadder(contest) {
  const { standings, url } = contest;
  const ranked = standings.filter((row) => row.rank !== null);
  // Once they need more than a column, the teams that haven't submitted are only counted.
  const rows = ranked.length > 0 && standings.length > ROWS_PER_PAGE ? ranked : standings;
  showRanks(
    rows.map(({ team, rank, name, colour, rating, wins, draws, losses }) => ({
      team,
      rank,
      name,
      colour,
      detail: rank === null ? "no strategy yet" : `${wins}–${draws}–${losses}`,
      value: rating,
      share: (wins + draws / 2) / Math.max(wins + draws + losses, 1),
    })),
  );
  const entered = `${ranked.length} of ${pluralise(standings.length, "team", "teams")} on the ladder`;
  setText(element("address"), url.replace(/^http:\/\/|\/$/g, ""));
  setText(element("entered"), entered);
  setText(element("ladder-state"), describeLadder(contest));
  element("ladder").classList.toggle("frozen", contest.is_frozen);
}

/** @param {Contest} contest */
function show(contest) {
  latest = contest;
  const { finals, standings } = contest;
  const caption = showCalledMatch(contest);
  const isDecided = finals !== null && finals.champion !== null;
  /** @type {typeof VIEWS[number]} */
  let view = finals ? "finals" : "ladder";
  if (isDecided && !isPressed("results")) view = "podium";
  if (caption !== null) view = "match";
  if (view === "podium" && element("podium").hidden) playSound("fanfare");
  VIEWS.forEach((id) => (element(id).hidden = id !== view));
  document.body.dataset.view = view;
  element("results").hidden = !isDecided || view === "match";
  setText(
    element("mode"),
    caption ?? (contest.is_frozen ? "Frozen ladder" : finals ? "" : "Ladder"),
  );
  if (view === "ladder") showLadder(contest);
  if (view === "finals" && finals) showFinals(finals);
  if (view === "podium" && finals) showPodium(finals, standings);
  fitNewText();
}

/** @type {(id: string, onToggle: (isOn: boolean) => void) => void} */
function connectToggle(id, onToggle) {
  element(id).onclick = () => {
    element(id).ariaPressed = String(!isPressed(id));
    onToggle(isPressed(id));
  };
}

connectToggle("sound", (isOn) => {
  setSoundOn(isOn);
  setMatchSoundOn(isOn);
});
connectToggle("results", () => latest && show(latest));
element("full-screen").hidden = !document.fullscreenEnabled;
element("full-screen").onclick = () =>
  document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen();
pollContest("", show);
