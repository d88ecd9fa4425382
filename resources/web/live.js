// The live page: shows a running match to spectators, and to a person who plays by keyboard.

import { interpolateMarks, MAX_SMOOTH_TICK_SECONDS } from "./interpolation.js";
import { SPECTATOR_PREFIX, subscribe } from "./live-updates.js";
import { enableKeyboardControl } from "./keyboard.js";
import { clearedContext, element, setText, showScoreboard } from "./page.js";
import { paint } from "./painter.js";
import { bestFitProjection, fitCentred, meshProjection } from "./projection.js";
import { setUpSimulatorControls } from "./simulator-controls.js";

/**
 * @typedef {import("./page.js").MatchStatus
 *   & { scene: { size: import("./projection.js").Size, marks: import("./painter.js").Mark[] } | null }
 *   & { workbench?: import("./simulator-controls.js").Readings }} State
 */

/** A window whose shorter side has at most this many CSS pixels is taken to be a phone's. */
const MAX_PHONE_SIDE = 500;

const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
/** Phones start with the drawn field, which is easier to read and spares the network. */
let wantsCamera = Math.min(innerWidth, innerHeight) > MAX_PHONE_SIDE;
/** @type {import("./live-updates.js").Update<State> | null} */
let latest = null;
/**
 * The marks to interpolate from, and when the next tick arrived, in milliseconds.
 * @type {{ marks: import("./painter.js").Mark[], since: number } | null}
 */
let previousTick = null;
let animationFrame = 0;
const showReadings = setUpSimulatorControls(canvas, () =>
  bestFitProjection(latest?.state.scene?.size ?? canvas, canvas),
);

function drawField() {
  const context = clearedContext(canvas);
  if (!latest) return;
  const {
    state: { scene },
    pictures: [picture],
    mesh,
  } = latest;
  if (!scene) return;
  if (picture && mesh) {
    const area = fitCentred(picture, canvas);
    context.drawImage(picture, area.left, area.top, area.width, area.height);
    paint(
      context,
      scene.marks.filter((mark) => mark.layer === "overlay"),
      meshProjection(mesh, area),
    );
  } else {
    const fraction = previousTick
      ? (performance.now() - previousTick.since) / 1000 / latest.state.tick_length
      : 1;
    paint(
      context,
      previousTick && fraction < 1
        ? interpolateMarks(previousTick.marks, scene.marks, fraction)
        : scene.marks,
      bestFitProjection(scene.size, canvas),
    );
    cancelAnimationFrame(animationFrame);
    if (fraction < 1) animationFrame = requestAnimationFrame(drawField);
  }
}

/**
 * Returns the large text over the field, which is empty during play.
 * @param {State} state
 */
function headline({ is_ready, countdown, placement, tick, result, workbench, scene, teams }) {
  if (!scene && !result) {
    return "This game has fog. To watch it, ask for the whole address after “Watch at”.";
  }
  if (result ?? countdown ?? placement) return String(result ?? countdown ?? placement);
  // A lab has no teams, and so no strategies.
  if (is_ready && !teams.length) return "";
  if (is_ready) return tick === 0 && !workbench?.is_paused ? "Starting the strategies…" : "";
  // No headline covers the field before the first tick, because it shows where everything goes.
  return tick > 0 ? "Paused" : "";
}

/**
 * Returns the headline's class. One about places goes to the edge, so that it covers none.
 * @param {State} state
 */
function headlineStyle({ countdown, placement, result }) {
  if (result) return "";
  if (countdown) return "count";
  return placement ? "edge" : "";
}

/** @param {import("./live-updates.js").Update<State>} update */
function showUpdate(update) {
  const previous = latest?.state;
  const { state, pictures } = update;
  latest = update;
  const shouldInterpolate =
    state.tick_length > MAX_SMOOTH_TICK_SECONDS && previous?.tick === state.tick - 1;
  previousTick =
    shouldInterpolate && previous.scene
      ? { marks: previous.scene.marks, since: performance.now() }
      : null;
  setText(element("mode"), state.mode === "sim" ? "simulator" : "arena");
  document.body.dataset.tick = String(state.tick);
  showScoreboard(state);
  setText(element("headline"), headline(state));
  element("headline").className = headlineStyle(state);
  setText(element("waiting"), state.is_ready || state.tick || state.result ? "" : "Getting ready…");
  showReadings(state.workbench, state.result !== null);
  if (!state.teams.length) element("restart").hidden = true;
  element("view").hidden = state.mode === "sim" || !state.scene;
  setText(
    element("view"),
    !wantsCamera ? "Show the camera" : pictures.length ? "Draw the field" : "The camera is taken",
  );
  drawField();
}

function showDisconnected() {
  if (latest?.state.result) return;
  element("headline").className = "";
  setText(element("headline"), "Not connected to a match. Trying again…");
}

/**
 * A player's URL ends with a seat's token, which may show less of the field than spectators see.
 */
const pathPrefix = location.hash
  ? `seat/${encodeURIComponent(location.hash.slice(1))}/`
  : SPECTATOR_PREFIX;
const reconnect = subscribe(
  () => pathPrefix + (wantsCamera ? "live" : "live/drawn"),
  showUpdate,
  showDisconnected,
);
element("view").onclick = () => {
  wantsCamera = !wantsCamera;
  reconnect();
};
new ResizeObserver(drawField).observe(canvas);
enableKeyboardControl(element("keys"));
