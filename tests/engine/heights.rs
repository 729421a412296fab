//! Dimensions of any height that Minecraft allows.

use chunkloom::{
    BlockPos, Builder, ChunkPos, Cities, CityProfile, Detail, Dimension, Error, LodRequest, Rule,
    Spot, Terrain, TileKey,
};

use crate::horizon_support::{ORIGIN, catch_up};
use crate::support::*;

const HEIGHTS: [(i32, u32); 5] = [(-128, 768), (-2032, 4064), (0, 256), (128, 32), (-2032, 16)];

#[tokio::test(flavor = "multi_thread")]
async fn the_top_block_is_stored_lit_and_seen_from_afar() {
    for (min_y, height) in HEIGHTS {
        let (folder, top) =
            (tempfile::tempdir().unwrap(), BlockPos::new(5, min_y + height as i32 - 1, 5));
        let builder = || flat().world_folder(folder.path()).generation(|it| it.radius = 1);
        let world = World::start(builder().height(Dimension::OVERWORLD, min_y, height)).await;
        assert_eq!(world.run_at(top, |it| it.height().max_y()).await, top.y);
        assert_eq!(
            world.set_block(OVERWORLD, top.offset(0, 1, 0), block("stone")).err(),
            Some(Error::OutOfBounds)
        );
        world.put(top, "glowstone");
        world.put(top.offset(1, 0, 0), "air");
        world.shutdown().await.unwrap();

        let world = World::start(builder()).await;
        assert_eq!(
            world.height(OVERWORLD).map(|it| (it.min_y(), it.blocks())),
            Ok((min_y, height))
        );
        assert_eq!(world.get(BlockPos::new(999, min_y, 0)).await, block("bedrock"));
        let request = LodRequest::new(OVERWORLD, ORIGIN).radius(1);
        let mut client = world.lod_client(request.clone().detail(Detail::Full)).await.unwrap();
        catch_up(&world, &mut client).await;
        let shown = client.chunk(ORIGIN, world.registry()).unwrap().unwrap();
        assert_eq!(shown.chunk().block(top), Some(block("glowstone")));
        let beside = top.offset(1, 0, 0);
        assert_eq!((shown.block_light(beside), shown.sky_light(beside)), (Some(14), Some(15)));
        drop(client);
        let mut client = world.lod_client(request).await.unwrap();
        catch_up(&world, &mut client).await;
        let key =
            client.tiles().find(|key: &TileKey| (key.level, key.x, key.z) == (0, 0, 0)).unwrap();
        let highest = client.tile(key, world.registry()).unwrap().unwrap().column(5, 5)[0];
        assert_eq!((highest.top, highest.block), (top.y, block("glowstone")));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_generator_and_rule_works_at_every_height() {
    let cities = |it: Builder| {
        let cities =
            Cities::new(1, OVERWORLD, CityProfile::default(), None, it.registry()).unwrap();
        it.generator(Dimension::OVERWORLD, cities)
    };
    let terrain = |kind| flat().generator(Dimension::OVERWORLD, Terrain::new(1, kind));
    for (min_y, height) in HEIGHTS {
        for builder in
            [terrain(OVERWORLD), terrain(NETHER), terrain(&Dimension::END), cities(flat())]
        {
            let builder = builder.height(Dimension::OVERWORLD, min_y, height).rules(Rule::ALL);
            let world = World::start(builder.generation(|it| it.radius = 0)).await;
            world.join("ann", OVERWORLD, Spot::surface(0.0, 0.0)).await.unwrap();
            world.ticks(5).await;
            let mut client =
                world.lod_client(LodRequest::new(OVERWORLD, ORIGIN).radius(4)).await.unwrap();
            catch_up(&world, &mut client).await;
            assert_eq!((client.figures().missing, world.statistics().panics), (0, 0));
            let chunk = world.chunk(OVERWORLD, ChunkPos::new(3, 3)).await.unwrap();
            assert_eq!((chunk.height().min_y(), chunk.height().blocks()), (min_y, height));
            world.shutdown().await.unwrap();
        }
    }
}

#[tokio::test]
async fn terrain_is_solid_down_to_a_lower_floor() {
    let builder = flat().generator(Dimension::OVERWORLD, Terrain::new(1, OVERWORLD));
    let world = World::start(builder.height(Dimension::OVERWORLD, -128, 448)).await;
    let chunk = world.chunk(OVERWORLD, ORIGIN).await.unwrap();
    assert_eq!(chunk.block(BlockPos::new(0, -128, 0)), Some(block("bedrock")));
    assert!((-128..-64).all(|y| !chunk.block(BlockPos::new(0, y, 0)).unwrap().is_air()));
}

#[tokio::test]
async fn a_height_that_minecraft_does_not_allow_is_refused() {
    for (min_y, height) in
        [(-8, 256), (0, 100), (0, 0), (-2048, 256), (2016, 32), (i32::MIN, u32::MAX - 15)]
    {
        let refused = flat().height(Dimension::NETHER, min_y, height).start().await;
        assert!(matches!(refused, Err(Error::Setup(why)) if why.contains("nether")));
    }
}
