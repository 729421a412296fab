//! `--record`: where Minecraft clients are, as a movement log that `replay` reads.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::movement_log::MovementLog;
use super::{CliError, output};
use crate::minecraft::{Client, Clients};
use crate::{Dimension, Position};

const PERIOD: Duration = Duration::from_millis(500);
/// One who stands still gets a row this often, well within the silence that counts as a leave.
const STILL_PERIODS: u64 = 10;

pub(super) struct Recorder {
    log: MovementLog,
    /// The last sample of each client, with whether it was written. One that was left out is
    /// written after all when its client moves on, so that a replay waits as long.
    last: BTreeMap<Arc<str>, (Sample, bool)>,
    has_failed: bool,
}

struct Sample {
    time: Timestamp,
    place: (Dimension, Position),
}

impl Recorder {
    pub(super) fn open(path: &Path) -> Result<Self, CliError> {
        let mut log = MovementLog::open(path, None)?;
        if !log.is_new {
            log.add_gap(Timestamp::now(), None);
        }
        Ok(Self { log, last: BTreeMap::new(), has_failed: false })
    }

    /// It never ends.
    pub(super) async fn follow(&mut self, clients: &Clients) {
        let mut timer = tokio::time::interval(PERIOD);
        timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        for round in 0_u64.. {
            timer.tick().await;
            self.sample(clients, round.is_multiple_of(STILL_PERIODS));
        }
    }

    /// Writes a row for each client that has moved or left, or with `is_for_all`, for every one.
    pub(super) fn sample(&mut self, clients: &Clients, is_for_all: bool) {
        // A row that is cut short must stay the last.
        if self.has_failed {
            return;
        }
        let time = Timestamp::now();
        let mut row = |name: &str, Sample { time, place: (dimension, at) }: &Sample| {
            self.log.add_row(*time, name, dimension, *at);
        };
        let mut before = std::mem::take(&mut self.last);
        for Client { profile, dimension, position, .. } in clients.list() {
            let now = Sample { time, place: (dimension, position) };
            let last = before.remove(&profile.name);
            let has_moved = last.as_ref().is_none_or(|(last, _)| last.place != now.place);
            if let Some((last, false)) = last.filter(|_| has_moved) {
                row(&profile.name, &last);
            }
            if has_moved || is_for_all {
                row(&profile.name, &now);
            }
            self.last.insert(profile.name.clone(), (now, has_moved || is_for_all));
        }
        for (name, (last, _)) in before {
            row(&name, &Sample { time, place: clients.left_at(&name).unwrap_or(last.place) });
        }
        if let Err(error) = tokio::task::block_in_place(|| self.log.write()) {
            self.has_failed = true;
            output::note(&error);
        }
    }
}
