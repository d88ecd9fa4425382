// Draws a replay's plots over the whole match, with a cursor at the current tick.

import { clearedContext, ensureChildren, setText } from "./page.js";

/** @typedef {{ seat: number | null, name: string, points: [tick: number, value: number][] }} Plot */

const KEYS = "Up and down arrows go to the highest and the lowest value";
const AXIS_COLOUR = "#2a3157";
const CURSOR_COLOUR = "#f2f4ff";
const CURVE_COLOUR = "#d7ff3f";
/** The height of the lowest value, as a fraction of the canvas's height from its top. */
const CURVE_BOTTOM = 0.92;
/** The fraction of the canvas's height that the curve spans. */
const CURVE_HEIGHT = 0.84;

/**
 * Formats an integer as it is, and any other number with three decimals.
 * @param {number} value
 */
export const formatNumber = (value) => (Number.isInteger(value) ? String(value) : value.toFixed(3));

/**
 * Draws each plot in `parent`. The cursor is at `tick`, of a match that lasted `ticks`.
 * A click goes to its tick, and the up and down arrows to the highest and the lowest value.
 * @type {(parent: Element, plots: Plot[], tick: number, ticks: number, goTo: (tick: number) => void) => void}
 */
export function drawPlots(parent, plots, tick, ticks, goTo) {
  ensureChildren(parent, "div", plots.length).forEach((box, index) => {
    if (!box.firstChild) box.append(document.createElement("p"), document.createElement("canvas"));
    const { name, points } = plots[index];
    const [low, high] = points.reduce(
      ([low, high], [, pointValue]) => [Math.min(low, pointValue), Math.max(high, pointValue)],
      [Infinity, -Infinity],
    );
    const current = points.find(([pointTick]) => pointTick === tick);
    setText(
      box.children[0],
      `${name}: ${current ? formatNumber(current[1]) : "none"} (from ${formatNumber(low)} to ${formatNumber(high)})`,
    );

    const canvas = /** @type {HTMLCanvasElement} */ (box.children[1]);
    Object.assign(canvas, {
      tabIndex: 0,
      role: "img",
      ariaLabel: `The plot of ${name}`,
      title: KEYS,
    });
    canvas.onclick = ({ offsetX }) => goTo((offsetX / canvas.clientWidth) * ticks);
    canvas.onkeydown = (event) => {
      const wanted = { ArrowUp: high, ArrowDown: low }[event.key];
      const point = points.find(([, value]) => value === wanted);
      if (!point) return;
      event.preventDefault();
      goTo(point[0]);
    };
    const context = clearedContext(canvas);
    /** @type {(pointTick: number, value: number) => [number, number]} */
    const toPixel = (pointTick, value) => [
      (pointTick / Math.max(ticks, 1)) * canvas.width,
      canvas.height *
        (CURVE_BOTTOM - CURVE_HEIGHT * (high > low ? (value - low) / (high - low) : 0.5)),
    ];
    context.fillStyle = AXIS_COLOUR;
    context.fillRect(0, toPixel(0, 0)[1], canvas.width, 1);
    context.fillStyle = CURSOR_COLOUR;
    context.fillRect(toPixel(tick, 0)[0] - 1, 0, 2, canvas.height);
    context.beginPath();
    points.forEach((point) => context.lineTo(...toPixel(...point)));
    context.strokeStyle = CURVE_COLOUR;
    context.lineWidth = 1.5 * devicePixelRatio;
    context.stroke();
  });
}
