//! What a crash leaves of a world. A copy of the folder of a running engine stands for one.

use std::path::Path;

use chunkloom::{
    BlockEntity, BlockPos, Builder, ChunkDraft, Context, DataMap, Dimension, Entity, EntityId,
    Flat, GenerateError, Generator, Tag,
};
use tempfile::TempDir;

use crate::support::*;

const CHEST: BlockPos = HOME.offset(1, 0, 0);

fn in_folder(folder: &Path) -> Builder {
    flat().world_folder(folder).world(|world| world.autosave_ticks = 0)
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.file_type().unwrap().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Opens what a crash would leave now. No save may be under way.
async fn after_crash(folder: &TempDir) -> (World, TempDir) {
    let left = tempfile::tempdir().unwrap();
    copy(folder.path(), left.path());
    (World::start(in_folder(left.path())).await, left)
}

fn saves(world: &World) -> f64 {
    world.metrics().value("chunkloom_storage_save_seconds_count", &[]).unwrap()
}

/// Waits until the engine has saved of its own accord, and has nothing more to write.
async fn until_saved(world: &World, saves_before: f64) {
    let unsaved =
        || world.metrics().value("chunkloom_queue_length", &[("queue", "unsaved_chunks")]);
    world.ticks(5).await;
    world.until(|| saves(world) > saves_before && unsaved() == Some(0.0)).await;
}

fn fill_chest(context: &mut Context<'_>, pos: BlockPos, gold: i32) {
    let mut chest = BlockEntity::new("minecraft:chest");
    chest.data.insert("gold".to_owned(), Tag::Int(gold));
    context.set_block(pos, block("chest"));
    assert!(context.set_block_entity(pos, chest));
}

async fn gold_in(world: &World, pos: BlockPos) -> u32 {
    let chunk = world.chunk(OVERWORLD, pos.chunk()).await.unwrap();
    match chunk.block_entity(pos).unwrap().data["gold"] {
        Tag::Int(gold) => gold as u32,
        _ => panic!("the chest has changed its form"),
    }
}

fn gold_of(entity: &mut Entity, _: &mut Context<'_>) -> u32 {
    entity.data().get::<Count>().map_or(0, |count| count.0)
}

fn take_gold(entity: &mut Entity, context: &mut Context<'_>) {
    fill_chest(context, CHEST, 0);
    entity.data_mut().insert(Count(50));
}

/// A saved world with 50 gold in a chest that stays loaded.
async fn world_with_chest() -> (World, TempDir, chunkloom::Player) {
    let folder = tempfile::tempdir().unwrap();
    let world = World::start(in_folder(folder.path())).await;
    let bystander = world.player("bob", HOME).await;
    world.run_at(CHEST, |context| fill_chest(context, CHEST, 50)).await;
    (world, folder, bystander)
}

#[tokio::test]
async fn a_player_who_leaves_is_saved_with_the_chest_that_it_has_emptied() {
    let (world, folder, _bob) = world_with_chest().await;
    let ann = world.player("ann", HOME).await;
    world.save().await.unwrap();
    world.run_on(ann.id(), take_gold).await;
    let before = saves(&world);
    ann.leave();
    until_saved(&world, before).await;

    let (world, _folder) = after_crash(&folder).await;
    let ann = world.player("ann", HOME).await;
    assert_eq!((gold_in(&world, CHEST).await, world.run_on(ann.id(), gold_of).await), (0, 50));
}

#[tokio::test]
async fn a_chunk_that_unloads_is_saved_with_the_chunk_that_it_has_traded_with() {
    let (world, folder, _bob) = world_with_chest().await;
    let other = CHEST.offset(3 * 16, 0, 0);
    let hold = world.keep(other, 0);
    world.run_at(other, move |context| fill_chest(context, other, 0)).await;
    world.save().await.unwrap();
    let trade = move |context: &mut Context<'_>| {
        fill_chest(context, CHEST, 0);
        fill_chest(context, other, 50);
    };
    world.run_at(CHEST, trade).await;
    let before = saves(&world);
    drop(hold);
    until_saved(&world, before).await;

    let (world, _folder) = after_crash(&folder).await;
    assert_eq!((gold_in(&world, CHEST).await, gold_in(&world, other).await), (0, 50));
}

#[tokio::test]
async fn a_mob_that_has_crossed_a_border_is_saved_with_the_chest_that_it_has_emptied() {
    // To a chunk of the same region, and to another region.
    for to in [HOME.offset(3 * 16, 0, 0), AWAY] {
        let (world, folder, _bob) = world_with_chest().await;
        let (hold, mob) = (world.keep(to, 0), world.spawn(CRATE, HOME).await);
        world.save().await.unwrap();
        world.run_on(mob, take_gold).await;
        let before = saves(&world);
        world.outcome(world.on_entity(mob).teleport(OVERWORLD, to.foot()).unwrap()).await.unwrap();
        drop(hold);
        until_saved(&world, before).await;

        let (world, _folder) = after_crash(&folder).await;
        let _holds = [world.keep(HOME, 0), world.keep(to, 0)];
        assert_eq!(gold_in(&world, CHEST).await, 0, "to {to:?}");
        assert_eq!(ids_at(&world, OVERWORLD, to).await, [mob]);
        assert_eq!(world.run_on(mob, gold_of).await, 50);
    }
}

async fn ids_at(world: &World, dimension: &Dimension, pos: BlockPos) -> Vec<EntityId> {
    let ids = move |context: &mut Context<'_>| {
        let near = context.entities_near(pos.foot(), 8.0);
        near.filter(|it| it.kind == CRATE).map(|it| it.id).collect()
    };
    world.outcome(world.at(dimension, pos).run(ids).unwrap()).await.unwrap()
}

/// Flat land that does not come while its gate is closed.
struct Slow(Barrier);

impl Generator for Slow {
    fn name(&self) -> &str {
        Flat.name()
    }

    fn version(&self) -> u32 {
        Flat.version()
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        self.0.wait();
        Flat.base(draft)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_save_has_those_who_are_in_transit() {
    let (folder, (mut gate, barrier)) = (tempfile::tempdir().unwrap(), gate());
    let builder = in_folder(folder.path()).clock(chunkloom::Clock::Realtime);
    let world = World::start(builder.generator(Dimension::NETHER, Slow(barrier))).await;
    let (_bob, ann) = (world.player("bob", HOME).await, world.player("ann", HOME).await);
    let spawn =
        |it: &mut Context<'_>| it.spawn(CRATE, HOME.foot(), DataMap::default().with(Count(7)));
    let mob = world.run_at(HOME, spawn).await.unwrap();
    world.save().await.unwrap();
    world.run_on(ann.id(), |ann, _| ann.data_mut().insert(Count(50))).await;
    for id in [mob, ann.id()] {
        world.on_entity(id).teleport(NETHER, HOME.foot()).unwrap();
    }
    gate.reached().await;
    world.ticks(3).await;
    assert_eq!(ids_at(&world, OVERWORLD, HOME).await, []);
    guarded(world.save()).await.unwrap();

    let (world, _folder) = after_crash(&folder).await;
    let _hold = world.hold(NETHER, HOME.chunk(), 0).unwrap();
    let found = (ids_at(&world, OVERWORLD, HOME).await, ids_at(&world, NETHER, HOME).await);
    assert_eq!(found, (vec![], vec![mob]));
    assert_eq!(world.run_on(mob, gold_of).await, 7);
    assert_eq!(&world.last_seen("ann").await.unwrap().unwrap().dimension, NETHER);
    let ann = world.player("ann", HOME).await;
    assert_eq!(world.run_on(ann.id(), gold_of).await, 50);
}
