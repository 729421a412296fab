//! A report as a person reads it in a terminal.

use std::fmt::{self, Formatter};

use chunkloom_actors::model::settings::{Clock, TICKS_PER_SECOND};

use super::{MinecraftStats, Outage, Report, timeline};
use crate::format::text::{counted, grouped, printable, size, span};
use crate::observe::units::round_to;

const MAX_TIMELINE_LINES: usize = 14;
const MAX_LIST_LINES: usize = 6;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let clock = match self.clock {
            _ if self.regions_only => "regions only",
            Clock::Lockstep => "lockstep",
            _ => "real time",
        };
        let name = printable(&self.scenario);
        let ticks = self.run.ticks;
        let length = span(ticks);
        let mut players = counted(self.players.len() as u64, "player");
        if self.run.peak_players < self.players.len() as u64 {
            players += &format!(" (up to {} online)", grouped(self.run.peak_players));
        }
        let ticks = counted(ticks, "tick");
        writeln!(f, "{name}: {players}, {length} ({ticks}), {clock}, seed {}", self.seed)?;
        self.write_timeline(f)?;
        writeln!(f)?;
        self.write_figures(f)?;
        self.write_findings(f)?;
        if let Some(forecast) = &self.forecast {
            writeln!(f, "\nforecast, from the costs below and not from a measurement\n")?;
            forecast
                .lines(span)
                .into_iter()
                .try_for_each(|(label, text)| row(f, label, [Some(text)]))?;
        }
        self.write_verdict(f)
    }
}

impl Report {
    fn write_timeline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let entries = timeline::fold(&self.highlights);
        if !entries.is_empty() {
            writeln!(f)?;
        }
        for entry in entries.iter().take(MAX_TIMELINE_LINES) {
            writeln!(f, "  {:>8}  {}", span(entry.tick), printable(&entry.sentence()))?;
        }
        if entries.len() > MAX_TIMELINE_LINES {
            writeln!(f, "  {:>8}  and more", "…")?;
        }
        Ok(())
    }

    fn write_figures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { run, regions, ticks, chunks, entities, .. } = self;
        let number = |count, what: &str| Some(format!("{} {what}", grouped(count)));
        let some = |count, noun| Some(counted(count, noun));
        let ms = |what: &str, value: Option<f64>| value.map(|ms| format!("{what} {ms:.2} ms"));
        let sizes = [
            number(regions.peak, "at peak"),
            number(regions.at_end, "at the end"),
            some(regions.merges, "merge"),
            some(regions.splits, "split"),
            Some(format!("up to {} in one", counted(regions.most_players, "player"))),
        ];
        row(f, "regions", sizes)?;
        let lengths = [
            ms("median", ticks.mspt_p50),
            ms("p99", ticks.mspt_p99),
            ms("longest", ticks.mspt_max),
            ticks.tps_min.map(|tps| format!("at least {tps:.1} TPS")),
        ];
        row(f, "ticks", lengths)?;
        let generated = number(chunks.generated, "generated");
        let loaded = number(chunks.peak_loaded, "loaded at peak");
        let generated = generated.filter(|_| !self.regions_only);
        row(f, "chunks", [generated, loaded, ms("p99 wait", chunks.wait_ms_p99)])?;
        let on_disk = [
            (chunks.loaded_from_disk, "read"),
            (chunks.saved, "saved"),
            (chunks.skipped_saves, "not saved"),
            (chunks.promoted, "promoted"),
            (chunks.damaged, "damaged"),
        ];
        row(f, "disk", on_disk.map(|(count, what)| number(count, what).filter(|_| count > 0)))?;
        row(
            f,
            "entities",
            [number(entities.peak, "at peak"), number(entities.at_end, "at the end")],
        )?;
        self.write_horizon(f)?;
        let faults = [
            some(run.faults, "caught panic").filter(|_| run.faults > 0),
            some(regions.restarts, "region restart").filter(|_| regions.restarts > 0),
            some(regions.halted, "halted region").filter(|_| regions.halted > 0),
            some(regions.hung, "hang").filter(|_| regions.hung > 0),
        ];
        row(f, "faults", faults)?;
        list(f, "outage", self.outages.iter().map(Outage::sentence))?;
        let pace = run.ticks as f64 / TICKS_PER_SECOND as f64 / run.wall_s;
        let shows_pace = self.clock == Clock::Lockstep && pace.is_finite();
        let cost = [
            Some(format!("{:.2} s", run.wall_s)),
            shows_pace.then(|| format!("{pace:.1}x real time")),
            run.cpu_s.map(|seconds| format!("{seconds:.2} s of CPU")),
            run.peak_rss_mb.map(|megabytes| format!("{megabytes:.0} MB")),
        ];
        if self.feeds.items > 0 {
            let read = [counted(self.feeds.items, "item"), counted(self.feeds.resets, "reset")];
            row(f, "feeds", read.map(Some))?;
        }
        self.write_clients(f)?;
        row(f, "took", cost)?;
        row(f, "digest", [Some(self.digest.clone()).filter(|it| !it.is_empty())])
    }

    fn write_clients(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let MinecraftStats { joined, peak, refused, dropped, bytes, busy_s } = self.minecraft;
        let counts =
            [(joined, "joined"), (peak, "at peak"), (refused, "refused"), (dropped, "dropped")];
        let [a, b, c, d] =
            counts.map(|(count, what)| (count > 0).then(|| format!("{} {what}", grouped(count))));
        let sent = (bytes > 0).then(|| format!("{} sent", size(bytes)));
        row(
            f,
            "clients",
            [a, b, c, d, sent, (joined > 0).then(|| format!("busy for {busy_s:.2} s"))],
        )
    }

    fn write_horizon(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { generation, lod, .. } = self;
        let number = |count, what: &str| (count > 0).then(|| format!("{} {what}", grouped(count)));
        let throttled_s = generation.throttled_s;
        let background = [
            number(generation.completed, "completed"),
            number(generation.remote, "of them by workers"),
            number(generation.skipped, "skipped"),
            number(generation.failed, "failed"),
            number(generation.remaining, "remaining"),
            (throttled_s > 0.0).then(|| format!("throttled for {throttled_s:.1} s")),
        ];
        row(f, "horizon", background)?;
        if lod.messages == 0 {
            return Ok(());
        }
        let received = [
            Some(format!("{} in {}", size(lod.bytes), counted(lod.messages, "message"))),
            Some(format!("{} missing", counted(lod.missing, "chunk"))),
            Some(counted(lod.duplicates, "duplicate")),
            lod.horizon_s.map(|seconds| format!("covered in {seconds:.2} s")),
        ];
        row(f, "LOD", received)
    }

    fn write_findings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let snapshots = self.snapshots.iter().map(|snapshot| {
            let regions = counted(snapshot.regions.len() as u64, "region");
            format!("at {}: {regions}", span(snapshot.tick))
        });
        list(f, "snapshot", snapshots)?;
        let probes = self.probes.iter().map(|probe| {
            let [x, y, z] = probe.pos;
            let time = span(probe.tick);
            format!("at {time}: {x},{y},{z} in {} is {}", probe.dimension, probe.block)
        });
        list(f, "probe", probes)
    }

    /// How the run ended, and how its expectations fared.
    pub(crate) fn verdict(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write_verdict(f))
    }

    fn write_verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let run = &self.run;
        if let Some(planned) = run.planned_ticks.filter(|_| run.interrupted) {
            let ticks = counted(run.ticks, "tick");
            writeln!(f, "\ninterrupted after {ticks}: {} of {}", span(run.ticks), span(planned))?;
        }
        if run.ended_hung {
            writeln!(f, "\nfailed: a region was hung at the end")?;
        }
        if self.expectations.is_empty() {
            return Ok(());
        }
        writeln!(f)?;
        let is_short = self.expectations.len() <= MAX_TIMELINE_LINES;
        for outcome in self.expectations.iter().filter(|outcome| is_short || !outcome.passed) {
            let value = match outcome.value.as_f64() {
                Some(number) if outcome.passed => round_to(number, 3).to_string(),
                _ => outcome.value.to_string(),
            };
            let line = format!("{} {} (it is {value})", outcome.key, outcome.rule);
            row(f, if outcome.passed { "ok" } else { "FAILED" }, [Some(line)])?;
        }
        let total = counted(self.expectations.len() as u64, "expectation");
        match self.expectations.iter().filter(|outcome| !outcome.passed).count() {
            0 if self.passed => writeln!(f, "\npassed: {total} held"),
            0 => writeln!(f, "\nfailed: {total} held so far, but the run was cut short"),
            failed => writeln!(f, "\nfailed: {failed} of {total} did not hold"),
        }
    }
}

impl Outage {
    fn sentence(&self) -> String {
        let Self { region, reason, .. } = self;
        let players: Vec<_> = self.players.iter().map(String::as_str).collect();
        let what = if self.halted { "halted:" } else { "hung in" };
        let (time, who) = (span(self.tick), timeline::names(&players));
        format!("at {time}: region {region} ({who}) {what} {reason}")
    }
}

/// One labelled line, unless it has no parts.
fn row<const N: usize>(
    f: &mut Formatter<'_>,
    label: &str,
    parts: [Option<String>; N],
) -> fmt::Result {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() {
        return Ok(());
    }
    writeln!(f, "  {label:>8}  {}", printable(&parts.join(", ")))
}

fn list(
    f: &mut Formatter<'_>,
    label: &str,
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let hidden = lines.len().saturating_sub(MAX_LIST_LINES);
    lines.take(MAX_LIST_LINES).try_for_each(|line| row(f, label, [Some(line)]))?;
    row(f, "…", [(hidden > 0).then(|| format!("and {hidden} more, which --json lists"))])
}
