// Which part of the world the map shows, and the gestures that change it.

const WORLD_BLOCKS = 30_000_000;
const [LEAST_SCALE, MOST_SCALE] = [4e-6, 8];

/** The box `[west, north, east, south]` around some rectangles, or null if there are none. */
function boundsOf(rects) {
  if (!rects.length) return null;
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, z, width, height] of rects) {
    box[0] = Math.min(box[0], x);
    box[1] = Math.min(box[1], z);
    box[2] = Math.max(box[2], x + width);
    box[3] = Math.max(box[3], z + height);
  }
  return box;
}

class Viewport {
  /** The block at the centre. */
  x = 0;
  z = 0;
  /** CSS pixels for a block. */
  scale = 0.25;
  width = 0;
  height = 0;

  toScreen(x, z) {
    const { width, height, scale } = this;
    return [(x - this.x) * scale + width / 2, (z - this.z) * scale + height / 2];
  }

  toWorld(left, top) {
    const { x, z, width, height, scale } = this;
    return [x + (left - width / 2) / scale, z + (top - height / 2) / scale];
  }

  pan(right, down) {
    this.x = clamp(this.x + right / this.scale, -WORLD_BLOCKS, WORLD_BLOCKS);
    this.z = clamp(this.z + down / this.scale, -WORLD_BLOCKS, WORLD_BLOCKS);
  }

  /** Zooms, keeping the block under a point of the screen where it is. */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const [right, down] = [left - this.width / 2, top - this.height / 2];
    this.pan(right, down);
    this.scale = clamp(this.scale * factor, LEAST_SCALE, MOST_SCALE);
    this.pan(-right, -down);
  }

  scaleToFit([west, north, east, south]) {
    const across = (this.width - Math.min(112, this.width / 8)) / (east - west);
    return clamp(Math.min(across, (this.height - 96) / (south - north)), LEAST_SCALE, 0.5);
  }

  fit(bounds) {
    this.scale = this.scaleToFit(bounds);
    this.x = (bounds[0] + bounds[2]) / 2;
    // The legend takes up the foot of the map.
    this.z = (bounds[1] + bounds[3]) / 2 + 16 / this.scale;
  }

  contains([west, north, east, south]) {
    const [[left, top], [right, bottom]] = [this.toScreen(west, north), this.toScreen(east, south)];
    return left >= 0 && top >= 0 && right <= this.width && bottom <= this.height;
  }
}

/** Lets drags, pinches, the wheel and keys move `view`. A press that stays put is a click. */
function attachGestures(canvas, view, { moved, panned, clicked, hovered, fit }) {
  const pointers = new Map();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  };
  canvas.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
    if (!before) return hovered(event);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(now[0] - before[0], now[1] - before[1]);
    if (travelled < 4) return;
    panned();
    view.pan((before[0] - now[0]) / pointers.size, (before[1] - now[1]) / pointers.size);
    if (other) {
      const gap = ([left, top]) => Math.max(1, Math.hypot(left - other[0], top - other[1]));
      view.zoom(gap(now) / gap(before), (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
    }
    moved();
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travelled < 4) clicked(event);
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  const wheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    view.zoom(2 ** (-clamp(pixels, -300, 300) / 300), event.offsetX, event.offsetY);
    moved();
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
  const keys = {
    ArrowLeft: () => view.pan(-80, 0),
    ArrowRight: () => view.pan(80, 0),
    ArrowUp: () => view.pan(0, -80),
    ArrowDown: () => view.pan(0, 80),
    "+": () => view.zoom(2),
    "=": () => view.zoom(2),
    "-": () => view.zoom(0.5),
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "0") return fit();
    if (!keys[event.key]) return;
    event.preventDefault();
    if (event.key.startsWith("Arrow")) panned();
    keys[event.key]();
    moved();
  };
}
