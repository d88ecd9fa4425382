// DOM helpers for the contest's pages. Whatever a team wrote goes in as text, and never as markup.

import { element, showTeamColour } from "../page.js";

/** @typedef {import("../painter.js").Colour} Colour */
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
 * Gives an element a team's colour as its `--team`.
 * @type {<T extends HTMLElement>(target: T, colour: Colour) => T}
 */
export function withColour(target, colour) {
  showTeamColour(target, { colour });
  return target;
}

/**
 * Creates a team's name, with a stripe of its colour.
 * @type {(name: string, colour: Colour) => HTMLElement}
 */
export const teamName = (name, colour) =>
  withColour(createElement("bdi", "name team", name), colour);

/**
 * Builds a table, or returns false if there are no rows. A row's `key` identifies it across redraws.
 * @type {(headers: Child[], rows: { cells: Child[], className?: string, key?: number }[], tableClass?: string) => Child}
 */
export function table(headers, rows, tableClass = "") {
  const headCells = headers.map((header) => createElement(header ? "th" : "td", "", header));
  const head = createElement("tr", "", ...headCells);
  const body = rows.map(({ cells, className = "", key }) => {
    const row = createElement(
      "tr",
      className,
      ...cells.map((cell) => createElement("td", "", cell)),
    );
    if (key !== undefined) row.dataset.key = String(key);
    return row;
  });
  return (
    rows.length > 0 &&
    createElement(
      "table",
      tableClass,
      createElement("thead", "", head),
      createElement("tbody", "", ...body),
    )
  );
}

/** @type {WeakMap<Element, string>} */
const lastDrawnData = new WeakMap();

/**
 * Identifies a control across redraws: by the key of its row, and by its label.
 * @param {Element} control
 */
function identityOf(control) {
  const key = control.closest("[data-key]")?.getAttribute("data-key");
  return control.hasAttribute("data-key") ? key : `${key} ${control.textContent}`;
}

/**
 * Gives the focus to the control in `target` that has replaced `focused`. If there is none, `target`
 * itself takes it, since Enter on any other control would do what the user hasn't chosen.
 * @type {(target: HTMLElement, focused: Element, identity: string | null | undefined) => void}
 */
function restoreFocus(target, focused, identity) {
  const candidates = /** @type {NodeListOf<HTMLElement>} */ (
    target.querySelectorAll(focused.tagName)
  );
  const successor = [...candidates].find((control) => identityOf(control) === identity);
  if (!successor) target.tabIndex = -1;
  (successor ?? target).focus({ preventScroll: true });
}

/**
 * Rebuilds `target` only if `data` has changed, so that a selection or a scroll position survives.
 * The keyboard's focus survives in any case.
 * @type {(target: HTMLElement, data: unknown, draw: () => Child[]) => void}
 */
export function redrawIfChanged(target, data, draw) {
  const key = JSON.stringify(data);
  if (lastDrawnData.get(target) === key) return;
  lastDrawnData.set(target, key);
  const { activeElement } = document;
  const focused = activeElement !== target && target.contains(activeElement) ? activeElement : null;
  const identity = focused && identityOf(focused);
  target.replaceChildren(...createElement("div", "", ...draw()).childNodes);
  if (focused) restoreFocus(target, focused, identity);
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
 * Creates a button that does nothing more while its action runs.
 * @type {(label: string, action: () => unknown, className?: string) => HTMLButtonElement}
 */
export function button(label, action, className = "") {
  const created = createElement("button", className, label);
  created.onclick = async () => {
    if (created.ariaDisabled) return;
    // A truly disabled button would lose the keyboard's focus.
    created.ariaDisabled = "true";
    await runUserAction(action);
    created.ariaDisabled = null;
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
