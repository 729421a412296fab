//! The built-in mobs.

use chunkloom::{BlockPos, Context, DataMap, EntityId, MOB, Position, Presence, Rule};

use crate::support::*;

async fn with_mobs(per_player: u32) -> World {
    World::start(flat().rules([Rule::Mobs]).world(|it| it.mobs_per_player = per_player)).await
}

async fn spawn_mobs(world: &World, pos: BlockPos, count: usize) -> Vec<EntityId> {
    let spawn = move |it: &mut Context<'_>| it.spawn(MOB, pos.foot(), DataMap::default()).unwrap();
    world.run_at(pos, move |context| (0..count).map(|_| spawn(context)).collect()).await
}

fn apart(a: Position, b: Position) -> f64 {
    (a.x - b.x).abs().max((a.z - b.z).abs())
}

#[tokio::test]
async fn mobs_spawn_around_each_player_up_to_the_cap() {
    let world = with_mobs(6).await;
    for (name, pos) in [("ann", HOME), ("bob", HOME), ("cy", AWAY)] {
        world.player(name, pos).await;
    }
    world.ticks(200).await;
    assert_eq!((world.find(MOB, HOME).await.len(), world.find(MOB, AWAY).await.len()), (12, 6));
    assert_eq!(world.statistics().entities_peak, 18);
}

#[tokio::test]
async fn cap_holds_for_a_player_who_keeps_coming_back_to_many_places() {
    let world = with_mobs(4).await;
    let ann = world.player("ann", HOME).await;
    for visit in 0..18 {
        let pos = HOME.offset(visit % 6 * 2048, 0, 0);
        ann.teleport(OVERWORLD, pos.foot()).unwrap();
        world.ticks(40).await;
        assert_eq!(world.find(MOB, pos).await.len(), 4, "visit {visit}");
    }
}

#[tokio::test]
async fn mobs_despawn_when_their_player_has_gone_and_others_stay() {
    let world = with_mobs(5).await;
    let (_hold, ann) = (world.keep(HOME, 1), world.player("ann", HOME).await);
    let tame = world.spawn(MOB, HOME).await;
    world.ticks(20).await;
    assert_eq!(world.find(MOB, HOME).await.len(), 6);
    ann.leave();
    world.ticks(25).await;
    assert_eq!(world.find(MOB, HOME).await.iter().map(|it| it.id).collect::<Vec<_>>(), [tame]);
}

#[tokio::test]
async fn mob_falls_to_the_ground_and_wanders_on_it() {
    let world = with_mobs(0).await;
    let _hold = world.keep(HOME, 1);
    let id = world.spawn(MOB, HOME.offset(0, 200, 0)).await;
    world.ticks(10).await;
    let falling = world.place_of(id).await.1;
    assert!((200.0..264.0).contains(&falling.y), "{falling:?}");
    world.ticks(150).await;
    let landed = world.place_of(id).await.1;
    world.ticks(400).await;
    let later = world.place_of(id).await.1;
    assert_eq!((landed.y, later.y), (64.0, 64.0));
    assert!(apart(landed, later) > 0.5);
}

#[tokio::test]
async fn mob_that_falls_out_of_the_world_is_gone() {
    let world = with_mobs(0).await;
    let (_hold, chunk) = (world.keep(HOME, 0), HOME.chunk());
    world.fill(OVERWORLD, chunk.block(0, -64, 0), chunk.block(15, 63, 15), block("air")).unwrap();
    let id = world.spawn(MOB, HOME).await;
    world.ticks(200).await;
    assert_eq!(world.presence(id), Presence::Gone);
}

#[tokio::test]
async fn crowd_does_not_pass_walls() {
    let world = with_mobs(0).await;
    let _hold = world.keep(HOME, 0);
    world.fill(OVERWORLD, HOME.offset(-2, 0, -2), HOME.offset(2, 1, 2), block("stone")).unwrap();
    world.fill(OVERWORLD, HOME.offset(-1, 0, -1), HOME.offset(1, 1, 1), block("air")).unwrap();
    spawn_mobs(&world, HOME, 40).await;
    let mut furthest: f64 = 0.0;
    for _ in 0..300 {
        let mobs = world.find(MOB, HOME).await;
        assert!(mobs.len() == 40 && mobs.iter().all(|it| it.position.y == 64.0));
        furthest = mobs.iter().map(|it| apart(it.position, HOME.foot())).fold(furthest, f64::max);
    }
    assert!((1.0..1.5).contains(&furthest), "the walls are 1.5 blocks away, not {furthest}");
}

#[tokio::test]
async fn mobs_in_one_spot_push_each_other_apart() {
    // A mob wanders the same way in both runs, so any difference comes from the other's push.
    let path_end = async |crowd| {
        let world = with_mobs(0).await;
        let _hold = world.keep(HOME, 0);
        spawn_mobs(&world, HOME, crowd).await;
        world.ticks(15).await;
        world.find(MOB, HOME).await
    };
    let (alone, pair) = (path_end(1).await[0], path_end(2).await);
    let pushed = pair.iter().find(|it| it.id == alone.id).unwrap();
    assert!(apart(pushed.position, alone.position) > 0.1);
    assert!(apart(pair[0].position, pair[1].position) >= 0.6);
}

#[tokio::test]
async fn entity_at_the_edge_stops_and_is_kept_with_its_chunk() {
    let builder = flat().rules([Rule::Mobs]);
    let builder = builder.world(|it| (it.simulation_distance, it.mobs_per_player) = (0, 0));
    let world = World::start(builder).await;
    let ann = world.player("ann", HOME).await;
    spawn_mobs(&world, HOME.offset(7, 0, 0), 12).await;
    world.ticks(100).await;
    let outside = async || {
        let mut mobs = world.find(MOB, HOME).await;
        assert_eq!(mobs.len(), 12);
        mobs.retain(|it| it.position.chunk() != HOME.chunk());
        mobs
    };
    let stopped = outside().await;
    assert!(!stopped.is_empty());
    world.ticks(50).await;

    ann.teleport(NETHER, HOME.foot()).unwrap();
    world.ticks(5).await;
    assert_eq!((world.statistics().entities, world.presence(stopped[0].id)), (0, Presence::Gone));
    ann.teleport(OVERWORLD, HOME.foot()).unwrap();
    let later = outside().await;
    assert!(stopped.iter().all(|mob| later.contains(mob)), "{stopped:?} became {later:?}");
}
