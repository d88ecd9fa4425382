// Lets the operator click a ball in a camera's picture to get its colour, as a line for the site
// file, and try that colour at once.

import { ARROWS, setText } from "./page.js";
import { fitCentred } from "./projection.js";

/** @typedef {import("./projection.js").Point} Point */
/** @typedef {(ball: { number: number, rgb: number[] }) => void} UseColour */

/** The colour is measured this far around the click, as a fraction of the picture's width. */
const REACH = 0.006;
/** A colour with less saturation, or with its channels fewer levels apart, can't be tracked. */
const MIN_SATURATION = 0.25;
const MIN_CHROMA = 20;
/** A pixel belongs to the ball if it has this fraction of the strongest colour near the click. */
const BALL_FRACTION = 0.7;
/** With Shift, an arrow key moves the cursor this many times as far. */
const LONG_STEP = 10;
const CURSOR_PIXELS = 24;

/**
 * Where each canvas's keyboard cursor is, in its picture's pixels.
 * @type {WeakMap<HTMLCanvasElement, Point>}
 */
const cursors = new WeakMap();

/** @param {number[]} rgb */
const chromaOf = (rgb) => Math.max(...rgb) - Math.min(...rgb);

/**
 * Returns the pixels near a point, the most colourful first.
 * @type {(picture: ImageBitmap, x: number, y: number) => { x: number, y: number, rgb: number[] }[]}
 */
function pixelsNear(picture, x, y) {
  const reach = Math.ceil(picture.width * REACH);
  const [left, top, side] = [Math.floor(x) - reach, Math.floor(y) - reach, 2 * reach + 1];
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(side, side).getContext("2d")
  );
  context.drawImage(picture, -left, -top);
  const { data } = context.getImageData(0, 0, side, side);
  return Array.from({ length: side * side }, (_, at) => ({
    x: left + (at % side),
    y: top + Math.floor(at / side),
    rgb: [...data.subarray(4 * at, 4 * at + 3)],
  })).sort((a, b) => chromaOf(b.rgb) - chromaOf(a.rgb));
}

/**
 * Returns the median of the most colourful pixels around the most colourful one near a point, so
 * that neither a highlight nor a click just beside the ball spoils it.
 * @type {(picture: ImageBitmap, x: number, y: number) => number[]}
 */
function measureColour(picture, x, y) {
  const [nearest] = pixelsNear(picture, x, y);
  const colours = pixelsNear(picture, nearest.x, nearest.y).map(({ rgb }) => rgb);
  const ball = colours.filter((rgb) => chromaOf(rgb) >= BALL_FRACTION * chromaOf(colours[0]));
  return [0, 1, 2].map(
    (channel) => ball.map((rgb) => rgb[channel]).sort((a, b) => a - b)[ball.length >> 1],
  );
}

/** @type {(picker: HTMLElement, rgb: number[], balls: [number, number][], useColour: UseColour) => void} */
function showColour(picker, rgb, balls, useColour) {
  const [swatch, status, line, choices] = picker.children;
  const colour = `#${rgb.map((level) => level.toString(16).padStart(2, "0")).join("")}`;
  const isUsable = chromaOf(rgb) >= Math.max(MIN_CHROMA, MIN_SATURATION * Math.max(...rgb));
  /** @type {HTMLElement} */ (swatch).style.background = colour;
  setText(status, isUsable ? "For the site file:" : "That is too grey to track. Click the ball.");
  setText(line, isUsable ? `colour: "${colour}"` : "");
  const buttons = (isUsable ? balls : []).map(([number, radius]) => {
    const button = document.createElement("button");
    button.textContent = `Try it for ball ${number}`;
    button.onclick = () => {
      useColour({ number, rgb });
      setText(status, `Ball ${number} has it until botfield exits. To keep it, write:`);
      setText(line, `- { radius: ${radius}, colour: "${colour}" }`);
      choices.replaceChildren();
    };
    return button;
  });
  choices.replaceChildren(...buttons);
}

/** @type {(canvas: HTMLCanvasElement, picture: ImageBitmap, cursor: Point) => void} */
function drawCursor(canvas, picture, [x, y]) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const area = fitCentred(picture, canvas);
  const size = CURSOR_PIXELS * devicePixelRatio;
  const [left, top] = [area.left + x * area.scale - size / 2, area.top + y * area.scale - size / 2];
  // White on black shows on any floor.
  Object.assign(context, { strokeStyle: "#000", lineWidth: size / 5 });
  context.strokeRect(left, top, size, size);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: size / 12 });
  context.strokeRect(left, top, size, size);
}

/**
 * If the site has balls, makes a click on the canvas pick from `picture`, and also
 * Enter, at a cursor that the arrow keys move. Call it after the picture is drawn.
 * @type {(picker: HTMLElement, canvas: HTMLCanvasElement, picture: ImageBitmap | null, balls: [number, number][], useColour: UseColour) => void}
 */
export function updateColourPicker(picker, canvas, picture, balls, useColour) {
  if (!picture?.width || !balls.length) return;
  /** @param {Point} point */
  const pick = (point) => {
    // A picture that has been replaced is closed, and has no width.
    if (picture.width) showColour(picker, measureColour(picture, ...point), balls, useColour);
  };
  const { width, height } = picture;
  const cursor = cursors.get(canvas) ?? [width / 2, height / 2];
  cursors.set(canvas, cursor);
  canvas.tabIndex = 0;
  if (canvas.matches(":focus-visible")) drawCursor(canvas, picture, cursor);
  canvas.onclick = ({ offsetX, offsetY }) => {
    const area = fitCentred(picture, { width: canvas.clientWidth, height: canvas.clientHeight });
    pick([(offsetX - area.left) / area.scale, (offsetY - area.top) / area.scale]);
  };
  canvas.onkeydown = (event) => {
    if (event.key === "Enter") pick(cursor);
    if (!(event.code in ARROWS)) return;
    event.preventDefault();
    const step = width * REACH * (event.shiftKey ? LONG_STEP : 1);
    [width, height].forEach((limit, axis) => {
      cursor[axis] = Math.max(
        0,
        Math.min(limit - 1, cursor[axis] + ARROWS[event.code][axis] * step),
      );
    });
  };
}
