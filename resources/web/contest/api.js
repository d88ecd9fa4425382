// Talks to the contest's server, and keeps the token.

import { element, ignoreDoubleClicks, write } from "../page.js";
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
 * @property {boolean} share_rivals
 * @property {string[]} samples
 * @property {{ name: string, size: number }[]} downloads
 * @property {import("./standings.js").Row[]} standings
 * @property {number} matches_left
 * @property {import("./bracket.js").Finals | null} finals
 * @property {{ kind: string, names: string[], port: number | null } | null} called
 */

const POLL_MS = 1000;
const PATIENCE_MS = 60_000;
const UNREACHABLE = "The server doesn't answer, so this page may be out of date.";

let role = "";
let token = "";
let refresh = async () => {};
/** Whether the page holds anything that only its token may see. */
let holdsPrivate = false;

/** @type {(path: string, body?: Blob | object, headers?: Record<string, string>) => Promise<Response>} */
async function request(path, body, headers) {
  const sent = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const options = { headers: { ...headers, authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(PATIENCE_MS), ...sent };
  const response = await fetch(`api/${path}`, options).catch(() => Promise.reject(new Error("The server doesn't answer, so this may not have arrived.")));
  if (response.ok) return response;
  const { error } = await response.json();
  throw Object.assign(new Error(error), { status: response.status });
}

/**
 * `path` lies under the role's routes. With a body it is a POST, after which the page is brought up to date.
 * @type {(path: string, body?: Blob | object, headers?: Record<string, string>) => Promise<any>}
 */
export async function ask(path, body, headers) {
  const answer = await (await request(role + path, body, headers)).json();
  if (body !== undefined) await refresh();
  return answer;
}

/** @param {string} path */
export const askForFile = async (path) => (await request(role + path)).blob();

/**
 * A page that has shown one token's data is loaded afresh for another, so that nothing of it is left.
 * @param {string} typed
 */
function keepToken(typed) {
  const before = token;
  token = typed.replace(/[^\w-]/g, "");
  // Each tab stays with its own token. Only a new tab takes the last one that was used.
  for (const storage of [sessionStorage, localStorage]) {
    if (token) storage.setItem(role, token);
    else if (storage.getItem(role) === before) storage.removeItem(role);
  }
  if (holdsPrivate && token !== before) startAfresh();
}

/** Whether the page is about to be loaded afresh. Nothing of the last token's may be sent from then on. */
export let isLeaving = false;

function startAfresh() {
  isLeaving = true;
  document.body.hidden = true;
  location.reload();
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
    const [asker, own] = [token, token ? await ask("") : null];
    if (asker !== token) return null;
    holdsPrivate ||= own !== null;
    return own;
  } catch (error) {
    if (!(error instanceof Error && "status" in error && error.status === 403)) throw error;
    // The fresh page is refused too, and then says so.
    if (holdsPrivate) startAfresh();
    else keepToken("");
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
      // What became of the user's own action matters more.
      if (!element("alert").textContent) write(element("alert"), UNREACHABLE);
    }
  };
  refresh = () => (turn = turn.then(look));
  if (role) {
    const takeAddress = () => {
      const given = location.hash.slice(1);
      // The address bar may be on a projector.
      history.replaceState(null, "", location.pathname);
      keepToken(given || (sessionStorage.getItem(role) ?? localStorage.getItem(role) ?? ""));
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
      // The next to sit down must not find another tab's team signed in either.
      localStorage.removeItem(role);
      keepToken("");
    };
    ignoreDoubleClicks(document);
    element("alert").onclick = () => write(element("alert"), "");
  }
  const poll = () => refresh().then(() => setTimeout(poll, POLL_MS));
  poll();
}
