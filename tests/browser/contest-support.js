// Helpers for the tests of a contest's pages: a real contest, and made-up ones of any size.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { newFolder, runForJson, startBotfield } from "./support.js";

export const IDLE_STRATEGY = "def move(world):\n    pass\n";

/** Creates and serves a contest of short matches, by default between the teams "a" and "b". */
export const startContest = (t, ...flags) =>
  startContestWithRules(t, "duration: 4\nlimits: { start: 600, any_move: 600 }", ...flags);

/** Does the same as `startContest`, with the game's settings as YAML. */
export async function startContestWithRules(t, settings, ...flags) {
  const folder = newFolder();
  writeFileSync(join(folder, "rules.yaml"), settings);
  const teams = flags.includes("--teams") ? [] : ["--teams", "a,b"];
  const rules = ["--config", "rules.yaml", "--matches", "2"];
  const created = runForJson(folder, "contest", "init", "cup", ...teams, ...rules, ...flags);
  const serve = (listen) =>
    startBotfield(
      t,
      ["contest", "serve", "cup", "--match-port", "0"],
      {},
      { folder, listen, urlPrefix: "Hall: " },
    );
  const server = await serve("127.0.0.1:0");
  const url = server.url.replace(/hall$/, "");
  const tokens = created.teams.map((team) => team.token);
  const asTeam = (team, ...args) =>
    runForJson(folder, "contest", ...args, "--server", url, "--token", tokens[team]);
  const submit = (team, source) => {
    server.write("entry.py", source);
    assert.equal(asTeam(team, "submit", "entry.py").status, "ok");
  };
  /** Calls one of the organiser's routes, as a POST if there is a body, and returns its text. */
  const asOrganiser = async (path, body) => {
    const response = await fetch(`${url}api/organiser${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${created.organiser_token}` },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text;
  };
  return {
    url,
    tokens,
    asTeam,
    asOrganiser,
    submit,
    organiserUrl: `${url}organiser#${created.organiser_token}`,
    folder,
    server,
    restart: () => serve(new URL(url).host),
  };
}

const NAMES = [
  "The Most Honourable Wombats of Wimbledon",
  "Otters",
  "Donaudampfschifffahrtsroboterwettbewerbe",
  "Équipe Blé noir",
];

/** Returns a team's name. Every other one has 40 letters, which is the most that it may. */
const nameOf = (index) =>
  index < NAMES.length ? NAMES[index] : `${index} ${NAMES[index % NAMES.length]}`.slice(0, 40);

const colourOf = (index) => (index % 2 ? [86, 180, 233, 255] : [230, 159, 0, 255]);

/** Makes up the standings of `count` teams. */
export const madeUpStandings = (count) =>
  Array.from({ length: count }, (_, index) => ({
    rank: index + 1,
    team: index + 1,
    name: nameOf(index),
    colour: colourOf(index),
    rating: 1900 - 17 * index,
    wins: 4 * (count - index - 1),
    draws: 0,
    losses: 4 * index,
  }));

/**
 * Makes up finals of `count` teams, in which the first `played` pairings are decided and the next
 * has had one match. The better team wins each.
 */
export function madeUpFinals(format, count, played) {
  const places = [...Array(count).keys()];
  const due = [];
  let toPlay = 2 * played + 1;
  const pairing = (first, second) => {
    const tie = { entrants: [first, second], is_bye: false, legs: [null, null], winner: null };
    if (second >= count) return { ...tie, entrants: [first, null], is_bye: true, winner: first };
    if (first === null || second === null) return tie;
    const entrants = [first, second].sort((a, b) => a - b);
    const legs = [entrants, entrants.toReversed()].map((seats, leg) => {
      if (toPlay-- > 0) return { id: 1, winner: 0, scores: [100, 35], is_overruled: leg === 1 };
      due.push(seats);
      return null;
    });
    return {
      ...tie,
      entrants,
      legs,
      winner: legs[1] && format === "knockout" ? entrants[0] : null,
    };
  };
  const pairUp = (order) =>
    order.flatMap((first, index) => (index % 2 ? [] : [pairing(first, order[index + 1])]));
  let order = [0];
  while (order.length < count) order = order.flatMap((at) => [at, 2 * order.length - 1 - at]);
  const rounds = [pairUp(format === "knockout" ? order : [...Array(count + (count % 2)).keys()])];
  while (format === "knockout" && rounds.at(-1).length > 1) {
    rounds.push(pairUp(rounds.at(-1).map(({ winner }) => winner)));
  }
  return {
    format,
    venue: "show",
    entrants: places.map((at) => ({ name: nameOf(at), team: at + 1, submission: at + 1 })),
    colours: places.map(colourOf),
    rounds,
    table: places.map((at) => ({
      entrant: at,
      points: count - at,
      score_difference: 90 - 30 * at,
    })),
    champion: due.length > 0 ? null : 0,
    due,
    due_colours: due.map((seats) => seats.map(colourOf)),
    rematches: [],
  };
}
