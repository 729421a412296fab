//! The tasks of a tick, for places and for entities. Each is a phase of its own.

use rustc_hash::FxHashMap;

use super::calls::Caller;
use super::{Region, TickInput};
use crate::model::{ChunkPos, Standing};
use crate::sim::game::{Entity, Env, MAX_REACH, PlaceTask, Ran, Scope, Task, TaskError};

/// What a task's panic is put down to.
const TASK: &str = "a task";

/// Runs a task, and says whether it is to run again.
fn run_task(task: &mut Task, scope: Scope<'_, '_>, again: &mut bool) -> Result<(), String> {
    match task.run(scope) {
        Ran::Panicked(reason) => return Err(reason),
        ran => *again = matches!(ran, Ran::Again),
    }
    Ok(())
}

impl Region {
    /// Lets go of the tasks that were cancelled, and in a halted region or a closing dimension, of all.
    pub(super) fn drop_dead_tasks(&mut self, env: &Env) {
        let cancellations = env.tasks.cancellations();
        let is_closing = self.world.info.standing() != Standing::Open;
        if std::mem::replace(&mut self.cancellations_seen, cancellations) == cancellations
            && !(self.is_halted() || is_closing)
        {
            return;
        }
        let halted = self.is_halted();
        // A hold is the one task that simulates. Its area stays, as a player's does.
        let is_dead =
            |it: &PlaceTask| it.task.is_cancelled() || (halted && it.ticket.simulated().is_none());
        let dead: Vec<_> = self.tasks.extract_if(.., |_, it| is_closing || is_dead(it)).collect();
        for (_, PlaceTask { ticket, task }) in dead {
            self.release_ticket(env, ticket, None);
            task.fail(if is_closing {
                TaskError::DimensionRemoved
            } else {
                TaskError::RegionHalted
            });
        }
        let busy = self.entities.busy();
        for entity in &mut self.entities[busy] {
            let tasks = entity.tracking.tasks.get_mut();
            let dead = tasks.extract_if(.., |task| halted || task.is_cancelled());
            dead.for_each(|task| task.fail(TaskError::RegionHalted));
        }
    }

    pub(super) fn run_place_tasks(&mut self, env: &Env, phase: u32) {
        let clock = self.world.clock;
        let due = self.tasks.iter().take_while(|((due, _), _)| *due <= clock);
        let ready = due.filter(|(_, it)| self.world.chunks.get(it.ticket.center).is_some());
        let keys: Vec<_> = ready.map(|(key, _)| *key).collect();
        let mut calls = FxHashMap::<ChunkPos, u32>::default();
        for key in keys {
            let Some(mut waiting) = self.tasks.remove(&key) else { continue };
            let origin = waiting.ticket.center;
            let number = calls.entry(origin).and_modify(|number| *number += 1).or_default();
            let (world, others) = (&self.world, self.entities.lend_none());
            let caller = Caller::new(env, (world, others), (TASK, phase, MAX_REACH));
            let caller = caller.with(Some(&self.data));
            let call = caller.prepare(origin, origin.bits(), *number);
            let mut again = false;
            let result = caller.call(&mut self.out, call, None, |context| {
                run_task(&mut waiting.task, Scope::Place(context), &mut again)
            });
            self.apply_effects(env);
            if again && result.is_ok() {
                self.tasks
                    .insert((clock.saturating_add(waiting.task.period_ticks), key.1), waiting);
                continue;
            }
            self.release_ticket(env, waiting.ticket, None);
            if let Err(error) = result {
                waiting.task.fail(error);
            }
        }
    }

    /// An entity's tasks count its own ticks down, so no merge or teleport changes a delay.
    pub(super) fn run_entity_tasks(&mut self, env: &Env, phase: u32, input: TickInput<'_>) {
        let mut due = Vec::new();
        let busy = self.entities.busy();
        self.entities.are_others_busy =
            self.entities[busy.clone()].iter_mut().any(Entity::is_busy_other);
        for entity in &mut self.entities[busy] {
            let tasks = entity.tracking.tasks.get_mut();
            if !tasks.is_empty() && self.world.chunks.get(entity.position.chunk()).is_some() {
                let ready = tasks.extract_if(.., |task| task.skip_ticks == 0);
                due.extend(ready.map(|task| (entity.id, task)));
            }
            if input.last_round.is_none() {
                tasks.iter_mut().for_each(|it| it.skip_ticks = it.skip_ticks.saturating_sub(1));
            }
        }
        due.sort_by_key(|(id, task)| (*id, task.sequence));
        let mut last = None;
        for (id, mut task) in due {
            let number = last.filter(|(last, _)| *last == id).map_or(0, |(_, number)| number + 1);
            last = Some((id, number));
            let Some(slot) = self.entities.slot_of(id) else {
                task.fail(TaskError::TargetGone);
                continue;
            };
            let ((lent, _), others) = self.entities.lend(slot..slot + 1);
            let entity = &mut lent[0];
            let caller =
                Caller::new(env, (&self.world, others.besides(0)), (TASK, phase, MAX_REACH));
            let caller = caller.with(Some(&self.data));
            let mut again = false;
            let result = caller.call_on(&mut self.out, entity, number, |entity, context| {
                run_task(&mut task, Scope::Entity(entity, context), &mut again)
            });
            if let Err(error) = result {
                task.fail(error);
            } else if again {
                // No tick passes at shutdown, so there a repeating task is not due again.
                task.skip_ticks = task.period_ticks - u64::from(input.last_round.is_none());
                entity.tracking.tasks.get_mut().push(task);
            }
            self.apply_effects(env);
        }
    }
}
