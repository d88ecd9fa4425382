// Marks a match's events with effects, callouts and sounds. The effects have a canvas of their own
// over the field's, so they run smoothly however seldom the field is drawn.

import { BURSTS, CONFETTI_SECONDS, paintBurst, paintConfetti, paintStillBurst } from "./bursts.js";
import { EventTracker, FlashLimiter } from "./events.js";
import { clearedContext, element, prefersReducedMotion, showTeamColour } from "./page.js";
import { cssColour } from "./painter.js";
import { playSound } from "./sound.js";

/** @typedef {import("./events.js").MatchEvent} MatchEvent */
/** @typedef {import("./page.js").Team} Team */

/** @type {Record<string, string>} */
const CALLOUTS = { kill: "Robot down", goal: "Goal!", round: "Score!" };
const CALLOUT_MS = 1800;
/** The confetti begins with the result's banner, which stage.css delays. */
const CONFETTI_DELAY_MS = 700;

export class Effects {
  #canvas = /** @type {HTMLCanvasElement} */ (element("effects"));
  #tracker = new EventTracker();
  #limiter = new FlashLimiter();
  /** @type {{ event: MatchEvent, colour: string, since: number }[]} */
  #bursts = [];
  /** @type {{ colour: string, since: number } | null} */
  #confetti = null;
  /** @type {Team[]} */
  #teams = [];
  /** @type {{ project: import("./projection.js").Projection, size: import("./projection.js").Size } | null} */
  #field = null;
  #speed = 1;
  #animationFrame = 0;
  #calloutTimer = 0;

  /**
   * Says how the field has just been drawn.
   * @type {(project: import("./projection.js").Projection, size: import("./projection.js").Size) => void}
   */
  setField(project, size) {
    this.#field = { project, size };
  }

  /** Ends all effects. What the next update holds counts as past, as after a jump in time. */
  reset() {
    this.#tracker.reset();
    this.#limiter.reset();
    this.#bursts = [];
    this.#confetti = null;
    element("callout").replaceChildren();
    clearedContext(this.#canvas);
  }

  /**
   * Shows those of an update's events that are new. A `speed` below 1 slows them down.
   * @type {(events: MatchEvent[], teams: Team[], speed?: number) => void}
   */
  show(events, teams, speed = 1) {
    this.#teams = teams;
    this.#speed = speed;
    const fresh = this.#tracker.takeNew(events);
    fresh.forEach(({ kind }) => playSound(kind, speed));
    const visible = fresh.filter(({ kind }) => kind in BURSTS);
    if (visible.length) this.#animate(visible);
  }

  /**
   * Cheers the winner.
   * @param {Team} team
   */
  celebrate(team) {
    playSound("fanfare");
    if (prefersReducedMotion()) return;
    this.#confetti = {
      colour: cssColour(team.colour),
      since: performance.now() + CONFETTI_DELAY_MS,
    };
    this.#animate([]);
  }

  /** @type {(event: MatchEvent, now: number) => void} */
  #begin(event, now) {
    const team = event.team === null ? undefined : this.#teams[event.team];
    this.#bursts.push({ event, colour: team ? cssColour(team.colour) : "#fff", since: now });
    if (!(event.kind in CALLOUTS)) return;
    const callout = element("callout");
    callout.className = event.kind;
    showTeamColour(callout, team);
    callout.replaceChildren(
      Object.assign(document.createElement("b"), { textContent: CALLOUTS[event.kind] }),
      Object.assign(document.createElement("bdi"), { textContent: team?.name ?? "" }),
    );
    clearTimeout(this.#calloutTimer);
    this.#calloutTimer = setTimeout(() => callout.replaceChildren(), CALLOUT_MS);
  }

  /**
   * Begins the events' effects, paints a frame, and asks for another if anything is left to show.
   * @param {MatchEvent[]} events
   */
  #animate(events) {
    const now = performance.now();
    this.#limiter.admit(events, now).forEach((event) => this.#begin(event, now));
    const context = clearedContext(this.#canvas);
    this.#bursts = this.#bursts.filter(({ event, colour, since }) => {
      const style = BURSTS[event.kind];
      const progress = (((now - since) / 1000) * this.#speed) / style.seconds;
      if (progress >= 1 || !this.#field) return false;
      const { project, size } = this.#field;
      const [from, to] = [project([0, 0]), project([size.width, size.height])];
      const diagonal = Math.hypot(to[0] - from[0], to[1] - from[1]);
      const burst = { style, colour, centre: project(event.at), diagonal };
      if (prefersReducedMotion()) paintStillBurst(context, burst);
      else paintBurst(context, burst, progress);
      return true;
    });
    if (this.#confetti) {
      const progress = (now - this.#confetti.since) / 1000 / CONFETTI_SECONDS;
      if (progress >= 1) this.#confetti = null;
      else if (progress > 0) paintConfetti(context, this.#confetti.colour, progress);
    }
    cancelAnimationFrame(this.#animationFrame);
    if (this.#bursts.length || this.#confetti || this.#limiter.hasWaiting) {
      this.#animationFrame = requestAnimationFrame(() => this.#animate([]));
    }
  }
}
