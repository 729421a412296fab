//! Lets a region start and end ticks without a message to the regioniser.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

const TICKING: u32 = 1;
const HOLD: u32 = 2;

/// Whether a region is ticking, and how many times the regioniser has told it to wait.
#[derive(Default)]
pub(crate) struct Gate(AtomicU32);

impl Gate {
    /// Starts a tick, unless the region is held or its last tick is not yet accounted for.
    pub(crate) fn try_start(&self) -> bool {
        self.0.compare_exchange(0, TICKING, SeqCst, SeqCst).is_ok()
    }

    /// Ends a tick, unless the regioniser waits for it. Then it must be reported instead.
    pub(crate) fn try_end(&self) -> bool {
        self.0.compare_exchange(TICKING, 0, SeqCst, SeqCst).is_ok()
    }

    /// Whether a tick could start now.
    pub(crate) fn is_open(&self) -> bool {
        self.0.load(SeqCst) == 0
    }

    /// Keeps the next tick from starting, and says whether one is running.
    pub(crate) fn hold(&self) -> bool {
        self.0.fetch_add(HOLD, SeqCst) & TICKING != 0
    }

    /// Ends a tick that was reported. The caller holds the gate.
    pub(crate) fn end_reported(&self) {
        self.0.fetch_and(!TICKING, SeqCst);
    }

    /// Undoes one [`Self::hold`]. The region calls it, after the orders that it was held for.
    pub(crate) fn release(&self) {
        self.0.fetch_sub(HOLD, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_tick_must_be_reported_and_the_next_waits() {
        let gate = Gate::default();
        assert!(gate.try_start());
        assert!(gate.hold());
        assert!(!gate.try_end());
        gate.end_reported();
        assert!(!gate.try_start());
        gate.release();
        assert!(gate.try_start() && gate.try_end());
        assert!(!gate.hold());
    }
}
