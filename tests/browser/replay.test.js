// Tests the replay page: stepping through a match, ghosts, crashes, and a change of replay.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import {
  newFolder,
  openPage,
  runForJson,
  screenshot,
  startBotfield,
  waitForText,
} from "./support.js";

const STARTER = readFileSync(
  new URL("../../resources/strategies/starter.py", import.meta.url),
  "utf8",
);

const LOGGING_STRATEGY = `${STARTER}    world.plot("tick twice", 2 * world.tick)\n    if world.tick % 30 == 0:\n        print("<b>at", world.tick)\n`;

const SHORT_MATCH = ["sim", "dodger", "mine.py", "--duration", "8"];

/** Plays a match with `source` as mine.py. Returns its result and its replay's bytes. */
function recordMatch(source = LOGGING_STRATEGY, command = SHORT_MATCH) {
  const cwd = newFolder();
  writeFileSync(join(cwd, "mine.py"), source);
  const result = runForJson(cwd, ...command, "--replay", "match.mcap");
  const replay = readFileSync(join(cwd, "match.mcap"));
  rmSync(cwd, { recursive: true });
  return { replay, ...result };
}

async function seekTo(page, tick) {
  await waitForText(page, "#position", "tick");
  await page.locator("#timeline").fill(String(tick));
  await waitForText(page, "#position", `tick ${tick} of`);
}

/** Returns the ids of the matching elements that aren't wholly within the window. */
const outOfView = (page, selector) =>
  page.$$eval(selector, (elements) =>
    elements.flatMap((element) => {
      const { left, right, bottom, height } = element.getBoundingClientRect();
      return left >= 0 && right <= innerWidth && bottom <= innerHeight && height
        ? []
        : [element.id];
    }),
  );

/** Counts the field's green pixels, which only a strategy's drawings have. */
const countGreenPixels = (page) =>
  page.evaluate(() => {
    const canvas = document.getElementById("field");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && red < 140 && data[i + 1] > 220).length;
  });

test("the replay's page steps through a match with one seat's inputs, log, drawings and plots", async (t) => {
  const { replay, ticks } = recordMatch();
  const page = await openPage(
    t,
    (await startBotfield(t, ["replay", "match.mcap"], { "match.mcap": replay })).url,
  );
  const waitForTick = (tick) =>
    page.locator("#position", { hasText: `tick ${tick} of ${ticks}` }).waitFor();
  await waitForTick(0);
  assert.equal(await page.inputValue("#seat"), "1");

  await page.locator("#timeline").fill("119");
  await waitForTick(119);
  assert.equal(await page.locator("#log li").count(), 4);
  await page.click("#forward");
  await waitForTick(120);
  assert.equal((await page.textContent("#log .now")).trim(), "120  <b>at 120");
  assert.match(await page.textContent("#plots"), /tick twice: 240 /);
  assert.match(
    await page.textContent("#inputs"),
    /answer\.unitsid1left.*world\.unitsid01.*raw_age.*time2\.400/,
  );
  assert.ok((await countGreenPixels(page)) > 50, "the strategy's line isn't drawn");
  await screenshot(page, "replay");
  await assertAccessible(page);
  await page.press("#log", "ArrowDown");
  await waitForTick(150);
  await page.getByRole("img", { name: "The plot of tick twice" }).press("ArrowDown");
  await waitForTick(0);
  await seekTo(page, 121);
  await page.press("#log", "ArrowUp");
  await waitForTick(120);

  await page.selectOption("#seat", "0");
  await page.locator("#log:empty").waitFor({ state: "attached" });
  assert.equal(await countGreenPixels(page), 0, "one seat's drawing shows for another");
  await page.keyboard.press("ArrowLeft");
  await waitForTick(119);
  await page.selectOption("#speed", "8");
  await page.click("#play");
  await waitForTick(ticks);
  await waitForText(page, "#headline", "after 8.0 s");

  await page.setViewportSize({ width: 390, height: 844 });
  assert.deepEqual(await outOfView(page, "nav button, nav select, #timeline, #position"), []);
  await page.setViewportSize({ width: 600, height: 700 });
  await page.goto(`${page.url()}?embedded&seat=1`);
  await waitForText(page, "#log", "<b>at 30");
  assert.deepEqual(await outOfView(page, "#field, #plots, #log, nav"), []);
  assert.deepEqual([await page.isVisible("h1"), await page.isVisible("#inputs")], [false, false]);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.reload();
  await waitForText(page, "#position", "tick");
  assert.match(await page.textContent("#position"), new RegExp(`^tick ${ticks} of`));
});

test("every game reports as many hits and scores as its result counts, under its teams' names", async (t) => {
  const hitsTaken = ({ teams }) => teams.map((_, team) => teams[1 - team].stats.hits);
  const scores = ({ teams }) => teams.map(({ score }) => score);
  for (const [command, areMajor, expected] of [
    ["hunter hunter --duration 8", false, hitsTaken],
    ["scripted scripted --game robomaster --duration 12", false, hitsTaken],
    ["scripted idle --game football --duration 8", true, scores],
    ["scripted idle --game fish-polo --duration 60", true, scores],
  ]) {
    const { replay, ...result } = recordMatch("", ["sim", ...command.split(" ")]);
    const { url } = await startBotfield(t, ["replay", "match.mcap"], { "match.mcap": replay });
    const { id, highlights } = await (await fetch(`${url}replay`)).json();
    const counted = [0, 1].map(
      (side) =>
        highlights.filter(([, team, isMajor]) => team === side && isMajor === areMajor).length,
    );
    assert.deepEqual(counted, expected(result), command);
    assert.ok(counted[0] > 0, command);
    const frames = await (await fetch(`${url}blocks/${id}/0`)).json();
    const texts = frames[5].scene.marks.map(({ text }) => text ?? "").join("\n");
    const [first, second] = command.split(" ");
    assert.ok(texts.includes(first === second ? `${first} (2)` : second), texts);
    assert.doesNotMatch(texts, /Team|\b[AB]\d?\b/);
  }
});

test("with --ghost the page lists where the simulator diverges from the match, and a click goes there", async (t) => {
  const page = await openPage(
    t,
    (
      await startBotfield(t, ["replay", "match.mcap", "--ghost", "--profile", "ideal"], {
        "match.mcap": recordMatch().replay,
      })
    ).url,
  );
  const second = page.locator("#partings li").nth(1);
  const [, seconds] = (await second.textContent()).match(/^([\d.]+) s: .* from its ghost/);
  await second.click();
  await page.locator("#position", { hasText: `, ${seconds} s` }).waitFor();
  assert.match(await page.textContent("#plots"), /Millimetres from the ghosts: \d+/);
  await screenshot(page, "ghost");
});

test("the tick of a crash shows the inputs that caused it", async (t) => {
  const { replay } = recordMatch("def move(world):\n    assert world.tick < 25, world.me.health\n");
  const page = await openPage(
    t,
    (await startBotfield(t, ["replay", "match.mcap"], { "match.mcap": replay })).url,
  );
  await seekTo(page, 25);
  await waitForText(page, "#log .now", "AssertionError: 100");
  assert.deepEqual(
    await page.locator("#inputs tr", { hasText: "health" }).locator("td").allTextContents(),
    ["100", "100"],
  );
  await screenshot(page, "crash");
});

test("a late strategy's log, drawings and crash on the arena are at the tick that it was shown", async (t) => {
  const source = `import time
def move(world):
    time.sleep(0.1)
    print(world.tick)
    world.draw_line((0, 0), (2, 1), 0x00FF00)
    assert world.tick < 20`;
  const { replay, teams } = recordMatch(source, [
    "arena",
    "mine.py",
    "idle",
    "--virtual",
    "--listen",
    "127.0.0.1:0",
  ]);
  const page = await openPage(
    t,
    (await startBotfield(t, ["replay", "match.mcap"], { "match.mcap": replay })).url,
  );
  await seekTo(page, teams[0].tick);
  const printed = (await page.locator("#log li").allTextContents())
    .map((line) => line.match(/^ *(\d+) +(\d+)$/))
    .filter(Boolean);
  assert.deepEqual(
    printed.map(([, at]) => at),
    printed.map(([, , shown]) => shown),
  );
  assert.equal(Number(printed.at(-1)[2]), teams[0].tick);
  await seekTo(page, 0);
  assert.ok((await countGreenPixels(page)) > 50, "the first move's line isn't at the first tick");
});

test("the page says when it shows the output of a --feed strategy", async (t) => {
  const files = {
    "match.mcap": recordMatch().replay,
    "renamed.py": `${STARTER}    print("new")\n`,
  };
  const page = await openPage(
    t,
    (await startBotfield(t, ["replay", "match.mcap", "--feed", "renamed.py"], files)).url,
  );
  await waitForText(page, "#notice", "are those of renamed, which was fed");
  assert.equal(await page.textContent("#seat :checked"), "mine, fed to renamed");
  await screenshot(page, "fed");
  await page.selectOption("#seat", "0");
  await page.locator("#notice").waitFor({ state: "hidden" });
});

test("an open page never mixes two replays that are served at one address, and moves on to the later", async (t) => {
  const first = recordMatch();
  const second = recordMatch("", ["sim", "idle", "random", "--duration", "10"]);
  // This test has its own loopback address, so that no other can take the port between the servers.
  const before = await startBotfield(
    t,
    ["replay", "match.mcap"],
    { "match.mcap": first.replay },
    { listen: "127.0.8.5:0" },
  );
  const page = await openPage(t, before.url, {
    expectedProblems: [
      "Failed to load resource: the server responded with a status of 404 (Not Found)",
    ],
  });
  await seekTo(page, 0);
  await page.route("**/id", (route) => route.fulfill({ json: null }));
  before.kill("SIGINT");
  await before.exited;
  await startBotfield(
    t,
    ["replay", "match.mcap"],
    { "match.mcap": second.replay },
    { listen: new URL(before.url).host },
  );
  await page.locator("#timeline").fill("150");
  await waitForText(page, "#notice", "no longer served");
  assert.deepEqual(await page.locator("#teams .name").allTextContents(), ["dodger", "mine"]);
  await page.unroute("**/id");
  await waitForText(page, "#position", "of 500");
  assert.deepEqual(await page.locator("#teams .name").allTextContents(), ["idle", "random"]);
});
