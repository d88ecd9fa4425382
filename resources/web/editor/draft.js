// One draft and its saving. A save names the revision that it began from, so the server refuses one
// that would replace a text which this page hasn't shown. That is a conflict.

/** @typedef {(path: string, body?: object) => Promise<any>} Api */
/** @typedef {{ source: string, revision: string }} SavedText */
/** @typedef {"edited" | "run" | "submitted" | "restored"} Label Why a text is saved. */

/** A text is saved after this long a pause in typing, and otherwise after the second time. */
const PAUSE_MS = 700;
const MAX_UNSAVED_MS = 5000;
const RETRY_MS = 2000;
const CONFLICT_STATUS = 409;

/** A random id of this page, by which the server tells teammates apart. */
export const PAGE_ID = crypto.getRandomValues(new Uint32Array(2)).join("-");

/** @param {string} file */
export const draftPath = (file) => `/drafts/${encodeURIComponent(file)}`;

/**
 * Returns the HTTP status of a request's error, or null if the server didn't answer.
 * @param {unknown} error
 */
export const statusOf = (error) =>
  error instanceof Error && "status" in error ? error.status : null;

export class Draft {
  /** The text that the server was last sent and has stored, if only in the history. */
  #stored;
  /** The revision that this page's text began from. */
  #base;
  /** Texts whose saves got no answer, and may have arrived. @type {Set<string>} */
  #unanswered = new Set();
  /** Saves and checks run one at a time, in this chain. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #timer = 0;
  /** When the oldest unsaved change was made. @type {number | null} */
  #changedAt = null;
  #api;
  #backupKey;
  /** The other author's text, while it conflicts with this page's. @type {SavedText | null} */
  theirs = null;
  /** Why the last save failed, or empty. */
  failure = "";
  /** Called whenever the state of saving may have changed. */
  onChange = () => {};

  /**
   * @param {Api} api
   * @param {string} owner Whose draft it is.
   * @param {string} file
   * @param {SavedText} saved
   */
  constructor(api, owner, file, { source, revision }) {
    this.#api = api;
    this.file = file;
    // The tab keeps what the server doesn't have yet, so that a reload loses nothing.
    this.#backupKey = `unsaved ${owner} ${file}`;
    const backup = JSON.parse(sessionStorage.getItem(this.#backupKey) ?? "null");
    const isRecovered = backup !== null && backup.source !== source;
    /** @type {string} */
    this.text = isRecovered ? backup.source : source;
    this.#base = isRecovered ? backup.revision : revision;
    this.#stored = source;
    this.edit(this.text);
  }

  /** Whether this page has a text that the server may lack. */
  get isUnsaved() {
    return this.text !== this.#stored || this.#unanswered.size > 0;
  }

  /** Whether the draft is still the starter, which the server hasn't stored. */
  get isStarter() {
    return this.#base === "";
  }

  /**
   * Takes a changed text, and saves it soon.
   * @param {string} text
   */
  edit(text) {
    this.text = text;
    this.#changedAt ??= Date.now();
    this.#saveIn(Math.min(PAUSE_MS, this.#changedAt + MAX_UNSAVED_MS - Date.now()));
    this.#changed();
  }

  /**
   * Saves the text now. A failure is left in `failure` and tried again, and a conflict in `theirs`.
   * @param {Label} label
   */
  save(label = "edited") {
    return this.#inTurn(() => this.#send(label));
  }

  /**
   * Takes the server's text if its revision is new and this page has no change of its own. Returns
   * whether it did.
   * @param {string} revision
   */
  follow(revision) {
    return this.#inTurn(async () => {
      if (revision === this.#base || this.isUnsaved || this.theirs) return false;
      const latest = await this.#api(draftPath(this.file));
      // The user may have typed meanwhile.
      if (this.isUnsaved) return false;
      const isNew = latest.source !== this.text;
      this.#adopt(latest);
      return isNew;
    });
  }

  /** Ends a conflict with the other author's text, once this page's is in the history. */
  useTheirs() {
    return this.#inTurn(async () => {
      await this.#send("edited");
      const latest = await this.#api(draftPath(this.file));
      if (this.isUnsaved) throw new Error(`Yours isn't in the history yet. ${this.failure}`);
      this.#adopt(latest);
    });
  }

  /** Ends a conflict with this page's text. The other author's stays in the history. */
  keepMine() {
    return this.#inTurn(() => {
      this.#base = this.theirs?.revision ?? this.#base;
      return this.#send("restored");
    });
  }

  /** @param {SavedText} saved */
  #adopt({ source, revision }) {
    this.text = this.#stored = source;
    this.#base = revision;
    this.theirs = null;
    this.#changed();
  }

  /** @type {<T>(work: () => Promise<T>) => Promise<T>} */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {number} milliseconds */
  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }

  /** @param {Label} label */
  async #send(label) {
    this.#changedAt = null;
    this.failure = "";
    if (label === "edited" && !this.isUnsaved) return this.#changed();
    const source = this.text;
    try {
      await this.#post(source, label);
      this.#stored = source;
      this.#unanswered.clear();
    } catch (error) {
      if (statusOf(error) === null) this.#unanswered.add(source);
      this.failure = error instanceof Error ? error.message : String(error);
      this.#saveIn(RETRY_MS);
    }
    this.#changed();
  }

  /** @type {(source: string, label: Label) => Promise<void>} */
  async #post(source, label) {
    const path = draftPath(this.file);
    try {
      const save = { base: this.#base, source, editor: PAGE_ID, label };
      this.#base = (await this.#api(path, save)).revision;
      this.theirs = null;
    } catch (error) {
      if (statusOf(error) !== CONFLICT_STATUS) throw error;
      const latest = await this.#api(path);
      // What conflicts may be this page's own save, whose answer was lost.
      if (this.#unanswered.delete(latest.source)) {
        this.#base = latest.revision;
        return this.#post(source, label);
      }
      this.theirs = latest;
    }
  }

  #changed() {
    const backup = JSON.stringify({ source: this.text, revision: this.#base });
    try {
      if (this.isUnsaved || this.theirs) sessionStorage.setItem(this.#backupKey, backup);
      else sessionStorage.removeItem(this.#backupKey);
    } catch {
      // The storage is full. The text is still saved, and the page warns before it closes.
    }
    this.onChange();
  }
}
