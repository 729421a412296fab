//! Worlds that released versions wrote must keep opening, whole.

use std::path::Path;

use chunkloom::{BlockPos, ChunkPos, Cities, CityProfile, Dimension, Engine, LodRequest, Rule};
use xxhash_rust::xxh3::Xxh3;

use crate::folder::{Folder, copy};

const OVERWORLD: &Dimension = &Dimension::OVERWORLD;

/// Of every block, biome and block entity, by name, so that it does not depend on the release.
async fn contents(engine: &Engine, dimension: &Dimension, chunks: &[ChunkPos]) -> u64 {
    let (mut hasher, registry, height) = (Xxh3::new(), engine.registry(), dimension.height());
    for pos in chunks {
        let chunk = engine.chunk(dimension, *pos).await.unwrap();
        let cells = (height.min_y()..=height.max_y())
            .flat_map(|y| (0..256).map(move |n| pos.block(n % 16, y, n / 16)));
        let looks: Vec<_> =
            cells.map(|at| (chunk.block(at).unwrap(), chunk.biome(at).unwrap())).collect();
        for run in looks.chunk_by(|one, other| one == other) {
            let (block, biome) = (registry.describe(run[0].0), registry.biome_name(run[0].1));
            hasher.update(format!("{} {block} {biome}", run.len()).as_bytes());
        }
        for (BlockPos { x, y, z }, entity) in chunk.block_entities() {
            hasher.update(format!("{x} {y} {z} {} {:?}", entity.id, entity.data.keys()).as_bytes());
        }
    }
    hasher.digest()
}

#[tokio::test]
async fn a_world_of_format_1_opens_with_all_that_it_had() {
    let folder = Folder::new();
    copy(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/worlds/format-1"),
        &folder.path("w"),
    );
    let found = folder.json("inspect w --json");
    assert_eq!([&found["chunks"], &found["damaged"]], [80, 0]);

    let builder = Engine::builder().seed(1).rules(Rule::ALL).world_folder(folder.path("w"));
    let cities =
        Cities::new(1, OVERWORLD, CityProfile::default(), None, builder.registry()).unwrap();
    let builder = builder.generator(Dimension::OVERWORLD, cities).generation(|it| it.radius = 4);
    let engine = builder.start().await.unwrap();
    assert_eq!(engine.game_time(), 80);
    let [ann, bob] = [engine.last_seen("ann").await, engine.last_seen("bob").await]
        .map(|it| it.unwrap().unwrap());
    assert_eq!((ann.position.x, bob.dimension, bob.position.y), (24.0, Dimension::NETHER, 70.0));

    let batches = [(0, 0), (-4, 0), (4, 0), (0, -4), (0, 4)].map(|(x, z)| ChunkPos::new(x, z));
    let chunks: Vec<_> = batches.into_iter().flat_map(|it| it.up_to(it.offset(3, 3))).collect();
    let hashes = [
        contents(&engine, OVERWORLD, &chunks).await,
        contents(&engine, &Dimension::NETHER, &chunks).await,
    ];
    assert_eq!(hashes, [2_733_544_273_169_734_079, 14_660_754_077_989_674_601]);

    let request = LodRequest::new(OVERWORLD, ChunkPos::new(1, 1)).radius(4);
    let mut client = engine.lod_client(request).await.unwrap();
    client.until_up_to_date().await.unwrap();
    assert!(
        client.tiles().count() == 5
            && client.tiles().all(|key| client
                .tile(key, engine.registry())
                .unwrap()
                .unwrap()
                .is_exact())
    );

    // The water was placed two ticks before the end, and has yet to fall.
    let _hold = engine.hold(OVERWORLD, ChunkPos::new(1, 1), 1).unwrap();
    engine.step(1).await.unwrap();
    assert_eq!(engine.statistics().entities, 8);
    engine.step(6).await.unwrap();
    assert!(!engine.block(OVERWORLD, BlockPos::new(24, 199, 24)).await.unwrap().is_air());
    let counts = engine.shutdown().await.unwrap().statistics;
    assert_eq!(
        [counts.chunks_generated, counts.background_completed, counts.chunks_damaged],
        [0; 3]
    );
}

#[test]
fn a_released_city_goes_on_past_its_border_as_it_began() {
    let folder = Folder::copy_of("worlds");
    let pregen = |flags| format!("pregen half-a-mall.toml --rect -64,-64,159,159 --json {flags}");
    // Of the blocks that release 0.1.0 itself adds there, with the other half of the mall.
    let released = "b24a5017ddf01318";
    assert_eq!(folder.json(&pregen("--world over --base half-a-mall"))["digest"], released);
    let extended = folder.run(&pregen("--world half-a-mall"));
    assert!(extended.stdout.contains(released) && extended.stderr.is_empty(), "{extended:?}");
    assert_ne!(folder.json(&pregen("--world new"))["digest"], released);
    // That release must refuse the new cities, which it would go on with in the old way.
    let format = |world| folder.json(&format!("inspect {world} --json"))["format"].clone();
    assert_eq!([format("half-a-mall"), format("new")], [1, 2]);
    let older = pregen("--world half-a-mall --set dimensions.overworld.age=1");
    folder.assert_says(&older, 2, &["generator settings", "age = 1"]);
}

#[test]
fn a_world_of_format_2_opens_with_its_heights() {
    let folder = Folder::copy_of("worlds");
    let found = folder.json("inspect format-2 --json --column 3,3");
    assert_eq!([&found["format"], &found["damaged"], &found["columns"][0]["y"]], [2, 0, 600]);
    let scenario = "dimensions.overworld.generator = 'flat'
        events = [{ do = 'probe', pos = [3, 600, 3] }, { do = 'probe', pos = [999, -128, 3] }]";
    let folder = folder.with("s.toml", scenario);
    assert_eq!(folder.probes("s.toml --world format-2"), ["gold_block", "bedrock"]);
    let usual = "run s.toml --world format-2 --set dimensions.overworld.height=1024";
    folder.assert_says(usual, 2, &["min_y = -128 and height = 768", "height = 1024"]);
}
