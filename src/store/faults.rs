//! Makes a chosen step of a world's writes fail, for tests and the simulator.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

/// How a step fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The step fails, and later ones work.
    FailOnce,
    /// A write gets a part of its bytes out, and then the process is gone.
    TearAndDie,
}

/// Counts the steps of one world's writes.
#[derive(Debug, Default)]
pub struct FaultInjector {
    plan: Mutex<Option<(u64, Fault)>>,
    steps: AtomicU64,
}

impl FaultInjector {
    /// How many steps there have been.
    pub fn steps(&self) -> u64 {
        self.steps.load(Ordering::Relaxed)
    }

    /// Lets `steps` more work, and then fails.
    pub fn fail_after(&self, steps: u64, fault: Fault) {
        *self.plan.lock() = Some((self.steps() + steps, fault));
    }

    pub(super) fn step<T>(
        &self,
        length: usize,
        work: impl FnOnce(usize) -> io::Result<T>,
    ) -> io::Result<T> {
        let step = self.steps.fetch_add(1, Ordering::Relaxed);
        let plan = *self.plan.lock();
        match plan {
            Some((at, Fault::TearAndDie)) if step == at && length > 0 => {
                // Some tears fall early, where a region file's header has its entries.
                work(if at % 2 == 0 { length / 2 } else { length.min(7) - 1 })?;
            }
            Some((at, fault)) if step == at || (step > at && fault == Fault::TearAndDie) => {}
            _ => return work(length),
        }
        Err(io::ErrorKind::StorageFull.into())
    }
}
