// The organiser's list of teams, with buttons to add, inspect, rename, remove and restore them.

import { element, setText } from "../page.js";
import { callApi } from "./api.js";
import {
  button,
  buttonRow,
  createElement,
  formField,
  onSubmit,
  redrawIfChanged,
  saveFile,
  table,
} from "./dom.js";
import { matchTable } from "./matches.js";
import { rulingButtons } from "./finals-controls.js";
import { standingsTable } from "./standings.js";

/** @typedef {import("./standings.js").StandingsRow} StandingsRow */
/** @typedef {{ id: number, name: string }} RemovedTeam */

/**
 * The team whose ladder matches were last opened in the dialog.
 * @type {StandingsRow | null}
 */
let inspectedTeam = null;
/** The finals are seeded from the ladder, so it can't be changed once they have begun. */
let isInFinals = false;

const dialog = (/** @type {string} */ id) => /** @type {HTMLDialogElement} */ (element(id));

/**
 * Shows a newly issued token, and offers its printable card.
 * @param {{ name: string, token: string, card: string }} issued
 */
function showCard({ name, token, card }) {
  const saveCard = button(
    "Save the card to print",
    () => saveFile(new Blob([card], { type: "text/html" }), "card.html"),
    "main",
  );
  const parts = [
    createElement("h2", "name", name),
    createElement("p", "token", token),
    createElement("p", "aside", "This token is shown only now."),
  ];
  dialog("card").replaceChildren(
    ...parts,
    buttonRow(
      saveCard,
      button("Close", () => dialog("card").close()),
    ),
  );
  dialog("card").showModal();
}

async function showInspectedMatches() {
  if (!inspectedTeam || !dialog("behind").open) return;
  const { name } = inspectedTeam;
  const { matches } = await callApi(`/teams/${inspectedTeam.team}/ladder`);
  setText(element("inspected"), name);
  redrawIfChanged(element("inspected-matches"), [matches, isInFinals], () => [
    matchTable(matches, isInFinals ? () => [] : rulingButtons),
  ]);
}

/** @type {(id: number, name: string) => HTMLElement} */
const renameButton = (id, name) =>
  button("Rename", () => {
    const typed = prompt(`A new name for ${name}`, name);
    return typed !== null && callApi(`/teams/${id}/rename`, { name: typed });
  });

/** @param {StandingsRow} row */
function teamActions(row) {
  const inspect = () => {
    inspectedTeam = row;
    dialog("behind").showModal();
    return showInspectedMatches();
  };
  const reissue = async () =>
    confirm(`Give ${row.name} a new token? The old one stops working.`) &&
    showCard(await callApi(`/teams/${row.team}/token`, {}));
  const remove = () =>
    confirm(`Take ${row.name} out of the contest? You can restore it with all that it has.`) &&
    callApi(`/teams/${row.team}/remove`, {});
  return buttonRow(
    row.rank !== null && button("Matches", inspect),
    button("New token", reissue),
    renameButton(row.team, row.name),
    !isInFinals && button("Remove", remove),
  );
}

/**
 * Updates the tables of active and removed teams.
 * @type {(rows: StandingsRow[], removed: RemovedTeam[], hasFinals: boolean) => Promise<void>}
 */
export async function showTeams(rows, removed, hasFinals) {
  isInFinals = hasFinals;
  redrawIfChanged(element("standings"), [rows, isInFinals], () => [
    standingsTable(rows, null, teamActions),
  ]);
  const toRow = (/** @type {RemovedTeam} */ { id, name }) => ({
    key: id,
    cells: [
      createElement("span", "name", name),
      buttonRow(
        renameButton(id, name),
        !isInFinals && button("Restore", () => callApi(`/teams/${id}/restore`, {})),
      ),
    ],
  });
  redrawIfChanged(element("removed"), [removed, isInFinals], () => [
    table(["Removed", ""], removed.map(toRow)),
  ]);
  await showInspectedMatches();
}

onSubmit(element("late"), async () => {
  const input = formField(element("late"), "team");
  showCard(await callApi("/teams", { name: input.value }));
  input.value = "";
});
