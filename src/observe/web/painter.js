// Draws one picture of the map, layer by layer.

// A region narrower than this many pixels is drawn as a marker of that size.
const LEAST_REGION_PIXELS = 7;
const MOST_LABELS = 120;

/** The edges `[x0, z0, x1, z1]` of the union of disjoint rectangles. */
const outlineOf = remembered((rects) => {
  const [rows, columns] = [new Map(), new Map()];
  const add = (lines, at, ...ends) => (lines.get(at) ?? lines.set(at, []).get(at)).push(...ends);
  for (const [x, z, width, height] of rects) {
    for (const at of [z, z + height]) add(rows, at, x, x + width);
    for (const at of [x, x + width]) add(columns, at, z, z + height);
  }
  // An inner edge is covered twice, so pairing the sorted ends leaves only the outer ones.
  const edges = [];
  for (const lines of [rows, columns]) {
    for (const [at, ends] of lines) {
      ends.sort((a, b) => a - b);
      for (let index = 0; index < ends.length; index += 2) {
        const [from, to] = [ends[index], ends[index + 1]];
        if (from < to) edges.push(lines === rows ? [from, at, to, at] : [at, from, at, to]);
      }
    }
  }
  return edges;
});

/** The places for a label on each side of a point. */
const around = (left, top, width, gap) => [
  [left - width / 2, top + gap],
  [left - width / 2, top - gap - 17],
  [left + gap, top - 8],
  [left - width - gap, top - 8],
];

class MapPainter {
  #taken = [];
  #labels = 0;
  #boxes = new Map();

  constructor(context, view, theme) {
    Object.assign(this, { context, view, theme });
    context.lineJoin = context.lineCap = "round";
    context.textBaseline = "middle";
  }

  #fill(path, colour, alpha = 1) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: alpha }).fill(path);
    this.context.globalAlpha = 1;
  }

  #stroke(path, colour, lineWidth, alpha = 1) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth, globalAlpha: alpha });
    this.context.stroke(path);
    this.context.globalAlpha = 1;
  }

  #area(rects) {
    const [path, { scale }] = [new Path2D(), this.view];
    for (const [x, z, width, height] of rects) {
      path.rect(...this.view.toScreen(x, z), width * scale, height * scale);
    }
    return path;
  }

  #lines(edges) {
    const path = new Path2D();
    for (const [x0, z0, x1, z1] of edges) {
      path.moveTo(...this.view.toScreen(x0, z0));
      path.lineTo(...this.view.toScreen(x1, z1));
    }
    return path;
  }

  #disc([left, top], radius) {
    const path = new Path2D();
    path.arc(left, top, radius, 0, 2 * Math.PI);
    return path;
  }

  /** Those of `regions` that are in sight. The other methods take only these. */
  inSight(regions) {
    const { view, view: { scale } } = this;
    const [x, z] = view.toWorld(0, 0);
    return regions.filter((region) => {
      const bounds = boundsOf(region.rects);
      if (!bounds) return false;
      const left = (bounds[0] - x) * scale, right = (bounds[2] - x) * scale;
      const top = (bounds[1] - z) * scale, bottom = (bounds[3] - z) * scale;
      if (right < 0 || bottom < 0 || left > view.width || top > view.height) return false;
      const size = Math.max(right - left, bottom - top);
      return this.#boxes.set(region, { top, bottom, size, centre: [(left + right) / 2, (top + bottom) / 2] });
    });
  }

  /** Mutes the terrain, so that the colours of load are the strongest on the map. */
  ground() {
    const { view, theme } = this;
    const all = new Path2D(`M0 0H${view.width}V${view.height}H0Z`);
    // From far away terrain is only speckle, which would compete with small regions.
    const distance = clamp(Math.log2(0.1 / view.scale) / 3, 0, 1);
    this.#fill(all, theme.ground, 0.46 + 0.28 * distance);
    const step = 2 ** Math.ceil(Math.log2(90 / view.scale));
    const [west, north] = view.toWorld(0, 0);
    const [east, south] = view.toWorld(view.width, view.height);
    const first = (edge) => Math.ceil(edge / step) * step;
    const edges = [];
    for (let x = first(west); x < east; x += step) edges.push([x, north, x, south]);
    for (let z = first(north); z < south; z += step) edges.push([west, z, east, z]);
    this.#stroke(this.#lines(edges), theme.ink, 1, 0.06);
  }

  frontier({ done, working, targets }) {
    const { context, view, theme } = this;
    this.#fill(this.#area(done), theme.frontier, 0.16);
    this.#stroke(this.#lines(outlineOf(done)), theme.frontier, 1, 0.8);
    this.#fill(this.#area(working), theme.frontier);
    context.setLineDash([3, 5]);
    for (const { x, z, radius } of targets) {
      const pixels = radius * view.scale;
      // Dashing a circle far larger than the screen stalls the browser.
      if (pixels < 4 || pixels > 20000) continue;
      this.#stroke(this.#disc(view.toScreen(x, z), pixels), theme.frontier, 1.25, 0.9);
    }
    context.setLineDash([]);
  }

  region(region, colour, selected) {
    const box = this.#boxes.get(region);
    const { context, theme } = this;
    if (isSlow(region) && box.size < 48) {
      const halo = this.#disc(box.centre, box.size * 0.7 + 13);
      this.#fill(halo, colour, 0.28);
      this.#stroke(halo, colour, 2);
    }
    let area, edge;
    if (box.size < LEAST_REGION_PIXELS) {
      const side = LEAST_REGION_PIXELS;
      const left = Math.round(box.centre[0] - side / 2), top = Math.round(box.centre[1] - side / 2);
      // Paths are dear, and thousands of markers need none.
      context.fillStyle = colour;
      if (!selected) return context.fillRect(left, top, side, side);
      edge = area = new Path2D();
      area.rect(left, top, side, side);
    } else {
      [area, edge] = [this.#area(region.rects), this.#lines(outlineOf(region.rects))];
    }
    const small = box.size < 24;
    const width = small ? 1 : 2;
    this.#fill(area, colour, small ? 0.85 : isSlow(region) ? 0.5 : 0.3);
    if (selected) this.#stroke(edge, theme.ink, width + 4);
    else this.#stroke(edge, theme.card, width + 2, 0.6);
    this.#stroke(edge, colour, width);
  }

  chain(region) {
    if (this.#boxes.get(region).size < 48) return;
    const nodes = chainNodes(region);
    const ends = (link) => link.flatMap((index) => [nodes[index].x, nodes[index].z]);
    const path = this.#lines(region.links.map(ends));
    this.#stroke(path, this.theme.card, 4.5, 0.8);
    this.#stroke(path, this.theme.ink, 1.75);
    for (const { x, z } of region.anchors) {
      const [left, top] = this.view.toScreen(x, z);
      const diamond = new Path2D(`M${left} ${top - 5}l5 5l-5 5l-5 -5Z`);
      this.#fill(diamond, this.theme.card);
      this.#stroke(diamond, this.theme.ink, 1.5);
    }
    for (const { index } of region.keystones) {
      const ring = this.#disc(this.view.toScreen(nodes[index].x, nodes[index].z), 7);
      this.#fill(ring, this.theme.key);
      this.#stroke(ring, this.theme.card, 1.5);
    }
  }

  players(region) {
    const { size } = this.#boxes.get(region);
    if (size < 14) return;
    for (const { x, z } of region.players) {
      const [left, top] = this.view.toScreen(x, z);
      const dot = this.#disc([left, top], size < 48 ? 1.75 : 3);
      // Each label is checked against all that is reserved, so a crowd is not.
      if (size >= 64 && this.#taken.length < 300) this.reserve(left - 4, top - 4, 8, 8);
      this.#stroke(dot, this.theme.card, size < 48 ? 1 : 2.5);
      this.#fill(dot, this.theme.ink);
    }
  }

  /** Keeps labels out of a box of the screen. */
  reserve(left, top, width, height) {
    this.#taken.push([left, top, left + width, top + height]);
  }

  /** Writes `text` at the first of `places(width)` that is free, or not at all. */
  #label(text, places, { weight = 500, back = this.theme.card, ink = this.theme.ink } = {}) {
    if (this.#labels >= MOST_LABELS) return;
    const { context, view } = this;
    context.font = `${weight} 11px ${this.theme.font}`;
    const [width, height] = [context.measureText(text).width + 10, 17];
    const free = ([left, top]) =>
      left >= 0 && top >= 0 && left + width <= view.width && top + height <= view.height &&
      this.#taken.every(
        (box) => left > box[2] || left + width < box[0] || top > box[3] || top + height < box[1],
      );
    const place = places(width).find(free);
    if (!place) return;
    this.#labels++;
    this.reserve(...place, width, height);
    const plate = new Path2D();
    plate.roundRect(...place, width, height, 4);
    this.#fill(plate, back, 0.9);
    context.fillStyle = ink;
    context.fillText(text, place[0] + 5, place[1] + 9);
  }

  regionLabel(region, selected) {
    const box = this.#boxes.get(region), slow = isSlow(region);
    if (box.size < 48 && !slow && !selected) return;
    const load = isStopped(region) ? region.state : `${measure(region.mspt)} ms`;
    const text = `#${region.id}${region.mspt != null || slow ? ` · ${load}` : ""}`;
    const gap = box.size < 48 && slow ? 20 : 4;
    // The top of the box may be empty, so the label sits on the region's own topmost part.
    const corner = best(region.rects, ([x, z]) => -z - x / 1e9);
    const [left] = this.view.toScreen(corner[0], corner[1]);
    const places = (width) => {
      const start = box.size < 48 ? box.centre[0] - width / 2 : left;
      const inside = clamp(start, 4, this.view.width - width - 4);
      return [[inside, box.top - 17 - gap], [inside, box.bottom + gap], [inside, 4]];
    };
    this.#label(text, places, { weight: 650, ...(slow && { back: "#c9211b", ink: "#fff" }) });
  }

  playerLabels(region, marked) {
    if (this.#boxes.get(region).size < 64) return;
    const keystones = region.keystones.map(({ index }) => region.players[index]).filter(Boolean);
    for (const { name, x, z } of [...new Set([...keystones, ...region.players])].slice(0, 400)) {
      const [left, top] = this.view.toScreen(x, z);
      if (name === marked) continue;
      this.#label(shorten(name, 32), (width) => [9, 21].flatMap((gap) => around(left, top, width, gap)));
    }
  }

  /** Marks the place of an event, or a player. */
  marker({ name, x, z }) {
    const [left, top] = this.view.toScreen(x, z);
    const path = this.#disc([left, top], 13);
    path.addPath(new Path2D(`M${left - 19} ${top}h10m18 0h10M${left} ${top - 19}v10m0 18v10`));
    this.#stroke(path, this.theme.card, 4);
    this.#stroke(path, this.theme.ink, 1.5);
    this.reserve(left - 20, top - 20, 40, 40);
    if (name != null) this.#label(shorten(name, 32), (width) => around(left, top, width, 21), { weight: 650 });
  }
}
