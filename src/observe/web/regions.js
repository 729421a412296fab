// The table of the busiest regions, and what ties it to the map and to the panel of one region.

const ROWS_AT_A_TIME = 30;

/** A region's tick as a bar, divided by phase. */
function phaseBar(run, region) {
  const total = sum(region.phases);
  const part = (ms, index) =>
    el("i", {
      title: `${run.phases[index]}: ${measure(ms)} ms`,
      style: { width: `${(100 * ms) / total}%`, background: phaseColour(index) },
    });
  return el("span.bar", null, total > 0 && region.phases.map(part));
}

class RegionTable {
  #rows = ROWS_AT_A_TIME;
  #order = new Map();

  constructor(root, run, onselect) {
    Object.assign(this, { run, onselect, summary: el("span.aside"), body: el("div.scroll") });
    const head = el("header", null, el("h2", null, "Busiest regions"), this.summary);
    root.replaceChildren(head, this.body);
  }

  show(scene) {
    const { frame, timed } = scene;
    const regions = [...frame.regions].sort(busiestFirst);
    // Rows keep their places while somebody is aiming at one.
    if (this.body.matches(":hover") || this.body.querySelector(":focus-visible")) {
      const place = (region) => this.#order.get(region.id) ?? this.#order.size;
      regions.sort((a, b) => place(a) - place(b));
    }
    this.#order = new Map(regions.map((region, index) => [region.id, index]));
    const players = counted(playerCount(regions), "player");
    patch(this.summary, `${counted(regions.length, "region")} · ${players}`);
    if (!regions.length) return patch(this.body, el("p.empty", null, "There are no regions."));

    const columns = [
      regions.some((region) => region.tps != null) && ["TPS", (r) => fixed(r.tps, 1)],
      timed && ["ms", (r) => measure(r.mspt)],
      timed && ["Load", (r) => percent(r.mspt == null ? null : r.mspt / BUDGET_MS)],
      ["Players", (r) => whole(r.players.length)],
      ["Entities", (r) => whole(r.entities)],
      ["Chunks", (r) => whole(r.chunks)],
    ].filter(Boolean);
    const titles = [
      el("th", null, "Region"),
      columns.map(([title]) => el("th.number", null, title)),
      el("th", null, timed ? "Tick by phase" : "Who"),
    ];
    const rows = regions.slice(0, this.#rows).map((region) => this.#row(region, columns, scene));
    const more = () => {
      this.#rows += ROWS_AT_A_TIME;
      this.show(scene);
    };
    const hidden = regions.length - rows.length;
    patch(
      this.body,
      el("table", null, el("thead", null, el("tr", null, titles)), el("tbody", null, rows)),
      hidden > 0 && el("button.more", { onclick: more }, `Show more (${whole(hidden)} left)`),
    );
  }

  #row(region, columns, { colourOf, selected, timed }) {
    const chosen = region === selected;
    const phase = largestPhase(this.run, region);
    const about = { "aria-pressed": chosen, title: `In ${dimensionLabel(region.dimension)}` };
    let last = region.players.slice(0, 1).map(({ name }) => nameTag(name));
    if (isStopped(region)) last = el("b", null, region.state);
    else if (timed) last = [phaseBar(this.run, region), el("span.muted", null, phase?.name)];
    return el(
      `tr.${chosen ? "selected" : ""}.${isSlow(region) ? "slow" : ""}`,
      { onclick: () => this.onselect(chosen ? null : region.id) },
      el("td", null, el("button", about, swatch(colourOf(region)), `#${region.id}`)),
      columns.map(([, cell]) => el("td.number", null, cell(region))),
      el("td.phases", null, last),
    );
  }
}

/** The map, the table and the panel, showing one frame and sharing one selection. */
class WorldView {
  #frame = { tick: 0, regions: [], frontiers: [] };
  #selected = null;

  constructor(run, terrain, frames = null) {
    this.run = run;
    this.timed = frames?.some((frame) => frame.regions.some((r) => r.mspt != null)) ?? true;
    this.map = new WorldMap(byId("map"), run, terrain, frames, (id) => this.select(id));
    this.table = new RegionTable(byId("regions"), run, (id) => this.select(id, true));
    addEventListener("keydown", (event) => event.key === "Escape" && this.select(null));
  }

  show(frame = this.#frame) {
    this.#frame = frame;
    const selected = this.#find(this.#selected);
    const explained = selected ?? best(frame.regions, (region) => region.players.length);
    const { timed } = this;
    const scene = { frame, timed, colourOf: colouring(frame, timed), selected, explained };
    this.map.show(scene);
    this.table.show(scene);
    showRegionPanel(byId("detail"), this.run, scene, {
      clear: () => this.select(null),
      goTo: (place) => this.goTo(place),
    });
  }

  select(id, reveal = false) {
    this.#selected = id;
    if (reveal && this.#find(id)) this.map.reveal(this.#find(id));
    this.show();
  }

  /** Goes to the place of an event or a player, and selects the region concerned if it is left. */
  goTo(place) {
    const region = this.#find(place.survivor ?? place.region);
    if (place.x != null) this.map.goTo(place);
    this.select(region?.id ?? this.#selected, region != null && place.x == null);
    byId("map").scrollIntoView({ block: "nearest" });
  }

  #find(id) {
    return this.#frame.regions.find((region) => region.id === id);
  }
}
