//! Runs the global tasks, and saves and publishes what they have changed.

use super::Global;
use crate::model::{DimensionId, Event};
use crate::ports::StoredGlobals;
use crate::sim::game::{CallId, GlobalContext, GlobalOutput, Ran, Scope, Task, TaskError, Work};
use crate::sim::protocol::{Outbox, StorageMessage};
use crate::sim::tick::StoreUpdate;

impl Global {
    /// Runs the tasks that are due, and publishes the time that they leave.
    pub(super) fn run_tasks(&mut self, phase: u32, out: &mut Outbox) {
        let (cancellations, now) = (self.env.tasks.cancellations(), self.time.game_time);
        if std::mem::replace(&mut self.cancellations_seen, cancellations) != cancellations {
            self.tasks.retain(|_, task| !task.is_cancelled());
        }
        let mut asked = GlobalOutput::default();
        asked.sent.begin_call(now, CallId { phase, ..CallId::default() });
        let mut done = Vec::new();
        while let Some(entry) = self.tasks.first_entry().filter(|entry| entry.key().0 <= now) {
            let mut task = entry.remove();
            match self.run_task(&mut task, &mut asked) {
                Ok(Ran::Again) => {
                    self.tasks.insert((now.saturating_add(task.period_ticks), task.sequence), task);
                }
                Ok(_) => done.push(task),
                Err(error) => task.fail(error),
            }
        }
        self.commit(&mut asked, out);
        self.send_work(asked.sent.work, out);
        self.clock.set(self.time);
        // Their handles finish as they are dropped, and a save that follows must find all of this.
        if !done.is_empty() {
            out.call(|| drop(done));
        }
    }

    /// If it fails, what it has asked for is undone.
    fn run_task(&mut self, task: &mut Task, asked: &mut GlobalOutput) -> Result<Ran, TaskError> {
        let (sent, received, added) =
            (asked.sent.work.len(), asked.received.len(), asked.added.len());
        let mut context = GlobalContext {
            env: &self.env,
            time: &mut self.time,
            online: &|| self.players.names().cloned().collect(),
            data: &mut self.data,
            data_before: None,
            generators: &self.generators,
            out: asked,
            refusal: None,
        };
        let ran = task.run(Scope::Global(&mut context));
        let (refusal, data_before) = (context.refusal.map(|error| *error), context.data_before);
        let error = match (ran, self.data.take_refusal().map(TaskError::Data).or(refusal)) {
            (Ran::Panicked(reason), _) => {
                tracing::error!(reason, "a global task panicked");
                self.telemetry.counts().panics += 1;
                TaskError::Panicked(reason)
            }
            (_, Some(error)) => error,
            (ran, None) => return Ok(ran),
        };
        if let Some(data) = data_before {
            self.data.restore(data);
        }
        asked.sent.recall(sent);
        asked.received.truncate(received);
        asked.added.drain(added..).for_each(|id| self.forget_dimension(id));
        Err(error)
    }

    /// Storage gets all that the tasks have changed in one piece, before any of their work leaves.
    fn commit(&mut self, asked: &mut GlobalOutput, out: &mut Outbox) {
        let mut updates: Vec<_> = asked.received.drain(..).map(StoreUpdate::Received).collect();
        let mut has_changed = !asked.added.is_empty();
        for id in asked.added.drain(..) {
            let dimension = self.env.dimensions.name(id);
            self.dimensions.stored.insert(dimension.clone(), false);
            self.start_dimension(id, out);
            out.emit(Event::DimensionAdded { dimension });
        }
        for (_, work) in &asked.sent.work {
            match work {
                Work::Letter(letter) => {
                    updates.push(StoreUpdate::Sent(Box::new(letter.stored.clone())))
                }
                Work::Close(id, _) => {
                    let name = self.env.dimensions.name(*id);
                    self.dimensions.stored.entry(name).and_modify(|is_closing| *is_closing = true);
                    has_changed = true;
                }
                _ => {}
            }
        }
        if let Some(data) = self.data.take_change().then(|| self.data.encode())
            && data != self.published
        {
            self.env.globals.publish(&self.env.game, data.clone());
            self.published = data;
            has_changed = true;
        }
        self.data
            .take_errors()
            .into_iter()
            .for_each(|error| out.emit(Event::GlobalDataFailed { error }));
        updates.extend(has_changed.then(|| StoreUpdate::Globals(self.stored_globals())));
        if self.env.durable && !updates.is_empty() {
            out.send(StorageMessage::Update(DimensionId::OVERWORLD, updates));
        }
    }

    pub(super) fn stored_globals(&self) -> Box<StoredGlobals> {
        let dimensions = self.dimensions.stored.clone().into_iter().collect();
        Box::new(StoredGlobals { data: self.published.clone(), dimensions })
    }
}
