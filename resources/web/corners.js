// Calibrates the projector by hand: four corners are dragged onto the field's.

import { clearedContext, element, sendAsOperator, write } from "./page.js";

/** @typedef {import("./projection.js").Point} Point */
/** @typedef {{ field: import("./projection.js").Size, corners: Point[] }} Outline */

const HELP = "Drag each corner onto the field's. Arrow keys nudge it, and Enter saves.";
/** @type {Record<string, Point>} */
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Returns a function that ends it.
 * @type {(canvas: HTMLCanvasElement, outline: Outline) => () => void}
 */
export function dragCorners(canvas, { field: { width, height }, corners }) {
  const names = [`(0, ${height})`, `(${width}, ${height})`, `(${width}, 0)`, "(0, 0)"];
  const ending = new AbortController();
  const options = { signal: ending.signal };
  let chosen = 0;

  function draw() {
    const context = clearedContext(canvas);
    const size = canvas.height / 30;
    const points = corners.map(([x, y]) => /** @type {Point} */ ([x * canvas.width, y * canvas.height]));
    Object.assign(context, { strokeStyle: "#fff", lineWidth: size / 16, font: `700 ${size}px system-ui, sans-serif`, textAlign: "center" });
    context.beginPath();
    [...points, points[0]].forEach((point) => context.lineTo(...point));
    context.stroke();
    points.forEach(([x, y], index) => {
      const [acrossX, acrossY] = points[(index + 2) % 4];
      context.fillStyle = context.strokeStyle = index === chosen ? "#ffc861" : "#56b4e9";
      context.lineWidth = size / (index === chosen ? 4 : 10);
      context.beginPath();
      context.arc(x, y, size, 0, 2 * Math.PI);
      context.stroke();
      context.fillText(names[index], x + Math.sign(acrossX - x) * size * 3, y + Math.sign(acrossY - y) * size * 2 + size / 3);
    });
  }

  /** @param {PointerEvent} event */
  function drag({ type, buttons, clientX, clientY }) {
    const distances = corners.map(([x, y]) => Math.hypot(x * innerWidth - clientX, y * innerHeight - clientY));
    if (type === "pointerdown") chosen = distances.indexOf(Math.min(...distances));
    else if (buttons) corners[chosen] = [clientX / innerWidth, clientY / innerHeight];
    draw();
  }

  /** @param {KeyboardEvent} event */
  async function onKey({ code, key }) {
    const [right, down] = NUDGES[code] ?? [0, 0];
    corners[chosen] = [corners[chosen][0] + right / innerWidth, corners[chosen][1] + down / innerHeight];
    draw();
    if (key !== "Enter") return;
    const { status, text } = await sendAsOperator(location.hash.slice(1), "corners", corners);
    write(element("advice"), status === 204 ? "Saved." : text || "Not saved: open the whole address that the command printed.");
  }

  addEventListener("pointerdown", drag, options);
  addEventListener("pointermove", drag, options);
  addEventListener("keydown", onKey, options);
  document.body.className = "pointing";
  write(element("advice"), HELP);
  draw();
  return () => {
    ending.abort();
    document.body.className = "";
  };
}
