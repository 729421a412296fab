// Starts the binary and the browser, and holds the checks that both pages share.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const STORY = fileURLToPath(new URL("story.toml", import.meta.url));
export const MARKUP_NAME = "<img src=x onerror=alert(1)>";
const PATIENCE_MS = 40_000;
/**
 * Firefox ESR cannot be told which colours the system prefers, and takes light ones. Playwright
 * 1.65 and later fail on that, which is why this stays at 1.64.
 */
const IS_FIREFOX = process.env.BROWSER === "firefox";

/** Runs `chunkloom run` with some arguments. */
export function startEngine(...args) {
  assert.ok(process.env.CHUNKLOOM, "set CHUNKLOOM to the path of the chunkloom binary");
  const stdio = ["ignore", "ignore", "pipe"];
  const child = spawn(process.env.CHUNKLOOM, ["run", ...args], { stdio });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  const ended = once(child, "close").then(([code]) => ({ code, log }));
  return {
    ended,
    signal: (signal) => child.kill(signal),
    says: (words) => until(`it to say ${words}`, () => log.includes(words)),
    async address(of = "dashboard") {
      const find = () => log.match(new RegExp(`${of} at (\\S+)\\s`))?.[1];
      await until(`the ${of}'s address`, () => find() || child.exitCode != null);
      return find() ?? assert.fail(`the engine ended early:\n${log}`);
    },
    stop(signal = "SIGINT") {
      child.kill(signal);
      return ended;
    },
  };
}

function findProgram(setting, names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env[setting] ?? paths.find(existsSync) ?? assert.fail(`put ${names[0]} on PATH, or set ${setting}`);
}

/** Chromium, or Firefox if BROWSER says so. */
export function startBrowser() {
  if (IS_FIREFOX) {
    const executablePath = findProgram("FIREFOX", ["firefox", "firefox-esr"]);
    return firefox.launch({ executablePath, channel: "moz-firefox" });
  }
  const executablePath = findProgram("CHROMIUM", ["chromium", "chromium-browser"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Runs a flat world in real time with `text` added to its scenario, and opens no page yet. All is
 * cleared away when the test `context` ends, which fails if a page has logged an error.
 */
export async function startScene(context, browser, text, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), "chunkloom-scene-"));
  const [scenario, report] = ["scene.toml", "report.html"].map((name) => join(folder, name));
  const world = `clock = "realtime"\nduration = "5m"\nlod.enabled = false\nworld.view_distance = 2
    dimensions = { overworld.generator = "flat", nether.generator = "flat" }`;
  writeFileSync(scenario, `${world}\n${text}`);
  const { page, problems } = await openPage(browser);
  const engine = startEngine(scenario, "--dashboard", "0", "--html", report, "--threads", "2", ...flags);
  context.after(async () => {
    await page.close();
    await engine.stop("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
    assert.deepEqual(problems, []);
  });
  const address = await engine.address();
  const openReport = async () => {
    await page.goto("about:blank");
    await engine.stop();
    await page.goto(pathToFileURL(report).href);
  };
  return { page, engine, address, openReport };
}

/** Waits until an element has some text. */
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** Saves a picture of the page, if SCREENSHOTS names a folder for them. */
export async function photograph(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

/** Opens a page, and records its requests, and its errors and dialogs as `problems`. */
export async function openPage(browser) {
  const viewport = { width: 1400, height: 1000 };
  const page = await browser.newPage({ viewport, colorScheme: "light" });
  page.setDefaultTimeout(PATIENCE_MS);
  const [problems, requests] = [[], []];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => {
    problems.push(`a dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => requests.push(request.url()));
  return { page, problems, requests };
}

export async function until(what, condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

export const regionRows = (page) => page.locator("#regions tbody tr");

export function untilRegions(page, count) {
  return until(`${count} regions`, async () => (await regionRows(page).count()) === count);
}

export async function checkFeed(page) {
  await page.getByRole("button", { name: "Merges and splits" }).click();
  await page.locator("#events li.merge", { hasText: "visitor" }).waitFor();
  await page.locator("#events li.split", { hasText: "visitor" }).waitFor();
  assert.equal(await page.locator("#events li").count(), 2);
  await page.locator("#events").getByRole("button", { name: "All" }).click();
}

/** Only terrain is opaque: all else on the canvas is thin or translucent. */
export function checkTerrain(page) {
  const opaqueShare = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let opaque = 0;
    for (let alpha = 3; alpha < data.length; alpha += 4) opaque += data[alpha] === 255;
    return opaque / (data.length / 4);
  };
  const canvas = page.locator("#map canvas");
  return until("terrain", async () => (await canvas.evaluate(opaqueShare)) > 0.2);
}

/** Needs the two regions with which the story ends. */
export async function checkChain(page) {
  const select = async (players) => {
    const titles = await page.locator("#regions th").allTextContents();
    const column = titles.indexOf("Players") + 1;
    const cell = page.locator(`td:nth-child(${column}):text-is("${players}")`);
    await regionRows(page).filter({ has: cell }).getByRole("button").press("Enter");
    await page.locator("#regions tr.selected", { has: cell }).waitFor();
    return page.locator("#detail .chain .chip").allTextContents();
  };
  assert.deepEqual(await select(1), ["visitor"]);
  const chain = await select(3);
  assert.equal(chain[1], "bridge");
  assert.deepEqual(chain.sort(), [MARKUP_NAME, "ada", "bridge"]);
  const keystones = await page.locator("#detail .keystones li").allTextContents();
  assert.equal(keystones.length, 1);
  assert.match(keystones[0], /^bridge.*1 \+ 1 players/);
}

export async function checkNamesStayText(page) {
  await page.locator("#detail .chain").getByText(MARKUP_NAME).waitFor();
  await page.locator("#events").getByText(MARKUP_NAME).first().waitFor();
  assert.equal(await page.locator("h1").textContent(), "<b>story</b>");
  assert.equal(await page.locator("img, h1 b").count(), 0);
}

export async function checkPanAndZoom(page) {
  const canvas = page.locator("#map canvas");
  await canvas.scrollIntoViewIfNeeded();
  const { x, y } = await canvas.boundingBox();
  const blockAt = async (left) => {
    // A click on a button may have scrolled the page.
    const { x, y } = await canvas.boundingBox();
    // Firefox tells of no move to the same place, and of any other only with the next frame.
    for (const top of [101, 100]) await page.mouse.move(x + left, y + top);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const text = await page.locator("#map .cursor").textContent();
    return Number(text.match(/x (\S+)/)[1].replaceAll(",", ""));
  };
  const blocksAcross = async () => (await blockAt(400)) - (await blockAt(200));

  const grabbed = await blockAt(200);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 100, { steps: 3 });
  await page.mouse.up();
  assert.ok((await blockAt(200)) < grabbed);
  assert.ok(Math.abs((await blockAt(300)) - grabbed) <= 1, "the land follows a drag");

  const before = await blocksAcross();
  await page.mouse.wheel(0, -300);
  await until("the wheel to zoom in", async () => (await blocksAcross()) < before * 0.9);
  const near = await blocksAcross();
  await page.getByRole("button", { name: "Zoom out" }).click();
  const far = await blocksAcross();
  assert.ok(Math.abs(far - 2 * near) <= 3, `the button doubles the view: ${near}, then ${far}`);

  const west = await blockAt(200);
  await canvas.press("ArrowRight");
  assert.ok((await blockAt(200)) > west, "an arrow key pans");
  await page.getByRole("button", { name: "Fit all regions" }).click();
}

export async function checkThemes(page) {
  const red = () => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]);
  assert.ok((await page.evaluate(red)) > 200);
  if (IS_FIREFOX) await page.getByRole("button", { name: "Dark theme" }).click();
  else await page.emulateMedia({ colorScheme: "dark" });
  await page.getByRole("button", { name: "Light theme" }).waitFor();
  assert.ok((await page.evaluate(red)) < 50);
  await page.getByRole("button", { name: "Light theme" }).click();
  assert.ok((await page.evaluate(red)) > 200);
  await page.reload();
  await page.getByRole("button", { name: "Dark theme" }).waitFor();
}

export async function checkPhoneWidth(page) {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 375, height: 700 });
  await page.waitForFunction(() => document.documentElement.scrollWidth <= 375);
  await page.setViewportSize(size);
}
