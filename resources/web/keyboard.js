// Lets a person drive a robot with the keyboard, if the page's URL ends with a seat's token.

import { setText } from "./page.js";

/** The key codes name physical keys, so W, A, S and D lie together in every keyboard layout. */
const KEYS = {
  up: ["ArrowUp", "KeyW"],
  down: ["ArrowDown", "KeyS"],
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  trigger: ["Space"],
};
/** How often the held keys are sent again. The robot stops if they cease to arrive. */
const REPEAT_MS = 100;

/**
 * Sends the held keys to the match, and shows the match's instructions in `help`.
 * @param {HTMLElement} help
 */
export function enableKeyboardControl(help) {
  addEventListener("hashchange", () => location.reload());
  const token = location.hash.slice(1);
  if (!token) return;
  const socket = new WebSocket(
    new URL(`keys/${encodeURIComponent(token)}`, location.href.replace(/^http/, "ws")),
  );
  /** @type {Set<string>} */
  const heldKeys = new Set();
  const sendKeys = () => {
    const keys = Object.entries(KEYS).map(([name, codes]) => [
      name,
      codes.some((code) => heldKeys.has(code)),
    ]);
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(Object.fromEntries(keys)));
  };
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!Object.values(KEYS).flat().includes(event.code)) return;
    // A form's fields need the arrows, but a key that is let go there must still be released.
    const isInForm = event.target instanceof Element && event.target.matches("input, select");
    if (isInForm && event.type === "keydown") return;
    event.preventDefault();
    if (event.type === "keydown") heldKeys.add(event.code);
    else heldKeys.delete(event.code);
    sendKeys();
  };
  addEventListener("keydown", onKey);
  addEventListener("keyup", onKey);
  addEventListener("blur", () => heldKeys.clear());
  setInterval(sendKeys, REPEAT_MS);
  socket.onmessage = ({ data }) => setText(help, data);
  socket.onclose = () =>
    setText(help, "You aren't playing. A new match prints a new address to play at.");
}
