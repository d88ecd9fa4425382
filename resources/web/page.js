// What the pages share. Names and logs reach the page only as text.

import { css } from "./painter.js";

/** @typedef {{ letter: string, name: string, colour: import("./painter.js").Colour, score: number, share: number }} Team */
/** @typedef {{ teams: Team[], clock: string }} Standing */
/**
 * @typedef {Standing & {
 *   mode: "sim" | "arena",
 *   is_ready: boolean,
 *   countdown: number | null,
 *   tick: number,
 *   tick_length: number,
 *   result: string | null,
 * }} Headlines
 */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Writes only what changed, so that a screen reader doesn't repeat it.
 * @type {(target: Element, text: string) => void}
 */
export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Lets a double click on a button count once. Its second click would act again, or hit the button that
 * has taken the first one's place.
 * @param {EventTarget} area
 */
export function ignoreDoubleClicks(area) {
  const ignore = (/** @type {Event} */ event) => {
    if (!(event instanceof MouseEvent && event.detail > 1 && event.target instanceof Element && event.target.closest("button"))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  area.addEventListener("click", ignore, { capture: true });
}

/**
 * Gives `parent` this many children, and keeps those that it has.
 * @type {(parent: Element, tag: string, count: number) => HTMLElement[]}
 */
export function children(parent, tag, count) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(document.createElement(tag));
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/** @type {(parent: Element, lines: string[]) => HTMLElement[]} */
export function list(parent, lines) {
  const items = children(parent, "li", lines.length);
  items.forEach((item, index) => write(item, lines[index]));
  return items;
}

/** @type {(table: HTMLElement, rows: string[][]) => void} */
export function fill(table, rows) {
  children(table, "tr", rows.length).forEach((row, index) => {
    children(row, "td", rows[index].length).forEach((cell, column) => write(cell, rows[index][column]));
  });
}

/** @param {Standing} standing */
export function writeStanding({ teams, clock }) {
  children(element("teams"), "li", teams.length).forEach((item, index) => {
    const team = teams[index];
    item.style.setProperty("--team", css(team.colour));
    item.style.setProperty("--share", `${team.share * 100}%`);
    const keys = /** @type {const} */ (["letter", "name", "score"]);
    children(item, "span", keys.length).forEach((part, place) => {
      part.className = keys[place];
      write(part, String(team[keys[place]]));
    });
  });
  const shownClock = document.getElementById("clock");
  if (shownClock) write(shownClock, clock);
}

/** @type {(token: string, path: string, body?: unknown) => Promise<{ status: number, text: string }>} */
export async function sendAsOperator(token, path, body) {
  try {
    const response = await fetch(`operator/${encodeURIComponent(token)}/${path}`, { method: "POST", body: JSON.stringify(body) });
    return { status: response.status, text: await response.text() };
  } catch {
    return { status: 0, text: "" };
  }
}

/**
 * An empty canvas with one pixel for each of the screen's.
 * @param {HTMLCanvasElement} canvas
 */
export function clearedContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.clearRect(0, 0, width, height);
  return context;
}
