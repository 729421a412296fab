// The report: the verdict, and a replay of the run.

const PLAY_STEP_MS = 160;

function showVerdict({ run, report }) {
  const { expectations } = report;
  const failed = expectations.filter((one) => !one.passed);
  let [tone, word] = report.passed ? ["good", "Passed"] : ["bad", "Failed"];
  if (report.run.interrupted) [tone, word] = ["warn", "Interrupted"];
  else if (report.passed && !expectations.length) word = "Finished";
  const total = expectations.length;
  const met = `${total - failed.length} of ${counted(total, "expectation")}`;
  const troubles = [
    report.run.faults > 0 && counted(report.run.faults, "fault"),
    report.regions.restarts > 0 && counted(report.regions.restarts, "restart"),
    report.regions.halted > 0 && `${counted(report.regions.halted, "region")} halted`,
  ];
  const summary = [total ? `${met} met` : "No expectations", ...present(troubles)];
  const line = ({ key, rule, value, passed }) =>
    el(
      passed ? "li.good" : "li.bad",
      null,
      el("b.tick", { role: "img", "aria-label": passed ? "met" : "unmet" }, passed ? "✓" : "✗"),
      el("code", null, nameTag(key), ` ${rule}`),
      el("span.muted", null, value == null ? "unknown" : `was ${value}`),
    );
  patch(
    byId("verdict"),
    el(`div.outcome.${tone}`, null, el("b", null, word), el("span", null, summary.join(" · "))),
    el("ul", null, [...failed, ...expectations.filter((one) => one.passed)].map(line)),
  );
  document.title = `${run.name} · ${word} · chunkloom`;
  patch(byId("title"), nameTag(run.name));
  patch(byId("about"), describeRun(run));
  patch(byId("clock"), el("b", null, clockTime(report.run.ticks)), ` · digest ${report.digest}`);
}

function showFigures({ run, ticks, regions, chunks, generation, entities, players }) {
  const tiles = [
    ticks.tps_min != null && {
      title: "Lowest TPS",
      value: fixed(ticks.tps_min, 1),
      unit: "over 5 s",
      note: `Ticks ${measure(ticks.late_ms_p99)} ms late at p99`,
      tone: ticks.tps_min < 18 ? "bad" : ticks.tps_min < 19.5 ? "warn" : "good",
    },
    ticks.mspt_p99 != null && {
      title: "Tick time",
      value: measure(ticks.mspt_p99),
      unit: "ms at p99",
      note: `Median ${measure(ticks.mspt_p50)} ms, longest ${measure(ticks.mspt_max)} ms`,
    },
    {
      title: "Regions",
      value: whole(regions.peak),
      unit: "at the peak",
      note: `${counted(regions.merges, "merge")}, ${counted(regions.splits, "split")}`,
    },
    {
      title: "Largest region",
      value: whole(regions.most_players),
      unit: `of ${counted(Object.keys(players).length, "player")}`,
      note: `${whole(entities.peak)} entities in all at the peak`,
    },
    {
      title: "Generated",
      value: whole(chunks.generated + generation.completed),
      unit: "chunks",
      note: `${whole(generation.completed)} in the background`,
    },
    run.wall_s != null && {
      title: "Wall time",
      value: timeSpan(run.wall_s),
      note: `CPU ${timeSpan(run.cpu_s)}, memory ${whole(run.peak_rss_mb)} MB`,
    },
  ];
  patch(byId("answers"), present(tiles).map(answerTile));
}

function showForecast({ lines, cores, samples }) {
  byId("forecast").hidden = false;
  patch(byId("forecast-lines"), lines.map((line) => el("p", null, line)));
  const versus = (regions, single) => [[regions, "regions"], [single, "one region"]];
  const specs = [
    { title: "Forecast lowest TPS", unit: "", series: versus("tps_min", "single_tps"), top: 20 },
    {
      title: "Forecast slowest tick",
      unit: "ms",
      series: versus("mspt_max", "single_mspt"),
      limit: { value: BUDGET_MS, label: `${BUDGET_MS} ms budget`, always: true },
    },
    {
      title: "Forecast busy cores",
      unit: "",
      series: [["cores_busy", "busy"]],
      limit: { value: cores, label: counted(cores, "core"), always: true },
    },
  ];
  for (const chart of makeCharts(byId("forecast-charts"), specs)) chart.show(samples);
}

/** Makes the slider and its button call `show` with a frame. Returns a way to move them. */
function startPlayer(frames, show) {
  const [slider, button] = [byId("slider"), byId("play")];
  let timer = null;
  const move = (index) => {
    const frame = frames[index];
    slider.value = index;
    slider.setAttribute("aria-valuetext", clockTime(frame.tick));
    patch(byId("moment"), el("b", null, clockTime(frame.tick)), ` · tick ${whole(frame.tick)}`);
    show(frame);
  };
  const pause = () => {
    clearInterval(timer);
    [timer, button.textContent] = [null, "Play"];
  };
  const atEnd = () => slider.valueAsNumber === frames.length - 1;
  const seek = (frame) => {
    pause();
    move(frames.indexOf(frame));
  };
  slider.max = frames.length - 1;
  slider.disabled = button.disabled = frames.length < 2;
  slider.oninput = () => seek(frames[slider.valueAsNumber]);
  button.onclick = () => {
    if (timer) return pause();
    if (atEnd()) move(0);
    button.textContent = "Pause";
    timer = setInterval(() => (atEnd() ? pause() : move(slider.valueAsNumber + 1)), PLAY_STEP_MS);
  };
  return seek;
}

function showReport(data) {
  showVerdict(data);
  showFigures(data.report);
  if (data.forecast) showForecast(data.forecast);

  const frames = data.frames.length ? data.frames : [{ tick: 0, regions: [], frontiers: [] }];
  const endTick = Math.max(1, data.report.run.ticks, frames.at(-1).tick);
  const world = new WorldView(data.run, new StoredTerrain(data.tiles), frames);
  const seekTick = (tick) => seek(best(frames, (frame) => -Math.abs(frame.tick - tick)));
  const seekEvent = (event) => {
    // The next frame is the first that shows what the event did.
    seek(frames.find((frame) => frame.tick > event.tick) ?? frames.at(-1));
    world.goTo(event);
  };
  const timeline = new Timeline(byId("timeline"), data, endTick, world.timed, (tick, event, id) => {
    if (event) return seekEvent(event);
    seekTick(tick);
    if (id != null) world.select(id, true);
  });
  const charts = makeCharts(byId("charts"), sampleCharts(data.run), seekTick);
  for (const chart of charts) chart.show(data.samples);
  const seek = startPlayer(frames, (frame) => {
    world.show(frame);
    for (const view of [timeline, ...charts]) view.mark(frame.tick);
  });
  const leftOut = data.events_left_out > 0 && `${counted(data.events_left_out, "event")} left out.`;
  new EventFeed(byId("events"), seekEvent).show(data.events, leftOut);

  // It opens where there is most to explain: a slow region, and then the largest.
  const interest = ({ regions }) =>
    regions.some(isSlow) * 1e9 +
    regions.reduce((most, region) => Math.max(most, region.players.length), 0) * 1e4 +
    regions.length;
  seek(best([...frames].reverse(), interest));
}

startTheme();
showReport(JSON.parse(byId("data").textContent));
