//! A large region's phases run on several threads, and the world cannot tell.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use chunkloom::{Context, DataMap, Entity, Position, RegionData};

use crate::support::*;

const CRATES: u32 = 3000;

#[derive(Default)]
struct Unshared(std::cell::Cell<u32>);

impl RegionData for Unshared {
    fn merge(&mut self, _: Self) {}

    fn split(&mut self, _: &dyn Fn(chunkloom::ChunkPos) -> bool) -> Self {
        Self::default()
    }
}

/// All that a call can do whose order might show: neighbours fight over blocks and over each other.
fn jostle(entity: &mut Entity, context: &mut Context<'_>) {
    let (id, at) = (entity.id(), entity.position());
    let neighbour = context.entities_near(at, 1.0).find(|it| it.id != id && it.kind == CRATE);
    let [x, z] = [at.x, at.z].map(|axis| axis + context.random().unit() - 0.5);
    entity.set_position(Position::new(x, at.y, z));
    let paint = ["stone", "dirt", "sand"].map(block)[context.random().below(3) as usize];
    match (context.random().below(40), neighbour) {
        (0..8, _) => _ = context.set_block(at.block().offset(0, 4, 0), paint),
        (8, _) => _ = context.spawn(CRATE, at, DataMap::default()),
        (9, _) => {
            context.update_chunk_data(move |it: &mut Count| it.0 = it.0.rotate_left(3) ^ x as u32)
        }
        (10, Some(other)) => {
            context.claim([id, other.id], |[own, other], context| {
                own.data_mut().get_or_default::<Count>().0 += 1;
                context.despawn(other.id());
            });
        }
        (11, Some(other)) => _ = context.on_entity(other.id).run(move |it, _| it.set_position(at)),
        _ => {}
    }
}

/// The digest, and whether any tick has made its calls on more than one thread.
async fn play(threads: usize, has_region_data: bool) -> (u64, bool) {
    let seen = Arc::new(Mutex::new(HashSet::new()));
    let noted = seen.clone();
    let system = Each(CRATE, move |entity: &mut Entity, context: &mut Context<'_>| {
        noted.lock().unwrap().insert((context.tick(), std::thread::current().id()));
        if let Some(data) = context.region_data::<Unshared>() {
            data.0.update(|calls| calls + 1);
        }
        jostle(entity, context);
    });
    let world = World::start(flat().threads(threads).digest().entity_system(system)).await;
    let _hold = world.keep(HOME, 3);
    world.ticks(1).await;
    let spawn = move |context: &mut Context<'_>| {
        if has_region_data {
            context.update_region_data(|_: &mut Unshared| {});
        }
        for _ in 0..CRATES {
            let [x, z] = [0; 2].map(|_| context.random().between(-30, 30));
            context.spawn(CRATE, HOME.offset(x, 0, z).foot(), DataMap::default()).unwrap();
        }
    };
    world.run_at(HOME, spawn).await;
    world.ticks(100).await;
    let digest = world.shutdown().await.unwrap().digest.unwrap();
    let seen = seen.lock().unwrap();
    (digest, seen.iter().map(|(tick, _)| tick).collect::<HashSet<_>>().len() < seen.len())
}

#[tokio::test]
async fn a_games_system_runs_on_several_threads_and_gives_one_world() {
    let (digest, is_shared) = play(1, false).await;
    assert!(!is_shared);
    assert_eq!(play(3, false).await, (digest, true));
    assert_eq!(play(3, true).await, (digest, false), "per-region data must stay on one thread");
}
