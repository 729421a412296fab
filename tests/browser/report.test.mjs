// Drives the HTML report of one run. Each test starts where the last one ended.
import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import * as harness from "./harness.mjs";

describe("the report", () => {
  let folder, browser, address, page, problems, requests;
  const shownTick = async () =>
    Number((await page.locator("#moment").textContent()).match(/tick (\d+)/)[1]);

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), "chunkloom-report-"));
    const file = join(folder, "report.html");
    const { code, log } = await harness.startEngine(harness.STORY, "--html", file).ended;
    assert.equal(code, 0, log);
    browser = await harness.startBrowser();
    ({ page, problems, requests } = await harness.openPage(browser));
    address = pathToFileURL(file).href;
    await page.goto(address);
  });

  after(async () => {
    await browser?.close();
    await rm(folder, { recursive: true, force: true });
  });

  test("gives the verdict and the charts", async () => {
    assert.match(await page.locator("#verdict").textContent(), /Passed2 of 2 expectations met/);
    await page.getByRole("img", { name: "Population over time" }).hover();
    await page.locator("#tip", { hasText: "players 4" }).waitFor();
  });

  test("lists the merge and the split", () => harness.checkFeed(page));

  test("replays regions merging and splitting on the slider", async () => {
    const counts = await page.locator("#slider").evaluate((slider) =>
      Array.from({ length: Number(slider.max) + 1 }, (_, index) => {
        slider.value = index;
        slider.dispatchEvent(new Event("input"));
        return document.querySelectorAll("#regions tbody tr").length;
      }),
    );
    const changes = counts.filter((count, index) => count > 0 && count !== counts[index - 1]);
    assert.deepEqual(changes.slice(-3), [2, 1, 2]);
  });

  test("gives causes on the timeline, where a click moves the slider", async () => {
    const { events, report } = JSON.parse(await page.locator("#data").textContent());
    const canvas = page.locator("#timeline canvas");
    const { width, height } = await canvas.boundingBox();
    for (const [kind, regions] of [["regions_merged", 1], ["region_split", 2]]) {
      const { tick, text } = events.find(({ event }) => event === kind);
      const margin = 18;
      const x = margin + (tick / report.run.ticks) * (width - 2 * margin);
      await canvas.hover({ position: { x, y: height / 2 } });
      await page.locator("#tip", { hasText: text }).waitFor();
      await canvas.click({ position: { x, y: height / 2 } });
      await harness.untilRegions(page, regions);
      assert.ok((await shownTick()) >= tick);
    }
  });

  test("narrows the timeline to less time, and widens it again", async () => {
    const axis = () => page.locator("#timeline .axis").textContent();
    const whole = await axis();
    await page.getByRole("button", { name: "Less time" }).click();
    assert.notEqual(await axis(), whole);
    await page.getByRole("button", { name: "More time" }).click();
    assert.equal(await axis(), whole);
  });

  test("plays", async () => {
    await page.locator("#slider").press("Home");
    const start = await shownTick();
    await page.getByRole("button", { name: "Play", exact: true }).click();
    await harness.until("the slider to move", async () => (await shownTick()) > start);
    await page.locator("#slider").press("End");
    await harness.untilRegions(page, 2);
  });

  test("paints terrain", () => harness.checkTerrain(page));
  test("shows a selected region's chain and keystone", () => harness.checkChain(page));
  test("keeps markup in names as text", () => harness.checkNamesStayText(page));
  test("pans and zooms", () => harness.checkPanAndZoom(page));
  test("is light or dark", () => harness.checkThemes(page));
  test("fits a phone", () => harness.checkPhoneWidth(page));

  test("logs no error, and makes no request", () => {
    assert.deepEqual(problems, []);
    assert.deepEqual(requests.filter((url) => !url.startsWith("data:") && url !== address), []);
  });
});
