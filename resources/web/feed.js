// Receives a page's updates, shows only the newest, and connects again by itself.

/** @typedef {import("./projection.js").Mesh} Mesh */

const RECONNECT_MS = 1000;
/** A match sends something every second. A connection that WiFi has lost may never close by itself. */
const SILENCE_MS = 5000;

const spectatorsToken = new URLSearchParams(location.search).get("spectator");
/** What the paths that show the whole field begin with. In a game with fog, they may need a token. */
export const WHOLE_FIELD = spectatorsToken ? `spectator/${encodeURIComponent(spectatorsToken)}/` : "";

/**
 * A message is a JSON and some JPEGs, each after its length.
 * @param {ArrayBuffer} bytes
 */
async function decode(bytes) {
  const parts = [];
  for (let start = 0; start < bytes.byteLength; ) {
    const end = start + 4 + new DataView(bytes).getUint32(start, true);
    parts.push(bytes.slice(start + 4, end));
    start = end;
  }
  const pictures = parts.slice(1).map((part) => createImageBitmap(new Blob([part])).catch(() => null));
  return { state: JSON.parse(new TextDecoder().decode(parts[0])), pictures: await Promise.all(pictures) };
}

/**
 * @template State
 * @typedef {{ state: State, pictures: (ImageBitmap | null)[], mesh: Mesh | null }} Update
 */

/**
 * Returns a function that connects afresh.
 * @template State
 * @param {() => Promise<string | null> | string | null} where The path, or null for as long as there is none.
 * @param {(update: Update<State>) => void} show
 * @param {() => void} [lost]
 */
export function follow(where, show, lost = () => {}) {
  /** @type {WebSocket | null} */
  let socket = null;
  /** @type {Mesh | null} */
  let mesh = null;
  /** @type {ArrayBuffer | null} */
  let newest = null;
  /** @type {(ImageBitmap | null)[]} */
  let shown = [];
  let showing = Promise.resolve();
  let watchdog = 0;

  async function showNewest() {
    const bytes = newest;
    newest = null;
    if (!bytes) return;
    const { state, pictures } = await decode(bytes);
    shown.forEach((picture) => picture?.close());
    shown = pictures;
    show({ state, pictures, mesh });
  }

  /** @param {() => unknown} task */
  const inTurn = (task) => (showing = showing.then(task).then(() => {}, reportError));

  /** The match sends only as much as is asked for, so that a slow page has no backlog to paint. */
  function askForMore() {
    if (socket?.readyState === WebSocket.OPEN) socket.send("");
  }

  function hangUp() {
    clearTimeout(watchdog);
    if (!socket) return false;
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
    return true;
  }

  function lose() {
    hangUp();
    inTurn(lost);
    setTimeout(connect, RECONNECT_MS);
  }

  function awaitMore() {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
  }

  async function connect() {
    const path = await where();
    if (path === null) return void setTimeout(connect, RECONNECT_MS);
    socket = new WebSocket(new URL(path, location.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      awaitMore();
      if (typeof data === "string") return void (mesh = data ? JSON.parse(data) : mesh);
      if (!newest) inTurn(showNewest);
      newest = data;
      inTurn(askForMore);
    };
    socket.onopen = askForMore;
    socket.onclose = lose;
    awaitMore();
  }

  connect();
  return () => void (hangUp() && connect());
}
