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
 * A submission that has been read, with the path of the route that takes it.
 * @typedef {{ name: string, route: string, body: Blob }} Upload
 */

/** @type {(name: string, bytes: number, limitKib: number) => void} */
function checkSize(name, bytes, limitKib) {
  if (bytes > limitKib * 1024) {
    throw new Error(`${name} is over the limit of ${limitKib} KiB. Is it the right one?`);
  }
}

/** @type {(file: File) => Promise<ArrayBuffer>} */
function readBytes(file) {
  const changed = new Error(`${file.name} has changed since you chose it. Choose it again.`);
  return file.arrayBuffer().catch(() => Promise.reject(changed));
}

/** @type {(files: File[]) => Promise<Upload>} */
async function readFolder(files) {
  const name = files[0].webkitRelativePath.split("/")[0];
  const pathOf = (/** @type {File} */ file) => file.webkitRelativePath.split("/").slice(1);
  const sources = files.filter(
    (file) => SOURCE_NAME.test(file.name) && !pathOf(file).some((part) => SKIPPED_NAME.test(part)),
  );
  const size = sources.reduce((sum, file) => sum + file.size, 0);
  // The server leaves out more, such as the SDK's headers, and applies the limit to the rest.
  checkSize(name, size, MAX_ZIP_KIB / 2);
  const entries = sources.map(async (file) => {
    const bytes = new Uint8Array(await readBytes(file));
    return [pathOf(file).join("/"), btoa(Array.from(bytes, (it) => String.fromCharCode(it)).join(""))];
  });
  const json = JSON.stringify(Object.fromEntries(await Promise.all(entries)));
  return { name, route: "/submit-folder", body: new Blob([json]) };
}

/**
 * Reads the file, the zip archive or the folder that is chosen in a form, and clears the choice.
 * @type {(form: HTMLElement) => Promise<Upload>}
 */
export async function readSubmission(form) {
  const inputs = [...form.querySelectorAll("input")];
  const files = inputs.flatMap((input) => [...(input.files ?? [])]);
  // A browser can't read a chosen file once it changes on disk, so the user must choose it again.
  for (const input of inputs) input.value = "";
  if (files.length === 0) throw new Error("Choose a file or a folder first.");
  const [file] = files;
  if (file.webkitRelativePath) return readFolder(files);
  const isZip = /\.zip$/i.test(file.name);
  checkSize(file.name, file.size, isZip ? MAX_ZIP_KIB : MAX_SOURCE_KIB);
  const body = new Blob([await readBytes(file)]);
  return { name: file.name, route: isZip ? "/submit-folder" : "/submit", body };
}

/**
 * Uploads a strategy's source. A later call replaces a submission that hasn't arrived, and the
 * replaced call returns nothing.
 * @type {(upload: Upload) => Promise<{ id: number } | undefined>}
 */
export async function sendUpload({ name, route, body }) {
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
 * @type {(name: string, source: Blob) => ReturnType<typeof sendUpload>}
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
