//! The players who have left an engine with no world folder, in some tens of bytes each.
//!
//! Names are hashed into buckets, and each bucket is one compressed list.

use std::sync::Arc;

use chunkloom_actors::model::{EncodedData, Motion, hash};
use chunkloom_actors::ports::{StoreError, StoredPlayer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Dimension, Position};

pub(super) const LIMIT_BYTES: usize = 256 << 20;
const BUCKETS: u64 = 4096;

/// All of a [`StoredPlayer`] that does not follow from the rest.
#[derive(Serialize, Deserialize)]
struct Record(Arc<str>, Dimension, Position, EncodedData, u64, Option<f64>, Option<Motion>);

impl Record {
    fn unpack(self) -> StoredPlayer {
        let Self(name, dimension, position, data, run, tps, motion) = self;
        let mut player = StoredPlayer::new(name, dimension, position, data);
        player.entity.motion = motion.unwrap_or_default();
        StoredPlayer { run, tps, ..player }
    }
}

#[derive(Default)]
pub(super) struct PackedPlayers {
    buckets: FxHashMap<u64, Box<[u8]>>,
    pub(super) bytes: usize,
}

fn bucket_of(name: &str) -> u64 {
    hash::of_bytes(name.as_bytes()) % BUCKETS
}

impl PackedPlayers {
    fn read(&self, bucket: u64) -> Result<Vec<Record>, StoreError> {
        let Some(packed) = self.buckets.get(&bucket) else { return Ok(Vec::new()) };
        Ok(rmp_serde::from_slice(&lz4_flex::decompress_size_prepended(packed)?)?)
    }

    pub(super) fn get(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError> {
        Ok(self.read(bucket_of(name))?.into_iter().find(|it| &*it.0 == name).map(Record::unpack))
    }

    pub(super) fn all(&self) -> Result<Vec<StoredPlayer>, StoreError> {
        let mut players = Vec::new();
        for bucket in self.buckets.keys() {
            players.extend(self.read(*bucket)?.into_iter().map(Record::unpack));
        }
        Ok(players)
    }

    pub(super) fn insert(&mut self, player: &StoredPlayer) -> Result<(), StoreError> {
        let StoredPlayer { name, dimension, entity, run, tps } = player.clone();
        let bucket = bucket_of(&name);
        let mut records = self.read(bucket)?;
        records.retain(|record| record.0 != name);
        let motion = Some(entity.motion).filter(|motion| !motion.is_unset());
        records.push(Record(name, dimension, entity.position, entity.data, run, tps, motion));
        let packed = lz4_flex::compress_prepend_size(&rmp_serde::to_vec(&records)?);
        self.bytes += packed.len();
        self.bytes -= self.buckets.insert(bucket, packed[..].into()).map_or(0, |old| old.len());
        if self.bytes > LIMIT_BYTES {
            let limit = LIMIT_BYTES >> 20;
            let text = format!(
                "players who have left take over {limit} MiB of memory; give a world folder"
            );
            return Err(text.into());
        }
        Ok(())
    }
}
