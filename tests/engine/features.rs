//! What features may read and write, and that order and threads do not show in the result.

use std::sync::Arc;

use chunkloom::internals::{FeatureGenerator, STAGE_CACHE, Scratch, generate, tune};
use chunkloom::{
    BlockEntity, BlockState, Builder, Chunk, ChunkDraft, ChunkPos, Dimension, Error, Feature,
    FeatureContext, Flat, GenerateError, Generator, Registry, Site,
};

use crate::support::*;

const ORIGIN: ChunkPos = ChunkPos::new(0, 0);
/// In the air over flat ground.
const Y: i32 = 80;

type Place = dyn Fn(&mut FeatureContext<'_>) + Send + Sync;

pub(crate) struct Placer(&'static str, Box<Place>);

impl Placer {
    pub(crate) fn new(
        name: &'static str,
        place: impl Fn(&mut FeatureContext<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self(name, Box::new(place))
    }
}

impl Feature for Placer {
    fn name(&self) -> &str {
        self.0
    }

    fn place(&self, context: &mut FeatureContext<'_>) -> Result<(), GenerateError> {
        self.1(context);
        Ok(())
    }
}

/// A generator whose even columns of chunks are a city.
struct Made<F>(F);

impl<F: Fn(&mut ChunkDraft<'_>) + Send + Sync + 'static> Generator for Made<F> {
    fn name(&self) -> &str {
        "made"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        self.0(draft);
        Ok(())
    }

    fn site(&self, pos: ChunkPos) -> Site {
        let mut site = Site::default();
        site.level = (pos.x % 2 == 0).then_some(2);
        site
    }
}

fn with(builder: Builder, features: impl IntoIterator<Item = Placer>) -> Builder {
    features.into_iter().fold(builder, |builder, it| builder.feature(Dimension::OVERWORLD, it))
}

/// With no engine, which would end at the first chunk that keeps failing.
fn staged(
    generator: impl Generator,
    feature: Placer,
) -> impl FnMut(ChunkPos) -> Result<Chunk, String> {
    let staged =
        FeatureGenerator::new(Arc::new(generator), OVERWORLD, vec![Arc::new(feature)], STAGE_CACHE);
    let (registry, mut scratch) = (Registry::default(), Scratch::default());
    move |pos| {
        generate(&staged, 1, pos, OVERWORLD.height(), &registry, &mut scratch)
            .map_err(|it| it.to_string())
    }
}

#[tokio::test]
async fn a_feature_reads_its_neighbours_base_and_never_another_features_writes() {
    let marked = Made(|draft: &mut ChunkDraft<'_>| {
        let name = if draft.pos().x == 1 { "gold_block" } else { "stone" };
        draft.set_block(draft.pos().block(0, Y, 0), block(name));
    });
    let spoiler = Placer::new("spoiler", |it| it.set_block(it.pos().block(0, Y, 0), block("tnt")));
    let copier = Placer::new("copier", |it| {
        for x in [0, 1] {
            let seen = it.block(it.pos().offset(x, 0).block(0, Y, 0));
            it.set_block(it.pos().block(x, Y + 1, 0), seen);
        }
    });
    let world =
        World::start(with(flat().generator(Dimension::OVERWORLD, marked), [spoiler, copier])).await;
    for (x, y, name) in [(16, Y, "tnt"), (0, Y + 1, "stone"), (1, Y + 1, "gold_block")] {
        assert_eq!(world.get(ORIGIN.block(0, y, 0).offset(x, 0, 0)).await, block(name));
    }
    let untouched = world.block(NETHER, ORIGIN.block(0, Y, 0)).await;
    assert_eq!(untouched, Ok(BlockState::AIR), "a feature is of one dimension");
}

#[tokio::test]
async fn overlapping_writes_go_by_row_then_column_then_feature() {
    let writer = |name, origin: [i32; 2], xs: &'static [i32]| {
        Placer::new(name, move |it| {
            if it.pos() == ChunkPos::new(origin[0], origin[1]) {
                xs.iter().for_each(|x| it.set_block(ORIGIN.block(*x, Y, 0), block(name)));
            }
        })
    };
    let timid = Placer::new("timid", |it| {
        if it.pos() == ChunkPos::new(1, 1) {
            (3..5).for_each(|x| it.set_block_in_air(ORIGIN.block(x, Y, 0), block("glass")));
        }
    });
    let features = [
        writer("gold_block", [-1, 1], &[0]),
        writer("iron_block", [1, 0], &[0, 1]),
        writer("stone", [0, 0], &[0, 1, 2, 3]),
        writer("dirt", [0, 0], &[0, 1, 2]),
        timid,
    ];
    let world = World::start(with(flat(), features)).await;
    for (x, name) in (0..).zip(["gold_block", "iron_block", "dirt", "stone", "glass"]) {
        assert_eq!(world.get(ORIGIN.block(x, Y, 0)).await, block(name), "{x}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_blocks_are_the_same_in_any_order_on_any_threads_and_with_any_caches() {
    let scatter = |name| {
        Placer::new(name, move |it| {
            for _ in 0..200 {
                let [x, z] = [(); 2].map(|()| (it.random().unit() * 48.0) as i32 - 16);
                let pos = it.pos().block(0, 63, 0).offset(x, 0, z);
                let rise = i32::from(!it.block(pos).is_air());
                it.set_block(pos.offset(0, rise, 0), block(name));
            }
        })
    };
    let area: Vec<_> = ChunkPos::new(-2, -2).up_to(ChunkPos::new(2, 2)).collect();
    let mut results = Vec::new();
    for (threads, entries, is_backwards) in
        [(1, 99, false), (1, 99, true), (8, 99, true), (1, 1, true), (8, 1, false)]
    {
        let builder = with(flat().threads(threads), [scatter("gold_block"), scatter("tnt")]);
        let world = World::start(tune(builder, |it| it.stage_cache.entries = entries)).await;
        let (mut order, mut digests) = (area.clone(), Vec::new());
        if is_backwards {
            order.reverse();
        }
        for batch in order.chunks(13) {
            let asked = batch.iter().map(|pos| world.chunk(OVERWORLD, *pos));
            let chunks = guarded(futures_util::future::try_join_all(asked)).await.unwrap();
            digests.extend(chunks.iter().map(|chunk| chunk.digest(world.registry())));
            let cached =
                || world.metrics().value("chunkloom_plan_cache_entries", &[("cache", "bases")]);
            assert!((1.0..=entries as f64).contains(&cached().unwrap()));
            world.clear_caches().await.unwrap();
            assert_eq!(cached(), Some(0.0));
        }
        digests.sort_unstable();
        results.push(digests);
    }
    assert!(results.iter().all(|digests| *digests == results[0]));
}

#[tokio::test]
async fn a_write_or_a_read_beyond_the_3x3_is_an_error_that_names_the_feature() {
    let writer = Placer::new("long arm", |it| {
        it.set_block(it.pos().offset(2, 0).block(0, Y, 0), block("tnt"))
    });
    let reader = Placer::new("long sight", |it| _ = it.base(it.pos().offset(0, -2)));
    for (feature, deed) in [(writer, "wrote to"), (reader, "read chunk")] {
        let (name, world) = (feature.0, World::start(with(flat(), [feature])).await);
        let error = guarded(world.chunk(OVERWORLD, ORIGIN)).await.unwrap_err().to_string();
        assert!([name, deed, "beyond the 3x3"].iter().all(|it| error.contains(it)), "{error}");
    }
}

#[tokio::test]
async fn a_feature_needs_its_dimension() {
    let moon: Dimension = "test:moon".parse().unwrap();
    let started = flat().feature(moon.clone(), Placer::new("idle", |_| ())).start().await;
    assert_eq!(started.unwrap_err(), Error::UnknownDimension(moon));
}

#[test]
fn a_panic_in_a_feature_leaves_the_next_call_clean() {
    let (calls, _) = Log::pair();
    let flaky = Placer::new("flaky", move |it| {
        let is_first = calls.push(()) == 1;
        it.set_block(ORIGIN.block(i32::from(is_first), Y, 0), block("gold_block"));
        assert!(!is_first, "on purpose");
    });
    let mut make = staged(Flat, flaky);
    let error = make(ORIGIN).unwrap_err();
    assert!(error.contains("flaky") && error.contains("on purpose"), "{error}");
    let chunk = make(ORIGIN).unwrap();
    let found = [0, 1].map(|x| chunk.block(ORIGIN.block(x, Y, 0)).unwrap());
    assert_eq!(found, [block("gold_block"), BlockState::AIR]);
}

#[test]
fn a_nested_base_has_its_own_draft_and_scratch_and_a_panic_in_it_leaves_neither_behind() {
    let (calls, _) = Log::pair();
    let generator = Made(move |draft: &mut ChunkDraft<'_>| {
        draft.with_scratch(|draft, busy: &mut bool| {
            assert!(!std::mem::replace(busy, true), "the scratch is dirty");
            draft.with_scratch(|_, inner: &mut bool| assert!(!*inner, "the scratch is shared"));
            let at = draft.pos().block(0, Y, 0);
            assert_eq!(draft.block(at), Some(BlockState::AIR));
            draft.set_block(at, block("stone"));
            assert!(calls.push(()) != 3, "on purpose");
            *busy = false;
        });
    });
    let reader = Placer::new("reader", |it| {
        let seen = it.block(it.pos().offset(1, 1).block(0, Y, 0));
        it.set_block(it.pos().block(1, Y, 0), seen);
    });
    let mut make = staged(generator, reader);
    assert!(make(ORIGIN).unwrap_err().contains("on purpose"));
    assert_eq!(make(ORIGIN).unwrap().block(ORIGIN.block(1, Y, 0)), Some(block("stone")));
}

#[test]
fn a_block_entity_crosses_a_border_and_goes_with_its_block() {
    let chests = Placer::new("chests", |it| {
        let east = it.pos().offset(1, 0);
        for z in [0, 1] {
            it.set_block_with(
                east.block(0, Y, z),
                block("chest"),
                BlockEntity::new("minecraft:chest"),
            );
        }
        it.set_block(it.pos().block(0, Y, 1), block("stone"));
    });
    let chunk = staged(Flat, chests)(ORIGIN).unwrap();
    let places: Vec<_> = chunk.block_entities().map(|(pos, _)| pos).collect();
    assert_eq!(places, [ORIGIN.block(0, Y, 0)]);
}

#[tokio::test]
async fn a_site_is_known_without_generating() {
    let (log, made) = Log::pair();
    let generator = Made(move |draft: &mut ChunkDraft<'_>| _ = log.push(draft.pos()));
    let surveyor = Placer::new("surveyor", |it| {
        if it.site(it.pos().offset(100, 0)).is_city() {
            it.set_block(it.pos().block(0, Y, 0), block("stone"));
        }
    });
    let world =
        World::start(with(flat().generator(Dimension::OVERWORLD, generator), [surveyor])).await;
    let level = |x| world.site(OVERWORLD, ChunkPos::new(x, 0)).map(|site| site.level);
    assert_eq!([4, 5, i32::MAX].map(level), [Ok(Some(2)), Ok(None), Err(Error::OutOfBounds)]);
    assert_eq!(world.site(NETHER, ORIGIN), Ok(Site::default()));
    assert_eq!(
        (world.get(ORIGIN.block(0, Y, 0)).await, made.all()),
        (block("stone"), vec![ORIGIN])
    );
}
