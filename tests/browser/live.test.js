// Tests the live page: the drawn field, the camera overlay, and keyboard play.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { openPage, screenshot, startBotfield, upgradeStatus, waitForText } from "./support.js";

const ORANGE = [0xe6, 0x9f, 0x00];
const BLUE = [0x56, 0xb4, 0xe9];

/** The radius in metres of the health ring's outer edge, which is 1.24 times the robot's. */
const RING_RADIUS = 0.09 * 1.24;
/** The approximate scale of the camera's picture on the page. */
const PIXELS_PER_METRE = 530;

const RULES = `
limits: { start: 600, any_move: 600 }
robot: { health: 40 }
gun: { damage: 40, rim_damage: 1, side_damage: 1 }
zone: { period: 0 }
obstacles: { count: 0 }
starts: { units: [{ x: 0.25, y: 0.25, angle: 0.322 }, { x: 1.75, y: 0.75 }] }
`;

/** This strategy delays the start until the test writes the file "go". Its first shot kills. */
const WAITING_STRATEGY = `
import os, time
while not os.path.exists("go"):
    time.sleep(0.01)
def move(world):
    world.me.start_charging()
`;

/**
 * Returns the canvas's pixels that `keep` accepts, each as [x, y, red, green, blue, opacity].
 * `keep` is a function's source text, because it runs in the browser.
 */
function findPixels(page, keep) {
  return page.evaluate(`(() => {
    const canvas = document.querySelector("canvas");
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const [keep, kept] = [${keep}, []];
    for (let i = 0; i < data.length; i += 4) {
      const pixel = [(i / 4) % width, Math.floor(i / 4 / width), data[i], data[i + 1], data[i + 2], data[i + 3]];
      if (keep(pixel)) kept.push(pixel);
    }
    return kept;
  })()`);
}

/** Returns the source text of a filter for pixels of about this colour. */
const isNearColour = (colour) =>
  `(p) => [${colour}].every((value, i) => Math.abs(p[i + 2] - value) < 12)`;

/** Returns the edges of the points' bounding box, and its centre as `x` and `y`. */
function boundingBox(points) {
  const range = (axis) =>
    points.reduce(
      ([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])],
      [Infinity, -Infinity],
    );
  const [leftEdge, right] = range(0);
  const [top, bottom] = range(1);
  return { left: leftEdge, right, top, bottom, x: (leftEdge + right) / 2, y: (top + bottom) / 2 };
}

test("the simulator's page draws the field, keeps names as text and ends with the result", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const match = await startBotfield(t, ["sim", `${name}.py`, "idle", "--config", "rules.yaml"], {
    [`${name}.py`]: WAITING_STRATEGY,
    "rules.yaml": RULES,
  });
  // With reduced motion, no slow replay takes the place of the last picture.
  const page = await openPage(t, match.url, { reducedMotion: "reduce" });
  await waitForText(page, "#headline", "Starting the strategies");
  assert.deepEqual(await page.locator("#teams span").allTextContents(), [name, "40", "idle", "40"]);
  assert.deepEqual(await page.locator("#intro li").allTextContents(), [name, "vs", "idle"]);
  await assertAccessible(page);

  // The floor is found by its colour, on every 50th row and column. It is 2 m wide.
  const isSampled = "p[0] % 50 === 0 || p[1] % 50 === 0";
  const floor = boundingBox(
    await findPixels(page, `(p) => (${isSampled}) && p[2] === 0x1b && p[3] === 0x22`),
  );
  const scale = (floor.right - floor.left) / 2;
  const blue = boundingBox(await findPixels(page, isNearColour(BLUE)));
  // The blue robot starts at (1.75, 0.75), and its ring is the lowest and leftmost blue.
  assert.ok(Math.abs((blue.left - floor.left) / scale - (1.75 - RING_RADIUS)) < 0.006);
  assert.ok(Math.abs((floor.bottom - blue.bottom) / scale - (0.75 - RING_RADIUS)) < 0.006);

  match.write("go", "");
  await waitForText(page, "#headline", `${name} wins by kill`);
  assert.deepEqual(await page.locator("#teams .score").allTextContents(), ["40", "0"]);
  const beam = await findPixels(
    page,
    `(p) => Math.abs(p[0] - ${floor.x}) < 1 && Math.abs(p[1] - ${floor.y}) < 8 && p[2] > 220`,
  );
  assert.ok(beam.length > 3, "no beam crosses the middle of the field");
  await screenshot(page, "sim");
});

test("the arena's page draws over the camera's picture, in register with the markers", async (t) => {
  const match = await startBotfield(
    t,
    ["arena", "mine.py", "idle", "--virtual", "--config", "rules.yaml"],
    { "mine.py": WAITING_STRATEGY, "rules.yaml": RULES },
  );
  const page = await openPage(t, match.url);
  await waitForText(page, "#headline", "Starting the strategies");
  assert.equal(await page.textContent("#mode"), "arena");

  // Both robots stand near corners, where the lens and their height shift them by over 20 pixels.
  const paperPixels = await findPixels(
    page,
    "(p) => p[0] > 900 && p[1] < 400 && p[2] > 135 && Math.abs(p[2] - p[3]) + Math.abs(p[3] - p[4]) < 8",
  );
  const ring = boundingBox(await findPixels(page, isNearColour(BLUE)));
  const radius = RING_RADIUS * PIXELS_PER_METRE;
  const isOnRobot = ([x, y]) =>
    Math.hypot(x - ring.left - radius, y - ring.bottom + radius) < radius * 0.75;
  const marker = boundingBox(paperPixels.filter(isOnRobot));
  const verticalSlice = boundingBox(
    await findPixels(
      page,
      `(p) => (${isNearColour(BLUE)})(p) && Math.abs(p[0] - ${marker.x}) < 1 && Math.abs(p[1] - ${marker.y}) < ${radius * 1.15}`,
    ),
  );
  const horizontalSlice = boundingBox(
    await findPixels(
      page,
      `(p) => (${isNearColour(BLUE)})(p) && Math.abs(p[1] - ${marker.y + 15}) < 1`,
    ),
  );
  const offset = Math.hypot(horizontalSlice.x - marker.x, verticalSlice.y - marker.y);
  assert.ok(offset < 2.5, `the ring is ${offset} pixels from the marker`);
  assert.ok((await findPixels(page, isNearColour(ORANGE))).length > 1000);
  const isGreenMat =
    "(p) => p[0] % 10 === 0 && p[1] % 10 === 0 && p[3] > p[2] + 40 && p[3] > p[4] + 15";
  assert.ok((await findPixels(page, isGreenMat)).length > 3000, "the camera's picture is grey");

  match.write("go", "");
  await waitForText(page, "#headline", "mine wins by kill");
  await screenshot(page, "arena");
});

test("a phone gets the drawn field, and can ask for the camera", async (t) => {
  const match = await startBotfield(
    t,
    ["arena", "mine.py", "idle", "--virtual", "--config", "rules.yaml"],
    { "mine.py": WAITING_STRATEGY, "rules.yaml": RULES },
  );
  const page = await openPage(t, match.url, { viewport: { width: 390, height: 844 } });
  await waitForText(page, "#headline", "Starting the strategies");
  const hasDrawnFloor = async () =>
    (await findPixels(page, "(p) => p[2] === 0x1b && p[3] === 0x22")).length > 10_000;
  assert.ok(await hasDrawnFloor());
  assert.equal(await page.textContent("#clock"), "2:00");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.click("#view");
  await waitForText(page, "#view", "Draw the field");
  assert.ok(!(await hasDrawnFloor()));
});

test("a person plays from the page, and only with the seat's token", async (t) => {
  const match = await startBotfield(t, ["sim", "keyboard", "idle", "--config", "rules.yaml"], {
    "rules.yaml": RULES,
  });
  const url = (await match.waitForLine("Play at ")).split(" ")[0];
  const token = new URL(url).hash.slice(1);
  const origin = match.url.slice(0, -1);
  assert.equal(await upgradeStatus(`${match.url}keys/${token}0`, origin), 403);
  assert.equal(await upgradeStatus(`${match.url}keys/${token}`, "http://other.example"), 403);
  assert.equal(await upgradeStatus(`${match.url}keys/${token}`, origin), 101);

  const page = await openPage(t, url);
  await waitForText(page, "#keys", "Hold Space");
  const leftEdge = async () => boundingBox(await findPixels(page, isNearColour(ORANGE))).left;
  const before = await leftEdge();
  await page.keyboard.down("KeyW");
  while ((await leftEdge()) < before + 30);
  await page.keyboard.up("KeyW");
  await page.keyboard.down("Space");
  await waitForText(page, "#headline", "keyboard wins by kill");
});

test("a person in RoboMaster sees only their robot's square, and steers by the compass", async (t) => {
  const match = await startBotfield(
    t,
    ["sim", "keyboard", "idle", "idle", "idle", "--game", "robomaster", "--config", "rules.yaml"],
    {
      "rules.yaml":
        "whole_team: blue\nspawns: { red_infantry: { x: 1.6, y: 4.6 }, red_sentry: { x: 0.5, y: 6 } }",
    },
  );
  const page = await openPage(t, (await match.waitForLine("Play at ")).split(" ")[0]);
  await waitForText(page, "#keys", "two together a diagonal");
  const spectator = await openPage(t, match.url);
  const isCentralZone = "(p) => p[3] > p[2] + 25 && p[3] > p[4] && p[3] < 100";
  while ((await findPixels(spectator, isNearColour(BLUE))).length === 0);
  assert.deepEqual(
    [
      (await findPixels(page, isNearColour(BLUE))).length,
      (await findPixels(page, isCentralZone)).length,
    ],
    [0, 0],
  );

  const urlWithoutToken = page.url().split("#")[0];
  const anonymous = await openPage(t, urlWithoutToken);
  await waitForText(anonymous, "#headline", "This game has fog");
  assert.equal((await findPixels(anonymous, "(p) => p[5] > 0")).length, 0);
  assert.equal(
    await upgradeStatus(
      `${urlWithoutToken}spectator/${page.url().split("#")[1]}/live`,
      urlWithoutToken.slice(0, -1),
    ),
    404,
  );
  await screenshot(anonymous, "robomaster-fog");
  await page.bringToFront();
  const isReloadZone =
    "(p) => Math.abs(p[2] - 72) < 3 && Math.abs(p[3] - 61) < 3 && Math.abs(p[4] - 37) < 3";
  assert.ok((await findPixels(page, isReloadZone)).length < 500);
  await page.keyboard.down("KeyS");
  while ((await findPixels(page, isReloadZone)).length < 2000);
  await screenshot(page, "robomaster-seat");
  await screenshot(spectator, "robomaster");
});
