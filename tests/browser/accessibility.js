// Checks a page with axe-core.

import assert from "node:assert/strict";

import axe from "axe-core";

const FAILING_IMPACTS = ["serious", "critical"];

/**
 * Fails if axe-core has a serious or critical finding on the page as it is now. Pass a frame to
 * check what the frame holds.
 */
export async function assertAccessible(page) {
  // The pages' Content-Security-Policy refuses a script tag, but not the browser's debugger.
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const violations = await page.evaluate(async () => {
    // Text that is fading in has no contrast yet.
    for (const animation of document.getAnimations()) {
      if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
    }
    const options = { iframes: false, preload: false, resultTypes: ["violations"] };
    return (await window.axe.run(document, options)).violations;
  });
  const findings = violations
    .filter(({ impact }) => FAILING_IMPACTS.includes(impact))
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
    );
  assert.deepEqual(findings, []);
}
