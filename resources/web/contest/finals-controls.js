// The organiser's controls for the finals, the arena's practice queue, and disputed results.

import { element, setText } from "../page.js";
import { callApi } from "./api.js";
import { describeNextMatch, drawFinals } from "./bracket.js";
import {
  button,
  buttonRow,
  createElement,
  formField,
  onSubmit,
  redrawIfChanged,
  runUserAction,
} from "./dom.js";
import { matchTable, openReplay } from "./matches.js";

/** @typedef {import("./matches.js").Match} Match */
/**
 * @typedef {object} FinalsAndArena
 * @property {import("./standings.js").StandingsRow[]} standings
 * @property {Match[]} practice The practice matches that wait for the arena.
 * @property {Match[]} finals_matches
 * @property {string | null} operators_token The token for the operator's page of the live match.
 * @property {string | null} outcome How the last called match ended, in words.
 */

/**
 * The bracket that the organiser is previewing before the finals begin.
 * @type {import("./bracket.js").Finals | null}
 */
let preview = null;
/**
 * A warning that names the teams whose ranks rest on few matches. It is empty if there are none.
 */
let rankingWarning = "";

/** @param {Match} match */
function openOverruleDialog({ id, names, winner }) {
  const dialog = /** @type {HTMLDialogElement} */ (element("ruling"));
  const form = /** @type {HTMLElement} */ (dialog.children[0]);
  const choice = formField(dialog, "winner");
  const reason = formField(dialog, "reason");
  setText(form.children[0], names.join(" – "));
  choice.replaceChildren(
    ...names.map((name, seat) => new Option(`a win for ${name}`, String(seat))),
    new Option("a draw", "null"),
  );
  choice.value = String(winner);
  onSubmit(form, async () => {
    await callApi(`/matches/${id}/overrule`, {
      winner: JSON.parse(choice.value),
      reason: reason.value,
    });
    reason.value = "";
    dialog.close();
  });
  dialog.showModal();
}

/**
 * Returns the buttons that overrule a played match or have it played again.
 * @param {Match} match
 */
export function rulingButtons(match) {
  const playAgain = () =>
    confirm("Strike out this result, and play the match again?") &&
    callApi(`/matches/${match.id}/spoil`, {});
  return match.state === "played"
    ? [button("Overrule", () => openOverruleDialog(match)), button("Play again", playAgain)]
    : [];
}

/**
 * Builds the controls that stop the match in progress, or that start the next one.
 * @type {(contest: import("./api.js").Contest, overview: FinalsAndArena) => import("./dom.js").Child[]}
 */
function currentMatchControls({ called, finals }, { operators_token, outcome }) {
  if (called) {
    const href = `http://${location.hostname}:${called.port}/${operators_token ? `operator#${operators_token}` : ""}`;
    const link =
      called.port !== null &&
      Object.assign(createElement("a", "", operators_token ? "The operator's page" : "Watch"), {
        href,
        target: "operator",
      });
    return [
      createElement("p", "", `Now: ${called.names.join(" against ")}`),
      buttonRow(
        link,
        button("Stop, and don't count it", () => callApi("/stop", {}), "danger"),
      ),
    ];
  }
  const next = finals && finals.venue !== "sim" && describeNextMatch(finals);
  const cancel = () =>
    confirm("Call the finals off? Their results will no longer count.") &&
    callApi("/finals/cancel", {});
  return [
    outcome && createElement("p", "outcome", outcome),
    buttonRow(
      next ? button(`Call ${next}`, () => callApi("/finals/call", {}), "main") : null,
      finals && button("Call the finals off", cancel),
    ),
  ];
}

/**
 * Updates the page's section "Finals and the arena".
 * @type {(contest: import("./api.js").Contest, overview: FinalsAndArena) => void}
 */
export function showFinalsAndArena(contest, overview) {
  const { finals_matches, practice } = overview;
  const finals = contest.finals ?? preview;
  const underplayed = overview.standings
    .filter(({ wins, draws, losses, left }) => left > wins + draws + losses)
    .map((row) => row.name);
  rankingWarning =
    underplayed.length > 0
      ? ` These teams have played under half of their matches, and may be misplaced: ${underplayed.join(", ")}.`
      : "";
  element("plan").hidden = contest.finals !== null;
  redrawIfChanged(
    element("stage"),
    [contest.called, contest.finals, overview.operators_token, overview.outcome],
    () => currentMatchControls(contest, overview),
  );
  const caveat =
    !contest.finals &&
    createElement("p", "aside", `A preview: the finals haven't begun.${rankingWarning}`);
  redrawIfChanged(element("finals"), [finals, caveat && rankingWarning], () =>
    finals ? [caveat, ...drawFinals(finals, (id) => runUserAction(() => openReplay(id)))] : [],
  );
  redrawIfChanged(element("finals-matches"), finals_matches, () => [
    matchTable([...finals_matches].reverse(), rulingButtons),
  ]);
  const queueButtons = (/** @type {Match} */ { id }) => [
    button("Call", () => callApi(`/matches/${id}/call`, {})),
    button("Remove", () => callApi(`/matches/${id}/cancel`, {})),
  ];
  redrawIfChanged(element("practice"), practice, () => [
    practice.length > 0 && createElement("h3", "", "The queue for practice"),
    matchTable(practice, queueButtons),
  ]);
}

onSubmit(element("plan"), async (pressed) => {
  const [top, format, venue, unfinished] = ["top", "format", "venue", "unfinished"].map((name) =>
    formField(element("plan"), name),
  );
  const options = {
    top: top.valueAsNumber,
    format: format.value,
    venue: venue.value,
    unfinished: unfinished.checked,
  };
  if (pressed === "preview") preview = await callApi("/finals/preview", options);
  else if (
    confirm(`Begin the finals? That closes the contest, and lifts the freeze.${rankingWarning}`)
  ) {
    preview = await callApi("/finals", options).then(() => null);
  }
});
