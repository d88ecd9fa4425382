// The operator's page. Its address ends with their token.

import { showCameras } from "./cameras.js";
import { follow } from "./feed.js";
import { element, fill, list, sendAsOperator, write, writeStanding } from "./page.js";

/**
 * @typedef {object} Robot
 * @property {string} name
 * @property {boolean} obeys
 * @property {number | null} volts
 * @property {number | null} round_trip
 * @property {number | null} jitter
 * @property {number | null} loss
 */
/**
 * @typedef {object} State
 * @property {import("./page.js").Headlines} match
 * @property {"ready" | { waiting?: string[], paused?: string[] }} status
 * @property {string[]} notices
 * @property {{ attempt: number, at: number, seconds: number, causes: string[] }[]} pauses
 * @property {import("./cameras.js").Camera[]} cameras
 * @property {Robot[]} robots
 * @property {boolean} is_stopped
 * @property {boolean} is_held
 * @property {number} longest_tick
 * @property {{ delay: number, is_shown: boolean } | null} projector
 */

/** Restart must be pressed twice within this time. A dialog would block the emergency stop. */
const CONFIRM_MS = 3000;

const token = location.hash.slice(1) || "none";
let isOver = false;

/** @param {string} id */
const button = (id) => /** @type {HTMLButtonElement} */ (element(id));

/** @type {(order: string, body?: unknown) => Promise<void>} */
async function give(order, body) {
  const { status, text } = await sendAsOperator(token, order, body);
  write(element("refusal"), status === 204 ? "" : text || "That had no effect. Use the terminal.");
}

/** @type {(value: number | null, scale: number, digits: number, unit: string) => string} */
const figure = (value, scale, digits, unit) => (value === null ? "–" : `${(value * scale).toFixed(digits)}${unit}`);

/** @param {State} state */
function headline({ match, status, is_stopped, is_held }) {
  if (match.result) return match.result;
  if (is_stopped) return "Emergency stop";
  if (match.countdown) return `Stand clear: ${match.countdown}`;
  if (status === "ready") return match.tick ? "Playing" : "Starting the strategies…";
  if (match.tick) return "Paused";
  return is_held && status.paused ? "Ready to start" : "Getting ready";
}

/** @param {State} state */
function writeReadiness({ match, status, notices, cameras, robots, projector }) {
  const reasons = status === "ready" || match.countdown ? [] : (status.paused ?? status.waiting ?? []);
  const lines = [
    ...reasons.map((text) => [text, text.startsWith("all is ready") ? "" : "missing"]),
    ...notices.map((text) => [text, "notice"]),
    ...(projector ? [projector.is_shown ? ["the projector's page is shown", ""] : ["the projector's page isn't shown on a whole screen", "notice"]] : []),
    ...cameras.filter((camera) => !camera.trouble).map((camera) => [`camera "${camera.name}" gives pictures`, ""]),
    ...robots.filter((robot) => robot.obeys).map((robot) => [`robot "${robot.name}" obeys`, ""]),
  ];
  list(element("readiness"), lines.map(([text]) => text)).forEach((item, index) => (item.className = lines[index][1]));
}

/** @param {State} state */
function writePauses({ pauses }) {
  element("past").hidden = pauses.length === 0;
  const wasRestarted = pauses.some((pause) => pause.attempt > 1);
  const lines = pauses.map(({ attempt, at, seconds, causes }) => `${wasRestarted ? `Attempt ${attempt}, after` : "After"} ${at.toFixed(0)} s of play, for ${seconds.toFixed(0)} s: ${causes.join("; ")}`);
  list(element("pauses"), lines);
}

/** @param {import("./feed.js").Update<State>} update */
function show({ state, pictures }) {
  const { match, cameras, robots, projector } = state;
  isOver = Boolean(match.result);
  document.body.dataset.tick = String(match.tick);
  document.body.classList.remove("lost");
  element("controls").hidden = false;
  const enabled = { stop: true, resume: state.is_stopped, start: state.is_held, pause: !state.is_held, restart: true };
  Object.entries(enabled).forEach(([id, isEnabled]) => (button(id).disabled = !isEnabled));
  writeStanding(match);
  write(element("headline"), headline(state));
  writeReadiness(state);
  writePauses(state);
  fill(element("robots"), robots.map((robot) => [robot.name, figure(robot.volts, 1, 1, " V"), figure(robot.round_trip, 1000, 0, " ms"), figure(robot.jitter, 1000, 1, " ms"), figure(robot.loss, 100, 1, "%")]));
  fill(element("latencies"), [
    ...cameras.map((camera) => [`Camera “${camera.name}” to poses`, figure(camera.latency, 1000, 0, " ms")]),
    ...(projector ? [["Projector to floor", figure(projector.delay, 1000, 0, " ms")]] : []),
    ["Longest recent tick", figure(state.longest_tick, 1000, 0, " ms")],
  ]);
  showCameras(cameras, pictures, (camera, knobs) => give(`cameras/${camera}`, knobs));
}

/** A button that does nothing must not wait for an emergency to show that. */
function lost() {
  document.querySelectorAll("button").forEach((one) => (one.disabled = true));
  document.body.classList.add("lost");
  list(element("readiness"), ["waiting for the next match"])[0].className = "notice";
  if (!isOver) write(element("headline"), "Not connected to a match. Trying again…");
}

async function where() {
  const { status } = await sendAsOperator(token, "check");
  write(element("refusal"), status === 403 ? "The token is wrong or missing. Open the whole address that botfield printed after “Operate at”, or the link on the contest's page." : "");
  return status === 204 ? `operator/${encodeURIComponent(token)}/live` : null;
}

["stop", "resume", "start", "pause"].forEach((order) => (element(order).onclick = () => give(order)));
element("restart").onclick = ({ detail }) => {
  // The second click of a double click confirms nothing.
  if (detail > 1) return;
  const isConfirmed = element("restart").textContent !== "Restart";
  write(element("restart"), isConfirmed ? "Restart" : "Really?");
  if (isConfirmed) give("restart");
  else setTimeout(() => write(element("restart"), "Restart"), CONFIRM_MS);
};
addEventListener("keydown", (event) => {
  if (event.code !== "Space" && event.code !== "Escape") return;
  // Otherwise Space would press the button that was clicked last.
  event.preventDefault();
  element("stop").focus();
  give("stop");
});
addEventListener("hashchange", () => location.reload());
follow(where, show, lost);
