// Shows a called match in the hall: its introduction, and then its live page, which the match's own
// process serves on another port. The two pages talk by `postMessage`.

import { element } from "../page.js";
import { drawVersus } from "./bracket.js";
import { createElement } from "./dom.js";
import { introduceCalledMatch } from "./finals.js";

/** How long an arena's match is introduced. Its page then shows where the robots must go. */
const ARENA_INTRODUCTION_MS = 4500;
/** A simulated match waits for its introduction, which ends as play begins, or else after this. */
const INTRODUCTION_LIMIT_MS = 20_000;
/** A match that was called longer ago than this gets no introduction, since it may be under way. */
const LATE_MS = 15_000;
/** How long the live page may take over its slow replay, once the match's process has gone. */
const ENDING_LIMIT_MS = 30_000;
/** How long the live page of a process that has gone may take to say that the match has ended. */
const SILENCE_LIMIT_MS = 5000;
/** A live page that has said nothing for this long is loaded again. */
const LOAD_LIMIT_MS = 15_000;

/**
 * @typedef {object} ShownMatch
 * @property {number} time When the match was called, which identifies it.
 * @property {boolean} isOnArena
 * @property {string} caption
 * @property {HTMLIFrameElement | null} frame
 * @property {number} loadedAt When the frame began to load.
 * @property {string} stage The live page's last message: "ready", "playing", "ended" or "finished".
 * @property {number | null} goneAt When this page learned that the match's process had gone.
 */

/** @type {ShownMatch | null} */
let shown = null;
let isSoundOn = false;
let introductionTimer = 0;

const sendSound = () =>
  shown?.frame?.contentWindow?.postMessage({ type: "sound", isOn: isSoundOn }, "*");
const endIntroduction = () => (element("introduction").hidden = true);

/**
 * Turns the sound of this match and of later ones on or off.
 * @param {boolean} isOn
 */
export function setMatchSoundOn(isOn) {
  isSoundOn = isOn;
  sendSound();
}

/** @type {(called: import("./api.js").CalledMatch, introduction: import("./finals.js").Introduction, isLate: boolean) => ShownMatch} */
function introduce({ time, is_on_arena }, introduction, isLate) {
  const { title, note, wins, names } = introduction;
  shown?.frame?.remove();
  clearTimeout(introductionTimer);
  element("introduction").hidden = isLate;
  element("introduction").replaceChildren(
    createElement("h2", "", title),
    drawVersus(introduction),
    createElement("p", "", note),
  );
  const leader = names[wins?.indexOf(1) ?? -1];
  const caption = leader === undefined ? title : `${title} · 1 – 0 to ${leader}`;
  const unloaded = { frame: null, loadedAt: 0, stage: "", goneAt: null };
  return { time, isOnArena: is_on_arena, caption, ...unloaded };
}

/**
 * Returns whether the live page has nothing more to show. It plays the end again from its own
 * memory, so it outlives the match's process.
 * @param {ShownMatch} match
 */
function isOver({ stage, goneAt }) {
  if (goneAt === null) return false;
  const limit = stage === "ended" ? ENDING_LIMIT_MS : SILENCE_LIMIT_MS;
  return stage === "finished" || performance.now() - goneAt > limit;
}

/**
 * Follows the called match. Returns its caption while it is on the screen, and otherwise null.
 * @param {import("./api.js").Contest} contest
 */
export function showCalledMatch(contest) {
  const { called, now } = contest;
  const introduction = introduceCalledMatch(contest);
  if (called && introduction && called.time !== shown?.time) {
    shown = introduce(called, introduction, now - called.time > LATE_MS);
  }
  const isSilent = shown?.stage === "" && performance.now() - shown.loadedAt > LOAD_LIMIT_MS;
  if (shown && called?.port && (!shown.frame || isSilent)) {
    if (shown.frame) {
      const note = `The match's page doesn't answer. Is port ${called.port} open in the server's firewall?`;
      element("introduction").lastElementChild?.replaceChildren(note);
    }
    shown.frame?.remove();
    shown.loadedAt = performance.now();
    shown.frame = Object.assign(createElement("iframe", ""), {
      src: `http://${location.hostname}:${called.port}/?hall`,
      title: "The match",
      allow: "autoplay",
    });
    element("match").prepend(shown.frame);
  }
  if (shown && !called) shown.goneAt ??= performance.now();
  if (shown && isOver(shown)) {
    shown.frame?.remove();
    shown = null;
  }
  return shown?.caption ?? null;
}

addEventListener("message", ({ source, data }) => {
  if (!shown?.frame || source !== shown.frame.contentWindow) return;
  shown.stage = data?.type;
  if (shown.stage !== "ready") return void endIntroduction();
  sendSound();
  const duration = shown.isOnArena ? ARENA_INTRODUCTION_MS : INTRODUCTION_LIMIT_MS;
  introductionTimer = setTimeout(endIntroduction, duration);
});
