//! What a game's players and its author do to an engine, at random.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use chunkloom::{
    BlockPos, Clock, Context, Dimension, Entity, EntityId, Recipient, Spot, TaskHandle,
};

use crate::checkers::SentTask;
use crate::game::{
    Explosive, Journal, Note, ON_PURPOSE, Transfer, is_void, panic_on_purpose, somewhere,
};
use crate::session::{Ending, Session};

pub(crate) const PLAYERS: usize = 4;
const MAX_HOLDS: usize = 3;

/// Counts a task's runs. With an [`Explosive`], dropping the task panics.
struct Runs(
    Arc<AtomicU64>,
    #[expect(dead_code, reason = "it is there to be dropped")] Option<Explosive>,
);

impl Runs {
    /// Returns the new count.
    fn count(&self) -> u64 {
        self.0.fetch_add(1, Relaxed) + 1
    }

    fn count_to(&self, last: u64) -> ControlFlow<()> {
        if self.count() == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// A task that must run once.
fn sent(name: &'static str, handle: TaskHandle<()>, runs: Option<Arc<AtomicU64>>) -> SentTask {
    SentTask {
        name,
        handle,
        runs,
        expected_runs: 1,
        panics: false,
        may_lose_target: false,
        is_cancelled: false,
    }
}

fn runs() -> (Runs, Option<Arc<AtomicU64>>) {
    let count = Arc::<AtomicU64>::default();
    (Runs(count.clone(), None), Some(count))
}

impl Session<'_> {
    pub(crate) fn act(&mut self) -> Result<(), Ending> {
        // In real time a request can come at any moment.
        if self.plan.clock == Clock::Realtime {
            (0..self.random.below(8)).try_for_each(|_| self.step().map(drop))?;
        }
        let (dimension, pos) = somewhere(&mut self.random);
        let index = self.random.below(PLAYERS as u32) as usize;
        let engine = self.engine.clone();
        let Some(player) = self.players[index].clone() else {
            let name = format!("player {index}");
            let player = self.wait(engine.join(&name, &dimension, pos.foot()))??;
            self.ledger.note_join(player.id());
            self.joined.insert(name);
            self.feeds.open(&player);
            self.players[index] = Some(player);
            return Ok(());
        };
        match self.random.below(40) {
            0..3 => {
                self.players[index] = None;
                self.feeds.close(&player);
                player.leave();
            }
            3..6 => player.move_to(Spot::surface(pos.x.into(), pos.z.into()))?,
            6..9 => {
                let id = self.someone(player.id());
                let handle = engine.on_entity(id).teleport(&dimension, pos.foot())?;
                self.work
                    .add(SentTask { may_lose_target: true, ..sent("a teleport", handle, None) });
            }
            9 => {
                let handle = player.tasks().teleport_to(self.someone(player.id()))?;
                self.work
                    .add(SentTask { may_lose_target: true, ..sent("a summons", handle, None) });
            }
            10..12 => {
                self.holds.push_back(engine.hold(&dimension, pos.chunk(), self.random.below(2))?);
                self.holds.drain(..self.holds.len().saturating_sub(MAX_HOLDS));
            }
            12 => drop(self.holds.pop_front()),
            13..19 => {
                let id = self.someone(player.id());
                self.trade_on(id)?;
            }
            19..22 => self.trade_at(&dimension, pos)?,
            22..25 => self.set_timer(&dimension, pos)?,
            25 => self.send_in_order(&dimension, pos)?,
            26 => {
                self.repeat_at(&dimension, pos)?;
                self.work.cancel_last();
            }
            27 => self.repeat_at(&dimension, pos)?,
            28 => self.break_something(&dimension, pos)?,
            29 => self.relay(dimension, pos)?,
            30..36 => self.transfer(player.id(), Recipient::Place(dimension, pos))?,
            36..38 => self.visit_void(player.id(), pos)?,
            _ => self.begin_save(),
        }
        Ok(())
    }

    /// A drop or a player that the game knows of, or else `usual`.
    fn someone(&mut self, usual: EntityId) -> EntityId {
        let known: Vec<_> = self.ledger.entities().collect();
        known.get(self.random.below(2 * known.len() as u32) as usize).copied().unwrap_or(usual)
    }

    /// One task moves gold between an entity and something near it.
    fn trade_on(&mut self, id: EntityId) -> Result<(), Ending> {
        let (journal, kind, (own, runs)) = (self.journal.clone(), self.random.below(3), runs());
        let trade = move |entity: &mut Entity, context: &mut Context<'_>| {
            own.count();
            if is_void(context.dimension()) {
                return;
            }
            journal.pay_entity(entity, 50);
            match kind {
                0 => journal.pay_chunk(context, -50),
                1 => assert!(journal.pay_chest(context, context.chunk(), -50)),
                _ => journal.spawn_drop(context, -50),
            }
        };
        let handle = self.engine.on_entity(id).after(self.random.below(3).into(), trade)?;
        self.work.add(SentTask { may_lose_target: true, ..sent("a trade", handle, runs) });
        Ok(())
    }

    /// An entity or the world sends gold, perhaps to a player who is offline or never was.
    fn transfer(&mut self, player: EntityId, place: Recipient) -> Result<(), Ending> {
        let to = match self.random.below(6) {
            0 => place,
            1 => Recipient::Global,
            2 => Recipient::Entity(self.someone(player)),
            _ => Recipient::player(&format!("player {}", self.random.below(PLAYERS as u32 + 1))),
        };
        let (journal, gold, (own, runs)) =
            (self.journal.clone(), self.random.below(9).into(), runs());
        let handle = if self.random.chance(0.2) {
            self.engine.global().run(move |context| {
                own.count();
                context.send(to, &Transfer(gold)).unwrap();
                journal.pay_global(context, -gold);
            })
        } else {
            let id = self.someone(player);
            self.engine.on_entity(id).run(move |entity, context| {
                own.count();
                context.send(to, &Transfer(gold)).unwrap();
                journal.pay_entity(entity, -gold);
            })
        };
        self.work.add(SentTask { may_lose_target: true, ..sent("a transfer", handle?, runs) });
        self.count("transfers", 1);
        Ok(())
    }

    /// A player sets off for a dimension that is made for that, and that may be removed at once.
    fn visit_void(&mut self, player: EntityId, pos: BlockPos) -> Result<(), Ending> {
        let void: Dimension = format!("void:{}", self.random.below(2)).parse().unwrap();
        let (journal, removes) = (self.journal.clone(), self.random.chance(0.5));
        self.engine.global().run(move |context| {
            context.add_dimension(&void).ok();
            let Ok(handle) = context.on_entity(player).teleport(&void, pos.foot()) else { return };
            journal.note(Note::Sent(SentTask {
                may_lose_target: true,
                ..sent("a visit", handle, None)
            }));
            if removes && let Ok(handle) = context.remove_dimension(&void) {
                journal.note(Note::Sent(sent("a removal", handle, None)));
            }
        })?;
        Ok(())
    }

    /// One task moves gold from a chunk to the chest next door.
    fn trade_at(&mut self, dimension: &Dimension, pos: BlockPos) -> Result<(), Ending> {
        let (journal, (own, runs)) = (self.journal.clone(), runs());
        let handle = self.engine.at(dimension, pos).run(move |context| {
            own.count();
            if journal.pay_chest(context, context.chunk().offset(1, 0), 20) {
                journal.pay_chunk(context, -20);
            }
        })?;
        self.work.add(sent("a trade between chunks", handle, runs));
        Ok(())
    }

    /// A task sets a timer that must ring on time, and keeps the chunk loaded until that has arrived.
    fn set_timer(&mut self, dimension: &Dimension, pos: BlockPos) -> Result<(), Ending> {
        let delay = u64::from(self.random.below(20)) + 1;
        let (journal, (own, runs)) = (self.journal.clone(), runs());
        let handle = self.engine.at(dimension, pos).every(1, move |context| {
            if own.0.load(Relaxed) == 0 {
                start_timer(&journal, context, pos, delay);
            }
            own.count_to(3)
        })?;
        self.work.add(SentTask { expected_runs: 3, ..sent("a timer's sender", handle, runs) });
        self.count("timers", 1);
        Ok(())
    }

    fn send_in_order(&mut self, dimension: &Dimension, pos: BlockPos) -> Result<(), Ending> {
        let (last, delay) = (Arc::<AtomicU64>::default(), self.random.below(4).into());
        for number in 1..=3 {
            let (journal, last, (own, runs)) = (self.journal.clone(), last.clone(), runs());
            let handle = self.engine.at(dimension, pos).after(delay, move |_| {
                own.count();
                if last.swap(number, Relaxed) > number {
                    journal.note(Note::Broken("tasks ran out of their order".to_owned()));
                }
            })?;
            self.work.add(sent("one of three tasks", handle, runs));
        }
        Ok(())
    }

    fn repeat_at(&mut self, dimension: &Dimension, pos: BlockPos) -> Result<(), Ending> {
        let (Runs(count, _), runs) = runs();
        // An engine that has failed refuses the task, which is then dropped in this call.
        let own = Runs(count, (!self.plan.is_harsh).then(|| Explosive));
        let handle = self
            .engine
            .at(dimension, pos)
            .every(self.random.below(5).into(), move |_| own.count_to(3))?;
        self.work.add(SentTask { expected_runs: 3, ..sent("a repeating task", handle, runs) });
        Ok(())
    }

    /// A task panics, with what it has asked for undone, or a region's actor fails.
    fn break_something(&mut self, dimension: &Dimension, pos: BlockPos) -> Result<(), Ending> {
        // A region that halts shows how the world is divided.
        let failures = if self.plan.is_harsh { self.random.below(4) } else { self.random.below(2) };
        let failures = if self.plan.is_harsh || self.region_failures < 2 { failures } else { 0 };
        self.region_failures += failures;
        let (journal, (own, runs)) = (self.journal.clone(), runs());
        let handle = self.engine.at(dimension, pos).every(1, move |context| {
            if own.count() <= failures.into() {
                context.fail_region(ON_PURPOSE);
                return ControlFlow::Continue(());
            }
            journal.pay_chunk(context, 1000);
            panic_on_purpose()
        })?;
        let expected_runs = u64::from(failures) + 1;
        self.work.add(SentTask {
            expected_runs,
            panics: true,
            ..sent("a failing task", handle, runs)
        });
        Ok(())
    }

    /// A global task sends a task to a place, and that a background task.
    fn relay(&mut self, dimension: Dimension, pos: BlockPos) -> Result<(), Ending> {
        let journal = self.journal.clone();
        let [(first, first_runs), (second, second_runs), (third, third_runs)] =
            [runs(), runs(), runs()];
        // The wall clock must not decide how long a lockstep session is.
        let has_wall_clock = self.plan.clock == Clock::Realtime;
        let handle = self.engine.global().after(self.random.below(3).into(), move |context| {
            first.count();
            let noted = journal.clone();
            let handle = context.at(&dimension, pos).run(move |context| {
                second.count();
                if has_wall_clock {
                    let work = async move { _ = third.count() };
                    let handle = context.background().after(Duration::from_millis(70), work);
                    noted.note(Note::Sent(sent("a background task", handle.unwrap(), third_runs)));
                }
            });
            journal.note(Note::Sent(sent("a relayed task", handle.unwrap(), second_runs)));
        })?;
        self.work.add(sent("a global task", handle, first_runs));
        Ok(())
    }
}

/// The counter is sent first, so in each tick it runs before the timer.
fn start_timer(journal: &Journal, context: &mut Context<'_>, pos: BlockPos, delay: u64) {
    let [(counter, counter_runs), (timer, timer_runs)] = [runs(), runs()];
    let (noted, ticks) = (journal.clone(), counter.0.clone());
    let handle =
        context.at(context.dimension(), pos).every(1, move |_| counter.count_to(delay + 1));
    let counter = sent("a tick counter", handle.unwrap(), counter_runs);
    journal.note(Note::Sent(SentTask { expected_runs: delay + 1, ..counter }));
    let handle = context.at(context.dimension(), pos).after(delay, move |_| {
        timer.count();
        let waited = ticks.load(Relaxed);
        if waited != delay {
            noted.note(Note::Broken(format!("a timer of {delay} ticks rang after {waited}")));
        }
    });
    journal.note(Note::Sent(sent("a timer", handle.unwrap(), timer_runs)));
}
