// A team's page.

import { element, write } from "../page.js";
import { ask, askForFile, follow } from "./api.js";
import { drawFinals } from "./bracket.js";
import { attempt, button, buttons, field, make, onSubmit, redraw, save, table, timeOfDay } from "./dom.js";
import { matchList, watch } from "./matches.js";
import { sendSubmission } from "./sending.js";
import { ladderState, standings } from "./standings.js";

/** @typedef {import("./api.js").Contest} Contest */
/** @typedef {import("./matches.js").Match} Match */
/** @typedef {{ id: number, time: number, file: string, status: string }} Submission */
/** @typedef {{ count: number, played: number, verdict: string, detail: string, tick: number, log: string }} Forfeits */
/** @typedef {{ id: number, name: string, counts: number | null, forfeits: Forfeits | null, submissions: Submission[], matches: Match[], place_in_practice_queue: number | null, downloadable_teams: number[] }} Team */

const MAX_KIB = 256;
/** The newest submission and its status, when its log was last shown. */
let shownByItself = "";

/** @param {number} id */
async function showLog(id) {
  const { status, log } = await ask(`/submissions/${id}`);
  element("judged").hidden = false;
  write(element("judged").children[0], `Submission ${id}: ${status}`);
  write(element("log"), log || (status === "waiting" ? "It is being compiled and tried…" : "It passed its trial, and printed nothing."));
}

/** @type {(path: string, name: string) => HTMLElement} */
const download = (path, name) => button("Download", async () => save(await askForFile(`${path}/program`), `${name}.bot`));

/** @type {(team: Team, isOpen: boolean) => import("./dom.js").Child} */
function submissionList({ submissions, counts }, isOpen) {
  const line = (/** @type {Submission} */ { id, time, file, status }) => ({
    className: id === counts ? "own" : "",
    cells: [
      String(id),
      timeOfDay(time),
      make("span", "name", file),
      make("span", `status ${status}`, id === counts ? "counts" : status),
      buttons(
        status === "ok" && isOpen && id !== counts && button("Pick", () => ask(`/submissions/${id}/pick`, {})),
        status === "ok" && !/\.py$/i.test(file) && download(`/submissions/${id}`, `submission-${id}`),
        button("Log", () => showLog(id)),
      ),
    ],
  });
  return table(["", "Time", "File", "Status", ""], [...submissions].reverse().map(line));
}

/** @param {Team} team */
function forfeitNotice({ counts, forfeits }) {
  if (!forfeits) return [];
  const { count, played, verdict, detail, tick, log } = forfeits;
  const cause = `Submission ${counts} counts, and has forfeited ${count} of its ${played} ladder matches. The last was “${verdict}” at tick ${tick}: ${detail}.`;
  return [make("p", "", `${cause} Submit a mended one, or pick an earlier one.`), log !== "" && make("pre", "", log)];
}

/** @param {Match} match */
const matchActions = ({ id, state, has_replay }) => [
  state === "waiting" && button("Cancel", () => ask(`/matches/${id}/cancel`, {})),
  state === "played" && !has_replay && button("Make a replay", () => ask(`/matches/${id}/again`, {})),
];

/** @param {Contest} contest */
function offerRivals({ samples, standings }) {
  const select = field(element("challenge"), "rival");
  const [chosen, teams] = [select.value, standings.filter((row) => row.rank).map((row) => row.name).sort()];
  const group = (/** @type {string} */ label, /** @type {string[]} */ names, /** @type {boolean} */ is_sample) =>
    Object.assign(make("optgroup", "", ...names.map((rival) => new Option(rival, JSON.stringify({ rival, is_sample })))), { label });
  redraw(select, [samples, teams], () => [group("Samples", samples, true), group("Teams", teams, false)]);
  if (chosen && select.value !== chosen) select.value = chosen;
}

/** @param {Contest} contest */
function offerDownloads({ downloads }) {
  const line = (/** @type {typeof downloads[number]} */ { name, size }) => ({
    cells: [
      Object.assign(make("a", "name", name), { href: `api/downloads/${encodeURIComponent(name)}`, download: name }),
      make("span", "whole", size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`),
    ],
  });
  element("downloads").hidden = downloads.length === 0;
  redraw(element("downloads"), downloads, () => [make("h2", "", "Downloads"), table(["File", "Size"], downloads.map(line))]);
}

/** @type {(contest: Contest, team: Team) => Promise<void>} */
async function showOwn(contest, team) {
  const [isOpen, place] = [contest.phase === "open", team.place_in_practice_queue];
  element("submit").hidden = !isOpen;
  element("practise").hidden = !contest.has_arena;
  write(element("place"), place ? `You are number ${place} in the queue for the arena.` : "");
  redraw(element("submissions"), [team.submissions, team.counts, isOpen], () => [submissionList(team, isOpen)]);
  redraw(element("forfeits"), [team.counts, team.forfeits], () => forfeitNotice(team));
  element("shared").hidden = !contest.share_rivals;
  redraw(element("matches"), team.matches, () => [matchList(team.matches, matchActions)]);
  offerRivals(contest);
  const newest = team.submissions.at(-1);
  if (newest && shownByItself !== `${newest.id} ${newest.status}`) {
    await showLog(newest.id);
    shownByItself = `${newest.id} ${newest.status}`;
  }
  if (element("behind").hasAttribute("open")) {
    const { matches } = await ask("/ladder");
    redraw(element("ladder"), matches, () => [matchList(matches, matchActions) || make("p", "aside", "There are none yet.")]);
  }
}

follow("team", async (contest, /** @type {Team | null} */ team) => {
  const { finals } = contest;
  write(element("mode"), team?.name ?? "");
  write(element("ladder-state"), ladderState(contest));
  const rival = (/** @type {import("./standings.js").Row} */ row) => team !== null && team.downloadable_teams.includes(row.team) && download(`/rivals/${row.team}`, row.name);
  redraw(element("standings"), [contest.standings, team?.id, team?.downloadable_teams], () => [standings(contest.standings, team?.id ?? null, rival)]);
  element("finals").hidden = !finals;
  redraw(element("finals"), [finals, team?.id], () => (finals ? drawFinals(finals, team && ((id) => attempt(() => watch(id)))) : []));
  offerDownloads(contest);
  if (team) await showOwn(contest, team);
});

onSubmit(element("submit"), async () => {
  const input = field(element("submit"), "file");
  const file = /** @type {FileList} */ (input.files)[0];
  // A browser can't read a file again once it has been saved anew.
  input.value = "";
  if (file.size > MAX_KIB * 1024) throw new Error(`${file.name} is over the limit of ${MAX_KIB} KiB. Is it the right file?`);
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} has changed since you chose it. Choose it again.`)));
  // The form stays free meanwhile, for a newer file.
  attempt(() => sendSubmission(file.name, new Blob([bytes])));
});
onSubmit(element("challenge"), (where) => ask("/challenges", { ...JSON.parse(field(element("challenge"), "rival").value), on_arena: where === "arena" }));
