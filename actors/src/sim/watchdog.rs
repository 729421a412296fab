//! What follows from a job that does not end.

use std::sync::Arc;
use std::time::Duration;

use super::protocol::{JobKind, Lifecycle, Subscribers};
use super::tick::Monitors;
use crate::model::{Dimensions, Error, Event};
use crate::telemetry::Telemetry;

/// Generation may take this many times longer than a tick before it counts as hung.
pub(crate) const GENERATION_PATIENCE: u32 = 12;

pub(crate) struct Watchdog {
    /// How long a tick may run.
    pub(crate) hang_limit: Duration,
    pub(crate) dimensions: Dimensions,
    pub(crate) lifecycle: Arc<Lifecycle>,
    pub(crate) subscribers: Arc<Subscribers>,
    pub(crate) monitors: Arc<Monitors>,
    pub(crate) telemetry: Arc<Telemetry>,
}

impl Watchdog {
    /// How long a job may run before it counts as hung.
    pub(crate) fn limit(&self, kind: JobKind) -> Duration {
        match kind {
            JobKind::Tick(_) => self.hang_limit,
            _ => self.hang_limit * GENERATION_PATIENCE,
        }
    }

    /// Told once of each job that is past its limit.
    pub(crate) fn note_hung(&self, kind: JobKind) {
        match kind {
            JobKind::Tick(region) => {
                let limit = self.hang_limit;
                let phase = self.monitors.phase_of(region).unwrap_or_default().to_owned();
                tracing::warn!(%region, phase, ?limit, "a region's tick has not ended; a new thread takes its place");
                self.telemetry.counts().hangs += 1;
                self.subscribers.emit(&Event::RegionHung { region, phase });
            }
            JobKind::Urgent(dimension, chunk) => {
                let dimension = self.dimensions.name(dimension);
                let text =
                    format!("the generator of the {dimension} hangs at or near chunk {chunk}");
                self.lifecycle.fail(Error::Fault(text));
            }
            // Background batches have deadlines of their own.
            JobKind::Horizon | JobKind::Disk => {}
        }
    }

    /// Whether a hung job is no longer waited for. A tick is, until the engine shuts down.
    pub(crate) fn gives_up(&self, kind: JobKind) -> bool {
        let JobKind::Tick(region) = kind else { return true };
        let gives_up = self.lifecycle.is_stopping();
        if gives_up {
            self.lifecycle.fail(Error::Fault(format!(
                "region {region} is hung, so its changes are not saved; all other regions are"
            )));
        }
        gives_up
    }
}
