// Benchmarks the editor's runs on a contest's server, with the sandbox on and the duel's default
// rules: one in Chromium, and then those of 50 teams. `./dev bench editor` runs it.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { newFolder, openPage, runForJson, startBotfield } from "../tests/browser/support.js";

const TEAMS = 50;
const MINUTES = 4;
const ROUNDS = 7;
const MAX_ALONE_SECONDS = 2;
const MAX_CROWDED_SECONDS = 10;
const RIVALS = ["idle", "random", "naive", "hunter", "dodger", "ambusher", "scavenger", "veteran"];

const cleanUps = [];
/** Stands in for a test, whose end the helpers need to know. */
const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
const folder = newFolder();
const names = Array.from({ length: TEAMS }, (_, index) => `team${index}`);
const { teams } = runForJson(folder, "contest", "init", "cup", "--teams", names.join(","));
const server = await startBotfield(
  scope,
  ["contest", "serve", "cup", "--match-port", "0"],
  {},
  { folder, urlPrefix: "Hall: " },
);
const url = server.url.replace(/\/hall$/, "");

async function request(token, path, body) {
  const headers = { authorization: `Bearer ${token}` };
  const post = { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
  const response = await fetch(url + path, { headers, ...(body ? post : {}) });
  assert.ok(response.ok, `${path}: ${response.status}`);
  return response.json();
}

async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

function report(what, value, limit) {
  const isMet = value <= limit;
  console.log(
    `${what}: ${value.toFixed(2)} s, the limit: ${limit} s. Ratio ${(value / limit).toFixed(2)}: ${isMet ? "met" : "MISSED"}`,
  );
  if (!isMet) process.exitCode = 1;
}

/** Times a click on Run until the replay shows its first picture, beside `sim` of the same match. */
async function runAlone() {
  const page = await openPage(scope, `${url}/#${teams[0].token}`);
  runForJson(folder, "new", "python");
  const [inPage, bySim] = [[], []];
  for (let seed = 1; seed <= ROUNDS; seed++) {
    await page.fill("#run [name=seed]", String(seed));
    inPage.push(
      await page.evaluate(async () => {
        const frame = () => document.querySelector("#match-view iframe");
        const [earlier, began] = [frame(), performance.now()];
        document.querySelector("#run button").click();
        while (frame() === earlier || !frame()?.contentDocument?.querySelector("#teams li")) {
          await new Promise(requestAnimationFrame);
        }
        return (performance.now() - began) / 1000;
      }),
    );
    // A student's browser has a computer of its own, so the replay mustn't go on taking a core.
    await page.evaluate(() => document.querySelector("#match-view iframe").remove());
    bySim.push(
      await seconds(() =>
        runForJson(folder, "sim", "mine.py", "idle", "--seed", String(seed), "--replay", "a.mcap"),
      ),
    );
  }
  await page.goto("data:,");
  report(`The slowest of ${ROUNDS} runs, until it shows`, Math.max(...inPage), MAX_ALONE_SECONDS);
  const [run, sim] = [inPage, bySim].map((times) => percentile(times, 0.5));
  console.log(
    `The median: ${run.toFixed(2)} s, \`sim --replay\`: ${sim.toFixed(2)} s. Ratio ${(run / sim).toFixed(2)}`,
  );
}

/** Makes a page's requests for one run, up to the replay's first ticks. */
async function run(token, source, number) {
  const { revision } = await request(token, "/api/team/drafts/mine.py");
  await request(token, "/api/team/drafts/mine.py", { base: revision, source, label: "run" });
  const rival = RIVALS[number % RIVALS.length];
  const { id } = await request(token, "/api/team/runs", {
    file: "mine.py",
    source,
    rival,
    seed: number,
  });
  let result;
  for (let polls = 0; result?.state !== "done"; polls++) {
    await sleep(polls < 50 ? 80 : 500);
    result = await request(token, `/api/team/runs/${id}`);
    assert.notEqual(result.state, "failed", result.error);
  }
  assert.equal(result.report.teams[0].verdict, "ok");
  const replay = await request(token, `${result.url}replay`);
  await request(token, `${result.url}blocks/${replay.id}/0`);
}

/** Has each team run once in every minute, at a random moment, while the ladder takes all spare time. */
async function runInCrowd() {
  const { source } = await request(teams[0].token, "/api/team/drafts/mine.py");
  await Promise.all(teams.map(({ token }) => request(token, "/api/team/submit/mine.py", source)));
  while ((await request("", "/api/contest")).standings.some((row) => !row.submission))
    await sleep(500);
  let isOver = false;
  const pages = teams.map(async ({ token }, index) => {
    for (await sleep(20 * index); !isOver; await sleep(1000)) {
      for (const path of ["contest", "team", "team/editor"]) await request(token, `/api/${path}`);
    }
  });
  // The Park-Miller generator makes the moments the same in every run of the benchmark.
  let random = 12345;
  const waits = await Promise.all(
    teams.map(async ({ token }, team) => {
      const moments = Array.from(
        { length: MINUTES },
        (_, minute) => minute + (random = (random * 48271) % 2147483647) / 2147483647,
      );
      const [began, times] = [performance.now(), []];
      for (const [minute, moment] of moments.entries()) {
        await sleep(Math.max(0, began + moment * 60_000 - performance.now()));
        times.push(
          await seconds(() => run(token, `${source}# ${minute}\n`, minute * TEAMS + team)),
        );
      }
      return times;
    }),
  );
  report(
    `${TEAMS} teams' ${waits.flat().length} runs, at the 95th percentile`,
    percentile(waits.flat(), 0.95),
    MAX_CROWDED_SECONDS,
  );
  const { matches_left } = await request("", "/api/contest");
  console.log(
    `The median: ${percentile(waits.flat(), 0.5).toFixed(2)} s. The ladder still had ${matches_left} matches to play.`,
  );
  const atOnce = await seconds(() =>
    Promise.all(teams.map(({ token }, team) => run(token, source, team))),
  );
  console.log(`When all press Run at once, the last waits ${atOnce.toFixed(1)} s.`);
  isOver = true;
  await Promise.all(pages);
}

try {
  await runAlone();
  await runInCrowd();
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
