//! A queue from the engine to one reader outside it. Its writers keep it bounded.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::sync::Notify;

pub(crate) struct Queue<T> {
    items: Mutex<VecDeque<T>>,
    closed: AtomicBool,
    changed: Notify,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { items: Mutex::default(), closed: AtomicBool::new(false), changed: Notify::new() }
    }
}

impl<T> Queue<T> {
    /// Changes the queue in one step, as the reader sees it.
    pub(crate) fn write<R>(&self, change: impl FnOnce(&mut VecDeque<T>) -> R) -> R {
        let mut items = self.items.lock();
        let result = change(&mut items);
        if !items.is_empty() {
            self.changed.notify_one();
        }
        result
    }

    pub(crate) fn len(&self) -> usize {
        self.items.lock().len()
    }

    pub(crate) fn try_next(&self) -> Option<T> {
        self.items.lock().pop_front()
    }

    /// `None` once the queue is closed and empty.
    pub(crate) async fn next(&self) -> Option<T> {
        loop {
            let closed = self.is_closed();
            match self.try_next() {
                None if !closed => self.changed.notified().await,
                item => return item,
            }
        }
    }

    pub(crate) fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.changed.notify_one();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}
