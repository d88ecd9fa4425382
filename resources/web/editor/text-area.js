// Shows code in a plain text area, in a build that lacks CodeMirror.

import { createElement } from "../contest/dom.js";

/**
 * An error or a warning. Lines and columns count from 1.
 * @typedef {object} Diagnostic
 * @property {string} file
 * @property {number | null} line
 * @property {number | null} column
 * @property {"error" | "warning"} severity
 * @property {string} message
 */
/**
 * The control in which code is edited.
 * @typedef {object} CodeView
 * @property {(file: string, text: string) => void} open Shows another file, with nothing to undo.
 * @property {(text: string) => void} replace Shows a text that the user hasn't typed.
 * @property {(diagnostics: Diagnostic[]) => void} mark
 * @property {(line: number) => void} goTo
 */

const INDENT = "    ";

/** @type {(parent: HTMLElement, onEdit: (text: string) => void) => CodeView} */
export function createTextArea(parent, onEdit) {
  const area = Object.assign(createElement("textarea", ""), { spellcheck: false, wrap: "off" });
  area.setAttribute("aria-label", "Code");
  area.setAttribute("autocapitalize", "off");
  const numbers = createElement("div", "line-numbers");
  numbers.setAttribute("aria-hidden", "true");
  parent.replaceChildren(numbers, area);
  /** @type {Diagnostic[]} */
  let marked = [];
  let previousKey = "";

  const showNumbers = () => {
    const severityAt = (/** @type {number} */ line) =>
      marked.find((it) => it.line === line)?.severity;
    const lines = area.value.split("\n");
    numbers.replaceChildren(
      ...lines.map((_, index) => createElement("div", severityAt(index + 1) ?? "", `${index + 1}`)),
    );
    numbers.scrollTop = area.scrollTop;
  };
  const mark = (/** @type {Diagnostic[]} */ diagnostics) => {
    marked = diagnostics;
    showNumbers();
  };
  const replace = (/** @type {string} */ text) => {
    area.value = text;
    mark([]);
  };
  area.oninput = () => {
    mark([]);
    onEdit(area.value);
  };
  area.onscroll = () => (numbers.scrollTop = area.scrollTop);
  area.onkeydown = (event) => {
    const isPlain = !event.shiftKey && !event.ctrlKey && !event.metaKey && !event.isComposing;
    const indent = /(?:^|\n)( *)[^\n]*$/.exec(area.value.slice(0, area.selectionStart))?.[1];
    const typed = { Tab: previousKey !== "Escape" && INDENT, Enter: `\n${indent}` }[event.key];
    previousKey = event.key;
    if (!isPlain || !typed) return;
    event.preventDefault();
    // No other way of inserting text can be undone.
    document.execCommand("insertText", false, typed);
  };
  return {
    open: (_, text) => replace(text),
    replace,
    mark,
    goTo(line) {
      const lines = area.value.split("\n");
      const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
      area.focus();
      area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
      area.scrollTop = ((line - 1) * area.scrollHeight) / lines.length - area.clientHeight / 2;
    },
  };
}
