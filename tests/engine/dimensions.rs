//! Dimensions that are added and removed while the engine runs.

use chunkloom::{
    BlockState, Builder, ChunkPos, Dimension, Error, Event, Flat, LodRequest, Presence, TaskError,
    TaskHandle,
};
use futures_util::FutureExt;

use crate::support::*;

fn game() -> Builder {
    flat().dimension_template("cave", |_| Flat)
}

fn cave(name: impl std::fmt::Display) -> Dimension {
    format!("cave:{name}").parse().unwrap()
}

impl World {
    async fn add(&self, dimension: &Dimension) -> Result<(), Error> {
        let dimension = dimension.clone();
        self.outcome(self.global().run(move |it| it.add_dimension(&dimension)).unwrap())
            .await
            .unwrap()
    }

    async fn begin_removal(&self, dimension: &Dimension) -> Result<TaskHandle<()>, Error> {
        let dimension = dimension.clone();
        self.outcome(self.global().run(move |it| it.remove_dimension(&dimension)).unwrap())
            .await
            .unwrap()
    }

    async fn remove(&self, dimension: &Dimension) {
        self.outcome(self.begin_removal(dimension).await.unwrap()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_removed_dimension_gives_up_its_players_and_leaves_nothing_to_its_namesake() {
    for (clock, has_folder) in CLOCKS.into_iter().flat_map(|clock| [(clock, false), (clock, true)])
    {
        let (folder, one) = (tempfile::tempdir().unwrap(), cave(1));
        let builder = if has_folder { game().world_folder(folder.path()) } else { game() };
        let world = World::start(builder.clock(clock)).await;
        let (mut events, ann) = (world.subscribe(), world.player("ann", HOME).await);
        let id = world.spawn(CRATE, HOME).await;
        world.add(&one).await.unwrap();
        for traveller in [id, ann.id()] {
            world
                .outcome(world.on_entity(traveller).teleport(&one, HOME.foot()).unwrap())
                .await
                .unwrap();
        }
        world.outcome(world.set_block(&one, HOME, block("stone")).unwrap()).await.unwrap();
        let (_hold, timer) =
            (world.hold(&one, AWAY.chunk(), 1), world.at(&one, AWAY).after(9999, |_| ()));
        world.save().await.unwrap();
        assert_eq!(folder.path().join("dimensions/cave/1").exists(), has_folder);

        world.remove(&one).await;
        assert_eq!(timer.unwrap().await, Err(TaskError::DimensionRemoved));
        assert_eq!(world.place_of(ann.id()).await, (OVERWORLD.clone(), HOME.foot()));
        assert_eq!((world.presence(id), world.dimensions().len()), (Presence::Gone, 3));
        assert_eq!(world.block(&one, HOME).await, Err(Error::UnknownDimension(one.clone())));
        assert!(!folder.path().join("dimensions/cave/1").exists());

        world.add(&one).await.unwrap();
        assert_eq!(world.block(&one, HOME).await, Ok(BlockState::AIR));
        let count = world.at(&one, HOME).run(|it| it.entities_near(HOME.foot(), 9.0).count());
        assert_eq!(world.outcome(count.unwrap()).await, Ok(0));
        let news = drain(&mut events).into_iter().filter_map(|event| match event {
            Event::DimensionAdded { .. } => Some('+'),
            Event::DimensionRemoved { .. } => Some('-'),
            _ => None,
        });
        assert_eq!(news.collect::<String>(), "+-+");
        world.shutdown().await.unwrap();
    }
}

#[tokio::test]
async fn a_dimension_outlasts_a_restart_and_so_does_its_removal() {
    let folder = tempfile::tempdir().unwrap();
    let open = async |builder: Builder| {
        World::start(builder.world_folder(folder.path()).world(|it| it.unload_delay_ticks = 50))
            .await
    };
    let world = open(game()).await;
    for dimension in [cave("stays"), cave("goes")] {
        world.add(&dimension).await.unwrap();
        world.outcome(world.set_block(&dimension, HOME, block("stone")).unwrap()).await.unwrap();
    }
    let removal = world.begin_removal(&cave("goes")).await.unwrap();
    world.ticks(2).await;
    assert_eq!(world.add(&cave("goes")).await, Err(Error::DimensionExists(cave("goes"))));
    world.shutdown().await.unwrap();
    assert_eq!(removal.await, Err(TaskError::ShutDown));

    let without_template = open(flat()).await;
    without_template.global().run(|it| it.data_mut().insert(Count(1))).unwrap();
    assert_eq!(without_template.dimensions().len(), 3);
    without_template.shutdown().await.unwrap();

    let world = open(game()).await;
    assert_eq!(world.dimensions()[3..], [cave("stays")]);
    assert_eq!(world.block(&cave("stays"), HOME).await, Ok(block("stone")));
    world.ticks(1).await;
    assert!(!folder.path().join("dimensions/cave/goes").exists());
}

#[tokio::test]
async fn what_cannot_be_added_or_removed_is_named() {
    let world =
        World::start(game().dimension_template("bad", |_| -> Flat { panic!("on purpose") })).await;
    let [moon, bad] = ["sky:moon", "bad:1"].map(|name| name.parse::<Dimension>().unwrap());
    assert_eq!(world.add(&moon).await, Err(Error::NoTemplate(moon.clone())));
    assert_eq!(world.add(NETHER).await, Err(Error::DimensionExists(NETHER.clone())));
    assert!(world.add(&bad).await.unwrap_err().to_string().contains("on purpose"));
    assert_eq!(world.begin_removal(NETHER).await.unwrap_err(), Error::NoTemplate(NETHER.clone()));
    assert_eq!(world.begin_removal(&moon).await.unwrap_err(), Error::UnknownDimension(moon));
    world.add(&cave(2)).await.unwrap();
    let twice = world.global().run(|it| [(); 2].map(|()| it.remove_dimension(&cave(2)).is_ok()));
    assert_eq!(world.outcome(twice.unwrap()).await, Ok([true, false]));
    let fails = world.global().run(|it| assert!(it.add_dimension(&cave(1)).is_err())).unwrap();
    assert!(world.outcome(fails).await.is_err());
    assert_eq!(world.dimensions().len(), 3);
    for namespace in ["", "minecraft", "Cave", "a:b", "..", "cave"] {
        assert!(
            game().dimension_template(namespace, |_| Flat).start().await.is_err(),
            "{namespace}"
        );
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_client_of_distant_terrain_outlasts_its_dimension() {
    let world = World::start(game().generation(|it| it.radius = 64)).await;
    for round in 0..3 {
        world.add(&cave(1)).await.unwrap();
        let request = LodRequest::new(&cave(1), ChunkPos::new(0, 0)).radius(8 << round);
        let mut client = world.lod_client(request).await.unwrap();
        while client.tiles().next().is_none() {
            guarded(client.next()).await.unwrap();
        }
        world.remove(&cave(1)).await;
        let mut settled = std::pin::pin!(guarded(world.horizon_settled()).fuse());
        while tokio::select! { _ = &mut settled => false, _ = client.next() => true } {}
    }
    let counts = world.shutdown().await.unwrap().statistics;
    assert_eq!((counts.background_failed, counts.background_remaining), (0, 0));
}
