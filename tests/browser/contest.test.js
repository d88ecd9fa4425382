// Plays a whole contest through the team's, the organiser's and the hall's pages.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { assertAccessible } from "./accessibility.js";
import { openPage, screenshot, startBotfield, waitForText } from "./support.js";

/** The pages must show this team name as text, and never as markup. */
const HTML_NAME = "<img src=x onerror=alert(1)>";
const RULES =
  "duration: 3\nrobot: { health: 10 }\nobstacles: { count: 0 }\nzone: { period: 0 }\nlimits: { start: 600, any_move: 600 }";
const SCREEN = { viewport: { width: 1920, height: 1080 } };
const httpErrorMessage = (status) =>
  `Failed to load resource: the server responded with a status of ${status}`;
const starterSource = (extension) =>
  readFileSync(new URL(`../../resources/strategies/starter.${extension}`, import.meta.url), "utf8");

test("a contest runs from init to a champion, in three languages, with its final on the rig", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "botfield-"));
  const run = async (...args) =>
    JSON.parse(
      (
        await promisify(execFile)(process.env.BOTFIELD, [...args, "--json"], {
          cwd: folder,
          env: { ...process.env, BOTFIELD_CACHE: folder },
        })
      ).stdout,
    );
  writeFileSync(join(folder, "rules.yaml"), RULES);
  const { organiser_token, teams } = await run(
    "contest",
    "init",
    "cup",
    "--teams",
    `${HTML_NAME},=1+1`,
    "--name",
    "Winter cup",
    "--config",
    "rules.yaml",
    "--closes",
    "+1h",
  );
  const files = {
    "a.cpp": starterSource("cpp"),
    "a.rs": starterSource("rs").replace("world.start_charging(me);", ""),
  };
  const { url: hallUrl } = await startBotfield(
    t,
    ["contest", "serve", "cup", "--virtual", "--match-port", "0"],
    files,
    { folder, urlPrefix: "Hall: " },
  );
  const url = hallUrl.replace(/hall$/, "");
  const submit = async (file, token) =>
    assert.equal(
      (await run("contest", "submit", file, "--server", url, "--token", token)).status,
      "ok",
    );

  // One team signs in and submits through its page.
  const teamPage = await openPage(t, url, {
    ...SCREEN,
    expectedProblems: [httpErrorMessage("403 (Forbidden)")],
  });
  const signIn = async (token) => {
    await teamPage.fill("#entry input", token);
    await teamPage.keyboard.press("Enter");
  };
  await signIn("0000");
  await waitForText(teamPage, "#alert", "this is not a team's token");
  await signIn(teams[0].token.toLowerCase());
  await waitForText(teamPage, "#mode", HTML_NAME);
  const upload = async (text) => {
    await teamPage.setInputFiles("#submit [name=file]", {
      name: "mine.py",
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    });
    await teamPage.click("#submit button");
  };
  await upload("def move(world) <b>");
  await waitForText(teamPage, "#log", "def move(world) <b>");
  await upload("def move(world):\n    print('<i>ours')\n");
  await waitForText(teamPage, "#submissions .own", "counts");

  // The organiser adds a late team, and the other two teams submit from the command line.
  const organiserPage = await openPage(t, `${url}organiser#${organiser_token}`, SCREEN);
  organiserPage.on("dialog", (dialog) => dialog.accept());
  await organiserPage.fill("#late input", "Late");
  await organiserPage.click("#late button");
  const lateToken = await organiserPage.textContent("#card .token");
  await organiserPage.click("#card >> text=Close");
  await Promise.all([submit("a.cpp", teams[1].token), submit("a.rs", lateToken)]);
  await organiserPage.click("text=Extend by 15 minutes");
  await waitForText(teamPage, "#clock", /^1:1\d:\d\d left/);

  // The team plays a challenge in the simulator, and then one on the arena.
  await teamPage.selectOption("#challenge select", { label: "=1+1" });
  await teamPage.click("text=In the simulator");
  const watchNewest = async () => {
    const [replay] = await Promise.all([
      teamPage.waitForEvent("popup"),
      teamPage.click("#matches >> text=Watch"),
    ]);
    await waitForText(replay, "#log", "<i>ours");
    await replay.close();
  };
  await watchNewest();
  await teamPage.click("text=Queue for the arena");
  await waitForText(teamPage, "#place", "number 1 in the queue");
  await waitForText(
    organiserPage,
    "#waiting",
    "Submissions waiting: 0. Challenges: 0. Ladder matches: 0.",
  );
  await organiserPage.click("#practice >> text=Call");
  await teamPage.locator("#matches >> text=Watch").nth(1).waitFor();
  await watchNewest();

  // The hall shows the ladder, and the organiser lets teams download their rivals' programs.
  const hallPage = await openPage(t, hallUrl, SCREEN);
  await waitForText(hallPage, "#ranks li:first-child", "=1+1");
  assert.equal(await teamPage.locator("#standings button").count(), 0);
  await organiserPage.check("#times [name=share_rivals]");
  await organiserPage.click("#times button");
  await teamPage.locator("#standings >> text=Download").nth(1).waitFor();
  assert.equal(
    await teamPage.locator("#standings .own button").count(),
    0,
    "a Python strategy is not offered",
  );
  await teamPage.click("#behind summary");
  await teamPage.locator("#ladder >> text=Make a replay").nth(7).waitFor();
  await screenshot(teamPage, "contest-team");

  // The top two play the final on the arena, and its first match is played again.
  await organiserPage.fill("#plan [name=top]", "2");
  await organiserPage.selectOption("#plan [name=venue]", "arena");
  await organiserPage.click("text=Preview");
  await waitForText(organiserPage, "#finals h2", "2 matches left: 3 minutes at most");
  await organiserPage.click("text=Begin the finals");
  const startNextMatch = () => organiserPage.click("#stage .main");
  await startNextMatch();
  await hallPage.frameLocator("iframe").locator("#teams .name", { hasText: "=1+1" }).waitFor();
  assert.match(await organiserPage.getAttribute("#stage a", "href"), /\/operator#\w+$/);
  await organiserPage.click("#finals-matches >> text=Play again");
  await waitForText(organiserPage, "#finals-matches", "spoiled");
  for (const played of [0, 1]) {
    await startNextMatch();
    await organiserPage.locator("#finals-matches >> text=Overrule").nth(played).waitFor();
  }
  const fetchResults = async () =>
    (
      await fetch(`${url}api/organiser/export/results.json`, {
        headers: { authorization: `Bearer ${organiser_token}` },
      })
    ).json();
  const finals = (await fetchResults()).matches.filter((match) => match.kind === "final");
  assert.deepEqual(
    finals.map(({ state, names }) => [state, names.indexOf("=1+1")]),
    [
      ["spoiled", 0],
      ["played", 0],
      ["played", 1],
    ],
  );
  await waitForText(hallPage, ".champion", (await fetchResults()).champion);
  await screenshot(hallPage, "contest-hall");

  // The organiser overrules a result and exports the standings.
  await organiserPage.click("#finals-matches >> text=Overrule");
  await organiserPage.getByLabel("a draw").check();
  await assertAccessible(organiserPage);
  await organiserPage.fill("#ruling [name=reason]", "<u>A foot was on the field");
  await organiserPage.click("#ruling .main");
  await waitForText(organiserPage, "#finals-matches", "Overruled: <u>A foot was on the field");
  await screenshot(organiserPage, "contest-organiser");
  const [download] = await Promise.all([
    organiserPage.waitForEvent("download"),
    organiserPage.click("text=standings.csv"),
  ]);
  assert.match(readFileSync(await download.path(), "utf8"), /\n\d,'=1\+1,1,/);
  for (const page of [teamPage, organiserPage, hallPage]) {
    assert.equal(await page.locator("img, u, i").count(), 0);
    await assertAccessible(page);
  }
});
