// The organiser's list of teams, and what can be done to each.

import { element } from "../page.js";
import { ask } from "./api.js";
import { button, buttons, field, make, onSubmit, redraw, save, table } from "./dom.js";
import { matchList } from "./matches.js";
import { rulings } from "./running.js";
import { standings } from "./standings.js";

/** @typedef {import("./standings.js").Row} Row */
/** @typedef {{ id: number, name: string }} Removed */

/** @type {Row | null} */
let inspected = null;
/** The finals were drawn from the ladder, so it can't be changed under them. */
let isInFinals = false;

const dialog = (/** @type {string} */ id) => /** @type {HTMLDialogElement} */ (element(id));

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
  redraw(dialog("behind"), [name, matches, isInFinals], () => [make("h2", "name", name), make("div", "scroll", matchList(matches, isInFinals ? () => [] : rulings)), buttons(close)]);
}

/** @type {(id: number, name: string) => HTMLElement} */
const renaming = (id, name) =>
  button("Rename", () => {
    const typed = prompt(`A new name for ${name}`, name);
    return typed !== null && ask(`/teams/${id}/rename`, { name: typed });
  });

/** @param {Row} row */
function teamActions(row) {
  const inspect = () => {
    inspected = row;
    dialog("behind").showModal();
    return showInspected();
  };
  const reissue = async () => confirm(`Give ${row.name} a new token? The old one stops working.`) && showCard(await ask(`/teams/${row.team}/token`, {}));
  const remove = () => confirm(`Take ${row.name} out of the contest? You can restore it with all that it has.`) && ask(`/teams/${row.team}/remove`, {});
  return buttons(row.rank !== null && button("Matches", inspect), button("New token", reissue), renaming(row.team, row.name), !isInFinals && button("Remove", remove));
}

/** @type {(rows: Row[], removed: Removed[], hasFinals: boolean) => Promise<void>} */
export async function showTeams(rows, removed, hasFinals) {
  isInFinals = hasFinals;
  redraw(element("standings"), [rows, isInFinals], () => [standings(rows, null, teamActions)]);
  const line = (/** @type {Removed} */ { id, name }) => ({
    cells: [make("span", "name", name), buttons(renaming(id, name), !isInFinals && button("Restore", () => ask(`/teams/${id}/restore`, {})))],
  });
  redraw(element("removed"), [removed, isInFinals], () => [table(["Removed", ""], removed.map(line))]);
  await showInspected();
}

onSubmit(element("late"), async () => {
  const input = field(element("late"), "team");
  showCard(await ask("/teams", { name: input.value }));
  input.value = "";
});
