// The live dashboard: polls the engine, and says so when it has gone.

const [POLL_MS, RETRY_MS, TIME_OUT_MS] = [1000, 3000, 8000];
const [MOST_SAMPLES, MOST_EVENTS] = [600, 1000];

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

class Dashboard {
  #samples = [];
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
    this.feed = new EventFeed(byId("events"), (event) => this.world.goTo(event));
    this.feed.show();
  }

  show(state) {
    const { run, world } = this;
    this.query = `samples=${state.next_samples}&events=${state.next_events}`;
    this.#samples = [...this.#samples, ...state.samples].slice(-MOST_SAMPLES);
    this.terrain.versions = state.terrain;
    const { tick } = state.frame;
    let end = run.duration_ticks == null ? "" : ` of ${clockTime(run.duration_ticks)}`;
    if (end && tick >= run.duration_ticks) end = " · the scenario has ended";
    patch(byId("clock"), el("b", null, clockTime(tick)), `${end} · tick ${whole(tick)}`);
    showAnswers(run, state, this.#samples, (id) => world.select(id, true));
    world.show(state.frame);
    showWorkers(state.workers);
    for (const chart of this.charts) chart.show(this.#samples);
    if (state.events.length) {
      this.#events = [...state.events.reverse(), ...this.#events].slice(0, MOST_EVENTS);
      this.feed.show(this.#events);
    }
  }
}

function showConnection(live) {
  if (!live && byId("gone").hidden) patch(byId("gone-at"), new Date().toLocaleTimeString());
  byId("gone").hidden = live;
  document.body.classList.toggle("stale", !live);
  patch(byId("link"), el(live ? "span.pill.good" : "span.pill.bad", null, live ? "Live" : "Gone"));
}

async function runDashboard() {
  const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const shown = () => new Promise((resolve) => (document.onvisibilitychange = resolve));
  let dashboard = null;
  for (;;) {
    while (document.hidden) await shown();
    const started = performance.now();
    if (!dashboard) {
      const run = await ask("data/run");
      if (run) dashboard = new Dashboard(run);
    }
    const state = dashboard && (await ask(`data/state?${dashboard.query}`));
    // Another engine has the port, and may be another release with other scripts.
    if (state && state.instance !== dashboard.run.instance) return location.reload();
    showConnection(state != null);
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
