// Decides which of a match's events are new, and when their effects may begin.

/**
 * The latest event of one kind from one source. Every update repeats it, and `serial` rises with
 * each new one.
 * @typedef {object} MatchEvent
 * @property {"shot" | "hit" | "kill" | "pickup" | "goal" | "round" | "point"} kind
 * @property {number} source
 * @property {number} serial
 * @property {number | null} team
 * @property {import("./projection.js").Point} at
 */

/** Effects begin at least this far apart, so that the screen never flashes over three times a second. */
export const MIN_FLASH_INTERVAL_MS = 350;
/** The kinds that share a team's score as their serial. */
const SCORES = ["goal", "round", "point"];

/** @param {MatchEvent} event */
const keyOf = ({ kind, source }) => `${SCORES.includes(kind) ? "score" : kind} ${source}`;

/** @param {MatchEvent} event */
export const isMajor = ({ kind }) => ["kill", "goal", "round"].includes(kind);

/** Remembers the events that a page has had. */
export class EventTracker {
  /** @type {Map<string, number> | null} */
  #serials = null;

  /** Forgets everything. What the next update holds then counts as past. */
  reset() {
    this.#serials = null;
  }

  /**
   * Returns those of an update's events that have happened since the last update.
   * @param {MatchEvent[]} events
   */
  takeNew(events) {
    const known = this.#serials;
    const fresh = events.filter((event) => known && event.serial > (known.get(keyOf(event)) ?? 0));
    const serials = (this.#serials ??= new Map());
    events.forEach((event) => serials.set(keyOf(event), event.serial));
    return fresh;
  }
}

/** Spaces effects out. One that comes too soon waits if it is major, and is otherwise dropped. */
export class FlashLimiter {
  #lastAt = -Infinity;
  /** @type {Map<string, MatchEvent>} */
  #waiting = new Map();

  get hasWaiting() {
    return this.#waiting.size > 0;
  }

  reset() {
    this.#waiting.clear();
  }

  /**
   * Returns the events whose effects begin now, which is a time in milliseconds.
   * @type {(events: MatchEvent[], now: number) => MatchEvent[]}
   */
  admit(events, now) {
    if (now - this.#lastAt < MIN_FLASH_INTERVAL_MS) {
      events.filter(isMajor).forEach((event) => this.#waiting.set(keyOf(event), event));
      return [];
    }
    const admitted = [...this.#waiting.values(), ...events];
    this.#waiting.clear();
    if (admitted.length) this.#lastAt = now;
    return admitted;
  }
}
