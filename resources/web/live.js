// The spectators' page.

import { between, JERKY } from "./between.js";
import { follow, WHOLE_FIELD } from "./feed.js";
import { playIfInvited } from "./keyboard.js";
import { clearedContext, element, write, writeStanding } from "./page.js";
import { paint } from "./painter.js";
import { asLargeAsFits, fit, through } from "./projection.js";
import { workbench } from "./workbench.js";

/**
 * @typedef {import("./page.js").Headlines
 *   & { scene: { size: import("./projection.js").Size, marks: import("./painter.js").Mark[] } | null }
 *   & { workbench?: import("./workbench.js").Readings }} State
 */

const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
/** A phone is better served by the drawn field, and so is the hall's network. */
let wantsCamera = Math.min(innerWidth, innerHeight) > 500;
/** @type {import("./feed.js").Update<State> | null} */
let shown = null;
/** @type {{ marks: import("./painter.js").Mark[], since: number } | null} The tick before, while it glides into this one. */
let leaving = null;
let frame = 0;
const showReadings = workbench(canvas, () => asLargeAsFits(shown?.state.scene?.size ?? canvas, canvas));

function drawField() {
  const context = clearedContext(canvas);
  if (!shown) return;
  const { state: { scene }, pictures: [picture], mesh } = shown;
  if (!scene) return;
  if (picture && mesh) {
    const place = fit(picture, canvas);
    context.drawImage(picture, place.left, place.top, place.width, place.height);
    paint(context, scene.marks.filter((mark) => mark.layer === "overlay"), through(mesh, place));
  } else {
    const share = leaving ? (performance.now() - leaving.since) / 1000 / shown.state.tick_length : 1;
    paint(context, leaving && share < 1 ? between(leaving.marks, scene.marks, share) : scene.marks, asLargeAsFits(scene.size, canvas));
    cancelAnimationFrame(frame);
    if (share < 1) frame = requestAnimationFrame(drawField);
  }
}

/** @param {State} state */
function headline({ is_ready, countdown, tick, result, workbench, scene }) {
  if (!scene && !result) return "This game has fog. To watch it, ask for the whole address after “Watch at”.";
  if (result ?? countdown) return String(result ?? countdown);
  if (is_ready) return tick === 0 && !workbench?.is_paused ? "Starting the strategies…" : "";
  // Until then the field shows where everything goes.
  return tick > 0 ? "Paused" : "";
}

/** @param {import("./feed.js").Update<State>} update */
function show(update) {
  const [before, { state, pictures }] = [shown?.state, (shown = update)];
  const glides = state.tick_length > JERKY && before?.tick === state.tick - 1;
  leaving = glides && before.scene ? { marks: before.scene.marks, since: performance.now() } : null;
  write(element("mode"), state.mode === "sim" ? "simulator" : "arena");
  document.body.dataset.tick = String(state.tick);
  writeStanding(state);
  write(element("headline"), headline(state));
  element("headline").className = state.countdown && !state.result ? "count" : "";
  write(element("waiting"), state.is_ready || state.tick || state.result ? "" : "Getting ready…");
  showReadings(state.workbench, state.result !== null);
  element("view").hidden = state.mode === "sim" || !state.scene;
  write(element("view"), !wantsCamera ? "Show the camera" : pictures.length ? "Draw the field" : "The camera is taken");
  drawField();
}

function lost() {
  if (shown?.state.result) return;
  element("headline").className = "";
  write(element("headline"), "Not connected to a match. Trying again…");
}

/** A player's address ends with a token, and may show less than a spectator's. */
const seat = location.hash ? `seat/${encodeURIComponent(location.hash.slice(1))}/` : WHOLE_FIELD;
const reconnect = follow(() => seat + (wantsCamera ? "live" : "live/drawn"), show, lost);
element("view").onclick = () => {
  wantsCamera = !wantsCamera;
  reconnect();
};
new ResizeObserver(drawField).observe(canvas);
playIfInvited(element("keys"));
