//! Reads the feeds of scripted players, once a tick, as a server's network threads would.

use std::hint::black_box;
use std::sync::Arc;

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::scenario::report::FeedStats;
use crate::{Feed, FeedEvent};

/// Below this many feeds for each, another reader costs more than it does.
const FEEDS_PER_READER: usize = 256;

struct OpenFeed {
    feed: Feed,
    has_begun: bool,
}

/// Some feeds, with what has been read of them.
#[derive(Default)]
struct Share {
    feeds: Vec<OpenFeed>,
    read: FeedStats,
}

#[derive(Default)]
struct Reader {
    share: Arc<Mutex<Share>>,
    /// The feeds that it gets when it next reads.
    new: Vec<OpenFeed>,
    reading: Option<JoinHandle<()>>,
}

#[derive(Default)]
pub(super) struct Feeds {
    readers: Vec<Reader>,
    opened: usize,
}

impl Share {
    /// A feed goes once its player has left.
    fn read_all(&mut self) {
        self.feeds.retain_mut(|OpenFeed { feed, has_begun }| {
            loop {
                let event = match feed.try_next() {
                    Some(event) => event,
                    None => match feed.next().now_or_never() {
                        Some(Some(event)) => event,
                        waiting_or_ended => return waiting_or_ended.is_none(),
                    },
                };
                self.read.items += 1;
                if let FeedEvent::Reset(_) = black_box(&event) {
                    self.read.resets += u64::from(std::mem::replace(has_begun, true));
                }
            }
        });
    }
}

impl Feeds {
    pub(super) fn add(&mut self, feed: Feed) {
        let most = std::thread::available_parallelism().map_or(1, usize::from);
        let index = self.opened / FEEDS_PER_READER % most;
        self.opened += 1;
        if index >= self.readers.len() {
            self.readers.resize_with(index + 1, Reader::default);
        }
        self.readers[index].new.push(OpenFeed { feed, has_begun: false });
    }

    /// Starts each reader that is not still at work.
    pub(super) fn read(&mut self) {
        for Reader { share, new, reading } in &mut self.readers {
            if reading.as_ref().is_none_or(JoinHandle::is_finished) {
                share.lock().feeds.append(new);
                let share = share.clone();
                *reading = Some(tokio::task::spawn_blocking(move || share.lock().read_all()));
            }
        }
    }

    pub(super) async fn wait(&mut self) {
        for reading in self.readers.iter_mut().filter_map(|reader| reader.reading.take()) {
            reading.await.ok();
        }
    }

    /// Reads what is left.
    pub(super) async fn finish(&mut self) -> FeedStats {
        self.wait().await;
        self.read();
        self.wait().await;
        let mut all = FeedStats::default();
        for reader in &self.readers {
            let read = &reader.share.lock().read;
            all.items += read.items;
            all.resets += read.resets;
        }
        all
    }
}
