//! The copy of the global data that regions read.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::RwLock;

use super::Game;
use super::shown::Shown;
use crate::model::{DataMap, EncodedData};

#[derive(Default)]
pub(crate) struct GlobalCopy {
    version: u64,
    pub(super) data: DataMap,
    pub(super) shown: Shown,
}

/// Only the global actor writes it.
#[derive(Default)]
pub(crate) struct GlobalData {
    /// Spares a tick the lock.
    version: AtomicU64,
    copy: RwLock<Arc<GlobalCopy>>,
}

impl GlobalData {
    pub(crate) fn publish(&self, game: &Game, data: EncodedData) {
        let (version, data) = (self.version.load(Ordering::Relaxed) + 1, DataMap::decode(data));
        let copy = GlobalCopy { version, shown: game.visibility.of_data(&data), data };
        let _old = std::mem::replace(&mut *self.copy.write(), Arc::new(copy));
        self.version.store(version, Ordering::Release);
    }

    pub(crate) fn current(&self) -> Arc<GlobalCopy> {
        self.copy.read().clone()
    }

    #[inline]
    pub(crate) fn refresh(&self, copy: &mut Arc<GlobalCopy>) {
        if self.version.load(Ordering::Acquire) != copy.version {
            *copy = self.current();
        }
    }
}
