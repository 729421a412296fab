// Line charts over time. A chart is `{ title, unit, series: [[key, label, factor]], limit }`.

const SAMPLE_CHARTS = [
  { title: "Lowest TPS", unit: "", series: [["tps_min", "TPS"]], top: 20 },
  {
    title: "Tick time",
    unit: "ms",
    series: [["mspt_max", "longest"], ["mspt_mean", "mean"]],
    limit: { value: BUDGET_MS, label: "budget" },
  },
  { title: "Population", unit: "", series: [["players", "players"], ["regions", "regions"]] },
  { title: "Generation", unit: "chunks/s", series: [["generated_per_s", "generated"]] },
  { title: "Tick threads busy", unit: "%", series: [["utilisation", "busy", 100]] },
  { title: "Tick lateness", unit: "ms", series: [["late_ms_p99", "p99"]] },
  { title: "Loaded chunks", unit: "", series: [["chunks", "chunks"]] },
  { title: "Entities", unit: "", series: [["entities", "entities"]] },
  { title: "Left to generate", unit: "chunks", series: [["generation_remaining", "left"]] },
  { title: "Distant terrain", unit: "kB/s", series: [["lod_bytes_per_s", "sent", 0.001]] },
  { title: "CPU", unit: "cores", series: [["cpu_cores", "busy"]] },
  { title: "Memory", unit: "MB", series: [["rss_mb", "resident"]] },
];

const GATEWAY_CHARTS = [
  { title: "Minecraft clients", unit: "", series: [["clients", "playing"]] },
  { title: "Sent to clients", unit: "kB/s", series: [["client_bytes_per_s", "sent", 0.001]] },
  { title: "Gateway busy", unit: "cores", series: [["gateway_cores", "busy"]] },
];
const sampleCharts = (run) => [...SAMPLE_CHARTS, ...(run.has_gateway ? GATEWAY_CHARTS : [])];

const seriesValue = (sample, [key, , factor = 1]) =>
  sample?.[key] == null ? null : sample[key] * factor;
const chartNumber = (value) => (Number.isInteger(value) ? whole(value) : measure(value));

/** Splits points at the gaps, and keeps each pixel's extremes so that no spike is lost. */
function thinnedRuns(points) {
  const runs = [[]];
  for (const [x, y] of points) {
    const run = runs.at(-1);
    const last = run.at(-1);
    if (y == null) runs.push([]);
    else if (last && x - last.x < 1) {
      Object.assign(last, { low: Math.min(last.low, y), high: Math.max(last.high, y) });
    } else run.push({ x, low: y, high: y });
  }
  return runs.filter((run) => run.length);
}

class Chart {
  #samples = [];
  #cursor = null;
  #place = null;
  #size = {};

  constructor(spec, onpick) {
    this.spec = spec;
    this.keys = el("span.keys");
    this.plot = svg("svg", { role: "img", "aria-label": `${spec.title} over time` });
    this.line = el("i.playhead", { hidden: "" });
    const frame = el("div.plot", null, this.plot, this.line);
    const title = el("h3", null, spec.title, el("span", null, spec.unit));
    this.root = el("figure.card.chart", null, el("figcaption", null, title, this.keys), frame);
    frame.onpointermove = (event) => this.#hover(event);
    frame.onpointerleave = () => {
      hideTip();
      this.mark(this.#cursor);
    };
    if (onpick) frame.onclick = (event) => onpick(this.#sampleAt(event).tick);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = contentRect;
      this.#draw();
    }).observe(frame);
  }

  show(samples) {
    this.#samples = samples;
    const known = (sample) => this.spec.series.some(([key]) => sample[key] != null);
    this.root.hidden = !samples.some(known);
    this.#draw();
  }

  /** Shows the values at a tick or, with null, the latest. */
  mark(tick) {
    this.#cursor = tick;
    const sample = tick == null ? this.#samples.at(-1) : this.#nearest(tick);
    const { series } = this.spec;
    const key = (one, index) =>
      el(
        "span",
        null,
        series.length > 1 && [el(`i.swatch.series-${index}`), `${one[1]} `],
        el("b", null, chartNumber(seriesValue(sample, one))),
      );
    patch(this.keys, series.map(key));
    this.#moveLine(tick == null ? null : sample);
  }

  #moveLine(sample) {
    this.line.hidden = !sample || !this.#place;
    if (!this.line.hidden) this.line.style.left = `${this.#place.x(sample.tick)}px`;
  }

  #nearest(tick) {
    return best(this.#samples, (sample) => -Math.abs(sample.tick - tick));
  }

  #sampleAt(event) {
    const left = event.clientX - this.plot.getBoundingClientRect().left;
    return this.#nearest(this.#place?.tick(left) ?? 0);
  }

  #hover(event) {
    const sample = this.#sampleAt(event);
    if (!sample) return;
    this.#moveLine(sample);
    const row = (one, index) =>
      el(
        "span",
        null,
        el(`i.swatch.series-${index}`),
        `${one[1]} `,
        el("b", null, `${chartNumber(seriesValue(sample, one))} ${this.spec.unit}`),
      );
    const when = `${clockTime(sample.tick)} · tick ${whole(sample.tick)}`;
    showTip(event, el("span.muted", null, when), this.spec.series.map(row));
  }

  #draw() {
    const { width, height } = this.#size;
    const [samples, { series, limit }] = [this.#samples, this.spec];
    if (!width || !samples.length) return;
    const highest = (most, sample) => Math.max(most, ...series.map((s) => seriesValue(sample, s)));
    const peak = samples.reduce(highest, 0);
    // A limit far above the data would flatten it.
    const limited = limit && (limit.always || peak > limit.value / 5);
    const reach = Math.max(peak, limited ? limit.value : 0) || 1;
    const step = roundStep((this.spec.top ?? reach) / (height > 120 ? 4 : 3));
    const ceiling = this.spec.top ?? Math.ceil(reach / step) * step;
    const [left, right, top, bottom] = [36, width - 10, 8, height - 19];
    const from = samples[0].tick;
    const to = Math.max(samples.at(-1).tick, from + TICKS_PER_SECOND);
    const x = (tick) => left + ((tick - from) / (to - from)) * (right - left);
    const y = (value) => bottom - Math.min(value / ceiling, 1.05) * (bottom - top);
    this.#place = { x, tick: (at) => from + ((at - left) / (right - left)) * (to - from) };

    const rule = (value, kind) => svg("path", { class: kind, d: `M${left} ${y(value)}H${right}` });
    const text = (at, down, anchor, words) =>
      svg("text", { x: at, y: down, "text-anchor": anchor }, words);
    const levels = Array.from({ length: Math.round(ceiling / step) + 1 }, (_, i) => i * step);
    const curve = (one, index) => {
      const points = samples.map((sample) => {
        const value = seriesValue(sample, one);
        return [x(sample.tick), value == null ? null : y(value)];
      });
      const runs = thinnedRuns(points);
      const trace = (run) =>
        run.map((p) => `${p.x.toFixed(1)} ${p.low.toFixed(1)}V${p.high.toFixed(1)}`).join("L");
      const lines = runs.map((run) => `M${trace(run)}`).join("");
      const areas = runs.map((run) => `M${trace(run)}V${bottom}H${run[0].x}Z`).join("");
      return [
        index === 0 && svg("path", { class: "area", d: areas }),
        svg("path", { class: `curve series-${index}`, d: lines }),
      ];
    };
    patch(
      this.plot,
      levels.map((v) => [rule(v, "rule"), text(left - 6, y(v) + 3, "end", compact.format(v))]),
      timeMarks(from, to, (right - left) / 60).map((tick) =>
        text(x(tick), height - 5, x(tick) > right - 12 ? "end" : "middle", clockTime(tick)),
      ),
      series.map(curve).reverse(),
      limited && rule(limit.value, "limit"),
      limited && text(left + 4, y(limit.value) + (y(limit.value) > bottom - 14 ? -4 : 11), "start", limit.label),
    );
    this.mark(this.#cursor);
  }
}

function makeCharts(root, specs, onpick) {
  const charts = specs.map((spec) => new Chart(spec, onpick));
  root.replaceChildren(...charts.map((chart) => chart.root));
  return charts;
}
