//! Entities' inboxes. An inbox travels with its entity, so what is sent to it stays in order
//! through any merge, split or teleport, and never needs forwarding.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::{FeedQueue, Input, TaskError, UpdateQueue};
use crate::model::EntityId;

/// Whether an entity can be reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// A region has it.
    #[default]
    InWorld,
    /// It is joining or teleporting, and has not landed yet. What is sent to it waits.
    InTransit,
    /// It has left, despawned or been unloaded, or never was.
    Gone,
}

#[derive(Default)]
pub(crate) struct Inbox {
    /// Spares the region a lock for each entity in each tick.
    has_input: AtomicBool,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    inputs: Vec<Input>,
    presence: Presence,
    leaving: bool,
    settings: NewSettings,
}

/// What a player has asked for since the last tick, of which only the last counts.
#[derive(Default)]
pub(crate) struct NewSettings {
    pub(crate) feed: Option<Arc<FeedQueue>>,
    pub(crate) updates: Option<Arc<UpdateQueue>>,
    pub(crate) view_distance: Option<u8>,
}

impl NewSettings {
    /// Ends streams that no region has taken over.
    fn close(self) {
        if let Some(feed) = self.feed {
            feed.close();
        }
        if let Some(updates) = self.updates {
            updates.close();
        }
    }
}

impl Inbox {
    /// False if the entity is gone or leaving, and then the input has been told so.
    pub(crate) fn push(&self, input: Input) -> bool {
        let mut contents = self.contents.lock();
        if contents.leaving || contents.presence == Presence::Gone {
            drop(contents);
            input.fail(TaskError::TargetGone);
            return false;
        }
        contents.leaving = matches!(input, Input::Leave);
        // Only the last of a run of moves shows, and keeping just that one bounds the inbox.
        match (contents.inputs.last_mut(), input) {
            (Some(Input::Move(last)), Input::Move(spot)) => *last = spot,
            (Some(Input::ClientMove(last)), Input::ClientMove(new)) => {
                if new.sequence >= last.sequence {
                    *last = new;
                }
            }
            // The client cannot have heard of the move before it.
            (Some(Input::Move(_)), Input::ClientMove(_)) => {}
            (_, input) => contents.inputs.push(input),
        }
        self.has_input.store(true, Ordering::Release);
        true
    }

    /// Puts back a leave that was taken out, for the entity's next region.
    pub(crate) fn leave_again(&self) {
        self.contents.lock().inputs.push(Input::Leave);
        self.has_input.store(true, Ordering::Release);
    }

    #[inline]
    pub(crate) fn has_input(&self) -> bool {
        self.has_input.load(Ordering::Acquire)
    }

    /// Moves the inputs to `inputs`, and returns what else has come since the last call.
    pub(crate) fn take(&self, inputs: &mut Vec<Input>) -> NewSettings {
        let mut contents = self.contents.lock();
        self.has_input.store(false, Ordering::Release);
        inputs.append(&mut contents.inputs);
        std::mem::take(&mut contents.settings)
    }

    /// Each part of `new` replaces the one that waits. False if the entity is gone or leaving.
    pub(crate) fn set(&self, mut new: NewSettings) -> bool {
        let contents = &mut *self.contents.lock();
        fn replace<T>(waiting: &mut Option<T>, new: &mut Option<T>) {
            if new.is_some() {
                std::mem::swap(waiting, new);
            }
        }
        if contents.presence != Presence::Gone {
            replace(&mut contents.settings.feed, &mut new.feed);
            replace(&mut contents.settings.updates, &mut new.updates);
            replace(&mut contents.settings.view_distance, &mut new.view_distance);
        }
        new.close();
        self.has_input.store(true, Ordering::Release);
        !contents.leaving && contents.presence != Presence::Gone
    }

    pub(crate) fn presence(&self) -> Presence {
        self.contents.lock().presence
    }

    pub(crate) fn is_leaving(&self) -> bool {
        self.contents.lock().leaving
    }

    pub(crate) fn set_in_transit(&self, in_transit: bool) {
        let mut contents = self.contents.lock();
        if contents.presence != Presence::Gone {
            contents.presence = if in_transit { Presence::InTransit } else { Presence::InWorld };
        }
    }

    pub(crate) fn close(&self, error: &TaskError) {
        self.contents.lock().presence = Presence::Gone;
        let mut inputs = Vec::new();
        self.take(&mut inputs).close();
        inputs.into_iter().for_each(|input| input.fail(error.clone()));
    }
}

/// The inbox of every entity that is in a region or in transit.
#[derive(Default)]
pub(crate) struct Inboxes {
    by_id: DashMap<EntityId, Arc<Inbox>, FxBuildHasher>,
    sent: AtomicU64,
}

impl Inboxes {
    pub(crate) fn insert(&self, id: EntityId, inbox: Arc<Inbox>) {
        self.by_id.insert(id, inbox);
    }

    pub(crate) fn remove(&self, id: EntityId, error: &TaskError) {
        if let Some((_, inbox)) = self.by_id.remove(&id) {
            inbox.close(error);
        }
    }

    pub(crate) fn presence(&self, id: EntityId) -> Presence {
        self.by_id.get(&id).map_or(Presence::Gone, |inbox| inbox.presence())
    }

    pub(crate) fn send(&self, id: EntityId, input: Input) {
        let inbox = self.by_id.get(&id).map(|inbox| inbox.clone());
        match inbox {
            Some(inbox) => drop(inbox.push(input)),
            None => input.fail(TaskError::TargetGone),
        }
        self.sent.fetch_add(1, Ordering::Release);
    }

    /// Counts the calls of [`Self::send`]. While it stands still, only players get inputs.
    pub(crate) fn sent(&self) -> u64 {
        self.sent.load(Ordering::Acquire)
    }

    pub(crate) fn close(&self) {
        let ids: Vec<_> = self.by_id.iter().map(|entry| *entry.key()).collect();
        ids.into_iter().for_each(|id| self.remove(id, &TaskError::ShutDown));
    }
}
