// Moves labels for a field that is shown turned by 90°, as on an upright phone. A label stays level,
// so one that the game has put above its robot would otherwise lie across it.

/** @typedef {import("./painter.js").Mark} Mark */
/** @typedef {import("./projection.js").Point} Point */

/** A label belongs to a ring of its own colour whose rim is within this many font sizes. */
const MAX_GAP = 4;

/**
 * Returns the centre of the ring that a text names, if there is one.
 * @type {(text: Mark & { kind: "text" }, marks: Mark[]) => Point | undefined}
 */
function findOwner({ centre: [x, y], colour, height }, marks) {
  const rings = marks.flatMap((mark) => {
    if (mark.kind !== "arc" || String(mark.colour) !== String(colour)) return [];
    const distance = Math.hypot(mark.centre[0] - x, mark.centre[1] - y);
    const isBeside = distance > mark.radius && distance < mark.radius + MAX_GAP * height;
    // The smallest sideways offset wins, since a label is put straight above or below its robot.
    return isBeside ? [{ centre: mark.centre, offset: Math.abs(mark.centre[0] - x) }] : [];
  });
  return rings.sort((a, b) => a.offset - b.offset)[0]?.centre;
}

/**
 * Returns the marks with each label above its robot on the screen, where up is the field's -x.
 * @type {(marks: Mark[]) => Mark[]}
 */
export function turnLabels(marks) {
  const turned = [...marks];
  marks.forEach((mark, index) => {
    const plate = marks[index - 1];
    if (mark.kind !== "text" || plate?.kind !== "plate") return;
    const owner = findOwner(mark, marks);
    if (!owner) return;
    const distance = Math.hypot(mark.centre[0] - owner[0], mark.centre[1] - owner[1]);
    /** @type {Point} */
    const centre = [owner[0] + (owner[0] > distance ? -distance : distance), owner[1]];
    turned.splice(index - 1, 2, { ...plate, centre }, { ...mark, centre });
  });
  return turned;
}
