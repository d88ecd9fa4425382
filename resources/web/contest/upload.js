// Uploads a submission, and retries until the server accepts or refuses it.

import { element, setText } from "../page.js";
import { callApi, isReloading } from "./api.js";

const RETRY_MS = 2000;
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
        return await callApi(`/submit/${encodeURIComponent(name)}`, source, {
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

// Ask for confirmation before the page closes with a submission still unsent.
addEventListener("beforeunload", (event) => pendingKey && !isReloading && event.preventDefault());
