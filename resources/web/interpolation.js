// Interpolates a scene between two ticks, so that a game with long ticks still moves smoothly.

/** @typedef {import("./painter.js").Mark} Mark */

/** Ticks up to this long look smooth as they are, and aren't interpolated. */
export const MAX_SMOOTH_TICK_SECONDS = 0.06;
/** A mark that moves farther than this in one tick was teleported, and isn't interpolated. */
const TELEPORT_METRES = 0.2;

/**
 * Interpolates numbers and arrays of numbers. Any other value becomes `to`.
 * @type {(from: unknown, to: unknown, fraction: number) => unknown}
 */
function lerp(from, to, fraction) {
  if (typeof from === "number" && typeof to === "number") return from + (to - from) * fraction;
  return Array.isArray(from) && Array.isArray(to)
    ? to.map((part, index) => lerp(from[index], part, fraction))
    : to;
}

/** @param {Mark} mark */
const positionOf = (mark) =>
  "centre" in mark ? mark.centre : "points" in mark ? mark.points[0] : mark.from;

/**
 * Returns the marks `fraction` of the way from one tick to the next. Marks pair up by index.
 * @type {(from: Mark[], to: Mark[], fraction: number) => Mark[]}
 */
export function interpolateMarks(from, to, fraction) {
  return to.map((mark, index) => {
    const previous = from[index];
    if (previous?.kind !== mark.kind) return mark;
    const [x, y] = positionOf(previous);
    const [toX, toY] = positionOf(mark);
    if (Math.hypot(toX - x, toY - y) > TELEPORT_METRES) return mark;
    const previousFields = new Map(Object.entries(previous));
    const fields = Object.entries(mark).map(([key, value]) => [
      key,
      lerp(previousFields.get(key), value, fraction),
    ]);
    return { ...Object.fromEntries(fields), colour: mark.colour };
  });
}
