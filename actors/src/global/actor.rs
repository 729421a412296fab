//! The global actor's messages, and its own tick.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::oneshot;

use super::roster::{Arrival, Roster};
use super::{GlobalContext, PlayerRecord, WorldTime};
use crate::Error;
use crate::address::Inbox;
use crate::env::DimensionId;
use crate::meters::ActorKind;
use crate::ports::StoredPlayer;
use crate::post::{Input, Outbox, Post, Source, Stamp};
use crate::region::Departed;
use crate::runtime::{Envelope, Mailbox};
use crate::settings::{Clock, TICK};
use crate::shared::Shared;
use crate::stats::Statistics;
use crate::task::{Ran, Scope, Task};
use crate::world::Spot;
use crate::{regioniser, storage};

/// These are not counted as activity, because the global actor is the one who waits for calm.
pub(crate) enum Message {
    Join(Arc<str>, DimensionId, Spot, oneshot::Sender<Result<Arc<Inbox>, Error>>),
    Left(Departed),
    LastSeen(Arc<str>, oneshot::Sender<Option<PlayerRecord>>),
    Task(Task),
    /// One lockstep tick.
    Step(oneshot::Sender<Result<(), Error>>),
    /// The wall clock has reached the next tick.
    Beat,
    /// Stops the ticks, lands teleports, runs what is due, and ends every region. It answers
    /// with the statistics from before that.
    WindDown(oneshot::Sender<Statistics>),
    /// The players who have left, and their share of the digest.
    Records(oneshot::Sender<(Vec<PlayerRecord>, u64)>),
}

pub(crate) struct GlobalActor;

pub(crate) struct Global {
    pub(super) shared: Arc<Shared>,
    pub(super) time: WorldTime,
    mailbox: Mailbox<Message>,
    roster: Roster,
    tasks: BTreeMap<(u64, Stamp), Task>,
    cancellations_seen: u64,
    /// The game time of the last autosave.
    autosaved_at: u64,
    /// When the real-time clock's next tick begins.
    next_beat: Instant,
}

impl Actor for GlobalActor {
    type Msg = Envelope<Message>;
    type State = Global;
    type Arguments = (Arc<Shared>, Vec<StoredPlayer>);

    async fn pre_start(
        &self,
        myself: ActorRef<Self::Msg>,
        (shared, players): Self::Arguments,
    ) -> Result<Global, ActorProcessingErr> {
        let (time, roster, tasks) = (shared.time(), Roster::new(players), BTreeMap::new());
        Ok(Global {
            mailbox: Mailbox::new(myself, shared.meters.actor(ActorKind::Global)),
            shared,
            time,
            roster,
            tasks,
            cancellations_seen: 0,
            autosaved_at: time.game_time,
            next_beat: Instant::now() + TICK,
        })
    }

    async fn post_start(
        &self,
        _: ActorRef<Self::Msg>,
        state: &mut Global,
    ) -> Result<(), ActorProcessingErr> {
        if state.shared.env.clock == Clock::Realtime {
            state.mailbox.send_after(TICK, Message::Beat);
        }
        Ok(())
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        state: &mut Global,
    ) -> Result<(), ActorProcessingErr> {
        let ((message, _), env) = (envelope.open().await, &state.shared.env);
        match message {
            Message::Join(name, dimension, spot, reply) => {
                let joined = state.shared.check_running();
                let joined = joined.and_then(|()| state.roster.join(env, name, dimension, spot));
                let inbox = joined.map(|(inbox, arrival)| {
                    state.send_in(arrival);
                    inbox
                });
                // A caller that has gone cannot make its player leave, so that is done for it.
                if let Err(Ok(inbox)) = reply.send(inbox) {
                    inbox.push(Input::Leave);
                }
            }
            Message::Left(departed) => state.see_out(departed),
            Message::LastSeen(name, reply) => drop(reply.send(state.roster.last_seen(&name))),
            // It was sent as the shutdown began, and has missed the last rounds.
            Message::Task(_) if state.shared.is_stepping() => {}
            Message::Task(task) => state.accept(task, 1),
            Message::Step(reply) => drop(reply.send(state.step().await)),
            Message::Beat if state.shared.is_stepping() => {}
            Message::Beat => {
                state.beat();
                let wait = state.next_beat.saturating_duration_since(Instant::now());
                state.mailbox.send_after(wait, Message::Beat);
            }
            Message::WindDown(reply) => {
                let statistics = state.wind_down().await;
                state.broadcast(|| regioniser::Message::Close).await;
                // Nobody waits for this actor to stop, and handles must have their answers first.
                state.tasks.clear();
                reply.send(statistics).ok();
            }
            Message::Records(reply) => drop(reply.send(state.roster.records())),
        }
        Ok(())
    }
}

impl Global {
    pub(super) fn see_out(&mut self, departed: Departed) {
        let arrival = self.roster.left(&self.shared.env, departed);
        self.send_in(arrival);
    }

    fn send_in(&self, arrival: Option<Arrival>) {
        self.shared.meters.levels.players.set(self.roster.online().len());
        if let Some((dimension, mail)) = arrival {
            self.shared
                .post_from_outside(self.shared.env.next_stamp(), Post::Place(dimension, mail));
        }
    }

    /// Queues a task whose first possible tick is `ticks_ahead` of game time.
    pub(super) fn accept(&mut self, task: Task, ticks_ahead: u64) {
        let due = (self.time.game_time + ticks_ahead).saturating_add(task.skip_ticks);
        // It may have been cancelled on its way, before the last look.
        if !task.is_cancelled() {
            self.tasks.insert((due, task.stamp), task);
        }
    }

    /// Game time follows the wall clock. Tasks that a stall has made overdue run once.
    fn beat(&mut self) {
        let now = Instant::now();
        while self.next_beat <= now {
            self.next_beat += TICK;
            self.time.advance(self.shared.env.seed);
        }
        self.run_tasks(0);
        self.shared.stats.note_peaks();
        self.autosave();
    }

    pub(super) fn autosave(&mut self) {
        let (period, now) = (self.shared.env.world.autosave_ticks, self.time.game_time);
        if self.shared.env.durable && period > 0 && now - self.autosaved_at >= period {
            self.autosaved_at = now;
            self.shared.save_regions();
            self.shared.storage().send(storage::Message::Autosave);
        }
    }

    /// Runs the tasks that are due, and publishes the time that they leave.
    pub(super) fn run_tasks(&mut self, phase: u32) {
        let (env, now) = (&self.shared.env, self.time.game_time);
        let cancellations = env.tasks.cancellations();
        if std::mem::replace(&mut self.cancellations_seen, cancellations) != cancellations {
            self.tasks.retain(|_, task| !task.is_cancelled());
        }
        let mut outbox = Outbox::default();
        outbox.begin_call(now, Source { phase, ..Source::default() });
        while let Some(entry) = self.tasks.first_entry().filter(|entry| entry.key().0 <= now) {
            let (mut task, sent) = (entry.remove(), outbox.posts.len());
            let (time, roster) = (&mut self.time, &self.roster);
            match task.run(Scope::Global(&mut GlobalContext {
                env,
                time,
                roster,
                outbox: &mut outbox,
            })) {
                Ran::Done => {}
                Ran::Again => drop(
                    self.tasks.insert((now.saturating_add(task.period_ticks), task.stamp), task),
                ),
                Ran::Panicked(reason) => {
                    tracing::error!(reason, "a global task panicked");
                    self.shared.stats.count(|counts| counts.panics += 1);
                    outbox.recall(sent);
                }
            }
        }
        let mut mail = Vec::new();
        self.shared.post_from_tick(&mut outbox.posts, &mut mail);
        for (dimension, mail) in mail {
            self.shared.regioniser(dimension).send(regioniser::Message::Mail(mail));
        }
        self.shared.set_time(self.time);
    }
}
