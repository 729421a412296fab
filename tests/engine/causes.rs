//! Who is said to have made regions merge and split.

use chunkloom::{Cause, CauseKind, Event, Events};

use crate::support::*;

async fn next_cause(world: &World, events: &mut Events) -> (CauseKind, String, i32, Vec<String>) {
    let mut heard = None;
    world.until(|| events.try_next().map(|(_, event)| heard = Some(event)).is_some()).await;
    let Some(Event::RegionsMerged { cause, .. } | Event::RegionSplit { cause, .. }) = heard else {
        panic!("{heard:?}")
    };
    let Cause { kind, player, x, others, .. } = cause;
    let mut others: Vec<_> = others.iter().map(ToString::to_string).collect();
    others.sort();
    (kind, player.as_deref().unwrap_or_default().to_owned(), x, others)
}

fn changes(world: &World) -> Events {
    world.subscribe_to(|it| matches!(it, Event::RegionsMerged { .. } | Event::RegionSplit { .. }))
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_merge_and_a_split_name_who_did_what_where_and_between_whom() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        let mut events = changes(&world);
        for (name, pos) in [("ann", HOME), ("al", HOME.offset(-60, 0, 0)), ("bob", AWAY)] {
            world.player(name, pos).await;
        }
        let mut expect = async |kind, player: &str| {
            let expected = (kind, player.to_owned(), BRIDGE.x, vec!["ann".into(), "bob".into()]);
            assert_eq!(next_cause(&world, &mut events).await, expected, "{clock:?}");
        };
        let (cy, far) = (world.player("cy", BRIDGE).await, BRIDGE.offset(0, 0, 9000).foot());
        expect(CauseKind::Joined, "cy").await;
        for spot in [far, BRIDGE.foot()] {
            world.outcome(cy.teleport(OVERWORLD, spot).unwrap()).await.unwrap();
            expect(CauseKind::Teleported, "cy").await;
        }
        for spot in [far, BRIDGE.foot()] {
            cy.move_to(spot).unwrap();
            expect(CauseKind::Moved, "cy").await;
        }
        cy.leave();
        expect(CauseKind::Left, "cy").await;
        let hold = world.keep(BRIDGE, 0);
        expect(CauseKind::Work, "").await;
        drop(hold);
        expect(CauseKind::Work, "").await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_merge_that_waits_for_a_tick_keeps_its_cause() {
    let world = World::start(flat().clock(chunkloom::Clock::Realtime)).await;
    let mut events = changes(&world);
    world.player("ann", HOME).await;
    world.player("bob", AWAY).await;
    let (mut gate, barrier) = gate();
    world.at(OVERWORLD, HOME).run(move |_| barrier.wait()).unwrap();
    gate.reached().await;
    world.join("cy", OVERWORLD, BRIDGE.foot()).await.unwrap();
    world.ticks(3).await;
    assert_eq!(world.statistics().merges, 0);
    drop(gate);
    let (kind, player, ..) = next_cause(&world, &mut events).await;
    assert_eq!((kind, &*player), (CauseKind::Joined, "cy"));
}

#[tokio::test]
async fn a_players_region_names_the_one_who_holds_it_together() {
    let world = World::start(flat()).await;
    for (name, pos) in [("ann", HOME), ("cy", AWAY), ("bob", BRIDGE)] {
        world.player(name, pos).await;
    }
    world.ticks(2).await;
    let region = world.region_of("cy").await.unwrap().unwrap();
    assert_eq!(
        (region.players.join(" "), region.sole_links.join(" ")),
        ("ann bob cy".into(), "bob".into())
    );
    assert_eq!((region.chunks, world.region_of("nobody").await), (27, Ok(None)));
}
