//! What a call can sense: light, rays, collisions, and what others hold.

use chunkloom::{
    BlockPos, BoundingBox, ChunkSystem, Context, Entity, EntityKind, EntitySystem, Error, Event,
    Face, LightLevel, Position, Vector,
};

use crate::support::*;

fn above(pos: BlockPos, dy: f64) -> Position {
    pos.foot() + Vector::new(0.0, dy, 0.0)
}

#[tokio::test]
async fn light_follows_edits_in_the_next_chunk_and_needs_the_neighbours() {
    let world = World::start(flat()).await;
    let (_hold, edge) = (world.keep(HOME, 1), HOME.offset(7, 0, 0));
    let light = async |pos| world.run_at(HOME, move |context| context.light(pos)).await;
    assert_eq!(light(edge).await, Some(LightLevel { sky: 15, block: 0 }));
    world.put(edge.offset(3, 0, 0), "torch");
    world.put(edge.offset(0, 1, 0), "stone");
    assert_eq!(light(edge).await, Some(LightLevel { sky: 14, block: 11 }));
    world.put(edge.offset(3, 0, 0), "air");
    assert_eq!(light(edge).await, Some(LightLevel { sky: 14, block: 0 }));
    assert_eq!(light(edge.offset(0, -9, 0)).await, Some(LightLevel::default()));
    assert_eq!(light(edge.offset(0, 9999, 0)).await, Some(LightLevel { sky: 15, block: 0 }));
    assert_eq!(light(edge.offset(1, 0, 0)).await, None);
}

#[tokio::test]
async fn a_ray_meets_the_shapes_of_blocks() {
    let world = World::start(flat()).await;
    let _hold = world.keep(HOME, 1);
    for (east, text) in [(1, "short_grass"), (2, "oak_slab"), (4, "stone")] {
        world.put(HOME.offset(east, 0, 0), text);
    }
    let ray = async |from, to| {
        let hit = world.run_at(HOME, move |context| context.raycast(from, to)).await;
        hit.map(|hit| hit.map(|it| (it.pos.x - HOME.x, it.face, it.point)))
    };
    let east = async |dy, blocks| ray(above(HOME, dy), above(HOME.offset(blocks, 0, 0), dy)).await;
    assert_eq!(east(0.25, 8).await, Ok(Some((2, Face::West, Position::new(138.0, 64.25, 136.5)))));
    assert_eq!(east(0.75, 8).await, Ok(Some((4, Face::West, Position::new(140.0, 64.75, 136.5)))));
    assert_eq!(east(0.75, 3).await, Ok(None));
    assert_eq!(east(0.0, -8).await, Ok(None), "a ray along the ground grazes it");
    assert_eq!(east(1.5, 99).await, Err(Error::OutOfReach));
    assert_eq!(east(f64::NAN, 1).await, Err(Error::OutOfBounds));
    let (_, face, point) = ray(above(HOME, 2e7), above(HOME, -2e7)).await.unwrap().unwrap();
    assert!(face == Face::Up && (point - HOME.foot()).length() < 1e-6, "{point:?}");
    assert_eq!(ray(above(HOME, 999.0), above(HOME, 2e7)).await, Ok(None));
    assert_eq!(ray(above(HOME, 1.0), above(HOME, 1.0)).await, Ok(None));
}

#[tokio::test]
async fn a_body_slides_along_blocks_and_a_fence_is_too_high_to_jump() {
    let world = World::start(flat()).await;
    let _hold = world.keep(HOME, 1);
    world.put(HOME.offset(2, 0, 0), "oak_fence");
    let slide = async |dy, way| {
        let body = BoundingBox::standing(above(HOME, dy), 0.5, 1.8);
        world.run_at(HOME, move |context| context.slide(body, way)).await
    };
    assert_eq!(slide(0.5, Vector::new(5.0, -3.0, 1.0)).await, Vector::new(1.625, -0.5, 1.0));
    assert_eq!(slide(1.25, Vector::new(5.0, 0.0, 0.0)).await.x, 1.625);
    assert_eq!(slide(1.5, Vector::new(5.0, 0.0, 0.0)).await.x, 5.0);
    for way in [Vector::new(99.0, 0.0, 0.0), Vector::new(f64::NAN, 1.0, 0.0)] {
        assert_eq!(slide(0.0, way).await, Vector::ZERO);
    }
}

/// Each adds the counts of its peers to its own.
struct Summing(bool);

impl EntitySystem for Summing {
    fn name(&self) -> &str {
        "summing"
    }

    fn kind(&self) -> EntityKind {
        CRATE
    }

    fn reads_peers(&self) -> bool {
        self.0
    }

    fn tick(&self, entity: &mut Entity, context: &mut Context<'_>) {
        let near = context.entities_near(entity.position(), 9.0);
        let sum: u32 =
            near.filter_map(|it| context.entity_data::<Count>(it.id)).map(|it| it.0).sum();
        entity.data_mut().get_or_default::<Count>().0 += sum.max(1);
    }
}

impl ChunkSystem for Summing {
    fn name(&self) -> &str {
        "summing"
    }

    fn reads_peers(&self) -> bool {
        self.0
    }

    fn tick(&self, context: &mut Context<'_>) {
        let beside =
            [-1, 1, 2].map(|x| context.chunk_data_at::<Count>(context.chunk().offset(x, 0)));
        let sum: u32 = beside.iter().flatten().map(|it| it.0).sum();
        context.update_chunk_data(move |count: &mut Count| count.0 += sum.max(1));
    }
}

#[tokio::test]
async fn data_of_others_is_read_as_the_phase_began() {
    let world = World::start(flat().entity_system(Summing(true)).chunk_system(Summing(true))).await;
    let crates = [world.spawn(CRATE, HOME).await, world.spawn(CRATE, HOME).await];
    let _hold = world.keep(HOME, 1);
    world.ticks(3).await;
    let counts = world.run_at(HOME, move |context| {
        let chunks = [-1, 0, 1]
            .map(|x| context.chunk_data_at::<Count>(context.chunk().offset(x, 0)).unwrap().0);
        (crates.map(|id| context.entity_data::<Count>(id).unwrap().0), chunks)
    });
    assert_eq!(counts.await, ([4, 4], [5, 7, 5]));
}

#[tokio::test]
async fn a_system_that_reads_its_peers_without_saying_so_is_told() {
    let world =
        World::start(flat().entity_system(Summing(false)).chunk_system(Summing(false))).await;
    let (mut events, ann) = (world.subscribe(), world.player("ann", HOME).await);
    let id = ann.id();
    assert_eq!(
        world.run_at(HOME, move |it| it.entity_name(id).cloned()).await.as_deref(),
        Some("ann")
    );
    let mut complaints = || {
        let is_complaint = |it: &Event| matches!(it, Event::CallPanicked { reason, .. } if reason.contains("reads_peers"));
        drain(&mut events).into_iter().filter(is_complaint).count()
    };
    world.spawn(CRATE, HOME).await;
    world.spawn(CRATE, HOME).await;
    complaints();
    world.ticks(1).await;
    assert_eq!(complaints(), 9 + 2);
}
