// From the field's metres to the canvas's pixels.

/** @typedef {[number, number]} Point */
/** @typedef {(point: Point) => Point} Projection */
/** @typedef {{ width: number, height: number }} Size */
/** @typedef {{ step: number, rows: Point[][] }} Mesh Where a grid on the field lies in a picture, from 0 to 1. */

/**
 * The largest centred place for `content` within `frame`.
 * @param {Size} content
 * @param {Size} frame
 */
export function fit(content, frame) {
  const scale = Math.min(frame.width / content.width, frame.height / content.height);
  const [width, height] = [content.width * scale, content.height * scale];
  return { scale, width, height, left: (frame.width - width) / 2, top: (frame.height - height) / 2 };
}

/**
 * Straight from above, with a margin for the walls.
 * @param {Size} field
 * @param {Size} canvas
 * @returns {Projection}
 */
export function fromAbove(field, canvas) {
  const margin = Math.max(field.width, field.height) * 0.03;
  const place = fit({ width: field.width + 2 * margin, height: field.height + 2 * margin }, canvas);
  return ([x, y]) => [
    place.left + (x + margin) * place.scale,
    place.top + (field.height + margin - y) * place.scale,
  ];
}

/**
 * The same, but turned by a quarter where that is much larger, as on a phone that is held upright.
 * @param {Size} field
 * @param {Size} canvas
 * @returns {Projection}
 */
export function asLargeAsFits(field, canvas) {
  const turned = { width: field.height, height: field.width };
  if (fit(turned, canvas).scale < 1.25 * fit(field, canvas).scale) return fromAbove(field, canvas);
  const project = fromAbove(turned, canvas);
  return ([x, y]) => project([y, field.width - x]);
}

/**
 * As a camera sees it or a projector throws it, with that picture at `place` on the canvas.
 * @param {Mesh} mesh
 * @param {Size & { left: number, top: number }} place
 * @returns {Projection}
 */
export function through({ step, rows }, place) {
  /** @type {(metres: number, count: number) => [number, number]} */
  const cell = (metres, count) => {
    const index = Math.max(0, Math.min(count - 2, Math.floor(metres / step + 1)));
    return [index, metres / step + 1 - index];
  };
  return ([x, y]) => {
    const [column, across] = cell(x, rows[0].length);
    const [row, up] = cell(y, rows.length);
    /** @param {0 | 1} axis */
    const pixel = (axis) => {
      /** @param {Point[]} points */
      const along = (points) => points[column][axis] * (1 - across) + points[column + 1][axis] * across;
      return along(rows[row]) * (1 - up) + along(rows[row + 1]) * up;
    };
    return [place.left + pixel(0) * place.width, place.top + pixel(1) * place.height];
  };
}
