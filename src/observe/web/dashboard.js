// The live dashboard: polls the engine, and says so when it does not answer.

const [POLL_MS, RETRY_MS, TIME_OUT_MS] = [1000, 3000, 8000];
// After this long with no answer, what the page shows is no longer live.
const STALE_MS = 2500;
// The charts and the events follow in a frame of their own, so that a click never waits for all.
const HISTORY_DELAY_MS = 100;
const MOST_SAMPLES = 600;
const MOST_EVENTS = { outage: 200, fault: 200, other: 1000 };

/** The engine's answer, or null if it gave none. */
async function ask(url) {
  try {
    const signal = AbortSignal.timeout(TIME_OUT_MS);
    const response = await fetch(url, { signal, cache: "no-store" });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

/** The first of each rank, so that faults outlast other events. */
function latestEvents(events) {
  const room = { ...MOST_EVENTS };
  const rank = (event) => {
    if (event.halted || event.event === "region_hung") return "outage";
    return eventKind(event) === "fault" ? "fault" : "other";
  };
  return events.filter((event) => room[rank(event)]-- > 0);
}

class Dashboard {
  #samples = [];
  #lastSeconds = [];
  #events = [];
  query = "samples=0&events=0";

  constructor(run) {
    this.run = run;
    document.title = `${run.name} · chunkloom`;
    patch(byId("title"), nameTag(run.name));
    patch(byId("about"), describeRun(run));
    this.terrain = new LiveTerrain();
    this.world = new WorldView(run, this.terrain);
    this.charts = makeCharts(byId("charts"), sampleCharts(run));
    this.feed = new EventFeed(byId("events"), {
      onpick: (event) => this.world.goTo(event),
      onname: (name) => this.world.goTo({ player: name }),
    });
    this.feed.show();
  }

  show(state) {
    const { run, world } = this;
    this.query = `samples=${state.next_samples}&events=${state.next_events}`;
    this.#samples = [...this.#samples, ...state.samples].slice(-MOST_SAMPLES);
    this.#lastSeconds = [...this.#lastSeconds.slice(-3), state.now];
    this.terrain.versions = state.terrain;
    const { tick } = state.frame;
    let end = run.duration_ticks == null ? "" : ` of ${clockTime(run.duration_ticks)}`;
    if (end && tick >= run.duration_ticks) end = " · the scenario has ended";
    patch(byId("clock"), el("b", null, clockTime(tick)), `${end} · tick ${whole(tick)}`);
    showTroubles(state.troubles);
    showAnswers(run, state, this.#lastSeconds, (id) => world.selectRegion(id, true));
    if (state.events.length) this.#events = latestEvents([...state.events.reverse(), ...this.#events]);
    world.selection.events = this.#events;
    world.connections = new Map(Object.entries(state.connections));
    world.show(state.frame);
    showWorkers(state.workers);
    setTimeout(() => {
      if (state.events.length) this.feed.show(this.#events);
      for (const chart of this.charts) chart.show(this.#samples);
    }, HISTORY_DELAY_MS);
  }
}

function showTroubles(troubles) {
  const lines = troubles.slice(0, 3).map(sentence);
  if (troubles.length > 3) lines.push(`And ${whole(troubles.length - 3)} more.`);
  byId("troubles").hidden = !troubles.length;
  patch(byId("troubles"), lines.map((line) => el("li", null, line)));
}

function showConnection({ answeredAt, hasFailed }) {
  const silence = Date.now() - answeredAt;
  const isLive = !hasFailed && silence < STALE_MS;
  byId("gone").hidden = isLive;
  document.body.classList.toggle("stale", !isLive);
  if (isLive) return patch(byId("link"), el("span.pill.good", null, "Live"));
  const pill = hasFailed ? "Gone" : `No answer for ${whole(silence / 1000)} s`;
  patch(byId("link"), el("span.pill.bad", null, pill));
  patch(
    byId("gone"),
    el("b", null, hasFailed ? "The engine has gone." : "The engine does not answer."),
    ` This is the picture of ${new Date(answeredAt).toLocaleTimeString()},`,
    " and the page carries on by itself if the engine comes back.",
  );
}

async function runDashboard() {
  const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const shown = () => new Promise((resolve) => (document.onvisibilitychange = resolve));
  const link = { answeredAt: Date.now(), hasFailed: false };
  setInterval(() => showConnection(link), 250);
  let dashboard = null;
  for (;;) {
    while (document.hidden) await shown();
    const started = performance.now();
    if (!dashboard) {
      const run = await ask("data/run");
      if (run) dashboard = new Dashboard(run);
    }
    const state = dashboard && (await ask(`data/state?${dashboard.query}`));
    // Reading a large state takes a while and so does showing it. A click may come between the two.
    await after(0);
    // Another engine has the port, and may be another release with other scripts.
    if (state && state.instance !== dashboard.run.instance) return location.reload();
    link.hasFailed = state == null;
    if (state) link.answeredAt = Date.now();
    showConnection(link);
    try {
      if (state) dashboard.show(state);
      else if (dashboard) dashboard.terrain.versions = null;
    } catch (error) {
      // One state that cannot be shown must not freeze a page that says it is live.
      reportError(error);
    }
    await after(state ? Math.max(200, started + POLL_MS - performance.now()) : RETRY_MS);
  }
}

startTheme();
runDashboard();
