// The panel of the selection: where a region's tick goes, and who holds it together.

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

function chainSection(run, region, { goTo, list }) {
  if (run.single) return el("p.muted", null, "Each dimension is one region, by setting.");
  const nodes = chainNodes(region);
  if (!nodes.length) return el("p.muted", null, "Nobody is here. It ends once its chunks unload.");
  const keys = new Set(region.keystones.map(({ index }) => index));
  const chip = (index, part) => {
    const { name, x, z } = nodes[index];
    const onclick = () => goTo({ player: name, dimension: region.dimension, region: region.id, x, z });
    const kind = keys.has(index) ? "button.chip.keystone" : "button.chip";
    return el(kind, { onclick, "data-key": `${part} ${name ?? [x, z]}` }, nodeLabel(nodes[index]));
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
      branch && at === 0 ? el("span.muted", null, "↳ ", nodeLabel(nodes[index])) : chip(index, "chain"),
    ]);
    lines.push(el("li", null, steps));
  }
  if (listed < nodes.length) {
    const about = { onclick: () => list(region), "data-key": "more" };
    lines.push(el("li", null, el("button.link", about, `and ${nodes.length - listed} more`)));
  }
  const keystone = ({ index, parts, at_once }) =>
    el(
      "li",
      null,
      chip(index, "link"),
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

function regionSections(run, region, timed, actions) {
  const isUnknown = timed && region.mspt == null && !isStopped(region) && !chainNodes(region).length;
  if (isUnknown) return el("p.muted", null, "It has not ticked yet.");
  const sections = [chainSection(run, region, actions), phaseSection(run, region)];
  // Of a slow region the first question is why it is slow.
  return isSlow(region) ? sections.reverse() : sections;
}

function showPanel(root, run, scene, actions) {
  const { explained: region, player, playerName, regionId, isFollowing, notice, colourOf } = scene;
  const button = (text, onclick, pressed) =>
    el("button.plain", { onclick, "aria-pressed": pressed, "data-key": text }, text);
  const hasChoice = playerName != null || regionId != null;
  const tools = el(
    "span.aside.buttons",
    null,
    playerName != null && button("Follow", actions.follow, isFollowing),
    hasChoice && el("a.plain", { href: location.hash, title: "Copy this link to share the selection" }, "Link"),
    hasChoice ? button("Deselect", actions.clear) : region && "has the most players",
  );
  const regionTitle = [region && swatch(colourOf(region)), `Region ${region?.id ?? regionId ?? ""}`];
  const title = el("h2", null, playerName != null ? nameTag(playerName) : regionTitle);
  if (!region) {
    let hint = "A region appears when a player joins.";
    if (hasChoice) hint = playerName != null ? "They are not online." : "It has ended, or not yet begun.";
    return patchKeyed(root, el("header", null, title, tools), el("p.empty", null, hint));
  }
  const facts = [
    dimensionLabel(region.dimension),
    counted(region.players.length, "player"),
    counted(region.chunks, "chunk"),
    counted(region.sections, "section"),
  ].join(" · ");
  patchKeyed(
    root,
    el("header", null, title, stateBadge(region), !player && el("span.facts", null, facts), tools),
    el(
      "div.scroll.padded",
      null,
      notice && el("p.notice", { role: "status" }, notice),
      player && [playerSection(run, scene), el("h3", null, regionTitle, el("span", null, facts))],
      !player && region.reason && el("p.cause.bad", null, sentence(region.reason)),
      regionSections(run, region, scene.timed, actions),
    ),
  );
}
