// Tests playing a simulated match again: from its page, and by saving a strategy's file.

import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { openPage, runForJson, screenshot, startBotfield, waitForText } from "./support.js";

const strategyThatPlots = (name) => `def move(world):\n    world.plot("${name}", 1)`;

test("a save plays again during a match and after its result, and mends an error", async (t) => {
  const match = await startBotfield(t, ["sim", "mine.py", "idle", "--watch", "--duration", "9000"], {
    "mine.py": strategyThatPlots("first"),
  });
  const page = await openPage(t, match.url, { reducedMotion: "reduce" });
  await page.click("#watch");
  await waitForText(page, "#values", "first");
  // A click shows that a person is there, so the command waits after a result.
  await page.click("#restart");
  await match.waitForLine("The match is restarted.");

  match.write("mine.py", "def move(world):\n    world.plot('<b>' 1)");
  await waitForText(page, "#failures", "mine: it doesn't compile");
  await waitForText(page, "#failures pre", "world.plot('<b>' 1)");
  await waitForText(page, "#rematch", "Saving your file");
  await screenshot(page, "compile-error");
  await assertAccessible(page);

  match.write("saved.tmp", strategyThatPlots("second"));
  renameSync(join(match.folder, "saved.tmp"), join(match.folder, "mine.py"));
  await waitForText(page, "#values", "second");
  assert.equal(await page.locator("#failures section, #rematch:visible").count(), 0);

  match.write("mine.py", "def move(world):\n    1 / 0");
  await waitForText(page, "#failures pre", "ZeroDivisionError");
  await page.close();
  assert.deepEqual(await match.exited, [0, null], "it ends when its last page is closed");
});

test("after a result, the page plays the same seed or the next one", async (t) => {
  const duel = ["sim", "hunter", "random", "--duration", "0.2"];
  const match = await startBotfield(t, [...duel, "--seed", "5", "--paused", "--replay", "m.mcap"], {});
  const page = await openPage(t, match.url, { reducedMotion: "reduce" });
  const recorded = () => runForJson(match.folder, "replay", "m.mcap").digest;
  const expected = (seed) => runForJson(match.folder, ...duel, "--seed", seed).digest;
  await waitForText(page, "#pause", "Go on");
  await page.click("#pause");
  await waitForText(page, "#rematch:visible", "seed 5");
  // "Play again" has the focus.
  await page.keyboard.press("Enter");
  await match.waitForLine("The match is restarted.");
  await match.waitForLine("Click on the page to play again. Ctrl-C");
  assert.equal(recorded(), expected("5"));

  await page.click("#new-seed");
  await waitForText(page, "#rematch:visible", "seed 6");
  await screenshot(page, "play-again");
  match.kill("SIGINT");
  assert.deepEqual(await match.exited, [0, null]);
  await page.locator("#rematch").waitFor({ state: "hidden" });
  assert.equal(recorded(), expected("6"));
});

test("a script's match ends by itself, although its page stays open", async (t) => {
  const command = ["sim", "idle", "idle", "--watch", "--paused", "--duration", "0.1"];
  const play = async (flags) => {
    const match = await startBotfield(t, [...command, ...flags], {});
    const page = await openPage(t, match.url);
    await waitForText(page, "#pause", "Go on");
    await page.click("#pause");
    assert.deepEqual(await match.exited, [0, null]);
    const offered = match.waitForLine("Click on the page");
    return offered.catch(() => "no offer");
  };
  const [plain, json] = await Promise.all([[], ["--json"]].map(play));
  assert.match(plain, /ends in 10 s/);
  assert.equal(json, "no offer");
});

test("a keyboard player gets a countdown, and can play again even in fog", async (t) => {
  const command = ["sim", "keyboard", "idle", "--game", "robomaster", "--duration", "0.2"];
  const match = await startBotfield(t, command, {});
  const page = await openPage(t, (await match.waitForLine("Play at ")).split(" ")[0]);
  await page.locator("#again").waitFor();
  await page.evaluate(() => {
    const headline = document.getElementById("headline");
    globalThis.counted = new Set();
    const note = () => {
      if (/^\d$/.test(headline.textContent)) globalThis.counted.add(document.body.dataset.tick);
    };
    new MutationObserver(note).observe(headline, { childList: true, subtree: true });
  });
  await page.keyboard.press("Enter");
  await page.locator("#again").waitFor({ state: "hidden" });
  await page.locator("#again").waitFor();
  assert.deepEqual(await page.evaluate(() => [...globalThis.counted]), ["0"]);
});
