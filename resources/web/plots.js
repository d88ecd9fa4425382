// The curves that a strategy plotted, over the whole match, with a cursor at one tick.

import { children, clearedContext, write } from "./page.js";

/** @typedef {{ seat: number | null, name: string, points: [number, number][] }} Plot */

/** @param {number} value */
export const rounded = (value) => (Number.isInteger(value) ? String(value) : value.toFixed(3));

/** @type {(parent: Element, plots: Plot[], tick: number, ticks: number) => void} */
export function drawPlots(parent, plots, tick, ticks) {
  children(parent, "div", plots.length).forEach((box, index) => {
    if (!box.firstChild) box.append(document.createElement("h3"), document.createElement("canvas"));
    const { name, points } = plots[index];
    const [low, high] = points.reduce(([low, high], [, v]) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
    const now = points.find(([at]) => at === tick);
    write(box.children[0], `${name}: ${now ? rounded(now[1]) : "none"} (from ${rounded(low)} to ${rounded(high)})`);

    const canvas = /** @type {HTMLCanvasElement} */ (box.children[1]);
    const context = clearedContext(canvas);
    /** @type {(at: number, value: number) => [number, number]} */
    const place = (at, value) => [
      (at / Math.max(ticks, 1)) * canvas.width,
      canvas.height * (0.92 - 0.84 * (high > low ? (value - low) / (high - low) : 0.5)),
    ];
    context.fillStyle = "#263043";
    context.fillRect(0, place(0, 0)[1], canvas.width, 1);
    context.fillStyle = "#e8ecf4";
    context.fillRect(place(tick, 0)[0] - 1, 0, 2, canvas.height);
    context.beginPath();
    points.forEach((point) => context.lineTo(...place(...point)));
    [context.strokeStyle, context.lineWidth] = ["#7cfc9a", 1.5 * devicePixelRatio];
    context.stroke();
  });
}
