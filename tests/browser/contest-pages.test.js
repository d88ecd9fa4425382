// Tests the contest's pages when people share a computer, click twice, or lose the network.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { IDLE_STRATEGY, startContest } from "./contest-support.js";
import { newFolder, openPage, runForJson, screenshot, waitForText } from "./support.js";

test("a team that signs in on another's tab finds nothing of theirs", async (t) => {
  const { url, tokens, submit, folder } = await startContest(t);
  submit(0, `print("our secret")\n${IDLE_STRATEGY}`);
  const page = await openPage(t, `${url}#${tokens[0]}`, {
    expectedProblems: [
      "Failed to load resource: the server responded with a status of 403 (Forbidden)",
    ],
  });
  const assertNothingLeaked = async () => {
    await waitForText(page, "#mode", /^b$/);
    assert.doesNotMatch(await page.content(), /our secret|entry\.py/);
  };
  await waitForText(page, "#log", "our secret");
  await page.goto(`${url}#${tokens[1]}`);
  await assertNothingLeaked();

  await page.goto(`${url}#${tokens[0]}`);
  await waitForText(page, "#log", "our secret");
  runForJson(folder, "contest", "token", "cup", "--team", "a");
  await waitForText(page, "#alert", "this is not a team's token");
  await page.fill("#entry input", tokens[1]);
  await page.keyboard.press("Enter");
  await assertNothingLeaked();
});

test("a folder is submitted from the page, without what isn't its source", async (t) => {
  const { url, tokens, folder } = await startContest(t);
  const files = {
    "main.py": "import speed\ndef move(world):\n    pass\n",
    "speed.py": "print('from the second file')\n",
    "venv/huge.py": "#".repeat(5 << 20),
  };
  mkdirSync(join(folder, "bot", "venv"), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, "bot", path), text);
  const page = await openPage(t, `${url}#${tokens[0]}`);
  await page.setInputFiles("#submit [name=folder]", join(folder, "bot"));
  await page.click("#submit button");
  await waitForText(page, "#log", "from the second file");
  await screenshot(page, "contest-folder");
});

test("a submission is sent until it has arrived, and is stored once", async (t) => {
  const { url, tokens, asTeam } = await startContest(t);
  const page = await openPage(t, `${url}#${tokens[0]}`, {
    expectedProblems: ["Failed to load resource: net::ERR_FAILED"],
  });
  let attempts = 0;
  await page.route("**/submit/*", async (route) => {
    attempts += 1;
    // The first request never reaches the server. The second does, but its response is lost.
    if (attempts === 2) await route.fetch();
    await (attempts <= 2 ? route.abort() : route.continue());
  });
  await page.setInputFiles("#submit [name=file]", {
    name: "mine.py",
    mimeType: "text/plain",
    buffer: Buffer.from(IDLE_STRATEGY),
  });
  await page.click("#submit button");
  await waitForText(page, "#unsent", "mine.py hasn't arrived yet");
  await screenshot(page, "contest-unsent");
  await page.locator("#unsent").waitFor({ state: "hidden" });
  await waitForText(page, "#submissions .own", "counts");
  assert.deepEqual([attempts, asTeam(0, "submissions").submissions.length], [3, 1]);

  await page.route("**/submit/*", (route) =>
    route.request().headers().authorization.endsWith(tokens[0]) ? route.abort() : route.continue(),
  );
  await page.setInputFiles("#submit [name=file]", {
    name: "mine.py",
    mimeType: "text/plain",
    buffer: Buffer.from(IDLE_STRATEGY),
  });
  await page.click("#submit button");
  await waitForText(page, "#unsent", "hasn't arrived yet");
  await page.goto(`${url}#${tokens[1]}`);
  await waitForText(page, "#mode", /^b$/);
  assert.deepEqual(asTeam(1, "submissions").submissions, [], "it is never sent as the next team's");
});

test("the team's page says that its entry forfeits, and what a download shows its rivals", async (t) => {
  const { url, tokens, submit } = await startContest(t, "--share-rivals");
  submit(0, "def move(world):\n    assert world.tick < 150, '<b>too late'\n");
  submit(1, IDLE_STRATEGY);
  const page = await openPage(t, `${url}#${tokens[0]}`);
  await waitForText(
    page,
    "#forfeits",
    "Submission 1 counts, and has forfeited 2 of its 2 ladder matches. The last was “crashed” at tick 150",
  );
  await waitForText(page, "#forfeits pre", "<b>too late");
  await waitForText(page, "#shared", "all that it prints and draws");
  await screenshot(page, "contest-forfeits");
  await assertAccessible(page);
  submit(0, IDLE_STRATEGY);
  await page.locator("#forfeits").waitFor({ state: "hidden" });
});

test("the organiser's buttons act once, rename and remove teams, and offer nothing that the finals forbid", async (t) => {
  const { url, tokens, submit, organiserUrl } = await startContest(t, "--closes", "+1h");
  [0, 1].forEach((team) => submit(team, IDLE_STRATEGY));
  const page = await openPage(t, organiserUrl);
  page.on("dialog", (dialog) => dialog.accept(dialog.type() === "prompt" ? "Otters" : undefined));
  const fetchContest = async () => (await fetch(`${url}api/contest`)).json();
  /** Double-clicks as a person does, slowly enough that the server answers between the clicks. */
  const clickTwice = async (target, selector, waitUntilHandled) => {
    await target.locator(selector).hover();
    for (const clickCount of [1, 2]) {
      await target.mouse.down({ clickCount });
      await target.mouse.up({ clickCount });
      await waitUntilHandled();
    }
  };

  const { closes } = await fetchContest();
  await clickTwice(page, "text=Extend by 15 minutes", () =>
    waitForText(page, "#shortcuts button:not([aria-disabled])", "Extend"),
  );
  assert.equal((await fetchContest()).closes - closes, 15 * 60_000);
  const team = await openPage(t, `${url}#${tokens[0]}`);
  await clickTwice(team, "text=In the simulator", () => waitForText(team, "#matches", "Watch"));
  assert.equal(
    (
      await (
        await fetch(`${url}api/team`, { headers: { authorization: `Bearer ${tokens[0]}` } })
      ).json()
    ).matches.length,
    1,
  );

  await page.bringToFront();
  await page.click("text=Freeze now");
  await page.locator("text=Freeze now").waitFor({ state: "hidden" });
  await page.click("#standings >> text=Rename");
  await waitForText(team, "#mode", "Otters");
  // A removed team's page would be refused at its next poll.
  await team.close();
  await page.click("#standings >> text=Remove");
  await waitForText(page, "#removed", "Otters");
  await screenshot(page, "contest-removed");
  await assertAccessible(page);
  await page.click("#removed >> text=Restore");
  await waitForText(page, "#standings", "Otters");

  await waitForText(page, "#waiting", "Ladder matches: 0.");
  await page.click("text=Begin the finals");
  await waitForText(page, "#stage", "Call the finals off");
  await page.click("#standings >> text=Matches");
  await waitForText(page, "#behind", "A draw");
  await assertAccessible(page);
  for (const label of ["Play again", "Overrule", "Extend", "Remove"]) {
    assert.equal(await page.locator("button:visible", { hasText: label }).count(), 0, label);
  }
});

test("the organiser sees the referee's error with its line, and replaces the referee", async (t) => {
  const sound = readFileSync(new URL("../fixtures/games/beacon.py", import.meta.url), "utf8");
  const game = join(newFolder(), "beacon.py");
  writeFileSync(game, sound.replace("IS_FAULTY = False", "IS_FAULTY = True"));
  const { asTeam, organiserUrl, folder } = await startContest(t, "--game", game);
  writeFileSync(join(folder, "mine.py"), "def move(world):\n    world.me.perform('ping', -1)\n");
  assert.equal(asTeam(0, "submit", "mine.py").status, "held");
  const page = await openPage(t, organiserUrl);
  await waitForText(page, "#referee-errors", /beacon.py:\d+: RuntimeError: a robot pings back/);
  await screenshot(page, "contest-referee-error");
  await assertAccessible(page);

  writeFileSync(game, sound);
  page.on("dialog", (dialog) => dialog.accept());
  await page.locator("#referee input").setInputFiles(game);
  await page.locator("#referee-errors pre").waitFor({ state: "detached" });
  await waitForText(page, "#waiting", "Submissions waiting: 0");
  assert.equal(asTeam(0, "submissions").counts, 1);
});
