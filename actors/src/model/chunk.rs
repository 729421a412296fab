//! A column of subchunks, with its biomes and block entities.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::subchunk::SubchunkStack;
use super::{
    Biome, BlockEntity, BlockPos, BlockState, ChunkPos, HeightRange, QuadMask, Registry, Subchunk,
    hash,
};

/// The blocks, biomes and block entities of one chunk. A clone is a cheap snapshot.
#[derive(Clone, Debug)]
pub struct Chunk {
    pos: ChunkPos,
    height: HeightRange,
    subchunks: SubchunkStack,
    biomes: Biomes,
    block_entities: Option<Arc<BTreeMap<BlockPos, BlockEntity>>>,
}

/// One biome for each 4x4x4 cell, in YZX order.
#[derive(Clone, Debug)]
enum Biomes {
    Columns([Biome; 16]),
    Cells(Arc<[Biome]>),
}

impl Chunk {
    /// A chunk of air and plains.
    pub fn empty(pos: ChunkPos, height: HeightRange) -> Self {
        let subchunks = SubchunkStack::of_air(height.subchunks());
        let biomes = Biomes::Columns([Biome::default(); 16]);
        Self { pos, height, subchunks, biomes, block_entities: None }
    }

    /// One through which no light passes.
    pub(crate) fn of_rock(pos: ChunkPos, height: HeightRange) -> Self {
        let mut chunk = Self::empty(pos, height);
        chunk.fill(
            pos.block(0, height.min_y(), 0),
            pos.block(15, height.max_y(), 15),
            BlockState::STONE,
        );
        chunk
    }

    /// Which chunk this is.
    #[inline]
    pub fn pos(&self) -> ChunkPos {
        self.pos
    }

    /// The heights at which it has blocks.
    #[inline]
    pub fn height(&self) -> HeightRange {
        self.height
    }

    /// The block at `pos`, or `None` outside this chunk.
    #[inline]
    pub fn block(&self, pos: BlockPos) -> Option<BlockState> {
        if pos.chunk() != self.pos {
            return None;
        }
        Some(self.subchunk(self.height.subchunk_of(pos.y))?.get(pos.cell()))
    }

    /// Sets a block and returns the one that was there. Outside this chunk it returns `None`.
    /// A change removes the block's block entity.
    #[inline]
    pub fn set_block(&mut self, pos: BlockPos, state: BlockState) -> Option<BlockState> {
        if pos.chunk() != self.pos {
            return None;
        }
        let old = self.subchunks.get_mut(self.height.subchunk_of(pos.y))?.set(pos.cell(), state);
        if let Some(entities) = &mut self.block_entities
            && old != state
            && entities.contains_key(&pos)
        {
            Arc::make_mut(entities).remove(&pos);
        }
        Some(old)
    }

    /// The highest block that is not air in the column at the world coordinates `x`, `z`.
    pub fn top_block(&self, x: i32, z: i32) -> Option<(i32, BlockState)> {
        if BlockPos::new(x, 0, z).chunk() != self.pos {
            return None;
        }
        let filled =
            (0..self.height.subchunks()).rev().filter_map(|it| Some((it, self.subchunk(it)?)));
        filled.filter(|(_, subchunk)| subchunk.palette() != [BlockState::AIR]).find_map(
            |(index, subchunk)| {
                let heights = (0..16).rev().map(|dy| self.height.floor_of(index) + dy);
                let mut blocks = heights.map(|y| (y, subchunk.get(BlockPos::new(x, y, z).cell())));
                blocks.find(|(_, state)| !state.is_air())
            },
        )
    }

    /// The biome at `pos`, or `None` outside this chunk.
    pub fn biome(&self, pos: BlockPos) -> Option<Biome> {
        let cell = self.biome_cell(pos)?;
        Some(match &self.biomes {
            Biomes::Columns(columns) => columns[cell % 16],
            Biomes::Cells(cells) => cells[cell],
        })
    }

    /// The data attached to the block at `pos`.
    pub fn block_entity(&self, pos: BlockPos) -> Option<&BlockEntity> {
        self.block_entities.as_ref()?.get(&pos)
    }

    /// Every block entity, in order of position.
    pub fn block_entities(&self) -> impl Iterator<Item = (BlockPos, &BlockEntity)> {
        self.block_entities.iter().flat_map(|map| map.iter()).map(|(pos, entity)| (*pos, entity))
    }

    /// A hash of the position and every block, biome and block entity. It is the same in every
    /// engine of one release.
    pub fn digest(&self, registry: &Registry) -> u64 {
        self.digest_from(self.hash_blocks(registry), registry)
    }

    pub(crate) fn hash_blocks(&self, registry: &Registry) -> u64 {
        let start = hash::combine(0, self.pos.bits());
        self.subchunks().iter().fold(start, |sum, part| hash::combine(sum, part.hash(registry)))
    }

    /// The digest, given the hash of the `blocks`.
    pub(crate) fn digest_from(&self, blocks: u64, registry: &Registry) -> u64 {
        let layers = match &self.biomes {
            Biomes::Columns(columns) => std::slice::from_ref(columns),
            Biomes::Cells(cells) => cells.as_chunks().0,
        };
        // A layer counts only if it differs from the one below, so both forms give one hash.
        let (mut sum, mut below) = (blocks, &[Biome::default(); 16]);
        for (index, layer) in (0..).zip(layers) {
            if std::mem::replace(&mut below, layer) != layer {
                let run = |run: &[Biome]| {
                    let name = hash::of_bytes(registry.biome_name(run[0]).as_bytes());
                    hash::combine(name, run.len() as u64)
                };
                sum = layer
                    .chunk_by(Biome::eq)
                    .map(run)
                    .fold(hash::combine(sum, index), hash::combine);
            }
        }
        self.block_entities().fold(sum, |sum, (pos, entity)| {
            let bytes = rmp_serde::to_vec(&((pos.x, pos.y, pos.z), entity));
            hash::combine(sum, hash::of_bytes(&bytes.expect("a tag is plain data")))
        })
    }

    /// Sets this chunk's part of the box from `low` to `high`, inclusive.
    pub(crate) fn fill(&mut self, low: BlockPos, high: BlockPos, state: BlockState) {
        let (first, last) = (self.pos.block(0, 0, 0), self.pos.block(15, 0, 15));
        let (xs, zs) =
            (low.x.max(first.x)..=high.x.min(last.x), low.z.max(first.z)..=high.z.min(last.z));
        let whole_layers = xs == (first.x..=last.x) && zs == (first.z..=last.z);
        for index in 0..self.height.subchunks() {
            let floor = self.height.floor_of(index);
            let ys = low.y.max(floor)..=high.y.min(floor + 15);
            if whole_layers && ys == (floor..=floor + 15) {
                self.set_subchunk(floor, Subchunk::uniform(state));
                continue;
            }
            for y in ys {
                for z in zs.clone() {
                    for x in xs.clone() {
                        self.set_block(BlockPos::new(x, y, z), state);
                    }
                }
            }
        }
    }

    /// Replaces the subchunk that holds height `y`, and removes its block entities.
    pub(crate) fn set_subchunk(&mut self, y: i32, subchunk: Subchunk) {
        let (height, index) = (self.height, self.height.subchunk_of(y));
        let Some(slot) = self.subchunks.get_mut(index) else { return };
        *slot = subchunk;
        if let Some(entities) = &mut self.block_entities {
            Arc::make_mut(entities).retain(|pos, _| height.subchunk_of(pos.y) != index);
        }
    }

    /// For a chunk that is to stay in memory: terrain takes a tenth of the room, until it is read.
    /// True if its blocks have changed since it was last packed.
    pub(crate) fn pack(&mut self) -> bool {
        self.subchunks.pack()
    }

    #[inline]
    pub(crate) fn subchunk(&self, index: usize) -> Option<&Subchunk> {
        self.subchunks.get(index)
    }

    /// From the bottom up. They stay unpacked.
    pub(crate) fn subchunks(&self) -> Vec<&Subchunk> {
        self.subchunks.all()
    }

    /// The subchunks that may have wanted blocks, by index, each with at least the cells that do.
    pub(crate) fn find(
        &self,
        is_wanted: impl Fn(BlockState) -> bool + Copy,
    ) -> impl Iterator<Item = (usize, QuadMask)> {
        let likely = self.subchunks.with_any(is_wanted);
        likely.filter_map(move |(index, subchunk)| Some((index, subchunk.find(is_wanted)?)))
    }

    pub(crate) fn set_biome_columns(&mut self, columns: [Biome; 16]) {
        self.biomes = Biomes::Columns(columns);
    }

    pub(crate) fn subchunk_biomes(&self, index: usize) -> [Biome; 64] {
        std::array::from_fn(|cell| match &self.biomes {
            Biomes::Columns(columns) => columns[cell % 16],
            Biomes::Cells(cells) => cells[index * 64 + cell],
        })
    }

    /// A list of the wrong length is ignored.
    pub(crate) fn set_biome_cells(&mut self, cells: &[Biome]) {
        let (layers, _) = cells.as_chunks::<16>();
        if cells.len() == self.height.subchunks() * 64 {
            let is_flat = layers.iter().all(|layer| *layer == layers[0]);
            self.biomes =
                if is_flat { Biomes::Columns(layers[0]) } else { Biomes::Cells(cells.into()) };
        }
    }

    pub(crate) fn set_biome(&mut self, pos: BlockPos, biome: Biome) {
        let Some(cell) = self.biome_cell(pos) else { return };
        if let Biomes::Columns(columns) = &self.biomes {
            self.biomes = Biomes::Cells(columns.repeat(self.height.subchunks() * 4).into());
        }
        if let Biomes::Cells(cells) = &mut self.biomes {
            Arc::make_mut(cells)[cell] = biome;
        }
    }

    pub(crate) fn set_block_entity(&mut self, pos: BlockPos, entity: BlockEntity) {
        if self.block(pos).is_some() && entity.fits_nbt() {
            Arc::make_mut(self.block_entities.get_or_insert_default()).insert(pos, entity);
        }
    }

    /// This chunk with only what `shown` leaves of each block entity.
    pub(crate) fn with_block_entities(&self, shown: impl Fn(&BlockEntity) -> BlockEntity) -> Self {
        let all = self.block_entities().map(|(pos, entity)| (pos, shown(entity)));
        let block_entities = self.block_entities.is_some().then(|| Arc::new(all.collect()));
        Self { block_entities, ..self.clone() }
    }

    /// About how much memory this takes.
    pub(crate) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.subchunks.heap_bytes()
    }

    fn biome_cell(&self, pos: BlockPos) -> Option<usize> {
        let corner = self.pos.block(0, self.height.min_y(), 0);
        (pos.chunk() == self.pos && self.height.contains(pos.y)).then(|| {
            let (x, y, z) = (pos.x - corner.x, pos.y - corner.y, pos.z - corner.z);
            (y / 4 * 16 + z / 4 * 4 + x / 4) as usize
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Dimension;

    fn chunk() -> Chunk {
        Chunk::empty(ChunkPos::new(-1, 2), Dimension::OVERWORLD.height())
    }

    #[test]
    fn a_chunk_holds_only_its_own_blocks() {
        let (mut chunk, stone) = (chunk(), BlockState::vanilla("stone").unwrap());
        chunk.fill(BlockPos::new(-99, -99, -99), BlockPos::new(99, 3, 99), stone);
        assert_eq!(chunk.top_block(-16, 47), Some((3, stone)));
        assert_eq!(chunk.block(BlockPos::new(-1, -64, 32)), Some(stone));
        for outside in [(0, 0, 32), (-1, -65, 32), (-1, 320, 32), (-1, i32::MIN, 32)] {
            assert_eq!(
                chunk.set_block(BlockPos::new(outside.0, outside.1, outside.2), stone),
                None
            );
        }
    }

    #[test]
    fn biomes_vary_by_cell() {
        let (mut chunk, desert) = (chunk(), Biome::vanilla("desert").unwrap());
        chunk.set_biome(BlockPos::new(-3, -61, 37), desert);
        assert_eq!(chunk.biome(BlockPos::new(-4, -64, 39)), Some(desert));
        assert_eq!(chunk.biome(BlockPos::new(-4, -60, 39)), Some(Biome::default()));
    }

    #[test]
    fn a_block_entity_goes_with_its_block() {
        let (mut chunk, pos) = (chunk(), BlockPos::new(-3, 5, 37));
        chunk.set_block(pos, BlockState::vanilla("chest").unwrap());
        chunk.set_block_entity(pos, BlockEntity::new("minecraft:chest"));
        assert_eq!(chunk.block_entities().count(), 1);
        chunk.set_block(pos, BlockState::AIR);
        assert_eq!(chunk.block_entity(pos), None);
    }

    #[test]
    fn the_digest_sees_blocks_and_not_history() {
        let (mut chunk, registry, pos) = (chunk(), Registry::default(), BlockPos::new(-3, 5, 37));
        let before = chunk.digest(&registry);
        chunk.set_block(pos, BlockState::vanilla("stone").unwrap());
        assert_ne!(chunk.digest(&registry), before);
        chunk.set_block(pos, BlockState::AIR);
        assert_eq!(chunk.digest(&registry), before);
    }

    #[test]
    fn the_digest_sees_biomes_and_not_their_form() {
        let (mut chunk, registry, pos) = (chunk(), Registry::default(), BlockPos::new(-3, 5, 37));
        let desert = Biome::vanilla("desert").unwrap();
        chunk.set_biome_columns([desert; 16]);
        let before = chunk.digest(&registry);
        assert_ne!(before, self::chunk().digest(&registry));
        chunk.set_biome(pos, Biome::default());
        assert_ne!(chunk.digest(&registry), before);
        chunk.set_biome(pos, desert);
        assert_eq!(chunk.digest(&registry), before);
    }
}
