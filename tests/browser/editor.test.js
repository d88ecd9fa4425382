// Tests the editor on a team's page, in a browser that has nothing but a card's address.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible } from "./accessibility.js";
import { startContestWithRules } from "./contest-support.js";
import {
  append,
  retypeLine,
  run,
  SHORT_RULES,
  shownLines,
  waitUntilSaved,
} from "./editor-support.js";
import { openPage, screenshot, waitForText } from "./support.js";

/** Tall enough for every line of a starter, since CodeMirror draws only those in view. */
const SCREEN = { viewport: { width: 1600, height: 1200 } };
const CONFLICT = "Failed to load resource: the server responded with a status of 409 (Conflict)";

async function startContest(t) {
  const { url, tokens, server, restart } = await startContestWithRules(
    t,
    SHORT_RULES,
    "--teams",
    "Otters,Herons",
  );
  const get = async (path) =>
    (
      await fetch(`${url}api/team${path}`, {
        headers: { authorization: `Bearer ${tokens[0]}` },
      })
    ).json();
  return { server, get, card: `${url}#${tokens[0]}`, restart };
}

test("from a card, a student meets an error, mends it, wins and submits, in each language", async (t) => {
  const { card, get, server, restart } = await startContest(t);
  const page = await openPage(t, card, SCREEN);
  const mistakes = [
    ["mine.py", "me.drive(", "me.drve("],
    ["mine.cpp", "world->Drive(", "world->Drve("],
    ["mine.rs", "world.drive(", "world.drve("],
  ];
  for (const [count, [file, right, wrong]] of mistakes.entries()) {
    await page.selectOption("#drafts", file);
    const line = await retypeLine(page, right, (text) => text.replace(right, wrong));
    await run(page, file === "mine.py" ? "failed" : "doesn't compile");
    assert.equal(await page.textContent("#problems button"), `Line ${line}`);
    assert.match(await page.textContent("#problems .message"), /drve[^]*drive/i);
    assert.ok(
      (await page.locator(".cm-line:has(.cm-lintRange-error)").textContent()).includes(wrong),
    );
    await screenshot(page, `editor-error-${file}`);
    if (count === 0) await assertAccessible(page);

    await retypeLine(page, wrong, (text) => text.replace(wrong, right));
    await run(page, "You win");
    assert.equal(await page.locator("#problems li").count(), 0);
    // The replay plays by itself, with the starter's plot, up to the winner's banner.
    const replay = page.frameLocator("#match-view iframe");
    await replay.locator("#speed").selectOption("8");
    await waitForText(replay, "#headline", /Otters.*wins/);
    assert.equal(await replay.locator("#plots canvas").count(), 1);
    await screenshot(page, `editor-win-${file}`);
    if (count === 0) await assertAccessible(page);

    assert.equal((await get("")).submissions.length, count, "a run has become a submission");
    await page.click("#submit-draft");
    await waitForText(page, "#draft-notice", `Submission ${count + 1} has passed, and now plays`);
    assert.equal((await get("")).submissions.at(-1).file, file);
  }

  // A reload keeps even what was typed too lately to be saved.
  await page.route("**/drafts/*", (route) =>
    route.request().method() === "POST"
      ? route.fulfill({ status: 200, body: "" })
      : route.continue(),
  );
  await append(page, "// before the reload\n");
  await page.reload();
  await page.unrouteAll();
  await waitForText(page, "#code", "// before the reload");
  await waitUntilSaved(page);

  // What was saved outlives a killed server, and what is typed meanwhile arrives once it is back.
  server.kill("SIGKILL");
  await server.exited;
  await append(page, "// without a server\n");
  await waitForText(page, "#save-state", "Not saved yet");
  await page.route("**/drafts/*", (route) => route.abort("connectionrefused"));
  await restart();
  assert.match((await get("/drafts/mine.rs")).source, /before the reload\n$/);
  await page.unrouteAll();
  await waitUntilSaved(page);
  assert.match(
    (await get("/drafts/mine.rs")).source,
    /before the reload\n\/\/ without a server\n$/,
  );
});

test("teammates see each other's changes, and neither overwrites the other unawares", async (t) => {
  const { card, get } = await startContest(t);
  const first = await openPage(t, card, SCREEN);
  const second = await openPage(t, card, { ...SCREEN, expectedProblems: [CONFLICT] });
  const lastLine = async (file = "mine.py") =>
    (await get(`/drafts/${file}`)).source.split("\n").at(-1);
  await second.waitForSelector(".cm-line");
  await append(first, "# one");
  await waitForText(second, "#draft-notice", "A teammate changed this draft");
  assert.equal((await shownLines(second)).at(-1), "# one");

  /** Has both pages type while the second hears no news, as if they typed at the same moment. */
  const typeAtOnce = async (firstText, secondText) => {
    await second.route("**/team/editor", (route) => route.abort("connectionrefused"));
    await append(first, firstText);
    await waitUntilSaved(first);
    await append(second, secondText);
    await waitForText(second, "#conflict:visible", "A teammate has changed this draft");
    await second.unrouteAll();
  };
  await typeAtOnce(" two", " deux");
  assert.equal(await lastLine(), "# one two");
  await screenshot(second, "editor-conflict");
  await second.click("#submit-draft");
  await waitForText(second, "#alert", "Nothing was submitted");
  await second.click("#see-theirs");
  await waitForText(second, "#version-text mark", "# one two");
  await assertAccessible(second);
  await screenshot(second, "editor-history");
  await second.keyboard.press("Escape");
  await second.click("#keep-mine");
  await waitForText(first, "#code", "# one deux");

  await typeAtOnce(" three", " trois");
  await second.click("#copy-mine");
  await second.keyboard.type("french");
  await second.keyboard.press("Enter");
  await second.waitForFunction(() => document.getElementById("drafts").value === "french.py");
  assert.deepEqual(
    [await lastLine(), await lastLine("french.py")],
    ["# one deux three", "# one deux trois"],
  );

  // The text that lost the first conflict is still in the history.
  const versions = await get("/drafts/mine.py/history");
  const sources = await Promise.all(
    versions.map(async ({ id }) => (await get(`/versions/${id}`)).source),
  );
  await first.click("#show-history");
  await first.selectOption("#versions", {
    index: sources.findIndex((source) => source.endsWith("# one two")),
  });
  await first.click("#restore");
  await first.waitForSelector("#history", { state: "hidden" });
  assert.equal(await lastLine(), "# one two");
});
