// Helpers for the tests of the editor, which type and click as a student does.

import { waitForText } from "./support.js";

/** Short matches with no time limits to miss on a busy computer. The starter still has to hit. */
export const SHORT_RULES =
  "duration: 20\nrobot: { health: 10 }\nobstacles: { count: 0 }\nzone: { period: 0 }\nlimits: { start: 600, any_move: 600 }";

/** Returns the lines of code that the editor shows. */
export const shownLines = (page) => page.locator("#code .cm-line").allTextContents();

/** Replaces the line that contains `text` by typing, and returns that line's number and old text. */
export async function retypeLine(page, text, change) {
  await waitForText(page, "#code .cm-line", text);
  const lines = await shownLines(page);
  const index = lines.findIndex((line) => line.includes(text));
  await page.locator("#code .cm-line").nth(index).selectText();
  await page.keyboard.insertText(change(lines[index]));
  return index + 1;
}

/** Adds text at the end of the code. */
export async function append(page, text) {
  await page.focus("#code .cm-content");
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(text);
}

/** Runs the draft by the keyboard, and waits for the outcome's title to contain `title`. */
export async function run(page, title) {
  await page.keyboard.press("Control+Enter");
  await waitForText(page, "#outcome-title", /win|lose|compile|failed|wasn't/);
  const shown = await page.textContent("#outcome");
  if (!shown.includes(title)) throw new Error(`${shown} ${await page.textContent("#problems")}`);
}

export const waitUntilSaved = (page) => waitForText(page, "#save-state", /^Saved$/);
