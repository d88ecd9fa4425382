// The dialog that lists a draft's versions, shows one, and restores it.

import { createElement, onSubmit, runUserAction } from "../contest/dom.js";
import { element } from "../page.js";
import { draftPath, PAGE_ID } from "./draft.js";

/** @typedef {{ id: number, time: number, editor: string, label: keyof typeof LABELS }} Version */

const LABELS = {
  edited: "edited",
  run: "run",
  submitted: "submitted",
  restored: "replaced",
  conflict: "in conflict",
};

/** @param {Version} version */
function describe({ time, editor, label }) {
  const when = new Date(time).toLocaleString([], {
    weekday: "short",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  });
  return `${when}, ${LABELS[label]}${editor === PAGE_ID ? " (you)" : ""}`;
}

/**
 * Shows a version's text, with the lines marked that the draft lacks.
 * @type {(source: string, current: string) => void}
 */
function showText(source, current) {
  const currentLines = new Set(current.split("\n"));
  const toLine = (/** @type {string} */ line) =>
    currentLines.has(line) ? `${line}\n` : createElement("mark", "", `${line}\n`);
  element("version-text").replaceChildren(...source.split("\n").map(toLine));
  element("version-text").querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

/**
 * Opens the dialog. During a conflict it begins at the other author's version.
 * @type {(api: import("./draft.js").Api, draft: import("./draft.js").Draft, restore: (source: string) => Promise<void>) => Promise<void>}
 */
export async function openHistory(api, draft, restore) {
  await draft.save();
  /** @type {Version[]} */
  const versions = await api(`${draftPath(draft.file)}/history`);
  if (versions.length === 0) throw new Error("This draft has no history yet: it is the starter.");
  const dialog = /** @type {HTMLDialogElement} */ (element("history"));
  const list = /** @type {HTMLSelectElement} */ (element("versions"));
  const sourceOf = async (/** @type {string} */ id) => (await api(`/versions/${id}`)).source;
  const showChosen = async () => {
    const id = list.value;
    const source = await sourceOf(id);
    if (id === list.value) showText(source, draft.text);
  };
  list.replaceChildren(...versions.map((it) => new Option(describe(it), String(it.id))));
  list.selectedIndex = draft.theirs ? versions.findIndex((it) => it.label !== "conflict") : 0;
  list.onchange = () => runUserAction(showChosen);
  onSubmit(/** @type {HTMLElement} */ (list.form), async () => {
    await restore(await sourceOf(list.value));
    dialog.close();
  });
  element("version-text").replaceChildren();
  dialog.showModal();
  await showChosen();
}
