//! How chunks follow a player.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::rig::{Rig, Ticked, answer, square, walk};
use crate::model::{BlockState, Chunk, ChunkPos, SectionPos};
use crate::sim::game::{Inbox, Input};
use crate::sim::tick::Region;

const HOME: ChunkPos = ChunkPos::new(8, 8);

fn settled_at(rig: &Rig, chunk: ChunkPos) -> (Region, Arc<Inbox>) {
    let mut region = rig.region(HOME, 0);
    let player = rig.join(&mut region, "walker", chunk);
    rig.settle(&mut region);
    (region, player)
}

fn column(x: i32, radius: i32) -> BTreeSet<ChunkPos> {
    (-radius..=radius).map(|dz| ChunkPos::new(x, HOME.z + dz)).collect()
}

#[test]
fn a_teleport_keeps_to_the_budgets_and_loads_nearest_first() {
    let rig = Rig::new(|world| {
        (world.view_distance, world.unload_delay_ticks) = (3, 0);
        (world.load_budget, world.unload_budget) = (10, 15);
    });
    let ((mut region, player), far) = (settled_at(&rig, HOME), HOME.offset(32, 0));
    let (promise, mut landed) = rig.0.tasks.promise().unwrap();
    let spot = far.block(0, 64, 0).foot().into();
    player.push(Input::Teleport(region.world.dimension, spot, promise));
    let ticks: Vec<_> = (0..7).map(|_| rig.tick(&mut region)).collect();
    let counts = |count: fn(&Ticked) -> usize| ticks.iter().map(count).collect::<Vec<_>>();
    assert_eq!(counts(|tick| tick.loaded.len()), [0, 10, 10, 10, 10, 9, 0]);
    assert_eq!(counts(|tick| tick.unloaded.len()), [15, 15, 15, 4, 0, 0, 0]);
    // The section is given up only with its last chunk.
    assert_eq!(counts(|tick| tick.released.len()), [0, 0, 0, 1, 0, 0, 0]);
    let loaded: Vec<_> = ticks.iter().flat_map(|tick| tick.loaded.clone()).collect();
    assert!(loaded.is_sorted_by_key(|pos| (pos.x - far.x).pow(2) + (pos.z - far.z).pow(2)));
    assert_eq!(BTreeSet::from_iter(loaded), square(far, 3));
    assert_eq!(landed.try_take(), Some(Ok(())));
}

#[test]
fn what_a_leaver_simulated_and_another_player_sees_is_packed_within_the_budget() {
    let rig = Rig::new(|world| {
        (world.view_distance, world.simulation_distance) = (6, 1);
        (world.unload_delay_ticks, world.unload_budget) = (0, 4);
    });
    let (mut region, leaver) = settled_at(&rig, HOME);
    rig.join(&mut region, "stayer", HOME.offset(4, 0));
    rig.settle(&mut region);
    let edited = square(HOME, 1);
    for pos in &edited {
        region
            .world
            .chunks
            .get_mut(*pos)
            .unwrap()
            .chunk
            .set_block(pos.block(0, 0, 0), BlockState(1));
    }
    leaver.push(Input::Leave);
    let mut unpacked = Vec::from_iter((0..30).map(|_| {
        rig.tick(&mut region);
        let chunks = edited.iter().map(|pos| &region.world.chunks.get(*pos).unwrap().chunk);
        chunks.filter(|chunk| Chunk::clone(chunk).pack()).count()
    }));
    unpacked.dedup();
    assert!(matches!(unpacked[..], [9, .., 0]), "{unpacked:?}");
    assert!(unpacked.windows(2).all(|pair| pair[0] - pair[1] <= 4), "{unpacked:?}");
}

#[test]
fn each_player_adds_to_the_load_budget() {
    let rig = Rig::new(|world| (world.view_distance, world.load_budget) = (3, 10));
    let mut region = rig.region(HOME, 0);
    rig.join(&mut region, "one", HOME);
    rig.join(&mut region, "two", HOME.offset(16, 0));
    rig.tick(&mut region);
    assert_eq!(rig.tick(&mut region).loaded.len(), 20);
}

#[test]
fn work_happens_only_on_a_border_crossing_and_only_on_the_strip_that_changed() {
    let rig = Rig::new(|world| (world.view_distance, world.unload_delay_ticks) = (3, 0));
    let (mut region, player) = settled_at(&rig, HOME);
    for (dx, dz) in [(0, 0), (15, 0), (15, 15)] {
        player.push(Input::Move(HOME.block(dx, 64, dz).foot().into()));
        assert_eq!(rig.tick(&mut region), Ticked::default());
    }
    walk(&player, HOME.offset(1, 0));
    let (requested, unloaded) = (column(12, 3), column(5, 3));
    assert_eq!(rig.tick(&mut region), Ticked { requested, unloaded, ..Ticked::default() });
    assert_eq!(BTreeSet::from_iter(rig.tick(&mut region).loaded), column(12, 3));
    assert_eq!(rig.tick(&mut region), Ticked::default());
}

#[test]
fn a_chunk_that_is_left_and_re_entered_within_the_delay_is_reused() {
    for (ticks_away, is_reused) in [(5, true), (6, false)] {
        let rig = Rig::new(|world| (world.view_distance, world.unload_delay_ticks) = (2, 5));
        let (mut region, player) = settled_at(&rig, HOME);
        walk(&player, HOME.offset(1, 0));
        let unloaded: BTreeSet<_> =
            (0..ticks_away).flat_map(|_| rig.tick(&mut region).unloaded).collect();
        walk(&player, HOME);
        let expected = if is_reused { BTreeSet::new() } else { column(6, 2) };
        assert_eq!((unloaded, rig.tick(&mut region).requested), (expected.clone(), expected));
        let later: BTreeSet<_> = (0..20).flat_map(|_| rig.tick(&mut region).unloaded).collect();
        assert_eq!(later, column(11, 2));
    }
}

#[test]
fn walking_along_a_border_does_not_thrash() {
    let rig = Rig::new(|world| (world.view_distance, world.unload_delay_ticks) = (2, 5));
    // The edge of the view crosses a section's border too.
    let sides = [ChunkPos::new(14, 8), ChunkPos::new(13, 8)];
    let (mut region, player) = settled_at(&rig, sides[1]);
    let (mut requests, mut claims) = (0, 0);
    for tick in 0..100 {
        walk(&player, sides[tick / 3 % 2]);
        let ticked = rig.tick(&mut region);
        assert_eq!(ticked.unloaded, BTreeSet::new());
        assert!(
            ticked.claimed.iter().chain(&ticked.released).all(|it| *it == SectionPos::new(1, 0))
        );
        requests += ticked.requested.len();
        claims = claims + ticked.claimed.len() - ticked.released.len();
        assert!(claims > 0, "the section turned empty in tick {tick}");
    }
    assert_eq!(requests, 5);
}

#[test]
fn an_answer_to_a_request_that_was_given_up_is_refused() {
    let rig = Rig::new(|world| world.view_distance = 0);
    let mut region = rig.region(HOME, 0);
    let player = rig.join(&mut region, "walker", HOME);
    let stale = rig.tick_unanswered(&mut region).1.remove(0);
    walk(&player, HOME.offset(1, 0));
    rig.tick(&mut region);
    walk(&player, HOME);
    let fresh = rig.tick_unanswered(&mut region).1.remove(0);
    assert!(!answer(&mut region, stale));
    assert!(answer(&mut region, fresh));
    assert!(!region.world.chunks.any_missing());
}
