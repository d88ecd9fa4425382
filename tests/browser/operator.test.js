// Tests the operator's page on a virtual arena: its controls, cameras, token and reconnection.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import {
  openPage,
  runForJson,
  screenshot,
  startBotfield,
  upgradeStatus,
  waitForText,
} from "./support.js";

/** The page must show this strategy name as text, and never as markup. */
const HTML_NAME = "<img src=x onerror=alert(1)>";
const FILES = {
  [`${HTML_NAME}.py`]: "def move(world):\n    pass\n",
  "rules.yaml": "limits: { start: 600, any_move: 600 }\nduration: 3000\nzone: { period: 0 }",
};
const ARENA_ARGS = ["arena", `${HTML_NAME}.py`, "idle", "--virtual", "--config", "rules.yaml"];
const FORBIDDEN = "Failed to load resource: the server responded with a status of 403 (Forbidden)";

const tickOf = (page) => page.evaluate(() => Number(document.body.dataset.tick));

test("the operator starts, pauses, stops and restarts a match", async (t) => {
  const match = await startBotfield(t, [...ARENA_ARGS, "--hold", "--replay", "m.mcap"], FILES);
  const page = await openPage(t, await match.waitForLine("Operate at "));
  await waitForText(page, "#headline", "Ready to start");
  await waitForText(page, "#readiness", 'robot "robot-11" obeys');
  assert.equal(await page.textContent("#teams .name"), HTML_NAME);
  assert.match(await page.textContent("#robots"), /^robot-10<img.*>[78]\.\d V\d+ ms.*robot-11idle/);
  assert.equal(await match.waitForLine('Robot "robot-11" plays for '), "idle.");
  await assertAccessible(page);

  await page.click("#start");
  await waitForText(page, "#headline", "Playing");
  await page.click("#pause");
  await waitForText(page, "#readiness", "the operator has paused the match");
  const pausedAt = await tickOf(page);
  await page.keyboard.press("Space");
  await waitForText(page, "#headline", "Emergency stop");
  await screenshot(page, "operator");
  await page.click("#start");
  await page.locator("#pause:enabled").waitFor();
  assert.deepEqual(
    [await page.textContent("#headline"), await tickOf(page)],
    ["Emergency stop", pausedAt],
  );
  await page.click("#resume");
  await waitForText(page, "#headline", "Playing");
  await waitForText(page, "#readiness", "plays untrimmed");

  await page.dblclick("#restart");
  assert.equal(await page.textContent("#restart"), "Really?", "a double click confirms nothing");
  await page.click("#restart");
  await waitForText(page, "#headline", "Ready to start");
  assert.match(
    await page.textContent("#pauses"),
    /After \d+ s of play, for \d+ s: the operator has paused the match.*; emergency stop/,
  );
  assert.equal(await tickOf(page), 0);
  await page.click("#start");
  await waitForText(page, "#headline", "Playing");
  await page.waitForFunction(() => Number(document.body.dataset.tick) > 1);
  assert.ok(
    runForJson(match.folder, "replay", "m.old.mcap").ticks >= pausedAt,
    "the first attempt's replay is kept",
  );
});

test("a camera shows which markers it accepts and rejects, and its sliders work at once", async (t) => {
  const match = await startBotfield(t, ARENA_ARGS, FILES);
  const page = await openPage(t, await match.waitForLine("Operate at "));
  const allMarkers = "✓ Markers 0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15";
  await waitForText(page, "#cameras li", allMarkers);
  const setSlider = async (slider, value, shown) => {
    await page.locator(`[name=${slider}]`).fill(value);
    await waitForText(page, `[name=${slider}] + output`, shown);
  };
  await setSlider("threshold", "1", "1");
  await waitForText(page, "#cameras .rejected", "An outline is");
  await setSlider("threshold", "60", "60");
  await page.locator("#cameras .rejected").first().waitFor({ state: "detached" });
  await setSlider("threshold", "7", "7");
  await setSlider("exposure", "0.5", "0.5 ms");
  // The short exposure makes nearly the whole picture dark.
  await page.waitForFunction(() => {
    const canvas = document.querySelector("#cameras canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, index) => index % 4 === 0 && red > 60).length < data.length / 40;
  });
  await setSlider("exposure", "4", "4 ms");
  await waitForText(page, "#cameras li", allMarkers);
  await waitForText(page, "#headline", "Playing");
});

test("a click on the ball gives its colour, and the cameras take that at once", async (t) => {
  const args = ["arena", "idle", "idle", "--game", "football", "--virtual", "--hold"];
  const match = await startBotfield(t, args, {});
  const page = await openPage(t, await match.waitForLine("Operate at "));
  await waitForText(page, "#cameras li", "✓ Ball 1");
  const canvas = page.locator("#cameras canvas");
  // Only the ball has much more red than blue, and little green.
  const ball = await canvas.evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const isOrange = (red, at) => at % 4 === 0 && red > 150 && data[at + 1] < 0.6 * red;
    const pixel = data.findIndex(isOrange) / 4;
    return { x: pixel % canvas.width, y: Math.floor(pixel / canvas.width) + 2 };
  });
  await canvas.click({ position: { x: ball.x + 60, y: ball.y + 60 } });
  await waitForText(page, ".picker", "too grey");
  await canvas.click({ position: ball });
  await waitForText(page, ".picker code", /^colour: "#[a-e].[4-7].[0-3]."$/);
  await screenshot(page, "ball-colour");
  // The keyboard's cursor begins in the middle of the picture, where the ball lies.
  await canvas.press("Shift+ArrowUp");
  while (!(await page.textContent(".picker")).includes("too grey")) await canvas.press("Enter");
  await canvas.press("Shift+ArrowDown");
  while (!(await page.textContent(".picker code"))) await canvas.press("Enter");
  await assertAccessible(page);

  const token = new URL(page.url()).hash.slice(1);
  const blue = JSON.stringify({ picked_ball: { number: 1, rgb: [30, 100, 220] } });
  await fetch(`${match.url}operator/${token}/cameras/0`, { method: "POST", body: blue });
  await waitForText(page, "#cameras li", "Ball 1 is not seen");
  await page.click(".picker button");
  await waitForText(page, ".picker code", /^- { radius: 0\.0213, colour: "#/);
  await waitForText(page, "#cameras li", "✓ Ball 1");
});

test("no operator's command works without the token", async (t) => {
  const match = await startBotfield(t, ARENA_ARGS, FILES);
  const token = new URL(await match.waitForLine("Operate at ")).hash.slice(1);
  const origin = match.url.slice(0, -1);
  const post = async (path, origin, body) =>
    (await fetch(`${match.url}operator/${path}`, { method: "POST", headers: { origin }, body }))
      .status;
  for (const command of ["stop", "resume", "start", "pause", "restart", "cameras/0"]) {
    assert.deepEqual(
      [
        await post(`${token}0/${command}`, origin),
        await post(`${token.slice(1)}/${command}`, origin),
        await post(`${token}/${command}`, "http://other.example"),
      ],
      [403, 403, 403],
    );
  }
  assert.deepEqual(
    [
      await upgradeStatus(`${match.url}operator/0/live`, origin),
      await upgradeStatus(`${match.url}operator/${token}/live`, origin),
    ],
    [403, 101],
  );
  assert.deepEqual(
    [
      await post(`${token}/cameras/0`, origin, '{"exposure": 5}'),
      await post(`${token}/cameras/1`, origin, "{}"),
    ],
    [400, 404],
  );

  const page = await openPage(t, `${match.url}operator#${token}0`, {
    expectedProblems: [FORBIDDEN],
  });
  await waitForText(page, "#refusal", "The token is wrong");
  assert.ok(await page.locator("#stop").isHidden());
});

test("a page that this kind of match doesn't have gives a 404 that says why", async (t) => {
  const assertNotFound = async ({ url }, path, explanation) => {
    const answer = await fetch(url + path);
    assert.equal(answer.status, 404);
    assert.match(await answer.text(), explanation);
  };
  await assertNotFound(
    await startBotfield(t, [...ARENA_ARGS, "--hold"], FILES),
    "projector",
    /has no projector/,
  );
  const simulated = await startBotfield(t, ["sim", "keyboard", "idle"], {});
  for (const path of ["operator", "projector"]) {
    await assertNotFound(simulated, path, /in the simulator/);
  }
});

test("the pages find the next match by themselves, and the token still holds", async (t) => {
  const first = await startBotfield(t, ARENA_ARGS, FILES);
  const operator = await openPage(t, await first.waitForLine("Operate at "));
  const spectator = await openPage(t, first.url);
  await Promise.all([operator, spectator].map((page) => waitForText(page, "#teams", "idle")));
  first.kill();
  await first.exited;
  await operator.locator("#stop:disabled").waitFor();

  await startBotfield(
    t,
    ["arena", "random", "naive", "--virtual", "--hold"],
    {},
    { listen: new URL(first.url).host, folder: first.folder },
  );
  await Promise.all([operator, spectator].map((page) => waitForText(page, "#teams", "naive")));
  await operator.click("#stop");
  await waitForText(operator, "#headline", "Emergency stop");
});

test("a page notices a connection that has gone silent, and reconnects when the match responds again", async (t) => {
  const match = await startBotfield(t, [...ARENA_ARGS, "--hold"], FILES);
  const page = await openPage(t, await match.waitForLine("Operate at "));
  await page.locator("#stop:enabled").waitFor();
  match.kill("SIGSTOP");
  await waitForText(page, "#headline", "Not connected");
  assert.ok(await page.locator("#stop").isDisabled());
  match.kill("SIGCONT");
  await page.locator("#stop:enabled").waitFor();
});
