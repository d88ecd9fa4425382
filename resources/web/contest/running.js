// The organiser's part in the finals, on the arena, and in disputed results.

import { element, write } from "../page.js";
import { ask } from "./api.js";
import { drawFinals, nextMatch } from "./bracket.js";
import { attempt, button, buttons, field, make, onSubmit, redraw } from "./dom.js";
import { matchList, watch } from "./matches.js";

/** @typedef {import("./matches.js").Match} Match */
/** @typedef {{ standings: import("./standings.js").Row[], practice: Match[], finals_matches: Match[], operators_token: string | null, outcome: string | null }} Running */

/** @type {import("./bracket.js").Finals | null} */
let preview = null;
/** Names the teams whose places rest on few matches, if there are any. */
let doubt = "";

/** @param {Match} match */
function openRuling({ id, names, winner }) {
  const dialog = /** @type {HTMLDialogElement} */ (element("ruling"));
  const [form, choice, reason] = [/** @type {HTMLElement} */ (dialog.children[0]), field(dialog, "winner"), field(dialog, "reason")];
  write(form.children[0], names.join(" – "));
  choice.replaceChildren(...names.map((name, seat) => new Option(`a win for ${name}`, String(seat))), new Option("a draw", "null"));
  choice.value = String(winner);
  onSubmit(form, async () => {
    await ask(`/matches/${id}/overrule`, { winner: JSON.parse(choice.value), reason: reason.value });
    reason.value = "";
    dialog.close();
  });
  dialog.showModal();
}

/** @param {Match} match */
export function rulings(match) {
  const spoil = () => confirm("Strike out this result, and play the match again?") && ask(`/matches/${match.id}/spoil`, {});
  return match.state === "played" ? [button("Overrule", () => openRuling(match)), button("Play again", spoil)] : [];
}

/** @type {(contest: import("./api.js").Contest, running: Running) => import("./dom.js").Child[]} */
function stage({ called, finals }, { operators_token, outcome }) {
  if (called) {
    const href = `http://${location.hostname}:${called.port}/${operators_token ? `operator#${operators_token}` : ""}`;
    const link = called.port !== null && Object.assign(make("a", "", operators_token ? "The operator's page" : "Watch"), { href, target: "operator" });
    return [make("p", "", `Now: ${called.names.join(" against ")}`), buttons(link, button("Stop, and don't count it", () => ask("/stop", {}), "danger"))];
  }
  const next = finals && finals.venue !== "sim" && nextMatch(finals);
  const cancel = () => confirm("Call the finals off? Their results will no longer count.") && ask("/finals/cancel", {});
  return [
    outcome && make("p", "outcome", outcome),
    buttons(next ? button(`Call ${next}`, () => ask("/finals/call", {}), "main") : null, finals && button("Call the finals off", cancel)),
  ];
}

/** @type {(contest: import("./api.js").Contest, running: Running) => void} */
export function showRunning(contest, running) {
  const { finals_matches, practice } = running;
  const finals = contest.finals ?? preview;
  const unproven = running.standings.filter(({ wins, draws, losses, left }) => left > wins + draws + losses).map((row) => row.name);
  doubt = unproven.length > 0 ? ` These teams have played under half of their matches, and may be misplaced: ${unproven.join(", ")}.` : "";
  element("plan").hidden = contest.finals !== null;
  redraw(element("stage"), [contest.called, contest.finals, running.operators_token, running.outcome], () => stage(contest, running));
  const caveat = !contest.finals && make("p", "aside", `A preview: the finals haven't begun.${doubt}`);
  redraw(element("finals"), [finals, caveat && doubt], () => (finals ? [caveat, ...drawFinals(finals, (id) => attempt(() => watch(id)))] : []));
  redraw(element("finals-matches"), finals_matches, () => [matchList([...finals_matches].reverse(), rulings)]);
  const calls = (/** @type {Match} */ { id }) => [button("Call", () => ask(`/matches/${id}/call`, {})), button("Remove", () => ask(`/matches/${id}/cancel`, {}))];
  redraw(element("practice"), practice, () => [practice.length > 0 && make("h3", "", "The queue for practice"), matchList(practice, calls)]);
}

onSubmit(element("plan"), async (pressed) => {
  const [top, format, venue, unfinished] = ["top", "format", "venue", "unfinished"].map((name) => field(element("plan"), name));
  const wish = { top: top.valueAsNumber, format: format.value, venue: venue.value, unfinished: unfinished.checked };
  if (pressed === "preview") preview = await ask("/finals/preview", wish);
  else if (confirm(`Begin the finals? That closes the contest, and lifts the freeze.${doubt}`)) preview = await ask("/finals", wish).then(() => null);
});
