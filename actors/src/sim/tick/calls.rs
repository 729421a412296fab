//! One call of the game's code, and what is said and undone if it fails.

use super::Output;
use super::save_group::Record;
use crate::model::{ChunkPos, DataError, DataMap, DimensionId, EntityId, Event, Position, hash};
use crate::sim::game::{
    Call, CallId, Context, Effect, Entity, Env, Others, RegionDataMap, Start, TaskError, World,
};

/// Makes the calls of one phase.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    env: &'a Env,
    world: &'a World,
    others: Others<'a>,
    region_data: Option<&'a RegionDataMap>,
    start: Option<&'a Start<'a>>,
    /// What a panic is put down to.
    name: &'a str,
    phase: u32,
    reach: u32,
}

impl<'a> Caller<'a> {
    #[inline]
    pub(super) fn new(
        env: &'a Env,
        (world, others): (&'a World, Others<'a>),
        (name, phase, reach): (&'a str, u32, u32),
    ) -> Self {
        Self { env, world, others, region_data: None, start: None, name, phase, reach }
    }

    #[inline]
    pub(super) fn with(self, region_data: Option<&'a RegionDataMap>) -> Self {
        Self { region_data, ..self }
    }

    #[inline]
    pub(super) fn starting_at(self, start: &'a Start<'a>) -> Self {
        Self { start: Some(start), ..self }
    }

    /// The `number`-th call of this phase for `subject`, which is in the chunk `origin`.
    #[inline]
    pub(super) fn prepare(self, origin: ChunkPos, subject: u64, number: u32) -> Call {
        let subject = hash::combine(self.world.salt, subject);
        let call_id = CallId { phase: self.phase, subject, call: number };
        Call { origin, reach: self.reach, call_id, claim: 0 }
    }

    /// Runs a call for a place. In a chunk system it is given the chunk's `own_data`.
    ///
    /// If the call fails, what it has asked for is undone, and the tick goes on.
    #[inline]
    pub(super) fn call(
        self,
        out: &mut Output,
        call: Call,
        own_data: Option<&mut DataMap>,
        work: impl FnOnce(&mut Context<'_>) -> Result<(), String>,
    ) -> Result<(), TaskError> {
        let subject = own_data.is_some().then_some(Record::Chunk(call.origin));
        self.run(out, call, subject, own_data, work)
    }

    /// As [`Self::call`], for a call that may change `entity`. A move that goes too far is undone.
    #[inline]
    pub(super) fn call_on(
        self,
        out: &mut Output,
        entity: &mut Entity,
        number: u32,
        work: impl FnOnce(&mut Entity, &mut Context<'_>) -> Result<(), String>,
    ) -> Result<(), TaskError> {
        let before = entity.position;
        let call = self.prepare(before.chunk(), entity.id.hash(), number);
        let effects = out.calls.effects.len();
        let result = self.run(out, call, Some(Record::Entity(entity.id)), None, |context| {
            let result = work(entity, context);
            refuse_if_unreadable(entity, context);
            result
        });
        sign_letters(&mut out.calls.effects[effects..], entity);
        self.check_entity(out, call, entity, before);
        result
    }

    /// Undoes a move from `before` that goes too far, and reports faults of the entity's data.
    #[inline]
    pub(super) fn check_entity(
        self,
        out: &mut Output,
        call: Call,
        entity: &mut Entity,
        before: Position,
    ) {
        let now_in = entity.position.chunk();
        let may_enter = || {
            call.origin.distance(now_in) <= call.reach && self.world.chunks.get(now_in).is_some()
        };
        if !entity.position.is_in_bounds() || (now_in != call.origin && !may_enter()) {
            entity.position = before;
        }
        out.note_entity_errors(self.env, self.world.dimension, entity);
    }

    #[inline]
    pub(super) fn run(
        self,
        out: &mut Output,
        call: Call,
        subject: Option<Record>,
        own_data: Option<&mut DataMap>,
        work: impl FnOnce(&mut Context<'_>) -> Result<(), String>,
    ) -> Result<(), TaskError> {
        let Self { env, world, others, region_data, start, name, .. } = self;
        let (effects, sent) = (out.calls.effects.len(), out.calls.sent.work.len());
        let was_failing = out.calls.failure.is_some();
        let seen = (world, others, region_data);
        let mut context = Context::new(env, seen, &mut out.calls, call, own_data);
        if let Some(start) = start {
            context.begin_at(*start);
        }
        let result = work(&mut context);
        let refusal = context.refusal.take();
        if let Some(data) = context.used_data().filter(|data| data.has_faults()) {
            let errors = data.take_errors();
            out.note_data_errors(env, world.dimension, call.origin, None, errors);
        }
        let error = match (result, refusal) {
            (Ok(()), None) => {
                if env.durable && out.calls.effects.len() > effects {
                    out.save_group.add_call(call.origin, subject, &out.calls.effects[effects..]);
                }
                return Ok(());
            }
            (Ok(()), Some(refusal)) => *refusal,
            (Err(reason), _) => {
                out.note_panic(world, name, call.origin, reason.clone());
                TaskError::Panicked(reason)
            }
        };
        out.calls.effects.truncate(effects);
        out.calls.failure.take_if(|_| !was_failing);
        out.calls.sent.recall(sent);
        Err(error)
    }
}

#[inline]
pub(super) fn refuse_if_unreadable(entity: &mut Entity, context: &mut Context<'_>) {
    if let Some(error) = entity.data.take_refusal() {
        context.refusal = Some(Box::new(TaskError::Data(error)));
    }
}

#[inline]
pub(super) fn sign_letters(effects: &mut [Effect], sender: &Entity) {
    for effect in effects {
        if let Effect::Send(letter) = effect {
            letter.sign(sender);
        }
    }
}

impl Output {
    pub(super) fn note_panic(
        &mut self,
        world: &World,
        name: &str,
        chunk: ChunkPos,
        reason: String,
    ) {
        let dimension = world.info.name.clone();
        tracing::error!(name, %dimension, %chunk, region = %world.id, reason, "a call panicked");
        self.counts.panics += 1;
        self.events.push(Event::CallPanicked { name: name.to_owned(), dimension, chunk, reason });
    }

    #[inline]
    pub(super) fn note_entity_errors(
        &mut self,
        env: &Env,
        dimension: DimensionId,
        entity: &Entity,
    ) {
        if entity.data.has_faults() {
            let errors = entity.data.take_errors();
            self.note_data_errors(env, dimension, entity.position.chunk(), Some(entity.id), errors);
        }
    }

    pub(super) fn note_data_errors(
        &mut self,
        env: &Env,
        dimension: DimensionId,
        chunk: ChunkPos,
        entity: Option<EntityId>,
        errors: Vec<DataError>,
    ) {
        for error in errors {
            let dimension = env.dimensions.name(dimension);
            self.events.push(Event::DataFailed { error, dimension, chunk, entity });
        }
    }
}
