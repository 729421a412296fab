//! Two things that anyone may read or wait for without a message: whether the engine is running,
//! and the world's time.

use event_listener::Event;
use parking_lot::{Mutex, RwLock};

use crate::model::{Error, WorldTime};

#[derive(Default)]
struct Watched<T> {
    value: RwLock<T>,
    changed: Event,
}

impl<T> Watched<T> {
    fn change(&self, change: impl FnOnce(&mut T)) {
        change(&mut self.value.write());
        self.changed.notify(usize::MAX);
    }

    async fn wait_for(&self, is_met: impl Fn(&T) -> bool) {
        loop {
            let changed = self.changed.listen();
            if is_met(&self.value.read()) {
                return;
            }
            changed.await;
        }
    }
}

/// Where an engine is in its life.
#[derive(Default)]
pub(crate) struct Lifecycle(Watched<Life>, Mutex<Option<LastLook>>);

/// What is done between the last save and the closing of the store.
type LastLook = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Life {
    /// It takes no new work.
    stopping: bool,
    stopped: bool,
    /// The first reason for which it cannot go on.
    fault: Option<Error>,
}

impl Lifecycle {
    /// Notes that the engine cannot go on. It refuses work from now on, and shuts down.
    pub(crate) fn fail(&self, error: Error) {
        self.0.change(|life| _ = life.fault.get_or_insert(error));
    }

    pub(crate) fn begin_stopping(&self) {
        self.0.change(|life| life.stopping = true);
    }

    pub(crate) fn finish_stopping(&self) {
        self.begin_stopping();
        self.0.change(|life| life.stopped = true);
    }

    pub(crate) fn set_last_look(&self, look: LastLook) {
        *self.1.lock() = Some(look);
    }

    pub(crate) fn take_last_look(&self) -> Option<LastLook> {
        self.1.lock().take()
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.0.value.read().stopping
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.0.value.read().stopped
    }

    pub(crate) fn check_fault(&self) -> Result<(), Error> {
        self.0.value.read().fault.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn check_running(&self) -> Result<(), Error> {
        match &*self.0.value.read() {
            Life { fault: Some(fault), .. } => Err(fault.clone()),
            Life { stopping: true, .. } => Err(Error::ShutDown),
            _ => Ok(()),
        }
    }

    /// What to say of a question that was dropped.
    pub(crate) fn why_stopped(&self) -> Error {
        self.check_fault().err().unwrap_or(Error::ShutDown)
    }

    pub(crate) async fn failed(&self) {
        self.0.wait_for(|life| life.fault.is_some()).await;
    }

    /// Waits until it takes no more work.
    pub(crate) async fn interrupted(&self) {
        self.0.wait_for(|life| life.stopping || life.fault.is_some()).await;
    }

    pub(crate) async fn stopped(&self) {
        self.0.wait_for(|life| life.stopped).await;
    }
}

/// The time and the weather. Only the global actor sets them.
#[derive(Default)]
pub(crate) struct WorldClock(Watched<WorldTime>);

impl WorldClock {
    pub(crate) fn time(&self) -> WorldTime {
        *self.0.value.read()
    }

    pub(crate) fn set(&self, time: WorldTime) {
        self.0.change(|old| *old = time);
    }

    pub(crate) async fn reached(&self, game_time: u64) {
        self.0.wait_for(|time| time.game_time >= game_time).await;
    }
}
