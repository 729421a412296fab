// Prints, as JSON, the milliseconds from each kind of click to the frame that shows it, at worst of
// five. `cargo bench -- dashboard` runs it on an engine of 2,000 regions: node clicks.mjs ADDRESS
import { openPage, shows, startBrowser } from "./harness.mjs";

const ROUNDS = 5;
const browser = await startBrowser();
const { page } = await openPage(browser);
await page.goto(process.argv[2]);
await shows(page, "#lists", /Regions\s*2,000/);
await page.evaluate(() => {
  const time = (event) => {
    const painted = () => setTimeout(() => window.times.push(performance.now() - event.timeStamp));
    requestAnimationFrame(painted);
  };
  addEventListener("click", time, true);
});

const tab = (name) => page.locator("#lists").getByRole("button", { name }).first();
const clicks = {
  "a region": (round) => page.locator("#regions tbody tr").nth(round).click(),
  "the list of players": () => tab(/^Players/).click(),
  "a player": (round) => page.locator("#players tbody tr").nth(round).click(),
  "the list of regions": () => tab(/^Regions/).click(),
  "the whole map": () => page.getByRole("button", { name: "Fit all regions" }).click(),
};
const slowest = {};
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, click] of Object.entries(clicks)) {
    await page.evaluate(() => (window.times = []));
    await click(round);
    const time = await (await page.waitForFunction(() => window.times[0])).jsonValue();
    slowest[name] = Math.max(slowest[name] ?? 0, time);
  }
}
console.log(JSON.stringify(slowest));
await browser.close();
