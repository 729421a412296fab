//! Chunks and block states in the shapes that file formats need. None of this reaches users,
//! which is why these are functions and not methods.

use super::{
    Biome, BlockEntity, BlockError, BlockPos, BlockState, Chunk, Dimension, HeightRange, QuadMask,
    Registry, Subchunk,
};

/// The subchunks from the bottom up. They stay unpacked in this copy of the chunk.
pub fn subchunks(chunk: &Chunk) -> Vec<&Subchunk> {
    chunk.subchunks()
}

/// The subchunk at `index`, which must be one of the chunk's.
#[inline]
pub fn subchunk(chunk: &Chunk, index: usize) -> &Subchunk {
    chunk.subchunk(index).expect("the index is within the chunk's height")
}

/// How many subchunks it has.
#[inline]
pub fn subchunk_count(chunk: &Chunk) -> usize {
    chunk.height().subchunks()
}

/// At least the cells of `subchunk` whose blocks are wanted.
#[inline]
pub fn likely_cells(
    subchunk: &Subchunk,
    is_wanted: impl Fn(BlockState) -> bool,
) -> impl Iterator<Item = usize> {
    subchunk.find(is_wanted).into_iter().flat_map(QuadMask::cells)
}

/// Replaces the subchunk that holds height `y`.
pub fn set_subchunk(chunk: &mut Chunk, y: i32, subchunk: Subchunk) {
    chunk.set_subchunk(y, subchunk);
}

/// The 64 biomes of the subchunk at `index`, in YZX order.
pub fn biomes(chunk: &Chunk, index: usize) -> [Biome; 64] {
    chunk.subchunk_biomes(index)
}

/// Sets every biome: 64 for each subchunk, from the bottom up.
pub fn set_biomes(chunk: &mut Chunk, cells: &[Biome]) {
    chunk.set_biome_cells(cells);
}

/// Attaches data to the block at `pos`.
pub fn set_block_entity(chunk: &mut Chunk, pos: BlockPos, entity: BlockEntity) {
    chunk.set_block_entity(pos, entity);
}

/// As [`Registry::block`], but what another version of Minecraft wrote is kept as it is.
///
/// # Errors
/// If the text is malformed.
pub fn stored_block(registry: &Registry, text: &str) -> Result<BlockState, BlockError> {
    registry.stored_block(text)
}

/// A hash of the position and the blocks alone.
pub fn hash_blocks(chunk: &Chunk, registry: &Registry) -> u64 {
    chunk.hash_blocks(registry)
}

/// [`Chunk::digest`], for a caller who has the result of [`hash_blocks`].
pub fn digest_from(chunk: &Chunk, blocks: u64, registry: &Registry) -> u64 {
    chunk.digest_from(blocks, registry)
}

/// A height for `dimension`: so many `blocks` from `min_y` up.
///
/// # Errors
/// If Minecraft does not allow it.
pub fn height(dimension: &Dimension, min_y: i32, blocks: u32) -> Result<HeightRange, String> {
    dimension.other_height(min_y, blocks)
}

/// Whether the dimension that has this height has a sky. Only the nether and the end have none.
pub fn has_sky(height: HeightRange) -> bool {
    height.has_sky
}
