import assert from "node:assert/strict";
import { test } from "node:test";

import { openPage, runIn, screenshot, shows, startMatch, upgradeStatus } from "./support.js";

const NAME = "<img src=x onerror=alert(1)>";
const FILES = { [`${NAME}.py`]: "def move(world):\n    pass\n", "rules.yaml": "limits: { start: 600, any_move: 600 }\nduration: 3000" };
const ARENA = ["arena", `${NAME}.py`, "idle", "--virtual", "--config", "rules.yaml"];
const FORBIDDEN = "Failed to load resource: the server responded with a status of 403 (Forbidden)";

const tickOf = (page) => page.evaluate(() => Number(document.body.dataset.tick));

test("the operator starts, pauses, stops and restarts a match", async (t) => {
  const match = await startMatch(t, [...ARENA, "--hold", "--replay", "m.mcap"], FILES);
  const page = await openPage(t, await match.lineStarting("Operate at "));
  await shows(page, "#headline", "Ready to start");
  await shows(page, "#readiness", 'robot "robot-11" obeys');
  assert.equal(await page.textContent("#teams .name"), NAME);
  assert.match(await page.textContent("#robots"), /^robot-10[78]\.\d V\d+ ms/);

  await page.click("#start");
  await shows(page, "#headline", "Playing");
  await page.click("#pause");
  await shows(page, "#readiness", "the operator has paused the match");
  const pausedAt = await tickOf(page);
  await page.keyboard.press("Space");
  await shows(page, "#headline", "Emergency stop");
  await screenshot(page, "operator");
  await page.click("#start");
  await page.locator("#pause:enabled").waitFor();
  assert.deepEqual([await page.textContent("#headline"), await tickOf(page)], ["Emergency stop", pausedAt]);
  await page.click("#resume");
  await shows(page, "#headline", "Playing");
  await shows(page, "#readiness", "plays untrimmed");

  await page.dblclick("#restart");
  assert.equal(await page.textContent("#restart"), "Really?", "a double click confirms nothing");
  await page.click("#restart");
  await shows(page, "#headline", "Ready to start");
  assert.match(await page.textContent("#pauses"), /After \d+ s of play, for \d+ s: the operator has paused the match.*; emergency stop/);
  assert.equal(await tickOf(page), 0);
  await page.click("#start");
  await shows(page, "#headline", "Playing");
  await page.waitForFunction(() => Number(document.body.dataset.tick) > 1);
  assert.ok(runIn(match.folder, "replay", "m.old.mcap").ticks >= pausedAt, "the first attempt's replay is kept");
});

test("a camera shows what it takes and rejects, and its knobs work at once", async (t) => {
  const match = await startMatch(t, ARENA, FILES);
  const page = await openPage(t, await match.lineStarting("Operate at "));
  const all = "✓ Markers 0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15";
  await shows(page, "#cameras li", all);
  const set = async (knob, value, shown) => {
    await page.locator(`[name=${knob}]`).fill(value);
    await shows(page, `[name=${knob}] + output`, shown);
  };
  await set("threshold", "1", "1");
  await shows(page, "#cameras .rejected", "An outline is");
  await set("threshold", "60", "60");
  await page.locator("#cameras .rejected").first().waitFor({ state: "detached" });
  await set("threshold", "7", "7");
  await set("exposure", "0.5", "0.5 ms");
  await page.waitForFunction(() => {
    const canvas = document.querySelector("#cameras canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, index) => index % 4 === 0 && red > 60).length < data.length / 40;
  });
  await set("exposure", "4", "4 ms");
  await shows(page, "#cameras li", all);
  await shows(page, "#headline", "Playing");
});

test("nothing of it works without the token", async (t) => {
  const match = await startMatch(t, ARENA, FILES);
  const token = new URL(await match.lineStarting("Operate at ")).hash.slice(1);
  const origin = match.url.slice(0, -1);
  const post = async (path, origin, body) => (await fetch(`${match.url}operator/${path}`, { method: "POST", headers: { origin }, body })).status;
  for (const order of ["stop", "resume", "start", "pause", "restart", "cameras/0"]) {
    assert.deepEqual([await post(`${token}0/${order}`, origin), await post(`${token.slice(1)}/${order}`, origin), await post(`${token}/${order}`, "http://other.example")], [403, 403, 403]);
  }
  assert.deepEqual([await upgradeStatus(`${match.url}operator/0/live`, origin), await upgradeStatus(`${match.url}operator/${token}/live`, origin)], [403, 101]);
  assert.deepEqual([await post(`${token}/cameras/0`, origin, '{"exposure": 5}'), await post(`${token}/cameras/1`, origin, "{}")], [400, 404]);

  const page = await openPage(t, `${match.url}operator#${token}0`, { expectedProblems: [FORBIDDEN] });
  await shows(page, "#refusal", "The token is wrong");
  assert.ok(await page.locator("#stop").isHidden());
});

test("a page that the match lacks says why", async (t) => {
  const lacks = async ({ url }, path, why) => {
    const answer = await fetch(url + path);
    assert.equal(answer.status, 404);
    assert.match(await answer.text(), why);
  };
  await lacks(await startMatch(t, [...ARENA, "--hold"], FILES), "projector", /has no projector/);
  const simulated = await startMatch(t, ["sim", "keyboard", "idle"], {});
  for (const path of ["operator", "projector"]) await lacks(simulated, path, /in the simulator/);
});

test("the pages find the next match by themselves, and the token still holds", async (t) => {
  const first = await startMatch(t, ARENA, FILES);
  const [operator, spectator] = [await openPage(t, await first.lineStarting("Operate at ")), await openPage(t, first.url)];
  await Promise.all([operator, spectator].map((page) => shows(page, "#teams", "idle")));
  first.stop();
  await first.exited;
  await operator.locator("#stop:disabled").waitFor();

  await startMatch(t, ["arena", "random", "naive", "--virtual", "--hold"], {}, { listen: new URL(first.url).host, folder: first.folder });
  await Promise.all([operator, spectator].map((page) => shows(page, "#teams", "naive")));
  await operator.click("#stop");
  await shows(operator, "#headline", "Emergency stop");
});

test("a page notices a connection that has gone silent, and comes back with it", async (t) => {
  const match = await startMatch(t, [...ARENA, "--hold"], FILES);
  const page = await openPage(t, await match.lineStarting("Operate at "));
  await page.locator("#stop:enabled").waitFor();
  match.stop("SIGSTOP");
  await shows(page, "#headline", "Not connected");
  assert.ok(await page.locator("#stop").isDisabled());
  match.stop("SIGCONT");
  await page.locator("#stop:enabled").waitFor();
});
