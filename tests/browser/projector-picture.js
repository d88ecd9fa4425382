// Saves a 1080p screenshot of the projector's page, for the tests in crates/rig.
// Usage: node projector-picture.js URL OUTPUT_PATH

import { openPage } from "./support.js";

const [url, path] = process.argv.slice(2);
let closePage;
// `openPage` expects a test, so this stand-in collects the cleanup that it registers.
const page = await openPage({ after: (task) => (closePage = task) }, url, {
  viewport: { width: 1920, height: 1080 },
});
await page.locator("body[data-marks]").waitFor({ state: "attached" });
await page.screenshot({ path });
await closePage();
