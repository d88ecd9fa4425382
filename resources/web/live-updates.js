// Receives a page's updates over a WebSocket. It shows only the newest, and reconnects by itself.

/** @typedef {import("./projection.js").Mesh} Mesh */

const RECONNECT_MS = 1000;
/**
 * A match sends something every second, so a connection that is silent for this long is dead. One
 * that WiFi has dropped may never close by itself.
 */
const SILENCE_TIMEOUT_MS = 5000;

const spectatorToken = new URLSearchParams(location.search).get("spectator");
/** The prefix of the paths that show the whole field. A game with fog may need a token in it. */
export const SPECTATOR_PREFIX = spectatorToken
  ? `spectator/${encodeURIComponent(spectatorToken)}/`
  : "";

/**
 * Decodes a binary message: one JSON document and then any number of JPEGs. Each part follows its
 * length, which is a little-endian 32-bit integer.
 * @param {ArrayBuffer} bytes
 */
async function decode(bytes) {
  const parts = [];
  for (let start = 0; start < bytes.byteLength;) {
    const end = start + 4 + new DataView(bytes).getUint32(start, true);
    parts.push(bytes.slice(start + 4, end));
    start = end;
  }
  const jpegs = parts.slice(1).map((part) => new Blob([part]));
  const pictures = jpegs.map((jpeg) => createImageBitmap(jpeg).catch(() => null));
  return {
    state: JSON.parse(new TextDecoder().decode(parts[0])),
    jpegs,
    pictures: await Promise.all(pictures),
  };
}

/**
 * @template State
 * @typedef {{ state: State, pictures: (ImageBitmap | null)[], jpegs: Blob[], mesh: Mesh | null }} Update
 */

/**
 * Connects, and passes each update to `onUpdate`. Returns a function that forces a reconnection.
 * @template State
 * @param {() => Promise<string | null> | string | null} getPath Gives the path, or null to retry later.
 * @param {(update: Update<State>) => void} onUpdate
 * @param {() => void} [onDisconnect]
 */
export function subscribe(getPath, onUpdate, onDisconnect = () => {}) {
  /** @type {WebSocket | null} */
  let socket = null;
  /** @type {Mesh | null} */
  let mesh = null;
  /** @type {ArrayBuffer | null} */
  let newestMessage = null;
  /** @type {(ImageBitmap | null)[]} */
  let shownPictures = [];
  let taskQueue = Promise.resolve();
  let watchdog = 0;

  async function showNewest() {
    const bytes = newestMessage;
    newestMessage = null;
    if (!bytes) return;
    const { state, pictures, jpegs } = await decode(bytes);
    shownPictures.forEach((picture) => picture?.close());
    shownPictures = pictures;
    onUpdate({ state, pictures, jpegs, mesh });
  }

  /**
   * Runs tasks one at a time, so that updates are shown in order.
   * @param {() => unknown} task
   */
  const enqueue = (task) => (taskQueue = taskQueue.then(task).then(() => {}, reportError));

  /** The server sends updates only on request, so that a slow page has no backlog to paint. */
  function requestNextUpdate() {
    if (socket?.readyState === WebSocket.OPEN) socket.send("");
  }

  /** Closes the socket, and returns whether there was one. */
  function disconnect() {
    clearTimeout(watchdog);
    if (!socket) return false;
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
    return true;
  }

  function handleLostConnection() {
    disconnect();
    enqueue(onDisconnect);
    setTimeout(connect, RECONNECT_MS);
  }

  function resetWatchdog() {
    clearTimeout(watchdog);
    watchdog = setTimeout(handleLostConnection, SILENCE_TIMEOUT_MS);
  }

  async function connect() {
    const path = await getPath();
    if (path === null) return void setTimeout(connect, RECONNECT_MS);
    socket = new WebSocket(new URL(path, location.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      resetWatchdog();
      // A text message is either a new mesh or an empty keep-alive.
      if (typeof data === "string") return void (mesh = data ? JSON.parse(data) : mesh);
      if (!newestMessage) enqueue(showNewest);
      newestMessage = data;
      enqueue(requestNextUpdate);
    };
    socket.onopen = requestNextUpdate;
    socket.onclose = handleLostConnection;
    resetWatchdog();
  }

  connect();
  return () => void (disconnect() && connect());
}
