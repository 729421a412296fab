// The panel of one region: where its tick goes, and who holds it together.

const MOST_CHAIN_NAMES = 60;
const MOST_KEYSTONES = 6;

/** Cuts the links into paths, longest first. A branch starts with the node that it leaves from. */
function chainPaths(region) {
  const neighbours = chainNodes(region).map(() => []);
  for (const [a, b] of region.links) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  // Breadth first, so that the last node reached is the furthest.
  const explore = (start) => {
    const parents = new Map([[start, null]]);
    for (const node of parents.keys()) {
      for (const next of neighbours[node]) if (!parents.has(next)) parents.set(next, node);
    }
    return parents;
  };
  const [paths, listed] = [[], new Set()];
  for (let start = 0; start < neighbours.length; start++) {
    if (listed.has(start)) continue;
    const parents = explore([...explore(start).keys()].pop());
    for (const leaf of [...parents.keys()].reverse()) {
      let [node, nodes] = [leaf, []];
      for (; node != null && !listed.has(node); node = parents.get(node)) {
        listed.add(node);
        nodes.push(node);
      }
      if (node == null) paths.push({ nodes, branch: false });
      else if (nodes.length) paths.push({ nodes: [node, ...nodes.reverse()], branch: true });
    }
  }
  return paths;
}

/** A region's keystones, those that would split it most evenly first. */
function rankedKeystones(region) {
  const cutOff = ({ parts }) => sum(parts) - Math.max(0, ...parts);
  return [...region.keystones].sort((a, b) => cutOff(b) - cutOff(a) || b.at_once - a.at_once);
}

const nodeLabel = ({ name, x, z }) =>
  name == null ? `loaded place ${Math.round(x)}, ${Math.round(z)}` : nameTag(name);

function listParts(parts) {
  const sizes = [...parts].sort((a, b) => b - a);
  return `${sizes.slice(0, 6).join(" + ")}${sizes.length > 6 ? " + …" : ""} players`;
}

function describeDrift({ max_dead_fraction }, { groups, dead_sections, sections }) {
  const dead = `${whole(dead_sections)} of its ${whole(sections)} sections are dead`;
  const due = dead_sections >= max_dead_fraction * sections;
  const outlook = due ? "so a split is due" : `and it splits at ${percent(max_dead_fraction)}`;
  return `Its ${groups} groups have drifted apart. ${dead}, ${outlook}.`;
}

function chainSection(run, region, goTo) {
  if (run.single) return el("p.muted", null, "Each dimension is one region, by setting.");
  const nodes = chainNodes(region);
  if (!nodes.length) return el("p.muted", null, "Nobody is here. It ends once its chunks unload.");
  const keys = new Set(region.keystones.map(({ index }) => index));
  const chip = (index) => {
    const { x, z } = nodes[index];
    const onclick = () => goTo({ dimension: region.dimension, region: region.id, x, z });
    const kind = keys.has(index) ? "button.chip.keystone" : "button.chip";
    return el(kind, { onclick }, nodeLabel(nodes[index]));
  };
  const gap = (a, b) => el("span.gap", null, whole(Math.hypot(a.x - b.x, a.z - b.z)));
  const lines = [];
  let listed = 0;
  for (const { nodes: path, branch } of chainPaths(region)) {
    if (listed >= MOST_CHAIN_NAMES) break;
    const shown = path.slice(0, MOST_CHAIN_NAMES - listed + branch);
    listed += shown.length - branch;
    const steps = shown.map((index, at) => [
      at > 0 && gap(nodes[shown[at - 1]], nodes[index]),
      branch && at === 0 ? el("span.muted", null, "↳ ", nodeLabel(nodes[index])) : chip(index),
    ]);
    lines.push(el("li", null, steps));
  }
  if (listed < nodes.length) lines.push(el("li.muted", null, `and ${nodes.length - listed} more`));
  const keystone = ({ index, parts, at_once }) =>
    el(
      "li",
      null,
      chip(index),
      `splits it into ${listParts(parts)}`,
      el("span.muted", null, at_once ? "at once" : "once enough sections are dead"),
    );
  const linked = nodes.length > 1 && region.groups <= 1;
  const others = region.keystones.length - MOST_KEYSTONES;
  return [
    region.groups > 1 && el("p.drift", null, describeDrift(run, region)),
    el("h3", null, "Chain", region.links.length > 0 && el("span", null, "gaps in blocks")),
    el("ul.chain", null, lines),
    (linked || keys.size > 0) && el("h3", null, "Whose leaving would split it"),
    linked && !keys.size && el("p.muted", null, "It would hold without any one player."),
    el("ul.keystones", null, rankedKeystones(region).slice(0, MOST_KEYSTONES).map(keystone)),
    others > 0 && el("p.muted", null, `and ${whole(others)} more, ringed on the map`),
  ];
}

function phaseSection(run, region) {
  if (!(sum(region.phases) > 0)) return null;
  const entry = (ms, index) =>
    el(
      "li",
      null,
      swatch(phaseColour(index)),
      el("span", null, run.phases[index]),
      el("b", null, measure(ms)),
    );
  return [
    el("h3", null, "Tick by phase", el("span", null, `${measure(region.mspt)} of ${BUDGET_MS} ms`)),
    phaseBar(run, region),
    el("ul.phase-list", null, region.phases.map(entry)),
  ];
}

function showRegionPanel(root, run, { explained: region, selected, colourOf }, { clear, goTo }) {
  if (!region) {
    const hint = el("p.empty", null, "A region appears when a player joins.");
    return patch(root, el("header", null, el("h2", null, "Region")), hint);
  }
  const facts = [
    dimensionLabel(region.dimension),
    counted(region.players.length, "player"),
    counted(region.sections, "section"),
  ];
  const sections = [chainSection(run, region, goTo), phaseSection(run, region)];
  // Of a slow region the first question is why it is slow.
  if (isSlow(region)) sections.reverse();
  patch(
    root,
    el(
      "header",
      null,
      el("h2", null, swatch(colourOf(region)), `Region ${region.id}`),
      isStopped(region) && el("span.count.alarm", null, region.state),
      el("span.facts", null, facts.join(" · ")),
      selected
        ? el("button.aside.plain", { onclick: clear }, "Deselect")
        : el("span.aside", null, "has the most players"),
    ),
    el("div.scroll.padded", null, sections),
  );
}
