//! Chunks' packets, kept by version for whoever needs them next.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::chunk::{chunk_frame, light_frame};
use super::looks::Looks;
use crate::{ChunkSnapshot, Registry};

const MAX_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ChunkPart {
    Whole,
    Light,
}

/// A packet that is to be made, away from its connection's thread.
pub(crate) struct ChunkJob {
    pub(crate) snapshot: ChunkSnapshot,
    pub(crate) part: ChunkPart,
}

struct Kept {
    frames: LruCache<(u64, ChunkPart), Arc<[u8]>, FxBuildHasher>,
    bytes: usize,
}

pub(crate) struct ChunkPackets {
    kept: Mutex<Kept>,
    threshold: Option<u32>,
}

impl ChunkPackets {
    pub(crate) fn new(threshold: Option<u32>) -> Self {
        let frames = LruCache::unbounded_with_hasher(FxBuildHasher);
        Self { kept: Mutex::new(Kept { frames, bytes: 0 }), threshold }
    }

    pub(crate) fn find(&self, snapshot: &ChunkSnapshot, part: ChunkPart) -> Option<Arc<[u8]>> {
        self.kept.lock().frames.get(&(snapshot.version(), part)).cloned()
    }

    /// It lights the chunks if need be, so it is no work for an async thread.
    pub(crate) fn encode_all(
        &self,
        jobs: &[ChunkJob],
        blocks: (&Looks, &Registry),
    ) -> Vec<Arc<[u8]>> {
        let missing = jobs.iter().filter(|job| self.find(&job.snapshot, job.part).is_none());
        ChunkSnapshot::light_together(&Vec::from_iter(missing.map(|job| job.snapshot.clone())));
        jobs.iter().map(|job| self.encode(&job.snapshot, job.part, blocks)).collect()
    }

    fn encode(
        &self,
        snapshot: &ChunkSnapshot,
        part: ChunkPart,
        blocks: (&Looks, &Registry),
    ) -> Arc<[u8]> {
        if let Some(frame) = self.find(snapshot, part) {
            return frame;
        }
        let frame = Arc::<[u8]>::from(match part {
            ChunkPart::Whole => chunk_frame(snapshot, blocks, self.threshold),
            ChunkPart::Light => light_frame(snapshot, self.threshold),
        });
        let mut kept = self.kept.lock();
        if kept.frames.put((snapshot.version(), part), frame.clone()).is_none() {
            kept.bytes += frame.len();
        }
        while kept.bytes > MAX_BYTES
            && let Some((_, oldest)) = kept.frames.pop_lru()
        {
            kept.bytes -= oldest.len();
        }
        frame
    }
}
