// Plays a seat from the keyboard, if the page's address ends with that seat's token.

import { write } from "./page.js";

/** Keys go by their place, so W, A, S and D lie together in every layout. */
const KEYS = {
  up: ["ArrowUp", "KeyW"],
  down: ["ArrowDown", "KeyS"],
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  trigger: ["Space"],
};
/** The robot stops when the keys aren't repeated. */
const REPEAT_MS = 100;

/** @param {HTMLElement} help */
export function playIfInvited(help) {
  addEventListener("hashchange", () => location.reload());
  const token = location.hash.slice(1);
  if (!token) return;
  const socket = new WebSocket(new URL(`keys/${encodeURIComponent(token)}`, location.href.replace(/^http/, "ws")));
  /** @type {Set<string>} */
  const held = new Set();
  const send = () => {
    const keys = Object.entries(KEYS).map(([name, codes]) => [name, codes.some((code) => held.has(code))]);
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(Object.fromEntries(keys)));
  };
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!Object.values(KEYS).flat().includes(event.code)) return;
    event.preventDefault();
    if (event.type === "keydown") held.add(event.code);
    else held.delete(event.code);
    send();
  };
  addEventListener("keydown", onKey);
  addEventListener("keyup", onKey);
  addEventListener("blur", () => held.clear());
  setInterval(send, REPEAT_MS);
  socket.onmessage = ({ data }) => write(help, data);
  socket.onclose = () => write(help, "You aren't playing. A new match prints a new address to play at.");
}
