// The replay page: steps through a recorded match, and shows one seat's inputs, actions, drawings
// and log at each tick.

import { interpolateMarks, MAX_SMOOTH_TICK_SECONDS } from "./interpolation.js";
import { clearedContext, element, ensureChildren, setText, showScoreboard } from "./page.js";
import { paint } from "./painter.js";
import { drawPlots, formatNumber } from "./plots.js";
import { topDownProjection } from "./projection.js";

/** @typedef {import("./painter.js").Mark} Mark */
/** @typedef {Record<string, unknown>} Fields */
/**
 * @typedef {object} Frame
 * @property {import("./page.js").Scoreboard} standing
 * @property {{ size: import("./projection.js").Size, marks: Mark[] }} scene
 * @property {{ view: Fields, action: Fields | null, drawings: Mark[] }[]} seats
 */
/**
 * @typedef {object} Replay
 * @property {string} id
 * @property {string[]} seats The name of the strategy in each seat.
 * @property {{ seat: number, name: string } | null} fed The `--feed` strategy, if there is one.
 * @property {number} ticks The match's length, in ticks.
 * @property {number} tick A tick's length, in seconds.
 * @property {number} block The number of ticks in each block that the server sends.
 * @property {string} result
 * @property {string[]} failures
 * @property {[tick: number, seat: number, text: string][]} log
 * @property {import("./plots.js").Plot[]} plots
 * @property {[tick: number, text: string][]} partings Where the `--ghost` simulation diverged.
 */

const LOG_LINES = 200;
const MAX_CACHED_BLOCKS = 20;
const POLL_MS = 2000;
/** Playback advances by at most this much at once, so that it doesn't jump after a stall. */
const MAX_ADVANCE_MS = 200;

/** @type {Replay} */
const replay = await (await fetch("replay")).json();
const canvas = /** @type {HTMLCanvasElement} */ (element("field"));
const timeline = /** @type {HTMLInputElement} */ (element("timeline"));
const [seatSelect, speedSelect] = ["seat", "speed"].map(
  (id) => /** @type {HTMLSelectElement} */ (element(id)),
);

/**
 * Blocks of frames by index, with the least recently used first.
 * @type {Map<number, Promise<Frame[] | null>>}
 */
const blockCache = new Map();
/** The playback position in ticks. It has a fractional part during playback. */
let position = 0;
/**
 * When the position last advanced, in milliseconds, or null while paused.
 * @type {number | null}
 */
let lastAdvancedAt = null;

/**
 * Resolves to null if the server doesn't have the path or can't be reached.
 * @param {string} path
 */
const fetchJson = (path) =>
  fetch(path)
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);

/** Reloads the page if the server at this address now has a different replay. */
async function reloadIfReplayChanged() {
  const id = await fetchJson("id");
  if (id !== null && id !== replay.id) location.reload();
}

/** @param {number} index */
function fetchBlock(index) {
  const frames = blockCache.get(index) ?? fetchJson(`blocks/${replay.id}/${index}`);
  // Inserting it again makes it the most recently used.
  blockCache.delete(index);
  blockCache.set(index, frames);
  if (blockCache.size > MAX_CACHED_BLOCKS) blockCache.delete([...blockCache.keys()][0]);
  return frames;
}

/** @param {number} tick */
async function frameAt(tick) {
  const index = Math.floor(tick / replay.block);
  const frames = await fetchBlock(index);
  if (!frames) blockCache.delete(index);
  return frames?.[tick % replay.block];
}

/** @type {(seat: number, isServed: boolean) => void} */
function showNotice(seat, isServed) {
  const fedNotice =
    replay.fed?.seat === seat
      ? `The log, drawings and plots are those of ${replay.fed.name}, which was fed this seat's inputs. The field and the answers are the recorded ones.`
      : "";
  setText(
    element("notice"),
    isServed
      ? fedNotice
      : "This replay is no longer served, so the page can't move on. Open it again.",
  );
}

/**
 * Flattens nested fields to rows: `{ raw: { x: 1 } }` becomes `[["raw.x", "1"]]`.
 * @type {(fields: object, prefix?: string) => [string, string][]}
 */
function flatten(fields, prefix = "") {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (value && typeof value === "object") return flatten(value, `${prefix}${key}.`);
    return [[prefix + key, typeof value === "number" ? formatNumber(value) : String(value)]];
  });
}

/**
 * Builds a table with a column for each item and a row for each field.
 * @type {(caption: string, items: object[]) => HTMLTableElement}
 */
function itemTable(caption, items) {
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
const isListOfItems = (value) =>
  Array.isArray(value) && value.every((item) => typeof item === "object");

/**
 * Builds a table for each list among the fields, and one more for the other fields.
 * @type {(title: string, fields: Fields) => HTMLTableElement[]}
 */
function fieldTables(title, fields) {
  const entries = Object.entries(fields);
  const lists = entries.flatMap(([key, value]) =>
    isListOfItems(value) ? [itemTable(`${title}.${key}`, value)] : [],
  );
  const rest = entries.filter(([, value]) => !isListOfItems(value));
  return rest.length ? [...lists, itemTable(title, [Object.fromEntries(rest)])] : lists;
}

/** @type {(tick: number, seat: number) => void} */
function showLog(tick, seat) {
  const lines = replay.log
    .filter(([lineTick, lineSeat]) => lineTick <= tick && lineSeat === seat)
    .slice(-LOG_LINES);
  ensureChildren(element("log"), "li", lines.length).forEach((item, index) => {
    const [lineTick, , text] = lines[index];
    setText(item, `${String(lineTick).padStart(4)}  ${text}`);
    item.className = lineTick === tick ? "now" : "";
    item.onclick = () => pauseAt(lineTick);
  });
  element("log").scrollTop = element("log").scrollHeight;
}

async function showCurrentTick() {
  const tick = Math.floor(position);
  const seat = Number(seatSelect.value);
  const frame = await frameAt(tick);
  const fraction = replay.tick > MAX_SMOOTH_TICK_SECONDS ? position - tick : 0;
  const next = fraction > 0 && (await frameAt(tick + 1));
  // The user may have moved on while the frames were being fetched.
  if (tick !== Math.floor(position) || seat !== Number(seatSelect.value)) return;
  showNotice(seat, frame !== undefined);
  if (!frame) return stopPlaying();
  const marks = next
    ? interpolateMarks(frame.scene.marks, next.scene.marks, fraction)
    : frame.scene.marks;
  const { view, action, drawings } = frame.seats[seat];
  drawPlots(
    element("plots"),
    replay.plots.filter((plot) => (plot.seat ?? seat) === seat),
    tick,
    replay.ticks,
  );
  paint(
    clearedContext(canvas),
    [...marks, ...drawings],
    topDownProjection(frame.scene.size, canvas),
  );
  showScoreboard(frame.standing);
  element("inputs").replaceChildren(
    ...fieldTables("answer", action ?? {}),
    ...fieldTables("world", view),
  );
  showLog(tick, seat);
  timeline.value = String(tick);
  setText(
    element("position"),
    `tick ${tick} of ${replay.ticks}, ${(tick * replay.tick).toFixed(2)} s`,
  );
}

function stopPlaying() {
  lastAdvancedAt = null;
  setText(element("play"), "Play");
}

/** @param {number} tick */
function pauseAt(tick) {
  stopPlaying();
  position = Math.max(0, Math.min(replay.ticks, Math.floor(tick)));
  showCurrentTick();
}

function playOrPause() {
  if (lastAdvancedAt !== null) return pauseAt(position);
  if (position >= replay.ticks) position = 0;
  lastAdvancedAt = performance.now();
  setText(element("play"), "Pause");
}

async function animate() {
  if (lastAdvancedAt !== null) {
    const now = performance.now();
    position +=
      (Math.min(now - lastAdvancedAt, MAX_ADVANCE_MS) / 1000 / replay.tick) *
      Number(speedSelect.value);
    lastAdvancedAt = now;
    if (position >= replay.ticks) pauseAt(replay.ticks);
    else await showCurrentTick();
  }
  requestAnimationFrame(animate);
}

setText(element("mode"), [replay.result, ...replay.failures].join(". "));
seatSelect.append(
  ...replay.seats.map(
    (name, seat) =>
      new Option(
        `${name} (seat ${seat})${replay.fed?.seat === seat ? `, fed to ${replay.fed.name}` : ""}`,
        String(seat),
      ),
  ),
);
seatSelect.value = String(replay.fed?.seat ?? replay.plots[0]?.seat ?? replay.log[0]?.[1] ?? 0);
timeline.max = String(replay.ticks);

ensureChildren(element("partings"), "li", replay.partings.length).forEach((item, index) => {
  const [tick, text] = replay.partings[index];
  setText(item, `${(tick * replay.tick).toFixed(2)} s: ${text}`);
  item.onclick = () => pauseAt(tick);
});

seatSelect.onchange = showCurrentTick;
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
new ResizeObserver(showCurrentTick).observe(canvas);
setInterval(reloadIfReplayChanged, POLL_MS);
animate();
