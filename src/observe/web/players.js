// The list of players, and the view of one that says why they lag.

// A list of up to this many is whole. A longer one begins short, so that it keeps up with clicks.
const [PLAYERS_AT_A_TIME, FIRST_OF_MANY] = [250, 50];
// From these on, a player notices.
const [LONG_WAIT_MS, HIGH_PING_MS] = [1000, 200];
const byName = new Intl.Collator("en", { numeric: true });

/** A frame's players by name, each with its `region`. */
const playersOf = remembered((frame) => {
  const players = new Map();
  for (const region of frame.regions) {
    for (const one of region.players) players.set(one.name, { region, ...one });
  }
  return players;
});

/** What makes a player lag, as sentences, with the gravest first. */
function causesOfLag(run, { region, wait }, connection) {
  const ticks = `Ticks of their region take ${measure(region.mspt)} ms, of ${BUDGET_MS}`;
  const causes = [];
  if (isStopped(region)) causes.push(`Their region is ${region.state}: ${region.reason}.`);
  else if (isSlow(region)) causes.push(`${[ticks, whySlow(run, region)].filter(Boolean).join(": ")}.`);
  else if (isBehind(region)) causes.push(`${ticks}, but it has fallen behind: it waits for a thread.`);
  if (wait?.ms >= LONG_WAIT_MS) causes.push("Land reaches them late: generation or the disk is behind.");
  if (connection?.ping_ms >= HIGH_PING_MS) causes.push("Their connection is slow to answer.");
  return causes;
}

const isLagging = ({ region, wait }, connection) =>
  isSlow(region) || isBehind(region) || wait?.ms >= LONG_WAIT_MS || connection?.ping_ms >= HIGH_PING_MS;

class PlayerTable {
  #added = 0;
  #scene = null;
  #query = null;
  // Sorting thousands of names is slow unless they are nearly in order, as last time's are.
  #names = [];

  constructor(root, onselect) {
    Object.assign(this, { root, onselect, order: new SteadyRows(root, (player) => player.name) });
  }

  /** Those whose names have `query` in them, or with `#12`, those of that region. */
  find({ frame, connections }, query) {
    const part = query.trim().toLowerCase();
    const matches = ({ name, region }) => part === `#${region.id}` || name.toLowerCase().includes(part);
    const rank = (one) => 2 * (one.name.toLowerCase() === part) + isLagging(one, connections.get(one.name));
    const ranks = [[], [], [], []];
    for (const one of this.#inOrder(playersOf(frame))) if (matches(one)) ranks[rank(one)].push(one);
    return [].concat(...ranks.reverse());
  }

  #inOrder(players) {
    if (this.#names.length !== players.size || !this.#names.every((name) => players.has(name))) {
      const stayers = this.#names.filter((name) => players.has(name));
      this.#names = [...new Set([...stayers, ...players.keys()])].sort(byName.compare);
    }
    return this.#names.map((name) => players.get(name));
  }

  show(scene, query, hasChanged = scene.frame !== this.#scene?.frame || query !== this.#query) {
    [this.#scene, this.#query] = [scene, query];
    if (hasChanged) this.#fill(scene, query);
    markRow(this.root, scene.playerName);
  }

  #fill(scene, query) {
    const players = this.order.arrange(this.find(scene, query));
    if (!players.length) {
      const text = query.trim() ? "Nobody who is online has that name." : "Nobody is online.";
      return patch(this.root, el("p.empty", null, text));
    }
    const columns = [
      ["Region", ({ region }) => `#${region.id}`],
      scene.frame.regions.some((one) => one.tps != null) && ["TPS", ({ region }) => fixed(region.tps, 1)],
      scene.timed && ["Chunks due", ({ wait }) => whole(wait?.chunks ?? 0)],
      scene.connections.size > 0 && ["Ping", ({ name }) => whole(scene.connections.get(name)?.ping_ms)],
    ].filter(Boolean);
    const titles = [
      el("th", null, "Player"),
      columns.map(([title]) => el("th.number", null, title)),
      el("th", null, "Place"),
    ];
    const first = players.length > PLAYERS_AT_A_TIME ? FIRST_OF_MANY : PLAYERS_AT_A_TIME;
    const rows = players.slice(0, first + this.#added).map((row) => this.#row(row, columns, scene));
    const more = () => {
      this.#added += PLAYERS_AT_A_TIME;
      this.show(this.#scene, query, true);
    };
    patchKeyed(
      this.root,
      el("table", null, el("thead", null, el("tr", null, titles)), el("tbody", null, rows)),
      moreButton(players.length - rows.length, more),
    );
  }

  #row([name, player], columns, scene) {
    if (!player) return goneRow(name, nameTag(name), "is not online", columns.length + 1);
    const { region, x, z } = player;
    const button = el("button", { "data-key": name }, nameTag(name));
    return el(
      isLagging(player, scene.connections.get(name)) ? "tr.slow" : "tr",
      { onclick: () => this.onselect(name), "data-row": name },
      el("td", null, button, stateBadge(region)),
      columns.map(([, cell]) => el("td.number", null, cell(player))),
      el("td.muted", null, `${dimensionLabel(region.dimension)} ${x}, ${z}`),
    );
  }
}

function playerSection(run, { player, connections, timed }) {
  const { name, region, wait, x, y, z } = player;
  const connection = connections.get(name);
  const pace = [
    region.tps != null && `${fixed(region.tps, 1)} TPS`,
    region.mspt != null && `${measure(region.mspt)} ms a tick`,
  ];
  const facts = [
    ["Place", `${x}, ${y}, ${z}`],
    ["Dimension", dimensionLabel(region.dimension)],
    ["Region", present([`#${region.id}`, pace]).join(" · ")],
    timed && ["Waits for", wait ? `${counted(wait.chunks, "chunk")}, up to ${whole(wait.ms)} ms` : "no chunks"],
    connection && ["Ping", connection.ping_ms == null ? "not measured yet" : `${connection.ping_ms} ms`],
    connection && ["Sent", byteSize(connection.bytes)],
  ].filter(Boolean);
  const causes = causesOfLag(run, player, connection);
  const verdict = causes.length ? "p.cause.bad" : "p.cause.good";
  return el(
    "div.person",
    null,
    timed && el(verdict, null, causes.join(" ") || "Nothing on the server holds them up."),
    el("dl", null, facts.map(([term, text]) => el("div", null, el("dt", null, term), el("dd", null, text)))),
  );
}
