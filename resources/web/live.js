// The spectators' page.

import { follow } from "./feed.js";
import { playIfInvited } from "./keyboard.js";
import { clearedContext, element, write, writeStanding } from "./page.js";
import { paint } from "./painter.js";
import { asLargeAsFits, fit, through } from "./projection.js";

/**
 * @typedef {import("./page.js").Headlines
 *   & { scene: { size: import("./projection.js").Size, marks: import("./painter.js").Mark[] } }} State
 */

const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
/** A phone is better served by the drawn field, and so is the hall's network. */
let wantsCamera = Math.min(innerWidth, innerHeight) > 500;
/** @type {import("./feed.js").Update<State> | null} */
let shown = null;

function drawField() {
  const context = clearedContext(canvas);
  if (!shown) return;
  const { state: { scene }, pictures: [picture], mesh } = shown;
  if (picture && mesh) {
    const place = fit(picture, canvas);
    context.drawImage(picture, place.left, place.top, place.width, place.height);
    paint(context, scene.marks.filter((mark) => mark.layer === "overlay"), through(mesh, place));
  } else {
    paint(context, scene.marks, asLargeAsFits(scene.size, canvas));
  }
}

/** @param {State} state */
function headline({ is_ready, countdown, tick, result }) {
  if (result ?? countdown) return String(result ?? countdown);
  if (is_ready) return tick === 0 ? "Starting the strategies…" : "";
  // Until then the field shows where everything goes.
  return tick > 0 ? "Paused" : "";
}

/** @param {import("./feed.js").Update<State>} update */
function show(update) {
  const { state, pictures } = (shown = update);
  write(element("mode"), state.mode === "sim" ? "simulator" : "arena");
  document.body.dataset.tick = String(state.tick);
  writeStanding(state);
  write(element("headline"), headline(state));
  element("headline").className = state.countdown && !state.result ? "count" : "";
  write(element("waiting"), state.is_ready || state.tick || state.result ? "" : "Getting ready…");
  element("view").hidden = state.mode === "sim";
  write(element("view"), !wantsCamera ? "Show the camera" : pictures.length ? "Draw the field" : "The camera is taken");
  drawField();
}

function lost() {
  if (shown?.state.result) return;
  element("headline").className = "";
  write(element("headline"), "Not connected to a match. Trying again…");
}

/** A player's address ends with a token, and may show less than a spectator's. */
const seat = location.hash ? `seat/${encodeURIComponent(location.hash.slice(1))}/` : "";
const reconnect = follow(() => seat + (wantsCamera ? "live" : "live/drawn"), show, lost);
element("view").onclick = () => {
  wantsCamera = !wantsCamera;
  reconnect();
};
new ResizeObserver(drawField).observe(canvas);
playIfInvited(element("keys"));
