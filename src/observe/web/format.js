// Numbers, times and small facts about regions, as the pages word them.

const TICKS_PER_SECOND = 20;
const BUDGET_MS = 50;
// A rate measured over a few seconds wavers a little even when every tick is on time.
const HOLDING_TPS = 19.5;
const DASH = "–";

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const whole = (value) => (value == null ? DASH : grouped.format(Math.round(value) || 0));
const fixed = (value, digits) => (value == null ? DASH : value.toFixed(digits));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const shorten = (text, most) => {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
};

/** About three digits, whatever the size. */
function measure(value) {
  if (value == null || value >= 100 || value === 0) return whole(value);
  return value.toFixed(value >= 10 ? 1 : value >= 0.1 ? 2 : 3);
}

function percent(share) {
  if (share == null) return DASH;
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${share > 0 && share < 0.0995 ? (share * 100).toFixed(1) : whole(share * 100)}%`;
}

/** A tick as a time into the run: `1:05`, or `2:01:05`. */
function clockTime(tick) {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  const two = (value) => String(value % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}:${two(seconds)}`;
  return `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`;
}

function timeSpan(seconds) {
  if (seconds == null) return DASH;
  if (seconds < 100) return `${seconds < 10 ? seconds.toFixed(1) : whole(seconds)} s`;
  return clockTime(seconds * TICKS_PER_SECOND);
}

function byteSize(bytes) {
  if (bytes < 1e6) return `${measure(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${measure(bytes / 1e6)} MB` : `${measure(bytes / 1e9)} GB`;
}

/** The least of 1, 2 and 5 times a power of ten that is at least `value`. */
function roundStep(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value * 0.9999);
}

/** Round times between two ticks, at most about `most` of them. */
function timeMarks(from, to, most) {
  const least = (to - from) / TICKS_PER_SECOND / Math.max(1, most);
  const steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
  const seconds = steps.find((step) => step >= least) ?? roundStep(least / 86400) * 86400;
  const step = seconds * TICKS_PER_SECOND;
  const marks = [];
  for (let tick = Math.ceil(from / step) * step; tick <= to; tick += step) marks.push(tick);
  return marks;
}

/** The item with the highest score, or undefined if there is none. */
function best(items, score) {
  let [winner, record] = [undefined, -Infinity];
  for (const item of items) {
    const value = score(item);
    if (value > record) [winner, record] = [item, value];
  }
  return winner;
}

/** `work`, done once for each object that it is given. Frames and their parts never change. */
function remembered(work) {
  const results = new WeakMap();
  return (key) => results.get(key) ?? results.set(key, work(key)).get(key);
}

const dimensionLabel = (name) => name.replace(/^minecraft:/, "");
const playerCount = (regions) => regions.reduce((total, region) => total + region.players.length, 0);
const isStopped = (region) => region.state !== "ticking";
const isSlow = (region) => isStopped(region) || region.mspt >= BUDGET_MS;
const isBehind = (region) => isStopped(region) || (region.tps != null && region.tps < HOLDING_TPS);
const SEVERITY = { ticking: 0, waiting: 1, halted: 2, hung: 3 };
const severity = (region) => SEVERITY[region.state];
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** Marks a region that does not tick. */
const stateBadge = (region) => isStopped(region) && el("span.count.alarm", null, region.state);

/** What the chain's `links` and `keystones` index: the players, then the anchors. */
const chainNodes = (region) => [...region.players, ...region.anchors];

/** Orders regions by how much they need attention. */
function busiestFirst(a, b) {
  return (
    severity(b) - severity(a) ||
    (b.mspt ?? 0) - (a.mspt ?? 0) ||
    b.players.length - a.players.length ||
    a.id - b.id
  );
}

const rankedRegions = remembered((frame) => [...frame.regions].sort(busiestFirst));

function largestPhase(run, region) {
  const total = sum(region.phases);
  if (!(total > 0)) return null;
  const ms = Math.max(...region.phases);
  return { name: run.phases[region.phases.indexOf(ms)], share: ms / total };
}

/** Why a region does not tick, or else where most of its tick goes, if that is known. */
function whySlow(run, region) {
  const phase = largestPhase(run, region);
  return region.reason ?? (phase && `${percent(phase.share)} in ${phase.name}`);
}

function describeRun(run) {
  return [
    run.clock === "realtime" ? "real time" : "lockstep",
    `seed ${run.seed}`,
    counted(run.threads, "thread"),
    `view distance ${run.view_distance}`,
    ...(run.single ? ["one region per dimension"] : []),
  ].join(" · ");
}
