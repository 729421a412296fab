//! What owners and workers say to each other, as MessagePack with field names.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use chunkloom_actors::model::hash;
use chunkloom_actors::ports::{
    BatchDelivery, BatchOrder, ChunkSave, EncodedChunk, StoredChunk, StoredEntity,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::format::anvil::{Decoded, compression, decode, verify_chunk};
use crate::format::msgpack::parse;
use crate::{Chunk, ChunkPos, Dimension, HeightRange, Registry, Tile, TileKey};

/// [`Call`] and [`Status`] must stay readable in every protocol, so that a refusal gets through.
pub(super) const PROTOCOL: u32 = 1;
pub(super) const CALLS: &str = "chunkloom.calls";
pub(super) const QUEUE_GROUP: &str = "workers";
pub(super) const CALL_PERIOD: Duration = Duration::from_millis(500);
pub(super) const MAX_WINDOW: usize = 4096;
/// Of a batch, and of a job's specification with its assets.
pub(super) const MAX_REPLY_BYTES: usize = 32 << 20;
pub(super) const MAX_SPECIFICATION_BYTES: usize = 256 << 20;

pub(super) type JobId = u64;
pub(super) type WorkerId = u64;
pub(super) type OrderId = u64;

/// A number that no other process will choose.
pub(super) fn unique() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

pub(super) fn orders_subject(job: JobId) -> String {
    format!("chunkloom.orders.{job:016x}")
}

/// `topic` is `status`, `specification`, or an order's number.
pub(super) fn owner_subject(job: JobId, topic: impl std::fmt::Display) -> String {
    format!("chunkloom.owner.{job:016x}.{topic}")
}

/// From an owner to all workers, twice a second.
#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub(super) protocol: u32,
    pub(super) job: JobId,
    pub(super) is_over: bool,
    /// These are to leave the job, for as long as they are listed.
    pub(super) dismissed: Vec<WorkerId>,
}

/// A worker's answer to each call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Status {
    pub(super) worker: WorkerId,
    pub(super) name: String,
    pub(super) stage: WorkerStage,
    /// The orders that it has in hand.
    pub(super) held: Vec<OrderId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum WorkerStage {
    Preparing,
    /// With how many orders it takes at once.
    Ready(usize),
    Refused(String),
    Leaving,
}

/// A part of a message that may be past the broker's limit.
#[derive(Serialize, Deserialize)]
pub(super) struct Fragment<'a> {
    pub(super) from: u64,
    pub(super) offset: usize,
    pub(super) total: usize,
    #[serde(with = "serde_bytes")]
    pub(super) bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    pub(super) fn of(from: u64, whole: &'a [u8], offset: usize, most_bytes: usize) -> Self {
        let rest = whole.get(offset..).unwrap_or_default();
        Self { from, offset, total: whole.len(), bytes: &rest[..rest.len().min(most_bytes)] }
    }
}

/// A batch, or why the worker could not make it.
pub(super) type Reply = Result<EncodedBatch, String>;

#[derive(Serialize, Deserialize)]
pub(super) struct EncodedBatch {
    /// In the order of the mask's bits.
    chunks: Vec<Checksummed>,
    entities: Vec<StoredEntity>,
    tile: Checksummed,
    #[serde(rename = "digest")]
    blocks_hash: u64,
    /// A worker of release 0.1.0 sends none.
    #[serde(default)]
    full_digest: Option<u64>,
}

/// Bytes, and their hash.
#[derive(Serialize, Deserialize)]
struct Checksummed(ByteBuf, u64);

impl Checksummed {
    fn new(bytes: Vec<u8>) -> Self {
        let hash = hash::of_bytes(&bytes);
        Self(bytes.into(), hash)
    }

    fn open(self) -> Result<Vec<u8>, String> {
        let is_whole = hash::of_bytes(&self.0) == self.1;
        is_whole.then(|| self.0.into_vec()).ok_or_else(|| "its hash is wrong".to_owned())
    }
}

impl EncodedBatch {
    pub(super) fn new(delivery: BatchDelivery) -> Self {
        let BatchDelivery { encoded, residents, tile, digest, blocks_hash } = delivery;
        Self {
            chunks: encoded.into_iter().map(|chunk| Checksummed::new(chunk.bytes)).collect(),
            entities: residents.iter().flat_map(|it| it.stored.entities.clone()).collect(),
            tile: Checksummed::new(tile.to_vec()),
            blocks_hash,
            full_digest: Some(digest),
        }
    }

    /// Checks that `reply`, which may come from anyone, is what `order` asked for.
    pub(super) fn unpack(
        reply: &[u8],
        order: BatchOrder,
        (dimension, height): (&Dimension, HeightRange),
        registry: &Registry,
    ) -> Result<BatchDelivery, String> {
        let invalid = |why: String| format!("its reply is not valid: {why}");
        let encoded_batch = parse::<Reply>(reply).map_err(invalid)??;
        encoded_batch.check(order, (dimension, height), registry).map_err(invalid)
    }

    fn check(
        mut self,
        order: BatchOrder,
        (dimension, height): (&Dimension, HeightRange),
        registry: &Registry,
    ) -> Result<BatchDelivery, String> {
        let places: Vec<ChunkPos> =
            order.batch.chunks(if order.wants_chunks { order.chunks } else { 0 }).collect();
        if places.len() != self.chunks.len() {
            return Err(format!("it has {} chunks, not {}", self.chunks.len(), places.len()));
        }
        let tile = self.tile.open().map_err(|why| format!("the tile: {why}"))?;
        let key = TileKey { level: 0, x: order.batch.x, z: order.batch.z };
        if order.wants_tile && !Tile::decode(&tile, key, registry)?.is_exact() {
            return Err("its tile is not made from chunks".to_owned());
        }
        let digest = self.full_digest.unwrap_or_default();
        let mut delivery = BatchDelivery { tile: tile.into(), digest, ..BatchDelivery::default() };
        for (pos, sealed) in places.into_iter().zip(self.chunks) {
            let verified = |bytes: Vec<u8>| verify_chunk(&bytes, pos, height).map(|()| bytes);
            let bytes =
                sealed.open().and_then(verified).map_err(|why| format!("chunk {pos}: {why}"))?;
            if self.full_digest.is_none() {
                let digest = digest_of(&bytes, pos, height, registry);
                let digest = digest.map_err(|why| format!("chunk {pos}: {why}"))?;
                delivery.digest = delivery.digest.wrapping_add(digest);
            }
            delivery.encoded.push(EncodedChunk { dimension: dimension.clone(), pos, bytes });
            let is_here =
                |it: &mut StoredEntity| it.position.is_in_bounds() && it.position.chunk() == pos;
            let entities: Vec<_> = self.entities.extract_if(.., is_here).collect();
            if !entities.is_empty() {
                let empty = StoredChunk::new(Chunk::empty(pos, height));
                let dimension = dimension.clone();
                let stored = Arc::new(StoredChunk { entities, ..empty });
                delivery.residents.push(ChunkSave { dimension, stored, blocks_changed: false });
            }
        }
        let has_strays = !self.entities.is_empty();
        if has_strays { Err("an entity is outside its chunks".to_owned()) } else { Ok(delivery) }
    }
}

fn digest_of(
    packed: &[u8],
    pos: ChunkPos,
    height: HeightRange,
    registry: &Registry,
) -> Result<u64, String> {
    compression::with_inflated(packed, |nbt| match decode(nbt, pos, height, registry, &|_| true)? {
        Decoded::Finished(stored) => Ok(stored.chunk.digest(registry)),
        _ => Err("it is not a whole chunk".to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use chunkloom_actors::model::BatchPos;

    use super::*;
    use crate::Engine;
    use crate::engine::make_batch;
    use crate::store::MemoryStore;

    const ORDER: BatchOrder = BatchOrder {
        batch: BatchPos::new(-2, 3),
        chunks: u16::MAX,
        game_time: 0,
        wants_chunks: true,
        wants_light: true,
        wants_tile: true,
    };

    fn encoded_batch() -> EncodedBatch {
        let parts = Engine::builder().parts().unwrap();
        let store = MemoryStore::default();
        let source = parts.source(&store, &Dimension::OVERWORLD).unwrap();
        EncodedBatch::new(make_batch(source, ORDER).unwrap().delivery)
    }

    fn unpack(encoded_batch: EncodedBatch, dimension: &Dimension) -> Result<BatchDelivery, String> {
        let reply = rmp_serde::to_vec_named(&Reply::Ok(encoded_batch)).unwrap();
        EncodedBatch::unpack(&reply, ORDER, (dimension, dimension.height()), &Registry::default())
    }

    #[test]
    fn the_owner_works_out_the_digest_that_an_older_worker_leaves_out() {
        let digest = |batch| unpack(batch, &Dimension::OVERWORLD).unwrap().digest;
        let older = EncodedBatch { full_digest: None, ..encoded_batch() };
        assert_ne!(Some(older.blocks_hash), encoded_batch().full_digest);
        assert_eq!(digest(older), digest(encoded_batch()));
    }

    #[test]
    fn only_the_batch_that_was_ordered_is_accepted() {
        assert_eq!(unpack(encoded_batch(), &Dimension::OVERWORLD).unwrap().encoded.len(), 16);
        assert!(unpack(encoded_batch(), &Dimension::NETHER).is_err());
        let damages: [(fn(&mut EncodedBatch), _); _] = [
            (|it| drop(it.chunks.pop()), "15 chunks"),
            (|it| it.chunks.swap(0, 1), "`xPos` is wrong"),
            (|it| it.chunks[3].0[40] ^= 1, "hash"),
            (|it| it.chunks[3] = Checksummed::new(it.chunks[3].0[..500].to_vec()), "inflate"),
            (|it| it.tile = Checksummed::new(vec![1, 2]), "tile"),
        ];
        for (damage, why) in damages {
            let mut encoded_batch = encoded_batch();
            damage(&mut encoded_batch);
            let refusal = unpack(encoded_batch, &Dimension::OVERWORLD).err().unwrap();
            assert!(refusal.contains(why), "{refusal}");
        }
    }
}
