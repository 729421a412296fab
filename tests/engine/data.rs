//! A game's typed data follows its entity, chunk or region.

use std::collections::BTreeSet;

use chunkloom::{BlockPos, ChunkPos, Context, Entity, EntityKind, RegionData};

use crate::support::*;

fn count(entity: &mut Entity, _: &mut Context<'_>) -> Option<Count> {
    entity.data().get().copied()
}

#[tokio::test]
async fn entity_and_chunk_data_survive_merge_split_and_unload() {
    let world = World::start(flat()).await;
    let holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
    let mut marked = Vec::new();
    for (pos, number) in [(HOME, 1), (AWAY, 2)] {
        let id = world.spawn(CRATE, pos).await;
        world.run_on(id, move |entity, _| entity.data_mut().insert(Count(number))).await;
        world
            .run_at(pos, move |it| it.update_chunk_data(move |it: &mut Count| it.0 = number))
            .await;
        marked.push((pos, id, Some(Count(number))));
    }
    let check = async || {
        for (pos, id, expected) in &marked {
            assert_eq!(world.run_at(*pos, |it| it.chunk_data().copied()).await, *expected);
            assert_eq!(world.run_on(*id, count).await, *expected);
        }
    };
    let bridge = world.merge().await;
    check().await;
    world.split(bridge).await;
    check().await;
    drop(holds);
    world.until(|| world.statistics().regions == 0).await;
    let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
    check().await;
}

#[tokio::test]
async fn player_gets_its_data_back_on_rejoining_and_nobody_else_does() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    world.run_on(ann.id(), |ann, _| ann.data_mut().insert(Count(5))).await;
    ann.leave();
    world.until(|| world.statistics().regions == 0).await;
    let (ann, bob) = (world.player("ann", AWAY).await, world.player("bob", AWAY).await);
    assert_eq!(world.run_on(ann.id(), count).await, Some(Count(5)));
    assert_eq!(world.run_on(bob.id(), count).await, None);
}

#[tokio::test]
async fn systems_are_called_once_a_tick_through_merges_and_splits() {
    let builder = flat()
        .chunk_system(EachChunk(0, |it: &mut Context<'_>| {
            it.update_chunk_data(|count: &mut Count| count.0 += 1);
        }))
        .entity_system(Each(EntityKind::PLAYER, |player: &mut Entity, _: &mut Context<'_>| {
            player.data_mut().get_or_default::<Count>().0 += 1;
        }));
    let world = World::start(builder).await;
    let (_home, ann) = (world.keep(HOME, 0), world.player("ann", AWAY).await);
    for _ in 0..3 {
        world.split(world.merge().await).await;
    }
    for pos in [HOME, AWAY] {
        let ticks = Count(world.game_time() as u32);
        assert_eq!(world.run_at(pos, |it| it.chunk_data().copied()).await, Some(ticks));
    }
    let ticks = Count(world.game_time() as u32);
    assert_eq!(world.run_on(ann.id(), count).await, Some(ticks));
}

#[derive(Default)]
struct Visited(BTreeSet<ChunkPos>);

impl RegionData for Visited {
    fn merge(&mut self, absorbed: Self) {
        self.0.extend(absorbed.0);
    }

    fn split(&mut self, leaves: &dyn Fn(ChunkPos) -> bool) -> Self {
        Self(self.0.extract_if(.., |chunk| leaves(*chunk)).collect())
    }
}

#[tokio::test]
async fn region_data_is_merged_and_split_with_its_region() {
    let world = World::start(flat()).await;
    let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
    for pos in [HOME, AWAY] {
        let visit = move |visited: &mut Visited| _ = visited.0.insert(pos.chunk());
        world.run_at(pos, move |context| context.update_region_data(visit)).await;
    }
    let visited = async |pos: BlockPos| {
        world.run_at(pos, |it| Vec::from_iter(it.region_data::<Visited>().unwrap().0.clone())).await
    };
    let bridge = world.merge().await;
    assert_eq!(visited(AWAY).await, [HOME.chunk(), AWAY.chunk()]);
    world.split(bridge).await;
    assert_eq!(visited(HOME).await, [HOME.chunk()]);
    assert_eq!(visited(AWAY).await, [AWAY.chunk()]);
}

#[tokio::test]
async fn data_is_part_of_the_digest() {
    let digest = async |on_chunk: u32, on_entity: u32, on_player: u32| {
        let world = World::start(flat().digest()).await;
        let ids = [world.player("ann", HOME).await.id(), world.spawn(CRATE, HOME).await];
        for (id, number) in ids.into_iter().zip([on_player, on_entity]) {
            world.run_on(id, move |entity, _| entity.data_mut().insert(Count(number))).await;
        }
        let mark = move |count: &mut Count| count.0 = on_chunk;
        world.run_at(HOME, move |context| context.update_chunk_data(mark)).await;
        world.shutdown().await.unwrap().digest.unwrap()
    };
    let plain = digest(0, 0, 0).await;
    assert_eq!(plain, digest(0, 0, 0).await);
    for changed in [digest(1, 0, 0).await, digest(0, 1, 0).await, digest(0, 0, 1).await] {
        assert_ne!(plain, changed);
    }
}
