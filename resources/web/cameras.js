// The operator's view of each camera: its picture, what it takes and rejects, and its knobs.

import { children, clearedContext, element, list, write } from "./page.js";
import { fit } from "./projection.js";

/** @typedef {{ corners: [number, number][], id: number | null, objection: string | null }} Outline */
/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {Outline[]} outlines
 * @property {number} rate
 * @property {number} latency
 * @property {string | null} trouble
 * @property {number | null} exposure Seconds, unless it is automatic.
 * @property {number} threshold
 */
/** @typedef {(camera: number, knobs: Record<string, number>) => void} Tune */

/** What a slider's value is multiplied by, and the unit that it is shown in. */
const KNOBS = { exposure: { scale: 0.001, unit: " ms" }, threshold: { scale: 1, unit: "" } };
/** A slider that was just moved isn't set back by an update that is older than that. */
const HANDS_OFF_MS = 1000;

/** @type {(canvas: HTMLCanvasElement, picture: ImageBitmap | null, outlines: Outline[]) => void} */
function draw(canvas, picture, outlines) {
  const context = clearedContext(canvas);
  if (!picture) return;
  const place = fit(picture, canvas);
  const size = Math.max(place.width / 60, 10 * devicePixelRatio);
  context.drawImage(picture, place.left, place.top, place.width, place.height);
  Object.assign(context, { font: `700 ${size}px system-ui, sans-serif`, textAlign: "center", lineJoin: "round" });
  for (const { corners, id, objection } of outlines) {
    const points = corners.map(([x, y]) => /** @type {const} */ ([place.left + (x + 0.5) * place.scale, place.top + (y + 0.5) * place.scale]));
    const colour = objection ? "#ffc861" : "#56b4e9";
    Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: size / 7 });
    context.setLineDash(objection ? [size / 3, size / 4] : []);
    context.beginPath();
    points.forEach((point) => context.lineTo(...point));
    context.closePath();
    context.stroke();
    const label = /** @type {const} */ ([`${objection ? "✕" : ""}${id ?? ""}`, (points[0][0] + points[2][0]) / 2, Math.min(...points.map(([, y]) => y)) - size / 3]);
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: "#0b0e14", lineWidth: size / 4 });
    context.strokeText(...label);
    context.fillText(...label);
  }
}

/** @param {Outline[]} outlines */
function explain(outlines) {
  const taken = outlines.filter((outline) => !outline.objection).map((outline) => outline.id);
  /** @type {Map<string, number>} */
  const rejected = new Map();
  for (const { id, objection } of outlines.filter((outline) => outline.objection)) {
    const line = `${id === null ? "An outline" : `Marker ${id}`} ${objection}`;
    rejected.set(line, (rejected.get(line) ?? 0) + 1);
  }
  const lines = [...rejected].sort().reverse().map(([line, count]) => `✕ ${line}${count > 1 ? ` (${count} times)` : ""}`);
  return [taken.length ? `✓ Markers ${taken.join(", ")}` : "No marker is seen", ...lines];
}

/** @type {(section: HTMLElement, camera: Camera, tune: (knobs: Record<string, number>) => void) => void} */
function writeKnobs(section, camera, tune) {
  for (const input of section.querySelectorAll("input")) {
    const name = /** @type {keyof KNOBS} */ (input.name);
    const [{ scale, unit }, value] = [KNOBS[name], camera[name]];
    input.oninput = () => {
      input.dataset.movedAt = String(Date.now());
      tune({ [name]: input.valueAsNumber * scale });
    };
    if (value !== null && Date.now() - Number(input.dataset.movedAt ?? 0) > HANDS_OFF_MS) input.valueAsNumber = value / scale;
    write(/** @type {Element} */ (input.nextElementSibling), value === null ? "auto" : `${Number((value / scale).toFixed(1))}${unit}`);
  }
}

/** @type {(cameras: Camera[], pictures: (ImageBitmap | null)[], tune: Tune) => void} */
export function showCameras(cameras, pictures, tune) {
  children(element("cameras"), "section", cameras.length).forEach((section, index) => {
    if (!section.firstChild) section.append(/** @type {HTMLTemplateElement} */ (element("camera")).content.cloneNode(true));
    const [camera, [title, canvas, , findings]] = [cameras[index], section.children];
    write(title, `Camera “${camera.name}”: ${camera.trouble ?? `${camera.rate.toFixed(0)} pictures a second`}`);
    draw(/** @type {HTMLCanvasElement} */ (canvas), pictures[index], camera.outlines);
    writeKnobs(section, camera, (knobs) => tune(index, knobs));
    list(findings, explain(camera.outlines)).forEach((item, line) => (item.className = line ? "rejected" : ""));
  });
}
