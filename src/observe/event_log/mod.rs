//! The events of a run, as the feed, the HTML report and `--events` all tell them.

mod entry;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::task::JoinHandle;

pub(crate) use self::entry::{Entry, EventDescriber};
use crate::{Clock, Engine, Error, Event, Events};

/// The most that an HTML report holds, by rank.
const MAX_ENTRIES: [usize; 3] = [50_000, 1000, 1000];

pub(super) fn subscribe(engine: &Engine) -> Events {
    engine.subscribe_to(|event| !matches!(event, Event::ChunkLoaded { .. }))
}

/// Writes entries to a file as JSON Lines, and keeps the first ones.
#[derive(Default)]
pub(crate) struct EventLog {
    file: Option<BufWriter<File>>,
    /// The first failure to write. The run goes on without the file.
    pub(crate) failure: Option<io::Error>,
    pub(super) entries: Vec<Entry>,
    /// How many there have been, by rank.
    counts: [usize; 3],
    pub(super) left_out: u64,
}

impl EventLog {
    pub(crate) fn new(file: Option<File>) -> Self {
        // A pipe has no length, and nothing to get rid of.
        if let Some(file) = &file {
            file.set_len(0).ok();
        }
        Self { file: file.map(BufWriter::new), ..Self::default() }
    }

    pub(crate) fn add(&mut self, entry: Entry) {
        self.write(|file| {
            serde_json::to_writer(&mut *file, &entry)?;
            writeln!(file)
        });
        self.counts[entry.rank()] += 1;
        match self.counts[entry.rank()] <= MAX_ENTRIES[entry.rank()] {
            true => self.entries.push(entry),
            false => self.left_out += 1,
        }
    }

    pub(crate) fn flush(&mut self) {
        self.write(BufWriter::flush);
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            self.file = None;
            self.failure = Some(error);
        }
    }
}

/// Keeps an engine's log on a thread of its own, so that a slow disk delays no tick.
pub(crate) struct EventLogThread {
    thread: JoinHandle<EventLog>,
    /// The game time from which players and regions end only because the engine does.
    end: Arc<AtomicU64>,
}

impl EventLogThread {
    pub(crate) fn start(engine: &Engine, file: Option<File>) -> Self {
        let mut events = subscribe(engine);
        let first_tick = engine.game_time();
        let end = Arc::new(AtomicU64::new(u64::MAX));
        let runtime = tokio::runtime::Handle::current();
        let ends_at = end.clone();
        let thread = tokio::task::spawn_blocking(move || {
            let mut event_log = EventLog::new(file);
            let mut describer = EventDescriber::default();
            while let Some((time, event)) = events.try_next().or_else(|| {
                // Whoever follows the file sees each event as it happens.
                event_log.flush();
                runtime.block_on(events.next())
            }) {
                let is_ending =
                    matches!(event, Event::PlayerLeft { .. } | Event::RegionEnded { .. });
                if !(is_ending && time >= ends_at.load(Ordering::Acquire))
                    && let Some(entry) = describer.describe(time - first_tick, event)
                {
                    event_log.add(entry);
                }
            }
            event_log.flush();
            event_log
        });
        Self { thread, end }
    }

    /// The engine is about to shut down.
    pub(crate) fn end_run(&self, engine: &Engine) {
        let is_mid_tick = engine.kernel().options().clock == Clock::Realtime;
        self.end.store(engine.game_time() + u64::from(is_mid_tick), Ordering::Release);
    }

    /// Waits for the engine to stop, and for its last events to be written.
    pub(crate) async fn finish(self) -> Result<EventLog, Error> {
        self.thread.await.map_err(|error| Error::Fault(format!("cannot record events: {error}")))
    }
}
