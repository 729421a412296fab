//! A game's own generator: what it leaves in a chunk, and what happens when it fails.

use std::sync::atomic::{AtomicUsize, Ordering};

use chunkloom::{
    BlockEntity, ChunkDraft, DataMap, Dimension, Error, Flat, GenerateError, Generator, Tag,
};

use crate::support::*;

/// Flat ground, and then whatever the closure does to the chunk at [`HOME`].
pub(crate) struct AtHome<F>(pub(crate) F);

type Made = Result<(), GenerateError>;

impl<F: Fn(&mut ChunkDraft<'_>) -> Made + Send + Sync + 'static> Generator for AtHome<F> {
    fn name(&self) -> &str {
        "at home"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Made {
        Flat.base(draft)?;
        if draft.pos() == HOME.chunk() { self.0(draft) } else { Ok(()) }
    }
}

#[tokio::test]
async fn entities_and_ticks_that_a_generator_leaves_take_effect_once() {
    let generator = AtHome(|draft: &mut ChunkDraft<'_>| {
        draft.add_entity(CRATE, HOME.foot(), DataMap::default().with(Count(3)));
        draft.schedule_tick(HOME.offset(0, -9, 0), 2);
        Ok(())
    });
    let (log, fired) = Log::pair();
    let builder =
        flat().on_scheduled_tick("stone", None, move |_, _, it| _ = fired.push(it.tick()));
    let world = World::start(builder.generator(Dimension::OVERWORLD, generator)).await;
    // A read generates the chunk too, and must not use up what is in it.
    world.get(HOME).await;
    for (visit, expected) in [1, 1, 0].into_iter().enumerate() {
        let hold = world.keep(HOME, 0);
        world.ticks(5).await;
        let crates = world.find(CRATE, HOME).await;
        assert_eq!((crates.len(), log.all()), (expected, vec![2]), "visit {visit}");
        if visit == 1 {
            let take = |it: &mut chunkloom::Entity, context: &mut chunkloom::Context<'_>| {
                context.despawn(it.id());
                it.data().get().copied()
            };
            assert_eq!(world.run_on(crates[0].id, take).await, Some(Count(3)));
        }
        drop(hold);
        world.until(|| world.statistics().regions == 0).await;
    }
}

#[tokio::test]
async fn generator_that_fails_or_panics_is_retried_on_a_clean_chunk() {
    let tries = AtomicUsize::new(0);
    let generator = AtHome(move |draft: &mut ChunkDraft<'_>| {
        let earlier = tries.fetch_add(1, Ordering::Relaxed);
        draft.set_block(HOME.offset(0, earlier as i32, 0), block("glass"));
        match earlier {
            0 => Err("the disk hiccups".into()),
            1 => panic!("the generator trips"),
            _ => Ok(()),
        }
    });
    let world = World::start(flat().generator(Dimension::OVERWORLD, generator)).await;
    let column =
        world.run_at(HOME, |it| [0, 1, 2].map(|y| it.block(HOME.offset(0, y, 0)).unwrap()));
    assert_eq!(column.await, ["air", "air", "glass"].map(block));
    assert_eq!(world.shutdown().await.unwrap().game_time, 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn generator_that_always_fails_is_a_fault() {
    for clock in CLOCKS {
        let generator = AtHome(|_: &mut ChunkDraft<'_>| Err("no such asset".into()));
        let builder = flat().clock(clock).generator(Dimension::OVERWORLD, generator);
        let world = World::start(builder).await;
        let task = world.at(OVERWORLD, HOME).run(|_| ()).unwrap();
        let fault = match guarded(world.step(1)).await {
            Err(Error::NotLockstep) => guarded(world.reached(u64::MAX)).await,
            stepped => stepped,
        };
        let Err(Error::Fault(text)) = &fault else { panic!("{fault:?}") };
        assert!(
            text.contains("no such asset") && text.contains(&HOME.chunk().to_string()),
            "{text}"
        );
        assert_eq!(world.global().run(|_| ()).map(drop), fault);
        assert_eq!(guarded(world.shutdown()).await.map(drop), fault);
        guarded(task).await.unwrap_err();
    }
}

#[tokio::test]
async fn read_of_a_chunk_that_cannot_be_made_fails_alone() {
    let generator = AtHome(|_: &mut ChunkDraft<'_>| Err("no such asset".into()));
    let world = World::start(flat().generator(Dimension::OVERWORLD, generator)).await;
    assert!(matches!(guarded(world.block(OVERWORLD, HOME)).await, Err(Error::Fault(_))));
    world.player("ann", AWAY).await;
    world.shutdown().await.unwrap();
}

#[tokio::test]
async fn the_digest_sees_what_is_in_a_chest_and_every_biome() {
    let digest = async |generated: i32, changed: Option<i32>, biome: &'static str| {
        let chest = |gold| {
            let mut chest = BlockEntity::new("minecraft:chest");
            chest.data.insert("gold".to_owned(), Tag::Int(gold));
            chest
        };
        let generator = AtHome(move |draft: &mut ChunkDraft<'_>| {
            draft.set_block(HOME, block("chest"));
            draft.set_block_entity(HOME, chest(generated));
            draft.set_biome(HOME, draft.registry().biome(biome)?);
            Ok(())
        });
        let world = World::start(flat().generator(Dimension::OVERWORLD, generator).digest()).await;
        world
            .run_at(HOME, move |it| changed.map(|gold| it.set_block_entity(HOME, chest(gold))))
            .await;
        world.shutdown().await.unwrap().digest.unwrap()
    };
    let (poor, rich) = (digest(1, None, "plains").await, digest(999, None, "plains").await);
    assert_ne!(poor, rich);
    assert_eq!(digest(1, Some(999), "plains").await, rich);
    assert_ne!(digest(1, None, "desert").await, poor);
    assert_ne!(digest(1, None, "test:moon").await, digest(1, None, "test:mars").await);
}
