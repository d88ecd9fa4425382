// The replay page: steps through a recorded match, and shows one seat's inputs, actions, drawings
// and log at each tick.

import { Effects } from "./effects.js";
import { interpolateMarks, MAX_SMOOTH_TICK_SECONDS } from "./interpolation.js";
import {
  clearedContext,
  element,
  ensureChildren,
  prefersReducedMotion,
  setText,
  showScoreboard,
  showTeamColour,
} from "./page.js";
import { cssColour, paint } from "./painter.js";
import { drawPlots } from "./plots.js";
import { topDownProjection } from "./projection.js";
import { fieldTables } from "./replay-inputs.js";
import { showLog } from "./replay-log.js";
import { setUpSoundButton } from "./sound.js";
import { showHeadline, showResult } from "./stage.js";

/** @typedef {import("./painter.js").Mark} Mark */
/** @typedef {import("./replay-inputs.js").Fields} Fields */
/**
 * @typedef {object} Frame
 * @property {import("./page.js").Scoreboard} standing
 * @property {{ size: import("./projection.js").Size, marks: Mark[] }} scene
 * @property {import("./events.js").MatchEvent[]} events
 * @property {{ view: Fields, action: Fields | null, drawings: Mark[] }[]} seats
 */
/**
 * @typedef {object} Replay
 * @property {string} id
 * @property {string[]} titles What people call each seat.
 * @property {number[]} sides The team of each seat.
 * @property {number | null} winner
 * @property {[tick: number, team: number | null, isMajor: boolean][]} highlights The hits, kills and goals.
 * @property {{ seat: number, name: string } | null} fed The `--feed` strategy, if there is one.
 * @property {number} ticks The match's length, in ticks.
 * @property {number} tick A tick's length, in seconds.
 * @property {number} block The number of ticks in each block that the server sends.
 * @property {string} result
 * @property {string[]} failures
 * @property {import("./replay-log.js").LogLine[]} log
 * @property {import("./plots.js").Plot[]} plots
 * @property {[tick: number, text: string][]} partings Where the `--ghost` simulation diverged.
 */

const MAX_CACHED_BLOCKS = 20;
const POLL_MS = 2000;
/** Playback advances by at most this much at once, so that it doesn't jump after a stall. */
const MAX_ADVANCE_MS = 200;

const query = new URLSearchParams(location.search);
/** The editor shows this page in a small frame beside the code. */
const isEmbedded = query.has("embedded");
document.body.classList.toggle("embedded", isEmbedded);
const inputsFold = /** @type {HTMLDetailsElement} */ (element("fold"));
inputsFold.open = !isEmbedded;
const effects = new Effects();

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
 * Marks the hits, kills and goals above the timeline, in their teams' colours.
 * @param {import("./page.js").Team[]} teams
 */
function drawHighlights(teams) {
  const context = clearedContext(/** @type {HTMLCanvasElement} */ (element("highlights")));
  const { width, height } = context.canvas;
  for (const [tick, team, isMajor] of replay.highlights) {
    const thickness = (isMajor ? 4 : 2) * devicePixelRatio;
    context.fillStyle = team === null ? "#fff" : cssColour(teams[team].colour);
    const left = (tick / Math.max(replay.ticks, 1)) * (width - thickness);
    context.fillRect(left, isMajor ? 0 : height / 2, thickness, height);
  }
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
  /** @type {Mark[]} */
  const marks = next
    ? interpolateMarks(frame.scene.marks, next.scene.marks, fraction)
    : frame.scene.marks;
  const { view, action, drawings } = frame.seats[seat];
  const { size } = frame.scene;
  const { teams } = frame.standing;
  element("pitch").style.setProperty("--field-aspect", String(size.width / size.height));
  const plots = replay.plots.filter((plot) => (plot.seat ?? seat) === seat);
  drawPlots(element("plots"), plots, tick, replay.ticks, pauseAt);
  const context = clearedContext(canvas);
  const project = topDownProjection(size, canvas);
  // The scoreboard takes the place of the captions.
  const onField = marks.filter(({ layer }) => layer !== "caption" || !teams.length);
  paint(context, [...onField, ...drawings], project);
  effects.setField(project, size);
  effects.show(frame.events, teams);
  if (tick < replay.ticks) showHeadline("");
  else showResult(replay.result, teams[replay.winner ?? -1]);
  showScoreboard(frame.standing);
  drawHighlights(teams);
  showTeamColour(element("viewer"), teams[replay.sides[seat]]);
  if (inputsFold.open) {
    const tables = [...fieldTables("answer", action ?? {}), ...fieldTables("world", view)];
    element("inputs").replaceChildren(...tables);
  }
  const lines = replay.log.filter(([, lineSeat]) => lineSeat === seat);
  showLog(lines, tick, pauseAt);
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
  effects.reset();
  position = Math.max(0, Math.min(replay.ticks, Math.floor(tick)));
  showCurrentTick();
}

function playOrPause() {
  if (lastAdvancedAt !== null) return pauseAt(position);
  if (position >= replay.ticks) pauseAt(0);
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
    position = Math.min(position, replay.ticks);
    if (position === replay.ticks) stopPlaying();
    await showCurrentTick();
  }
  requestAnimationFrame(animate);
}

setText(element("mode"), [replay.result, ...replay.failures].join(". "));
seatSelect.append(
  ...replay.titles.map((title, seat) => {
    const fed = replay.fed?.seat === seat ? `, fed to ${replay.fed.name}` : "";
    return new Option(title + fed, String(seat));
  }),
);
const seatWithNotes = replay.fed?.seat ?? replay.plots[0]?.seat ?? replay.log[0]?.[1];
seatSelect.value = query.get("seat") ?? String((!isEmbedded && seatWithNotes) || 0);
if (seatSelect.selectedIndex < 0) seatSelect.value = "0";
timeline.max = String(replay.ticks);

ensureChildren(element("partings"), "li", replay.partings.length).forEach((item, index) => {
  const [tick, text] = replay.partings[index];
  const textContent = `${(tick * replay.tick).toFixed(2)} s: ${text}`;
  const properties = { textContent, className: "quiet", onclick: () => pauseAt(tick) };
  item.append(Object.assign(document.createElement("button"), properties));
});

seatSelect.onchange = inputsFold.ontoggle = showCurrentTick;
timeline.oninput = () => pauseAt(timeline.valueAsNumber);
element("play").onclick = playOrPause;
element("back").onclick = () => pauseAt(position - 1);
element("forward").onclick = () => pauseAt(position + 1);
setUpSoundButton(element("sound"));
/**
 * Returns whether the focused control needs this key for itself.
 * @param {KeyboardEvent} event
 */
function isControlsOwn({ target, code }) {
  const controls = code === "Space" ? "select, summary, #sound, #partings *" : "select, #inputs";
  return target instanceof Element && target.matches(controls);
}
addEventListener("keydown", (event) => {
  if (isControlsOwn(event) || event.altKey || event.metaKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
  if (step) pauseAt(position + step * (event.shiftKey ? 10 : 1));
  else if (event.code === "Space") playOrPause();
  else return;
  event.preventDefault();
});
// A focused button would take Space as a second click.
addEventListener("keyup", (event) => {
  if (event.code === "Space" && !isControlsOwn(event)) event.preventDefault();
});
new ResizeObserver(showCurrentTick).observe(canvas);
document.fonts.addEventListener("loadingdone", showCurrentTick);
setInterval(reloadIfReplayChanged, POLL_MS);
if (isEmbedded && prefersReducedMotion()) pauseAt(replay.ticks);
else if (isEmbedded) playOrPause();
animate();
