// The end of a match on the live page: the result, the slow replay, and then the result again.

import { element, prefersReducedMotion } from "./page.js";
import { SLOW_SPEED } from "./slow-replay.js";

/** How long the result is shown before the slow replay, and after it. */
const FIRST_RESULT_MS = 3500;
const LAST_RESULT_MS = 3000;
/** How long the slow replay's last frame stays, so that its effects can play out. */
const LAST_FRAME_MS = 1500;

/**
 * Waits for `milliseconds`, or until `signal` aborts the wait.
 * @type {(milliseconds: number, signal: AbortSignal) => Promise<void>}
 */
const sleep = (milliseconds, signal) =>
  new Promise((resolve) => {
    setTimeout(resolve, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", () => resolve());
  });

/** @param {boolean} isSlowed */
export function showSlowBadge(isSlowed) {
  document.body.classList.toggle("slowed", isSlowed);
  element("slow").hidden = !isSlowed;
}

/**
 * Plays the finale, which `signal` cancels.
 * @param {object} parts
 * @param {import("./slow-replay.js").Update} parts.last The update that holds the result.
 * @param {import("./slow-replay.js").SlowReplay} parts.slowReplay
 * @param {import("./effects.js").Effects} parts.effects
 * @param {(update: import("./slow-replay.js").Update | null) => void} parts.draw Draws a frame of
 *   the replay, or the newest update again for null.
 * @param {AbortSignal} signal
 */
export async function playFinale({ last, slowReplay, effects, draw }, signal) {
  const { teams, winner, result } = last.state;
  if (winner !== undefined && teams[winner]) effects.celebrate(teams[winner]);
  await sleep(FIRST_RESULT_MS, signal);
  const isWorthIt =
    slowReplay.isPlayable && teams.length && !result?.startsWith("Interrupted after");
  if (isWorthIt && !prefersReducedMotion() && !signal.aborted) {
    const skipped = new AbortController();
    signal.addEventListener("abort", () => skipped.abort());
    element("skip").onclick = () => skipped.abort();
    effects.reset();
    showSlowBadge(true);
    await slowReplay.play((update) => {
      draw(update);
      effects.show(update.state.events ?? [], teams, SLOW_SPEED);
    }, skipped.signal);
    await sleep(LAST_FRAME_MS, skipped.signal);
    if (signal.aborted) return;
    effects.reset();
    showSlowBadge(false);
    draw(null);
  }
  await sleep(LAST_RESULT_MS, signal);
}
