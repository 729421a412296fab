// The theme, and the colours that carry data.

// Blue to red through yellow survives colour blindness. Half of it is spent on the first fifth
// of the budget, where most regions are.
const RAMP = [[58, 118, 226], [96, 200, 232], [244, 224, 112], [247, 150, 48], [226, 44, 38]];
const RAMP_MS = [0, 1, 10, 25, BUDGET_MS];
const UNKNOWN_COLOUR = "#8b97a8";
const PHASE_COLOURS = [
  "#8b97a8", "#3d8fd9", "#e58a2e", "#9a78d6", "#2fa784", "#d9bf3c", "#d674a8", "#62c4e0",
  "#a9744f", "#8fb544",
];

const RAMP_STEPS = 128;
const RAMP_COLOURS = Array.from({ length: RAMP_STEPS + 1 }, (_, step) => {
  const along = (step / RAMP_STEPS) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  const mix = (low, channel) => Math.round(low + (RAMP[stop + 1][channel] - low) * (along - stop));
  return `rgb(${RAMP[stop].map(mix).join(" ")})`;
});

/** The ramp's colour at a position from 0 to 1. */
const rampColour = (position) => RAMP_COLOURS[Math.round(clamp(position, 0, 1) * RAMP_STEPS)];

function loadColour(ms) {
  const next = RAMP_MS.findIndex((stop) => stop > ms);
  if (next < 1) return rampColour(next < 0 ? 1 : 0);
  const low = Math.sqrt(RAMP_MS[next - 1]);
  const part = (Math.sqrt(ms) - low) / (Math.sqrt(RAMP_MS[next]) - low);
  return rampColour((next - 1 + part) / (RAMP.length - 1));
}

/** How to colour a frame's regions: by load or, in a run without timings, by share of players. */
function colouring(frame, timed) {
  const players = Math.max(1, playerCount(frame.regions));
  return (region) => {
    if (isStopped(region)) return rampColour(1);
    if (!timed) return rampColour(region.players.length / players);
    return region.mspt == null ? UNKNOWN_COLOUR : loadColour(region.mspt);
  };
}

const phaseColour = (index) => PHASE_COLOURS[index % PHASE_COLOURS.length];
const swatch = (background) => el("i.swatch", { style: { background } });

/** The style sheet's colours, for canvases. */
function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const names = ["ink", "muted", "line", "card", "ground", "bad", "key", "frontier", "font"];
  return Object.fromEntries(names.map((key) => [key, style.getPropertyValue(`--${key}`).trim()]));
}

/** The browser's storage, which it may refuse to a page that is a file. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** Follows the system's theme until the button is pressed. Canvases listen for `themechange`. */
function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const apply = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light theme" : "Dark theme";
    dispatchEvent(new Event("themechange"));
  };
  const chosen = () => storage()?.getItem("chunkloom-theme");
  const applyUsual = () => apply(chosen() ? chosen() === "dark" : system.matches);
  system.addEventListener("change", applyUsual);
  byId("theme").onclick = () => {
    apply(root.dataset.theme !== "dark");
    storage()?.setItem("chunkloom-theme", root.dataset.theme);
  };
  applyUsual();
}
