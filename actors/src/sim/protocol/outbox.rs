//! What a state machine can ask for.

use std::any::Any;
use std::time::Instant;

use futures_util::future::BoxFuture;

use super::{
    Address, Busy, GlobalMessage, Instruction, Machine, Message, RegionMessage, RegioniserMessage,
    Reply,
};
use crate::model::{ChunkPos, DimensionId, Event, RegionId};
use crate::sim::game::{BackgroundTask, Env, Sequence, Work};
use crate::sim::territory::Request;
use crate::sim::tick::Runner;

pub(crate) enum Output {
    Act(Action),
    /// Start an actor, under this one.
    Start(Address, Box<dyn Machine>),
    /// End this actor. It still gets what has been sent to it; later messages bounce.
    Stop,
    /// Fail this actor. Its supervisor starts a new one with the same machine, and sends it this.
    Fail(Message),
}

/// What can be done for anyone, actor or not.
pub(crate) enum Action {
    Send(Message),
    /// The wait counts as activity if a count comes with it.
    SendAt(Instant, Message, Option<Busy>),
    /// Send it once no tick's message or job is under way.
    SendWhenIdle(Message),
    /// Send what the future gives, unless the engine stops first.
    SendWhenReady(BoxFuture<'static, Message>),
    Run(Job),
    /// As [`Self::Run`], for many ticks at once.
    RunTicks(Vec<Job>),
    /// Run a tick once its deadline has come. It is no activity until then.
    RunWhenDue(Job),
    Spawn(BackgroundTask),
    Emit(Event),
    /// Answers someone outside, who can then rely on all that was asked for before.
    Call(Box<dyn FnOnce() + Send>),
}

/// Work that takes a while or blocks, and so runs on another thread.
pub(crate) struct Job {
    pub(crate) kind: JobKind,
    /// The earliest runs first.
    pub(crate) deadline: Instant,
    pub(crate) work: Box<dyn JobWork>,
}

/// The simulator lets time pass between the two methods.
pub(crate) trait JobWork: Any + Send {
    fn run(&mut self, runner: &dyn Runner);

    fn finish(&mut self) -> JobEnd;
}

pub(crate) enum JobEnd {
    /// With the message that tells of its result.
    Done(Option<Message>),
    /// A tick is to run again, as by [`Action::RunWhenDue`].
    Again(Instant),
}

struct Once<F> {
    work: Option<F>,
    result: Option<Message>,
}

impl<F: FnOnce(&dyn Runner) -> Option<Message> + Send + 'static> JobWork for Once<F> {
    fn run(&mut self, runner: &dyn Runner) {
        self.result = self.work.take().and_then(|work| work(runner));
    }

    fn finish(&mut self) -> JobEnd {
        JobEnd::Done(self.result.take())
    }
}

impl Job {
    pub(crate) fn once(
        kind: JobKind,
        deadline: Instant,
        work: impl FnOnce(&dyn Runner) -> Option<Message> + Send + 'static,
    ) -> Self {
        Self { kind, deadline, work: Box::new(Once { work: Some(work), result: None }) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JobKind {
    Tick(RegionId),
    /// Chunks that someone waits for, named by the first.
    Urgent(DimensionId, ChunkPos),
    /// Distant terrain, which has the generation threads' spare time.
    Horizon,
    Disk,
}

/// What should happen, in order.
#[derive(Default)]
pub(crate) struct Outbox(pub(crate) Vec<Output>);

impl Outbox {
    pub(crate) fn push(&mut self, output: Output) {
        self.0.push(output);
    }

    pub(crate) fn act(&mut self, action: Action) {
        self.push(Output::Act(action));
    }

    pub(crate) fn send(&mut self, message: impl Into<Message>) {
        self.act(Action::Send(message.into()));
    }

    pub(crate) fn extend(&mut self, messages: impl IntoIterator<Item = Message>) {
        messages.into_iter().for_each(|message| self.send(message));
    }

    pub(crate) fn send_at(&mut self, at: Instant, message: impl Into<Message>) {
        self.act(Action::SendAt(at, message.into(), None));
    }

    pub(crate) fn instruct(&mut self, region: RegionId, instruction: Instruction) {
        self.send(Message::Region(region, RegionMessage::Instruction(instruction)));
    }

    pub(crate) fn emit(&mut self, event: Event) {
        self.act(Action::Emit(event));
    }

    pub(crate) fn call(&mut self, call: impl FnOnce() + Send + 'static) {
        self.act(Action::Call(Box::new(call)));
    }

    pub(crate) fn reply<T: Send + 'static>(&mut self, reply: Reply<T>, answer: T) {
        self.call(|| drop(reply.send(answer)));
    }

    pub(crate) fn run(
        &mut self,
        kind: JobKind,
        deadline: Instant,
        work: impl FnOnce(&dyn Runner) -> Option<Message> + Send + 'static,
    ) {
        self.act(Action::Run(Job::once(kind, deadline, work)));
    }

    /// Sends work straight to its target.
    pub(crate) fn deliver(&mut self, env: &Env, sequence: Sequence, work: Work) {
        self.0.extend(Action::deliver(env, sequence, work).map(Output::Act));
    }
}

impl Action {
    /// What takes work straight to its target. An entity's inbox is written at once: it is read
    /// only when a tick starts.
    pub(crate) fn deliver(env: &Env, sequence: Sequence, work: Work) -> Option<Self> {
        Some(match work {
            Work::Place(dimension, work) => {
                let request = RegioniserMessage::Request(Request::Work(work));
                Self::Send(Message::Regioniser(dimension, request))
            }
            Work::Entity(id, input) => {
                env.inboxes.send(id, input);
                return None;
            }
            Work::Global(_) | Work::Letter(_) | Work::Close(..) => {
                Self::Send(GlobalMessage::Work(vec![(sequence, work)]).into())
            }
            Work::Background(task) => Self::Spawn(task),
        })
    }
}
