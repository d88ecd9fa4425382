// Paints a scene on a canvas. It knows only shapes.

/** @typedef {import("./projection.js").Point} Point */
/** @typedef {import("./projection.js").Projection} Projection */
/** @typedef {[number, number, number, number]} Colour */
/**
 * @typedef {{ kind: "disc", centre: Point, radius: number }
 *   | { kind: "arc", centre: Point, radius: number, from: number, sweep: number, width: number }
 *   | { kind: "line", from: Point, to: Point, width: number }
 *   | { kind: "polygon", points: Point[] }
 *   | { kind: "plate", centre: Point, length: number, width: number }
 *   | { kind: "text", centre: Point, height: number, text: string }} Figure
 */
/** @typedef {Figure & { layer: "physical" | "overlay" | "caption", colour: Colour }} Mark */

/** @param {Colour} colour */
export function css([red, green, blue, opacity]) {
  return `rgb(${red} ${green} ${blue} / ${opacity / 255})`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark[]} marks
 * @param {Projection} project
 */
export function paint(context, marks, project) {
  for (const mark of marks) {
    context.fillStyle = context.strokeStyle = css(mark.colour);
    draw(context, mark, project);
  }
}

/**
 * A lens bends lines and circles, so each is drawn through many projected points.
 * @param {number} steps
 * @param {(share: number) => Point} point
 */
function curve(steps, point) {
  return Array.from({ length: steps + 1 }, (_, step) => point(step / steps));
}

/** @type {(centre: Point, radius: number, from: number, sweep: number) => Point[]} */
function arc([x, y], radius, from, sweep) {
  return curve(48, (share) => {
    const angle = from + sweep * share;
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  });
}

/** @type {(context: CanvasRenderingContext2D, figure: Figure, project: Projection) => void} */
function draw(context, figure, project) {
  /** @param {Point[]} points */
  const trace = (points) => {
    context.beginPath();
    points.forEach((point) => context.lineTo(...project(point)));
  };
  /** @type {(at: Point, metres: number) => number} */
  const pixels = ([x, y], metres) => {
    const [from, to] = [project([x, y]), project([x + metres, y])];
    return Math.hypot(to[0] - from[0], to[1] - from[1]);
  };
  /** @type {(points: Point[], width: number, cap: CanvasLineCap) => void} */
  const stroke = (points, width, cap) => {
    trace(points);
    context.lineWidth = pixels(points[0], width);
    context.lineCap = cap;
    context.stroke();
  };
  switch (figure.kind) {
    case "disc":
      trace(arc(figure.centre, figure.radius, 0, 2 * Math.PI));
      return context.fill();
    case "polygon":
      trace(figure.points);
      return context.fill();
    case "arc":
      return stroke(arc(figure.centre, figure.radius, figure.from, figure.sweep), figure.width, "butt");
    case "line": {
      const [[x, y], [toX, toY]] = [figure.from, figure.to];
      const points = curve(16, (share) => [x + (toX - x) * share, y + (toY - y) * share]);
      return stroke(points, figure.width, "round");
    }
    case "plate": {
      const [[x, y], half] = [project(figure.centre), pixels(figure.centre, figure.length) / 2];
      context.beginPath();
      [-half, half].forEach((offset) => context.lineTo(x + offset, y));
      Object.assign(context, { lineWidth: pixels(figure.centre, figure.width), lineCap: "round" });
      return context.stroke();
    }
    case "text": {
      const size = pixels(figure.centre, figure.height);
      const [x, y] = project(figure.centre);
      context.font = `700 ${size}px system-ui, sans-serif`;
      context.textAlign = "center";
      return context.fillText(figure.text, x, y + size * 0.36);
    }
  }
}
