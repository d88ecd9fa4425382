// The projector's page. It keeps the last picture, so that a result stays on the floor.

import { dragCorners } from "./corners.js";
import { follow, WHOLE_FIELD } from "./feed.js";
import { clearedContext, element, write } from "./page.js";
import { paint } from "./painter.js";
import { through } from "./projection.js";

/** @typedef {{ marks: import("./painter.js").Mark[] } | import("./corners.js").Outline} State */

const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
/** @type {(() => void) | null} */
let stopDragging = null;

/** A calibration holds for the whole screen, and for no window on it. */
const fillsScreen = () => Boolean(document.fullscreenElement) || (innerWidth >= screen.width && innerHeight >= screen.height);

/** @param {import("./feed.js").Update<State>} update */
function show({ state, mesh }) {
  stopDragging?.();
  stopDragging = "corners" in state ? dragCorners(canvas, state) : null;
  if (!("marks" in state) || !mesh) return;
  write(element("advice"), "");
  const context = clearedContext(canvas);
  paint(context, state.marks, through(mesh, { left: 0, top: 0, width: canvas.width, height: canvas.height }));
  document.body.dataset.marks = String(state.marks.length);
}

function advise() {
  clearedContext(canvas);
  document.body.className = fillsScreen() ? "" : "pointing";
  write(element("advice"), fillsScreen() ? "" : "Move this window to the projector, and click to fill its screen.");
}

const reconnect = follow(() => (fillsScreen() ? `${WHOLE_FIELD}projector/live` : null), show);
addEventListener("resize", () => {
  advise();
  reconnect();
});
addEventListener("click", () => fillsScreen() || document.documentElement.requestFullscreen());
advise();
