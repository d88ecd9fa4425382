// The organiser's page.

import { element, list, write } from "../page.js";
import { ask, askForFile, follow } from "./api.js";
import { button, buttons, field, onSubmit, save } from "./dom.js";
import { showRunning } from "./running.js";
import { showTeams } from "./teams.js";

/** @typedef {Record<typeof TIMES[number], number | null> & { share_rivals: boolean, matches: number, rules: Record<typeof RULES[number], string> }} Settings */
/**
 * @typedef {import("./running.js").Running & {
 *   settings: Settings,
 *   enforced: string[],
 *   removed: import("./teams.js").Removed[],
 *   waiting: { submissions: number, challenges: number, ladder: number },
 *   trouble: string | null,
 * }} Overview
 */

const TIMES = /** @type {const} */ (["opens", "freezes", "closes"]);
const RULES = /** @type {const} */ (["game", "config", "profile"]);
const MINUTE = 60_000;

/** @type {Settings | null} */
let settings = null;
/** The server's, which needn't be this computer's. */
let now = 0;
let isClosed = false;

const change = (/** @type {Partial<Settings>} */ changes) => ask("/settings", changes);
const asLocal = (/** @type {number | null} */ time) => (time === null ? "" : new Date(time - new Date(time).getTimezoneOffset() * MINUTE).toISOString().slice(0, 16));

/**
 * Writes only what changed on the server, so that nothing that is being typed is lost.
 * @param {Settings} fresh
 */
function fillForms(fresh) {
  for (const name of TIMES.filter((name) => fresh[name] !== settings?.[name])) field(element("times"), name).value = asLocal(fresh[name]);
  for (const name of RULES.filter((name) => fresh.rules[name] !== settings?.rules[name])) field(element("rules"), name).value = fresh.rules[name];
  if (fresh.share_rivals !== settings?.share_rivals) field(element("times"), "share_rivals").checked = fresh.share_rivals;
  if (fresh.matches !== settings?.matches) field(element("rules"), "per_pair").valueAsNumber = fresh.matches;
  settings = fresh;
}

const closeNow = button("Close now", () => confirm("Close the contest now?") && change({ closes: now }));
const freezeNow = button("Freeze now", () => change({ freezes: now }));
const endFreeze = button("End the freeze", () => confirm("Show everyone the true standings?") && change({ freezes: null }));

follow("organiser", async (contest, /** @type {Overview | null} */ overview) => {
  write(element("mode"), "organiser");
  if (!overview) return;
  const { submissions, challenges, ladder } = overview.waiting;
  now = contest.now;
  fillForms(overview.settings);
  showRunning(contest, overview);
  // The finals keep the contest closed and unfrozen, whatever its times.
  const isInFinals = contest.finals !== null;
  element("shortcuts").hidden = element("rules-part").hidden = isInFinals;
  TIMES.forEach((name) => (field(element("times"), name).disabled = isInFinals));
  isClosed = contest.phase === "closed";
  closeNow.hidden = isClosed;
  freezeNow.hidden = contest.is_frozen;
  endFreeze.hidden = !contest.is_frozen;
  write(element("trouble"), overview.trouble ?? "");
  write(element("ladder-state"), contest.is_frozen ? "Only you see these standings: the others' are frozen" : "");
  write(element("waiting"), `Submissions waiting: ${submissions}. Challenges: ${challenges}. Ladder matches: ${ladder}.`);
  list(element("enforced"), overview.enforced);
  await showTeams(overview.standings, overview.removed, isInFinals);
});

function extend() {
  if (!settings?.closes) throw new Error("There is no closing time to extend. Enter one first.");
  return change({ closes: (isClosed ? now : settings.closes) + 15 * MINUTE });
}

element("shortcuts").append(buttons(button("Extend by 15 minutes", extend), closeNow, freezeNow, endFreeze));
element("exports").append(buttons(...["standings.csv", "matches.csv", "results.json"].map((name) => button(name, async () => save(await askForFile(`/export/${name}`), name)))));

onSubmit(element("times"), () => {
  const typed = TIMES.map((name) => /** @type {const} */ ([name, field(element("times"), name).value]));
  const times = typed.filter(([name, value]) => value !== asLocal(settings?.[name] ?? null)).map(([name, value]) => [name, value ? new Date(value).getTime() : null]);
  return change({ ...Object.fromEntries(times), share_rivals: field(element("times"), "share_rivals").checked });
});
onSubmit(element("rules"), () => {
  const [game, config, profile] = RULES.map((name) => field(element("rules"), name).value);
  const rules = { game, config, profile };
  const isSame = RULES.every((name) => rules[name] === settings?.rules[name]);
  return (isSame || confirm("Other rules begin a new ladder. Go on?")) && change({ rules, matches: field(element("rules"), "per_pair").valueAsNumber });
});
