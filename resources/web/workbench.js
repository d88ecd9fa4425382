// The simulator's controls: pause, restart, drag bodies, watch values, and take a picture.

import { element, fill, ignoreDoubleClicks, sendAsOperator, write } from "./page.js";
import { rounded } from "./plots.js";

/** @typedef {import("./projection.js").Point} Point */
/** @typedef {{ x: number, y: number, angle: number }} Pose */
/** @typedef {Pose & { name: string, speed: number, spin: number, grip: number | null }} Body */
/** @typedef {{ token: string | null, is_paused: boolean, bodies: Body[], values: [string, number][] }} Readings */

const COLUMNS = /** @type {const} */ (["x", "y", "angle", "speed", "spin"]);
const HOW_TO_DRAG = "Paused. Drag a body to move it, and with Shift to turn it.";

/** @type {(project: import("./projection.js").Projection, pixel: Point) => Point} */
function onTheField(project, [x, y]) {
  const [[left, top], right, up] = [project([0, 0]), project([1, 0]), project([0, 1])];
  /** @param {Point} axis */
  const along = ([toX, toY]) => ((x - left) * (toX - left) + (y - top) * (toY - top)) / Math.hypot(toX - left, toY - top) ** 2;
  return [along(right), along(up)];
}

/** @type {(canvas: HTMLCanvasElement, name: string) => void} */
function savePicture(canvas, name) {
  const copy = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
  const context = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, copy.width, copy.height);
  context.drawImage(canvas, 0, 0);
  Object.assign(document.createElement("a"), { href: copy.toDataURL(), download: name }).click();
}

/**
 * Returns the function that shows new readings.
 * @param {HTMLCanvasElement} canvas
 * @param {() => import("./projection.js").Projection} projection
 */
export function workbench(canvas, projection) {
  /** @type {Readings | undefined} */
  let shown;
  /** @type {{ body: number, offset: Point } | null} */
  let held = null;
  /** @type {unknown} Only the newest drag is worth sending. */
  let unsent = null;
  let sending = Promise.resolve();
  const token = () => shown?.token ?? new URLSearchParams(location.search).get("operator");

  /** Orders go one at a time, so that none overtakes another. @type {(order: string, body?: () => unknown) => void} */
  const send = (order, body) => {
    sending = sending.then(async () => {
      const { status } = await sendAsOperator(token() ?? "", order, body?.());
      if (status === 403) write(element("waiting"), "This address is from another match. Open the one that is printed now.");
    });
  };

  /** @param {PointerEvent} event */
  const placeOf = ({ offsetX, offsetY }) => onTheField(projection(), [offsetX * devicePixelRatio, offsetY * devicePixelRatio]);

  /** @param {Point} place */
  function bodyAt([x, y]) {
    const bodies = shown?.is_paused && token() ? shown.bodies : [];
    const shares = bodies.map((body) => (body.grip ? Math.hypot(body.x - x, body.y - y) / body.grip : Infinity));
    return Math.min(...shares) < 1.5 ? shares.indexOf(Math.min(...shares)) : null;
  }

  canvas.onpointerdown = (event) => {
    const [[x, y], body] = [placeOf(event), bodyAt(placeOf(event))];
    if (body === null || !shown) return;
    held = { body, offset: [shown.bodies[body].x - x, shown.bodies[body].y - y] };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!shown) return;
    const [x, y] = placeOf(event);
    canvas.style.cursor = held ? "grabbing" : bodyAt([x, y]) === null ? "" : "grab";
    if (!held || !shown.is_paused) return;
    const now = shown.bodies[held.body];
    if (event.shiftKey) held.offset = [now.x - x, now.y - y];
    const angle = event.shiftKey ? Math.atan2(y - now.y, x - now.x) : now.angle;
    if (!unsent) send("drag", () => [unsent, (unsent = null)][0]);
    unsent = { body: held.body, pose: { x: x + held.offset[0], y: y + held.offset[1], angle } };
  };
  canvas.onpointerup = canvas.onpointercancel = () => (held = null);

  ignoreDoubleClicks(element("tools"));
  element("pause").onclick = () => send(shown?.is_paused ? "start" : "pause");
  element("restart").onclick = () => send("restart");
  element("picture").onclick = () => savePicture(canvas, `botfield-tick-${document.body.dataset.tick}.png`);
  element("watch").onclick = () => {
    element("readings").hidden = !element("readings").hidden;
    element("watch").ariaPressed = String(!element("readings").hidden);
  };

  /** @type {(readings: Readings | undefined, isOver: boolean) => void} */
  return (readings, isOver) => {
    shown = readings && { ...readings, is_paused: readings.is_paused && !isOver };
    element("tools").hidden = !shown;
    if (!shown) return;
    element("pause").hidden = element("restart").hidden = !token() || isOver;
    write(element("pause"), shown.is_paused ? "Go on" : "Pause");
    if (shown.is_paused) write(element("waiting"), token() ? HOW_TO_DRAG : "Paused");
    canvas.style.touchAction = shown.is_paused ? "none" : "";
    fill(element("bodies"), [["", ...COLUMNS], ...shown.bodies.map((body) => [body.name, ...COLUMNS.map((key) => body[key].toFixed(3))])]);
    fill(element("values"), shown.values.map(([name, value]) => [name, rounded(value)]));
  };
}
