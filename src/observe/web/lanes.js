// Works out each region's life from a run's events and frames, and packs the lives into lanes.

/** Returns `{ lives, joins }`. A join leads from one life to another at a merge or a split. */
function regionLives(events, frames, endTick, timed) {
  const lives = new Map();
  const life = (id, tick) => {
    if (!lives.has(id)) lives.set(id, { id, from: tick, seen: tick, loads: [], faults: [] });
    const one = lives.get(id);
    [one.from, one.seen] = [Math.min(one.from, tick), Math.max(one.seen, tick)];
    return one;
  };
  const joins = [];
  const join = (event, fromId, toId) => {
    if (fromId === toId) return;
    const [from, to] = [life(fromId, event.tick), life(toId, event.tick)];
    from.notable = to.notable = true;
    if (event.event === "region_split") to.relative = from;
    else from.relative ??= to;
    joins.push({ event, from, to });
  };
  for (const event of events) {
    const kind = eventKind(event);
    if (kind === "merge") for (const id of [event.absorbed].flat()) join(event, id, event.survivor);
    else if (kind === "split") for (const id of event.parts) join(event, event.region, id);
    else if (event.region != null) {
      const one = life(event.region, event.tick);
      if (event.event === "region_ended") one.to = event.tick;
      if (kind === "fault") one.faults.push(event);
      one.notable ||= kind === "fault";
    }
  }
  for (const frame of frames) {
    const colourOf = colouring(frame, timed);
    for (const region of frame.regions) {
      const one = life(region.id, frame.tick);
      one.loads.push({ tick: frame.tick, colour: colourOf(region), region });
      one.slow ||= isSlow(region);
      one.notable ||= one.slow;
    }
  }
  // Where events were left out, the frames tell whether a region lasted.
  const lastFrame = frames.at(-1)?.tick ?? 0;
  for (const one of lives.values()) {
    one.to = Math.max(one.seen, one.to ?? (one.seen >= lastFrame ? endTick : 0));
  }
  return { lives: [...lives.values()].sort((a, b) => a.from - b.from || a.id - b.id), joins };
}

/** Gives each life the free lane nearest its relative's, and returns the lives of each lane. */
function packLanes(lives, gapTicks) {
  const lanes = [];
  for (const life of lives) {
    const wanted = life.relative?.lane ?? 0;
    let lane = null;
    for (let index = 0; index < lanes.length; index++) {
      if (lanes[index].at(-1).to + gapTicks > life.from) continue;
      if (lane == null || Math.abs(index - wanted) < Math.abs(lane - wanted)) lane = index;
    }
    life.lane = lane ?? lanes.push([]) - 1;
    lanes[life.lane].push(life);
  }
  // Lanes that are joined become neighbours, so that connectors stay short among hundreds.
  const related = lanes.map(() => new Set());
  for (const { lane, relative } of lives) {
    if (relative?.lane == null) continue;
    related[lane].add(relative.lane);
    related[relative.lane].add(lane);
  }
  const order = new Set();
  // Taken from the end, so those with a slow region come out on top.
  const hasSlow = (lane) => lanes[lane].some((life) => life.slow);
  const stack = [...lanes.keys()].sort((a, b) => hasSlow(a) - hasSlow(b) || b - a);
  while (stack.length) {
    const lane = stack.pop();
    if (!order.has(lane)) stack.push(...[...related[lane]].reverse());
    order.add(lane);
  }
  const ordered = [...order].map((lane) => lanes[lane]);
  ordered.forEach((lane, index) => lane.forEach((life) => (life.lane = index)));
  return ordered;
}
