// What the simulator's page shows with a result: why a strategy failed, and how to play again.

import { element, ensureChildren, ignoreDoubleClicks, setText } from "./page.js";

/** @typedef {import("./simulator-controls.js").Readings} Readings */

/**
 * Adds the panel to `parent`. Returns the function that updates it.
 * @param {HTMLElement} parent
 * @param {(command: string) => void} sendCommand
 */
export function addRematchPanel(parent, sendCommand) {
  /** @type {(id: string, textContent: string, command: string) => HTMLButtonElement} */
  const button = (id, textContent, command) =>
    Object.assign(document.createElement("button"), {
      id,
      textContent,
      onclick: () => sendCommand(command),
    });
  const failures = Object.assign(document.createElement("div"), { id: "failures", role: "alert" });
  const offer = Object.assign(document.createElement("div"), { id: "rematch", hidden: true });
  const again = button("again", "Play again", "restart");
  const hint = document.createElement("p");
  again.className = "primary";
  offer.append(again, button("new-seed", "New seed", "new-seed"), hint);
  ignoreDoubleClicks(offer);
  parent.append(failures, offer);

  /** @type {(readings: Readings | undefined, isOffered: boolean) => void} */
  return (readings, isOffered) => {
    const failed = readings?.failures ?? [];
    ensureChildren(failures, "section", failed.length).forEach((section, index) => {
      const { name, detail, log } = failed[index];
      if (!section.children.length) {
        section.className = "panel";
        const text = Object.assign(document.createElement("pre"), { tabIndex: 0 });
        section.append(document.createElement("h3"), text);
      }
      setText(section.children[0], `${name}: ${detail}`);
      setText(section.children[1], log);
    });
    const saving = readings?.watches_files ? " Saving your file plays it again too." : "";
    setText(hint, `This was seed ${readings?.seed}.${saving}`);
    if (offer.hidden !== isOffered) return;
    // The focus follows the buttons as they come and go, unless it is in use elsewhere.
    const focused = document.activeElement;
    offer.hidden = !isOffered;
    if (isOffered && (focused === document.body || element("tools").contains(focused))) {
      again.focus();
    } else if (offer.contains(focused)) {
      element("pause").focus();
    }
  };
}
