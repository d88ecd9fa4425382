// The simulator's controls on the live page: pause, restart, move bodies, watch values, save a
// picture, and play again.

import { element, ignoreDoubleClicks, sendAsOperator, setTableRows, setText } from "./page.js";
import { formatNumber } from "./plots.js";
import { addPoseForm } from "./pose-form.js";
import { addRematchPanel } from "./rematch.js";

/** @typedef {import("./projection.js").Point} Point */
/** @typedef {{ x: number, y: number, angle: number }} Pose */
/**
 * `grip` is the radius in metres within which a body can be grabbed, or null if it can't be.
 * @typedef {Pose & { name: string, speed: number, spin: number, grip: number | null }} Body
 */
/**
 * @typedef {object} Readings
 * @property {string | null} token
 * @property {boolean} is_paused
 * @property {boolean} can_play_again
 * @property {boolean} watches_files
 * @property {string | null} seed
 * @property {string | null} refusal Why the last move of a body was refused.
 * @property {{ name: string, detail: string, log: string }[]} failures
 * @property {Body[]} bodies
 * @property {[string, number][]} values
 */

const COLUMNS = /** @type {const} */ (["x", "y", "angle", "speed", "spin"]);
const HOW_TO_DRAG = "Paused. Drag a body, with Shift to turn it, or move it under Values.";
/** The pointer grabs a body within this many times its grip radius. */
const GRAB_TOLERANCE = 1.5;

/**
 * Inverts a top-down projection: returns the field position that a canvas pixel shows.
 * @type {(project: import("./projection.js").Projection, pixel: Point) => Point}
 */
function pixelToField(project, [x, y]) {
  const [left, top] = project([0, 0]);
  const right = project([1, 0]);
  const up = project([0, 1]);
  /** @param {Point} axis */
  const metresAlong = ([toX, toY]) =>
    ((x - left) * (toX - left) + (y - top) * (toY - top)) / Math.hypot(toX - left, toY - top) ** 2;
  return [metresAlong(right), metresAlong(up)];
}

/**
 * Downloads the canvas as a PNG, on the page's background colour.
 * @type {(canvas: HTMLCanvasElement, name: string) => void}
 */
function savePicture(canvas, name) {
  const copy = Object.assign(document.createElement("canvas"), {
    width: canvas.width,
    height: canvas.height,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, copy.width, copy.height);
  context.drawImage(canvas, 0, 0);
  Object.assign(document.createElement("a"), { href: copy.toDataURL(), download: name }).click();
}

/**
 * Connects the controls to the page. Returns the function that shows new readings.
 * @param {HTMLCanvasElement} canvas
 * @param {() => import("./projection.js").Projection} projection
 */
export function setUpSimulatorControls(canvas, projection) {
  /** @type {Readings | undefined} */
  let latest;
  /** @type {{ body: number, offset: Point } | null} */
  let dragged = null;
  /**
   * The drag that waits to be sent. A newer one replaces it.
   * @type {unknown}
   */
  let pendingDrag = null;
  let sendQueue = Promise.resolve();
  const token = () => latest?.token ?? new URLSearchParams(location.search).get("operator");

  /**
   * Sends commands one at a time, so that none overtakes another. `body` is called at its turn.
   * @type {(command: string, body?: () => unknown) => void}
   */
  const sendCommand = (command, body) => {
    sendQueue = sendQueue.then(async () => {
      const { status } = await sendAsOperator(token() ?? "", command, body?.());
      if (status === 403) {
        setText(
          element("waiting"),
          "This address is from another match. Open the one that is printed now.",
        );
      }
    });
  };

  /** @param {PointerEvent} event */
  const pointerOnField = ({ offsetX, offsetY }) =>
    pixelToField(projection(), [offsetX * devicePixelRatio, offsetY * devicePixelRatio]);

  const movableBodies = () => (latest?.is_paused && token() ? latest.bodies : []);

  /**
   * Returns the index of the body that can be grabbed at this point, or null.
   * @param {Point} point
   */
  function bodyAt([x, y]) {
    const relativeDistances = movableBodies().map((body) =>
      body.grip ? Math.hypot(body.x - x, body.y - y) / body.grip : Infinity,
    );
    return Math.min(...relativeDistances) < GRAB_TOLERANCE
      ? relativeDistances.indexOf(Math.min(...relativeDistances))
      : null;
  }

  function takePendingDrag() {
    const drag = pendingDrag;
    pendingDrag = null;
    return drag;
  }

  /** @type {(body: number, pose: Pose) => void} */
  function moveBody(body, pose) {
    if (!pendingDrag) sendCommand("drag", takePendingDrag);
    pendingDrag = { body, pose };
  }

  const showPoseForm = addPoseForm(element("readings"), moveBody);
  const showRematch = addRematchPanel(element("stage"), sendCommand);

  canvas.onpointerdown = (event) => {
    const [x, y] = pointerOnField(event);
    const body = bodyAt([x, y]);
    if (body === null || !latest) return;
    dragged = { body, offset: [latest.bodies[body].x - x, latest.bodies[body].y - y] };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!latest) return;
    const [x, y] = pointerOnField(event);
    canvas.style.cursor = dragged ? "grabbing" : bodyAt([x, y]) === null ? "" : "grab";
    if (!dragged || !latest.is_paused) return;
    const current = latest.bodies[dragged.body];
    if (event.shiftKey) dragged.offset = [current.x - x, current.y - y];
    const angle = event.shiftKey ? Math.atan2(y - current.y, x - current.x) : current.angle;
    moveBody(dragged.body, { x: x + dragged.offset[0], y: y + dragged.offset[1], angle });
  };
  canvas.onpointerup = canvas.onpointercancel = () => (dragged = null);

  ignoreDoubleClicks(element("tools"));
  element("pause").onclick = () => sendCommand(latest?.is_paused ? "start" : "pause");
  element("restart").onclick = () => sendCommand("restart");
  element("picture").onclick = () =>
    savePicture(canvas, `botfield-tick-${document.body.dataset.tick}.png`);
  element("watch").onclick = () => {
    element("readings").hidden = !element("readings").hidden;
    element("watch").ariaPressed = String(!element("readings").hidden);
  };

  /** @type {(readings: Readings | undefined, isOver: boolean) => void} */
  return (readings, isOver) => {
    latest = readings && { ...readings, is_paused: readings.is_paused && !isOver };
    element("tools").hidden = !latest;
    element("pause").hidden = element("restart").hidden = !token() || isOver;
    showRematch(latest, isOver && Boolean(latest?.can_play_again && token()));
    showPoseForm(movableBodies());
    if (!latest) return;
    setText(element("pause"), latest.is_paused ? "Go on" : "Pause");
    if (latest.is_paused) {
      setText(element("waiting"), token() ? (latest.refusal ?? HOW_TO_DRAG) : "Paused");
    }
    canvas.style.touchAction = latest.is_paused ? "none" : "";
    setTableRows(element("bodies"), [
      ["", ...COLUMNS],
      ...latest.bodies.map((body) => [body.name, ...COLUMNS.map((key) => body[key].toFixed(3))]),
    ]);
    setTableRows(
      element("values"),
      latest.values.map(([name, value]) => [name, formatNumber(value)]),
    );
  };
}
