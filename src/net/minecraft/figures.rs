//! What a gateway has done so far.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::Metrics;

/// A gateway's counts, from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figures {
    /// The clients that are playing now.
    pub players: u64,
    /// The most at once.
    pub peak: u64,
    /// The times that a client has begun to play.
    pub joined: u64,
    /// The connections that were turned away for who or what they were, or for want of room.
    pub refused: u64,
    /// The connections that were ended for being slow, silent, malformed or past a limit.
    pub dropped: u64,
    /// The bytes that were sent.
    pub bytes: u64,
    /// The time that its threads have spent on clients and on encoding chunks.
    pub busy: Duration,
}

#[derive(Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    pub(super) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(super) struct Counters {
    players: Counter,
    peak: Counter,
    joined: Counter,
    pub(super) refused: Counter,
    pub(super) dropped: Counter,
    pub(super) bytes: Counter,
    busy_ns: Counter,
}

impl Counters {
    pub(super) fn note_join(&self) {
        self.joined.add(1);
        let players = self.players.0.fetch_add(1, Ordering::Relaxed) + 1;
        self.peak.0.fetch_max(players, Ordering::Relaxed);
    }

    pub(super) fn note_leave(&self) {
        self.players.0.fetch_sub(1, Ordering::Relaxed);
    }

    pub(super) fn note_work(&self, time: Duration) {
        self.busy_ns.add(time.as_nanos() as u64);
    }

    pub(super) fn figures(&self) -> Figures {
        Figures {
            players: self.players.get(),
            peak: self.peak.get(),
            joined: self.joined.get(),
            refused: self.refused.get(),
            dropped: self.dropped.get(),
            bytes: self.bytes.get(),
            busy: Duration::from_nanos(self.busy_ns.get()),
        }
    }

    pub(super) fn add_to(&self, metrics: &mut Metrics) {
        let Figures { players, joined, refused, dropped, bytes, busy, .. } = self.figures();
        let help = "Minecraft clients that are playing.";
        metrics.gauge("chunkloom_minecraft_players", help, &[], players as f64);
        for (name, help, value) in [
            ("joined", "Times that a Minecraft client has begun to play.", joined as f64),
            ("refused", "Connections that the gateway has turned away.", refused as f64),
            ("dropped", "Slow, silent or malformed connections that it has ended.", dropped as f64),
            ("sent_bytes", "Bytes sent to Minecraft clients.", bytes as f64),
            ("busy_seconds", "Time spent on clients and their chunks.", busy.as_secs_f64()),
        ] {
            metrics.counter(&format!("chunkloom_minecraft_{name}_total"), help, &[], value);
        }
    }
}
