// The map, the lists and the panel, showing one frame and sharing one selection.

class WorldView {
  selection = new Selection();
  /** Those of real clients, by name. */
  connections = new Map();
  #frame = null;
  #scene = null;
  #listsPlayers = false;
  #mustReveal = false;

  constructor(run, terrain, frames = null) {
    this.run = run;
    this.timed = frames?.some((frame) => frame.regions.some((r) => r.mspt != null)) ?? true;
    this.map = new WorldMap(byId("map"), run, terrain, frames, {
      onselect: (id) => this.selectRegion(id),
      onplayer: (name) => this.#select({ playerName: name }, false),
      onpan: () => this.selection.isFollowing && this.#follow(false),
    });
    this.#buildLists();
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && event.target !== this.search) this.selectRegion(null);
    });
    const obeyLink = () => {
      this.selection.readLink();
      this.#mustReveal = true;
      this.show();
    };
    addEventListener("hashchange", obeyLink);
    obeyLink();
  }

  #buildLists() {
    const label = "Find a player";
    this.tabs = el("div.choices", { role: "group", "aria-label": "List" });
    this.search = el("input.aside", { id: "search", type: "search", placeholder: label, "aria-label": label });
    this.search.oninput = () => this.#list(true);
    this.search.onkeydown = (event) => {
      const [first] = event.key === "Enter" && this.#scene ? this.players.find(this.#scene, this.search.value) : [];
      if (first) this.selectPlayer(first.name);
    };
    const [regions, players] = ["regions", "players"].map((id) => el("div.scroll", { id }));
    byId("lists").replaceChildren(el("header", null, this.tabs, this.search), regions, players);
    this.regions = new RegionTable(regions, this.run, (id) => this.selectRegion(id, true));
    this.players = new PlayerTable(players, (name) => this.selectPlayer(name));
  }

  show(frame = this.#frame) {
    this.#frame = frame;
    if (!frame) return;
    const { timed, connections, selection } = this;
    const selected = selection.regionIn(frame);
    const { playerName, regionId, isFollowing, notice } = selection;
    const player = playerName == null ? undefined : playersOf(frame).get(playerName);
    const hasChoice = playerName != null || regionId != null;
    const explained = hasChoice ? selected : best(frame.regions, (region) => region.players.length);
    const scene = { frame, timed, connections, colourOf: colouring(frame, timed), selected, explained };
    this.#scene = Object.assign(scene, { player, playerName, regionId, isFollowing, notice });
    this.map.show(scene);
    if (player && (isFollowing || this.#mustReveal)) this.map.centre(player);
    else if (selected && this.#mustReveal) this.map.reveal(selected);
    this.#mustReveal = false;
    this.#showLists();
    selection.writeLink();
    showPanel(byId("detail"), this.run, scene, {
      clear: () => this.selectRegion(null),
      follow: () => this.#follow(!isFollowing),
      goTo: (place) => this.goTo(place),
      list: (region) => {
        this.search.value = `#${region.id}`;
        this.#list(true);
      },
    });
  }

  #list(listsPlayers) {
    this.#listsPlayers = listsPlayers;
    if (this.#scene) this.#showLists();
  }

  #showLists() {
    const [scene, listsPlayers] = [this.#scene, this.#listsPlayers];
    const tab = (isOfPlayers, label, count) =>
      choice(isOfPlayers === listsPlayers, () => this.#list(isOfPlayers), label, el("span.count", null, whole(count)));
    const { regions } = scene.frame;
    patch(this.tabs, tab(false, "Regions", regions.length), tab(true, "Players", playerCount(regions)));
    this.regions.root.hidden = listsPlayers;
    this.players.root.hidden = !listsPlayers;
    if (listsPlayers) this.players.show(scene, this.search.value);
    else this.regions.show(scene);
  }

  #follow(isFollowing) {
    this.selection.isFollowing = isFollowing;
    this.show();
  }

  #select(selection, reveal) {
    this.selection.set(selection);
    this.#mustReveal = reveal;
    this.show();
  }

  selectRegion(regionId, reveal = false) {
    this.#select({ regionId }, reveal);
  }

  selectPlayer(playerName) {
    this.#select({ playerName }, true);
  }

  /** Goes to where an event's player is now, or else to its place, and selects its region. */
  goTo(place) {
    const regionId = place.survivor ?? place.region;
    if (place.player != null) this.selectPlayer(place.player);
    else {
      if (place.x != null) this.map.goTo(place);
      if (regionId != null) this.selectRegion(regionId, place.x == null);
    }
    byId("map").scrollIntoView({ block: "nearest" });
  }
}
