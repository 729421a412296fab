// Checks the table of workers of a running dashboard: node workers.mjs ADDRESS NAME...
import assert from "node:assert/strict";
import * as harness from "./harness.mjs";

const [address, ...names] = process.argv.slice(2);
const browser = await harness.startBrowser();
try {
  const { page, problems } = await harness.openPage(browser);
  await page.goto(address);
  for (const name of names) {
    const chunks = page.locator("#workers tbody tr", { hasText: name }).locator("td:nth-child(3)");
    await chunks.filter({ hasText: /[1-9]/ }).waitFor();
  }
  assert.equal(await page.locator("#workers tbody tr").count(), names.length);
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
