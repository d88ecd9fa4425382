// The live page: shows a running match to spectators, and to a person who plays by keyboard.

import { Effects } from "./effects.js";
import { playFinale, showSlowBadge } from "./finale.js";
import { IS_IN_HALL, listenToHall, tellHall } from "./hall-frame.js";
import { interpolateMarks, MAX_SMOOTH_TICK_SECONDS } from "./interpolation.js";
import { showIntroduction } from "./introduction.js";
import { SPECTATOR_PREFIX, subscribe } from "./live-updates.js";
import { enableKeyboardControl } from "./keyboard.js";
import { clearedContext, element, setText, showScoreboard } from "./page.js";
import { paint } from "./painter.js";
import { bestFitProjection, fitCentred, isBetterRotated, meshProjection } from "./projection.js";
import { setUpSimulatorControls } from "./simulator-controls.js";
import { SlowReplay } from "./slow-replay.js";
import { playSound, setUpSoundButton } from "./sound.js";
import { showHeadline, showResult } from "./stage.js";
import { turnLabels } from "./upright-labels.js";

/**
 * @typedef {import("./page.js").MatchStatus
 *   & { scene: { size: import("./projection.js").Size, marks: import("./painter.js").Mark[] } | null }
 *   & { events?: import("./events.js").MatchEvent[] }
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
/**
 * The slow replay's frame, which is drawn in place of the latest update.
 * @type {import("./live-updates.js").Update<State> | null}
 */
let replayed = null;
let animationFrame = 0;
const effects = new Effects();
const slowReplay = new SlowReplay();
let finale = new AbortController();
const showReadings = setUpSimulatorControls(canvas, () =>
  bestFitProjection(latest?.state.scene?.size ?? canvas, canvas),
);

function drawField() {
  const context = clearedContext(canvas);
  const shown = replayed ?? latest;
  const scene = shown?.state.scene;
  if (!shown || !scene) return;
  const [picture] = shown.pictures;
  if (picture && shown.mesh) {
    const area = fitCentred(picture, canvas);
    const project = meshProjection(shown.mesh, area);
    context.drawImage(picture, area.left, area.top, area.width, area.height);
    const overlay = scene.marks.filter((mark) => mark.layer === "overlay");
    const isOverCamera = true;
    paint(context, overlay, project, isOverCamera);
    return effects.setField(project, scene.size);
  }
  const project = bestFitProjection(scene.size, canvas);
  const from = replayed ? null : previousTick;
  const fraction = from ? (performance.now() - from.since) / 1000 / shown.state.tick_length : 1;
  const marks =
    from && fraction < 1 ? interpolateMarks(from.marks, scene.marks, fraction) : scene.marks;
  paint(context, isBetterRotated(scene.size, canvas) ? turnLabels(marks) : marks, project);
  effects.setField(project, scene.size);
  cancelAnimationFrame(animationFrame);
  if (fraction < 1) animationFrame = requestAnimationFrame(drawField);
}

/**
 * Returns the large text over the field, which is empty during play.
 * @param {State} state
 */
function headline({ is_ready, countdown, placement, tick, workbench, scene, teams }) {
  if (!scene) {
    return "This game has fog. To watch it, ask for the whole address after “Watch at”.";
  }
  if (countdown ?? placement) return String(countdown ?? placement);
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
function headlineStyle({ countdown, placement }) {
  if (countdown) return "count";
  return placement ? "edge" : "";
}

/** Ends whatever is left of the last match's show. */
function resetShow() {
  finale.abort();
  finale = new AbortController();
  replayed = null;
  showSlowBadge(false);
  effects.reset();
  slowReplay.clear();
}

/** @param {import("./live-updates.js").Update<State>} last */
async function endShow(last) {
  const { signal } = finale;
  /** @param {typeof replayed} update */
  const draw = (update) => {
    replayed = update;
    drawField();
  };
  tellHall("ended");
  await playFinale({ last, slowReplay, effects, draw }, signal);
  if (!signal.aborted) tellHall("finished");
}

/**
 * Adds the introduction, the effects, the sounds and the finale to an update that has been drawn.
 * @type {(update: import("./live-updates.js").Update<State>, previous: State | undefined) => void}
 */
function advanceShow(update, previous) {
  const { state } = update;
  const isWanted = !IS_IN_HALL && state.scene !== null && !state.workbench?.is_paused;
  showIntroduction(state, isWanted, Boolean(location.hash));
  // A result may be sent more than once.
  if (state.result && previous?.result) return;
  if (state.countdown && state.countdown !== previous?.countdown) playSound("count");
  if (previous?.countdown && !state.countdown && state.is_ready) playSound("start");
  if (state.tick > 0 && !previous?.tick) tellHall("playing");
  effects.show(state.events ?? [], state.teams);
  slowReplay.record(update);
  if (state.result) endShow(update);
}

/** @param {import("./live-updates.js").Update<State>} update */
function showUpdate(update) {
  const { state, pictures } = update;
  const isNewMatch =
    latest &&
    (state.tick < latest.state.tick ||
      (latest.state.result && state.result !== latest.state.result));
  if (isNewMatch) resetShow();
  const previous = isNewMatch ? undefined : latest?.state;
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
  if (state.result) showResult(state.result, state.teams[state.winner ?? -1]);
  else showHeadline(headline(state), headlineStyle(state));
  setText(element("waiting"), state.is_ready || state.tick || state.result ? "" : "Getting ready…");
  showReadings(state.workbench, state.result !== null);
  if (!state.teams.length) element("restart").hidden = true;
  element("view").hidden = state.mode === "sim" || !state.scene;
  setText(
    element("view"),
    !wantsCamera ? "Show the camera" : pictures.length ? "Draw the field" : "The camera is taken",
  );
  drawField();
  advanceShow(update, previous);
}

function showDisconnected() {
  if (latest?.state.result) return;
  resetShow();
  element("intro").hidden = true;
  showHeadline("Not connected to a match. Trying again…");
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
setUpSoundButton(element("sound"));
element("sound").hidden = IS_IN_HALL;
if (IS_IN_HALL) listenToHall();
document.fonts.addEventListener("loadingdone", drawField);
