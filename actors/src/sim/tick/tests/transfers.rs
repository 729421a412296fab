//! What merges and splits keep.

use std::collections::BTreeSet;

use super::rig::{Rig, answer, square};
use crate::model::{BlockPos, Cause, ChunkPos, DataMap, EntityId, EntityKind};
use crate::sim::game::{Effect, Entity, Input};
use crate::sim::territory::Addressed;
use crate::sim::tick::Region;

const WEST: ChunkPos = ChunkPos::new(8, 8);
const EAST: ChunkPos = ChunkPos::new(88, 8);

#[test]
fn timer_keeps_its_remaining_delay_across_a_merge() {
    for (own_clock, other_clock) in [(0, 100_000), (100_000, 0)] {
        for survives in [true, false] {
            // A delay of 3 ends with the fourth tick, since the tick of the leave counts.
            let rig = Rig::new(|world| (world.view_distance, world.unload_delay_ticks) = (0, 3));
            let (mut own, mut other) = (rig.region(WEST, own_clock), rig.region(EAST, other_clock));
            let stayer = rig.join(&mut own, "stayer", WEST);
            let leaver = rig.join(&mut own, "leaver", WEST.offset(1, 0));
            rig.settle(&mut own);
            let timers = [rig.timer_at(&mut own, WEST, 4), rig.timer_on(&stayer, 4)];
            leaver.push(Input::Leave);
            rig.tick(&mut own);
            if !survives {
                std::mem::swap(&mut own, &mut other);
            }
            let clock = own.world.clock;
            own.absorb(&rig.0, other, Cause::default());
            assert_eq!(own.world.clock, clock);
            for tick in 2..=4 {
                let ticked = rig.tick(&mut own);
                let [place, entity] = timers.each_ref().map(|timer| timer.is_finished());
                let fired = [place, entity, ticked.unloaded.len() == 1, ticked.released.len() == 1];
                assert_eq!(fired, [tick == 4; 4], "tick {tick} from {own_clock}, {survives}");
            }
            assert_eq!(timers.map(|mut timer| timer.try_take()), [Some(Ok(())), Some(Ok(()))]);
        }
    }
}

/// All of a region's state that has a place, by kind.
fn contents(region: &Region) -> [Vec<ChunkPos>; 6] {
    let chunks = &region.world.chunks;
    let everywhere = square(WEST, 8).into_iter().chain(square(EAST, 8));
    let loaded: Vec<_> = everywhere.filter(|pos| chunks.get(*pos).is_some()).collect();
    assert_eq!(chunks.loaded_count(), loaded.len());
    [
        loaded,
        chunks.simulated.iter().copied().collect(),
        chunks.with_block_ticks.iter().copied().collect(),
        region.entities.iter().map(|entity| entity.position.chunk()).collect(),
        region.incoming.iter().map(|work| work.ticket().center).collect(),
        region.tasks.values().map(|task| task.ticket.center).collect(),
    ]
}

fn add_mob_and_block_tick(rig: &Rig, region: &mut Region, pos: BlockPos) {
    let id = EntityId::from_u128(rig.0.next_number().into());
    let mob = Entity::new(id, EntityKind::new("test:mob"), pos.foot(), DataMap::default());
    region.out.calls.effects.extend([Effect::Spawn(Box::new(mob)), Effect::ScheduleTick(pos, 100)]);
    region.apply_effects(&rig.0);
}

#[test]
fn a_split_partitions_everything() {
    let rig = Rig::new(|world| (world.view_distance, world.unload_delay_ticks) = (1, 3));
    let mut west = rig.region(WEST, 500);
    west.territory.sections.extend(rig.sections(EAST));
    let leavers = [WEST, EAST].map(|home| {
        rig.join(&mut west, &format!("stays at {home}"), home);
        rig.join(&mut west, &format!("leaves {home}"), home.offset(0, 4))
    });
    rig.settle(&mut west);
    let mut timers = Vec::new();
    for (home, leaver) in [WEST, EAST].into_iter().zip(leavers) {
        leaver.push(Input::Leave);
        add_mob_and_block_tick(&rig, &mut west, home.block(0, 0, 0));
        timers.extend([3, 4].map(|dx| rig.timer_at(&mut west, home.offset(dx, 0), 4)));
    }
    // On each side one chunk has arrived and is not loaded yet, and one is still on its way.
    let (_, mut requests) = rig.tick_unanswered(&mut west);
    for early in requests.extract_if(.., |request| request.pos.x % 2 == 1) {
        assert!(answer(&mut west, early));
    }
    timers.extend([WEST, EAST].map(|home| rig.timer_at(&mut west, home, 3)));
    let before = contents(&west);

    let mut east = rig.split(&mut west, EAST);

    assert_eq!((west.world.clock, requests.len()), (east.world.clock, 2));
    for ((region, home), request) in
        [(&mut west, WEST), (&mut east, EAST)].into_iter().zip(requests)
    {
        let mut expected = before.clone();
        expected.iter_mut().for_each(|kind| kind.retain(|pos| pos.distance(home) <= 8));
        assert!(expected.iter().all(|kind| !kind.is_empty()));
        assert_eq!(contents(region), expected);
        assert_eq!(region.territory.sections, rig.sections(home).into_iter().collect());
        assert!(region.world.chunks.any_missing() && answer(region, request));
        assert!(!region.world.chunks.any_missing());
        let [first, second, third] = [0; 3].map(|_| rig.tick(region));
        assert_eq!(first.loaded, [home.offset(3, 0), home.offset(4, 0)]);
        assert_eq!(second.unloaded, BTreeSet::new());
        assert_eq!(third.unloaded, square(home.offset(0, 4), 1));
        assert_eq!(third.released, [rig.0.shift.section(home)]);
    }
    assert!(timers.iter_mut().all(|timer| timer.try_take() == Some(Ok(()))));
}

#[test]
fn a_restart_counts_once_when_the_parts_of_a_split_merge_again() {
    let rig = Rig::new(|_| {});
    let mut region = rig.region(WEST, 0);
    assert!(!region.note_restart(10, "a panic"));
    let part = rig.split(&mut region, EAST);
    region.absorb(&rig.0, part, Cause::default());
    assert!(!region.note_restart(20, "a panic"));
    assert!(region.note_restart(30, "a panic"));
}
