// Saves what the projector's page at an address shows on a 1080p screen. The rig's tests run this.

import { openPage } from "./support.js";

const [url, path] = process.argv.slice(2);
let end;
const page = await openPage({ after: (task) => (end = task) }, url, { viewport: { width: 1920, height: 1080 } });
await page.locator("body[data-marks]").waitFor({ state: "attached" });
await page.screenshot({ path });
await end();
