//! A game's code that panics outside its systems and tasks: filters, metrics, `merge`, `split`,
//! `Serialize` and `Drop`. The world goes on, and loses nothing.

use chunkloom::{Builder, ChunkPos, Data, Event, RegionData};
use serde::{Deserialize, Serialize, Serializer};

use crate::support::*;

/// Plays a world through loads, a merge, a split and a leave, after `prepare` has done its harm.
/// Then it checks that the folder has everything.
async fn loses_nothing(builder: fn(Builder) -> Builder, prepare: impl AsyncFn(&World)) {
    let folder = tempfile::tempdir().unwrap();
    let world = World::start(builder(flat().world_folder(folder.path()))).await;
    prepare(&world).await;
    let mut players = Vec::new();
    for (name, pos) in [("ann", HOME), ("bob", AWAY)] {
        let player = world.player(name, pos).await;
        world.run_on(player.id(), |it, _| it.data_mut().insert(Count(5))).await;
        world.put(pos.offset(1, 0, 0), "gold_block");
        players.push(player);
    }
    let bridge = world.merge().await;
    world.split(bridge).await;
    guarded(world.save()).await.unwrap();
    players[0].leave();
    world.ticks(5).await;
    let summary = guarded(world.shutdown()).await.unwrap();
    assert_eq!((summary.players.len(), world.statistics().restarts), (2, 0));

    let world = World::start(flat().world_folder(folder.path())).await;
    for (name, pos) in [("ann", HOME), ("bob", AWAY)] {
        let player = world.player(name, pos).await;
        assert_eq!(
            world.run_on(player.id(), |it, _| it.data().get().copied()).await,
            Some(Count(5))
        );
        assert_eq!(world.get(pos.offset(1, 0, 0)).await, block("gold_block"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_filter_that_panics_gets_its_event() {
    let filters: [fn(&Event) -> bool; 4] = [
        |event| matches!(event, Event::RegionsMerged { .. }) && panic!("on purpose"),
        |event| matches!(event, Event::RegionSplit { .. }) && panic!("on purpose"),
        |event| matches!(event, Event::ChunkLoaded { .. }) && panic!("on purpose"),
        |event| matches!(event, Event::RegionCreated { .. }) && panic!("on purpose"),
    ];
    for filter in filters {
        let events = std::cell::RefCell::new(None);
        loses_nothing(
            |it| it,
            async |world| *events.borrow_mut() = Some(world.subscribe_to(filter)),
        )
        .await;
        assert!(!drain(&mut events.into_inner().unwrap()).is_empty());
    }
}

/// Panics when it is dropped.
#[derive(Default, Serialize, Deserialize)]
struct Explosive;

impl Drop for Explosive {
    fn drop(&mut self) {
        assert!(std::thread::panicking(), "on purpose");
    }
}

impl Data for Explosive {
    const KEY: &'static str = "test:explosive";
}

impl RegionData for Explosive {
    fn merge(&mut self, _: Self) {
        panic!("on purpose");
    }

    fn split(&mut self, _: &dyn Fn(ChunkPos) -> bool) -> Self {
        panic!("on purpose");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn region_data_may_panic_as_it_merges_splits_and_is_dropped() {
    let builder = |it: Builder| {
        it.chunk_system(EachChunk(0, |it: &mut chunkloom::Context<'_>| {
            it.update_region_data(|_: &mut Explosive| {});
        }))
    };
    loses_nothing(builder, async |_| {}).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn data_tasks_results_and_systems_may_panic_as_they_are_dropped() {
    let builder = |it: Builder| {
        let own = Explosive;
        it.chunk_system(EachChunk(0, move |it: &mut chunkloom::Context<'_>| {
            let _own = &own;
            it.update_chunk_data(|_: &mut Explosive| {});
        }))
    };
    let prepare = async |world: &World| {
        let (cancelled, never_due) = (Explosive, Explosive);
        world.at(OVERWORLD, HOME).after(9, move |_| drop(cancelled)).unwrap().cancel();
        world.at(OVERWORLD, AWAY).after(1 << 20, move |_| drop(never_due)).unwrap();
        world.at(OVERWORLD, HOME).run(|_| Explosive).unwrap();
        let (_hold, mob) = (world.keep(HOME, 0), world.spawn(CRATE, HOME).await);
        let despawn = world.run_on(mob, |mob, context| {
            mob.data_mut().insert(Explosive);
            context.despawn(mob.id())
        });
        assert!(despawn.await);
    };
    loses_nothing(builder, prepare).await;
}

#[derive(Default, Deserialize)]
struct Unwritable;

impl Serialize for Unwritable {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        panic!("on purpose")
    }
}

impl Data for Unwritable {
    const KEY: &'static str = "test:unwritable";
}

#[tokio::test(flavor = "multi_thread")]
async fn data_that_panics_as_it_is_written_costs_only_itself() {
    let builder = |it: Builder| {
        let on_player = |player: &mut chunkloom::Entity, context: &mut chunkloom::Context<'_>| {
            player.data_mut().insert(Unwritable);
            context.update_chunk_data(|_: &mut Unwritable| {});
        };
        it.entity_system(Each(chunkloom::EntityKind::PLAYER, on_player))
    };
    loses_nothing(builder, async |_| {}).await;
}

#[tokio::test]
async fn metrics_that_panic_leave_the_others() {
    let own = Explosive;
    let builder = flat()
        .metrics(move |_| {
            let _own = &own;
            panic!("on purpose")
        })
        .metrics(|metrics| metrics.gauge("game_hives", "Hives.", &[], 3.0));
    let world = World::start(builder).await;
    world.ticks(2).await;
    let metrics = world.metrics();
    let values = ["chunkloom_game_ticks_total", "game_hives"].map(|name| metrics.value(name, &[]));
    assert_eq!(values, [Some(2.0), Some(3.0)]);
}
