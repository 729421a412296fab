// The map with its controls: what is shown, and what the pointer is on.

class WorldMap {
  #view = new Viewport();
  #scene = null;
  #dimension = null;
  #marker = null;
  // The view follows the regions until somebody moves it.
  #following = true;
  #queued = false;
  // Whether the last player has left the dimension while it was on show.
  #isDeserted = false;

  /** `frames`, if given, are all that will be shown, so that one view can hold them all. */
  constructor(root, run, terrain, frames, { onselect, onplayer, onpan }) {
    Object.assign(this, { run, terrain, frames, onpan });
    const label = "Map of regions. Arrow keys pan, plus and minus zoom, and 0 fits all.";
    this.canvas = el("canvas", { tabindex: 0, role: "application", "aria-label": label });
    this.tabs = el("div.choices.dimensions", { role: "group", "aria-label": "Dimension" });
    this.cursor = el("span.cursor");
    this.notice = el("p.notice", { role: "status", hidden: "" });
    this.legend = el("div.legend");
    this.ruler = el("div.ruler");
    const tool = (text, title, onclick) =>
      el("button", { title, "aria-label": title, onclick }, text);
    const zoom = (factor) => () => this.#moved(this.#view.zoom(factor));
    this.tools = el(
      "div.tools",
      null,
      tool("+", "Zoom in", zoom(2)),
      tool("−", "Zoom out", zoom(0.5)),
      tool("Fit", "Fit all regions", () => this.#fitAll()),
    );
    root.replaceChildren(
      el("header", null, el("h2", null, "Map"), this.tabs, this.cursor),
      this.notice,
      el("div.stage", null, this.canvas, this.tools, this.legend, this.ruler),
    );
    attachGestures(this.canvas, this.#view, {
      moved: () => this.#moved(),
      panned: onpan,
      clicked: (event) => {
        const region = this.#regionAt(event);
        const player = region && region === this.#scene.selected && this.#playerAt(region, event);
        if (player) onplayer(player.name);
        else onselect(region?.id ?? null);
      },
      hovered: (event) => this.#hover(event),
      fit: () => this.#fitAll(),
    });
    this.canvas.onpointerleave = hideTip;
    terrain.onchange = () => this.redraw();
    addEventListener("themechange", () => this.redraw());
    new ResizeObserver(() => {
      [this.#view.width, this.#view.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
      this.#fitIfFollowing(true);
    }).observe(this.canvas);
  }

  /** `scene` is `{ frame, colourOf, timed, selected, explained }`; the last two are regions. */
  show(scene) {
    const hasPlayers = (it) => playerCount(this.#here(it?.frame.regions ?? [])) > 0;
    this.#isDeserted = !hasPlayers(scene) && (this.#isDeserted || hasPlayers(this.#scene));
    this.#scene = scene;
    if (this.#isDeserted && !scene.frame.partial) this.#goWherePlayersAre();
    if (this.#dimension == null) {
      const frame = this.frames ? best(this.frames, (f) => f.regions.length) : scene.frame;
      this.#dimension = best(frame?.regions ?? [], (region) => region.players.length)?.dimension;
    }
    this.#showTabs();
    this.#showLegend();
    this.#fitIfFollowing(false);
  }

  #goWherePlayersAre() {
    const { dimension, players } = best(this.#scene.frame.regions, (it) => it.players.length) ?? {};
    if (!players?.length) return;
    const [from, to] = [this.#dimension, dimension].map(dimensionLabel);
    this.#open(dimension);
    this.#following = true;
    this.tell(`Nobody is left in the ${from}, so this is the ${to}.`);
  }

  #open(dimension) {
    if (dimension === this.#dimension) return;
    this.#dimension = dimension;
    this.#isDeserted = false;
    this.#marker = null;
    this.tell(null);
    this.#showTabs();
  }

  /** Says something above the map, or with null, nothing. */
  tell(text) {
    this.notice.hidden = text == null;
    patch(this.notice, text);
  }

  /** Puts a player in the middle. */
  centre({ name, region, x, z }) {
    const hasTravelled = this.#scene.isFollowing && region.dimension !== this.#dimension;
    this.goTo({ dimension: region.dimension, x, z });
    this.#marker = null;
    if (hasTravelled) this.tell([nameTag(name), ` is in the ${dimensionLabel(region.dimension)} now.`]);
  }

  /** Brings a region into sight, large enough to read its chain. */
  reveal(region) {
    const [bounds, view] = [boundsOf(region.rects), this.#view];
    if (!bounds) return;
    const pixels = Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1]) * view.scale;
    if (region.dimension === this.#dimension && view.contains(bounds) && pixels >= 64) return;
    this.#open(region.dimension);
    this.#marker = null;
    view.fit(bounds);
    view.zoom(0.7);
    this.#moved();
  }

  goTo({ dimension, x, z }) {
    this.#open(dimension ?? this.#dimension);
    this.#marker = { x, z };
    Object.assign(this.#view, { x, z, scale: Math.max(this.#view.scale, 0.12) });
    this.#moved();
  }

  redraw() {
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      if (this.#scene && this.#view.width) this.#paint();
    });
  }

  #here(items) {
    return items.filter((item) => item.dimension === this.#dimension);
  }

  #moved() {
    this.#following = false;
    hideTip();
    this.redraw();
  }

  #fitAll() {
    this.onpan();
    this.#following = true;
    this.#marker = null;
    this.#fitIfFollowing(true);
  }

  #fitIfFollowing(always) {
    const view = this.#view;
    // Asking has the browser lay the page out, so later sizes are left to the observer.
    if (!view.width) [view.width, view.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.redraw();
    if (!this.#following || !this.#scene || !view.width) return;
    const regions = (this.frames ?? [this.#scene.frame]).flatMap((f) => this.#here(f.regions));
    const bounds = boundsOf(regions.flatMap((region) => region.rects));
    if (!bounds) return;
    // Refitting at every step of a player would keep the picture, and its tiles, changing.
    if (always || !view.contains(bounds) || view.scaleToFit(bounds) > 1.8 * view.scale) {
      view.fit(bounds);
    }
  }

  #showTabs() {
    const { regions } = this.#scene.frame;
    const names = new Set([...this.run.dimensions, ...regions.map((region) => region.dimension)]);
    const tab = (name) => {
      const own = regions.filter((region) => region.dimension === name);
      const open = () => {
        this.onpan();
        this.#open(name);
        this.#fitAll();
      };
      const title = `${counted(playerCount(own), "player")} in ${counted(own.length, "region")}`;
      const count = el(own.some(isSlow) ? "span.count.alarm" : "span.count", { title });
      count.append(whole(playerCount(own)));
      const shown = name === (this.#dimension ?? this.run.dimensions[0]);
      return choice(shown, open, nameTag(dimensionLabel(name)), count);
    };
    patch(this.tabs, [...names].map(tab));
  }

  #showLegend() {
    const { timed, frame, explained } = this.#scene;
    const stops = RAMP.map((_, index) => rampColour(index / (RAMP.length - 1)));
    const marks = timed ? RAMP_MS : [0, 25, 50, 75, 100];
    const key = (kind, text) => el("span", null, el(`i.glyph.${kind}`), text);
    const generating = frame.frontiers.some(({ done, targets }) => done.length || targets.length);
    patch(
      this.legend,
      el("span", null, timed ? "ms a tick" : "% of players"),
      el(
        "span.ramp",
        null,
        el("i", { style: { background: `linear-gradient(90deg, ${stops.join()})` } }),
        el("span", null, marks.map((mark) => el("span", null, mark))),
      ),
      key("player", "player"),
      explained?.keystones.length > 0 && key("keystone", "holds it together"),
      explained?.anchors.length > 0 && key("anchor", "kept loaded"),
      generating && [key("done", "generated"), key("target", "to generate")],
    );
  }

  #regionAt({ offsetX, offsetY }) {
    const [x, z] = this.#view.toWorld(offsetX, offsetY);
    const away = ([west, north, width, height]) =>
      Math.max(west - x, x - west - width, north - z, z - north - height) * this.#view.scale;
    const nearness = (region) => region.rects.reduce((n, rect) => Math.max(n, -away(rect)), -1e9);
    const nearest = best(this.#here(this.#scene?.frame.regions ?? []), nearness);
    return nearest && nearness(nearest) > -8 ? nearest : null;
  }

  #playerAt(region, { offsetX, offsetY }) {
    const away = ({ x, z }) => {
      const [left, top] = this.#view.toScreen(x, z);
      return Math.hypot(left - offsetX, top - offsetY);
    };
    const nearest = best(region.players, (player) => -away(player));
    return nearest && away(nearest) < 7 ? nearest : null;
  }

  #hover(event) {
    const [x, z] = this.#view.toWorld(event.offsetX, event.offsetY).map(Math.floor);
    this.cursor.textContent = `x ${whole(x)}   z ${whole(z)}`;
    const region = this.#regionAt(event);
    this.canvas.classList.toggle("pointing", region != null);
    if (!region) return hideTip();
    const names = region.players.slice(0, 4).map(({ name }) => nameTag(name));
    showTip(
      event,
      el("b", null, `Region ${region.id}`, isStopped(region) && `, ${region.state}`),
      region.reason && sentence(region.reason),
      region.mspt != null && `${measure(region.mspt)} ms a tick`,
      `${counted(region.players.length, "player")} · ${counted(region.chunks, "chunk")}`,
      names.length > 0 && el("span.muted", null, names.map((tag, i) => [i ? ", " : "", tag])),
    );
  }

  #paint() {
    const [view, { frame, colourOf, selected, explained, player }] = [this.#view, this.#scene];
    const context = prepareCanvas(this.canvas, view.width, view.height);
    const dimension = this.run.dimensions.indexOf(this.#dimension ?? this.run.dimensions[0]);
    if (dimension >= 0) this.terrain.paint(context, view, dimension);
    const blocks = roundStep(50 / view.scale);
    this.ruler.textContent = counted(blocks, "block");
    this.ruler.style.width = `${blocks * view.scale}px`;

    const painter = new MapPainter(context, view, readTheme());
    for (const box of [this.tools, this.legend, this.ruler]) {
      painter.reserve(box.offsetLeft, box.offsetTop, box.offsetWidth, box.offsetHeight);
    }
    painter.ground();
    for (const frontier of this.#here(frame.frontiers)) painter.frontier(frontier);
    // What matters most is painted last, and labelled first.
    const regions = painter.inSight(this.#here(rankedRegions(frame)));
    for (const region of [...regions].reverse()) {
      painter.region(region, colourOf(region), region === selected);
    }
    const chained = regions.includes(explained) ? [explained] : [];
    for (const region of chained) painter.chain(region);
    for (const region of regions) painter.players(region);
    if (this.#marker) painter.marker(this.#marker);
    if (player && player.region.dimension === this.#dimension) painter.marker(player);
    // No label covers another, so those that must not be left out come first.
    const isUrgent = (region) => region === selected || isSlow(region);
    for (const region of regions.filter(isUrgent)) painter.regionLabel(region, region === selected);
    const unchained = regions.filter((region) => region !== explained);
    for (const region of chained.concat(unchained)) painter.playerLabels(region, player?.name);
    for (const region of regions.filter((one) => !isUrgent(one))) painter.regionLabel(region, false);
  }
}
