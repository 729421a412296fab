// The dashboard's headline: one tile for each of an operator's questions.

/** Regions tell of their ticks a little later than the sample does, and it must not gainsay them. */
function describeTicks({ frame, now }) {
  const times = [now.mspt_max, ...frame.regions.map((region) => region.mspt)];
  const longest = best(times.filter((ms) => ms != null), (ms) => ms);
  if (now.mspt_mean == null) return "No tick has ended in the last second";
  return `${measure(now.mspt_mean)} ms a tick, up to ${measure(longest)} ms`;
}

function paceAnswer(run, { frame, now }, earlier) {
  const tickTime = describeTicks({ frame, now });
  if (run.clock === "lockstep") {
    const before = earlier.at(-4) ?? earlier[0];
    const seconds = now.wall_s - before?.wall_s;
    const pace = now.mspt_mean == null ? 0 : (now.tick - before?.tick) / seconds;
    const value = seconds > 0 ? whole(pace) : DASH;
    return { title: "Pace, in lockstep", value, unit: "ticks a second", note: tickTime };
  }
  const { regions } = frame;
  const behind = regions.filter(isBehind);
  const rates = regions.map((region) => region.tps).filter((tps) => tps != null);
  if (rates.length && now.tps_min != null) rates.push(now.tps_min);
  const lowest = best(rates, (tps) => -tps);
  const tile = { title: "Holding 20 TPS?", value: fixed(lowest, 1), unit: "lowest TPS" };
  if (behind.length) {
    const share = (count, total, noun) => `${whole(count)} of ${counted(total, noun)}`;
    const where = share(behind.length, regions.length, "region");
    const who = share(playerCount(behind), playerCount(regions), "player");
    const tone = lowest < 18 || behind.some(isStopped) ? "bad" : "warn";
    return { ...tile, tone, note: [el("b", null, "Not in "), `${where}, with ${who}`] };
  }
  if (lowest == null) return { ...tile, note: "Nothing is measured yet" };
  if (lowest < HOLDING_TPS) return { ...tile, tone: "warn", note: `Recovering · ${tickTime}` };
  return { ...tile, tone: "good", note: [el("b", null, "Yes"), ` · ${tickTime}`] };
}

function slowestAnswer(run, { frame }, select) {
  const title = "Slowest region";
  const [region] = rankedRegions(frame);
  if (!region) return { title, value: DASH, note: "There are no regions" };
  const why = whySlow(run, region);
  const [first] = region.players;
  const others = region.players.length > 1 && ` and ${whole(region.players.length - 1)} more`;
  return {
    title,
    value: isStopped(region) ? region.state : measure(region.mspt),
    unit: `${isStopped(region) ? "" : "ms a tick in "}region ${region.id}`,
    tone: isSlow(region) ? "bad" : region.mspt > BUDGET_MS * 0.7 ? "warn" : "",
    note: [
      why && [el("b", null, why), " · "],
      first ? ["around ", nameTag(first.name), others] : "no players",
    ],
    onclick: () => select(region.id),
  };
}

function generationAnswer({ generation }) {
  const { status, completed, remaining, failed, rate, eta_s, in_flight } = generation;
  const { stored, stored_shown } = generation;
  const title = "Background generation";
  const mapped =
    stored_shown < stored && `${whole(stored_shown)} of ${counted(stored, "stored chunk")} mapped`;
  if (status === "disabled") return { title, value: "off", note: mapped || "Disabled by setting" };
  const total = completed + remaining;
  if (!total) return { title, value: status, note: mapped || "Nothing to generate" };
  const facts = [
    remaining > 0 && status !== "paused" && `${whole(rate)} a second`,
    remaining > 0 && eta_s != null && `${timeSpan(eta_s)} left`,
    in_flight > 0 && `${whole(in_flight)} in flight`,
    failed > 0 && `${whole(failed)} failed`,
    mapped,
  ];
  const done = el("i", { style: { width: `${(100 * completed) / total}%` } });
  return {
    title,
    value: `${Math.floor((100 * completed) / total)}%`,
    unit: `${whole(completed)} of ${counted(total, "chunk")}`,
    tone: failed > 0 || status === "throttled" || status === "paused" ? "warn" : "",
    extra: el("span.progress", null, done),
    note: [
      el("b", null, status[0].toUpperCase() + status.slice(1)),
      present(facts).map((fact) => ` · ${fact}`),
    ],
  };
}

function whyOneRegion(run, region) {
  const [keystone] = rankedKeystones(region);
  if (run.single) return "Each dimension is one region, by setting";
  if (region.groups > 1) return `${region.groups} groups have drifted apart, and will split`;
  if (region.players.length === 1) return "No two players share a region";
  if (!keystone) return "No one player's leaving would split it";
  const who = el("b", null, nodeLabel(chainNodes(region)[keystone.index]));
  return ["Without ", who, ` it splits into ${listParts(keystone.parts)}`];
}

function largestAnswer(run, { frame }, select) {
  const title = "Largest region";
  const players = playerCount(frame.regions);
  if (!players) return { title, value: DASH, note: "Nobody is online" };
  const region = best(frame.regions, (one) => one.players.length);
  return {
    title,
    value: percent(region.players.length / players),
    unit: `${whole(region.players.length)} of ${counted(players, "player")} in region ${region.id}`,
    note: whyOneRegion(run, region),
    onclick: () => select(region.id),
  };
}

function clientsAnswer({ now }) {
  const sent = now.client_bytes_per_s == null ? null : now.client_bytes_per_s / 1000;
  return {
    title: "Minecraft clients",
    value: whole(now.clients),
    unit: "playing",
    note: `${whole(sent)} kB/s · ${fixed(now.gateway_cores, 2)} cores`,
  };
}

function showAnswers(run, state, earlier, select) {
  const answers = [
    paceAnswer(run, state, earlier),
    slowestAnswer(run, state, select),
    generationAnswer(state),
    largestAnswer(run, state, select),
    ...(run.has_gateway ? [clientsAnswer(state)] : []),
  ];
  patch(byId("answers"), answers.map(answerTile));
}
