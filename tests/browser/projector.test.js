// Tests the projector's page: drawing a match, and calibration by dragging corners.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { openPage, screenshot, startBotfield, waitForText } from "./support.js";

const SITE = readFileSync(new URL("../../calibration/site.yaml", import.meta.url), "utf8");

/** Resolves to the fraction of the canvas's pixels that are bright. */
const litFraction = (page) =>
  page.evaluate(() => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((green, i) => i % 4 === 1 && green > 100).length / (data.length / 4);
  });

test("the projector's page draws the match on black, and keeps the result", async (t) => {
  const match = await startBotfield(
    t,
    ["arena", "idle", "idle", "--virtual", "--game", "duel-projected", "--duration", "1", "--hold"],
    {},
  );
  const url = await match.waitForLine("Project ");
  const windowed = await openPage(t, url, { screen: { width: 1920, height: 1080 } });
  await waitForText(windowed, "#advice", "click to fill its screen");
  assert.equal(await litFraction(windowed), 0);
  await assertAccessible(windowed);

  const page = await openPage(t, url);
  await page.locator("body[data-marks]").waitFor({ state: "attached" });
  const before = await litFraction(page);
  assert.ok(before > 0.002 && before < 0.1, `${before} of the picture is lit`);
  await screenshot(page, "projector");
  const operator = await openPage(t, await match.waitForLine("Operate at "));
  await waitForText(operator, "#readiness", "the projector's page is shown");
  await operator.click("#start");
  await match.exited;
  await waitForText(operator, "#headline", "A draw");
  assert.ok((await litFraction(page)) > 0.005);
});

test("four corners are dragged, refused out of order, and saved", async (t) => {
  const command = await startBotfield(
    t,
    ["calibrate", "projector", "--site", "site.yaml", "--corners"],
    { "site.yaml": SITE },
    { urlPrefix: "Project " },
  );
  const page = await openPage(t, command.url, {
    viewport: { width: 1000, height: 800 },
    expectedProblems: [
      "Failed to load resource: the server responded with a status of 400 (Bad Request)",
    ],
  });
  await waitForText(page, "#advice", "Drag each corner");
  const drag = async (from, to) => {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to);
    await page.mouse.up();
  };
  await drag([200, 200], [950, 700]);
  await page.keyboard.press("Enter");
  await waitForText(page, "#advice", "Not saved: put each on the corner that it names");
  await drag([950, 700], [100, 79]);
  for (const key of ["ArrowDown", "Space", "Shift+ArrowRight"]) await page.keyboard.press(key);
  await screenshot(page, "corners");
  await page.keyboard.press("Enter");
  await waitForText(page, "#advice", "Saved.");
  assert.deepEqual(await command.exited, [0, null]);
  const numbers = readFileSync(join(command.folder, "site.projector.yaml"), "utf8")
    .split("corners:")[1]
    .match(/[\d.]+/g);
  assert.deepEqual(
    numbers.slice(0, 4).map((number) => Number(Number(number).toFixed(6))),
    [0.1, 0.1, 0.82, 0.25],
  );
});
