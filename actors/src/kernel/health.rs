//! Whether all is well. It asks no actor, so it works in a hang.

use std::time::Duration;

use super::Kernel;
use crate::model::RegionId;
use crate::sim::tick::Monitor;
use crate::sim::{Condition, Health};

/// A save may take this many times longer than a tick before it counts as stuck.
const SAVE_PATIENCE: u32 = 12;
const MAX_NAMES: usize = 3;

impl Kernel {
    /// Judges regions as they are at the time of this call.
    pub(super) fn judge(&self) -> impl Fn(RegionId, &Monitor) -> Condition {
        let (running, now) = (self.connection.host.running_ticks(), self.connection.now());
        move |region, monitor| {
            let running = running.iter().find(|it| it.0 == region).map(|it| it.1);
            self.observed.monitors.condition(monitor, running, now)
        }
    }

    /// For how long the save that is under way has run.
    pub(super) fn saving_time(&self) -> Duration {
        let since = self.observed.telemetry.figures().saving_since;
        since.map_or(Duration::ZERO, |since| self.connection.now().saturating_duration_since(since))
    }

    /// A sentence for each thing that is wrong just now.
    pub fn troubles(&self) -> Vec<String> {
        let lifecycle = &self.connection.lifecycle;
        if let Err(fault) = lifecycle.check_running() {
            return vec![fault.to_string()];
        }
        let mut troubles = Vec::new();
        let saving = self.saving_time();
        if saving >= self.env().hang_limit * SAVE_PATIENCE {
            troubles.push(format!("a save has not ended after {} s", saving.as_secs()));
        }
        let judge = self.judge();
        for (region, monitor) in self.observed.monitors.all() {
            let Condition { health, reason, .. } = judge(region, &monitor);
            if let Some(reason) = reason.filter(|_| health.is_fault()) {
                let state = if health == Health::Hung { "is hung" } else { "has halted" };
                let place = self.describe_place(&monitor);
                troubles.push(format!("region {region} ({place}) {state}: {reason}"));
            }
        }
        troubles
    }

    fn describe_place(&self, monitor: &Monitor) -> String {
        let status = monitor.status();
        let mut words = vec![self.env().dimensions.name(monitor.dimension).to_string()];
        words.extend(status.players().take(MAX_NAMES).map(ToString::to_string));
        let more = status.players().skip(MAX_NAMES).count();
        words.extend((more > 0).then(|| format!("{more} more")));
        words.join(", ")
    }
}
