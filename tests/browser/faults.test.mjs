// What the dashboard and the report say when things go wrong.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { photograph, shows, startBrowser, startScene, until } from "./harness.mjs";

const TWO_REGIONS = "players = { ann.path = [{}], bob.path = [{ x = 9000 }] }\n";
const PANICS = [5, 10, 15].map((tick) => `{ at = "${tick}t", do = "panic", pos = [0, 0] }`);
const lag = (millis, ticks) =>
  `events = [{ at = "1s", do = "lag", pos = [0, 0], millis = ${millis}, for = "${ticks}t" }]`;

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser?.close());

const tile = (title) => `.answer:has(.caption:text-is("${title}"))`;

test("a halt shows everywhere with its reason, and outlasts other events", async (context) => {
  const comers = `swarms.bots = { count = 600, spacing = 0, behaviour = "idle", center = [9000, 0], join_over = "2s" }`;
  const tasks = Array.from({ length: 300 }, (_, n) => `{ at = "3s", do = "probe", pos = [${20000 + n * 4000}, 0, 0] }`);
  const scenario = `world.mobs_per_player = 0\nworld.unload_delay = "1t"\n${TWO_REGIONS}${comers}
    events = [${[...PANICS, ...tasks]}]`;
  const { page, address, openReport } = await startScene(context, browser, scenario);
  await page.goto(address);
  await shows(page, tile("Slowest region"), /halted.*`panic` event.*ann/);
  await shows(page, tile("Holding 20 TPS?"), /0\.0lowest/);
  await shows(page, "#troubles", "has halted");
  await shows(page, ".chart:has(h3:has-text('Lowest TPS')) .keys", /^0$/);
  await until("over 1,000 events", async () => (await (await fetch(`${address}data/state`)).json()).next_events > 1150);
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await page.getByRole("button", { name: "Faults" }).click();
    await shows(page, "#events li", "failed and halted");
  }
  await photograph(page, "halt");

  await page.setViewportSize({ width: 375, height: 1400 });
  const badge = await page.locator("#regions .alarm", { hasText: "halted" }).boundingBox();
  assert.ok(badge.x + badge.width < 375);
  await photograph(page, "halt-phone");
  await page.setViewportSize({ width: 1400, height: 1000 });

  await openReport();
  await shows(page, ".outcome.bad", /a region halted.*of 5:00/);
  await shows(page, tile("Lowest TPS"), /TPS0\.0/);
  await shows(page, "#verdict li", /ann.*halted.*`panic` event/);
  await shows(page, "#regions tr", "halted");
  await photograph(page, "halt-report");
});

test("a page that is opened in a hang shows who is in it, and the phase", async (context) => {
  const { page, engine, address, openReport } = await startScene(context, browser, TWO_REGIONS + lag(9000, 2));
  await engine.says("has not ended");
  await page.goto(address);
  await shows(page, tile("Slowest region"), /hung.*is in tasks.*ann/);
  await page.locator(tile("Slowest region")).click();
  await shows(page, "#detail", /hung.*1 player · 25 chunks.*is in tasks.*ann/);
  assert.doesNotMatch(await page.locator("#detail").textContent(), /random ticks/);
  await photograph(page, "hang");

  await page.locator("#troubles").waitFor({ state: "hidden" });
  await until("the hang to be forgotten", async () => {
    const number = async (title, pattern) =>
      Number((await page.locator(tile(title)).textContent()).match(pattern)?.[1].replace(",", ""));
    const [slowest, longest] = await Promise.all([
      number("Slowest region", /region([\d.,]+)ms/),
      number("Holding 20 TPS?", /up to ([\d.,]+)/),
    ]);
    assert.ok(!(slowest > 100 && longest < 10), `${slowest} ms a tick, but up to ${longest}`);
    return slowest < 50 && longest < 50;
  });

  await openReport();
  await shows(page, ".outcome.bad", "a region hung");
  await shows(page, "#verdict li", /ann.*hung in tasks/);
  await shows(page, "#regions tr", "hung");
  await photograph(page, "hang-report");
});

test("a page that is opened in long ticks names their region", async (context) => {
  const { page, address } = await startScene(context, browser, TWO_REGIONS + lag(900, 2000));
  await new Promise((resolve) => setTimeout(resolve, 2500));
  await page.goto(address);
  await page.locator(".answer").first().waitFor();
  assert.match(await page.locator(tile("Slowest region")).textContent(), /tasks.*around ann/);
  await shows(page, tile("Holding 20 TPS?"), "Not in 1 of 2 regions");
  await page.getByLabel("Find a player").fill("ann");
  await page.keyboard.press("Enter");
  await shows(page, "#detail .cause", /Ticks of their region take \d{3} ms.*tasks/);
  await photograph(page, "long-ticks");
});

test("a run that is stopped in a hang has a report that shows it", async (context) => {
  const { page, engine, openReport } = await startScene(context, browser, TWO_REGIONS + lag(60000, 2));
  await engine.says("has not ended");
  await openReport();
  await shows(page, ".outcome.bad", /a region hung.*still hung at the end/);
  await shows(page, "#regions tr", "hung");
  await photograph(page, "stopped-in-hang");
});

test("a lockstep run that is held keeps its history", async (context) => {
  const flags = ["--clock", "lockstep", "--set", "duration=10m", "--hold"];
  const { page, engine, address } = await startScene(context, browser, TWO_REGIONS, ...flags);
  await engine.says("Ctrl-C");
  await page.goto(address);
  const samples = async () => (await (await fetch(`${address}data/state`)).json()).samples;
  await until("the last sample", async () => (await samples()).at(-1)?.tick === 12000);
  const before = await samples();
  await page.waitForTimeout(2500);
  assert.deepEqual(await samples(), before);
  assert.ok(before.length > 5 && before[0].tick < 3000, `the first is of tick ${before[0].tick}`);
  await page.getByRole("img", { name: "Tick time over time" }).getByText("4:00").waitFor();
  await photograph(page, "held");
});

test("a frozen engine is not called live", async (context) => {
  const { page, engine, address } = await startScene(context, browser, TWO_REGIONS);
  await page.goto(address);
  await shows(page, "#link", "Live");
  engine.signal("SIGSTOP");
  await shows(page, "#link", /No answer for [23] s/);
  await shows(page, "#gone", "does not answer");
  await photograph(page, "frozen");
  engine.signal("SIGCONT");
  await shows(page, "#link", "Live");
});
