// The dialog that shows one match: its number, seed and statistics, and how to repeat it at home.

import { callApi, fetchFile } from "./api.js";
import { button, buttonRow, createElement, saveFile } from "./dom.js";
import { statisticsTable } from "./statistics.js";

/** @typedef {import("./matches.js").Match} Match */
/**
 * @typedef {object} RepeatInstructions
 * @property {string} command
 * @property {{ name: string, route: string }[]} files The files that the command names.
 * @property {string[]} differences Why the command may play another match.
 */

const KIND_TITLES = {
  ladder: "Ladder",
  final: "Finals",
  challenge: "Challenge",
  practice: "Practice",
};

const dialog = Object.assign(createElement("dialog", ""), {
  id: "match-details",
  ariaLabel: "A match's details",
});
document.body.append(dialog);

/**
 * Draws a command, which wraps between its words and never at a flag's dash.
 * @param {string} text
 */
function command(text) {
  const words = text.split(" ").flatMap((word) => [" ", createElement("span", "", word)]);
  return createElement("pre", "command", ...words.slice(1));
}

/** @type {(repeat: RepeatInstructions, digest: string) => import("./dom.js").Child[]} */
function repeatSteps({ command: sim, files, differences }, digest) {
  const downloads = files.map(({ name, route }) =>
    button(name, async () => saveFile(await fetchFile(route), name)),
  );
  const needsLinux = files.some(({ name }) => name.endsWith(".bot"));
  const hasZip = files.some(({ name }) => name.endsWith(".zip"));
  const steps = [
    [
      "Take the contest's rules, with the token on your card.",
      command(`botfield contest join --server ${location.origin} --token TOKEN`),
    ],
    downloads.length > 0 && [
      "Save the strategies as they played.",
      hasZip && " Unpack a .zip file into a folder of its name.",
      needsLinux && " A .bot file plays only on Linux.",
      buttonRow(...downloads),
    ],
    [
      differences.length > 0
        ? "Play it in that folder. Add --watch to see it."
        : `Play it in that folder. Its digest will be ${digest}. Add --watch to see it.`,
      command(sim),
    ],
  ];
  return [
    createElement("h3", "", "Repeat it on your own computer"),
    ...differences.map((difference) => createElement("p", "notice warning", difference)),
    createElement("ol", "steps", ...steps.map((step) => step && createElement("li", "", ...step))),
  ];
}

/**
 * Fetches a match and opens the dialog. `outcome` says how it ended, and `actions` gives its buttons.
 * @type {(id: number, outcome: (match: Match) => Node, actions: (match: Match) => import("./dom.js").Child[]) => Promise<void>}
 */
export async function openMatchDetails(id, outcome, actions) {
  /** @type {Match & { repeat?: RepeatInstructions | null }} */
  const match = await callApi(`/matches/${id}`);
  const { kind, seed, report, repeat } = match;
  const facts = [KIND_TITLES[kind], `seed ${seed}`, report && `${report.seconds.toFixed(1)} s`];
  const content = createElement(
    "div",
    "",
    createElement(
      "h2",
      "",
      `Match ${id} `,
      createElement("small", "", facts.filter(Boolean).join(" · ")),
    ),
    outcome(match),
    buttonRow(
      ...actions(match),
      button("Close", () => dialog.close()),
    ),
    report && statisticsTable(report.teams, match.names, match.colours),
    ...(repeat && report ? repeatSteps(repeat, report.digest) : []),
  );
  dialog.replaceChildren(...content.childNodes);
  dialog.showModal();
}
