// Tests the hall's page: that any contest fits its screen, and how it shows the finals.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { IDLE_STRATEGY, madeUpFinals, madeUpStandings, startContest } from "./contest-support.js";
import { openPage, screenshot, waitForText } from "./support.js";

const SCREEN = { viewport: { width: 1920, height: 1080 } };
/** On a picture 4 m wide, type of this size has capitals 3 cm high. */
const MIN_NAME_PIXELS = 20;

/** Lists what is cut off, outside the screen or too small on the page. */
const layoutFaults = (page) =>
  page.evaluate(async (minPixels) => {
    await document.fonts.ready;
    await new Promise((resolve) => setTimeout(resolve));
    const isWithin = (inner, outer) =>
      inner.left >= outer.left - 1 &&
      inner.top >= outer.top - 1 &&
      inner.right <= outer.right + 1 &&
      inner.bottom <= outer.bottom + 1;
    const screen = new DOMRect(0, 0, innerWidth, innerHeight);
    const parts = [...document.querySelectorAll(".name, .tie, .step, h1, h2, #clock, #address")];
    const faulty = parts
      .filter((part) => part.checkVisibility())
      .filter((part) => {
        const box = part.getBoundingClientRect();
        const cell = part.closest(".fit, li")?.getBoundingClientRect() ?? screen;
        const isSmall =
          part.matches(".name") && parseFloat(getComputedStyle(part).fontSize) < minPixels;
        return isSmall || !isWithin(box, cell) || !isWithin(box, screen);
      });
    return faulty.map((part) => part.textContent);
  }, MIN_NAME_PIXELS);

const animationCount = (page) => page.evaluate(() => document.getAnimations().length);

test("any ladder, bracket and podium fits the screen, and moves only if motion is welcome", async (t) => {
  const { url } = await startContest(t, "--closes", "+1h");
  const empty = await (await fetch(`${url}api/contest`)).json();
  const page = await openPage(t, `${url}hall`, { ...SCREEN, reducedMotion: "reduce" });
  await waitForText(page, "#address", new URL(empty.url).host);
  await waitForText(page, "#ranks li", "no strategy yet");
  await page.clock.install();
  let contest = empty;
  await page.route("**/api/contest", (route) => route.fulfill({ json: contest }));
  await page.reload();
  let updates = 0;
  /** Serves a contest with these fields, skips some time, and waits until the page shows it. */
  const show = async (fields, skippedMs = 1000) => {
    contest = { ...empty, standings: madeUpStandings(50), ...fields, name: `Cup ${++updates}.` };
    await page.clock.fastForward(skippedMs);
    await waitForText(page, "#name", contest.name);
  };

  const cases = {
    "ladder-4": { standings: madeUpStandings(4) },
    "ladder-50": { is_frozen: true },
    "knockout-2": { finals: madeUpFinals("knockout", 2, 0) },
    "knockout-6": { finals: madeUpFinals("knockout", 6, 2) },
    "knockout-32": { finals: madeUpFinals("knockout", 32, 9) },
    "round-robin-9": { finals: madeUpFinals("round-robin", 9, 1) },
    "round-robin-32": { finals: madeUpFinals("round-robin", 32, 1) },
    podium: { finals: madeUpFinals("knockout", 8, 7) },
  };
  for (const [name, fields] of Object.entries(cases)) {
    await show(fields);
    await screenshot(page, `hall-${name}`);
    assert.deepEqual(await layoutFaults(page), [], name);
    assert.equal(await animationCount(page), 0, name);
    if (name.startsWith("knockout")) assert.ok(await page.isVisible("#bracket .next"), name);
    if (/-50|-9|podium/.test(name)) await assertAccessible(page);
  }
  await page.emulateMedia({ reducedMotion: "no-preference" });
  assert.ok((await animationCount(page)) > 0, "confetti falls");
  await page.emulateMedia({ reducedMotion: "reduce" });

  const seen = new Set();
  while (seen.size < 50 && updates < 50) {
    await show({}, 8000);
    (await page.locator("#ranks .name").allTextContents()).forEach((name) => seen.add(name));
  }
  assert.deepEqual(seen, new Set(contest.standings.map(({ name }) => name)));

  const [first, second, ...rest] = madeUpStandings(50);
  await show({ standings: [{ ...second, rank: 1 }, { ...first, rank: 2 }, ...rest] });
  assert.match(await page.textContent("#ranks li"), /^1Otters▲1/);
  assert.equal(await animationCount(page), 0);
});

test("a called final is introduced and shown to its end, and the podium is the export's", async (t) => {
  const { url, submit, asOrganiser } = await startContest(t, "--teams", "Otters,Badgers,Voles");
  [0, 1, 2].forEach((team) => submit(team, IDLE_STRATEGY));
  const page = await openPage(t, `${url}hall`, { viewport: { width: 640, height: 360 } });
  await waitForText(page, "#entered", "3 of 3");
  await page.locator("#ladder-state", { hasText: "to play" }).waitFor({ state: "hidden" });
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.getAttribute("#sound", "aria-pressed"), "true");

  await asOrganiser("/finals", { top: 2, venue: "show", unfinished: true });
  await waitForText(page, "#next", "Final · Match 1 of 2");
  // Each of the live page's messages is recorded with what the hall was showing when it came.
  await page.evaluate(() => {
    window.viewAtMessage = {};
    addEventListener(
      "message",
      ({ data }) => (window.viewAtMessage[data.type] = document.body.dataset.view),
    );
  });
  await asOrganiser("/finals/call", {});
  const plates = () =>
    page.$$eval("#introduction .plate", (all) =>
      all.map((plate) => [
        plate.querySelector(".name").textContent,
        getComputedStyle(plate).backgroundColor,
      ]),
    );
  const board = page.frameLocator("iframe").locator("#teams .name");
  await board.nth(1).waitFor();
  const firstPlates = await plates();
  const [[firstName], [secondName]] = firstPlates;
  assert.deepEqual(await board.allTextContents(), [firstName, secondName]);
  await page.locator("#next", { hasText: "Match 2 of 2" }).waitFor();
  assert.equal(await page.evaluate(() => window.viewAtMessage.finished), "match");

  const newestFinal = async () => JSON.parse(await asOrganiser("")).finals_matches.at(-1).id;
  await page.emulateMedia({ reducedMotion: "reduce" });
  await asOrganiser(`/matches/${await newestFinal()}/overrule`, { winner: 1, reason: "A foul" });
  await waitForText(page, "#bracket .remark", "overruled");
  await asOrganiser("/finals/call", {});
  await waitForText(page, "#mode", `Match 2 of 2 · 1 – 0 to ${secondName}`);
  assert.equal(await page.textContent("#introduction .series"), "1 – 0");
  assert.deepEqual(await plates(), firstPlates.toReversed(), "the sides have swapped");

  await waitForText(page, "#podium .champion", secondName);
  const exported = (await asOrganiser("/export/standings.csv")).trim().split("\n").slice(1);
  assert.deepEqual(
    await page.$$eval("#podium li", (all) =>
      all.map((item) => [
        item.querySelector("b").textContent,
        item.querySelector(".name").textContent,
      ]),
    ),
    exported.map((line) => line.split(",").slice(0, 2)),
  );
  await asOrganiser(`/matches/${await newestFinal()}/spoil`, {});
  await waitForText(page, "#next", "Match 2 of 2, played again");
});
