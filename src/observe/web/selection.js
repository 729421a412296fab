// The region or the player that is selected, which the page's address holds too.

class Selection {
  regionId = null;
  playerName = null;
  isFollowing = false;
  /** What has become of the selection, if it has changed by itself. */
  notice = null;
  /** The run's events, which tell of merges. */
  events = [];
  #residents = [];

  set({ regionId = null, playerName = null, isFollowing = false }) {
    Object.assign(this, { regionId, playerName, isFollowing, notice: null });
    this.#residents = [];
  }

  /** The selected region in `frame`. If that is gone, the one that has its players takes over. */
  regionIn(frame) {
    if (this.playerName != null) return playersOf(frame).get(this.playerName)?.region;
    if (this.regionId == null) return undefined;
    const find = (id) => frame.regions.find((region) => region.id === id);
    let region = find(this.regionId);
    if (!region) {
      const survivor = this.#survivor(find);
      const homes = this.#residents.map(({ name }) => playersOf(frame).get(name)?.region);
      region = survivor ?? homes.find(Boolean);
      if (!region) return undefined;
      const how = survivor ? "has merged into" : "is not there now, and its players are in";
      this.notice = `Region ${this.regionId} ${how} region ${region.id}.`;
      this.regionId = region.id;
    }
    this.#residents = region.players;
    return region;
  }

  #survivor(find) {
    let id = this.regionId;
    while (id != null && !find(id)) id = this.events.find((event) => event.absorbed === id)?.survivor;
    return find(id);
  }

  readLink() {
    const link = readLink();
    const regionId = link.has("region") ? Number.parseInt(link.get("region")) || null : null;
    this.set({ regionId, playerName: link.get("player"), isFollowing: link.has("follow") });
  }

  writeLink() {
    writeLink({ region: this.regionId, player: this.playerName, follow: this.isFollowing ? 1 : null });
  }
}

const readLink = () => new URLSearchParams(location.hash.slice(1));

/** Changes these keys of the page's address. Null takes one out. */
function writeLink(values) {
  const link = readLink();
  for (const [key, value] of Object.entries(values)) {
    if (value == null) link.delete(key);
    else link.set(key, value);
  }
  const hash = link.size ? `#${link}` : "";
  if (hash !== location.hash) history.replaceState(null, "", location.href.split("#")[0] + hash);
}
