// Runs a draft on the server, and shows the result, the replay, the statistics and the errors.

import { createElement, formField, redrawIfChanged } from "../contest/dom.js";
import { statisticsTable } from "../contest/statistics.js";
import { element, setText } from "../page.js";
import { PAGE_ID, statusOf } from "./draft.js";

/** @typedef {import("./text-area.js").Diagnostic} Diagnostic */
/** @typedef {{ rival: string, is_sample: boolean }} Rival */
/** @typedef {import("../contest/statistics.js").TeamResult & { name: string }} TeamResult */
/**
 * @typedef {object} FinishedRun
 * @property {{ winner: number | null, teams: TeamResult[] } | null} report Null if it didn't compile.
 * @property {import("../painter.js").Colour[]} colours The colour that each team wears.
 * @property {string | null} headline
 * @property {Diagnostic[]} diagnostics
 * @property {string} log What the compiler said, and the last output of a strategy that failed.
 * @property {string | null} url The replay's page.
 */

/** A run is polled often at first, when it most likely ends, and then at the slower rate. */
const QUICK_POLL_MS = 80;
const QUICK_POLLS = 50;
const SLOW_POLL_MS = 500;
/** The key under which the tab remembers its unfinished run. */
const RUN_KEY = "unfinished run";
/** The key under which it remembers the last run's rival, seed and side. */
const CHOICES_KEY = "choices of the last run";
const RANDOM_SEED_LIMIT = 1_000_000;

const field = (/** @type {string} */ name) => formField(element("run"), name);
const rivalSelect = () =>
  /** @type {HTMLSelectElement} */ (element("run").querySelector("[name=rival]"));
/** Counts the runs that this page has begun or stopped, so that an older one shows nothing. */
let generation = 0;

/** @param {string} chosen "match", "statistics" or "reference". */
export function showView(chosen) {
  for (const tab of element("views").querySelectorAll("button")) {
    tab.setAttribute("aria-pressed", String(tab.value === chosen));
    element(`${tab.value}-view`).hidden = tab.value !== chosen;
  }
}

/** @param {Rival[]} rivals */
export function showRivals(rivals) {
  const select = rivalSelect();
  // The list would close under the user's hand if it were redrawn.
  if (document.activeElement === select) return;
  const chosen = select.value;
  const group = (/** @type {string} */ label, /** @type {boolean} */ isSample) => {
    const members = rivals.filter(({ is_sample }) => is_sample === isSample);
    const options = members.map((rival) => new Option(rival.rival, JSON.stringify(rival)));
    return (
      members.length > 0 && Object.assign(createElement("optgroup", "", ...options), { label })
    );
  };
  redrawIfChanged(select, rivals, () => [group("Built in", true), group("Others", false)]);
  select.value = chosen;
  select.selectedIndex = Math.max(0, select.selectedIndex);
  element("against").hidden = field("seat").hidden = rivals.length === 0;
}

/** Connects the controls that need no draft. @param {number} seed */
export function prepareRunControls(seed) {
  field("seed").value = String(seed);
  for (const [name, value] of JSON.parse(sessionStorage.getItem(CHOICES_KEY) ?? "[]"))
    field(name).value = value;
  rivalSelect().selectedIndex = Math.max(0, rivalSelect().selectedIndex);
  element("shuffle").onclick = () =>
    (field("seed").value = String(Math.floor(Math.random() * RANDOM_SEED_LIMIT)));
  element("views")
    .querySelectorAll("button")
    .forEach((tab) => (tab.onclick = () => showView(tab.value)));
  element("statistics-view").replaceChildren(createElement("p", "muted", "Run a match first."));
}

/** @type {(tone: string, title: string, detail: string) => void} */
function showOutcome(tone, title, detail) {
  Object.assign(element("outcome"), { hidden: false, className: `notice ${tone}` });
  setText(element("outcome-title"), title);
  setText(element("outcome-detail"), detail);
}

/** @type {(run: FinishedRun, seat: number) => void} */
function showResult({ report, colours, headline, log, url, diagnostics }, seat) {
  const verdict = report?.teams[seat]?.verdict;
  const where = diagnostics.length > 0 ? "The errors are under your code." : "";
  if (!report || verdict === "compile-error") showOutcome("bad", "It doesn't compile", where);
  else if (verdict !== "ok")
    showOutcome("bad", "Your strategy failed", `Its verdict is “${verdict}”. ${where}`);
  else if (report.winner === seat) showOutcome("good", "You win", headline ?? "");
  else showOutcome("warning", report.winner === null ? "No winner" : "You lose", headline ?? "");

  const hasPlayed = url !== null && verdict !== "compile-error" && verdict !== "no-start";
  const replay = Object.assign(createElement("iframe", ""), { title: "The match's replay" });
  if (hasPlayed) replay.src = `${url}?embedded&seat=${seat}`;
  const output = Object.assign(createElement("pre", "", log), {
    tabIndex: 0,
    role: "region",
    ariaLabel: "The full message",
  });
  // The replay has the log, but neither a compiler's words nor why a strategy was stopped.
  const hasExplained = diagnostics.some(({ severity }) => severity === "error");
  const needsLog = !hasPlayed || (verdict !== "ok" && !hasExplained);
  element("match-view").replaceChildren(
    ...(needsLog ? [output] : []),
    ...(hasPlayed ? [replay] : []),
  );
  const statistics =
    report &&
    statisticsTable(
      report.teams,
      report.teams.map(({ name }) => name),
      colours,
    );
  element("statistics-view").replaceChildren(
    statistics || createElement("p", "muted", "No match was played."),
  );
}

/**
 * Stops this tab's unfinished run, even one from before a reload. It would hold up the team's next.
 * @param {import("./draft.js").Api} api
 */
export function cancelAbandonedRun(api) {
  const id = sessionStorage.getItem(RUN_KEY);
  sessionStorage.removeItem(RUN_KEY);
  if (id) api(`/runs/${id}/cancel`, {}).catch(() => {});
}

/** After a win over a built-in strategy, offers the next one. */
function offerNextRival() {
  const next = rivalSelect().selectedOptions[0]?.nextElementSibling;
  if (!(next instanceof HTMLOptionElement && JSON.parse(next.value).is_sample)) return;
  Object.assign(element("next-rival"), { hidden: false, textContent: `Next: ${next.text}` });
  element("next-rival").onclick = () => {
    next.selected = true;
    element("run").querySelector("button")?.focus();
    /** @type {HTMLFormElement} */ (element("run")).requestSubmit();
  };
}

/**
 * Polls a run until it has ended. Returns null once `isCurrent` is false.
 * @type {(api: import("./draft.js").Api, id: string, isCurrent: () => boolean) => Promise<FinishedRun | null>}
 */
async function waitForRun(api, id, isCurrent) {
  for (let polls = 0; ; polls++) {
    await new Promise((resolve) =>
      setTimeout(resolve, polls < QUICK_POLLS ? QUICK_POLL_MS : SLOW_POLL_MS),
    );
    if (!isCurrent()) return null;
    const run = await api(`/runs/${id}`).catch((error) => {
      if (statusOf(error) === 404 || statusOf(error) === 403) throw error;
      return { state: "unknown" };
    });
    if (!isCurrent()) return null;
    if (run.state === "done") return run;
    if (run.state === "failed") throw new Error(run.error);
    const delay = run.is_match_called ? "A match is on in the hall, so this may take longer." : "";
    if (run.state === "unknown") showOutcome("warning", "Waiting…", "The server doesn't answer.");
    else showOutcome("", run.state === "running" ? "Playing…" : "Waiting for its turn…", delay);
  }
}

/** Clears the last run's result, as soon as the user has asked for the next. */
export function clearRun() {
  generation++;
  showView("match");
  showOutcome("", "Playing…", "");
  element("match-view").replaceChildren();
  element("next-rival").hidden = element("stop-run").hidden = true;
}

/**
 * Runs a draft against the chosen rival, in place of any run before it. Returns its errors and
 * warnings, or null if it has no result.
 * @type {(api: import("./draft.js").Api, draft: import("./draft.js").Draft) => Promise<Diagnostic[] | null>}
 */
export async function runDraft(api, draft) {
  const own = ++generation;
  const isCurrent = () => own === generation;
  const seat = field("seat").hidden ? 0 : Number(field("seat").value);
  const request = {
    ...JSON.parse(rivalSelect().value || "{}"),
    file: draft.file,
    source: draft.text,
    seed: field("seed").valueAsNumber,
    seat,
    editor: PAGE_ID,
  };
  try {
    const choices = ["rival", "seed", "seat"].map((name) => [name, field(name).value]);
    sessionStorage.setItem(CHOICES_KEY, JSON.stringify(choices));
    await draft.save("run");
    if (!isCurrent()) return null;
    const { id } = await api("/runs", request);
    if (!isCurrent()) return null;
    sessionStorage.setItem(RUN_KEY, id);
    element("stop-run").hidden = false;
    element("stop-run").onclick = () => {
      generation++;
      element("stop-run").hidden = true;
      element("run").querySelector("button")?.focus();
      showOutcome("", "Stopped", "");
      cancelAbandonedRun(api);
    };
    const run = await waitForRun(api, id, isCurrent);
    if (!run) return null;
    sessionStorage.removeItem(RUN_KEY);
    showResult(run, seat);
    if (run.report?.winner === seat) offerNextRival();
    return run.diagnostics;
  } catch (error) {
    if (isCurrent())
      showOutcome("bad", "It wasn't run", error instanceof Error ? error.message : "");
    return null;
  } finally {
    if (isCurrent()) element("stop-run").hidden = true;
  }
}
