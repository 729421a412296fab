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

class EventFeed {
  #events = [];
  #footnote = null;
  #filter = EVENT_FILTERS[0];
  #rows = EVENTS_AT_A_TIME;

  constructor(root, onpick) {
    this.onpick = onpick;
    this.filters = el("div.choices.aside", { role: "group", "aria-label": "Kind of event" });
    this.body = el("div.scroll");
    root.replaceChildren(el("header", null, el("h2", null, "Events"), this.filters), this.body);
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

    const matching = events.filter((event) => this.#filter[1](eventKind(event)));
    const hidden = matching.length - this.#rows;
    const more = () => {
      this.#rows += EVENTS_AT_A_TIME;
      this.show();
    };
    patch(
      this.body,
      el("ol.feed", null, matching.slice(0, this.#rows).map((event) => this.#row(event))),
      !matching.length && el("p.empty", null, "There are none."),
      hidden > 0 && el("button.more", { onclick: more }, `Show more (${whole(hidden)} left)`),
      footnote && el("p.empty", null, footnote),
    );
  }

  #row(event) {
    const kind = eventKind(event);
    const parts = [
      el("time", { title: `Tick ${whole(event.tick)}` }, clockTime(event.tick)),
      el("span.kind", null, kind),
      el("span.text", null, event.text ?? event.event),
    ];
    return el(`li.${kind}`, null, el("button", { onclick: () => this.onpick(event) }, parts));
  }
}
