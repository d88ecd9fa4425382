// Builds the contest's pages. Whatever a team wrote goes in as text, and never as markup.

import { element } from "../page.js";

/** @typedef {Node | string | null | false} Child */

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...children: Child[]) => HTMLElementTagNameMap[K]} */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/** @type {(headers: string[], rows: { cells: Child[], className?: string }[]) => Child} */
export function table(headers, rows) {
  const head = make("tr", "", ...headers.map((header) => make("th", "", header)));
  const body = rows.map(({ cells, className }) => make("tr", className ?? "", ...cells.map((cell) => make("td", "", cell))));
  return rows.length > 0 && make("table", "", make("thead", "", head), make("tbody", "", ...body));
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Draws again only when `data` has changed, so that a selection or a scroll position lasts.
 * @type {(target: Element, data: unknown, draw: () => Child[]) => void}
 */
export function redraw(target, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(target) === key) return;
  drawnFrom.set(target, key);
  target.replaceChildren(...make("div", "", ...draw()).childNodes);
}

/**
 * Runs what the user asked for, and shows why if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  element("alert").textContent = "";
  try {
    await action();
  } catch (error) {
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    element("alert").textContent = error instanceof Error ? error.message : String(error);
  }
}

/** @type {(label: string, action: () => unknown, className?: string) => HTMLButtonElement} */
export function button(label, action, className = "") {
  const made = make("button", className, label);
  made.onclick = async () => {
    made.disabled = true;
    await attempt(action);
    made.disabled = false;
  };
  return made;
}

/** @param {Child[]} children */
export const buttons = (...children) => make("span", "buttons", ...children);

/** @type {(form: Element, name: string) => HTMLInputElement} */
export const field = (form, name) => /** @type {HTMLInputElement} */ (form.querySelector(`[name=${name}]`));

/**
 * `action` gets the value of the button that was pressed.
 * @type {(form: HTMLElement, action: (pressed: string) => unknown) => void}
 */
export function onSubmit(form, action) {
  let isBusy = false;
  form.onsubmit = async (event) => {
    const pressed = /** @type {HTMLButtonElement | null} */ (event.submitter)?.value ?? "";
    if (pressed === "cancel") return;
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await attempt(() => action(pressed));
    isBusy = false;
  };
}

/** @type {(blob: Blob, name: string) => void} */
export function save(blob, name) {
  const link = Object.assign(make("a", ""), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {number} time */
export const timeOfDay = (time) => new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** @type {(count: number, one: string, many: string) => string} */
export const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
