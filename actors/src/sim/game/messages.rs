//! Messages: data that is saved with its sender's change, and is accepted exactly once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::task::Callback;
use super::{
    CallId, Context, Effect, Entity, Env, GlobalContext, Ran, Scope, SentWork, Sequence, Task,
    TaskError,
};
use crate::model::settings::MAX_MESSAGE_BYTES;
use crate::model::{Data, DataError, DataValue, Error, Recipient, guarded};
use crate::ports::StoredLetter;

/// About what a message takes beyond its value.
const OVERHEAD_BYTES: usize = 256;

/// What a recipient says to a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Answer {
    /// The message is used up, and what its handler has done stands.
    Accept,
    /// All that the handler has done is undone, and the message goes back.
    Refuse,
}

/// The addresses that a message was sent with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageInfo {
    /// The player or other entity whose call sent it, or else that call's chunk, or the global tick.
    pub from: Recipient,
    /// Whom it was sent to.
    pub to: Recipient,
    /// Whether it has come back, because it could not be delivered or was refused.
    pub is_returned: bool,
}

/// A value that can be sent anywhere in the world. Unlike a task it is saved, together with what
/// its sender changed, so it can carry things that must be neither lost nor doubled.
///
/// One of these methods gets it, as a task would run. Each refuses it by default, and so does one
/// that panics. A refused message returns to its sender. If that is not a player and does not
/// accept it either, it goes to the place from which it was sent, and then to the global tick.
/// Failing all, it is [kept](crate::model::Event::MessageKept).
#[expect(unused_variables, reason = "the names are for those who implement it")]
pub trait GameMessage: Data {
    /// It has reached a player or another entity.
    fn on_entity(
        self,
        info: &MessageInfo,
        entity: &mut Entity,
        context: &mut Context<'_>,
    ) -> Answer {
        Answer::Refuse
    }

    /// It has reached a place.
    fn on_place(self, info: &MessageInfo, context: &mut Context<'_>) -> Answer {
        Answer::Refuse
    }

    /// It has reached the global tick.
    fn on_global(self, info: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        Answer::Refuse
    }
}

pub(super) type Handler =
    fn(&StoredLetter, &MessageInfo, Scope<'_, '_>) -> Result<Answer, DataError>;

pub(super) fn handle<T: GameMessage>(
    letter: &StoredLetter,
    info: &MessageInfo,
    scope: Scope<'_, '_>,
) -> Result<Answer, DataError> {
    let value = DataValue::from_parts(T::KEY.into(), letter.bytes[..].into()).get::<T>()?;
    Ok(value.map_or(Answer::Refuse, |value| match scope {
        Scope::Entity(entity, context) => value.on_entity(info, entity, context),
        Scope::Place(context) => value.on_place(info, context),
        Scope::Global(context) => value.on_global(info, context),
    }))
}

/// What all of an engine's messages share.
#[derive(Default)]
pub(crate) struct Mail {
    bytes: AtomicUsize,
    /// They wait for the global actor's next tick.
    undelivered: Mutex<Vec<(Box<Letter>, TaskError)>>,
}

impl Mail {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub(crate) fn has_undelivered(&self) -> bool {
        !self.undelivered.lock().is_empty()
    }

    /// In the order of their sending.
    pub(crate) fn take_undelivered(&self) -> Vec<(Box<Letter>, TaskError)> {
        let mut letters = std::mem::take(&mut *self.undelivered.lock());
        letters.sort_by_key(|(letter, _)| letter.sequence);
        letters
    }

    pub(crate) fn close(&self) {
        drop(self.take_undelivered());
    }
}

/// A message on its way. Dropping it loses nothing: the store has it until it is accepted.
pub(crate) struct Letter {
    pub(crate) stored: StoredLetter,
    pub(crate) sequence: Sequence,
    /// How many of its recipients have not taken it.
    pub(crate) refusals: usize,
    mail: Arc<Mail>,
}

impl Letter {
    fn new(env: &Env, stored: StoredLetter, sequence: Sequence) -> Box<Self> {
        env.mail.bytes.fetch_add(stored.bytes.len() + OVERHEAD_BYTES, Ordering::Relaxed);
        Box::new(Self { stored, sequence, refusals: 0, mail: env.mail.clone() })
    }

    /// The `number`-th of those that the store had. It goes before all that this engine sends.
    pub(crate) fn resume(env: &Env, stored: StoredLetter, number: u32) -> Box<Self> {
        let call_id = CallId { call: u32::MAX, ..CallId::default() };
        Self::new(env, stored, Sequence::Derived { tick: 0, call_id, claim: 0, number })
    }

    fn write<T: GameMessage>(
        env: &Env,
        sent: &mut SentWork,
        (from, to): (Recipient, Recipient),
        message: &T,
    ) -> Result<Box<Self>, Error> {
        env.game.handler(T::KEY).ok_or(Error::UnknownMessage(T::KEY))?;
        if let Recipient::Place(dimension, pos) = &to {
            env.dimensions.locate(dimension, pos.is_in_bounds())?;
        }
        let bytes = DataValue::of(message)?.bytes().to_vec();
        if env.mail.bytes() + bytes.len() + OVERHEAD_BYTES > MAX_MESSAGE_BYTES {
            return Err(Error::TooManyMessages);
        }
        let sequence = sent.next_sequence(env);
        let id = match sequence {
            Sequence::Derived { tick, call_id: CallId { phase, subject, call }, claim, number } => {
                let part = u64::from(call) << 32 | u64::from(claim);
                [env.run(), tick, phase.into(), subject, part, number.into()]
            }
            Sequence::Counted(number) => [env.run(), number, 0, 0, 0, 0],
        };
        let stored = StoredLetter { id, from, origin: None, to, key: T::KEY.to_owned(), bytes };
        Ok(Self::new(env, stored, sequence))
    }

    /// Makes `entity` its sender, in the stead of the place.
    pub(crate) fn sign(&mut self, entity: &Entity) {
        let name = entity.name().cloned();
        let sender = name.map_or(Recipient::Entity(entity.id), Recipient::Player);
        if let Recipient::Place(dimension, pos) = std::mem::replace(&mut self.stored.from, sender) {
            self.stored.origin = entity.name().is_none().then_some((dimension, pos));
        }
    }

    /// Whom it goes to next, if anyone is left.
    pub(crate) fn recipient(&self) -> Option<Recipient> {
        let StoredLetter { from, origin, to, .. } = &self.stored;
        let origin = origin.clone().map(|(dimension, pos)| Recipient::Place(dimension, pos));
        let last = matches!(from, Recipient::Entity(_) | Recipient::Place(..));
        let fallbacks = origin.into_iter().chain(last.then_some(Recipient::Global));
        [to.clone(), from.clone()].into_iter().chain(fallbacks).nth(self.refusals)
    }

    /// The task that hands it to its recipient. It comes back if this game has no such message.
    pub(crate) fn into_task(self: Box<Self>, env: &Env) -> Result<Task, Box<Self>> {
        match env.game.handler(&self.stored.key) {
            Some(handler) => Ok(Task::once(self.sequence, Delivery { letter: self, handler })),
            None => Err(self),
        }
    }
}

impl Drop for Letter {
    fn drop(&mut self) {
        self.mail.bytes.fetch_sub(self.stored.bytes.len() + OVERHEAD_BYTES, Ordering::Relaxed);
    }
}

struct Delivery {
    letter: Box<Letter>,
    handler: Handler,
}

impl Delivery {
    /// Runs the handler. The error says why all that it has done must be undone.
    fn offer(&self, scope: Scope<'_, '_>) -> Result<(), TaskError> {
        let Letter { stored, refusals, .. } = &*self.letter;
        let (from, to) = (stored.from.clone(), stored.to.clone());
        let info = MessageInfo { from, to, is_returned: *refusals > 0 };
        match guarded(|| (self.handler)(stored, &info, scope)).map_err(TaskError::Panicked)? {
            Ok(Answer::Accept) => Ok(()),
            Ok(Answer::Refuse) => Err(TaskError::Cancelled),
            Err(error) => {
                tracing::error!("a message cannot be read: {error}");
                Err(TaskError::Data(error))
            }
        }
    }
}

/// Adds the other ways in which a call can have failed to the handler's own.
fn outcome(
    offered: Result<(), TaskError>,
    unreadable: Option<DataError>,
    refusal: &mut Option<Box<TaskError>>,
) -> Result<(), TaskError> {
    let failure = unreadable.map(TaskError::Data).or(refusal.as_deref().cloned());
    let result = offered.and(failure.map_or(Ok(()), Err));
    *refusal = result.clone().err().map(Box::new);
    result
}

impl Callback for Delivery {
    fn run(&mut self, scope: Scope<'_, '_>) -> Ran {
        let id = self.letter.stored.id;
        let result = match scope {
            Scope::Place(context) => {
                context.out.effects.push(Effect::Received(id));
                outcome(self.offer(Scope::Place(context)), None, &mut context.refusal)
            }
            Scope::Entity(entity, context) => {
                context.out.effects.push(Effect::Received(id));
                let before = entity.checkpoint();
                let offered = self.offer(Scope::Entity(entity, context));
                outcome(offered, entity.data.take_refusal(), &mut context.refusal)
                    .inspect_err(|_| entity.restore(before))
            }
            Scope::Global(context) => {
                context.out.received.push(id);
                let before = *context.time;
                let offered = self.offer(Scope::Global(context));
                outcome(offered, context.data.take_refusal(), &mut context.refusal)
                    .inspect_err(|_| *context.time = before)
            }
        };
        match result {
            Err(TaskError::Panicked(reason)) => Ran::Panicked(reason),
            _ => Ran::Done,
        }
    }

    fn fail(self: Box<Self>, error: TaskError) {
        if error != TaskError::ShutDown {
            self.letter.mail.clone().undelivered.lock().push((self.letter, error));
        }
    }

    fn is_over(&self) -> bool {
        false
    }
}

impl Context<'_> {
    /// Sends a [message](GameMessage). It is saved with all else that this call changes, and
    /// arrives in the next tick at the earliest. Take what it carries from the sender only if this
    /// succeeds.
    ///
    /// # Errors
    /// If its type is not registered or cannot be written, the place is not in the world, or
    /// undelivered messages take too much memory.
    pub fn send<T: GameMessage>(&mut self, to: Recipient, message: &T) -> Result<(), Error> {
        let from = Recipient::Place(self.dimension().clone(), self.origin.block(0, 0, 0));
        let letter = Letter::write(self.env, &mut self.out.sent, (from, to), message)?;
        self.out.effects.push(Effect::Send(letter));
        Ok(())
    }
}

impl GlobalContext<'_> {
    /// As [`Context::send`]. The message is saved with the global data.
    ///
    /// # Errors
    /// As for [`Context::send`].
    pub fn send<T: GameMessage>(&mut self, to: Recipient, message: &T) -> Result<(), Error> {
        let sent = &mut self.out.sent;
        let letter = Letter::write(self.env, sent, (Recipient::Global, to), message)?;
        sent.work.push((letter.sequence, super::Work::Letter(letter)));
        Ok(())
    }
}
