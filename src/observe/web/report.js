// The report: a replay of the run, and its forecast.

const PLAY_STEP_MS = 160;

/** Returns its charts. */
function showForecast({ lines, cores, samples }, { seekTick, seekLimit }) {
  byId("forecast").hidden = false;
  const button = el("button.link", { onclick: seekLimit }, "Show the longest tick on the map");
  const paragraph = (line) => el("p", null, line, line.startsWith("The limit") && [" ", button]);
  patch(byId("forecast-lines"), lines.map(paragraph));
  const versus = (regions, classic) => [[regions, "regions"], [classic, "classic"]];
  const specs = [
    { title: "Forecast lowest TPS", unit: "", series: versus("tps_min", "classic_tps"), top: 20 },
    {
      title: "Forecast slowest tick",
      unit: "ms",
      series: versus("mspt_max", "classic_mspt"),
      limit: { value: BUDGET_MS, label: `${BUDGET_MS} ms budget`, always: true },
    },
    {
      title: "Forecast busy cores",
      unit: "",
      series: [["cores_busy", "busy"]],
      limit: { value: cores, label: counted(cores, "core"), always: true },
    },
  ];
  const charts = makeCharts(byId("forecast-charts"), specs, seekTick);
  for (const chart of charts) chart.show(samples);
  return charts;
}

/** Makes the slider and its button call `show` with a frame. Returns a way to move them. */
function startPlayer(frames, show) {
  const [slider, button] = [byId("slider"), byId("play")];
  let timer = null;
  const move = (frame) => {
    // The frame of an event may have no place of its own on the slider.
    slider.value = frames.findLastIndex((it) => it.tick <= frame.tick);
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
    move(frame);
    writeLink({ tick: frame.tick });
  };
  slider.max = frames.length - 1;
  slider.disabled = button.disabled = frames.length < 2;
  slider.oninput = () => seek(frames[slider.valueAsNumber]);
  button.onclick = () => {
    if (timer) return pause();
    if (atEnd()) move(frames[0]);
    button.textContent = "Pause";
    const step = () => (atEnd() ? seek(frames.at(-1)) : move(frames[slider.valueAsNumber + 1]));
    timer = setInterval(step, PLAY_STEP_MS);
  };
  return seek;
}

/** Whether what `event` did is to be seen in `frame`. */
function showsEvent(frame, event) {
  const find = (id) => frame.regions.find((region) => region.id === id);
  switch (event.event) {
    case "regions_merged":
      return !find(event.absorbed) && (!frame.partial || find(event.survivor));
    case "region_split":
      return event.parts.some(find);
    case "region_hung":
      return find(event.region)?.state === "hung";
    case "region_failed":
      return find(event.region) && (!event.halted || find(event.region).state === "halted");
    default:
      return !frame.partial && frame.tick >= event.tick;
  }
}

/** Where there is most to explain: a region that has stopped, a slow one, or else the largest. */
function mostTelling(frames) {
  const most = (regions, figure) => regions.reduce((high, one) => Math.max(high, figure(one)), 0);
  const interest = ({ regions }) =>
    most(regions, severity) * 1e15 +
    most(regions, (one) => (isSlow(one) ? Math.min(Math.round(one.mspt ?? 0), 1e5) : 0)) * 1e9 +
    most(regions, (one) => one.players.length) * 1e4 +
    regions.length;
  return best([...frames].reverse(), interest);
}

function showReport(data) {
  const { run, report, events } = data;
  const all = [...data.moments, ...data.frames].sort((a, b) => a.tick - b.tick);
  const complete = all.filter((frame) => !frame.partial);
  const frames = complete.filter((frame, index) => frame.tick !== complete[index + 1]?.tick);
  if (!frames.length) frames.push({ tick: 0, regions: [], frontiers: [] });
  const endTick = Math.max(1, report.run.ticks, frames.at(-1).tick);
  const linkedTick = () => Number.parseInt(readLink().get("tick"));
  const world = new WorldView(run, new StoredTerrain(data.tiles), frames);
  world.selection.events = events;

  const seekTick = (tick) => seek(best(frames, (frame) => -Math.abs(frame.tick - tick)));
  const seekEvent = (event) => {
    // In real time a frame may be a little off.
    const [early, late] = run.clock === "realtime" ? [1, TICKS_PER_SECOND] : [0, 0];
    const isNear = ({ tick }) => tick >= event.tick - early && tick <= event.tick + late;
    const own = all.find((frame) => isNear(frame) && showsEvent(frame, event));
    const frame = own ?? frames.find((it) => it.tick >= event.tick) ?? frames.at(-1);
    seek(frame);
    world.goTo(event);
    const [shown, meant] = [frame.tick, event.tick].map(clockTime);
    if (frame.partial) world.map.tell(`Only the regions of this event were recorded at ${shown}.`);
    else if (!own && (shown !== meant || eventKind(event) === "fault")) {
      world.map.tell(`No picture was taken of this event. This one is of ${shown}, just after it.`);
    }
  };
  const seekLimit = () => {
    const { tick, players } = report.forecast.largest;
    const frame = data.moments.findLast((it) => it.tick === tick) ?? frames[0];
    seek(frame);
    world.goTo({ region: frame.regions.find((it) => it.players.length === players)?.id });
  };

  showVerdict(data, ({ tick, region, halted }) =>
    seekEvent({ tick, region, halted, event: halted ? "region_failed" : "region_hung" }),
  );
  showFigures(report);
  const timeline = new Timeline(byId("timeline"), { events, frames }, endTick, world.timed, (tick, event, id) => {
    if (event) return seekEvent(event);
    seekTick(tick);
    if (id != null) world.selectRegion(id, true);
  });
  const charts = makeCharts(byId("charts"), sampleCharts(run), seekTick);
  for (const chart of charts) chart.show(data.samples);
  if (data.forecast) charts.push(...showForecast(data.forecast, { seekTick, seekLimit }));
  const seek = startPlayer(frames, (frame) => {
    world.map.tell(null);
    world.show(frame);
    for (const view of [timeline, ...charts]) view.mark(frame.tick);
  });
  const leftOut = data.events_left_out > 0 && `${counted(data.events_left_out, "event")} left out.`;
  const onname = (name) => world.goTo({ player: name });
  new EventFeed(byId("events"), { onpick: seekEvent, onname }).show(events, leftOut);

  const hasStopped = report.outages.length > 0;
  if (linkedTick() >= 0) seekTick(linkedTick());
  else if (report.forecast && !hasStopped) seekTick(report.forecast.largest.tick);
  else seek(mostTelling(frames));
  addEventListener("hashchange", () => linkedTick() >= 0 && seekTick(linkedTick()));
}

startTheme();
showReport(JSON.parse(byId("data").textContent));
