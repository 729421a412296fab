// The head of the report: how the run ended, and its main figures.

/** The tone and the words. No run in which a region stopped is green. */
function outcomeOf({ run, regions, passed, expectations }) {
  const outage = present([regions.halted > 0 && "halted", regions.hung > 0 && "hung"]).join(" and ");
  let [tone, word] = passed ? ["good", expectations.length ? "Passed" : "Finished"] : ["bad", "Failed"];
  if (run.interrupted) [tone, word] = [passed ? "warn" : "bad", "Interrupted"];
  if (outage) return ["bad", word === "Finished" ? `A region ${outage}` : `${word}: a region ${outage}`];
  return [tone === "good" && run.faults + regions.restarts > 0 ? "warn" : tone, word];
}

function describeOutage({ tick, region, halted, reason, players }) {
  const who = players.length === 1 ? nameTag(players[0]) : counted(players.length, "player");
  const what = halted ? `halted: ${reason}` : `hung in ${reason}`;
  return el("span", null, `At ${clockTime(tick)}, region ${region} (`, who, `) ${what}`);
}

/** `onoutage` gets the outage that is clicked. */
function showVerdict({ run, report }, onoutage) {
  const { expectations, outages } = report;
  const { ticks, planned_ticks, interrupted, ended_hung, faults } = report.run;
  const failed = expectations.filter((one) => !one.passed);
  const [tone, word] = outcomeOf(report);
  const total = expectations.length;
  const summary = present([
    interrupted && `After ${clockTime(ticks)} of ${clockTime(planned_ticks)}`,
    total ? `${total - failed.length} of ${counted(total, "expectation")} met` : "No expectations",
    faults > 0 && counted(faults, "fault"),
    report.regions.restarts > 0 && counted(report.regions.restarts, "restart"),
    ended_hung && "still hung at the end, so its changes are lost",
  ]);
  const line = ({ key, rule, value, passed }) =>
    el(
      passed ? "li.good" : "li.bad",
      null,
      el("b.tick", { role: "img", "aria-label": passed ? "met" : "unmet" }, passed ? "✓" : "✗"),
      el("code", null, nameTag(key), ` ${rule}`),
      el("span.muted", null, value == null ? "unknown" : `was ${value}`),
    );
  const outageLine = (one) => el("li.bad", null, el("button", { onclick: () => onoutage(one) }, describeOutage(one)));
  const lines = [...failed, ...expectations.filter((one) => one.passed)].map(line);
  patch(
    byId("verdict"),
    el(`div.outcome.${tone}`, null, el("b", null, word), el("span", null, summary.join(" · "))),
    el("ul", null, outages.slice(0, 10).map(outageLine), lines),
  );
  document.title = `${run.name} · ${word} · chunkloom`;
  patch(byId("title"), nameTag(run.name));
  patch(byId("about"), describeRun(run));
  patch(byId("clock"), el("b", null, clockTime(ticks)), report.digest && ` · digest ${report.digest}`);
}

function showFigures({ run, ticks, regions, chunks, generation, entities, regions_only }) {
  const tiles = [
    ticks.tps_min != null && {
      title: "Lowest TPS",
      value: fixed(ticks.tps_min, 1),
      unit: "over 5 s",
      note: `Ticks ${measure(ticks.late_ms_p99)} ms late at p99`,
      tone:
        ticks.tps_min < 18 || regions.halted + regions.hung > 0 ? "bad" : ticks.tps_min < HOLDING_TPS ? "warn" : "good",
    },
    ticks.mspt_p99 != null && {
      title: "Tick time",
      value: measure(ticks.mspt_p99),
      unit: "ms at p99",
      note: [
        `Median ${measure(ticks.mspt_p50)} ms, `,
        run.ended_hung ? "and the longest never ended" : `longest ${measure(ticks.mspt_max)} ms`,
      ],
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
      unit: `of up to ${counted(run.peak_players, "player")} online`,
      note: `${whole(entities.peak)} entities in all at the peak`,
    },
    !regions_only && {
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
