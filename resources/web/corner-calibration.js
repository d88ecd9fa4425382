// Manual projector calibration: the user drags four projected corners onto the field's corners.

import { ARROWS, clearedContext, element, sendAsOperator, setText } from "./page.js";

/** @typedef {import("./projection.js").Point} Point */
/**
 * @typedef {object} CornerCalibration
 * @property {import("./projection.js").Size} field The field's size, in metres.
 * @property {Point[]} corners Each corner's position, as fractions of the screen's size.
 */

const HELP =
  "Drag each corner onto the field's. Arrow keys nudge it, and with Shift move it far. Space takes the next corner, and Enter saves.";
/** How far an arrow key moves the selected corner with Shift, in pixels. Without, it is one. */
const LONG_STEP = 20;

/**
 * Shows the corners and lets the user move and save them. Returns a function that stops it.
 * @type {(canvas: HTMLCanvasElement, calibration: CornerCalibration) => () => void}
 */
export function startCornerCalibration(canvas, { field: { width, height }, corners }) {
  const labels = [`(0, ${height})`, `(${width}, ${height})`, `(${width}, 0)`, "(0, 0)"];
  const listeners = new AbortController();
  const options = { signal: listeners.signal };
  let selected = 0;

  function draw() {
    const context = clearedContext(canvas);
    const size = canvas.height / 30;
    const points = corners.map(
      ([x, y]) => /** @type {Point} */ ([x * canvas.width, y * canvas.height]),
    );
    Object.assign(context, {
      strokeStyle: "#fff",
      lineWidth: size / 16,
      font: `700 ${size}px system-ui, sans-serif`,
      textAlign: "center",
    });
    context.beginPath();
    [...points, points[0]].forEach((point) => context.lineTo(...point));
    context.stroke();
    points.forEach(([x, y], index) => {
      const [oppositeX, oppositeY] = points[(index + 2) % 4];
      context.fillStyle = context.strokeStyle = index === selected ? "#d7ff3f" : "#fff";
      context.lineWidth = size / (index === selected ? 4 : 10);
      context.beginPath();
      context.arc(x, y, size, 0, 2 * Math.PI);
      context.stroke();
      // The label lies towards the opposite corner, so that it stays inside the outline.
      context.fillText(
        labels[index],
        x + Math.sign(oppositeX - x) * size * 3,
        y + Math.sign(oppositeY - y) * size * 2 + size / 3,
      );
    });
  }

  /** @param {PointerEvent} event */
  function onPointer({ type, buttons, clientX, clientY }) {
    const distances = corners.map(([x, y]) =>
      Math.hypot(x * innerWidth - clientX, y * innerHeight - clientY),
    );
    if (type === "pointerdown") selected = distances.indexOf(Math.min(...distances));
    else if (buttons) corners[selected] = [clientX / innerWidth, clientY / innerHeight];
    draw();
  }

  /** @param {KeyboardEvent} event */
  async function onKey({ code, key, shiftKey }) {
    if (code === "Space") selected = (selected + 1) % corners.length;
    const [right, down] = (ARROWS[code] ?? [0, 0]).map((way) => way * (shiftKey ? LONG_STEP : 1));
    corners[selected] = [
      corners[selected][0] + right / innerWidth,
      corners[selected][1] + down / innerHeight,
    ];
    draw();
    if (key !== "Enter") return;
    const { status, text } = await sendAsOperator(location.hash.slice(1), "corners", corners);
    setText(
      element("advice"),
      status === 204
        ? "Saved."
        : text || "Not saved: open the whole address that the command printed.",
    );
  }

  addEventListener("pointerdown", onPointer, options);
  addEventListener("pointermove", onPointer, options);
  addEventListener("keydown", onKey, options);
  document.body.className = "pointing";
  setText(element("advice"), HELP);
  draw();
  return () => {
    listeners.abort();
    document.body.className = "";
  };
}
