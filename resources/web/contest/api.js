// The contest pages' client for the server's API. It signs in, stores the token, and polls.

import { element, ignoreDoubleClicks, setText } from "../page.js";
import { formField, onSubmit } from "./dom.js";
import { sendRequest } from "./request.js";

/**
 * @typedef {object} Contest
 * @property {string} name
 * @property {string} url
 * @property {number} now The server's time. All times are milliseconds since the Unix epoch.
 * @property {"early" | "open" | "closed"} phase
 * @property {number | null} opens
 * @property {number | null} closes
 * @property {number | null} freezes When the public standings stop changing.
 * @property {boolean} is_frozen
 * @property {boolean} has_arena
 * @property {boolean} share_rivals Whether teams may download each other's compiled programs.
 * @property {string[]} samples The sample strategies that a team can challenge.
 * @property {{ name: string, size: number }[]} downloads
 * @property {import("./standings.js").StandingsRow[]} standings
 * @property {number} matches_left
 * @property {import("./finals.js").Finals | null} finals
 * @property {CalledMatch | null} called The match in progress.
 */
/**
 * @typedef {object} CalledMatch
 * @property {"final" | "practice"} kind
 * @property {string[]} names
 * @property {import("../painter.js").Colour[]} colours
 * @property {(number | null)[]} submissions The submission in each seat, or null for a sample.
 * @property {number} time When it was called.
 * @property {boolean} is_on_arena
 * @property {number | null} port The port of its own pages, once they are served.
 */

const POLL_MS = 1000;
const SECONDS_PER_DAY = 86400;
/** The clock changes its colour this long before the contest closes. */
const URGENT_MS = 5 * 60_000;
const UNREACHABLE = "The server doesn't answer, so this page may be out of date.";

/** This is "team" or "organiser", or empty on a public page. */
let role = "";
let token = "";
let refresh = async () => {};
/** Whether the page has shown anything that only the token's owner may see. */
let hasShownPrivateData = false;

/** @type {(path: string, body?: Blob | object, headers?: Record<string, string>) => Promise<Response>} */
const request = (path, body, headers) => sendRequest(`api/${path}`, token, body, headers);

/**
 * Calls `path` under the role's routes, and returns the JSON. It doesn't refresh the page.
 * @type {(path: string, body?: object) => Promise<any>}
 */
export async function callApiQuietly(path, body) {
  // The token may be another team's by now.
  if (isReloading) throw new Error("You have signed out.");
  return (await request(role + path, body)).json();
}

/**
 * Calls `path` under the role's routes, and returns the JSON. With a body the request is a POST,
 * after which the page is refreshed.
 * @type {(path: string, body?: Blob | object, headers?: Record<string, string>) => Promise<any>}
 */
export async function callApi(path, body, headers) {
  const json = await (await request(role + path, body, headers)).json();
  if (body !== undefined) await refresh();
  return json;
}

/**
 * Fetches a file from under the role's routes.
 * @param {string} path
 */
export const fetchFile = async (path) => (await request(role + path)).blob();

/**
 * Stores the token. If the page has shown another token's data, it reloads to be rid of it.
 * @param {string} typed
 */
function setToken(typed) {
  const previousToken = token;
  token = typed.replace(/[^\w-]/g, "");
  // Each tab keeps its own token in session storage. Local storage gives a new tab the last one.
  for (const storage of [sessionStorage, localStorage]) {
    if (token) storage.setItem(role, token);
    else if (storage.getItem(role) === previousToken) storage.removeItem(role);
  }
  if (hasShownPrivateData && token !== previousToken) reloadPage();
}

let maySignOut = async () => true;

/**
 * Has the Sign out button wait for `check`, and do nothing unless that resolves to true.
 * @param {() => Promise<boolean>} check
 */
export function confirmSignOutBy(check) {
  maySignOut = check;
}

/** Whether the page is about to reload. From then on, the old token's data must not be sent. */
export let isReloading = false;

function reloadPage() {
  isReloading = true;
  document.body.hidden = true;
  location.reload();
}

/** @param {boolean} isSignedIn */
function showSignedIn(isSignedIn) {
  document
    .querySelectorAll(".private, #leave")
    .forEach((part) => part.toggleAttribute("hidden", !isSignedIn));
  element("entry").hidden = isSignedIn;
}

/** @param {Contest} contest */
function showHeader({ name, now, phase, opens, closes, finals }) {
  const timeUntil = (/** @type {number} */ time) => {
    const seconds = Math.ceil((time - now) / 1000);
    const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) =>
      String(part).padStart(2, "0"),
    );
    if (seconds >= 2 * SECONDS_PER_DAY) return `${Math.floor(seconds / SECONDS_PER_DAY)} days`;
    return [Math.floor(seconds / 3600), ...parts].join(":");
  };
  const clocks = {
    early: `Opens in ${timeUntil(opens ?? now)}`,
    open: closes ? `${timeUntil(closes)} left` : "Open",
    closed: !finals ? "Closed" : finals.champion === null ? "Finals" : "Final standings",
  };
  setText(element("name"), name);
  setText(element("clock"), clocks[phase]);
  const isUrgent = phase === "open" && closes !== null && closes - now <= URGENT_MS;
  element("clock").classList.toggle("urgent", isUrgent);
}

/** Fetches what only the token's owner may see. Returns null if nobody is signed in. */
async function fetchPrivateData() {
  try {
    const requestToken = token;
    const privateData = token ? await callApi("") : null;
    if (requestToken !== token) return null;
    hasShownPrivateData ||= privateData !== null;
    return privateData;
  } catch (error) {
    if (!(error instanceof Error && "status" in error && error.status === 403)) throw error;
    // The reloaded page is refused too, and shows the message then.
    if (hasShownPrivateData) reloadPage();
    else setToken("");
    setText(element("alert"), error.message);
    return null;
  }
}

/**
 * Calls `show` every second with the public contest and the data that only `pageRole` may see. A
 * page with a role also gets its sign-in form connected.
 * @type {(pageRole: "team" | "organiser" | "", show: (contest: Contest, privateData: any) => unknown) => void}
 */
export function pollContest(pageRole, show) {
  role = pageRole;
  let refreshQueue = Promise.resolve();
  const fetchAndShow = async () => {
    try {
      const [contest, privateData] = await Promise.all([
        request("contest").then((response) => response.json()),
        fetchPrivateData(),
      ]);
      if (element("alert").textContent === UNREACHABLE) setText(element("alert"), "");
      showHeader(contest);
      if (role) showSignedIn(privateData !== null);
      await show(contest, privateData);
    } catch (error) {
      if (error instanceof TypeError) reportError(error);
      // An error from the user's own action matters more, so it stays.
      if (!element("alert").textContent) setText(element("alert"), UNREACHABLE);
    }
  };
  refresh = () => (refreshQueue = refreshQueue.then(fetchAndShow));
  if (role) {
    const takeTokenFromUrl = () => {
      const urlToken = location.hash.slice(1);
      // Remove the token from the address bar, which may be on a projector.
      history.replaceState(null, "", location.pathname);
      setToken(urlToken || (sessionStorage.getItem(role) ?? localStorage.getItem(role) ?? ""));
    };
    takeTokenFromUrl();
    addEventListener("hashchange", takeTokenFromUrl);
    onSubmit(element("entry"), () => {
      const input = formField(element("entry"), "token");
      setToken(input.value);
      input.value = "";
      return refresh();
    });
    element("leave").onclick = async () => {
      if (!(await maySignOut())) return;
      // The computer's next user must not be signed in with another tab's token either.
      localStorage.removeItem(role);
      setToken("");
    };
    ignoreDoubleClicks(document);
    element("alert").onclick = () => setText(element("alert"), "");
    addEventListener("keydown", ({ key }) => key === "Escape" && setText(element("alert"), ""));
  }
  const poll = () => refresh().then(() => setTimeout(poll, POLL_MS));
  poll();
}
