// Drives the live dashboard through one run. Each test starts where the last one ended.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import * as harness from "./harness.mjs";

describe("the dashboard", () => {
  let browser, engine, address, page, problems, requests;

  before(async () => {
    // The browser starts first, so that it sees most of the run as it happens.
    browser = await harness.startBrowser();
    ({ page, problems, requests } = await harness.openPage(browser));
    const flags = ["--clock", "realtime", "--dashboard", "0", "--hold"];
    engine = harness.startEngine(harness.STORY, ...flags);
    address = await engine.address();
    await page.goto(address);
  });

  after(async () => {
    await engine?.stop("SIGKILL");
    await browser?.close();
  });

  test("shows regions appear, merge and split", async () => {
    await harness.regionRows(page).first().waitFor();
    // A slow machine may miss the merged region in the table, but the feed keeps it.
    await harness.checkFeed(page);
    await page.locator("#clock b", { hasText: /^(?!0:0[0-6])/ }).waitFor();
    await harness.untilRegions(page, 2);
  });

  test("answers the four questions, and draws charts", async () => {
    const answers = await page.locator(".answer").allTextContents();
    assert.match(answers[0], /Holding 20 TPS\?\d+\.\d/);
    assert.doesNotMatch(answers[0], /– ms/);
    assert.match(answers[1], /ms a tick in region \d+/);
    assert.match(answers[2], /Background generation/);
    assert.match(answers[3], /3 of 4 players.*Without bridge/);
    await page.getByRole("img", { name: "Tick time over time" }).hover();
    await page.locator("#tip", { hasText: /mean [\d.]+ ms/ }).waitFor();
  });

  test("paints terrain", () => harness.checkTerrain(page));
  test("shows a selected region's chain and keystone", () => harness.checkChain(page));
  test("keeps markup in names as text", () => harness.checkNamesStayText(page));

  test("goes to a player, and selects the region clicked on the map", async () => {
    await page.locator("#detail .chain").getByText("bridge").click();
    await harness.shows(page, "#detail h2", "bridge");
    await page.getByRole("button", { name: "Deselect" }).click();
    assert.equal(await page.locator("#regions tr.selected").count(), 0);
    await page.locator("#map canvas").click();
    await page.locator("#regions tr.selected").waitFor();
    assert.match(await page.locator("#detail header").textContent(), /3 players/);
  });

  test("pans and zooms", () => harness.checkPanAndZoom(page));
  test("is light or dark", () => harness.checkThemes(page));
  test("fits a phone", () => harness.checkPhoneWidth(page));

  test("logs no error, and asks only the engine", () => {
    assert.deepEqual(problems, []);
    const foreign = requests.filter((url) => !url.startsWith(address) && !url.startsWith("data:"));
    assert.deepEqual(foreign, []);
  });

  test("recovers by itself after a failed request", async () => {
    await page.route("**/data/state*", (route) => route.fulfill({ status: 503 }), { times: 1 });
    await page.getByRole("alert").waitFor();
    await page.getByRole("alert").waitFor({ state: "hidden" });
  });

  test("says that the engine has gone, and keeps the last picture", async () => {
    await engine.stop();
    await page.getByRole("alert").getByText("The engine has gone").waitFor();
    assert.ok((await page.locator("#events li").count()) > 0);
    await harness.checkTerrain(page);
  });
});
