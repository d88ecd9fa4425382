// The replay page's log. A click on a line, or an arrow key, goes to that line's tick.

import { element, ensureChildren, setText } from "./page.js";

/** @typedef {[tick: number, seat: number, text: string]} LogLine */

const SHOWN_LINES = 200;

/**
 * Shows one seat's lines up to `tick`.
 * @type {(lines: LogLine[], tick: number, goTo: (tick: number) => void) => void}
 */
export function showLog(lines, tick, goTo) {
  const log = element("log");
  const shown = lines.filter(([lineTick]) => lineTick <= tick).slice(-SHOWN_LINES);
  ensureChildren(log, "li", shown.length).forEach((item, index) => {
    const [lineTick, , text] = shown[index];
    setText(item, `${String(lineTick).padStart(4)}  ${text}`);
    item.className = lineTick === tick ? "now" : "";
    item.onclick = () => goTo(lineTick);
  });
  log.dataset.placeholder = lines.length
    ? "Nothing yet."
    : "What the strategy prints appears here.";
  log.onkeydown = (event) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    const line =
      event.key === "ArrowUp"
        ? lines.filter(([lineTick]) => lineTick < tick).at(-1)
        : lines.find(([lineTick]) => lineTick > tick);
    if (line) goTo(line[0]);
  };
  log.scrollTop = log.scrollHeight;
}
