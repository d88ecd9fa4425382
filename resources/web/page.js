// DOM and request helpers that the pages share. Names and logs come from users, so they are
// inserted only as text, and never as markup.

import { cssColour } from "./painter.js";

/**
 * @typedef {object} Team
 * @property {string} name
 * @property {import("./painter.js").Colour} colour
 * @property {number} score
 * @property {number} share The score as a fraction of the highest that any team has had.
 */
/** @typedef {{ teams: Team[], clock: string }} Scoreboard */
/**
 * @typedef {Scoreboard & {
 *   mode: "sim" | "arena",
 *   is_ready: boolean,
 *   countdown: number | null,
 *   placement: string | null,
 *   tick: number,
 *   tick_length: number,
 *   result: string | null,
 *   winner?: number,
 * }} MatchStatus
 */

/**
 * The direction of each arrow key, as right and down.
 * @type {Record<string, [number, number]>}
 */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * Returns the element with this id, which must exist.
 * @param {string} id
 */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Sets an element's text only if it differs, so that a screen reader doesn't repeat it.
 * @type {(target: Element, text: string) => void}
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Makes a double click on a button count once. The second click would otherwise act again, or hit a
 * button that has replaced the first.
 * @param {EventTarget} area
 */
export function ignoreDoubleClicks(area) {
  const ignore = (/** @type {Event} */ event) => {
    if (!(
      event instanceof MouseEvent &&
      event.detail > 1 &&
      event.target instanceof Element &&
      event.target.closest("button")
    )) {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };
  area.addEventListener("click", ignore, { capture: true });
}

/**
 * Adds or removes children until `parent` has `count` of them, and returns them.
 * @type {(parent: Element, tag: string, count: number) => HTMLElement[]}
 */
export function ensureChildren(parent, tag, count) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(document.createElement(tag));
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/**
 * Gives a list one item for each line, and returns the items.
 * @type {(parent: Element, lines: string[]) => HTMLElement[]}
 */
export function setListItems(parent, lines) {
  const items = ensureChildren(parent, "li", lines.length);
  items.forEach((item, index) => setText(item, lines[index]));
  return items;
}

/**
 * Fills a table with rows of text, reusing its cells.
 * @type {(table: HTMLElement, rows: string[][]) => void}
 */
export function setTableRows(table, rows) {
  ensureChildren(table, "tr", rows.length).forEach((row, index) => {
    ensureChildren(row, "td", rows[index].length).forEach((cell, column) =>
      setText(cell, rows[index][column]),
    );
  });
}

/** Returns whether the viewer has asked their system for less motion. */
export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * Sets an element's `--team` to a team's colour, or removes it if there is no team.
 * @type {(target: HTMLElement, team: Pick<Team, "colour"> | undefined) => void}
 */
export function showTeamColour(target, team) {
  target.style.setProperty("--team", team ? cssColour(team.colour) : null);
}

/**
 * Shows each team's name and score, and the clock if the page has one.
 * @param {Scoreboard} scoreboard
 */
export function showScoreboard({ teams, clock }) {
  ensureChildren(element("teams"), "li", teams.length).forEach((item, index) => {
    const team = teams[index];
    showTeamColour(item, team);
    document.body.style.setProperty(`--team-${index}`, cssColour(team.colour));
    item.style.setProperty("--share", String(Math.max(team.share, 0)));
    item.style.setProperty("--letters", String([...team.name].length));
    const keys = /** @type {const} */ (["name", "score"]);
    ensureChildren(item, "span", keys.length).forEach((part, keyIndex) => {
      part.className = keys[keyIndex];
      setText(part, String(team[keys[keyIndex]]));
    });
  });
  const clockElement = document.getElementById("clock");
  if (clockElement) setText(clockElement, clock);
}

/**
 * Posts a command with the operator's token. The status is 0 if the server can't be reached.
 * @type {(token: string, path: string, body?: unknown) => Promise<{ status: number, text: string }>}
 */
export async function sendAsOperator(token, path, body) {
  try {
    const response = await fetch(`operator/${encodeURIComponent(token)}/${path}`, {
      method: "POST",
      body: JSON.stringify(body),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    return { status: 0, text: "" };
  }
}

/**
 * Sizes the canvas to one pixel for each device pixel, clears it, and returns its context.
 * @param {HTMLCanvasElement} canvas
 */
export function clearedContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) =>
    Math.round(n * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.clearRect(0, 0, width, height);
  return context;
}
