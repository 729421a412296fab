//! Safe places to appear.

use std::collections::BTreeMap;

use tokio::sync::Mutex;

use super::tables::{BlockTraits, VANILLA_STATES};
use crate::{BlockPos, BlockState, Chunk, ChunkPos, Dimension, Engine, Error, Position, Registry};

/// Each ring of chunks that is searched is this many chunks out, and has 16 of them at most.
const RINGS: [i32; 14] = [0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
/// The ends of the names of blocks that nobody should find themselves on, or in.
const UNSAFE: [&str; 11] = [
    "_leaves",
    "_log",
    "mushroom_block",
    "ice",
    "magma_block",
    "fire",
    "cactus",
    "powder_snow",
    "berry_bush",
    "cobweb",
    "portal",
];

pub(super) struct Spawns {
    center: BlockPos,
    /// The last place found in each dimension. It is checked again for each player, since it may
    /// have been dug out or built over.
    found: Mutex<BTreeMap<Dimension, BlockPos>>,
}

impl Spawns {
    pub(super) fn new((x, z): (i32, i32)) -> Self {
        Self { center: BlockPos::new(x, 0, z), found: Mutex::default() }
    }

    /// Where the compass points.
    pub(super) fn center(&self) -> BlockPos {
        self.center
    }

    pub(super) async fn find(
        &self,
        engine: &Engine,
        dimension: &Dimension,
    ) -> Result<Position, Error> {
        let known = self.found.lock().await.get(dimension).copied();
        if let Some(known) = known {
            let chunk = engine.chunk(dimension, known.chunk()).await?;
            return match nearest_ground(&chunk, known, engine.registry()) {
                Some(pos) => Ok(pos.foot()),
                None if is_open(&chunk, known, engine.registry()) => Ok(known.foot()),
                None => self.search_again(engine, dimension, Some(known)).await,
            };
        }
        self.search_again(engine, dimension, None).await
    }

    /// Of those who come at once, one searches.
    async fn search_again(
        &self,
        engine: &Engine,
        dimension: &Dimension,
        spoiled: Option<BlockPos>,
    ) -> Result<Position, Error> {
        let mut found = self.found.lock().await;
        if let Some(pos) = found.get(dimension).filter(|pos| Some(**pos) != spoiled) {
            return Ok(pos.foot());
        }
        let center =
            if *dimension == Dimension::OVERWORLD { self.center } else { BlockPos::new(0, 0, 0) };
        let pos = search(engine, dimension, center).await?;
        found.insert(dimension.clone(), pos);
        Ok(pos.foot())
    }
}

/// With no ground anywhere near, it gives the air above the centre.
async fn search(
    engine: &Engine,
    dimension: &Dimension,
    center: BlockPos,
) -> Result<BlockPos, Error> {
    for radius in RINGS {
        let steps = ChunkPos::new(-2, -2).up_to(ChunkPos::new(2, 2));
        let rim = steps.filter(|step| step.distance(ChunkPos::new(0, 0)) == 2);
        let mut ring: Vec<_> = rim.map(|it| (it.x * radius / 2, it.z * radius / 2)).collect();
        ring.sort_unstable_by_key(|(x, z)| (x * x + z * z, *x, *z));
        ring.dedup();
        let ring = ring.into_iter().map(|(x, z)| center.chunk().offset(x, z));
        for pos in ring
            .filter(|pos| pos.block(15, 0, 15).is_in_bounds() && pos.block(0, 0, 0).is_in_bounds())
        {
            let chunk = engine.chunk(dimension, pos).await?;
            // The roof of a tower is no place to begin.
            if let Some(ground) = nearest_ground(&chunk, center, engine.registry())
                && engine.site(dimension, pos)?.building.is_none()
            {
                return Ok(ground);
            }
        }
    }
    let chunk = engine.chunk(dimension, center.chunk()).await?;
    let middle = chunk.height().min_y().midpoint(chunk.height().max_y());
    Ok(BlockPos { y: chunk.top_block(center.x, center.z).map_or(middle, |(y, _)| y + 1), ..center })
}

fn nearest_ground(chunk: &Chunk, near: BlockPos, registry: &Registry) -> Option<BlockPos> {
    let mut columns: Vec<_> = (0..256).map(|it| chunk.pos().block(it % 16, 0, it / 16)).collect();
    columns.sort_by_key(|it| i64::from(it.x - near.x).pow(2) + i64::from(it.z - near.z).pow(2));
    columns.into_iter().find_map(|column| ground(chunk, column, registry))
}

/// The place to stand in a column: under the open sky, or on any floor below a roof of bedrock.
fn ground(chunk: &Chunk, column: BlockPos, registry: &Registry) -> Option<BlockPos> {
    let (top, roof) = chunk.top_block(column.x, column.z)?;
    let is_roofed =
        &*registry.name(roof) == "minecraft:bedrock" && top > chunk.height().min_y() + 32;
    let blocks = (chunk.height().min_y()..=top).rev().map(|y| BlockPos { y, ..column });
    let mut obstacles = blocks.filter_map(|pos| Some((pos, chunk.block(pos)?)));
    let can_stand = |(pos, state): &(BlockPos, BlockState)| {
        let is_cube = matches!(registry.collision_boxes(*state), [only] if only.max.y == 1.0 && only.min.x == 0.0);
        is_cube && is_harmless(*state, registry) && is_open(chunk, pos.offset(0, 1, 0), registry)
    };
    let floor = match is_roofed {
        // The gaps among the roof's own bedrock lead nowhere.
        true => obstacles.skip(8).find(can_stand),
        false => obstacles.find(|(_, state)| !is_passable(*state, registry)).filter(can_stand),
    };
    Some(floor?.0.offset(0, 1, 0))
}

fn is_open(chunk: &Chunk, feet: BlockPos, registry: &Registry) -> bool {
    let mut body = [feet, feet.offset(0, 1, 0)].into_iter().filter_map(|pos| chunk.block(pos));
    body.all(|state| is_passable(state, registry))
}

fn is_passable(state: BlockState, registry: &Registry) -> bool {
    state.is_air() || registry.collision_boxes(state).is_empty() && is_harmless(state, registry)
}

fn is_harmless(state: BlockState, registry: &Registry) -> bool {
    let name = registry.name(state);
    let is_fluid = state.id() < VANILLA_STATES && BlockTraits::of(state.id()).is_fluid;
    !is_fluid && !UNSAFE.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn every_dimension_has_firm_ground_and_the_nethers_is_under_its_roof() {
        for seed in 0..6 {
            let engine = Engine::builder().seed(seed).start().await.unwrap();
            for dimension in engine.dimensions() {
                let feet = Spawns::new((0, 0)).find(&engine, &dimension).await.unwrap().block();
                let chunk = engine.chunk(&dimension, feet.chunk()).await.unwrap();
                let is_solid =
                    |dy| engine.registry().is_solid(chunk.block(feet.offset(0, dy, 0)).unwrap());
                assert_eq!([-1, 0, 1].map(is_solid), [true, false, false], "{seed} {dimension}");
                let (top, _) = chunk.top_block(feet.x, feet.z).unwrap();
                assert_eq!(top > feet.y + 2, dimension == Dimension::NETHER, "{seed} {dimension}");
            }
        }
    }
}
