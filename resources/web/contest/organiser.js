// The organiser's page.

import { element, list, write } from "../page.js";
import { ask, askForFile, follow } from "./api.js";
import { button, buttons, field, make, onSubmit, redraw, save } from "./dom.js";
import { matchList } from "./matches.js";
import { rulings, showRunning } from "./running.js";
import { standings } from "./standings.js";

/** @typedef {import("./standings.js").Row} Row */
/** @typedef {Record<typeof TIMES[number], number | null> & { share_rivals: boolean, matches: number, rules: Record<typeof RULES[number], string> }} Settings */
/**
 * @typedef {import("./running.js").Running & {
 *   settings: Settings,
 *   enforced: string[],
 *   waiting: { submissions: number, challenges: number, ladder: number },
 *   trouble: string | null,
 * }} Overview
 */

const TIMES = /** @type {const} */ (["opens", "freezes", "closes"]);
const RULES = /** @type {const} */ (["game", "config", "profile"]);
const MINUTE = 60_000;

/** @type {Settings | null} */
let settings = null;
/** @type {Row | null} */
let inspected = null;
/** The server's, which needn't be this computer's. */
let now = 0;

const dialog = (/** @type {string} */ id) => /** @type {HTMLDialogElement} */ (element(id));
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

/** @param {{ name: string, token: string, card: string }} issued */
function showCard({ name, token, card }) {
  const saveCard = button("Save the card to print", () => save(new Blob([card], { type: "text/html" }), "card.html"), "main");
  const parts = [make("h2", "name", name), make("p", "token", token), make("p", "aside", "This token is shown only now.")];
  dialog("card").replaceChildren(...parts, buttons(saveCard, button("Close", () => dialog("card").close())));
  dialog("card").showModal();
}

async function showInspected() {
  if (!inspected || !dialog("behind").open) return;
  const [{ name }, { matches }] = [inspected, await ask(`/teams/${inspected.team}/ladder`)];
  const close = button("Close", () => dialog("behind").close());
  redraw(dialog("behind"), [name, matches], () => [make("h2", "name", name), make("div", "scroll", matchList(matches, rulings)), buttons(close)]);
}

/** @param {Row} row */
function teamActions(row) {
  const inspect = () => {
    inspected = row;
    dialog("behind").showModal();
    return showInspected();
  };
  const reissue = async () => confirm(`Give ${row.name} a new token? The old one stops working.`) && showCard(await ask(`/teams/${row.team}/token`, {}));
  return buttons(row.rank !== null && button("Matches", inspect), button("New token", reissue));
}

follow("organiser", async (contest, /** @type {Overview | null} */ overview) => {
  write(element("mode"), "organiser");
  if (!overview) return;
  const { submissions, challenges, ladder } = overview.waiting;
  now = contest.now;
  fillForms(overview.settings);
  showRunning(contest, overview);
  // The finals keep the contest closed and unfrozen, whatever its times.
  element("shortcuts").hidden = contest.finals !== null;
  write(element("trouble"), overview.trouble ?? "");
  write(element("ladder-state"), contest.is_frozen ? "Only you see these standings: the others' are frozen" : "");
  write(element("waiting"), `Submissions waiting: ${submissions}. Challenges: ${challenges}. Ladder matches: ${ladder}.`);
  list(element("enforced"), overview.enforced);
  redraw(element("standings"), overview.standings, () => [standings(overview.standings, null, teamActions)]);
  await showInspected();
});

function extend() {
  if (!settings?.closes) throw new Error("There is no closing time to extend. Enter one first.");
  return change({ closes: Math.max(settings.closes, now) + 15 * MINUTE });
}

element("shortcuts").append(
  buttons(
    button("Extend by 15 minutes", extend),
    button("Close now", () => confirm("Close the contest now?") && change({ closes: now })),
    button("Freeze now", () => change({ freezes: now })),
    button("End the freeze", () => change({ freezes: null })),
  ),
);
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
onSubmit(element("late"), async () => {
  const input = field(element("late"), "team");
  showCard(await ask("/teams", { name: input.value }));
  input.value = "";
});
