//! The rows that a run needs: those inside the window, and each player's nearest on either side.

use std::ops::Range;

use chunkloom_actors::model::Dimension;

use super::times::MS_PER_TICK;
use super::tracks::{Row, order};
use crate::format::input::error::Problem;

pub(super) const MAX_ROWS: u64 = 100_000_000;

pub(super) fn too_many_rows() -> Problem {
    let advice = "choose a shorter window with `from`, `to` or `busiest`";
    Problem::new("the log is past the limit of 100 million rows", advice)
}

pub(super) struct WindowRows {
    pub(super) window: Range<i64>,
    /// A row outside this is too far off to say that a player is online inside the window.
    pub(super) reach: Range<i64>,
    players: Vec<PlayerRows>,
    /// These two are of the rows inside the window.
    pub(super) count: u64,
    pub(super) earliest_ms: i64,
}

#[derive(Default)]
struct PlayerRows {
    before: Option<Row>,
    inside: Vec<Row>,
    after: Option<Row>,
}

impl WindowRows {
    pub(super) fn new(window: Range<i64>, gap_ticks: u64) -> Self {
        let margin = ((gap_ticks + 1) * MS_PER_TICK) as i64;
        let reach = window.start.saturating_sub(margin)..window.end.saturating_add(margin);
        Self { window, reach, players: Vec::new(), count: 0, earliest_ms: i64::MAX }
    }

    pub(super) fn offer(
        &mut self,
        player: usize,
        row: Row,
        dimensions: &[Dimension],
    ) -> Result<(), Problem> {
        if player >= self.players.len() {
            self.players.resize_with(player + 1, PlayerRows::default);
        }
        let PlayerRows { before, inside, after } = &mut self.players[player];
        // Of rows that clash in time the last in order wins, as it does inside the window.
        let wins = |other: &Row| order(&row, other, dimensions).is_gt();
        if row.ms < self.window.start {
            *before = before.filter(|it| !wins(it)).or(Some(row));
        } else if row.ms >= self.window.end {
            *after =
                after.filter(|it| it.ms < row.ms || it.ms == row.ms && !wins(it)).or(Some(row));
        } else if self.count == MAX_ROWS {
            return Err(too_many_rows());
        } else {
            // Doubling could waste as much memory as the rows take.
            if inside.len() == inside.capacity() {
                inside.reserve_exact(inside.len() / 4 + 4);
            }
            inside.push(row);
            self.count += 1;
            self.earliest_ms = self.earliest_ms.min(row.ms);
        }
        Ok(())
    }

    /// Each player's rows, in no order.
    pub(super) fn into_rows(self) -> impl Iterator<Item = Vec<Row>> {
        self.players.into_iter().map(|PlayerRows { before, mut inside, after }| {
            inside.reserve_exact(before.iter().chain(&after).count());
            inside.extend(before.into_iter().chain(after));
            inside
        })
    }
}
