// Helpers for the browser tests, which start botfield and a headless Chromium. The BOTFIELD variable
// gives the binary's path. If SCREENSHOTS names a folder, the tests save screenshots there.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

/** Returns the path of an installed Chromium. If there is none, Playwright uses its own. */
function findChromium() {
  const names = ["google-chrome", "chromium"];
  const paths = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  return paths.find((path) => existsSync(path) && !path.startsWith("/snap/"));
}

const resourcesByTest = new WeakMap();

/**
 * Returns the lists of pages and servers to close after the test. Pages close first, so that none
 * sees its server killed. All are closed even if one fails, since an open browser would hang the
 * run.
 */
function resourcesOf(test) {
  if (!resourcesByTest.has(test)) {
    const pages = [];
    const servers = [];
    resourcesByTest.set(test, { pages, servers });
    test.after(async () => {
      const failures = [];
      for (const resource of [...pages, ...servers]) {
        await resource.close().catch((failure) => failures.push(failure));
      }
      if (failures.length) throw failures[0];
    });
  }
  return resourcesByTest.get(test);
}

/** Creates a temporary folder. */
export const newFolder = () => mkdtempSync(join(tmpdir(), "botfield-"));

/** Runs botfield in `cwd` until it exits, and returns its JSON output. */
export function runForJson(cwd, ...args) {
  return JSON.parse(
    execFileSync(process.env.BOTFIELD, [...args, "--json"], {
      cwd,
      env: { ...process.env, BOTFIELD_CACHE: cwd },
      stdio: "pipe",
    }),
  );
}

/**
 * Writes `files` to a folder, and runs botfield there until the test ends. Resolves once botfield
 * prints its URL, on a line that starts with `urlPrefix`.
 */
export async function startBotfield(
  test,
  args,
  files,
  { listen = "127.0.0.1:0", folder = newFolder(), urlPrefix = "Watch at " } = {},
) {
  const write = (name, text) => writeFileSync(join(folder, name), text);
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const child = spawn(process.env.BOTFIELD, [...args, "--listen", listen], {
    cwd: folder,
    env: { ...process.env, BOTFIELD_CACHE: folder, DISPLAY: "", WAYLAND_DISPLAY: "", BROWSER: "" },
  });
  const exited = once(child, "exit");
  resourcesOf(test).servers.push({
    hasEnded: () => child.exitCode !== null || child.signalCode !== null,
    async close() {
      // A test may have suspended the process, which then couldn't exit.
      child.kill("SIGCONT");
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  });
  const log = [];
  const lines = createInterface(child.stderr).on("line", (line) => log.push(line));
  /** Waits for a line of stderr that starts with `prefix`, and returns the rest of it. */
  const waitForLine = async (prefix) => {
    while (!log.some((line) => line.startsWith(prefix))) {
      const hasExited = await Promise.race([
        once(lines, "line").then(() => false),
        exited.then(() => true),
      ]);
      assert.ok(!hasExited, log.join("\n"));
    }
    return log.find((line) => line.startsWith(prefix)).slice(prefix.length);
  };
  return {
    url: await waitForLine(urlPrefix),
    write,
    waitForLine,
    folder,
    exited,
    kill: (signal) => child.kill(signal),
  };
}

/** Resolves to the HTTP status with which the server answers a request for a WebSocket. */
export function upgradeStatus(url, origin) {
  const headers = {
    origin,
    connection: "upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
  };
  return new Promise((resolve, reject) => {
    const onResponse = (response) => {
      resolve(response.statusCode);
      response.socket.destroy();
    };
    get(url, { headers }).on("response", onResponse).on("upgrade", onResponse).on("error", reject);
  });
}

/**
 * Opens a page in a new browser. The test fails if the page logs an error that isn't in
 * `expectedProblems`, or loads anything from another host.
 */
export async function openPage(test, url, { expectedProblems = [], ...options } = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 840 }, ...options });
  page.setDefaultTimeout(120_000);
  const problems = [];
  // Once the match is over, the page keeps trying to connect to the next one.
  const isReconnecting = (text) => text.includes("ERR_CONNECTION_REFUSED");
  page.on(
    "console",
    (message) =>
      message.type() === "error" &&
      !isReconnecting(message.text()) &&
      problems.push(message.text()),
  );
  page.on("pageerror", (error) => problems.push(error.message));
  page.on(
    "request",
    (request) =>
      new URL(request.url().replace(/^blob:/, "")).hostname === new URL(url).hostname ||
      problems.push(request.url()),
  );
  const { pages, servers } = resourcesOf(test);
  pages.push({
    async close() {
      await browser.close();
      // A request may be cut off only if its server has exited.
      const isCutOff = (text) =>
        /ERR_(CONNECTION_(RESET|CLOSED|ABORTED)|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE)/.test(text);
      const mayCutOff = servers.some((server) => server.hasEnded());
      assert.deepEqual(
        [...new Set(problems)].filter((text) => !(mayCutOff && isCutOff(text))),
        expectedProblems,
      );
    },
  });
  await page.goto(url);
  return page;
}

/** Waits until an element that matches the selector contains the text. */
export const waitForText = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();

/** Saves a screenshot, if SCREENSHOTS is set. */
export async function screenshot(page, name) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}
