// Talks to the contest's server, and keeps the token.

import { element, write } from "../page.js";
import { field, onSubmit } from "./dom.js";

/**
 * @typedef {object} Contest
 * @property {string} name
 * @property {string} url
 * @property {number} now
 * @property {"early" | "open" | "closed"} phase
 * @property {number | null} opens
 * @property {number | null} closes
 * @property {number | null} freezes
 * @property {boolean} is_frozen
 * @property {boolean} has_arena
 * @property {string[]} samples
 * @property {{ name: string, size: number }[]} downloads
 * @property {import("./standings.js").Row[]} standings
 * @property {number} matches_left
 * @property {import("./bracket.js").Finals | null} finals
 * @property {{ kind: string, names: string[], port: number | null } | null} called
 */

const POLL_MS = 1000;
const PATIENCE_MS = 60_000;
const UNREACHABLE = "The server doesn't answer. Trying again…";

let role = "";
let token = "";
let refresh = async () => {};

/** @type {(path: string, body?: Blob | object) => Promise<Response>} */
async function request(path, body) {
  const sent = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const options = { headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(PATIENCE_MS), ...sent };
  const response = await fetch(`api/${path}`, options).catch(() => Promise.reject(new Error("The server doesn't answer, so this may not have arrived.")));
  if (response.ok) return response;
  const { error } = await response.json();
  throw Object.assign(new Error(error), { status: response.status });
}

/**
 * `path` lies under the role's routes. With a body it is a POST, after which the page is brought up to date.
 * @type {(path: string, body?: Blob | object) => Promise<any>}
 */
export async function ask(path, body) {
  const answer = await (await request(role + path, body)).json();
  if (body !== undefined) await refresh();
  return answer;
}

/** @param {string} path */
export const askForFile = async (path) => (await request(role + path)).blob();

/** @param {string} typed */
function keepToken(typed) {
  token = typed.replace(/[^\w-]/g, "");
  if (token) localStorage.setItem(role, token);
  else localStorage.removeItem(role);
}

/** @param {boolean} isIn */
function showSignedIn(isIn) {
  document.querySelectorAll(".private, #leave").forEach((part) => part.toggleAttribute("hidden", !isIn));
  element("entry").hidden = isIn;
}

/** @param {Contest} contest */
function writeHeader({ name, now, phase, opens, closes, finals }) {
  const until = (/** @type {number} */ time) => {
    const seconds = Math.ceil((time - now) / 1000);
    const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
    if (seconds >= 2 * 86400) return `${Math.floor(seconds / 86400)} days`;
    return [Math.floor(seconds / 3600), ...parts].join(":");
  };
  const clocks = { early: `Opens in ${until(opens ?? now)}`, open: closes ? `${until(closes)} left` : "Open", closed: finals ? "Finals" : "Closed" };
  write(element("name"), name);
  write(element("clock"), clocks[phase]);
}

/** Null when no one is signed in. */
async function askForOwn() {
  try {
    return token ? await ask("") : null;
  } catch (error) {
    if (!(error instanceof Error && "status" in error && error.status === 403)) throw error;
    keepToken("");
    write(element("alert"), error.message);
    return null;
  }
}

/**
 * Shows the contest, and what `asWhom` alone may see of it, every second.
 * @type {(asWhom: "team" | "organiser" | "", show: (contest: Contest, own: any) => unknown) => void}
 */
export function follow(asWhom, show) {
  role = asWhom;
  let turn = Promise.resolve();
  const look = async () => {
    try {
      const [contest, own] = await Promise.all([request("contest").then((response) => response.json()), askForOwn()]);
      if (element("alert").textContent === UNREACHABLE) write(element("alert"), "");
      writeHeader(contest);
      if (role) showSignedIn(own !== null);
      await show(contest, own);
    } catch (error) {
      if (error instanceof TypeError) reportError(error);
      write(element("alert"), UNREACHABLE);
    }
  };
  refresh = () => (turn = turn.then(look));
  if (role) {
    const takeAddress = () => {
      keepToken(location.hash.slice(1) || (localStorage.getItem(role) ?? ""));
      // The address bar may be on a projector.
      history.replaceState(null, "", location.pathname);
    };
    takeAddress();
    addEventListener("hashchange", takeAddress);
    onSubmit(element("entry"), () => {
      const input = field(element("entry"), "token");
      keepToken(input.value);
      input.value = "";
      return refresh();
    });
    element("leave").onclick = () => {
      keepToken("");
      location.reload();
    };
    element("alert").onclick = () => write(element("alert"), "");
  }
  const poll = () => refresh().then(() => setTimeout(poll, POLL_MS));
  poll();
}
