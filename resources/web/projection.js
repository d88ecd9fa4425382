// Projections from field coordinates, in metres with y up, to canvas pixels, with y down.

/** @typedef {[number, number]} Point */
/** @typedef {(point: Point) => Point} Projection */
/** @typedef {{ width: number, height: number }} Size */
/**
 * Where a grid on the field appears in a picture. The grid begins one step outside the origin.
 * @typedef {object} Mesh
 * @property {number} step The grid's spacing, in metres.
 * @property {Point[][]} rows Picture positions from 0 to 1, row by row from the field's bottom.
 */

/** The margin that leaves room for the walls, as a fraction of the field's longer side. */
const WALL_MARGIN = 0.03;
/** The field is rotated only if that makes it at least this many times larger. */
const MIN_ROTATION_GAIN = 1.25;

/**
 * Returns the largest centred rectangle in `frame` that has the proportions of `content`.
 * @param {Size} content
 * @param {Size} frame
 */
export function fitCentred(content, frame) {
  const scale = Math.min(frame.width / content.width, frame.height / content.height);
  const [width, height] = [content.width * scale, content.height * scale];
  return {
    scale,
    width,
    height,
    left: (frame.width - width) / 2,
    top: (frame.height - height) / 2,
  };
}

/**
 * Shows the field from straight above, with a margin for the walls.
 * @param {Size} field
 * @param {Size} canvas
 * @returns {Projection}
 */
export function topDownProjection(field, canvas) {
  const margin = Math.max(field.width, field.height) * WALL_MARGIN;
  const area = fitCentred(
    { width: field.width + 2 * margin, height: field.height + 2 * margin },
    canvas,
  );
  return ([x, y]) => [
    area.left + (x + margin) * area.scale,
    area.top + (field.height + margin - y) * area.scale,
  ];
}

/**
 * Returns whether the field is much larger on the canvas when it is rotated by 90°.
 * @type {(field: Size, canvas: Size) => boolean}
 */
export function isBetterRotated(field, canvas) {
  const rotated = { width: field.height, height: field.width };
  return fitCentred(rotated, canvas).scale >= MIN_ROTATION_GAIN * fitCentred(field, canvas).scale;
}

/**
 * Shows the field from above, rotated by 90° if that makes it much larger, as on an upright phone.
 * @param {Size} field
 * @param {Size} canvas
 * @returns {Projection}
 */
export function bestFitProjection(field, canvas) {
  if (!isBetterRotated(field, canvas)) return topDownProjection(field, canvas);
  const project = topDownProjection({ width: field.height, height: field.width }, canvas);
  return ([x, y]) => project([y, field.width - x]);
}

/**
 * Shows the field as it appears in a camera's or a projector's picture, by bilinear interpolation
 * of the mesh. That picture covers `area` on the canvas.
 * @param {Mesh} mesh
 * @param {Size & { left: number, top: number }} area
 * @returns {Projection}
 */
export function meshProjection({ step, rows }, area) {
  /**
   * Returns the grid cell's index along one axis, and the fraction of the way across it.
   * @type {(metres: number, count: number) => [number, number]}
   */
  const locateInGrid = (metres, count) => {
    const index = Math.max(0, Math.min(count - 2, Math.floor(metres / step + 1)));
    return [index, metres / step + 1 - index];
  };
  return ([x, y]) => {
    const [column, xFraction] = locateInGrid(x, rows[0].length);
    const [row, yFraction] = locateInGrid(y, rows.length);
    /** @param {0 | 1} axis */
    const interpolate = (axis) => {
      /** @param {Point[]} points */
      const alongRow = (points) =>
        points[column][axis] * (1 - xFraction) + points[column + 1][axis] * xFraction;
      return alongRow(rows[row]) * (1 - yFraction) + alongRow(rows[row + 1]) * yFraction;
    };
    return [area.left + interpolate(0) * area.width, area.top + interpolate(1) * area.height];
  };
}
