// The list of events.

const EVENTS_AT_A_TIME = 100;
const EVENT_KINDS = new Map([
  ["regions_merged", "merge"],
  ["region_split", "split"],
  ["region_failed", "fault"],
  ["region_hung", "fault"],
  ["call_panicked", "fault"],
  ["assets_refused", "fault"],
  ["region_created", "region"],
  ["region_ended", "region"],
  ["player_joined", "player"],
  ["player_left", "player"],
  ["player_changed_dimension", "player"],
]);
const EVENT_FILTERS = [
  ["All", () => true],
  ["Merges and splits", (kind) => kind === "merge" || kind === "split"],
  ["Faults", (kind) => kind === "fault"],
];

const eventKind = (event) => EVENT_KINDS.get(event.event) ?? "note";

/** An event's sentence, in which its players' names lead to them. */
function eventText(event, onname) {
  const names = [event.player, event.cause?.player, ...(event.cause?.others ?? [])].filter(Boolean);
  const link = (name) => {
    const onclick = (click) => {
      click.stopPropagation();
      onname(name);
    };
    return el("button.link", { onclick, title: "Go to this player" }, el("bdi", null, name));
  };
  const split = (text, [name, ...others]) => {
    if (name == null) return text;
    const word = new RegExp(`(?<=^| )${name.replace(/[^\w ]/g, "\\$&")}(?=$|[ ,])`);
    const at = text.search(word);
    if (at < 0) return split(text, others);
    return [split(text.slice(0, at), others), link(name), split(text.slice(at + name.length), others)];
  };
  return split(event.text ?? event.event, names);
}

class EventFeed {
  #events = [];
  #footnote = null;
  #filter = EVENT_FILTERS[0];
  #rows = EVENTS_AT_A_TIME;
  #listed = [];
  #keys = new WeakMap();
  #lastKey = 0;

  constructor(root, { onpick, onname }) {
    Object.assign(this, { onpick, onname });
    this.filters = el("div.choices.aside", { role: "group", "aria-label": "Kind of event" });
    this.body = el("div.scroll");
    root.replaceChildren(el("header", null, el("h2", null, "Events"), this.filters), this.body);
    this.body.addEventListener("focusout", () => setTimeout(() => this.show()));
  }

  /** Lists `events` in the order given. */
  show(events = this.#events, footnote = this.#footnote) {
    [this.#events, this.#footnote] = [events, footnote];
    const button = (filter) => {
      const use = () => {
        [this.#filter, this.#rows, this.body.scrollTop] = [filter, EVENTS_AT_A_TIME, 0];
        this.show();
      };
      return choice(filter === this.#filter, use, filter[0]);
    };
    patch(this.filters, EVENT_FILTERS.map(button));

    // New events wait while the keyboard is in the list, since they would push its rows along.
    if (!hasKeyboardFocus(this.body)) this.#listed = events;
    const matching = this.#listed.filter((event) => this.#filter[1](eventKind(event)));
    const more = () => {
      this.#rows += EVENTS_AT_A_TIME;
      this.show();
    };
    patch(
      this.body,
      el("ol.feed", null, matching.slice(0, this.#rows).map((event) => this.#row(event))),
      !matching.length && el("p.empty", null, "There are none."),
      moreButton(matching.length - this.#rows, more),
      footnote && el("p.empty", null, footnote),
    );
  }

  #row(event) {
    if (!this.#keys.has(event)) this.#keys.set(event, ++this.#lastKey);
    const kind = eventKind(event);
    const when = [
      el("time", { title: `Tick ${whole(event.tick)}` }, clockTime(event.tick)),
      el("span.kind", null, kind),
    ];
    return el(
      `li.${kind}`,
      { onclick: () => this.onpick(event), "data-row": this.#keys.get(event) },
      el("button.when", { "aria-label": `${clockTime(event.tick)}, ${kind}: go there` }, when),
      el("span.text", null, eventText(event, this.onname)),
    );
  }
}
