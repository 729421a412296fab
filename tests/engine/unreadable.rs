//! Stored data that a newer version of a game can no longer read.

use chunkloom::{Context, Data, DataError, Entity, EntityId, Event, TaskError};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::support::*;

/// A [`Count`] after its author has changed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct NewCount {
    count: u32,
    owner: String,
}

impl Data for NewCount {
    const KEY: &'static str = Count::KEY;
}

async fn open(folder: &TempDir) -> (World, chunkloom::Player) {
    let world = World::start(flat().world_folder(folder.path())).await;
    let ann = world.player("ann", HOME).await;
    (world, ann)
}

/// A folder in which a player, a mob and their chunk each have a `Count(7)`.
async fn old_world() -> (TempDir, EntityId) {
    let folder = tempfile::tempdir().unwrap();
    let (world, ann) = open(&folder).await;
    let mob = world.spawn(CRATE, HOME).await;
    for id in [mob, ann.id()] {
        world.run_on(id, |entity, _| entity.data_mut().insert(Count(7))).await;
    }
    world.run_at(HOME, |it| it.update_chunk_data(|count: &mut Count| count.0 = 7)).await;
    world.shutdown().await.unwrap();
    (folder, mob)
}

fn add_to_entity(entity: &mut Entity, context: &mut Context<'_>) {
    entity.data_mut().get_or_default::<NewCount>().count += 1;
    context.set_block(HOME, block("gold_block"));
}

fn add_to_chunk(context: &mut Context<'_>) {
    context.update_chunk_data(|it: &mut NewCount| it.count += 1);
    context.set_block(HOME, block("gold_block"));
}

#[tokio::test]
async fn it_is_not_saved_over() {
    let (folder, mob) = old_world().await;
    let (world, ann) = open(&folder).await;
    for id in [mob, ann.id()] {
        world.on_entity(id).run(add_to_entity).unwrap();
    }
    world.at(OVERWORLD, HOME).run(add_to_chunk).unwrap();
    world.ticks(2).await;
    world.shutdown().await.unwrap();

    let (world, ann) = open(&folder).await;
    for id in [mob, ann.id()] {
        assert_eq!(world.run_on(id, |it, _| it.data().get().copied()).await, Some(Count(7)));
    }
    assert_eq!(world.run_at(HOME, |it| it.chunk_data().copied()).await, Some(Count(7)));
}

#[tokio::test]
async fn the_call_that_would_change_it_fails_and_an_event_names_it() {
    let (folder, mob) = old_world().await;
    let (world, _ann) = open(&folder).await;
    let mut events = world.subscribe_to(|event| matches!(event, Event::DataFailed { .. }));
    let on_mob = world.outcome(world.on_entity(mob).run(add_to_entity).unwrap()).await;
    let on_chunk = world.outcome(world.at(OVERWORLD, HOME).run(add_to_chunk).unwrap()).await;
    for outcome in [on_mob, on_chunk] {
        let Err(TaskError::Data(DataError::Unreadable { key, .. })) = &outcome else {
            panic!("{outcome:?}");
        };
        assert_eq!(key, Count::KEY);
    }
    assert_eq!(world.get(HOME).await, block("air"));
    let whose = |event| match event {
        Event::DataFailed { chunk, entity, .. } => (chunk, entity),
        other => panic!("{other:?}"),
    };
    let heard: Vec<_> = drain(&mut events).into_iter().map(whose).collect();
    assert_eq!(heard, [(HOME.chunk(), Some(mob)), (HOME.chunk(), None)]);
}

/// What has been set aside of a [`Count`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SetAside(u32);

impl Data for SetAside {
    const KEY: &'static str = "test:count#unreadable";
}

#[tokio::test]
async fn a_game_that_replaces_it_still_has_the_old_bytes() {
    let (folder, mob) = old_world().await;
    let (world, _ann) = open(&folder).await;
    let replace = |mob: &mut Entity, _: &mut Context<'_>| {
        assert!(mob.data().try_get::<NewCount>().is_err());
        mob.data_mut().insert(NewCount::default());
    };
    world.run_on(mob, replace).await;
    world.shutdown().await.unwrap();

    let (world, _ann) = open(&folder).await;
    let both = world.run_on(mob, |it, _| (it.data().get().cloned(), it.data().get().copied()));
    assert_eq!(both.await, (Some(NewCount::default()), Some(SetAside(7))));
}
