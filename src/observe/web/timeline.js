// The report's timeline: regions as lanes, with connectors where they merge and split.

const TIMELINE_MARGIN = 18;
// With more regions than this, those to which nothing happened are hidden at first.
const MANY_LIVES = 60;
// A lane of this height has room for names.
const ROOMY_LANE = 22;

class Timeline {
  #lanes = [];
  #laneHeight = 0;
  #width = 0;
  #tick = 0;
  // The stretch of time on show, and what falls within it.
  #start = 0;
  #span = 0;
  #lives = [];
  #joins = [];

  /** `onpick` gets a tick, and the event or the region's id that was clicked. */
  constructor(root, { events, frames }, endTick, timed, onpick) {
    Object.assign(this, { endTick }, regionLives(events, frames, endTick, timed));
    this.#span = endTick;
    const notable = this.lives.filter((life) => life.notable);
    const total = (kind) => counted(events.filter((e) => eventKind(e) === kind).length, kind);
    const summary = [counted(this.lives.length, "region"), total("merge"), total("split")];
    const label = `Timeline of ${summary.join(", ")}. The list of events has the same facts.`;
    this.canvas = el("canvas", { role: "img", "aria-label": label });
    this.axis = el("div.axis");
    this.line = el("i.playhead");
    const filters = el("div.choices.aside");
    const use = (lives) => {
      this.shown = lives;
      const button = (list, text) => choice(list === lives, () => use(list), text);
      if (notable.length && notable.length < this.lives.length) {
        const eventful = button(notable, `Merged, split or slow (${whole(notable.length)})`);
        patch(filters, button(this.lives, "All"), eventful);
      }
      this.#layOut();
    };
    const key = (kind) => el("span.facts", null, el(`i.glyph.${kind}`), total(kind));
    const facts = [el("span.facts", null, summary[0]), key("merge"), key("split")];
    const zoom = (text, factor) =>
      el("button.plain", { onclick: () => this.#zoom(factor) }, text);
    const zooms = el("div.choices", null, zoom("Less time", 1 / 4), zoom("More time", 4));
    const title = el("h2", null, "Regions over time");
    const lanes = el("div.lanes", null, this.canvas, this.line);
    root.replaceChildren(
      el("header", null, title, facts, filters, zooms),
      this.lives.length ? el("div.scroll", null, lanes) : el("p.empty", null, "There were none."),
      this.axis,
    );
    this.canvas.onpointermove = (event) => this.#hover(event);
    this.canvas.onpointerleave = hideTip;
    this.canvas.onclick = (pointer) => {
      const { tick, event, life } = this.#find(pointer);
      onpick(tick, event, life?.id);
    };
    use(this.lives.length > MANY_LIVES && notable.length ? notable : this.lives);
    // The axis changes size only with the page's width, never because of a new layout.
    new ResizeObserver(() => this.#layOut()).observe(this.axis);
    addEventListener("themechange", () => this.#paint());
  }

  mark(tick) {
    this.#tick = tick;
    if (tick < this.#start || tick > this.#start + this.#span) this.#zoom(1);
    this.line.style.left = `${this.#x(tick)}px`;
  }

  /** Changes how much time is on show, around the slider's moment. */
  #zoom(factor) {
    this.#span = clamp(this.#span * factor, 5 * TICKS_PER_SECOND, this.endTick);
    this.#start = clamp(this.#tick - this.#span / 2, 0, this.endTick - this.#span);
    this.#layOut();
  }

  #x(tick) {
    const along = clamp((tick - this.#start) / this.#span, 0, 1);
    return TIMELINE_MARGIN + along * (this.#width - 2 * TIMELINE_MARGIN);
  }

  #y(life) {
    return 8 + (life.lane + 0.5) * this.#laneHeight;
  }

  #layOut() {
    this.#width = this.canvas.parentNode.clientWidth;
    if (!this.#width) return;
    const within = (from, to = from) => to >= this.#start && from <= this.#start + this.#span;
    this.#lives = this.shown.filter((life) => within(life.from, life.to));
    this.#joins = this.joins.filter(({ event }) => within(event.tick));
    for (const life of this.lives) life.lane = null;
    this.#lanes = packLanes(this.#lives, (this.#span * 6) / this.#width);
    const count = Math.max(1, this.#lanes.length);
    // Browsers refuse a canvas much taller than this.
    this.#laneHeight = Math.min(clamp(Math.floor(380 / count), 4, 30), 5000 / count);
    this.canvas.style.height = `${count * this.#laneHeight + 16}px`;
    this.#paint();
    this.line.style.left = `${this.#x(this.#tick)}px`;
  }

  #paint() {
    if (!this.#width) return;
    const [theme, height] = [readTheme(), this.canvas.clientHeight];
    const context = prepareCanvas(this.canvas, this.#width, height);
    const marks = timeMarks(this.#start, this.#start + this.#span, this.#width / 90);
    const label = (tick) => el("span", { style: { left: `${this.#x(tick)}px` } }, clockTime(tick));
    patch(this.axis, marks.map(label));
    context.fillStyle = theme.line;
    for (const tick of marks) context.fillRect(Math.round(this.#x(tick)), 0, 1, height);
    for (const life of this.#lives) this.#paintLife(context, life, theme);
    for (const join of this.#joins) this.#paintJoin(context, join, theme);
    if (this.#laneHeight >= ROOMY_LANE) for (const life of this.#lives) this.#paintName(context, life, theme);
  }

  #paintLife(context, life, theme) {
    const roomy = this.#laneHeight >= ROOMY_LANE;
    const thickness = roomy ? 7 : clamp(Math.floor(this.#laneHeight * 0.6), 1, 8);
    const [y, start] = [this.#y(life), this.#x(life.from)];
    const end = Math.max(this.#x(life.to), start + 2);
    // A frame's load is that of the time before it.
    let from = Math.round(start);
    const stretch = (to, colour) => {
      context.fillStyle = colour;
      context.fillRect(from, y - thickness / 2, Math.round(to) - from, thickness);
      from = Math.round(to);
    };
    // Crowded lanes recede, so that the connectors and the slow regions stand out.
    context.globalAlpha = this.#laneHeight < 10 && !life.slow ? 0.4 : 1;
    for (const { tick, colour } of life.loads) stretch(this.#x(tick), colour);
    stretch(end, life.loads.at(-1)?.colour ?? theme.muted);
    context.globalAlpha = 1;
    context.fillStyle = theme.bad;
    for (const { tick } of life.faults) {
      if (tick < this.#start || tick > this.#start + this.#span) continue;
      context.fillRect(this.#x(tick) - 1.5, y - 7, 3, 14);
    }
  }

  #paintName(context, life, theme) {
    const [y, start, end] = [this.#y(life), this.#x(life.from), this.#x(life.to)];
    if (end - start < 36) return;
    const players = best(life.loads, (load) => load.region.players.length)?.region.players ?? [];
    const names = players.slice(0, 3).map(({ name }) => `\u2068${shorten(name, 20)}\u2069`);
    const more = players.length > 3 ? ` and ${players.length - 3} more` : "";
    const text = `#${life.id}  ${names.join(", ")}${more}`;
    Object.assign(context, { font: `500 11px ${theme.font}`, fillStyle: theme.muted });
    const fits = context.measureText(text).width < end - start - 16;
    // The outline keeps connectors from striking through it.
    Object.assign(context, { strokeStyle: theme.card, lineWidth: 4, lineJoin: "round" });
    context.strokeText(fits ? text : `#${life.id}`, start + 8, y - 7);
    context.fillText(fits ? text : `#${life.id}`, start + 8, y - 7);
  }

  #paintJoin(context, { event, from, to }, theme) {
    const merge = eventKind(event) === "merge";
    const [x, start, end] = [this.#x(event.tick), this.#y(from), this.#y(to)];
    const radius = clamp(this.#laneHeight / 4, 2, 4.5);
    context.strokeStyle = merge ? theme.ink : theme.key;
    context.lineWidth = this.#laneHeight < 10 ? 1 : 1.75;
    // Thousands of lines would hide the lanes, so they fade as they crowd.
    context.globalAlpha = Math.min(1, this.#width / 8 / this.#joins.length);
    context.stroke(new Path2D(`M${x} ${start}V${end}`));
    context.globalAlpha = Math.max(context.globalAlpha, 0.3);
    // Shape tells the two apart as well as colour: a dot to merge into, a ring to split from.
    const dot = new Path2D();
    dot.arc(x, merge ? end : start, radius, 0, 2 * Math.PI);
    context.fillStyle = merge ? theme.ink : theme.card;
    context.fill(dot);
    context.stroke(dot);
    context.globalAlpha = 1;
  }

  #find({ offsetX, offsetY }) {
    const along = (offsetX - TIMELINE_MARGIN) / (this.#width - 2 * TIMELINE_MARGIN);
    const tick = this.#start + clamp(along, 0, 1) * this.#span;
    const away = ({ event, from, to }) => {
      const ends = [this.#y(from), this.#y(to)];
      const beyond = Math.abs(offsetY - clamp(offsetY, Math.min(...ends), Math.max(...ends)));
      return Math.hypot(this.#x(event.tick) - offsetX, beyond);
    };
    const join = best(this.#joins, (one) => -away(one));
    if (join && away(join) < 7) return { tick, event: join.event };
    const near = (from, to) => offsetX > this.#x(from) - 4 && offsetX < this.#x(to) + 4;
    const lane = this.#lanes[Math.floor((offsetY - 8) / this.#laneHeight)];
    const life = lane?.find((one) => near(one.from, one.to));
    return { tick, life, event: life?.faults.find((fault) => near(fault.tick, fault.tick)) };
  }

  #hover(pointer) {
    const { tick, event, life } = this.#find(pointer);
    if (event) return showTip(pointer, el("b", null, clockTime(event.tick)), event.text);
    if (!life) return hideTip();
    const region = best(life.loads, (load) => -Math.abs(load.tick - tick))?.region;
    showTip(
      pointer,
      el("b", null, `Region ${life.id}`),
      el("span.muted", null, `${clockTime(life.from)} to ${clockTime(life.to)}`),
      region && `${counted(region.players.length, "player")} at ${clockTime(tick)}`,
      region?.mspt != null && `${measure(region.mspt)} ms a tick`,
    );
  }
}
