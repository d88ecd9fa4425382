// Tests the live page's show: its introduction, effects, sound and finale. The updates are written
// here, and the page's clock is stepped, so that what is skipped and what is repeated is exact.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { FlashLimiter } from "../../resources/web/events.js";
import { assertAccessible } from "./accessibility.js";
import { openPage, startBotfield, waitForText } from "./support.js";

const ORANGE = [0xe6, 0x9f, 0x00, 255];
const team = (name, colour = ORANGE) => ({ name, colour, score: 100, share: 1 });
const TEAMS = [team("Otters"), team("Owls", [0x56, 0xb4, 0xe9, 255])];
const RESULT = { result: "Owls wins by kill after 4.0 s", winner: 1 };
const event = (kind, serial, team = 0) => ({ kind, source: team, serial, team, at: [1, 0.5] });

/** Returns an update in which a white disc has crossed the field at half a metre a second. */
function updateAt(tick, changes) {
  const disc = { kind: "disc", centre: [tick / 100, 0.5], radius: 0.02 };
  const marks = [{ ...disc, layer: "physical", colour: [255, 255, 255, 255] }];
  const state = {
    ...{ mode: "sim", is_ready: true, countdown: null, placement: null, result: null },
    ...{ tick, tick_length: 0.02, teams: TEAMS, clock: "1:00" },
    scene: { size: { width: 2, height: 1 }, marks },
    ...changes,
  };
  const json = Buffer.from(JSON.stringify(state));
  return Buffer.concat([Buffer.from(new Uint32Array([json.length]).buffer), json]);
}

/**
 * Opens the live page with its clock stopped and its socket in the test's hands. `wrap` may give
 * the address of a page that shows it in a frame.
 */
async function openShow(t, options = {}, wrap = (url) => url) {
  const { url } = await startBotfield(t, ["sim", "keyboard", "idle"], {});
  const viewport = { width: 530, height: 390 };
  const page = await openPage(t, url, { viewport, ...options });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await page.addInitScript(() => {
    window.voices = 0;
    AudioScheduledSourceNode.prototype.start = () => window.voices++;
    AudioScheduledSourceNode.prototype.stop = () => {};
    // Each sound is then a second after the last, and so never too soon to be played.
    let seconds = 0;
    Object.defineProperty(BaseAudioContext.prototype, "currentTime", { get: () => seconds++ });
  });
  let socket;
  let onAsked;
  const asked = () => new Promise((resolve) => (onAsked = resolve));
  await page.routeWebSocket(/live/, (route) => (socket = route).onMessage(() => onAsked()));
  const connected = asked();
  await page.goto(await wrap(url));
  const frame = page.frames().at(-1);
  while (!socket) await page.clock.runFor(1);
  await connected;
  return {
    page,
    frame,
    /** Sends an update, and waits until the page has shown it. */
    send: (tick, changes) => Promise.all([asked(), socket.send(updateAt(tick, changes))]),
    close: () => socket.close(),
    voices: () => frame.evaluate(() => window.voices),
    /** Returns the x of each of a canvas's painted pixels, as a fraction of its width. */
    painted: (id) =>
      frame.evaluate((id) => {
        const canvas = document.getElementById(id);
        const { data, width } = canvas
          .getContext("2d")
          .getImageData(0, 0, canvas.width, canvas.height);
        const xs = [];
        for (let at = 3; at < data.length; at += 4)
          if (data[at]) xs.push(((at >> 2) % width) / width);
        return xs;
      }, id),
  };
}

test("an event is shown and heard once, however updates are skipped or repeated", async (t) => {
  const { page, send, voices, painted } = await openShow(t);
  const hasEffect = async (milliseconds = 100) => {
    await page.clock.runFor(milliseconds);
    return (await painted("effects")).length > 0;
  };
  await send(500, { events: [event("hit", 7), event("goal", 2)] });
  assert.equal(await hasEffect(), false, "what happened before the page came is past");
  await send(900, { events: [event("hit", 12), event("goal", 2)] });
  assert.deepEqual([await hasEffect(), await voices()], [true, 0]);
  assert.equal(await hasEffect(600), false);

  await page.getByRole("button", { name: "Sound", pressed: false }).press("Enter");
  const before = await voices();
  await send(901, { events: [event("hit", 12), event("point", 2)] });
  assert.deepEqual([await hasEffect(), await voices()], [false, before]);
  await send(990, { events: [event("hit", 12), event("goal", 3)] });
  assert.ok((await hasEffect()) && (await voices()) > before);
  assert.equal(await page.textContent("#callout"), "Goal!Otters");

  await send(0);
  assert.equal(await hasEffect(400), false, "a restart ends the effects");
  assert.deepEqual(await page.locator("#intro li").allTextContents(), ["Otters", "vs", "Owls"]);
  assert.ok(await page.isVisible("#intro"));
  await send(150, { events: [event("hit", 1)] });
  assert.deepEqual([await hasEffect(), await page.isVisible("#intro")], [true, false]);
});

test("in the hall's frame the end is replayed slowly, after the match's process has gone", async (t) => {
  const hall = createServer().listen(0, "127.0.0.1");
  t.after(() => hall.close());
  await once(hall, "listening");
  const { page, frame, send, close, voices, painted } = await openShow(t, {}, (url) => {
    hall.on("request", (_, response) =>
      response.setHeader("content-type", "text/html").end(`<link rel="icon" href="data:,"><script>
        window.told = [];
        onmessage = ({ data, source }) => told.push(data.type) && source.postMessage({ type: "sound", isOn: true }, "*");
        </script><iframe src="${url}?hall" width="500" height="360" allow="autoplay"></iframe>`),
    );
    return `http://127.0.0.1:${hall.address().port}/`;
  });
  const told = () => page.evaluate(() => window.told.join(" "));
  await send(0);
  assert.deepEqual(
    [await frame.isVisible("#intro"), await frame.isVisible("#sound")],
    [false, false],
  );
  for (const tick of [20, 100, 115, 130, 145, 160, 175, 190]) await send(tick);
  await send(200, { ...RESULT, events: [event("kill", 1)] });
  await send(200, { ...RESULT, events: [event("kill", 1)] });
  await close();
  const discAt = async () => (await painted("field"))[0];
  const end = await discAt();
  const heard = await voices();
  assert.ok(heard > 0, "the hall's switch turns sound on");

  await page.clock.fastForward(3600);
  await page.clock.runFor(50);
  const first = await discAt();
  await page.clock.fastForward(2000);
  const share = ((await discAt()) - first) / (end - first);
  assert.ok(await frame.isVisible("#slow"));
  assert.ok(first < end && Math.abs(share - 0.35) < 0.05, `2 s show ${share} of the last 2 s`);
  assert.equal(await told(), "ready playing ended");
  while (!(await told()).endsWith("finished")) await page.clock.fastForward(1000);
  assert.equal(await told(), "ready playing ended finished");
  assert.deepEqual([await frame.textContent("#headline"), await discAt()], [RESULT.result, end]);
  assert.ok((await voices()) > heard, "the replay has the kill again");
});

test("with reduced motion nothing moves but the match, and a phone shows four long names whole", async (t) => {
  const options = { reducedMotion: "reduce", viewport: { width: 390, height: 844 } };
  const { page, send, painted } = await openShow(t, options);
  const teams = ["W".repeat(40), "The Extraordinarily Long Named Robots", "c", "d"].map((name) =>
    team(name),
  );
  await send(0, { teams });
  const overflows = await page.$$eval("#teams .name", (names) =>
    names.map((name) => name.scrollWidth - name.clientWidth),
  );
  assert.deepEqual(overflows, [0, 0, 0, 0]);
  assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
  for (const tick of [100, 130, 160]) await send(tick);
  await send(200, { ...RESULT, events: [event("kill", 1)] });
  const still = await painted("effects");
  await page.clock.runFor(1000);
  assert.ok(still.length > 0);
  assert.deepEqual(await painted("effects"), still);
  await page.clock.fastForward(3000);
  assert.equal(await page.isVisible("#slow"), false);
  await waitForText(page, "#headline", RESULT.result);
  await page.clock.resume();
  await assertAccessible(page);
});

test("effects begin at most three times a second, and a kill among many hits is never dropped", () => {
  const limiter = new FlashLimiter();
  const begun = [];
  for (let now = 0; now < 3000; now += 20) {
    const admitted = limiter.admit(
      [event("hit", now), ...(now === 40 ? [event("kill", 1)] : [])],
      now,
    );
    if (admitted.length) begun.push({ now, kinds: admitted.map(({ kind }) => kind) });
  }
  assert.ok(
    begun.length > 6 && begun.slice(3).every(({ now }, index) => now - begun[index].now > 1000),
  );
  assert.equal(begun.filter(({ kinds }) => kinds.includes("kill")).length, 1);
});
