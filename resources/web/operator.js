// The operator's page: starts, pauses and stops a match on the real arena, and shows the health of
// its robots and cameras. The page's URL ends with the operator's token.

import { showCameras } from "./cameras.js";
import { subscribe } from "./live-updates.js";
import {
  clearedContext,
  element,
  sendAsOperator,
  setListItems,
  setTableRows,
  setText,
  showScoreboard,
  showTeamColour,
} from "./page.js";
import { paint } from "./painter.js";
import { bestFitProjection } from "./projection.js";

/**
 * @typedef {object} Robot
 * @property {string} name
 * @property {boolean} obeys Whether the robot accepts commands.
 * @property {number | null} volts The battery's voltage, or null if it is unknown.
 * @property {number | null} round_trip The median time from a command to its answer, in seconds.
 * @property {number | null} jitter The standard deviation of a command's delay, in seconds.
 * @property {number | null} loss The fraction of recent commands that got no answer.
 */
/**
 * @typedef {object} State
 * @property {import("./page.js").MatchStatus} match
 * @property {"ready" | { waiting?: string[], paused?: string[] }} status The reasons for not playing.
 * @property {{ size: import("./projection.js").Size, marks: import("./painter.js").Mark[] } | null} places
 *   A plan of where bodies must stand, while the match waits for that.
 * @property {string[]} notices
 * @property {{ attempt: number, at: number, seconds: number, causes: string[] }[]} pauses
 * @property {import("./cameras.js").Camera[]} cameras
 * @property {Robot[]} robots
 * @property {(number | null)[]} robot_teams The team that each of those robots plays for.
 * @property {boolean} is_stopped Whether the emergency stop is on.
 * @property {boolean} is_held Whether the match waits for the operator to press Start.
 * @property {number} longest_tick The longest recent tick, in seconds.
 * @property {{ delay: number, is_shown: boolean } | null} projector
 */

/** Restart must be pressed twice within this time. A dialog would block the emergency stop. */
const CONFIRM_MS = 3000;

const token = location.hash.slice(1) || "none";
let isOver = false;

/** @param {string} id */
const button = (id) => /** @type {HTMLButtonElement} */ (element(id));

/** @type {(command: string, body?: unknown) => Promise<void>} */
async function sendCommand(command, body) {
  const { status, text } = await sendAsOperator(token, command, body);
  setText(
    element("refusal"),
    status === 204 ? "" : text || "That had no effect. Use the terminal.",
  );
}

/**
 * Formats `value` times `scale` with its unit, or gives a dash for null.
 * @type {(value: number | null, scale: number, digits: number, unit: string) => string}
 */
const formatMeasurement = (value, scale, digits, unit) =>
  value === null ? "–" : `${(value * scale).toFixed(digits)}${unit}`;

/** @param {State} state */
function headline({ match, status, is_stopped, is_held }) {
  if (match.result) return match.result;
  if (is_stopped) return "Emergency stop";
  if (match.countdown) return `Stand clear: ${match.countdown}`;
  if (status === "ready") return match.tick ? "Playing" : "Starting the strategies…";
  if (match.tick) return match.placement ?? "Paused";
  return is_held && status.paused ? "Ready to start" : "Getting ready";
}

/**
 * Shows the checklist of what is missing, what needs attention and what works.
 * @param {State} state
 */
function showReadiness({ match, status, notices, cameras, robots, projector }) {
  const reasons =
    status === "ready" || match.countdown ? [] : (status.paused ?? status.waiting ?? []);
  const projectorLine = projector?.is_shown
    ? { text: "the projector's page is shown", className: "" }
    : { text: "the projector's page isn't shown on a whole screen", className: "attention" };
  const lines = [
    ...reasons.map((text) => ({
      text,
      className: text.startsWith("all is ready") ? "" : "missing",
    })),
    ...notices.map((text) => ({ text, className: "attention" })),
    ...(projector ? [projectorLine] : []),
    ...cameras
      .filter((camera) => !camera.trouble)
      .map((camera) => ({ text: `camera "${camera.name}" gives pictures`, className: "" })),
    ...robots
      .filter((robot) => robot.obeys)
      .map((robot) => ({ text: `robot "${robot.name}" obeys`, className: "" })),
  ];
  const items = setListItems(
    element("readiness"),
    lines.map(({ text }) => text),
  );
  items.forEach((item, index) => (item.className = lines[index].className));
}

/** @param {State} state */
function showPlaces({ places }) {
  const canvas = /** @type {HTMLCanvasElement} */ (element("places"));
  canvas.hidden = !places;
  if (places) paint(clearedContext(canvas), places.marks, bestFitProjection(places.size, canvas));
}

/** @param {State} state */
function showRobots({ robots, robot_teams, match }) {
  const teams = robot_teams.map((team) => match.teams[team ?? -1]);
  setTableRows(
    element("robots"),
    robots.map((robot, index) => [
      robot.name,
      teams[index]?.name ?? "–",
      formatMeasurement(robot.volts, 1, 1, " V"),
      formatMeasurement(robot.round_trip, 1000, 0, " ms"),
      formatMeasurement(robot.jitter, 1000, 1, " ms"),
      formatMeasurement(robot.loss, 100, 1, "%"),
    ]),
  );
  element("robots")
    .querySelectorAll("tr")
    .forEach(({ cells }, index) => {
      cells[1].className = teams[index] ? "team" : "";
      showTeamColour(cells[1], teams[index]);
    });
}

/** @param {State} state */
function showPauses({ pauses }) {
  element("past").hidden = pauses.length === 0;
  const wasRestarted = pauses.some((pause) => pause.attempt > 1);
  const lines = pauses.map(
    ({ attempt, at, seconds, causes }) =>
      `${wasRestarted ? `Attempt ${attempt}, after` : "After"} ${at.toFixed(0)} s of play, for ${seconds.toFixed(0)} s: ${causes.join("; ")}`,
  );
  setListItems(element("pauses"), lines);
}

/** @param {import("./live-updates.js").Update<State>} update */
function showUpdate({ state, pictures }) {
  const { match, cameras, projector } = state;
  isOver = Boolean(match.result);
  document.body.dataset.tick = String(match.tick);
  document.body.classList.remove("lost");
  element("controls").hidden = false;
  const enabled = {
    stop: true,
    resume: state.is_stopped,
    start: state.is_held,
    pause: !state.is_held,
    restart: true,
  };
  Object.entries(enabled).forEach(([id, isEnabled]) => (button(id).disabled = !isEnabled));
  showScoreboard(match);
  setText(element("headline"), headline(state));
  element("headline").dataset.state = state.is_stopped
    ? "stopped"
    : state.status === "ready"
      ? "playing"
      : "waiting";
  showPlaces(state);
  showReadiness(state);
  showPauses(state);
  showRobots(state);
  setTableRows(element("latencies"), [
    ...cameras.map((camera) => [
      `Camera “${camera.name}” to poses`,
      formatMeasurement(camera.latency, 1000, 0, " ms"),
    ]),
    ...(projector
      ? [["Projector to floor", formatMeasurement(projector.delay, 1000, 0, " ms")]]
      : []),
    ["Longest recent tick", formatMeasurement(state.longest_tick, 1000, 0, " ms")],
  ]);
  showCameras(cameras, pictures, (camera, settings) => sendCommand(`cameras/${camera}`, settings));
}

/** Disables every button, so that nobody relies on an emergency stop that can't work. */
function showDisconnected() {
  document.querySelectorAll("button").forEach((control) => (control.disabled = true));
  document.body.classList.add("lost");
  element("headline").dataset.state = "waiting";
  setListItems(element("readiness"), ["waiting for the next match"])[0].className = "attention";
  if (!isOver) setText(element("headline"), "Not connected to a match. Trying again…");
}

/** Returns the path of the updates, or null until a match accepts the token. */
async function checkTokenAndGetPath() {
  const { status } = await sendAsOperator(token, "check");
  setText(
    element("refusal"),
    status === 403
      ? "The token is wrong or missing. Open the whole address that botfield printed after “Operate at”, or the link on the contest's page."
      : "",
  );
  return status === 204 ? `operator/${encodeURIComponent(token)}/live` : null;
}

["stop", "resume", "start", "pause"].forEach(
  (command) => (element(command).onclick = () => sendCommand(command)),
);
element("restart").onclick = ({ detail }) => {
  // The second click of a double click confirms nothing.
  if (detail > 1) return;
  const isConfirmed = element("restart").textContent !== "Restart";
  setText(element("restart"), isConfirmed ? "Restart" : "Really?");
  if (isConfirmed) sendCommand("restart");
  else setTimeout(() => setText(element("restart"), "Restart"), CONFIRM_MS);
};
addEventListener("keydown", (event) => {
  if (event.code !== "Space" && event.code !== "Escape") return;
  // Otherwise Space would press the button that was clicked last.
  event.preventDefault();
  element("stop").focus();
  sendCommand("stop");
});
addEventListener("hashchange", () => location.reload());
subscribe(checkTokenAndGetPath, showUpdate, showDisconnected);
