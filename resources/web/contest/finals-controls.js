// The organiser's controls for the finals, the arena's practice queue, and disputed results.

import { element, setText } from "../page.js";
import { callApi } from "./api.js";
import { drawFinals, drawVersus } from "./bracket.js";
import {
  button,
  buttonRow,
  createElement,
  formField,
  onSubmit,
  redrawIfChanged,
  runUserAction,
  teamName,
} from "./dom.js";
import { introduceCalledMatch, introduceFinal } from "./finals.js";
import { matchTable, showMatch } from "./matches.js";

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
 * @type {import("./finals.js").Finals | null}
 */
let preview = null;
/**
 * A warning that names the teams whose ranks rest on few matches. It is empty if there are none.
 */
let rankingWarning = "";

/** @param {Match} match */
function openOverruleDialog({ id, names, colours, winner }) {
  const dialog = /** @type {HTMLDialogElement} */ (element("ruling"));
  const form = /** @type {HTMLFormElement} */ (dialog.children[0]);
  const reason = formField(dialog, "reason");
  const choice = (/** @type {number | null} */ seat) =>
    createElement(
      "label",
      "",
      Object.assign(createElement("input", ""), {
        type: "radio",
        name: "winner",
        value: String(seat),
        checked: seat === winner,
      }),
      ...(seat === null ? [" a draw"] : [" a win for ", teamName(names[seat], colours[seat])]),
    );
  setText(form.children[0], `Overrule match ${id}`);
  element("outcomes").replaceChildren(...[0, 1, null].map(choice));
  onSubmit(form, async () => {
    await callApi(`/matches/${id}/overrule`, {
      winner: JSON.parse(String(new FormData(form).get("winner"))),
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

/** @type {(when: string, match: import("./finals.js").Introduction | null) => HTMLElement[]} */
function announce(when, match) {
  if (!match) return [];
  const badge = createElement("span", "badge live", when);
  return [createElement("h3", "", badge, match.title), drawVersus(match)];
}

/**
 * Builds the controls that stop the match in progress, or that start the next one.
 * @type {(contest: import("./api.js").Contest, overview: FinalsAndArena) => import("./dom.js").Child[]}
 */
function currentMatchControls(contest, { operators_token, outcome }) {
  const { called, finals } = contest;
  if (called) {
    const href = `http://${location.hostname}:${called.port}/${operators_token ? `operator#${operators_token}` : ""}`;
    const link =
      called.port !== null &&
      Object.assign(
        createElement("a", "button", operators_token ? "The operator's page" : "Watch"),
        {
          href,
          target: "operator",
        },
      );
    return [
      ...announce("Now", introduceCalledMatch(contest)),
      buttonRow(
        link,
        button("Stop, and don't count it", () => callApi("/stop", {}), "danger"),
      ),
    ];
  }
  const next = finals && finals.venue !== "sim" ? introduceFinal(finals, finals.due[0]) : null;
  const cancel = () =>
    confirm("Call the finals off? Their results will no longer count.") &&
    callApi("/finals/cancel", {});
  return [
    outcome && createElement("p", "outcome", outcome),
    ...announce("Next", next),
    buttonRow(
      next ? button("Call this match", () => callApi("/finals/call", {}), "main") : null,
      finals && button("Call the finals off", cancel, "quiet"),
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
    finals ? [caveat, ...drawFinals(finals, (id) => runUserAction(() => showMatch(id)))] : [],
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
