// Tests the simulator's controls on the live page: pausing, dragging bodies and restarting.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { openPage, screenshot, startBotfield, waitForText } from "./support.js";

/** Resolves to a body's row in the table: its name, x, y, angle, speed and spin. */
const bodyCells = (page, name) =>
  page.locator("#bodies tr", { hasText: name }).first().locator("td").allTextContents();

/** Drags the mouse between two positions, in metres, on a field of this size. */
async function drag(page, [width, height], from, to) {
  const box = await page.locator("#field").boundingBox();
  // The page draws a margin of 3% of the field's width on each side.
  const scale = Math.min(box.width / (width * 1.06), box.height / (height + width * 0.06));
  const pixel = ([x, y]) => [
    box.x + box.width / 2 + (x - width / 2) * scale,
    box.y + box.height / 2 - (y - height / 2) * scale,
  ];
  await page.mouse.move(...pixel(from));
  await page.mouse.down();
  await page.mouse.move(...pixel(to));
  await page.mouse.up();
}

async function waitUntil(condition) {
  while (!(await condition()));
}

/** Returns a check that a body is at [x, y] or [x, y, angle]. */
const isAt = (page, name, pose) => async () =>
  (await bodyCells(page, name))
    .slice(1, 1 + pose.length)
    .every((text, axis) => Math.abs(text - pose[axis]) < 0.02);
const run = (match, ...args) =>
  execFileSync(process.env.BOTFIELD, args, { cwd: match.folder, stdio: "pipe" }).toString();

test("a ball that is dragged into the goal scores, in the replay too", async (t) => {
  const files = {
    "rules.yaml": "duration: 2",
    "mine.py": "def move(world):\n    world.plot('<b>mood', 7)",
  };
  const match = await startBotfield(
    t,
    [
      "sim",
      "mine.py",
      "idle",
      "--game",
      "fish-polo",
      "--config",
      "rules.yaml",
      "--paused",
      "--once",
      "--replay",
      "m.mcap",
    ],
    files,
  );
  const page = await openPage(t, match.url);
  await waitForText(page, "#waiting", "Drag a body");
  await page.click("#watch");
  await waitForText(page, "#values", "DeadBallTicks");
  await page.keyboard.down("Shift");
  await drag(page, [3, 2], [2.52, 1.135], [2.52, 1.6]);
  await page.keyboard.up("Shift");
  await drag(page, [3, 2], [0.48, 1.135], [1, 1.6]);
  await waitUntil(isAt(page, "mine #1", [1, 1.6]));
  assert.ok(
    await isAt(page, "idle #2", [2.52, 1.135, Math.PI])(),
    "if it had turned, its tail would lie across the others",
  );
  await page.keyboard.down("Shift");
  await drag(page, [3, 2], [1, 1.6], [1, 1.9]);
  await page.keyboard.up("Shift");
  await waitUntil(isAt(page, "mine #1", [1, 1.6, Math.PI / 2]));
  await drag(page, [3, 2], [1.5, 1], [2.925, 1.068]);
  await waitUntil(isAt(page, "ball", [2.925, 1.068]));
  await screenshot(page, "fish-paused");

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#picture")]);
  const picture = readFileSync(await download.path());
  assert.deepEqual(
    [download.suggestedFilename(), picture.toString("latin1", 1, 4)],
    ["botfield-tick-0.png", "PNG"],
  );
  assert.equal(
    picture.readUInt32BE(16),
    await page.locator("#field").evaluate((canvas) => canvas.width),
  );

  await page.click("#pause");
  await waitForText(page, "#headline", "mine wins on time");
  await waitForText(page, "#values", "<b>mood");
  await match.exited;
  assert.equal(JSON.parse(run(match, "replay", "m.mcap", "--verify", "--json")).teams[0].score, 1);

  run(
    match,
    "sim",
    "idle",
    "idle",
    "--game",
    "fish-polo",
    "--config",
    "rules.yaml",
    "--replay",
    "m.mcap",
  );
  assert.equal(
    JSON.parse(run(match, "replay", "m.old.mcap", "--verify", "--json")).teams[0].score,
    1,
    "no command repeats a drag, so that replay is kept",
  );
});

for (const [game, robot, size, rules] of [
  ["duel", "idle", [2, 1], "obstacles: { count: 0 }\nzone: { period: 0 }\nduration: 9000"],
  ["robomaster", "idle #0", [12, 8], "time: 9000\nspawns: { red_infantry: { x: 6, y: 4 } }"],
]) {
  test(`in ${game} the page pauses, drags and restarts`, async (t) => {
    const match = await startBotfield(
      t,
      [
        "sim",
        "idle",
        "idle",
        "--game",
        game,
        "--config",
        "rules.yaml",
        "--profile",
        "ideal",
        "--replay",
        "m.mcap",
      ],
      { "rules.yaml": rules },
    );
    const page = await openPage(t, match.url);
    const tick = async () => Number(await page.locator("body").getAttribute("data-tick"));
    await page.click("#watch");
    await waitUntil(async () => (await tick()) > 0);
    await page.click("#pause");
    await waitForText(page, "#pause", "Go on");
    await waitForText(page, "#values", "health");
    const start = (await bodyCells(page, robot)).slice(1, 3).map(Number);
    const pausedAt = await tick();
    // The target is 0.2 m towards the middle of the field.
    const moved = [start[0] + 0.2 * Math.sign(size[0] / 2 + 0.01 - start[0]), start[1]];
    await drag(page, size, start, moved);
    await waitUntil(isAt(page, robot, moved));
    assert.equal(await tick(), pausedAt);
    await page.click("#restart");
    await waitUntil(async () => (await tick()) === 0 && (await isAt(page, robot, start)()));

    await drag(page, size, start, moved);
    await waitUntil(isAt(page, robot, moved));
    await page.click("#pause");
    await waitUntil(async () => (await tick()) > 5);
    assert.ok(await isAt(page, robot, moved)());
    match.kill("SIGINT");
    await match.exited;
    run(match, "replay", "m.mcap", "--verify");
  });
}

test("the simulator's controls need its token, and a drag needs a pause", async (t) => {
  const match = await startBotfield(t, ["sim", "idle", "idle", "--game", "fish-grab"], {});
  const page = await openPage(t, match.url);
  const [request] = await Promise.all([page.waitForRequest(/restart$/), page.click("#restart")]);
  const post = async (command, body, base = request.url()) =>
    (await fetch(new URL(command, base), { method: "POST", body })).status;
  const drag = JSON.stringify({ body: 99, pose: { x: 1, y: 1 } });
  assert.deepEqual(
    [await post("operator/wrong/pause", "", match.url), await post("drag", drag)],
    [403, 409],
  );
  assert.deepEqual(
    [await post("pause"), await post("drag", "{"), await post("drag", drag)],
    [204, 400, 204],
  );
  await waitForText(page, "#pause", "Go on");
});

test("a body is moved by keyboard alone, and a refused move says why", async (t) => {
  const match = await startBotfield(
    t,
    ["sim", "idle", "random", "--config", "rules.yaml", "--profile", "ideal", "--paused"],
    { "rules.yaml": "obstacles: { count: 0 }" },
  );
  const page = await openPage(t, match.url);
  const { keyboard } = page;
  const tabTo = async (selector) => {
    const hasFocus = () => page.locator(selector).evaluate((it) => it === document.activeElement);
    while (!(await hasFocus())) await keyboard.press("Tab");
  };
  const enter = async (field, number) => {
    await tabTo(`#pose label:has-text("${field} (m)") input`);
    await keyboard.press("Control+A");
    await keyboard.type(String(number));
    await keyboard.press("Enter");
  };
  await waitForText(page, "#waiting", "Drag a body");
  await tabTo("#watch");
  await keyboard.press("Enter");
  const [x, y] = (await bodyCells(page, "random")).slice(1, 3).map(Number);
  await enter("x", 7);
  await waitForText(page, "#waiting", "idle can't go there: that is off the field.");
  await enter("y", y);
  await waitForText(page, "#waiting", "Drag a body");
  await enter("x", x);
  await waitForText(page, "#waiting", "idle can't go there: random is in the way.");
  await screenshot(page, "refused-move");
  await assertAccessible(page);
  await enter("x", 1);
  await waitUntil(isAt(page, "idle", [1, y]));
  for (let press = 0; press < 10; press += 1) await keyboard.press("ArrowUp");
  await waitUntil(isAt(page, "idle", [1.1, y]));
  await tabTo("#pause");
  await keyboard.press("Space");
  await page.waitForFunction(() => document.body.dataset.tick > 0);
});

test("Restart plays a strategy as its file is now, and a double click counts once", async (t) => {
  const strategyThatPlots = (name) => `def move(world):\n    world.plot("${name}", 1)`;
  const match = await startBotfield(t, ["sim", "mine.py", "idle", "--duration", "9000"], {
    "mine.py": strategyThatPlots("old code"),
  });
  const page = await openPage(t, match.url);
  const commands = [];
  page.on(
    "request",
    (request) => request.method() === "POST" && commands.push(request.url().split("/").at(-1)),
  );
  await page.click("#watch");
  await waitForText(page, "#values", "old code");
  match.write("mine.py", strategyThatPlots("new code"));
  await page.dblclick("#restart");
  await waitForText(page, "#values", "new code");
  assert.deepEqual(commands, ["restart"]);
});

test("a slow page paints the newest state, and not its backlog", async (t) => {
  const match = await startBotfield(t, ["sim", "idle", "idle", "--duration", "9000"], {});
  const page = await openPage(t, match.url);
  // A paint before the first update would have no tick to record.
  await page.locator("body[data-tick]").waitFor();
  // Make each paint take 200 ms, and record which tick it shows.
  await page.evaluate(() => {
    const { clearRect } = CanvasRenderingContext2D.prototype;
    globalThis.painted = [];
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
      globalThis.painted.push(Number(document.body.dataset.tick));
      for (const end = performance.now() + 200; performance.now() < end;);
      clearRect.apply(this, area);
    };
  });
  await page.waitForFunction(() => globalThis.painted.at(-1) - globalThis.painted[0] >= 100);
  const painted = await page.evaluate(() => globalThis.painted);
  assert.ok(
    new Set(painted).size < (painted.at(-1) - painted[0]) * 0.6,
    `it painted the ticks ${painted}`,
  );
});
