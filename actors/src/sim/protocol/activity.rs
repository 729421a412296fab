//! Counts the work that is under way, so that the lockstep clock knows when a stage is over.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::Mutex;

use super::{GenerationMessage, JobKind, Message};

type Callback = Box<dyn FnOnce() + Send>;

/// Counts messages and jobs that are waiting or being worked on.
///
/// Work is counted until all that it causes is counted too, so zero means that nothing more
/// will happen until someone outside asks for it.
#[derive(Default)]
pub(crate) struct Activity {
    count: AtomicUsize,
    /// Spares those who bring the count to zero a lock.
    is_awaited: AtomicBool,
    callbacks: Mutex<Vec<Callback>>,
}

impl Activity {
    pub(crate) fn busy(self: &Arc<Self>) -> Busy {
        self.count.fetch_add(1, SeqCst);
        Busy(self.clone())
    }

    /// Calls `callback` once nothing is counted, on whichever thread ends the last work.
    pub(crate) fn when_idle(&self, callback: impl FnOnce() + Send + 'static) {
        let mut callbacks = self.callbacks.lock();
        callbacks.push(Box::new(callback));
        self.is_awaited.store(true, SeqCst);
        drop(callbacks);
        self.call_back();
    }

    fn call_back(&self) {
        let mut callbacks = self.callbacks.lock();
        // New work may have begun since the count was zero, and these may be waiting for that.
        if self.count.load(SeqCst) == 0 {
            self.is_awaited.store(false, SeqCst);
            let due = std::mem::take(&mut *callbacks);
            drop(callbacks);
            due.into_iter().for_each(|callback| callback());
        }
    }
}

/// One unit of [`Activity`], until it is dropped.
pub(crate) struct Busy(Arc<Activity>);

impl Drop for Busy {
    fn drop(&mut self) {
        if self.0.count.fetch_sub(1, SeqCst) == 1 && self.0.is_awaited.load(SeqCst) {
            self.0.call_back();
        }
    }
}

/// The two counts of an engine. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Activities {
    pub(crate) ticks: Arc<Activity>,
    /// Counted apart, so that no lockstep tick waits for distant terrain.
    pub(crate) horizon: Arc<Activity>,
}

impl Activities {
    /// To be kept from the sending of `message` until all that it causes has been sent.
    pub(crate) fn count_message(&self, message: &Message) -> Option<Busy> {
        match message {
            // The global actor is the one who waits, and frames bring their own count.
            Message::Global(_) | Message::Client(..) => None,
            Message::Lod(_) | Message::Generation(GenerationMessage::Background(_)) => {
                Some(self.horizon.busy())
            }
            _ => Some(self.ticks.busy()),
        }
    }

    /// The same for a job.
    pub(crate) fn count_job(&self, kind: JobKind) -> Option<Busy> {
        match kind {
            JobKind::Tick(_) | JobKind::Urgent(..) => Some(self.ticks.busy()),
            JobKind::Horizon => Some(self.horizon.busy()),
            JobKind::Disk => None,
        }
    }
}
