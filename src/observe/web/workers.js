// The workers that generate for this engine, if it has a broker.

function showWorkers(reading) {
  const root = byId("workers");
  root.hidden = !reading;
  if (!reading) return;
  const { workers, in_flight } = reading;
  const fastest = Math.max(1, ...workers.map((worker) => worker.rate));
  const bar = ({ rate }) => el("i", { style: { width: `${(100 * rate) / fastest}%` } });
  const row = (worker) =>
    el(
      "tr",
      null,
      el("td", null, nameTag(worker.name)),
      el("td.number", null, whole(worker.rate)),
      el("td.number", null, whole(worker.chunks)),
      el("td.state", null, worker.reason ?? (worker.is_working ? el("span.bar", null, bar(worker)) : "Not working")),
    );
  const titles = [
    el("th", null, "Worker"),
    ["Chunks a second", "Chunks"].map((title) => el("th.number", null, title)),
    el("th"),
  ];
  const total = whole(sum(workers.map((worker) => worker.rate)));
  const summary = `${total} chunks a second · ${whole(in_flight)} in flight`;
  patch(
    root,
    el("header", null, el("h2", null, "Workers"), el("span.aside", null, summary)),
    workers.length
      ? el("div.scroll", null, el("table", null,
        el("thead", null, el("tr", null, titles)), el("tbody", null, workers.map(row))))
      : el("p.empty", null, "There are no workers, so this engine generates alone."),
  );
}
