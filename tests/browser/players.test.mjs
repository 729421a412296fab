// Looking a player up, and what the page does when its selection moves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { openPage, photograph, shows, startBrowser, startScene, until } from "./harness.mjs";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser?.close());

/** The block in the middle of the map. */
async function middleX(page) {
  await page.locator("#map canvas").hover();
  return Number((await page.locator("#map .cursor").textContent()).match(/x (\S+)/)[1].replaceAll(",", ""));
}

test("all of 200 players are listed, and one is found, followed and linked to", async (context) => {
  const crowd = `world.mobs_per_player = 0\nswarms.bots = { count = 199, spacing = 24, behaviour = "idle" }
    players."Zoë & co".path = [{}, { at = "5m", x = 6000 }]`;
  const { page, address } = await startScene(context, browser, crowd);
  await page.goto(address);
  await page.getByRole("button", { name: /and \d+ more/ }).last().click();
  await page.getByLabel("Find a player").fill("");
  await until("200 rows", async () => (await page.locator("#players tbody tr").count()) === 200);
  await page.getByLabel("Find a player").fill("ZOË");
  await page.locator("#players tbody tr").click();
  await shows(page, "#detail", /Zoë & co.*Place\d+, -?\d+, 0Dimensionoverworld.*Region#\d+ · [\d.]+ TPS.*Waits for/);
  await page.getByRole("button", { name: "Follow" }).click();
  await photograph(page, "player");

  const link = page.url();
  await page.goto("about:blank");
  await page.goto(link);
  await page.getByRole("button", { name: "Follow", pressed: true }).waitFor();
  const first = await middleX(page);
  await until("the map to follow", async () => (await middleX(page)) > first + 30);

  await page.goto(address);
  await page.locator("#events").getByRole("button", { name: "Show more" }).click();
  await page.locator("#events").getByRole("button", { name: "Zoë & co" }).first().click();
  await shows(page, "#detail h2", "Zoë & co");
  assert.ok((await middleX(page)) > first, "it goes to where she is now");
});

test("the selection follows a merge, and the map a change of dimension", async (context) => {
  const walk = (name, x) => `players.${name}.path = [{ x = ${x} }, { at = "5s", x = 0, teleport = true },
    { at = "9s", dimension = "nether" }]`;
  const beside = `players.cy.path = [{ x = 1536 }, { at = "4s" }, { at = "5s", x = 0 },
    { at = "9s", dimension = "nether" }]`;
  const { page, address } = await startScene(context, browser, [walk("ann", 0), walk("bob", 0), beside].join("\n"));
  await page.goto(address);
  await page.getByLabel("Find a player").fill("cy");
  const region = (await page.locator("#players tbody td:nth-child(2)").textContent()).slice(1);
  const merge = async () => (await (await fetch(`${address}data/state`)).json()).events.find((it) => it.absorbed);
  await page.goto(`${address}#region=${region}`);
  await until("the merge", merge);
  const { absorbed, survivor } = await merge();
  await page.goto(`${address}#region=${absorbed}`);
  await shows(page, "#detail .notice", `Region ${absorbed} has merged into region ${survivor}.`);
  await photograph(page, "merged");
  await shows(page, "#map .notice", "Nobody is left in the overworld, so this is the nether.");
  await shows(page, "#map [aria-pressed=true]", "nether3");
  await photograph(page, "dimension");
});

test("rows do not change under the keyboard's focus", async (context) => {
  const comers = `swarms.bots = { count = 60, join_over = "30s" }\nplayers.ann = { path = [{ x = 1e5 }], leave = "5s" }
    world.unload_delay = "1t"`;
  const { page, address } = await startScene(context, browser, comers);
  await page.goto(address);
  for (const list of ["#regions tbody tr", "#events li"]) {
    const rows = page.locator(list);
    await rows.nth(1).waitFor();
    await rows.first().getByRole("button").first().focus();
    await page.keyboard.press("Tab");
    const focused = () => page.evaluate(() => {
      const row = document.activeElement.closest("tr, li");
      const { textContent } = row.querySelector(".text") ?? document.activeElement;
      return [[...row.parentNode.children].indexOf(row), textContent];
    });
    const before = await focused();
    await page.waitForTimeout(3500);
    assert.deepEqual(await focused(), before);
  }
});

test("a row that moves is still the one that was aimed at", async (context) => {
  const two = "players = { ann.path = [{}], bob.path = [{ x = 9000 }] }";
  const { page, address } = await startScene(context, browser, two);
  let slow = "ann";
  await page.route("**/data/state*", async (route) => {
    const json = await (await route.fetch()).json();
    for (const region of json.frame.regions) region.mspt = region.players[0]?.name === slow ? 90 : 1;
    json.events.push({ event: "note", tick: 0, text: `${slow} is slow` });
    await route.fulfill({ json });
  });
  await page.goto(address);
  await shows(page, "#lists", /Regions2Players2/);
  for (const list of ["#regions tbody tr", "#players tbody tr", "#events li"]) {
    if (list.includes("players")) await page.getByLabel("Find a player").fill(" ");
    const row = await page.locator(list).first().elementHandle();
    const label = () => row.evaluate((it) => (it.querySelector(".text") ?? it.querySelector("button")).textContent);
    const aimedAt = await label();
    slow = slow === "ann" ? "bob" : "ann";
    await until(`${list} to move`, () => row.evaluate((it) => it.previousSibling != null));
    assert.equal(await label(), aimedAt);
  }
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a real client has its ping and its bytes", async (context) => {
  const { page, engine, address } = await startScene(context, browser, `minecraft.timeout = "3s"`, "--minecraft", "0");
  const [host, port] = (await engine.address("minecraft")).split(":");
  const protocol = createRequire(new URL("../minecraft/", import.meta.url))("minecraft-protocol");
  const client = protocol.createClient({ host, port: Number(port), username: "steve", version: "1.21.1" });
  client.on("error", () => {});
  await page.goto(`${address}#player=steve`);
  await shows(page, "#detail", /Ping\d+ msSent[\d.]+ kB/);
  client.end();
  await shows(page, "#detail", "They are not online.");
});

test("a click on a merge shows that moment, and the forecast moves with the slider", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "chunkloom-report-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const scenario = fileURLToPath(new URL("../../scenarios/capacity.toml", import.meta.url));
  const file = join(folder, "r.html");
  execFileSync(process.env.CHUNKLOOM, ["run", scenario, "--html", file]);
  const { page, problems } = await openPage(browser);
  await page.goto(pathToFileURL(file).href);
  const { events, report } = JSON.parse(await page.locator("#data").textContent());
  await shows(page, "#answers", `of up to ${report.run.peak_players} players online`);
  assert.ok(report.run.peak_players < Object.keys(report.players).length);

  await page.getByRole("button", { name: "Merges and splits" }).click();
  while (await page.locator("#events .more").count()) await page.locator("#events .more").click();
  const seen = await page.locator("#events li.merge").evaluateAll((rows) =>
    rows.map((row) => {
      row.click();
      return ["#moment", "#detail h2"].map((selector) => document.querySelector(selector).textContent);
    }),
  );
  const merges = events.filter(({ event }) => event === "regions_merged");
  const ticks = seen.map(([moment]) => Number(moment.split("tick ")[1].replaceAll(",", "")));
  assert.deepEqual(ticks, merges.map(({ tick }) => tick));

  await page.getByRole("button", { name: "Show the longest tick" }).click();
  await shows(page, "#detail header", `${report.forecast.largest.players} players`);
  const time = await page.locator("#moment b").textContent();
  assert.match(await page.locator("#forecast-lines").textContent(), new RegExp(`at ${time.slice(0, -1)}`));
  await photograph(page, "forecast");
  const playhead = () => page.locator("#forecast .playhead").first().evaluate((it) => it.offsetLeft);
  const atLimit = await playhead();
  await page.locator("#slider").press("Home");
  assert.ok((await playhead()) < atLimit - 50);
  assert.deepEqual(problems, []);
});
