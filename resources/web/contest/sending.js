// Sends a submission again and again, until the server has it or refuses it.

import { element, write } from "../page.js";
import { ask, isLeaving } from "./api.js";

const RETRY_MS = 2000;
/** Statuses that say "later": a slow upload, too many requests, and the server's own trouble. */
const PASSING = [408, 429, 503];

/** @type {string | null} The key of the submission that hasn't arrived yet. */
let unsent = null;

/**
 * A later one takes the place of one that hasn't arrived.
 * @type {(name: string, source: Blob) => Promise<void>}
 */
export async function sendSubmission(name, source) {
  // The server stores one key once, so an attempt whose answer was lost does no harm.
  const key = (unsent = crypto.getRandomValues(new Uint32Array(4)).join("-"));
  try {
    while (unsent === key && !isLeaving) {
      try {
        return await ask(`/submit/${encodeURIComponent(name)}`, source, { "idempotency-key": key });
      } catch (error) {
        const refusal = error instanceof Error && "status" in error ? error : null;
        if (refusal && !PASSING.includes(Number(refusal.status))) throw new Error(`${name} was not submitted: ${refusal.message}`);
        if (unsent === key) write(element("unsent"), `${name} hasn't arrived yet: ${refusal?.message.split("\n")[0] ?? "the server doesn't answer"}. Keep this page open, and it is sent again.`);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  } finally {
    if (unsent === key) {
      unsent = null;
      write(element("unsent"), "");
    }
  }
}

addEventListener("beforeunload", (event) => unsent && !isLeaving && event.preventDefault());
