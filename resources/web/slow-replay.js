// Keeps a live match's last moments, and plays them again slowly. They are kept in the page, since
// the match's process may exit as soon as it has sent the result.

import { interpolateMarks } from "./interpolation.js";

/** @typedef {import("./live-updates.js").Update<import("./live.js").State>} Update */

/** How many seconds of play are shown again. */
const REPLAYED_SECONDS = 2;
export const SLOW_SPEED = 0.35;
/** With fewer updates than this there is no motion to show. */
const MIN_UPDATES = 4;

const nextFrame = () => new Promise(requestAnimationFrame);

export class SlowReplay {
  /** @type {Update[]} */
  #updates = [];

  get isPlayable() {
    return this.#updates.length >= MIN_UPDATES;
  }

  clear() {
    this.#updates = [];
  }

  /**
   * Keeps one update for each tick. Pictures are kept as JPEGs, which take far less memory.
   * @param {Update} update
   */
  record(update) {
    const { tick, tick_length, scene } = update.state;
    if (!scene) return;
    const earliest = tick - REPLAYED_SECONDS / tick_length;
    const kept = this.#updates.filter(({ state }) => state.tick >= earliest && state.tick < tick);
    this.#updates = [...kept, { ...update, pictures: [] }];
  }

  /**
   * Passes each frame of the replay to `show`, until its end or until `signal` aborts it.
   * @type {(show: (update: Update) => void, signal: AbortSignal) => Promise<void>}
   */
  async play(show, signal) {
    const updates = this.#updates;
    const { tick: firstTick, tick_length } = updates[0].state;
    const began = performance.now();
    /** @type {{ index: number, picture: ImageBitmap | null }} */
    let decoded = { index: -1, picture: null };
    while (decoded.index < updates.length - 1) {
      const seconds = ((performance.now() - began) / 1000) * SLOW_SPEED;
      // The first frame is always the earliest, so that every later event counts as new.
      const tick = firstTick + (decoded.index < 0 ? 0 : seconds / tick_length);
      const index = updates.filter(({ state }) => state.tick <= tick).length - 1;
      const update = updates[index];
      if (index !== decoded.index) {
        const [jpeg] = update.jpegs;
        decoded = { index, picture: jpeg && (await createImageBitmap(jpeg).catch(() => null)) };
      }
      if (signal.aborted) return;
      // An overlay must stay with its camera's picture, so only the drawn field is interpolated.
      const state = decoded.picture ? update.state : stateAt(tick, update, updates[index + 1]);
      show({ ...update, state, pictures: [decoded.picture] });
      await nextFrame();
    }
  }
}

/** @type {(tick: number, before: Update, after: Update | undefined) => Update["state"]} */
function stateAt(tick, { state }, after) {
  const next = after?.state.scene;
  // Marks pair up by index, which is wrong if one has come or gone.
  if (!state.scene || !next || next.marks.length !== state.scene.marks.length) return state;
  const fraction = (tick - state.tick) / (after.state.tick - state.tick);
  const marks = interpolateMarks(state.scene.marks, next.marks, fraction);
  return { ...state, scene: { ...state.scene, marks } };
}
