// Starts matches and a headless Chromium. BOTFIELD names the binary. With SCREENSHOTS set to a
// folder, tests leave their pictures there.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

/** Without one, Playwright takes its own. */
function findChromium() {
  const names = ["google-chrome", "chromium"];
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  return paths.find((path) => existsSync(path) && !path.startsWith("/snap/"));
}

const opened = new WeakMap();

/**
 * A test's pages and servers. Pages close first, so that none sees its server killed. All close
 * though one fails: a browser that stayed open would hang the run.
 */
function openedBy(test) {
  if (!opened.has(test)) {
    const [pages, servers] = [[], []];
    opened.set(test, { pages, servers });
    test.after(async () => {
      const failures = [];
      for (const each of [...pages, ...servers]) await each.close().catch((failure) => failures.push(failure));
      if (failures.length) throw failures[0];
    });
  }
  return opened.get(test);
}

export const newFolder = () => mkdtempSync(join(tmpdir(), "botfield-"));

/** Runs botfield in `cwd` to its end, and returns its JSON. */
export function runIn(cwd, ...args) {
  return JSON.parse(execFileSync(process.env.BOTFIELD, [...args, "--json"], { cwd, env: { ...process.env, BOTFIELD_CACHE: cwd }, stdio: "pipe" }));
}

/** Runs botfield among `files` until the test ends, and resolves once its page is served. */
export async function startMatch(test, args, files, { listen = "127.0.0.1:0", folder = newFolder(), first = "Watch at " } = {}) {
  const write = (name, text) => writeFileSync(join(folder, name), text);
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const child = spawn(process.env.BOTFIELD, [...args, "--listen", listen], { cwd: folder, env: { ...process.env, BOTFIELD_CACHE: folder, DISPLAY: "", WAYLAND_DISPLAY: "", BROWSER: "" } });
  const exited = once(child, "exit");
  openedBy(test).servers.push({
    hasEnded: () => child.exitCode !== null || child.signalCode !== null,
    async close() {
      child.kill("SIGCONT");
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  });
  const log = [];
  const lines = createInterface(child.stderr).on("line", (line) => log.push(line));
  /** The rest of the first line that starts so. */
  const lineStarting = async (start) => {
    while (!log.some((line) => line.startsWith(start))) {
      const hasExited = await Promise.race([once(lines, "line").then(() => false), exited.then(() => true)]);
      assert.ok(!hasExited, log.join("\n"));
    }
    return log.find((line) => line.startsWith(start)).slice(start.length);
  };
  return { url: await lineStarting(first), write, lineStarting, folder, exited, stop: (signal) => child.kill(signal) };
}

/** The status with which the match's server answers a request for a WebSocket. */
export function upgradeStatus(url, origin) {
  const headers = { origin, connection: "upgrade", upgrade: "websocket", "sec-websocket-version": 13, "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==" };
  return new Promise((resolve, reject) => {
    const answer = (response) => {
      resolve(response.statusCode);
      response.socket.destroy();
    };
    get(url, { headers }).on("response", answer).on("upgrade", answer).on("error", reject);
  });
}

/** Opens a page. The test fails if it logs an error, or loads anything from elsewhere. */
export async function openPage(test, url, { expectedProblems = [], ...options } = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 840 }, ...options });
  page.setDefaultTimeout(120_000);
  const problems = [];
  // Once the match is over, the page looks in vain for the next one.
  const isReconnecting = (text) => text.includes("ERR_CONNECTION_REFUSED");
  page.on("console", (message) => message.type() === "error" && !isReconnecting(message.text()) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => new URL(request.url().replace(/^blob:/, "")).hostname === new URL(url).hostname || problems.push(request.url()));
  const { pages, servers } = openedBy(test);
  pages.push({
    async close() {
      await browser.close();
      // Only a server that ends may cut off the request under way.
      const isCutOff = (text) => /ERR_(CONNECTION_(RESET|CLOSED|ABORTED)|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE)/.test(text);
      const mayCutOff = servers.some((server) => server.hasEnded());
      assert.deepEqual([...new Set(problems)].filter((text) => !(mayCutOff && isCutOff(text))), expectedProblems);
    },
  });
  await page.goto(url);
  return page;
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

export async function screenshot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
