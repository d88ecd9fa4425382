// Tests that a contest's team has one colour on every page, whichever seat it has.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { IDLE_STRATEGY, startContest } from "./contest-support.js";
import { openPage, waitForText } from "./support.js";

/** The third team's colour, which is neither side's. The fifteenth team has it too. */
const MINT = "rgb(0, 255, 165)";
const WHITE = "rgb(255, 255, 255)";
const NAMES = Array.from({ length: 15 }, (_, at) => ({ 2: "Otters", 14: "Voles" })[at] ?? `T${at}`);

/** Returns the computed team colour of the first match of `selector` that contains `name`. */
async function colourOf(page, selector, name) {
  const found = page.locator(selector, { hasText: name }).first();
  await found.waitFor({ state: "attached" });
  return found.evaluate((element) => {
    const probe = element.appendChild(document.createElement("i"));
    probe.style.color = "var(--team, black)";
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  });
}

/** Returns which of mint and the two sides' usual colours a match's page has on its field. */
async function coloursOnField(page) {
  const field = page.locator("#field");
  const read = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new Set(new Uint32Array(data.buffer));
    const abgr = { mint: 0xffa5ff00, orange: 0xff009fe6, blue: 0xffe9b456 };
    return Object.keys(abgr).filter((name) => pixels.has(abgr[name]));
  };
  let found = [];
  while (found.length === 0) found = await field.evaluate(read);
  return found;
}

/** Checks a live or replay page on which the Otters play the Voles, and returns the first name. */
async function checkMatchPage(page) {
  assert.equal(await colourOf(page, "#teams li", "Otters"), MINT);
  assert.equal(await colourOf(page, "#teams li", "Voles"), WHITE);
  assert.deepEqual(await coloursOnField(page), ["mint"]);
  return page.locator("#teams .name").first().textContent();
}

test("a team keeps its colour all through a contest, and a rival like it changes", async (t) => {
  const contest = await startContest(t, "--teams", NAMES.join(","));
  const { url, submit, asOrganiser, tokens, folder } = contest;
  assert.match(readFileSync(join(folder, "cup-cards.html"), "utf8"), /0 255 165\)">Otters</);
  [2, 14].forEach((team) => submit(team, IDLE_STRATEGY));
  const options = { viewport: { width: 800, height: 600 }, reducedMotion: "reduce" };
  const page = await openPage(t, `${url}hall`, options);
  await waitForText(page, "#entered", "2 of 15");
  assert.equal(await colourOf(page, "#ranks .name", "Otters"), MINT);
  await page.locator("#ladder-state", { hasText: "to play" }).waitFor({ state: "hidden" });

  await asOrganiser("/finals", { top: 2, venue: "show", unfinished: true });
  const firstSeats = [];
  for (const leg of [1, 2]) {
    await page.locator("#next", { hasText: `Match ${leg} of 2` }).waitFor();
    assert.equal(await colourOf(page, "#bracket .name", "Otters"), MINT);
    assert.equal(await colourOf(page, "#next .plate", "Voles"), WHITE);
    await asOrganiser("/finals/call", {});
    firstSeats.push(await checkMatchPage(page.frameLocator("iframe")));
    assert.equal(await colourOf(page, "#introduction .plate", "Otters"), MINT);
    assert.equal(await colourOf(page, "#introduction .plate", "Voles"), WHITE);
  }
  assert.deepEqual(firstSeats.toSorted(), ["Otters", "Voles"]);
  assert.equal(await colourOf(page, "#podium .name", "Otters"), MINT);
  assert.equal(await colourOf(page, "#podium .name", "Voles"), MINT);

  const { id } = JSON.parse(await asOrganiser("")).finals_matches[0];
  const replay = JSON.parse(await asOrganiser(`/matches/${id}/watch`, {}));
  await page.goto(new URL(replay.url, url).href);
  await checkMatchPage(page);

  await page.goto(`${url}#${tokens[2]}`);
  assert.equal(await colourOf(page, "#mode", "Otters"), MINT);
  await page.selectOption("#run [name=seat]", "1");
  await page.locator("#code .cm-content, #code textarea").first().press("Control+Enter");
  assert.equal(await colourOf(page, "#statistics-view .team", "Otters"), MINT);
  assert.equal(
    await colourOf(page.frameLocator("#match-view iframe"), "#teams li", "Otters"),
    MINT,
  );
});
