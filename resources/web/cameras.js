// The camera panels of the operator's page. Each shows a camera's picture, the markers and balls
// that were accepted and rejected in it, and sliders for its settings.

import { updateColourPicker } from "./colour-picker.js";
import { clearedContext, element, ensureChildren, setListItems, setText } from "./page.js";
import { fitCentred } from "./projection.js";

/**
 * @typedef {object} MarkerOutline
 * @property {[number, number][]} corners The four corners, in the picture's pixels.
 * @property {number | null} id The marker's id, or null if it couldn't be read.
 * @property {string | null} objection Why it was rejected, or null if it was accepted.
 */
/**
 * @typedef {object} BallOutline
 * @property {[number, number]} centre In the picture's pixels.
 * @property {number} radius In the picture's pixels.
 * @property {number | null} number The number of the ball that it is taken for, if any.
 * @property {string | null} objection Why it is taken for no ball.
 */
/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {MarkerOutline[]} outlines
 * @property {[number, number][]} balls The number and the radius in metres of each ball to look for.
 * @property {BallOutline[]} ball_outlines
 * @property {number} rate The frame rate, in pictures a second.
 * @property {number} latency The seconds from taking a picture to having its poses.
 * @property {string | null} trouble What is wrong with the camera, or null if it works.
 * @property {number | null} exposure The exposure in seconds, or null if it is automatic.
 * @property {number} threshold How many grey levels darker than its surroundings a border must be.
 */
/** @typedef {(camera: number, settings: Record<string, unknown>) => void} SendSettings */

/** A setting is its slider's value times `scale`. The slider's value is shown in `unit`. */
const SLIDERS = { exposure: { scale: 0.001, unit: " ms" }, threshold: { scale: 1, unit: "" } };
/** Updates leave a slider alone for this long after it moves, since they may predate the move. */
const SLIDER_HOLD_MS = 1000;
const ACCEPTED_COLOUR = "#7fe3ff";
const REJECTED_COLOUR = "#ffcf5c";
const LABEL_OUTLINE_COLOUR = "#0b0e14";
/** A ball's circle is drawn this many radii out, so that it leaves the ball's own edge to be seen. */
const BALL_CIRCLE_RADII = 1.5;
const CIRCLE_POINTS = 24;

/**
 * Returns the polygon and the label of each marker and ball that was found.
 * @param {Camera} camera
 */
function labelledOutlines({ outlines, ball_outlines: balls }) {
  /** @type {(ball: BallOutline) => [number, number][]} */
  const circle = ({ centre: [x, y], radius }) =>
    Array.from({ length: CIRCLE_POINTS }, (_, index) => {
      const angle = (2 * Math.PI * index) / CIRCLE_POINTS;
      const distance = radius * BALL_CIRCLE_RADII;
      return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
    });
  return [
    ...outlines.map(({ corners, id, objection }) => ({ corners, name: id ?? "", objection })),
    ...balls.map((ball) => ({
      corners: circle(ball),
      name: ball.number ? `ball ${ball.number}` : "",
      objection: ball.objection,
    })),
  ];
}

/** @type {(canvas: HTMLCanvasElement, picture: ImageBitmap | null, camera: Camera) => void} */
function drawPicture(canvas, picture, camera) {
  const context = clearedContext(canvas);
  if (!picture) return;
  const area = fitCentred(picture, canvas);
  const fontSize = Math.max(area.width / 60, 10 * devicePixelRatio);
  context.drawImage(picture, area.left, area.top, area.width, area.height);
  Object.assign(context, {
    font: `700 ${fontSize}px system-ui, sans-serif`,
    textAlign: "center",
    lineJoin: "round",
  });
  for (const { corners, name, objection: rejectReason } of labelledOutlines(camera)) {
    // A whole coordinate is a pixel's centre in the picture, but a pixel's corner on the canvas.
    const points = corners.map(
      ([x, y]) =>
        /** @type {const} */ ([
          area.left + (x + 0.5) * area.scale,
          area.top + (y + 0.5) * area.scale,
        ]),
    );
    const colour = rejectReason ? REJECTED_COLOUR : ACCEPTED_COLOUR;
    Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: fontSize / 7 });
    context.setLineDash(rejectReason ? [fontSize / 3, fontSize / 4] : []);
    context.beginPath();
    points.forEach((point) => context.lineTo(...point));
    context.closePath();
    context.stroke();
    const label = `${rejectReason ? "✕" : ""}${name}`;
    const labelX = (points[0][0] + points[points.length / 2][0]) / 2;
    const labelY = Math.min(...points.map(([, y]) => y)) - fontSize / 3;
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: LABEL_OUTLINE_COLOUR, lineWidth: fontSize / 4 });
    context.strokeText(label, labelX, labelY);
    context.fillText(label, labelX, labelY);
  }
}

/**
 * Returns one line for the accepted markers and balls, and then one for each kind of rejection.
 * @param {Camera} camera
 */
function describeDetections({ outlines, balls, ball_outlines: ballOutlines }) {
  const acceptedIds = outlines.filter((outline) => !outline.objection).map((outline) => outline.id);
  /** @type {Map<string, number>} */
  const rejected = new Map();
  const rejections = [
    ...outlines.map(({ id, objection }) => [
      id === null ? "An outline" : `Marker ${id}`,
      objection,
    ]),
    ...ballOutlines.map(({ objection }) => ["Something of a ball's colour", objection]),
  ];
  for (const [subject, rejectReason] of rejections.filter(([, objection]) => objection)) {
    const line = `${subject} ${rejectReason}`;
    rejected.set(line, (rejected.get(line) ?? 0) + 1);
  }
  const lines = [...rejected]
    .sort()
    .reverse()
    .map(([line, count]) => `✕ ${line}${count > 1 ? ` (${count} times)` : ""}`);
  const accepted = [
    acceptedIds.length ? `✓ Markers ${acceptedIds.join(", ")}` : "No marker is seen",
    ...balls.map(([number]) =>
      ballOutlines.some((outline) => outline.number === number)
        ? `✓ Ball ${number}`
        : `Ball ${number} is not seen`,
    ),
  ];
  return [accepted.join(" · "), ...lines];
}

/** @type {(section: HTMLElement, camera: Camera, sendSettings: (settings: Record<string, number>) => void) => void} */
function updateSliders(section, camera, sendSettings) {
  for (const input of section.querySelectorAll("input")) {
    const name = /** @type {keyof SLIDERS} */ (input.name);
    const { scale, unit } = SLIDERS[name];
    const value = camera[name];
    input.oninput = () => {
      input.dataset.movedAt = String(Date.now());
      sendSettings({ [name]: input.valueAsNumber * scale });
    };
    if (value !== null && Date.now() - Number(input.dataset.movedAt ?? 0) > SLIDER_HOLD_MS) {
      input.valueAsNumber = value / scale;
    }
    setText(
      /** @type {Element} */ (input.nextElementSibling),
      value === null ? "auto" : `${Number((value / scale).toFixed(1))}${unit}`,
    );
  }
}

/**
 * Shows a panel for each camera. `pictures` is in the same order as `cameras`.
 * @type {(cameras: Camera[], pictures: (ImageBitmap | null)[], sendSettings: SendSettings) => void}
 */
export function showCameras(cameras, pictures, sendSettings) {
  ensureChildren(element("cameras"), "section", cameras.length).forEach((section, index) => {
    if (!section.firstChild) {
      section.append(
        /** @type {HTMLTemplateElement} */ (element("camera")).content.cloneNode(true),
      );
    }
    const camera = cameras[index];
    const [title, canvas, , detectionList, picker] = section.children;
    setText(
      title,
      `Camera “${camera.name}”: ${camera.trouble ?? `${camera.rate.toFixed(0)} pictures a second`}`,
    );
    // The picker takes room from the canvas, so it is shown before that is drawn.
    picker.toggleAttribute("hidden", !camera.balls.length);
    drawPicture(/** @type {HTMLCanvasElement} */ (canvas), pictures[index], camera);
    updateColourPicker(
      /** @type {HTMLElement} */ (picker),
      /** @type {HTMLCanvasElement} */ (canvas),
      pictures[index],
      camera.balls,
      // A ball has one colour in the site file, so every camera gets it.
      (ball) => cameras.forEach((_, each) => sendSettings(each, { picked_ball: ball })),
    );
    updateSliders(section, camera, (settings) => sendSettings(index, settings));
    setListItems(detectionList, describeDetections(camera)).forEach(
      (item, line) => (item.className = line ? "rejected" : ""),
    );
  });
}
