// Paints a scene's shapes on a canvas. It knows nothing about any game.

/** @typedef {import("./projection.js").Point} Point */
/** @typedef {import("./projection.js").Projection} Projection */
/** @typedef {[number, number, number, number]} Colour Red, green, blue and opacity, 0 to 255. */
/**
 * A shape on the field, in metres and radians. A plate is a background for text, and stays level
 * however the field is turned.
 * @typedef {{ kind: "disc", centre: Point, radius: number }
 *   | { kind: "arc", centre: Point, radius: number, from: number, sweep: number, width: number }
 *   | { kind: "line", from: Point, to: Point, width: number }
 *   | { kind: "polygon", points: Point[] }
 *   | { kind: "plate", centre: Point, length: number, width: number }
 *   | { kind: "text", centre: Point, height: number, text: string }} Figure
 */
/** @typedef {Figure & { layer: "physical" | "overlay" | "caption", colour: Colour }} Mark */

const ARC_SEGMENTS = 48;
const LINE_SEGMENTS = 16;
/** How far a text's baseline lies below its centre, as a fraction of the font size. */
const BASELINE_OFFSET = 0.35;
const FONT_FAMILY = '"Barlow Condensed", system-ui, sans-serif';
/** The font is so narrow that it can be this much taller than a scene asks, and still fit. */
const FONT_SCALE = 1.2;

/**
 * Converts a colour to CSS.
 * @param {Colour} colour
 */
export function cssColour([red, green, blue, opacity]) {
  return `rgb(${red} ${green} ${blue} / ${opacity / 255})`;
}

/**
 * Paints the marks in order, so that later ones cover earlier ones.
 * @param {CanvasRenderingContext2D} context
 * @param {Mark[]} marks
 * @param {Projection} project
 * @param {boolean} [isOverCamera] Plates then keep their whole length, to cover projected labels.
 */
export function paint(context, marks, project, isOverCamera = false) {
  for (const [index, mark] of marks.entries()) {
    const previous = marks[index - 1];
    if (mark.kind === "plate") continue;
    if (mark.kind === "text") {
      drawText(context, mark, previous?.kind === "plate" ? previous : null, project, isOverCamera);
      continue;
    }
    context.fillStyle = context.strokeStyle = cssColour(mark.colour);
    drawFigure(context, mark, project);
  }
}

/**
 * Returns `steps + 1` points along a curve. A lens bends lines and circles, so each is drawn
 * through many projected points.
 * @param {number} steps
 * @param {(share: number) => Point} point
 */
function sampleCurve(steps, point) {
  return Array.from({ length: steps + 1 }, (_, step) => point(step / steps));
}

/** @type {(centre: Point, radius: number, from: number, sweep: number) => Point[]} */
function arcPoints([x, y], radius, from, sweep) {
  return sampleCurve(ARC_SEGMENTS, (fraction) => {
    const angle = from + sweep * fraction;
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  });
}

/** @type {(project: Projection, at: Point, metres: number) => number} */
function lengthInPixels(project, [x, y], metres) {
  const [from, to] = [project([x, y]), project([x + metres, y])];
  return Math.hypot(to[0] - from[0], to[1] - from[1]);
}

/**
 * Draws a text, and its plate if it has one. The plate is fitted to the text, and such a label is
 * kept within the canvas.
 * @type {(context: CanvasRenderingContext2D, mark: Mark & { kind: "text" }, plate: Mark & { kind: "plate" } | null, project: Projection, isOverCamera: boolean) => void}
 */
function drawText(context, { centre, height, text, colour }, plate, project, isOverCamera) {
  const size = lengthInPixels(project, centre, height) * FONT_SCALE;
  Object.assign(context, { font: `italic 700 ${size}px ${FONT_FAMILY}`, textAlign: "center" });
  const [wantedX, y] = project(centre);
  const room = context.canvas.width;
  const width = Math.min(context.measureText(text).width, room);
  const reach = Math.min(width + size, room) / 2;
  const isNudged = plate && wantedX >= 0 && wantedX <= room;
  const x = isNudged ? Math.max(reach, Math.min(room - reach, wantedX)) : wantedX;
  if (plate) {
    const lineWidth = lengthInPixels(project, centre, plate.width);
    Object.assign(context, { lineWidth, lineCap: "round", strokeStyle: cssColour(plate.colour) });
    const halfLength =
      Math.max(
        width - lineWidth / 4,
        isOverCamera ? lengthInPixels(project, centre, plate.length) : 1,
      ) / 2;
    context.beginPath();
    [-halfLength, halfLength].forEach((offset) => context.lineTo(x + offset, y));
    context.stroke();
  }
  context.fillStyle = cssColour(colour);
  context.fillText(text, x, y + size * BASELINE_OFFSET, room);
}

/** @type {(context: CanvasRenderingContext2D, figure: Figure, project: Projection) => void} */
function drawFigure(context, figure, project) {
  /** @param {Point[]} points */
  const tracePath = (points) => {
    context.beginPath();
    points.forEach((point) => context.lineTo(...project(point)));
  };
  /** @type {(points: Point[], width: number, cap: CanvasLineCap) => void} */
  const stroke = (points, width, cap) => {
    tracePath(points);
    context.lineWidth = lengthInPixels(project, points[0], width);
    context.lineCap = cap;
    context.stroke();
  };
  switch (figure.kind) {
    case "disc":
      tracePath(arcPoints(figure.centre, figure.radius, 0, 2 * Math.PI));
      return context.fill();
    case "polygon":
      tracePath(figure.points);
      return context.fill();
    case "arc":
      return stroke(
        arcPoints(figure.centre, figure.radius, figure.from, figure.sweep),
        figure.width,
        "butt",
      );
    case "line": {
      const [x, y] = figure.from;
      const [toX, toY] = figure.to;
      const points = sampleCurve(LINE_SEGMENTS, (fraction) => [
        x + (toX - x) * fraction,
        y + (toY - y) * fraction,
      ]);
      return stroke(points, figure.width, "round");
    }
  }
}
