//! A queue from the engine to one reader outside it. Its writers keep it bounded.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use futures_util::task::AtomicWaker;
use parking_lot::Mutex;

pub(crate) struct Queue<T> {
    items: Mutex<VecDeque<T>>,
    closed: AtomicBool,
    reader: AtomicWaker,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { items: Mutex::default(), closed: AtomicBool::new(false), reader: AtomicWaker::new() }
    }
}

impl<T> Queue<T> {
    /// Changes the queue in one step, as the reader sees it.
    pub(crate) fn write(&self, change: impl FnOnce(&mut VecDeque<T>)) {
        let mut items = self.items.lock();
        change(&mut items);
        if !items.is_empty() {
            drop(items);
            self.reader.wake();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.items.lock().len()
    }

    pub(crate) fn try_next(&self) -> Option<T> {
        self.items.lock().pop_front()
    }

    /// `None` once the queue is closed and empty.
    pub(crate) async fn next(&self) -> Option<T> {
        if let Some(item) = self.try_next() {
            return Some(item);
        }
        poll_fn(|context| {
            self.reader.register(context.waker());
            let closed = self.is_closed();
            match self.try_next() {
                None if !closed => Poll::Pending,
                item => Poll::Ready(item),
            }
        })
        .await
    }

    pub(crate) fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.reader.wake();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}
