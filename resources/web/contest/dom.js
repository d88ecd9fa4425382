// DOM helpers for the contest's pages. Whatever a team wrote goes in as text, and never as markup.

import { element } from "../page.js";

/** @typedef {Node | string | null | false} Child Null and false are left out of the page. */

/**
 * Creates an element with a class and children.
 * @type {<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...children: Child[]) => HTMLElementTagNameMap[K]}
 */
export function createElement(tag, className, ...children) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children.filter((child) => child !== null && child !== false));
  return created;
}

/**
 * Builds a table, or returns false if there are no rows.
 * @type {(headers: string[], rows: { cells: Child[], className?: string }[]) => Child}
 */
export function table(headers, rows) {
  const head = createElement("tr", "", ...headers.map((header) => createElement("th", "", header)));
  const body = rows.map(({ cells, className }) =>
    createElement("tr", className ?? "", ...cells.map((cell) => createElement("td", "", cell))),
  );
  return (
    rows.length > 0 &&
    createElement(
      "table",
      "",
      createElement("thead", "", head),
      createElement("tbody", "", ...body),
    )
  );
}

/** @type {WeakMap<Element, string>} */
const lastDrawnData = new WeakMap();

/**
 * Rebuilds `target` only if `data` has changed, so that a selection or a scroll position survives.
 * @type {(target: Element, data: unknown, draw: () => Child[]) => void}
 */
export function redrawIfChanged(target, data, draw) {
  const key = JSON.stringify(data);
  if (lastDrawnData.get(target) === key) return;
  lastDrawnData.set(target, key);
  target.replaceChildren(...createElement("div", "", ...draw()).childNodes);
}

/**
 * Runs an action that the user asked for, and shows its error if it fails.
 * @param {() => unknown} action
 */
export async function runUserAction(action) {
  element("alert").textContent = "";
  try {
    await action();
  } catch (error) {
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    element("alert").textContent = error instanceof Error ? error.message : String(error);
  }
}

/**
 * Creates a button that is disabled while its action runs.
 * @type {(label: string, action: () => unknown, className?: string) => HTMLButtonElement}
 */
export function button(label, action, className = "") {
  const created = createElement("button", className, label);
  created.onclick = async () => {
    created.disabled = true;
    await runUserAction(action);
    created.disabled = false;
  };
  return created;
}

/**
 * Groups buttons in a row.
 * @param {Child[]} children
 */
export const buttonRow = (...children) => createElement("span", "buttons", ...children);

/**
 * Returns the form's control with this name.
 * @type {(form: Element, name: string) => HTMLInputElement}
 */
export const formField = (form, name) =>
  /** @type {HTMLInputElement} */ (form.querySelector(`[name=${name}]`));

/**
 * Runs `action` when the form is submitted, unless it is still running. It gets the value of the
 * button that was pressed.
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
    await runUserAction(() => action(pressed));
    isBusy = false;
  };
}

/**
 * Downloads the blob as a file with this name.
 * @type {(blob: Blob, name: string) => void}
 */
export function saveFile(blob, name) {
  const link = Object.assign(createElement("a", ""), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Formats milliseconds since the Unix epoch as the local hours and minutes.
 * @param {number} time
 */
export const timeOfDay = (time) =>
  new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/**
 * Returns the count with its noun, such as "1 match" or "2 matches".
 * @type {(count: number, one: string, many: string) => string}
 */
export const pluralise = (count, one, many) => `${count} ${count === 1 ? one : many}`;
