//! A queue from the engine to one reader outside it. Its writers keep it bounded.

use std::any::Any;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use futures_util::task::AtomicWaker;
use parking_lot::Mutex;

/// A burst must not cost a queue memory for the rest of its life.
const IDLE_CAPACITY: usize = 128;

/// For a reader that takes shared items a run at a time, this many of them count as one.
const SHARED_PER_ITEM: usize = 16;

/// Fewer items than this are made at once.
pub(super) const DEFER_FROM: usize = 8;

/// Items that several queues have parts of.
pub(super) struct Run<T> {
    pub(super) items: Vec<T>,
    /// What readers have made of them, each under a key of theirs.
    pub(super) derived: Mutex<Vec<(usize, Arc<dyn Any + Send + Sync>)>>,
}

impl<T> Run<T> {
    pub(super) fn new(items: Vec<T>) -> Arc<Self> {
        Arc::new(Self { items, derived: Mutex::default() })
    }
}

type Shared<T> = (Arc<Run<T>>, Range<usize>);

type Deferred<T> = Box<dyn Iterator<Item = T> + Send + Sync>;

/// Several items come with the number that they count as.
enum Piece<T> {
    Own(T),
    Shared(Shared<T>, usize),
    Deferred(Deferred<T>, usize),
}

/// What a reader gets who takes shared items as they lie.
pub(super) enum Taken<T> {
    One(T),
    Shared(Shared<T>),
}

/// What waits in a queue.
pub(crate) struct Items<T> {
    pieces: VecDeque<Piece<T>>,
    len: usize,
    is_read_by_runs: bool,
    /// How many items have ever been added.
    pub(super) added: usize,
}

impl<T> Items<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn push_back(&mut self, item: T) {
        self.pieces.push_back(Piece::Own(item));
        self.len += 1;
        self.added += 1;
    }

    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| self.push_back(item));
    }

    /// Adds a `part` of `all`. A small one is copied, so that it does not keep the rest in memory.
    pub(super) fn share(&mut self, all: &Arc<Run<T>>, part: Range<usize>)
    where
        T: Clone,
    {
        let fewest = if self.is_read_by_runs { 0 } else { 2 };
        if part.len() <= fewest + all.items.len() / 64 {
            return self.extend(all.items[part].iter().cloned());
        }
        let weight = part.len().div_ceil(if self.is_read_by_runs { SHARED_PER_ITEM } else { 1 });
        self.len += weight;
        self.added += part.len();
        self.pieces.push_back(Piece::Shared((all.clone(), part), weight));
    }

    /// Adds `items`, which count as `count`. They are made as they are read, so many of them cost the
    /// writer neither time nor memory.
    pub(super) fn defer(
        &mut self,
        count: usize,
        items: impl Iterator<Item = T> + Send + Sync + 'static,
    ) {
        if count < DEFER_FROM {
            return self.extend(items);
        }
        self.len += count;
        self.added += count;
        self.pieces.push_back(Piece::Deferred(Box::new(items), count));
    }

    /// The last item, unless it is one of several.
    pub(crate) fn back_mut(&mut self) -> Option<&mut T> {
        match self.pieces.back_mut()? {
            Piece::Own(item) => Some(item),
            Piece::Shared(..) | Piece::Deferred(..) => None,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.pieces.clear();
        self.len = 0;
    }

    fn pop_front(&mut self) -> Option<Piece<T>> {
        let Some(piece) = self.pieces.pop_front() else {
            // This also starts the ring from its beginning, which is still in the cache.
            self.pieces.clear();
            self.pieces.shrink_to(IDLE_CAPACITY);
            return None;
        };
        self.len -= match &piece {
            Piece::Own(_) => 1,
            Piece::Shared(_, weight) | Piece::Deferred(_, weight) => *weight,
        };
        Some(piece)
    }
}

pub(crate) struct Queue<T> {
    items: Mutex<Items<T>>,
    closed: AtomicBool,
    reader: AtomicWaker,
}

impl<T> Queue<T> {
    /// Changes the queue in one step, as the reader sees it.
    pub(crate) fn write(&self, change: impl FnOnce(&mut Items<T>)) {
        let mut items = self.items.lock();
        change(&mut items);
        if items.len > 0 {
            drop(items);
            self.reader.wake();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.items.lock().len
    }

    pub(crate) fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.reader.wake();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}

/// The reading end. Dropping it closes the queue.
pub(crate) struct Reader<T> {
    queue: Arc<Queue<T>>,
    /// What is left of the last piece, if that had several items. It is read with no lock.
    taken: Option<Shared<T>>,
    deferred: Option<Deferred<T>>,
}

impl<T: Clone> Reader<T> {
    pub(crate) fn open() -> (Self, Arc<Queue<T>>) {
        let items =
            Mutex::new(Items { pieces: VecDeque::new(), len: 0, is_read_by_runs: false, added: 0 });
        let queue = Arc::new(Queue { items, closed: false.into(), reader: AtomicWaker::new() });
        (Self { queue: queue.clone(), taken: None, deferred: None }, queue)
    }

    #[inline]
    pub(crate) fn try_next(&mut self) -> Option<T> {
        loop {
            if let Some((all, part)) = &mut self.taken
                && let Some(next) = part.next()
            {
                return Some(all.items[next].clone());
            }
            self.taken = None;
            match self.take(false)? {
                Taken::One(item) => return Some(item),
                Taken::Shared(shared) => self.taken = Some(shared),
            }
        }
    }

    /// As [`Self::try_next`], with shared items as they lie.
    pub(super) fn try_next_piece(&mut self) -> Option<Taken<T>> {
        let rest = self.taken.take().filter(|(_, part)| !part.is_empty());
        rest.map(Taken::Shared).or_else(|| self.take(true))
    }

    #[inline]
    fn take(&mut self, by_runs: bool) -> Option<Taken<T>> {
        loop {
            if let Some(deferred) = &mut self.deferred {
                match deferred.next() {
                    Some(item) => return Some(Taken::One(item)),
                    None => self.deferred = None,
                }
            }
            let mut items = self.queue.items.lock();
            items.is_read_by_runs |= by_runs;
            match items.pop_front()? {
                Piece::Own(item) => return Some(Taken::One(item)),
                Piece::Shared(shared, _) => return Some(Taken::Shared(shared)),
                Piece::Deferred(deferred, _) => self.deferred = Some(deferred),
            }
        }
    }

    /// `None` once the queue is closed and empty.
    pub(crate) async fn next(&mut self) -> Option<T> {
        if let Some(item) = self.try_next() {
            return Some(item);
        }
        poll_fn(|context| {
            self.queue.reader.register(context.waker());
            let closed = self.queue.is_closed();
            match self.try_next() {
                None if !closed => Poll::Pending,
                item => Poll::Ready(item),
            }
        })
        .await
    }
}

impl<T> Drop for Reader<T> {
    fn drop(&mut self) {
        self.queue.close();
    }
}
