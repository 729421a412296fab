//! What subscribers hear.

use std::collections::{BTreeMap, BTreeSet};

use chunkloom::Event;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn each_region_is_announced_once_at_its_start_and_once_at_its_end() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let mut events = world.subscribe();
        let (_home, ann) = (world.keep(HOME, 0), world.player("ann", AWAY).await);
        for _ in 0..3 {
            world.split(world.merge().await).await;
        }
        world.run_at(HOME, |context| context.fail_region("a restart is no new start")).await;
        world.outcome(ann.teleport(NETHER, HOME.foot()).unwrap()).await.unwrap();
        let counts = guarded(world.shutdown()).await.unwrap().statistics;

        let (mut alive, mut merges, mut splits) = (BTreeMap::new(), 0, 0);
        while let Some((_, event)) = guarded(events.next()).await {
            match event {
                Event::RegionCreated { region, .. } => assert_eq!(alive.insert(region, true), None),
                Event::RegionEnded { region, .. } => {
                    assert_eq!(alive.insert(region, false), Some(true));
                }
                Event::RegionsMerged { survivor, absorbed, .. } => {
                    assert!(alive[&survivor] && alive[&absorbed]);
                    merges += 1;
                }
                Event::RegionSplit { region, parts, .. } => {
                    assert!(alive[&region] && parts.iter().all(|it| !alive.contains_key(it)));
                    splits += 1;
                }
                _ => {}
            }
        }
        assert!(!alive.values().any(|alive| *alive), "{clock:?}: {alive:?}");
        assert_eq!((alive.len() as u64, merges, splits), (counts.regions_created, 3, 3));
    }
}

#[tokio::test]
async fn player_is_followed_from_region_to_region_until_leaving() {
    let world = World::start(flat()).await;
    let mut events = world.subscribe();
    // The larger region survives the merge, so it is the player who changes region.
    let (_home, ann) = (world.keep(HOME, 8), world.player("ann", AWAY).await);
    world.split(world.merge().await).await;
    world.outcome(ann.teleport(NETHER, HOME.foot()).unwrap()).await.unwrap();
    let last = world.run_on(ann.id(), |_, context| context.region()).await;
    ann.leave();
    world.ticks(1).await;

    let (mut region, mut story) = (None, Vec::new());
    for event in drain(&mut events) {
        match event {
            Event::PlayerMoved { from, to, dimension, .. } => {
                assert_eq!(region.replace(to), from);
                story.push(dimension.to_string());
            }
            Event::PlayerLeft { name, .. } => story.push(format!("{name} left")),
            _ => {}
        }
    }
    assert_eq!(story, ["overworld", "overworld", "overworld", "nether", "ann left"]);
    assert_eq!(region, Some(last));
}

#[tokio::test]
async fn filter_picks_events_and_each_has_its_game_time() {
    let world = World::start(flat()).await;
    let mut events = world.subscribe_to(|event| matches!(event, Event::ChunkLoaded { .. }));
    world.ticks(5).await;
    let (_hold, center) = (world.keep(HOME, 1), HOME.chunk());
    world.ticks(3).await;
    let mut expected: BTreeSet<_> = center.offset(-1, -1).up_to(center.offset(1, 1)).collect();
    while let Some(heard) = events.try_next() {
        let (5, Event::ChunkLoaded { chunk, .. }) = heard else { panic!("{heard:?}") };
        assert!(expected.remove(&chunk));
    }
    assert_eq!(expected, BTreeSet::new());
}

#[tokio::test]
async fn slow_subscriber_is_told_how_much_it_missed() {
    // Panics are the cheapest events to make, and this kind prints nothing.
    let fail = |_: &mut chunkloom::Context<'_>| std::panic::resume_unwind(Box::new("noise"));
    let world = World::start(flat().chunk_system(EachChunk(0, fail))).await;
    let mut events = world.subscribe_to(|event| matches!(event, Event::CallPanicked { .. }));
    let _hold = world.keep(HOME, 4);
    world.ticks(210).await;
    let heard = drain(&mut events);
    let Some((Event::Missed { count, .. }, kept)) = heard.split_last() else {
        panic!("none missed")
    };
    assert_eq!((kept.len(), *count), (16_384, 81 * 210 - 16_384));
    world.ticks(1).await;
    assert_eq!(drain(&mut events).len(), 81);
}
