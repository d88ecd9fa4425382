// Tests `botfield edit`, the editor's completion and reference, and a build without CodeMirror.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { parseSdk } from "../../resources/web/editor/sdk-parser.js";
import { assertAccessible } from "./accessibility.js";
import { append, run, SHORT_RULES, waitUntilSaved } from "./editor-support.js";
import {
  newFolder,
  openPage,
  runForJson,
  screenshot,
  startBotfield,
  waitForText,
} from "./support.js";

const startEditor = (t, args, files) =>
  startBotfield(
    t,
    ["edit", ...args, "--config", "rules.yaml"],
    { "rules.yaml": SHORT_RULES, ...files },
    { urlPrefix: "Edit at " },
  );

test("the editor works on a student's own file, completes names, and follows another editor", async (t) => {
  const { url, folder, write } = await startEditor(t, [], {});
  const saved = () => readFileSync(join(folder, "mine.py"), "utf8");
  assert.equal((await fetch(new URL("/api/drafts/mine.py", url))).status, 403);
  const page = await openPage(t, url, { reducedMotion: "reduce" });
  const offered = async (typed) => {
    await append(page, "\n    ");
    await page.keyboard.type(typed);
    await page.waitForSelector(".cm-completionLabel");
    return page.locator(".cm-completionLabel").allTextContents();
  };
  assert.ok((await offered("world.zone.")).includes("holder"));
  assert.deepEqual(await offered("enemy.heal"), ["health"]);
  assert.deepEqual(await offered("me.start_ch"), ["start_charging"]);
  await screenshot(page, "editor-completion");
  // CodeMirror ignores the key for a moment after its list has opened.
  await page.waitForTimeout(100);
  await page.keyboard.press("Enter");
  await waitUntilSaved(page);
  assert.ok(saved().endsWith("me.start_charging()"), saved());

  write("mine.py", "def move(world):\r\n    print('<b>tick</b>', world.tick)\r\n");
  await waitForText(page, "#draft-notice", "Another program changed this draft");
  await page.selectOption("#run [name=rival]", { label: "hunter" });
  await page.fill("#run [name=seed]", "7");
  await page.selectOption("#run [name=seat]", "1");
  await run(page, "You lose");
  const { ticks } = runForJson(
    folder,
    "sim",
    "hunter",
    "mine.py",
    "--seed",
    "7",
    "--config",
    "rules.yaml",
  );
  const replay = page.frameLocator("#match-view iframe");
  await replay.locator("#timeline").fill(String(ticks));
  assert.equal(await replay.locator("#timeline").getAttribute("max"), String(ticks));
  await waitForText(replay, "#log", `<b>tick</b> ${ticks - 1}`);

  // The keyboard alone leaves the code, and reaches the reference.
  await page.focus(".cm-content");
  await page.keyboard.press("Escape");
  while ((await page.evaluate(() => document.activeElement.value)) !== "reference")
    await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.fill("#reference-search", "aim_error");
  await waitForText(page, "#reference dd", "from where the gun points");
  await assertAccessible(page);
  assert.ok(
    saved().endsWith("world.tick)\r\n"),
    "running or leaving the code has changed the file",
  );
});

test("a build without CodeMirror has a text area, with Run and errors at their lines", async (t) => {
  const { url } = await startEditor(t, ["typo.py"], {
    "typo.py": "def move(world):\n    x = 1\n    world.me.drive(x, y)\n",
  });
  const page = await openPage(t, new URL("/style.css", url).href);
  // Such a build sends an empty module.
  await page.route("**/codemirror.js", (route) =>
    route.fulfill({ contentType: "text/javascript", body: "" }),
  );
  await page.goto(url);
  await page.focus("#code textarea");
  await run(page, "failed");
  assert.equal(await page.textContent("#code .line-numbers .error"), "3");
  await assertAccessible(page);
  await screenshot(page, "editor-plain");
  await page.click("#problems button");
  await page.keyboard.type("    world.me.drive(0, 0)");
  await run(page, "No winner");
});

test("the reference has each game's names, with their types and docs, in each language", () => {
  const cases = {
    python: {
      duel: [
        "World.obstacles list[Body]",
        "World.mine list[Unit]",
        "Unit.x float",
        "Zone.next Pose",
        "World.plot ",
      ],
      general: ["World.ball Body | None", "Robot.perform ", "Robot.vx float"],
      robomaster: ["World.me Robot", "Robot.attack "],
      fish: ["World.me Fish", "Fish.swim "],
    },
    cpp: {
      duel: [
        "IWorld.Obstacles vector<Body>",
        "Unit.Y double",
        "ControlZone.Next Point",
        "IWorld.Plot ",
      ],
      general: ["IWorld.Ball Optional<Body>", "IWorld.Perform ", "Robot.VX double"],
      robomaster: ["IWorld.Me Robot", "IWorld.Attack "],
      fish: ["IWorld.Me Fish", "IWorld.Swim ", "Fish.Turn int", "IWorld.SwimTo bool"],
    },
    rust: {
      duel: ["World.obstacles Vec<Body>", "Unit.x f64", "Zone.distance_to f64", "World.plot "],
      general: ["World.ball Option<Body>", "World.perform ", "Robot.vx f64"],
      robomaster: ["World.me Robot", "World.attack "],
      fish: ["Fish.waiting f64", "Ball.vx f64", "World.swim "],
    },
  };
  for (const [language, families] of Object.entries(cases)) {
    const folder = newFolder();
    runForJson(folder, "new", language, "here/mine");
    const names = readdirSync(join(folder, "here"), { recursive: true }).filter((name) =>
      /\/.*\./.test(name),
    );
    const sources = names.map((name) => ({
      name,
      text: readFileSync(join(folder, "here", name), "utf8"),
    }));
    rmSync(folder, { recursive: true });
    for (const [family, expected] of Object.entries(families)) {
      const { types, functions } = parseSdk(language, family, sources);
      const members = types.flatMap((type) =>
        type.members.map((member) => ({ ...member, owner: type.name })),
      );
      const listed = members.map(({ owner, name, type }) => `${owner}.${name} ${type}`);
      assert.deepEqual(
        expected.filter((entry) => !listed.includes(entry)),
        [],
        `${language} ${family}`,
      );
      assert.match(functions[0].name, /^parameter$/i);
      assert.equal(
        listed.some((entry) => /start_?charging/i.test(entry)),
        family === "duel",
      );
      const undocumented = members
        .filter(({ doc }) => doc === "")
        .map(({ owner, name }) => `${owner}.${name}`);
      assert.deepEqual(undocumented, [], `${language} ${family}`);
    }
  }
});
