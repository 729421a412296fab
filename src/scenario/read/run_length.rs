//! The length of a run, and the rule that nothing is scheduled past it.

use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::text::quoted;

pub(super) struct RunLength {
    duration_ticks: Option<u64>,
    latest_tick: u64,
}

impl RunLength {
    pub(super) fn new(duration: Option<&Node>) -> Result<Self, ScenarioError> {
        let read = |node: &Node| match node.ticks()? {
            0 => Err(node.mismatch("at least one tick", "lengthen it, or leave it out")),
            ticks => Ok(ticks),
        };
        Ok(Self { duration_ticks: duration.map(read).transpose()?, latest_tick: 0 })
    }

    /// The time of something that happens in its tick, which must therefore run.
    pub(super) fn moment(&mut self, node: &Node) -> Result<u64, ScenarioError> {
        let tick = node.ticks()?;
        self.require(tick, node)?;
        Ok(tick)
    }

    /// The time at which something is over, which may be the very end of the run.
    pub(super) fn end(&mut self, node: &Node) -> Result<u64, ScenarioError> {
        let tick = node.ticks()?;
        if self.duration_ticks != Some(tick) {
            self.require(tick, node)?;
        }
        Ok(tick)
    }

    /// Checks that `tick` runs, as `node` needs it to.
    pub(super) fn require(&mut self, tick: u64, node: &Node) -> Result<(), ScenarioError> {
        self.extend_to(tick);
        match self.duration_ticks {
            Some(duration) if tick >= duration => Err(node.origin.error(
                format!(
                    "{} reaches tick {tick}, past the `duration`, which runs ticks 0 to {}",
                    quoted(&node.key),
                    duration - 1
                ),
                format!("make it earlier, or make `duration` at least \"{}t\"", tick + 1),
            )),
            _ => Ok(()),
        }
    }

    /// Notes something that a given `duration` may cut short.
    pub(super) fn extend_to(&mut self, tick: u64) {
        self.latest_tick = self.latest_tick.max(tick);
    }

    pub(super) fn duration_ticks(&self) -> u64 {
        self.duration_ticks.unwrap_or(self.latest_tick + TICKS_PER_SECOND)
    }
}
