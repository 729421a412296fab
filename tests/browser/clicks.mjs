// Prints, as JSON, the milliseconds from each of fifty clicks to the frame that shows it.
// `cargo bench -- dashboard` runs it on an engine of 2,000 regions: node clicks.mjs ADDRESS
import { openPage, shows, startBrowser } from "./harness.mjs";

const ROUNDS = 10;
const browser = await startBrowser();
const { page } = await openPage(browser);
// A browser that has just started is busy with itself for a while.
await page.waitForTimeout(3000);
await page.goto(process.argv[2]);
await shows(page, "#lists", /Regions\s*2,000/);
// As long as it takes a person to find something to click.
await page.waitForTimeout(1000);
await page.evaluate(() => {
  const time = (event) => {
    const painted = () => setTimeout(() => window.times.push(performance.now() - event.timeStamp));
    requestAnimationFrame(painted);
  };
  addEventListener("click", time, true);
});

const tab = (name) => page.locator("#lists").getByRole("button", { name }).first();
const clicks = [
  (round) => page.locator("#regions tbody tr").nth(round).click(),
  () => tab(/^Players/).click(),
  (round) => page.locator("#players tbody tr").nth(round).click(),
  () => tab(/^Regions/).click(),
  () => page.getByRole("button", { name: "Fit all regions" }).click(),
];
const times = [];
for (let round = 0; round < ROUNDS; round++) {
  for (const click of clicks) {
    await page.evaluate(() => (window.times = []));
    await click(round);
    times.push(await (await page.waitForFunction(() => window.times[0])).jsonValue());
  }
}
console.log(JSON.stringify(times));
await browser.close();
