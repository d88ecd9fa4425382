// Tests that the contest's pages work by keyboard alone, and that they say how to repeat a match.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { IDLE_STRATEGY, startContest } from "./contest-support.js";
import { openPage, runForJson, screenshot, waitForText } from "./support.js";

const MAX_TABS = 200;
const PHONE = { width: 390, height: 844 };

const hasFocus = (locator) => locator.evaluate((target) => target === document.activeElement);

/** Presses Tab until the first element that matches has the focus. */
async function tabTo(page, selector) {
  const target = page.locator(selector).first();
  await target.waitFor();
  for (let tabs = 0; !(await hasFocus(target)); tabs++) {
    assert.ok(tabs < MAX_TABS, `Tab never reaches ${selector}`);
    await page.keyboard.press("Tab");
  }
}

async function press(page, selector) {
  await tabTo(page, selector);
  await page.keyboard.press("Enter");
}

async function assertFitsPhone(page) {
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
}

test("a team repeats a challenge, and the organiser overrules a final, by keyboard alone", async (t) => {
  const teams = ["--teams", "Otters,The Most Honourable Wombats of Wimbledon"];
  const { url, tokens, submit, asTeam, asOrganiser, organiserUrl, folder } = await startContest(
    t,
    ...teams,
  );
  submit(0, "def move(world):\n    world.me.drive(0.2, 0.5)\n");

  // The card's address alone signs the team in.
  const page = await openPage(t, url);
  await page.goto("about:blank");
  await page.setContent(readFileSync(join(folder, "cup-cards.html"), "utf8"));
  await assertAccessible(page);
  const address = await page.textContent(".address");
  assert.match(address, new RegExp(`^[\\d.:]+/#${tokens[0]}$`));
  await page.goto(url + address.split("/")[1]);
  await waitForText(page, "#mode", "Otters");

  await page.locator("#challenge option").first().waitFor({ state: "attached" });
  await page.focus("#challenge select");
  await page.keyboard.type("hunter");
  await tabTo(page, "#challenge [name=seed]");
  await page.keyboard.type("4321\n");
  await waitForText(page, "#matches", "seed 4321");
  await press(page, "#matches >> text=Details");
  await waitForText(page, "#match-details", "Seconds in cover");
  await assertAccessible(page);
  await screenshot(page, "contest-match-details");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "#match-details li button"),
  ]);
  await download.saveAs(join(folder, download.suggestedFilename()));
  const [joining, sim] = await page.locator("#match-details .command").allTextContents();
  const run = (command) =>
    runForJson(folder, ...command.replace("TOKEN", tokens[0]).split(" ").slice(1));
  run(joining);
  const { report, seed } = asTeam(0, "matches").matches[0];
  assert.deepEqual([run(sim).digest, seed], [report.digest, 4321]);
  await page.keyboard.press("Escape");
  assert.ok(await hasFocus(page.locator("#matches >> text=Details")));

  // The focus stays on a row's button while the table changes under it.
  await page.goto(organiserUrl);
  page.on("dialog", (dialog) => dialog.accept());
  const rename = "#standings tr:has-text('Wombats') >> text=Rename";
  await tabTo(page, rename);
  submit(1, IDLE_STRATEGY);
  await waitForText(page, "#figures", "2 of 2ladder matches");
  assert.ok(await hasFocus(page.locator(rename)));
  await press(page, "text=Freeze now");
  await waitForText(page, "#shortcuts button:focus:not([aria-disabled])", "End the freeze");

  await asOrganiser("/finals", {});
  await waitForText(page, "#finals .champion", "Champion");
  await press(page, "#finals-matches >> text=Overrule");
  await tabTo(page, "#ruling [name=winner]:checked");
  await page.keyboard.press("ArrowDown");
  const chosen = await page.textContent("#ruling label:has(:checked) .team");
  await assertAccessible(page);
  await page.keyboard.press("Tab");
  await page.keyboard.type("A foul\n");
  await waitForText(page, "#finals-matches", `${chosen} winsOverruled: A foul`);
  await assertAccessible(page);
  await assertFitsPhone(page);
  await page.goto(url);
  await waitForText(page, "#finals .champion", chosen);
  await assertFitsPhone(page);
});
