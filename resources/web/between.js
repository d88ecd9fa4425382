// Scenes between two ticks, for a game whose ticks are too long to look smooth.

/** @typedef {import("./painter.js").Mark} Mark */

/** Seconds. Shorter ticks are drawn as they come. */
export const JERKY = 0.06;
/** Metres. What moves farther in a tick was put there, and doesn't glide. */
const JUMP = 0.2;

/** @type {(from: unknown, to: unknown, share: number) => unknown} */
function mix(from, to, share) {
  if (typeof from === "number" && typeof to === "number") return from + (to - from) * share;
  return Array.isArray(from) && Array.isArray(to) ? to.map((part, index) => mix(from[index], part, share)) : to;
}

/** @param {Mark} mark */
const anchor = (mark) => ("centre" in mark ? mark.centre : "points" in mark ? mark.points[0] : mark.from);

/** @type {(from: Mark[], to: Mark[], share: number) => Mark[]} */
export function between(from, to, share) {
  return to.map((mark, index) => {
    const old = from[index];
    if (old?.kind !== mark.kind) return mark;
    const [[x, y], [toX, toY]] = [anchor(old), anchor(mark)];
    if (Math.hypot(toX - x, toY - y) > JUMP) return mark;
    const before = new Map(Object.entries(old));
    const fields = Object.entries(mark).map(([key, value]) => [key, mix(before.get(key), value, share)]);
    return { ...Object.fromEntries(fields), colour: mark.colour };
  });
}
