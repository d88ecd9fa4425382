// The editor of panel.html. It opens drafts, keeps them in step with the server, and connects the
// buttons. A team's page and `botfield edit` each start it with their own API.

import {
  createElement,
  formField,
  onSubmit,
  redrawIfChanged,
  runUserAction,
  timeOfDay,
} from "../contest/dom.js";
import { element, setText } from "../page.js";
import { createCodeArea, hasCodeMirror } from "./code-area.js";
import { Draft, draftPath, PAGE_ID, statusOf } from "./draft.js";
import { openHistory } from "./history.js";
import { showReference } from "./reference.js";
import { cancelAbandonedRun, clearRun, prepareRunControls, runDraft, showRivals } from "./run.js";
import { languageOf, parseSdk } from "./sdk-parser.js";
import { createTextArea } from "./text-area.js";

/** @typedef {import("./text-area.js").Diagnostic} Diagnostic */
/**
 * @typedef {object} Host The page that the editor is in.
 * @property {import("./draft.js").Api} api
 * @property {string} otherAuthor Who else may change a draft, at the start of a sentence.
 * @property {(file: string, source: string) => Promise<void>} [submit] Only a contest has this.
 * @property {() => boolean} [isSigningOut] Whether the page reloads to be rid of a team's data.
 */
/**
 * @typedef {object} EditorState
 * @property {string} owner
 * @property {string} family The game's family, which chooses the SDK's names.
 * @property {{ file: string, revision: string }[]} drafts
 * @property {import("./run.js").Rival[]} rivals
 * @property {number} seed
 */

const POLL_MS = 2000;
const LANGUAGE_NAMES = { python: "Python", cpp: "C++", rust: "Rust" };

/** @type {Host} */
let host;
/** @type {EditorState} */
let state;
/** @type {Draft} */
let draft;
/** @type {import("./text-area.js").CodeView} */
let code;
/** @type {import("./sdk-parser.js").Sdk | null} */
let sdk = null;
const draftSelect = /** @type {HTMLSelectElement} */ (element("drafts"));

/**
 * Shows a line of news above the code.
 * @type {(text: string, tone?: string) => void}
 */
export function showNotice(text, tone = "") {
  element("draft-notice").className = `notice ${tone}`;
  setText(element("draft-notice"), text);
}

function showSaveState() {
  const { theirs, failure, isUnsaved, isStarter } = draft;
  const saved = isStarter ? "The starter" : "Saved";
  const text = failure
    ? `Not saved yet: ${failure}`
    : theirs
      ? "In conflict"
      : isUnsaved
        ? "Saving…"
        : saved;
  element("save-state").classList.toggle("failed", failure !== "");
  // A screen reader would otherwise announce every pause in typing.
  element("save-state").setAttribute("aria-live", failure ? "polite" : "off");
  setText(element("save-state"), text);
  element("conflict").hidden = !theirs;
  if (theirs) showNotice("");
}

/**
 * Splits a message so that what it has between backticks shows as code.
 * @param {string} message
 */
const withCode = (message) =>
  message
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? createElement("code", "", part) : part));

/** @type {(diagnostics: Diagnostic[], isTextUnchanged?: boolean) => void} */
function showProblems(diagnostics, isTextUnchanged = true) {
  const isHere = (/** @type {Diagnostic} */ { file, line }) =>
    line !== null && file.split(/[\\/]/).at(-1) === draft.file;
  const toItem = (/** @type {Diagnostic} */ diagnostic) => {
    const { file, line, severity, message } = diagnostic;
    const place = isHere(diagnostic)
      ? Object.assign(createElement("button", "", `Line ${line}`), {
          onclick: () => code.goTo(line ?? 1),
        })
      : line !== null && createElement("span", "", `${file}:${line}`);
    const badge = createElement(
      "span",
      `badge ${severity === "error" ? "bad" : "warning"}`,
      severity,
    );
    return createElement(
      "li",
      "",
      badge,
      place,
      createElement("span", "message", ...withCode(message)),
    );
  };
  element("problems").replaceChildren(...diagnostics.map(toItem));
  element("problems").tabIndex = diagnostics.length > 0 ? 0 : -1;
  // The lines of a text that has changed since may have moved.
  code.mark(isTextUnchanged ? diagnostics.filter(isHere) : []);
}

function showDraftChoices() {
  const files = [...new Set([draft.file, ...state.drafts.map(({ file }) => file)])].sort();
  redrawIfChanged(draftSelect, files, () =>
    files.map((file) => new Option(`${file} (${LANGUAGE_NAMES[languageOf(file)]})`, file)),
  );
  draftSelect.value = draft.file;
}

/** @param {string} file */
async function openDraft(file) {
  const saved = await host.api(draftPath(file));
  const sources = hasCodeMirror ? await host.api(`/sdk/${encodeURIComponent(file)}`) : null;
  if (draft) {
    await draft.save();
    if (draft.isUnsaved)
      throw new Error(`${draft.file} stays open until it is saved. ${draft.failure}`);
    draft.onChange = () => {};
  }
  draft = new Draft(host.api, state.owner, file, saved);
  draft.onChange = showSaveState;
  sessionStorage.setItem(`draft of ${state.owner}`, file);
  sdk = sources && parseSdk(languageOf(file), state.family, sources);
  code.open(file, draft.text);
  showReference(sdk);
  showDraftChoices();
  showSaveState();
  showProblems([]);
  showNotice("");
}

/** Asks for a name, and creates a draft from a starter or from the open one. */
function askForNewDraft() {
  const dialog = /** @type {HTMLDialogElement} */ (element("naming"));
  const endings = new Set(state.drafts.map(({ file }) => file.slice(file.lastIndexOf("."))));
  const starters = [".py", ".cpp", ".rs"].filter((ending) => endings.has(ending));
  formField(dialog, "origin").replaceChildren(
    new Option(`A copy of ${draft.file}`, ""),
    ...starters.map(
      (ending) => new Option(`The ${LANGUAGE_NAMES[languageOf(ending)]} starter`, ending),
    ),
  );
  formField(dialog, "stem").value = "";
  onSubmit(/** @type {HTMLElement} */ (dialog.firstElementChild), async () => {
    const ending = formField(dialog, "origin").value;
    const file =
      formField(dialog, "stem").value + (ending || draft.file.slice(draft.file.lastIndexOf(".")));
    const starter = await host.api(draftPath(file));
    if (starter.revision)
      throw new Error(`There is a draft called ${file} already. Choose another name.`);
    await host.api(draftPath(file), {
      base: "",
      source: ending ? starter.source : draft.text,
      editor: PAGE_ID,
      label: "restored",
    });
    if (!ending && draft.theirs) await useTheirs();
    await openDraft(file);
    dialog.close();
  });
  dialog.showModal();
}

/** Takes up another author's last change. A save says for itself if the server doesn't answer. */
const catchUp = () => refresh().catch(() => {});

async function run() {
  clearRun();
  showProblems([]);
  await catchUp();
  const [ran, text] = [draft, draft.text];
  const diagnostics = await runDraft(host.api, ran);
  if (diagnostics && draft === ran) showProblems(diagnostics, draft.text === text);
}

async function submit() {
  const { file, text } = draft;
  await draft.save("submitted");
  if (draft.theirs) {
    throw new Error("Nothing was submitted. First choose between your text and theirs.");
  }
  showNotice(`Submitting ${file}…`);
  // This isn't awaited, so that a newer text can replace one whose upload is still being retried.
  runUserAction(() =>
    host.submit?.(file, text).catch((error) => {
      showNotice("");
      throw error;
    }),
  );
}

/** Saves the open draft now, and returns whether the server has all of it. */
export async function saveDraft() {
  await draft?.save();
  return !draft?.isUnsaved;
}

/** @param {string} source */
async function restore(source) {
  if (!(await saveDraft())) {
    throw new Error(`Nothing was restored, since your text isn't saved yet. ${draft.failure}`);
  }
  code.replace(source);
  draft.edit(source);
  showProblems([]);
  await draft.save("restored");
}

async function useTheirs() {
  await draft.useTheirs();
  code.replace(draft.text);
}

function connectControls() {
  /** @type {(id: string, action: () => unknown) => void} */
  const onClick = (id, action) => {
    let isBusy = false;
    element(id).onclick = async () => {
      if (isBusy) return;
      isBusy = true;
      await runUserAction(action);
      isBusy = false;
    };
  };
  for (const id of ["new-draft", "copy-mine", "submit-draft"]) element(id).hidden = !host.submit;
  setText(
    element("conflict-cause"),
    `${host.otherAuthor} has changed this draft while you were editing it. Whichever you choose, the history keeps both.`,
  );
  onClick("new-draft", askForNewDraft);
  onClick("copy-mine", askForNewDraft);
  onClick("submit-draft", submit);
  onClick("show-history", () => openHistory(host.api, draft, restore));
  onClick("see-theirs", () => openHistory(host.api, draft, restore));
  onClick("keep-mine", async () => {
    await draft.keepMine();
    draftSelect.focus();
  });
  onClick("use-theirs", async () => {
    await useTheirs();
    draftSelect.focus();
  });
  // Arrow keys change a list at every step, so the drafts are opened one after another.
  let opening = Promise.resolve();
  const openChosen = async (/** @type {string} */ file) => {
    await runUserAction(() => file !== draft.file && openDraft(file));
    showDraftChoices();
  };
  draftSelect.onchange = () => {
    const file = draftSelect.value;
    opening = opening.then(() => openChosen(file));
  };
  const runForm = /** @type {HTMLFormElement} */ (element("run"));
  runForm.onsubmit = (event) => {
    event.preventDefault();
    runUserAction(() => opening.then(run));
  };
  element("editor").onkeydown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "s") draft.save();
    else if (!event.repeat) runForm.requestSubmit();
  };
  addEventListener("beforeunload", (event) => {
    if (draft.isUnsaved && !host.isSigningOut?.()) event.preventDefault();
  });
  document.addEventListener("visibilitychange", () => draft.save());
}

/** Opens the first draft, or else takes up what has changed on the server. */
async function refresh() {
  state = await host.api("/editor");
  showRivals(state.rivals);
  if (!draft) {
    const files = state.drafts.map(({ file }) => file);
    const last = files.find((file) => file === sessionStorage.getItem(`draft of ${state.owner}`));
    if (files.length === 0)
      throw Object.assign(new Error("This server can run no language. Tell the organiser."), {
        status: 503,
      });
    await openDraft(last ?? files[0]);
    prepareRunControls(state.seed);
    cancelAbandonedRun(host.api);
    connectControls();
    element("editor").hidden = false;
  }
  if (document.activeElement !== draftSelect) showDraftChoices();
  const followed = draft;
  const revision = state.drafts.find(({ file }) => file === draft.file)?.revision;
  if (revision && (await followed.follow(revision)) && draft === followed) {
    code.replace(draft.text);
    const time = timeOfDay(Date.now());
    showNotice(
      `${host.otherAuthor} changed this draft at ${time}. The history has what it was before.`,
      "warning",
    );
  }
}

/**
 * Starts the editor. A page does so only once.
 * @param {Host} page
 */
export async function startEditor(page) {
  host = page;
  const onEdit = (/** @type {string} */ text) => draft.edit(text);
  code = hasCodeMirror
    ? createCodeArea(element("code"), onEdit, () => sdk)
    : createTextArea(element("code"), onEdit);
  let shownRefusal = "";
  for (;;) {
    try {
      await refresh();
      if (shownRefusal && element("alert").textContent === shownRefusal)
        setText(element("alert"), "");
      shownRefusal = "";
    } catch (error) {
      if (error instanceof TypeError) reportError(error);
      // A save says for itself when the server doesn't answer.
      else if (
        error instanceof Error &&
        statusOf(error) !== null &&
        error.message !== shownRefusal
      ) {
        setText(element("alert"), (shownRefusal = error.message));
      }
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
