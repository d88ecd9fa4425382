// Uploads a submission, and retries until the server accepts or refuses it.

import { element, setText } from "../page.js";
import { callApi, isReloading } from "./api.js";

const RETRY_MS = 2000;
/** The size limit of a strategy's source, in KiB. */
const MAX_SOURCE_KIB = 256;
/** The size limit of a zip archive, which may hold much besides the source, in KiB. */
const MAX_ZIP_KIB = 8192;
/** The names of source files and headers. The server makes the final choice among them. */
const SOURCE_NAME = /\.(py|cpp|cc|cxx|h|hpp|hh|hxx|inc|rs)$/i;
/** The folders that tools and `botfield new` make, and hidden ones. */
const SKIPPED_NAME =
  /^(\..*|__pycache__|__MACOSX|target|out|CMakeFiles|venv|site-packages|node_modules|botfield|botfield_strategy)$/;
/**
 * These HTTP statuses are temporary: a slow upload, too many requests, and an unavailable server.
 */
const RETRYABLE_STATUSES = [408, 429, 503];

/**
 * The idempotency key of the submission that hasn't arrived yet.
 * @type {string | null}
 */
let pendingKey = null;

/**
 * Uploads a strategy's source. A later call replaces a submission that hasn't arrived.
 * @type {(name: string, source: Blob) => Promise<{ id: number } | undefined>}
 */
export async function sendSubmission(name, source) {
  // The server stores each key only once, so a retry after a lost response makes no duplicate.
  const key = (pendingKey = crypto.getRandomValues(new Uint32Array(4)).join("-"));
  try {
    while (pendingKey === key && !isReloading) {
      try {
        return await callApi(`${route}/${encodeURIComponent(name)}`, body, {
          "idempotency-key": key,
        });
      } catch (error) {
        const refusal = error instanceof Error && "status" in error ? error : null;
        if (refusal && !RETRYABLE_STATUSES.includes(Number(refusal.status))) {
          throw new Error(`${name} was not submitted: ${refusal.message}`);
        }
        if (pendingKey === key) {
          setText(
            element("unsent"),
            `${name} hasn't arrived yet: ${refusal?.message.split("\n")[0] ?? "the server doesn't answer"}. Keep this page open, and it is sent again.`,
          );
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  } finally {
    if (pendingKey === key) {
      pendingKey = null;
      setText(element("unsent"), "");
    }
  }
}

/**
 * Uploads one source file, as `sendUpload` does.
 * @type {(name: string, source: Blob) => Promise<void>}
 */
export function sendSubmission(name, source) {
  return sendUpload({ name, route: "/submit", body: source });
}

// Choosing a file drops the folder that was chosen, and the other way round.
element("submit").addEventListener("change", ({ target }) => {
  for (const input of element("submit").querySelectorAll("input")) {
    if (input !== target) input.value = "";
  }
});

// Ask for confirmation before the page closes with a submission still unsent.
addEventListener("beforeunload", (event) => pendingKey && !isReloading && event.preventDefault());
