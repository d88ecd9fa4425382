// The organiser's page: the contest's times, rules and exports. `finals-controls.js` adds the finals,
// `referee-controls.js` the referee, and `team-admin.js` the teams.

import { element, setListItems, setText } from "../page.js";
import { callApi, fetchFile, pollContest } from "./api.js";
import {
  button,
  buttonRow,
  createElement,
  formField,
  onSubmit,
  redrawIfChanged,
  saveFile,
} from "./dom.js";
import { showFinalsAndArena } from "./finals-controls.js";
import { showReferee } from "./referee-controls.js";
import { showTeams } from "./team-admin.js";

/**
 * @typedef {Record<typeof TIME_FIELDS[number], number | null> & {
 *   share_rivals: boolean,
 *   matches: number,
 *   rules: import("./referee-controls.js").Rules,
 * }} Settings
 */
/**
 * @typedef {import("./finals-controls.js").FinalsAndArena & {
 *   settings: Settings,
 *   enforced: string[],
 *   removed: import("./team-admin.js").RemovedTeam[],
 *   waiting: { submissions: number, challenges: number, ladder: number },
 *   trouble: string | null,
 *   site_differences: string | null,
 *   referee_errors: import("./referee-controls.js").RefereeError[],
 * }} Overview
 */

const TIME_FIELDS = /** @type {const} */ (["opens", "freezes", "closes"]);
const RULE_FIELDS = /** @type {const} */ (["game", "config", "profile"]);
const MINUTE_MS = 60_000;

/** @type {Settings | null} */
let settings = null;
/** The server's time in milliseconds, which may differ from this computer's. */
let serverTime = 0;
let isClosed = false;
let isFrozen = false;

const changeSettings = (
  /** @type {{ [Key in keyof Settings]?: Partial<Settings[Key]> }} */ changes,
) => callApi("/settings", changes);
/** Formats a time for a `datetime-local` input, in this computer's time zone. */
const toLocalInputValue = (/** @type {number | null} */ time) =>
  time === null
    ? ""
    : new Date(time - new Date(time).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);

/**
 * Fills in only the fields that changed on the server, so that nothing being typed is lost.
 * @param {Settings} latest
 */
function fillForms(latest) {
  for (const name of TIME_FIELDS.filter((name) => latest[name] !== settings?.[name])) {
    formField(element("times"), name).value = toLocalInputValue(latest[name]);
  }
  for (const name of RULE_FIELDS.filter((name) => latest.rules[name] !== settings?.rules[name])) {
    formField(element("rules"), name).value = latest.rules[name];
  }
  if (latest.share_rivals !== settings?.share_rivals) {
    formField(element("times"), "share_rivals").checked = latest.share_rivals;
  }
  if (latest.matches !== settings?.matches) {
    formField(element("rules"), "per_pair").valueAsNumber = latest.matches;
  }
  setText(element("defaults"), latest.rules.defaults);
  settings = latest;
}

const closeButton = button(
  "Close now",
  () => confirm("Close the contest now?") && changeSettings({ closes: serverTime }),
);
const freezeButton = button("Freeze now", () =>
  isFrozen
    ? confirm("Show everyone the true standings?") && changeSettings({ freezes: null })
    : changeSettings({ freezes: serverTime }),
);
element("stale-site").append(
  button(
    "Put the site into the rules",
    () => confirm("Other rules begin a new ladder. Go on?") && callApi("/site", {}),
  ),
);

/** @type {(contest: import("./api.js").Contest, overview: Overview) => void} */
function showFigures({ finals }, { standings, waiting, practice }) {
  const ranked = standings.filter((row) => row.rank !== null);
  const played = ranked.reduce((sum, row) => sum + row.wins + row.draws + row.losses, 0) / 2;
  const figures = [
    [`${ranked.length} of ${standings.length}`, "teams on the ladder"],
    [`${played} of ${played + waiting.ladder}`, "ladder matches played"],
    [waiting.submissions + waiting.challenges, "jobs that teams wait for"],
    finals
      ? [finals.matches_left, "left in the finals"]
      : [practice.length, "queued for the arena"],
  ];
  redrawIfChanged(element("figures"), figures, () =>
    figures.map(([figure, label]) =>
      createElement("li", "", createElement("b", "", String(figure)), String(label)),
    ),
  );
}

pollContest("organiser", async (contest, /** @type {Overview | null} */ overview) => {
  setText(element("mode"), "organiser");
  if (!overview) return;
  const { submissions, challenges, ladder } = overview.waiting;
  serverTime = contest.now;
  fillForms(overview.settings);
  showFinalsAndArena(contest, overview);
  // The finals keep the contest closed and unfrozen, whatever its times.
  const isInFinals = contest.finals !== null;
  element("shortcuts").hidden = element("rules-part").hidden = isInFinals;
  TIME_FIELDS.forEach((name) => (formField(element("times"), name).disabled = isInFinals));
  showReferee(overview.settings.rules, overview.referee_errors, isInFinals);
  isClosed = contest.phase === "closed";
  closeButton.hidden = isClosed;
  isFrozen = contest.is_frozen;
  setText(freezeButton, isFrozen ? "End the freeze" : "Freeze now");
  showFigures(contest, overview);
  setText(element("trouble"), overview.trouble ?? "");
  element("stale-site").hidden = isInFinals || overview.site_differences === null;
  setText(
    element("site-differences"),
    `The ladder and the teams play by rules that differ from the arena in: ${overview.site_differences}.`,
  );
  setText(
    element("ladder-state"),
    contest.is_frozen ? "Only you see these standings: the others' are frozen" : "",
  );
  setText(
    element("waiting"),
    `Submissions waiting: ${submissions}. Challenges: ${challenges}. Ladder matches: ${ladder}.`,
  );
  setListItems(element("enforced"), overview.enforced);
  await showTeams(overview.standings, overview.removed, isInFinals);
});

function extendClosingTime() {
  if (!settings?.closes) throw new Error("There is no closing time to extend. Enter one first.");
  return changeSettings({ closes: (isClosed ? serverTime : settings.closes) + 15 * MINUTE_MS });
}

element("shortcuts").append(
  buttonRow(button("Extend by 15 minutes", extendClosingTime), closeButton, freezeButton),
);
element("exports").append(
  buttonRow(
    ...["standings.csv", "matches.csv", "results.json"].map((name) =>
      button(name, async () => saveFile(await fetchFile(`/export/${name}`), name)),
    ),
  ),
);

onSubmit(element("times"), () => {
  const typed = TIME_FIELDS.map(
    (name) => /** @type {const} */ ([name, formField(element("times"), name).value]),
  );
  const times = typed
    .filter(([name, value]) => value !== toLocalInputValue(settings?.[name] ?? null))
    .map(([name, value]) => [name, value ? new Date(value).getTime() : null]);
  return changeSettings({
    ...Object.fromEntries(times),
    share_rivals: formField(element("times"), "share_rivals").checked,
  });
});
onSubmit(element("rules"), async () => {
  const [game, config, profile] = RULE_FIELDS.map(
    (name) => formField(element("rules"), name).value,
  );
  const picker = formField(element("rules"), "referee");
  const rules = { game, config, profile, referee: await picker.files?.[0]?.text() };
  const isSame =
    rules.referee === undefined &&
    RULE_FIELDS.every((name) => rules[name] === settings?.rules[name]);
  if (!isSame && !confirm("Other rules begin a new ladder. Go on?")) return;
  picker.value = "";
  await changeSettings({ rules, matches: formField(element("rules"), "per_pair").valueAsNumber });
});
