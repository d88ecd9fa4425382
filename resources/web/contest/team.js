// A team's page: submits strategies, challenges rivals, and shows the ladder and the finals.

import { element, setText, showTeamColour } from "../page.js";
import { callApi, fetchFile, pollContest } from "./api.js";
import { drawFinals } from "./bracket.js";
import {
  button,
  buttonRow,
  createElement,
  formField,
  onSubmit,
  redrawIfChanged,
  runUserAction,
  saveFile,
  table,
  timeOfDay,
} from "./dom.js";
import { matchTable, showMatch } from "./matches.js";
import { showEditor } from "./team-editor.js";
import { readSubmission, sendUpload } from "./upload.js";
import { describeLadder, standingsTable } from "./standings.js";

/** @typedef {import("./api.js").Contest} Contest */
/** @typedef {import("./matches.js").Match} Match */
/** @typedef {{ id: number, time: number, file: string, status: string }} Submission */
/**
 * How many of its ladder matches a submission has forfeited, and the details of the last.
 * @typedef {object} Forfeits
 * @property {number} count
 * @property {number} played
 * @property {string} verdict
 * @property {string} detail
 * @property {number} tick
 * @property {string} log
 */
/**
 * @typedef {object} Team
 * @property {number} id
 * @property {string} name
 * @property {number | null} counts The id of the submission that plays for the team.
 * @property {Forfeits | null} forfeits
 * @property {Submission[]} submissions
 * @property {Match[]} matches
 * @property {number | null} place_in_practice_queue
 * @property {number[]} downloadable_teams The teams whose programs this team may download.
 */

/** The id and status of the newest submission, as they were when its log last opened by itself. */
let lastAutoShownLog = "";

/** @param {number} id */
async function showLog(id) {
  const { status, log } = await callApi(`/submissions/${id}`);
  element("judged").hidden = false;
  setText(element("judged").children[0], `Submission ${id}: ${status}`);
  setText(
    element("log"),
    log ||
      (status === "waiting"
        ? "It is being compiled and tried…"
        : "It passed its trial, and printed nothing."),
  );
}

/** @type {(path: string, name: string) => HTMLElement} */
const downloadButton = (path, name) =>
  button("Download", async () => saveFile(await fetchFile(`${path}/program`), `${name}.bot`));

/** @type {(team: Team, isOpen: boolean) => import("./dom.js").Child} */
function submissionTable({ submissions, counts: activeId }, isOpen) {
  const toRow = (/** @type {Submission} */ { id, time, file, status }) => ({
    key: id,
    className: id === activeId ? "own" : "",
    cells: [
      String(id),
      timeOfDay(time),
      createElement("span", "name", file),
      createElement("span", `status ${status}`, id === activeId ? "counts" : status),
      buttonRow(
        status === "ok" &&
          isOpen &&
          id !== activeId &&
          button("Pick", () => callApi(`/submissions/${id}/pick`, {})),
        status === "ok" &&
          !/\.py$/i.test(file) &&
          downloadButton(`/submissions/${id}`, `submission-${id}`),
        button("Log", () => showLog(id)),
      ),
    ],
  });
  return table(["", "Time", "File", "Status", ""], [...submissions].reverse().map(toRow));
}

/** @param {Team} team */
function forfeitNotice({ counts: activeId, forfeits }) {
  if (!forfeits) return [];
  const { count, played, verdict, detail, tick, log } = forfeits;
  const cause = `Submission ${activeId} counts, and has forfeited ${count} of its ${played} ladder matches. The last was “${verdict}” at tick ${tick}: ${detail}.`;
  return [
    createElement("p", "", `${cause} Submit a mended one, or pick an earlier one.`),
    log !== "" && Object.assign(createElement("pre", "", log), { tabIndex: 0 }),
  ];
}

/** @param {Match} match */
const matchActions = ({ id, state, has_replay }) => [
  state === "waiting" && button("Cancel", () => callApi(`/matches/${id}/cancel`, {})),
  state === "played" &&
    !has_replay &&
    button("Make a replay", () => callApi(`/matches/${id}/again`, {})),
];

/** @param {Contest} contest */
function showRivalChoices({ samples, standings }) {
  const select = formField(element("challenge"), "rival");
  const chosen = select.value;
  const teams = standings
    .filter((row) => row.rank)
    .map((row) => row.name)
    .sort();
  const group = (
    /** @type {string} */ label,
    /** @type {string[]} */ names,
    /** @type {boolean} */ is_sample,
  ) =>
    Object.assign(
      createElement(
        "optgroup",
        "",
        ...names.map((rival) => new Option(rival, JSON.stringify({ rival, is_sample }))),
      ),
      { label },
    );
  redrawIfChanged(select, [samples, teams], () => [
    group("Samples", samples, true),
    group("Teams", teams, false),
  ]);
  if (chosen && select.value !== chosen) select.value = chosen;
}

/** @param {Contest} contest */
function showDownloads({ downloads }) {
  const toRow = (/** @type {typeof downloads[number]} */ { name, size }) => ({
    cells: [
      Object.assign(createElement("a", "name", name), {
        href: `api/downloads/${encodeURIComponent(name)}`,
        download: name,
      }),
      createElement(
        "span",
        "whole",
        size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`,
      ),
    ],
  });
  element("downloads").hidden = downloads.length === 0;
  redrawIfChanged(element("downloads"), downloads, () => [
    createElement("h2", "", "Downloads"),
    table(["File", "Size"], downloads.map(toRow)),
  ]);
}

/** @type {(contest: Contest, team: Team) => Promise<void>} */
async function showTeamSections(contest, team) {
  showEditor(team);
  const isOpen = contest.phase === "open";
  const queuePosition = team.place_in_practice_queue;
  element("submit").hidden = !isOpen;
  element("practise").hidden = !contest.has_arena;
  setText(
    element("place"),
    queuePosition ? `You are number ${queuePosition} in the queue for the arena.` : "",
  );
  redrawIfChanged(element("submissions"), [team.submissions, team.counts, isOpen], () => [
    submissionTable(team, isOpen),
  ]);
  redrawIfChanged(element("forfeits"), [team.counts, team.forfeits], () => forfeitNotice(team));
  element("shared").hidden = !contest.share_rivals;
  redrawIfChanged(element("matches"), team.matches, () => [matchTable(team.matches, matchActions)]);
  showRivalChoices(contest);
  const newest = team.submissions.at(-1);
  if (newest && lastAutoShownLog !== `${newest.id} ${newest.status}`) {
    await showLog(newest.id);
    lastAutoShownLog = `${newest.id} ${newest.status}`;
  }
  if (element("behind").hasAttribute("open")) {
    const { matches } = await callApi("/ladder");
    redrawIfChanged(element("ladder"), matches, () => [
      matchTable(matches, matchActions) || createElement("p", "aside", "There are none yet."),
    ]);
  }
}

pollContest("team", async (contest, /** @type {Team | null} */ team) => {
  const { finals } = contest;
  setText(element("mode"), team?.name ?? "");
  const ownRow = contest.standings.find((row) => row.team === team?.id);
  element("mode").classList.toggle("team", ownRow !== undefined);
  showTeamColour(element("mode"), ownRow);
  setText(element("ladder-state"), describeLadder(contest));
  const rivalDownload = (/** @type {import("./standings.js").StandingsRow} */ row) =>
    team !== null &&
    team.downloadable_teams.includes(row.team) &&
    downloadButton(`/rivals/${row.team}`, row.name);
  redrawIfChanged(
    element("standings"),
    [contest.standings, team?.id, team?.downloadable_teams],
    () => [standingsTable(contest.standings, team?.id ?? null, rivalDownload)],
  );
  element("finals").hidden = !finals;
  redrawIfChanged(element("finals"), [finals, team?.id], () =>
    finals ? drawFinals(finals, team && ((id) => runUserAction(() => showMatch(id)))) : [],
  );
  showDownloads(contest);
  if (team) await showTeamSections(contest, team);
});

onSubmit(element("submit"), async () => {
  const upload = await readSubmission(element("submit"));
  // This isn't awaited, so that the form can take a newer file while the upload is retried.
  runUserAction(() => sendUpload(upload));
});
onSubmit(element("challenge"), (venue) => {
  const seed = formField(element("challenge"), "seed");
  return callApi("/challenges", {
    ...JSON.parse(formField(element("challenge"), "rival").value),
    seed: seed.value === "" ? null : seed.valueAsNumber,
    on_arena: venue === "arena",
  });
});
