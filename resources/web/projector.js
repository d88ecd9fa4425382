// The projector's page: draws the match onto the arena's floor. It keeps its last picture after the
// match ends, so that the result stays visible.

import { startCornerCalibration } from "./corner-calibration.js";
import { SPECTATOR_PREFIX, subscribe } from "./live-updates.js";
import { clearedContext, element, setText } from "./page.js";
import { paint } from "./painter.js";
import { meshProjection } from "./projection.js";

/** @typedef {{ marks: import("./painter.js").Mark[] } | import("./corner-calibration.js").CornerCalibration} State */

const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
/** @type {(() => void) | null} */
let stopCalibration = null;

/** The calibration is valid only when the page covers the whole screen. */
const fillsScreen = () =>
  Boolean(document.fullscreenElement) ||
  (innerWidth >= screen.width && innerHeight >= screen.height);

/** @param {import("./live-updates.js").Update<State>} update */
function showUpdate({ state, mesh }) {
  stopCalibration?.();
  stopCalibration = "corners" in state ? startCornerCalibration(canvas, state) : null;
  if (!("marks" in state) || !mesh) return;
  setText(element("advice"), "");
  const context = clearedContext(canvas);
  paint(
    context,
    state.marks,
    meshProjection(mesh, { left: 0, top: 0, width: canvas.width, height: canvas.height }),
  );
  document.body.dataset.marks = String(state.marks.length);
}

function updateFullScreenPrompt() {
  clearedContext(canvas);
  document.body.className = fillsScreen() ? "" : "pointing";
  setText(
    element("advice"),
    fillsScreen()
      ? ""
      : "Move this window to the projector, and click to fill its screen, or press Enter.",
  );
}

const reconnect = subscribe(
  () => (fillsScreen() ? `${SPECTATOR_PREFIX}projector/live` : null),
  showUpdate,
);
addEventListener("resize", () => {
  updateFullScreenPrompt();
  reconnect();
});
const fillScreen = () => fillsScreen() || document.documentElement.requestFullscreen();
addEventListener("click", fillScreen);
addEventListener("keydown", ({ key }) => key === "Enter" && fillScreen());
updateFullScreenPrompt();
