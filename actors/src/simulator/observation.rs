//! What a step shows of the regions, as plain data for checkers to judge.

use std::any::Any;

use crate::model::{ChunkPos, Dimension, Dimensions, EntityId, Position, RegionId, SectionPos};
use crate::sim::protocol::{
    Action, Address, Instruction, Job, JobKind, Machine, Message, Outbox, Output, RegionMessage,
};
use crate::sim::region::RegionMachine;
use crate::sim::territory::Order;
use crate::sim::tick::Region;

/// A fact about a region, at the moment of one step.
#[derive(Debug)]
pub enum Observation {
    /// It has given its state to a tick.
    TickBegan(RegionId),
    /// It has that state back.
    TickEnded(RegionId),
    /// Its tick has had nothing to send, so the state stays with the pool.
    TickEndedOnLoan(RegionId),
    /// A phase of some tick has been cut into runs.
    PhaseCut,
    /// Its regioniser has decided that it grows, shrinks, merges or splits.
    Reshaped(RegionId),
    /// What it has, between two ticks.
    Owns {
        /// The region.
        region: RegionId,
        /// Its dimension.
        dimension: Dimension,
        /// Its sections.
        sections: Vec<SectionPos>,
        /// Its loaded chunks.
        chunks: Vec<ChunkPos>,
        /// Its players and other entities.
        entities: Vec<EntityId>,
        /// Where those are that a tick has taken in.
        positions: Vec<(EntityId, Position)>,
    },
    /// Its state is in a tick or in a message, or it has ended.
    OutOfSight(RegionId),
}

impl Observation {
    pub(super) fn before(message: &Message, seen: &mut Vec<Self>) {
        if let Message::Region(region, RegionMessage::Returned(..)) = message {
            seen.push(Self::TickEnded(*region));
        }
    }

    pub(super) fn after(
        address: Address,
        machine: &dyn Machine,
        outbox: &Outbox,
        dimensions: &Dimensions,
        seen: &mut Vec<Self>,
    ) {
        if let Address::Region(region) = address {
            seen.push(Self::of(region, machine, dimensions));
        }
        seen.extend(outbox.0.iter().filter_map(Self::of_output));
    }

    pub(super) fn of(region: RegionId, machine: &dyn Machine, dimensions: &Dimensions) -> Self {
        let owns = |state: &Region| Self::Owns {
            region,
            dimension: dimensions.name(state.world.dimension).clone(),
            sections: state.territory.sections.iter().copied().collect(),
            chunks: state.world.chunks.loaded_positions().collect(),
            entities: state.all_entities().map(|entity| entity.id).collect(),
            positions: state.entities().iter().map(|it| (it.id, it.position)).collect(),
        };
        let machine = (machine as &dyn Any).downcast_ref::<RegionMachine>();
        machine.and_then(|it| it.inspect(owns)).unwrap_or(Self::OutOfSight(region))
    }

    /// A job has begun a tick with no word from the actor.
    pub(super) fn of_tick_on_loan(kind: JobKind, seen: &mut Vec<Self>) {
        if let JobKind::Tick(region) = kind {
            seen.extend([Self::TickBegan(region), Self::OutOfSight(region)]);
        }
    }

    fn of_output(output: &Output) -> Option<Self> {
        match output {
            Output::Act(Action::Run(Job { kind: JobKind::Tick(region), .. })) => {
                Some(Self::TickBegan(*region))
            }
            Output::Act(Action::Send(Message::Region(
                region,
                RegionMessage::Instruction(Instruction::Order(order)),
            ))) => {
                let keeps_shape = matches!(order, Order::End | Order::Resume(_) | Order::Work(_));
                (!keeps_shape).then_some(Self::Reshaped(*region))
            }
            _ => None,
        }
    }
}
