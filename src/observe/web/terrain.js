// Terrain under the map: fetched from the engine, or stored in the report.

const TILE_PIXELS = 128;
const COARSEST_LEVEL = 8;
const MOST_VISIBLE_TILES = 150;
const MOST_CACHED_TILES = 600;
const MOST_TILE_REQUESTS = 4;
// Each tile costs the engine some 5 ms, and the browser as much. So none is asked for in mid-zoom,
// while somebody clicks from place to place, or again at once.
const SETTLE_MS = 180;
const TILE_REFRESH_MS = 3000;
// Tiles that arrive within this time are painted together.
const TILE_PAINT_MS = 120;

const tileBlocks = (level) => TILE_PIXELS * 2 ** level;

/** Draws a square of `image` as a tile, on whole device pixels so that no seams show. */
function drawTile(context, view, image, { level, x, z }, part = [0, 0, TILE_PIXELS]) {
  const snap = (value) => Math.round(value * devicePixelRatio) / devicePixelRatio;
  const size = tileBlocks(level);
  const [left, top] = view.toScreen(x * size, z * size).map(snap);
  const [right, bottom] = view.toScreen((x + 1) * size, (z + 1) * size).map(snap);
  if (right < 0 || bottom < 0 || left > view.width || top > view.height) return;
  const [u, v, side] = part;
  context.imageSmoothingEnabled = (right - left) / side < 3;
  context.drawImage(image, u, v, side, side, left, top, right - left, bottom - top);
}

/** The tiles that cover the view, nearest its centre first. */
function visibleTiles(view) {
  const level = clamp(Math.ceil(Math.log2(1.5 / view.scale)), 0, COARSEST_LEVEL);
  const size = tileBlocks(level);
  const [west, north] = view.toWorld(0, 0).map((at) => Math.floor(at / size));
  const [east, south] = view.toWorld(view.width, view.height).map((at) => Math.floor(at / size));
  const count = (east - west + 1) * (south - north + 1);
  if (level === COARSEST_LEVEL && count > MOST_VISIBLE_TILES) return [];
  const tiles = [];
  for (let z = north; z <= south; z++) {
    for (let x = west; x <= east; x++) tiles.push({ level, x, z });
  }
  const away = ({ x, z }) => Math.hypot(x + 0.5 - view.x / size, z + 0.5 - view.z / size);
  return tiles.sort((a, b) => away(a) - away(b));
}

class LiveTerrain {
  onchange = () => {};
  /** The engine's version of each level, or null while nothing should be fetched. */
  versions = null;
  // In order of last use.
  #cache = new Map();
  #pending = new Set();
  #wanted = [];
  #scale = 0;
  #settling = null;
  #arrivals = null;

  constructor() {
    addEventListener("click", () => this.#settle(), { capture: true });
  }

  #settle() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = null;
      this.#request();
    }, SETTLE_MS);
  }

  paint(context, view, dimension) {
    if (view.scale !== this.#scale) this.#settle();
    this.#scale = view.scale;
    this.#wanted = visibleTiles(view).map((tile) => ({ ...tile, dimension }));
    for (const tile of this.#wanted) {
      const image = this.#use(tile);
      if (image) drawTile(context, view, image, tile);
      else this.#paintStandIn(context, view, tile);
    }
    this.#request();
  }

  #key({ dimension, level, x, z }) {
    return `${dimension}/${level}/${x}/${z}`;
  }

  #use(tile) {
    const key = this.#key(tile);
    const entry = this.#cache.get(key);
    if (this.#cache.delete(key)) this.#cache.set(key, entry);
    return entry?.image;
  }

  #paintStandIn(context, view, tile) {
    const { dimension, level, x, z } = tile;
    for (let up = 1; up < 8 && level + up <= COARSEST_LEVEL; up++) {
      const image = this.#use({ dimension, level: level + up, x: x >> up, z: z >> up });
      if (!image) continue;
      const [side, mask] = [TILE_PIXELS >> up, (1 << up) - 1];
      return drawTile(context, view, image, tile, [(x & mask) * side, (z & mask) * side, side]);
    }
    for (const [right, down] of [[0, 0], [1, 0], [0, 1], [1, 1]]) {
      const finer = { dimension, level: level - 1, x: 2 * x + right, z: 2 * z + down };
      const image = this.#use(finer);
      if (image) drawTile(context, view, image, finer);
    }
  }

  #request() {
    if (this.#settling || !this.versions || document.hidden) return;
    for (const tile of this.#wanted) {
      if (this.#pending.size >= MOST_TILE_REQUESTS) return;
      const [key, version] = [this.#key(tile), this.versions[tile.level]];
      const held = this.#cache.get(key);
      const recent = held && performance.now() - held.at < TILE_REFRESH_MS;
      if (held?.version !== version && !recent && !this.#pending.has(key)) this.#load(key, version);
    }
  }

  async #load(key, version) {
    this.#pending.add(key);
    let fresh = null;
    try {
      const signal = AbortSignal.timeout(15000);
      const response = await fetch(`data/tiles/${key}?v=${version}`, { signal });
      if (response.status === 204) fresh = { version, image: null };
      if (response.status === 200) {
        fresh = { version, image: await createImageBitmap(await response.blob()) };
      }
    } catch {
      // The old picture stays, and its old version has it asked for again after a while.
    }
    const held = this.#cache.get(key);
    if (fresh) held?.image?.close();
    this.#cache.set(key, { ...(fresh ?? held), at: performance.now() });
    this.#pending.delete(key);
    for (const [oldest, { image }] of this.#cache) {
      if (this.#cache.size <= Math.max(MOST_CACHED_TILES, 2 * this.#wanted.length)) break;
      image?.close();
      this.#cache.delete(oldest);
    }
    this.#request();
    if (this.#arrivals) return;
    this.#arrivals = setTimeout(() => {
      this.#arrivals = null;
      this.onchange();
    }, TILE_PAINT_MS);
  }
}

class StoredTerrain {
  onchange = () => {};
  #tiles;

  constructor(urls) {
    this.#tiles = Object.entries(urls).map(([key, url]) => {
      const [dimension, level, x, z] = key.split("/").map(Number);
      const image = Object.assign(new Image(), { onload: () => this.onchange(), src: url });
      return { dimension, level, x, z, image };
    });
    this.#tiles.sort((a, b) => b.level - a.level);
  }

  paint(context, view, dimension) {
    for (const tile of this.#tiles) {
      if (tile.dimension !== dimension || !tile.image.naturalWidth) continue;
      drawTile(context, view, tile.image, tile);
    }
  }
}
