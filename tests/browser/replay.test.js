import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { openPage, screenshot, startMatch } from "./support.js";

const STARTER = readFileSync(new URL("../../resources/strategies/starter.py", import.meta.url), "utf8");

function record() {
  const cwd = mkdtempSync(join(tmpdir(), "botfield-"));
  writeFileSync(join(cwd, "mine.py"), `${STARTER}    world.plot("tick twice", 2 * world.tick)\n    if world.tick % 30 == 0:\n        print("<b>at", world.tick)\n`);
  const env = { ...process.env, BOTFIELD_CACHE: cwd };
  const printed = execFileSync(process.env.BOTFIELD, ["sim", "dodger", "mine.py", "--replay", "match.mcap", "--json"], { cwd, env, stdio: "pipe" });
  const replay = readFileSync(join(cwd, "match.mcap"));
  rmSync(cwd, { recursive: true });
  return { replay, ticks: JSON.parse(printed).ticks };
}

const countGreen = (page) =>
  page.evaluate(() => {
    const canvas = document.getElementById("field");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && red < 140 && data[i + 1] > 220).length;
  });

test("the replay's page steps through a match with one seat's inputs, log, drawings and plots", async (t) => {
  const { replay, ticks } = record();
  const page = await openPage(t, (await startMatch(t, ["replay", "match.mcap"], { "match.mcap": replay })).url);
  const isAt = (tick) => page.locator("#position", { hasText: `tick ${tick} of ${ticks}` }).waitFor();
  await isAt(0);
  assert.equal(await page.inputValue("#seat"), "1");

  await page.locator("#timeline").fill("119");
  await isAt(119);
  assert.equal(await page.locator("#log li").count(), 4);
  await page.click("#forward");
  await isAt(120);
  assert.equal((await page.textContent("#log .now")).trim(), "120  <b>at 120");
  assert.match(await page.textContent("#plots"), /tick twice: 240 /);
  assert.match(await page.textContent("#inputs"), /answer\.unitsid1left.*world\.unitsid01.*raw_age.*time2\.400/);
  assert.ok((await countGreen(page)) > 50, "the strategy's line isn't drawn");
  await screenshot(page, "replay");

  await page.selectOption("#seat", "0");
  await page.locator("#log:empty").waitFor({ state: "attached" });
  assert.equal(await countGreen(page), 0, "one seat's drawing shows for another");
  await page.keyboard.press("ArrowLeft");
  await isAt(119);
  await page.selectOption("#speed", "8");
  await page.click("#play");
  await isAt(ticks);
});

test("with --ghost the page lists where the simulator parts from the match, and a click goes there", async (t) => {
  const page = await openPage(t, (await startMatch(t, ["replay", "match.mcap", "--ghost", "--profile", "ideal"], { "match.mcap": record().replay })).url);
  const second = page.locator("#partings li").nth(1);
  const [, seconds] = (await second.textContent()).match(/^([\d.]+) s: .* from its ghost/);
  await second.click();
  await page.locator("#position", { hasText: `, ${seconds} s` }).waitFor();
  assert.match(await page.textContent("#plots"), /Millimetres from the ghosts: \d+/);
  await screenshot(page, "ghost");
});
