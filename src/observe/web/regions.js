// The table of regions, with the busiest first.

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
  #scene = null;

  constructor(root, run, onselect) {
    Object.assign(this, { root, run, onselect, order: new SteadyRows(root, (region) => region.id) });
  }

  show(scene, hasChanged = scene.frame !== this.#scene?.frame) {
    this.#scene = scene;
    if (hasChanged) this.#fill(scene);
    markRow(this.root, scene.selected?.id);
  }

  #fill(scene) {
    const { frame, timed } = scene;
    const regions = this.order.arrange(rankedRegions(frame));
    if (!regions.length) return patch(this.root, el("p.empty", null, "There are no regions."));

    const columns = [
      frame.regions.some((region) => region.tps != null) && ["TPS", (r) => fixed(r.tps, 1)],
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
    const rows = regions.slice(0, this.#rows).map((row) => this.#row(row, columns, scene));
    const more = () => {
      this.#rows += ROWS_AT_A_TIME;
      this.show(this.#scene, true);
    };
    patchKeyed(
      this.root,
      el("table", null, el("thead", null, el("tr", null, titles)), el("tbody", null, rows)),
      moreButton(regions.length - rows.length, more),
    );
  }

  #row([id, region], columns, { colourOf, timed }) {
    if (!region) return goneRow(id, `#${id}`, "has ended, or merged", columns.length + 1);
    const about = { title: `In ${dimensionLabel(region.dimension)}`, "data-key": id };
    let last = region.players.slice(0, 1).map(({ name }) => nameTag(name));
    if (region.reason) last = el("span.reason", { title: region.reason }, region.reason);
    else if (timed) {
      last = [phaseBar(this.run, region), el("span.muted", null, largestPhase(this.run, region)?.name)];
    }
    return el(
      isSlow(region) ? "tr.slow" : "tr",
      { onclick: () => this.onselect(id === this.#scene.selected?.id ? null : id), "data-row": id },
      el("td", null, el("button", about, swatch(colourOf(region)), `#${id}`), stateBadge(region)),
      columns.map(([, cell]) => el("td.number", null, cell(region))),
      el("td.phases", null, last),
    );
  }
}

/** Shows which row of a table is selected, which is far quicker than filling it again. */
function markRow(root, key) {
  for (const row of root.querySelectorAll("[data-row]")) {
    const isChosen = key != null && row.dataset.row === String(key);
    row.classList.toggle("selected", isChosen);
    row.querySelector("button").setAttribute("aria-pressed", isChosen);
  }
}

/** The row of what has gone while the keyboard was in its table. */
function goneRow(key, label, text, colspan) {
  const first = el("td", null, el("button", { "data-key": key }, label));
  return el("tr.muted", { "data-row": key }, first, el("td", { colspan }, text));
}
