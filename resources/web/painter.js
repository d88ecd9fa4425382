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
const BASELINE_OFFSET = 0.36;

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
 */
export function paint(context, marks, project) {
  for (const mark of marks) {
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

/** @type {(context: CanvasRenderingContext2D, figure: Figure, project: Projection) => void} */
function drawFigure(context, figure, project) {
  /** @param {Point[]} points */
  const tracePath = (points) => {
    context.beginPath();
    points.forEach((point) => context.lineTo(...project(point)));
  };
  /** @type {(at: Point, metres: number) => number} */
  const lengthInPixels = ([x, y], metres) => {
    const [from, to] = [project([x, y]), project([x + metres, y])];
    return Math.hypot(to[0] - from[0], to[1] - from[1]);
  };
  /** @type {(points: Point[], width: number, cap: CanvasLineCap) => void} */
  const stroke = (points, width, cap) => {
    tracePath(points);
    context.lineWidth = lengthInPixels(points[0], width);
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
    case "plate": {
      const [x, y] = project(figure.centre);
      const halfLength = lengthInPixels(figure.centre, figure.length) / 2;
      context.beginPath();
      [-halfLength, halfLength].forEach((offset) => context.lineTo(x + offset, y));
      Object.assign(context, {
        lineWidth: lengthInPixels(figure.centre, figure.width),
        lineCap: "round",
      });
      return context.stroke();
    }
    case "text": {
      const size = lengthInPixels(figure.centre, figure.height);
      const [x, y] = project(figure.centre);
      context.font = `700 ${size}px system-ui, sans-serif`;
      context.textAlign = "center";
      return context.fillText(figure.text, x, y + size * BASELINE_OFFSET);
    }
  }
}
