// The table of a match's statistics, in the editor and in a match's details.

import { table, teamName } from "./dom.js";

/** @typedef {{ score: number, verdict: string, stats: Record<string, number>, cpu_ms?: number }} TeamResult */

/** The usual statistics, in the order in which they are shown. A referee's own follow them. */
const LABELS = new Map([
  ["shots", "Shots"],
  ["hits", "Hits"],
  ["damage", "Damage"],
  ["cover_seconds", "Seconds in cover"],
]);

/** @type {(teams: TeamResult[], names: string[], colours: import("../painter.js").Colour[]) => import("./dom.js").Child} */
export function statisticsTable(teams, names, colours) {
  const values = teams.map(({ stats }) => new Map(Object.entries(stats)));
  const keys = new Set([...LABELS.keys(), ...values.flatMap((stats) => [...stats.keys()])]);
  const label = (/** @type {string} */ key) =>
    LABELS.get(key) ?? key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
  const rows = [
    ["Score", ...teams.map(({ score }) => score)],
    ...[...keys].map((key) => [label(key), ...values.map((stats) => stats.get(key) ?? "")]),
    [
      "CPU a move",
      ...teams.map(({ cpu_ms }) => (cpu_ms === undefined ? "" : `${cpu_ms.toFixed(2)} ms`)),
    ],
    ["Verdict", ...teams.map(({ verdict }) => verdict)],
  ];
  return table(
    ["", ...names.map((name, seat) => teamName(name, colours[seat]))],
    rows
      .filter((cells) => cells.slice(1).join("") !== "")
      .map((cells) => ({ cells: cells.map(String) })),
  );
}
