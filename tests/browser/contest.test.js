import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { openPage, screenshot, shows, startMatch } from "./support.js";

const NAME = "<img src=x onerror=alert(1)>";
const RULES = "duration: 3\nrobot: { health: 10 }\nobstacles: { count: 0 }\nlimits: { start: 600, any_move: 600 }";
const SCREEN = { viewport: { width: 1920, height: 1080 } };
const refused = (status) => `Failed to load resource: the server responded with a status of ${status}`;
const starter = (extension) => readFileSync(new URL(`../../resources/strategies/starter.${extension}`, import.meta.url), "utf8");

test("a contest runs from init to a champion, in three languages, with its final on the rig", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "botfield-"));
  const run = async (...args) => JSON.parse((await promisify(execFile)(process.env.BOTFIELD, [...args, "--json"], { cwd: folder, env: { ...process.env, BOTFIELD_CACHE: folder } })).stdout);
  writeFileSync(join(folder, "rules.yaml"), RULES);
  const { organiser_token, teams } = await run("contest", "init", "cup", "--teams", `${NAME},=1+1`, "--name", "Winter cup", "--config", "rules.yaml", "--closes", "+1h");
  const files = { "a.cpp": starter("cpp"), "a.rs": starter("rs").replace("world.fire(me);", "") };
  const { url: hallUrl } = await startMatch(t, ["contest", "serve", "cup", "--virtual", "--match-port", "0"], files, { folder, first: "Hall: " });
  const url = hallUrl.replace(/hall$/, "");
  const submit = async (file, token) => assert.equal((await run("contest", "submit", file, "--server", url, "--token", token)).status, "ok");

  const team = await openPage(t, url, { ...SCREEN, expectedProblems: [refused("403 (Forbidden)")] });
  const signIn = async (token) => {
    await team.fill("#entry input", token);
    await team.keyboard.press("Enter");
  };
  await signIn("0000");
  await shows(team, "#alert", "this is not a team's token");
  await signIn(teams[0].token.toLowerCase());
  await shows(team, "#mode", NAME);
  const upload = async (text) => {
    await team.setInputFiles("#submit input", { name: "mine.py", mimeType: "text/plain", buffer: Buffer.from(text) });
    await team.click("#submit button");
  };
  await upload("def move(world) <b>");
  await shows(team, "#log", "def move(world) <b>");
  await upload("def move(world):\n    print('<i>ours')\n");
  await shows(team, "#submissions .own", "counts");

  const organiser = await openPage(t, `${url}organiser#${organiser_token}`, SCREEN);
  organiser.on("dialog", (dialog) => dialog.accept());
  await organiser.fill("#late input", "Late");
  await organiser.click("#late button");
  const lateToken = await organiser.textContent("#card .token");
  await organiser.click("#card >> text=Close");
  await Promise.all([submit("a.cpp", teams[1].token), submit("a.rs", lateToken)]);
  await organiser.click("text=Extend by 15 minutes");
  await shows(team, "#clock", /^1:1\d:\d\d left/);

  await team.selectOption("#challenge select", { label: "=1+1" });
  await team.click("text=In the simulator");
  const watchNewest = async () => {
    const [replay] = await Promise.all([team.waitForEvent("popup"), team.click("#matches >> text=Watch")]);
    await shows(replay, "#log", "<i>ours");
    await replay.close();
  };
  await watchNewest();
  await team.click("text=Queue for the arena");
  await shows(team, "#place", "number 1 in the queue");
  await shows(organiser, "#waiting", "Submissions waiting: 0. Challenges: 0. Ladder matches: 0.");
  await organiser.click("#practice >> text=Call");
  await team.locator("#matches >> text=Watch").nth(1).waitFor();
  await watchNewest();

  const hall = await openPage(t, hallUrl, SCREEN);
  await shows(hall, "#ranks li:first-child", "=1+1");
  assert.equal(await team.locator("#standings button").count(), 0);
  await organiser.check("#times [name=share_rivals]");
  await organiser.click("#times button");
  await team.locator("#standings >> text=Download").nth(1).waitFor();
  assert.equal(await team.locator("#standings .own button").count(), 0, "a Python strategy is not offered");
  await team.click("#behind summary");
  await team.locator("#ladder >> text=Make a replay").nth(7).waitFor();
  await screenshot(team, "contest-team");

  await organiser.fill("#plan [name=top]", "2");
  await organiser.selectOption("#plan [name=venue]", "arena");
  await organiser.click("text=Preview");
  await shows(organiser, "#finals h2", "2 matches left: 3 minutes at most");
  await organiser.click("text=Begin the finals");
  const call = () => organiser.click("#stage .main");
  await call();
  await hall.frameLocator("iframe").locator("#teams .name", { hasText: "=1+1" }).waitFor();
  assert.match(await organiser.getAttribute("#stage a", "href"), /\/operator#\w+$/);
  await organiser.click("#finals-matches >> text=Play again");
  await shows(organiser, "#finals-matches", "spoiled");
  for (const played of [0, 1]) {
    await call();
    await organiser.locator("#finals-matches >> text=Overrule").nth(played).waitFor();
  }
  const exported = async () => (await fetch(`${url}api/organiser/export/results.json`, { headers: { authorization: `Bearer ${organiser_token}` } })).json();
  const finals = (await exported()).matches.filter((match) => match.kind === "final");
  assert.deepEqual(finals.map(({ state, names }) => [state, names.indexOf("=1+1")]), [["spoiled", 0], ["played", 0], ["played", 1]]);
  await shows(hall, ".champion", (await exported()).champion);
  await screenshot(hall, "contest-hall");

  await organiser.click("#finals-matches >> text=Overrule");
  await organiser.selectOption("#ruling select", { label: "a draw" });
  await organiser.fill("#ruling input", "<u>A foot was on the field");
  await organiser.click("#ruling .main");
  await shows(organiser, "#finals-matches", "Overruled: <u>A foot was on the field");
  await screenshot(organiser, "contest-organiser");
  const [download] = await Promise.all([organiser.waitForEvent("download"), organiser.click("text=standings.csv")]);
  assert.match(readFileSync(await download.path(), "utf8"), /\n\d,'=1\+1,1,/);
  for (const page of [team, organiser, hall]) assert.equal(await page.locator("img, u, i").count(), 0);
});
