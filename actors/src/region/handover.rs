//! Carries out a merge or a split, and announces it. The region does this rather than the
//! regioniser, because only it knows the players on both sides.

use super::pace::Pace;
use super::{Message, Part, Region};
use crate::bonds::{Cause, merge_cause};
use crate::events::Event;
use crate::shared::Shared;

/// A region's state on its way to another actor.
pub(crate) struct Parcel {
    pub(super) region: Region,
    pub(super) pace: Pace,
}

pub(super) fn merge(shared: &Shared, region: &mut Region, other: Region, claim: Cause) {
    let (survivor, absorbed) = (region.world.id, other.world.id);
    let _span = tracing::debug_span!("merge", %survivor, %absorbed).entered();
    let dimension = shared.env.dimension(region.world.dimension).name.clone();
    let cause = merge_cause(claim, &region.holders(), &other.holders());
    shared.emit(Event::RegionsMerged { survivor, absorbed, dimension, cause });
    shared.emit(Event::RegionEnded { region: absorbed });
    region.absorb(&shared.env, other);
}

pub(super) fn split(shared: &Shared, region: &mut Region, pace: &Pace, parts: Vec<Part>) {
    let (env, id) = (&shared.env, region.world.id);
    let _span = tracing::debug_span!("split", region = %id, parts = parts.len() + 1).entered();
    let dimension = &env.dimension(region.world.dimension).name;
    let part = |it: Part| (region.split(env, it.to.id, it.sections), it.to, it.handover);
    let parts: Vec<_> = parts.into_iter().map(part).collect();

    let sides = std::iter::once(&*region).chain(parts.iter().map(|(part, ..)| part));
    let cause =
        region.trails.split_cause(&env.regions, &sides.map(Region::holders).collect::<Vec<_>>());
    let ids = parts.iter().map(|(_, to, _)| to.id).collect();
    shared.emit(Event::RegionSplit { region: id, parts: ids, dimension: dimension.clone(), cause });

    region.trails.forget_before(region.world.clock);
    for (mut part, to, handover) in parts {
        part.trails = region.trails.clone();
        shared.emit(Event::RegionCreated { region: to.id, dimension: dimension.clone() });
        to.send(Message::Handover(handover, Box::new(Parcel { region: part, pace: pace.clone() })));
    }
}
