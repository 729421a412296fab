//! Makes one batch ready to be written, for pre-generation and for a worker.

use std::sync::Arc;

use chunkloom_actors::model::light::{self, Light};
use chunkloom_actors::model::{BatchPos, raw};
use chunkloom_actors::ports::{BatchDelivery, BatchOrder, ChunkSave, ChunkSource, Fetched};

use crate::format::anvil::{SubchunkLight, encode_chunk};
use crate::{Chunk, ChunkPos, lod};

/// A batch is lit together with the chunks around it, because light crosses borders.
const LIT_WIDTH: i32 = 6;

#[derive(Default)]
pub(crate) struct MadeBatch {
    pub(crate) delivery: BatchDelivery,
    /// The chunks that the store had, and that it had damaged.
    pub(super) skipped: u64,
    pub(super) damaged: u64,
}

pub(crate) fn make_batch(source: ChunkSource<'_>, order: BatchOrder) -> Result<MadeBatch, String> {
    let ChunkSource { dimension, registry, .. } = source;
    let batch = order.batch;
    let mut made = MadeBatch::default();
    let mut chunks = Vec::new();
    let mut new = Vec::new();
    let delivery = &mut made.delivery;
    for pos in batch.chunks(order.chunks) {
        let Fetched { stored, generated, damaged, .. } = fetch(source, pos)?;
        let blocks = raw::hash_blocks(&stored.chunk, registry);
        delivery.blocks_hash = delivery.blocks_hash.wrapping_add(blocks);
        delivery.digest =
            delivery.digest.wrapping_add(raw::digest_from(&stored.chunk, blocks, registry));
        made.damaged += u64::from(damaged);
        made.skipped += u64::from(!generated);
        chunks.push(stored.chunk.clone());
        new.extend((generated && order.wants_chunks).then_some(stored));
    }
    if order.wants_tile {
        delivery.tile = lod::reduce(batch, &chunks, registry).encode(registry).bytes.into();
    }
    let own: Vec<_> = new.iter().map(|it| &it.chunk).collect();
    let around = (order.wants_light && !own.is_empty()).then(|| surroundings(source, batch, &own));
    let around = around.transpose()?;
    let light = around.as_ref().map(|around| Light::new(around, LIT_WIDTH as usize, registry));
    for stored in new {
        let pos = stored.chunk.pos();
        let corner = batch.corner().offset(-1, -1);
        let index = ((pos.z - corner.z) * LIT_WIDTH + pos.x - corner.x) as usize;
        let light = light.as_ref().map(|light| light_of(&stored.chunk, index, light));
        let encoded =
            encode_chunk(dimension, &stored, light.as_deref(), order.game_time, registry)?;
        delivery.encoded.push(encoded);
        if stored.has_residents() {
            let dimension = dimension.clone();
            let stored = Arc::new(stored);
            delivery.residents.push(ChunkSave { dimension, stored, blocks_changed: false });
        }
    }
    Ok(made)
}

/// The light of `chunk`, which has the number `index` in `area`.
fn light_of(chunk: &Chunk, index: usize, area: &Light<'_>) -> Vec<SubchunkLight> {
    let subchunk = |layer| SubchunkLight {
        block: area.block(index, layer).map(light::nibbles),
        // Darkness is written too, because Minecraft fills a missing array from the one above.
        sky: light::has_sky(chunk.height())
            .then(|| area.sky(index, layer).map_or_else(|| vec![0; 2048], light::nibbles)),
    };
    (0..raw::subchunk_count(chunk)).map(subchunk).collect()
}

/// The batch and the ring of chunks around it, row by row. Those too far from the `new` ones to
/// light them are left empty.
fn surroundings(
    source: ChunkSource<'_>,
    batch: BatchPos,
    new: &[&Chunk],
) -> Result<Vec<Chunk>, String> {
    let first = batch.corner().offset(-1, -1);
    let chunk = |pos: ChunkPos| match new.iter().min_by_key(|it| it.pos().distance(pos)) {
        Some(own) if own.pos() == pos => Ok(Chunk::clone(own)),
        Some(near) if near.pos().distance(pos) == 1 => Ok(fetch(source, pos)?.stored.chunk),
        _ => Ok(Chunk::empty(pos, source.height)),
    };
    (0..LIT_WIDTH.pow(2)).map(|at| chunk(first.offset(at % LIT_WIDTH, at / LIT_WIDTH))).collect()
}

fn fetch(source: ChunkSource<'_>, pos: ChunkPos) -> Result<Fetched, String> {
    let dimension = source.dimension;
    source.fetch(pos).map_err(|why| format!("chunk {pos} of the {dimension} failed: {why}"))
}
