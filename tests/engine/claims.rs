//! A claim runs with sole access, and whole or not at all.

use chunkloom::{Context, DataMap, Entity, EntityKind, Vector};

use crate::support::*;

fn take_crates(player: &mut Entity, context: &mut Context<'_>) {
    for it in context.entities_near(player.position(), 3.0).filter(|it| it.kind == CRATE) {
        assert!(context.claim([player.id(), it.id], |[player, it], context| {
            player.data_mut().get_or_default::<Count>().0 += 1;
            assert!(context.despawn(it.id()));
        }));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn each_crate_has_exactly_one_taker() {
    for clock in CLOCKS {
        let world =
            World::start(flat().clock(clock).entity_system(Each(EntityKind::PLAYER, take_crates)))
                .await;
        let mut players = Vec::new();
        for name in ["ann", "bob", "cy"] {
            players.push(world.player(name, HOME).await);
        }
        world
            .run_at(HOME, |it| {
                (0..5).for_each(|_| drop(it.spawn(CRATE, HOME.foot(), DataMap::default())))
            })
            .await;
        assert_eq!(world.find(CRATE, HOME).await, []);
        let mut taken = 0;
        for player in &players {
            taken += world
                .run_on(player.id(), |it, _| it.data().get::<Count>().map_or(0, |it| it.0))
                .await;
        }
        assert_eq!((taken, world.statistics().panics), (5, 0));
    }
}

#[tokio::test]
async fn a_claim_that_panics_changes_nothing() {
    let world = World::start(flat()).await;
    let (ann, id) = (world.player("ann", HOME).await, world.spawn(CRATE, HOME).await);
    let asked = world.run_on(ann.id(), move |ann, context| {
        ann.data_mut().insert(Count(1));
        context.claim([ann.id(), id], |[ann, it], context| {
            ann.data_mut().insert(Count(2));
            ann.set_position(ann.position() + Vector::new(1.0, 0.0, 0.0));
            context.despawn(it.id());
            std::mem::swap(ann, it);
            panic!("on purpose");
        })
    });
    assert!(asked.await);
    let after = world.run_on(ann.id(), |it, _| (it.position(), it.data().get().copied())).await;
    assert_eq!((after, world.find(CRATE, HOME).await.len()), ((HOME.foot(), Some(Count(1))), 1));
}

#[tokio::test]
async fn claims_see_what_earlier_ones_have_written() {
    let count_up = |context: &mut Context<'_>| {
        context.claim([], |[], context| {
            let free = (0..)
                .map(|dy| HOME.offset(0, dy, 0))
                .find(|pos| context.block(*pos).unwrap().is_air());
            context.set_block(free.unwrap(), block("stone"));
            assert!(!context.claim([], |[], _| ()), "claims do not nest");
        });
    };
    let world = World::start(flat().chunk_system(EachChunk(1, count_up))).await;
    let _hold = world.keep(HOME, 1);
    world.ticks(1).await;
    assert_eq!(
        world.chunk(OVERWORLD, HOME.chunk()).await.unwrap().top_block(HOME.x, HOME.z).unwrap().0,
        64 + 8
    );
}

#[tokio::test]
async fn a_claim_is_refused_for_what_is_out_of_reach_or_named_twice() {
    let world = World::start(flat()).await;
    let (ann, bob) = (world.player("ann", HOME).await.id(), world.player("bob", AWAY).await.id());
    let asked =
        world.run_at(HOME, move |it| [[ann, ann], [ann, bob]].map(|ids| it.claim(ids, |_, _| ())));
    assert_eq!(asked.await, [false, false]);
}
