// Paints one moment of an effect: a burst of rings and sparks, or confetti. Unnamed factors are
// sizes and speeds that were chosen by eye.

/**
 * @typedef {object} BurstStyle
 * @property {number} seconds
 * @property {number} reach The final radius, as a fraction of the field's diagonal.
 * @property {number} rings
 * @property {number} sparks
 * @property {boolean} [isInward] Whether it closes in on its centre, instead of spreading.
 */

/** @type {Record<string, BurstStyle>} */
export const BURSTS = {
  hit: { seconds: 0.55, reach: 0.075, rings: 1, sparks: 18 },
  kill: { seconds: 1.4, reach: 0.22, rings: 3, sparks: 70 },
  pickup: { seconds: 0.7, reach: 0.11, rings: 2, sparks: 14, isInward: true },
  point: { seconds: 0.6, reach: 0.06, rings: 1, sparks: 0 },
  round: { seconds: 1.3, reach: 0.22, rings: 3, sparks: 40 },
  goal: { seconds: 1.7, reach: 0.36, rings: 4, sparks: 110 },
};
export const CONFETTI_SECONDS = 3;
const CONFETTI_PIECES = 140;
const WHITE = "#fff";

/**
 * Returns a number from 0 to 1 that looks random, but is the same in every frame.
 * @type {(index: number, channel: number) => number}
 */
const scatter = (index, channel) =>
  Math.abs(Math.sin(index * 12.9898 + channel * 78.233) * 43758.5) % 1;

/** @param {number} progress */
const easeOut = (progress) => 1 - (1 - progress) ** 3;

/**
 * @typedef {object} Burst
 * @property {BurstStyle} style
 * @property {string} colour
 * @property {import("./projection.js").Point} centre In pixels.
 * @property {number} diagonal The field's diagonal, in pixels.
 */

/** @type {(context: CanvasRenderingContext2D, burst: Burst, radius: number, width: number) => void} */
function strokeRing(context, { centre }, radius, width) {
  context.lineWidth = width;
  context.beginPath();
  context.arc(...centre, radius, 0, 2 * Math.PI);
  context.stroke();
}

/**
 * Paints a burst that is `progress` of the way through its life.
 * @type {(context: CanvasRenderingContext2D, burst: Burst, progress: number) => void}
 */
export function paintBurst(context, burst, progress) {
  const { style, colour, centre, diagonal } = burst;
  const reach = style.reach * diagonal;
  /** @param {number} share */
  const radiusAt = (share) => reach * (style.isInward ? 1 - 0.7 * easeOut(share) : easeOut(share));
  context.lineCap = "round";
  for (let ring = 0; ring < style.rings; ring++) {
    const share = (progress - 0.1 * ring) / (1 - 0.1 * ring);
    if (share <= 0) continue;
    context.globalAlpha = (1 - share) ** 1.5;
    context.strokeStyle = ring % 2 ? WHITE : colour;
    strokeRing(context, burst, radiusAt(share) * (1 - 0.15 * ring), (reach * (1.1 - share)) / 14);
  }
  context.globalAlpha = 1 - progress ** 2;
  for (let spark = 0; spark < style.sparks; spark++) {
    const angle = 2 * Math.PI * scatter(spark, 0);
    const speed = 0.45 + 0.9 * scatter(spark, 1);
    context.strokeStyle = spark % 3 ? colour : WHITE;
    context.lineWidth = diagonal * 0.004 * (1.05 - progress) * (0.5 + scatter(spark, 2));
    context.beginPath();
    for (const share of [Math.max(progress - 0.07, 0), progress]) {
      const distance = radiusAt(share) * speed;
      context.lineTo(
        centre[0] + distance * Math.cos(angle),
        centre[1] + distance * Math.sin(angle),
      );
    }
    context.stroke();
  }
}

/**
 * Marks a burst's place with a ring that doesn't move, for a viewer who wants less motion.
 * @type {(context: CanvasRenderingContext2D, burst: Burst) => void}
 */
export function paintStillBurst(context, burst) {
  Object.assign(context, { globalAlpha: 0.8, strokeStyle: burst.colour });
  strokeRing(context, burst, burst.diagonal * 0.07, burst.diagonal * 0.003);
}

/** @type {(context: CanvasRenderingContext2D, colour: string, progress: number) => void} */
export function paintConfetti(context, colour, progress) {
  const { width, height } = context.canvas;
  const size = Math.hypot(width, height) * 0.007;
  context.globalAlpha = Math.min(1, 5 * (1 - progress));
  for (let piece = 0; piece < CONFETTI_PIECES; piece++) {
    const spin = 14 * progress * (scatter(piece, 3) - 0.5) + piece;
    const x = width * scatter(piece, 0) + 3 * size * Math.sin(spin);
    const y = height * (progress * (1.2 + scatter(piece, 1)) - 0.7 * scatter(piece, 2)) - size;
    context.fillStyle = piece % 4 ? colour : WHITE;
    context.setTransform(Math.cos(spin), Math.sin(spin), -Math.sin(spin), Math.cos(spin), x, y);
    context.fillRect(-size / 2, -size / 4, size, size / 2);
  }
  context.resetTransform();
}
