//! Finds each message's recipient, sends back what is refused, and keeps what must wait.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Global;
use crate::model::{EntityId, Event, Recipient, hash};
use crate::sim::game::{Input, Letter, PlaceTask, PlaceWork, TaskError, Work};
use crate::sim::protocol::{GlobalRequest, Outbox};
use crate::sim::territory::Ticket;

#[derive(Default)]
pub(super) struct WaitingLetters {
    /// They go out when that player next joins.
    by_player: BTreeMap<Arc<str>, Vec<Letter>>,
    /// Nobody has taken these. They count against the limit until the engine ends.
    kept: Vec<Letter>,
}

impl WaitingLetters {
    pub(super) fn digest(&self) -> u64 {
        let digest = |letter: &Letter| {
            let (letter, to) = (&letter.stored, format!("{:?}", letter.stored.to));
            let parts = [letter.key.as_bytes(), to.as_bytes(), &letter.bytes];
            parts.into_iter().map(hash::of_bytes).fold(0, hash::combine)
        };
        self.by_player.values().flatten().chain(&self.kept).map(digest).fold(0, u64::wrapping_add)
    }
}

impl Global {
    /// The work that takes `letter` to its next recipient, unless it must wait.
    pub(super) fn address(&mut self, mut letter: Box<Letter>, out: &mut Outbox) -> Option<Work> {
        let env = self.env.clone();
        let (recipient, dimension) = loop {
            match letter.recipient() {
                Some(Recipient::Player(name)) if self.players.get_mut(&name).is_none() => {
                    if !self.letters.by_player.contains_key(&name) {
                        // Ahead of the next step, so that in lockstep the answer has its tick.
                        self.requests.push_front(GlobalRequest::CheckRecipient(name.clone()));
                    }
                    self.letters.by_player.entry(name).or_default().push(*letter);
                    return None;
                }
                Some(Recipient::Place(name, pos)) => {
                    match env.dimensions.locate(&name, pos.is_in_bounds()) {
                        Ok(dimension) => break (Recipient::Place(name, pos), Some(dimension)),
                        Err(_) => letter.refusals += 1,
                    }
                }
                Some(recipient) => break (recipient, None),
                None => {
                    letter.refusals = 1;
                    self.keep(*letter, out);
                    return None;
                }
            }
        };
        let task = letter.into_task(&env).map_err(|letter| self.letters.kept.push(*letter)).ok()?;
        Some(match (recipient, dimension) {
            (Recipient::Player(name), _) => {
                Work::Entity(EntityId::of_player(&name), Input::Task(task))
            }
            (Recipient::Entity(id), _) => Work::Entity(id, Input::Task(task)),
            (Recipient::Place(_, pos), Some(dimension)) => {
                let ticket = Ticket::single(pos.chunk());
                Work::Place(dimension, PlaceWork::Task(PlaceTask { ticket, task }))
            }
            _ => Work::Global(task),
        })
    }

    fn keep(&mut self, letter: Letter, out: &mut Outbox) {
        let (key, from, to) = (&letter.stored.key, &letter.stored.from, &letter.stored.to);
        tracing::warn!(key, ?from, ?to, "nobody has accepted a message, so it is kept");
        out.emit(Event::MessageKept { key: key.clone(), from: from.clone(), to: to.clone() });
        match from.clone() {
            Recipient::Player(name) => self.letters.by_player.entry(name).or_default().push(letter),
            _ => self.letters.kept.push(letter),
        }
    }

    /// Sends on what has not been accepted since the last tick.
    pub(super) fn collect_undelivered(&mut self, out: &mut Outbox) {
        for (mut letter, why) in self.env.mail.take_undelivered() {
            let is_for_a_player = matches!(letter.recipient(), Some(Recipient::Player(_)));
            letter.refusals += usize::from(!(is_for_a_player && why == TaskError::TargetGone));
            self.send_work(vec![(letter.sequence, Work::Letter(letter))], out);
        }
    }

    /// Sends on what waits for a player who has joined, or sends it back if there is no such player.
    pub(super) fn release_letters(&mut self, name: &str, is_known: bool, out: &mut Outbox) {
        let mut letters = self.letters.by_player.remove(name).unwrap_or_default();
        letters.sort_by_key(|letter| letter.sequence);
        let work = |mut letter: Letter| {
            letter.refusals += usize::from(!is_known);
            (letter.sequence, Work::Letter(Box::new(letter)))
        };
        self.send_work(letters.into_iter().map(work).collect(), out);
    }
}
