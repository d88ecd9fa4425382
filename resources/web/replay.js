// The replay's page: any tick, with what one seat saw, answered, drew and printed in it.

import { between, JERKY } from "./between.js";
import { children, clearedContext, element, write, writeStanding } from "./page.js";
import { paint } from "./painter.js";
import { drawPlots, rounded } from "./plots.js";
import { fromAbove } from "./projection.js";

/** @typedef {import("./painter.js").Mark} Mark */
/** @typedef {Record<string, unknown>} Fields */
/**
 * @typedef {object} Frame
 * @property {import("./page.js").Standing} standing
 * @property {{ size: import("./projection.js").Size, marks: Mark[] }} scene
 * @property {{ view: Fields, action: Fields | null, drawings: Mark[] }[]} seats
 */
/**
 * @typedef {object} Replay
 * @property {string} id
 * @property {string[]} seats
 * @property {{ seat: number, name: string } | null} fed
 * @property {number} ticks
 * @property {number} tick Seconds.
 * @property {number} block Ticks.
 * @property {string} result
 * @property {string[]} failures
 * @property {[tick: number, seat: number, text: string][]} log
 * @property {import("./plots.js").Plot[]} plots
 * @property {[tick: number, text: string][]} partings
 */

const LOG_LINES = 200;
const KEPT_BLOCKS = 20;
const POLL_MS = 2000;

/** @type {Replay} */
const replay = await (await fetch("replay")).json();
const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
const timeline = /** @type {HTMLInputElement} */ (element("timeline"));
const [seatChoice, speed] = ["seat", "speed"].map((id) => /** @type {HTMLSelectElement} */ (element(id)));

/** @type {Map<number, Promise<Frame[] | null>>} */
const blocks = new Map();
/** In ticks, with a fraction while it plays. */
let position = 0;
/** @type {number | null} When the position last moved on, while it plays. */
let playedAt = null;

/** Null if the server doesn't have it, or is gone. @param {string} path */
const fetchJson = (path) => fetch(path).then((answer) => (answer.ok ? answer.json() : null)).catch(() => null);

/** Another replay may have been served at this address since. */
async function followServer() {
  const id = await fetchJson("id");
  if (id !== null && id !== replay.id) location.reload();
}

/** @param {number} index */
function block(index) {
  const frames = blocks.get(index) ?? fetchJson(`blocks/${replay.id}/${index}`);
  blocks.delete(index);
  blocks.set(index, frames);
  if (blocks.size > KEPT_BLOCKS) blocks.delete([...blocks.keys()][0]);
  return frames;
}

/** @param {number} tick */
async function frameAt(tick) {
  const index = Math.floor(tick / replay.block);
  const frames = await block(index);
  if (!frames) blocks.delete(index);
  return frames?.[tick % replay.block];
}

/** @type {(seat: number, isServed: boolean) => void} */
function writeNotice(seat, isServed) {
  const fed = replay.fed?.seat === seat ? `The log, drawings and plots are those of ${replay.fed.name}, which was fed this seat's inputs. The field and the answers are the recorded ones.` : "";
  write(element("notice"), isServed ? fed : "This replay is no longer served, so the page can't move on. Open it again.");
}

/**
 * `{ raw: { x: 1 } }` as `[["raw.x", "1"]]`.
 * @type {(fields: object, prefix?: string) => [string, string][]}
 */
function flatten(fields, prefix = "") {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (value && typeof value === "object") return flatten(value, `${prefix}${key}.`);
    return [[prefix + key, typeof value === "number" ? rounded(value) : String(value)]];
  });
}

/**
 * A table with a column for each item, whatever the game calls their fields.
 * @type {(caption: string, items: object[]) => HTMLTableElement}
 */
function table(caption, items) {
  const result = document.createElement("table");
  result.createCaption().textContent = caption;
  const columns = items.map((item) => new Map(flatten(item)));
  for (const key of new Set(columns.flatMap((column) => [...column.keys()]))) {
    const row = result.insertRow();
    row.append(Object.assign(document.createElement("th"), { textContent: key }));
    columns.forEach((column) => (row.insertCell().textContent = column.get(key) ?? ""));
  }
  return result;
}

/** @type {(value: unknown) => value is object[]} */
const isListOfItems = (value) => Array.isArray(value) && value.every((item) => typeof item === "object");

/** @type {(title: string, fields: Fields) => HTMLTableElement[]} */
function tables(title, fields) {
  const entries = Object.entries(fields);
  const lists = entries.flatMap(([key, value]) => (isListOfItems(value) ? [table(`${title}.${key}`, value)] : []));
  const rest = entries.filter(([, value]) => !isListOfItems(value));
  return rest.length ? [...lists, table(title, [Object.fromEntries(rest)])] : lists;
}

/** @type {(tick: number, seat: number) => void} */
function writeLog(tick, seat) {
  const lines = replay.log.filter(([at, by]) => at <= tick && by === seat).slice(-LOG_LINES);
  children(element("log"), "li", lines.length).forEach((item, index) => {
    const [at, , text] = lines[index];
    write(item, `${String(at).padStart(4)}  ${text}`);
    item.className = at === tick ? "now" : "";
    item.onclick = () => pauseAt(at);
  });
  element("log").scrollTop = element("log").scrollHeight;
}

async function show() {
  const [tick, seat] = [Math.floor(position), Number(seatChoice.value)];
  const [frame, share] = [await frameAt(tick), replay.tick > JERKY ? position - tick : 0];
  const next = share > 0 && (await frameAt(tick + 1));
  if (tick !== Math.floor(position) || seat !== Number(seatChoice.value)) return;
  writeNotice(seat, frame !== undefined);
  if (!frame) return stop();
  const marks = next ? between(frame.scene.marks, next.scene.marks, share) : frame.scene.marks;
  const { view, action, drawings } = frame.seats[seat];
  drawPlots(element("plots"), replay.plots.filter((plot) => (plot.seat ?? seat) === seat), tick, replay.ticks);
  paint(clearedContext(canvas), [...marks, ...drawings], fromAbove(frame.scene.size, canvas));
  writeStanding(frame.standing);
  element("inputs").replaceChildren(...tables("answer", action ?? {}), ...tables("world", view));
  writeLog(tick, seat);
  timeline.value = String(tick);
  write(element("position"), `tick ${tick} of ${replay.ticks}, ${(tick * replay.tick).toFixed(2)} s`);
}

function stop() {
  playedAt = null;
  write(element("play"), "Play");
}

/** @param {number} tick */
function pauseAt(tick) {
  stop();
  position = Math.max(0, Math.min(replay.ticks, Math.floor(tick)));
  show();
}

function playOrPause() {
  if (playedAt !== null) return pauseAt(position);
  if (position >= replay.ticks) position = 0;
  playedAt = performance.now();
  write(element("play"), "Pause");
}

async function animate() {
  if (playedAt !== null) {
    const now = performance.now();
    position += (Math.min(now - playedAt, 200) / 1000 / replay.tick) * Number(speed.value);
    playedAt = now;
    if (position >= replay.ticks) pauseAt(replay.ticks);
    else await show();
  }
  requestAnimationFrame(animate);
}

write(element("mode"), [replay.result, ...replay.failures].join(". "));
seatChoice.append(...replay.seats.map((name, seat) => new Option(`${name} (seat ${seat})${replay.fed?.seat === seat ? `, fed to ${replay.fed.name}` : ""}`, String(seat))));
seatChoice.value = String(replay.fed?.seat ?? replay.plots[0]?.seat ?? replay.log[0]?.[1] ?? 0);
timeline.max = String(replay.ticks);

children(element("partings"), "li", replay.partings.length).forEach((item, index) => {
  const [tick, text] = replay.partings[index];
  write(item, `${(tick * replay.tick).toFixed(2)} s: ${text}`);
  item.onclick = () => pauseAt(tick);
});

seatChoice.onchange = show;
timeline.oninput = () => pauseAt(timeline.valueAsNumber);
element("play").onclick = playOrPause;
element("back").onclick = () => pauseAt(position - 1);
element("forward").onclick = () => pauseAt(position + 1);
element("plots").onclick = ({ target, offsetX }) => {
  if (target instanceof HTMLCanvasElement) pauseAt((offsetX / target.clientWidth) * replay.ticks);
};
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
  if (step) pauseAt(position + step * (event.shiftKey ? 10 : 1));
  else if (event.code === "Space") playOrPause();
  else return;
  event.preventDefault();
});
// A focused button would take Space as a second click.
addEventListener("keyup", (event) => event.code === "Space" && event.preventDefault());
new ResizeObserver(show).observe(canvas);
setInterval(followServer, POLL_MS);
animate();
