//! The chunks of one client: nearest first, and no faster than it asks for them.
//!
//! The engine's view is a ring wider than the client's. Only chunks inside that ring are sent, since
//! only their light is exact. A chunk that comes in from the ring is told again, with all its blocks.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::allowance::Allowance;
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::tables::block_entity_number;
use crate::net::minecraft::view::{ChunkJob, ChunkPackets, ChunkPart, client_fields};
use crate::{BlockEntity, BlockPos, ChunkPos, ChunkSnapshot};

/// The square of 7 by 7 around a player, which any client takes at once.
const FIRST_BATCH: f64 = 49.0;
const MAX_UNANSWERED_BATCHES: u64 = 10;
const MAX_CHUNKS_PER_TICK: f32 = 64.0;
/// A job is a square of this many chunks a side, or what waits of it. They are lit together, which
/// is cheaper, and it is small enough for all clients to take turns at the encoders.
const JOB_SIDE: i32 = 7;
/// Chunks that are further back in the queue may never be sent.
const ENCODE_AHEAD: usize = 64;
const MAX_BLOCK_ENTITY_BYTES: usize = 1 << 20;

/// A snapshot that has been lit takes ten times the room of its frame, so it is not kept.
enum Packet {
    Unmade(ChunkSnapshot),
    Made(Arc<[u8]>),
}

struct Waiting {
    version: u64,
    part: ChunkPart,
    packet: Packet,
    /// What has changed since the snapshot, which must follow it.
    blocks: FxHashMap<BlockPos, u32>,
    block_entities: FxHashMap<BlockPos, Box<BlockEntity>>,
}

pub(super) struct ChunkSender {
    center: ChunkPos,
    /// The version of each chunk that the client has, and the batch in which it first came.
    sent: FxHashMap<ChunkPos, (u64, u64)>,
    waiting: FxHashMap<ChunkPos, Waiting>,
    /// The keys of `waiting`, with the nearest last. It is empty when it must be made anew.
    queue: Vec<ChunkPos>,
    pace: Allowance,
    batches: u64,
    answered: u64,
}

impl ChunkSender {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            center: ChunkPos::new(0, 0),
            sent: FxHashMap::default(),
            waiting: FxHashMap::default(),
            queue: Vec::new(),
            pace: Allowance::new(FIRST_BATCH, FIRST_BATCH, now),
            batches: 0,
            answered: 0,
        }
    }

    /// Returns the chunks that the client has.
    pub(super) fn reset(&mut self) -> Vec<ChunkPos> {
        self.waiting.clear();
        self.queue.clear();
        self.sent.drain().map(|(pos, _)| pos).collect()
    }

    pub(super) fn move_view(&mut self, center: ChunkPos, radius: u32, out: &mut Frames) {
        self.center = center;
        self.queue.clear();
        self.waiting.retain(|pos, _| pos.distance(center) < radius || self.sent.contains_key(pos));
        out.packet(play::CENTER_CHUNK, |it| it.var_int(center.x).var_int(center.z));
    }

    pub(super) fn enter(
        &mut self,
        snapshot: ChunkSnapshot,
        cache: &ChunkPackets,
        out: &mut Frames,
    ) {
        match snapshot.is_light_exact() {
            true => self.enqueue(snapshot, ChunkPart::Whole, cache),
            false => self.leave(snapshot.chunk().pos(), out),
        }
    }

    pub(super) fn relight(&mut self, snapshot: ChunkSnapshot, cache: &ChunkPackets) {
        let pos = snapshot.chunk().pos();
        match self.sent.get(&pos).filter(|_| !self.waiting.contains_key(&pos)) {
            Some((version, _)) if *version == snapshot.version() => {}
            Some(_) => self.enqueue(snapshot, ChunkPart::Light, cache),
            None => self.enqueue(snapshot, ChunkPart::Whole, cache),
        }
    }

    fn enqueue(&mut self, snapshot: ChunkSnapshot, part: ChunkPart, cache: &ChunkPackets) {
        let (pos, frame) = (snapshot.chunk().pos(), cache.find(&snapshot, part));
        let (blocks, block_entities) = Default::default();
        let version = snapshot.version();
        let packet = frame.map_or(Packet::Unmade(snapshot), Packet::Made);
        self.waiting.insert(pos, Waiting { version, part, packet, blocks, block_entities });
        self.queue.clear();
    }

    pub(super) fn leave(&mut self, pos: ChunkPos, out: &mut Frames) {
        if self.waiting.remove(&pos).is_some() {
            self.queue.clear();
        }
        if self.sent.remove(&pos).is_some() {
            write_unload(pos, out);
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether the client has the chunk, and nothing of it is held back.
    pub(super) fn is_current(&self, pos: ChunkPos) -> bool {
        self.sent.contains_key(&pos) && !self.waiting.contains_key(&pos)
    }

    /// Whether the client has said that it has the chunk.
    pub(super) fn has_arrived(&self, pos: ChunkPos) -> bool {
        self.sent.get(&pos).is_some_and(|(_, batch)| *batch <= self.answered)
    }

    /// Whether a change that the player may have made waits behind a chunk that is sent again.
    pub(super) fn holds_back_changes(&self) -> bool {
        let mut near = self.center.offset(-1, -1).up_to(self.center.offset(1, 1));
        near.any(|pos| {
            self.waiting.get(&pos).is_some_and(|it| !it.blocks.is_empty())
                && self.sent.contains_key(&pos)
        })
    }

    pub(super) fn change_block(&mut self, pos: BlockPos, state: u32, out: &mut Frames) {
        if let Some(waiting) = self.waiting.get_mut(&pos.chunk()) {
            waiting.blocks.insert(pos, state);
            waiting.block_entities.remove(&pos);
        } else if self.sent.contains_key(&pos.chunk()) {
            write_block(pos, state, out);
        }
    }

    pub(super) fn change_block_entity(
        &mut self,
        pos: BlockPos,
        new: Box<BlockEntity>,
        out: &mut Frames,
    ) {
        if let Some(waiting) = self.waiting.get_mut(&pos.chunk()) {
            waiting.block_entities.insert(pos, new);
        } else if self.sent.contains_key(&pos.chunk()) {
            write_block_entity(pos, &new, out);
        }
    }

    pub(super) fn note_answer(&mut self, chunks_per_tick: f32, now: Instant) {
        if self.answered == self.batches {
            return;
        }
        let rate = if chunks_per_tick.is_nan() { 0.0 } else { chunks_per_tick };
        let rate = f64::from(rate.clamp(0.01, MAX_CHUNKS_PER_TICK));
        let (per_second, burst) = (rate * 20.0, rate.max(1.0));
        match self.answered > 0 {
            true => self.pace.set_rate(per_second, burst),
            false => self.pace = Allowance::new(per_second, burst, now),
        }
        self.answered += 1;
    }

    fn sort(&mut self) {
        if self.queue.is_empty() {
            let center = self.center;
            let distance = |pos: &ChunkPos| (pos.x - center.x).pow(2) + (pos.z - center.z).pow(2);
            self.queue.extend(self.waiting.keys());
            self.queue.sort_unstable_by_key(|pos| (Reverse(distance(pos)), *pos));
        }
    }

    /// Sends one batch, if one is due, which adds about `room` bytes at most.
    pub(super) fn send_batch(&mut self, room: usize, now: Instant, out: &mut Frames) {
        let most_unanswered = if self.answered > 0 { MAX_UNANSWERED_BATCHES } else { 1 };
        if self.waiting.is_empty() || self.batches - self.answered >= most_unanswered {
            return;
        }
        self.sort();
        let (end, mut count) = (out.len() + room, 0);
        while out.len() < end
            && let Some(pos) = self.queue.pop_if(|pos| {
                self.waiting.get(pos).is_some_and(|it| matches!(it.packet, Packet::Made(_)))
                    && self.pace.take(1.0, now)
            })
            && let Some(Waiting {
                version,
                part,
                packet: Packet::Made(frame),
                blocks,
                block_entities,
            }) = self.waiting.remove(&pos)
        {
            if part == ChunkPart::Whole {
                if count == 0 {
                    out.packet(play::BATCH_START, |it| it);
                }
                count += 1;
            }
            out.extend(&frame);
            self.sent.entry(pos).or_insert((0, self.batches + 1)).0 = version;
            blocks.into_iter().for_each(|(pos, state)| write_block(pos, state, out));
            block_entities.into_iter().for_each(|(pos, new)| write_block_entity(pos, &new, out));
        }
        if count > 0 {
            out.packet(play::BATCH_FINISHED, |it| it.count(count));
            self.batches += 1;
        }
        if self.waiting.is_empty() {
            self.waiting.shrink_to(32);
        }
    }

    /// The nearest chunk that has no packet yet, and those beside it.
    pub(super) fn jobs(&mut self) -> Vec<ChunkJob> {
        self.sort();
        let job_of = |pos: &ChunkPos| match self.waiting.get(pos)? {
            Waiting { packet: Packet::Unmade(snapshot), part, .. } => {
                Some(ChunkJob { snapshot: snapshot.clone(), part: *part })
            }
            _ => None,
        };
        let Some(nearest) =
            self.queue.iter().rev().take(ENCODE_AHEAD).find(|pos| job_of(pos).is_some())
        else {
            return Vec::new();
        };
        // The player is in the middle of one square.
        let start =
            |own: i32, center: i32| own - (own - center + JOB_SIDE / 2).rem_euclid(JOB_SIDE);
        let low = ChunkPos::new(start(nearest.x, self.center.x), start(nearest.z, self.center.z));
        low.up_to(low.offset(JOB_SIDE - 1, JOB_SIDE - 1)).filter_map(|pos| job_of(&pos)).collect()
    }

    pub(super) fn finish_job(&mut self, job: &ChunkJob, frame: Arc<[u8]>) {
        let waiting = self.waiting.get_mut(&job.snapshot.chunk().pos());
        if let Some(waiting) =
            waiting.filter(|it| (it.version, it.part) == (job.snapshot.version(), job.part))
        {
            waiting.packet = Packet::Made(frame);
        }
    }
}

pub(super) fn write_unload(pos: ChunkPos, out: &mut Frames) {
    out.packet(play::UNLOAD_CHUNK, |it| it.int(pos.z).int(pos.x));
}

pub(super) fn write_block(pos: BlockPos, state: u32, out: &mut Frames) {
    out.packet(play::BLOCK, |it| it.block_pos(pos).count(state as usize));
}

fn write_block_entity(pos: BlockPos, entity: &BlockEntity, out: &mut Frames) {
    let Some(kind) = block_entity_number(&entity.id) else { return };
    let mut fields = crate::net::minecraft::protocol::Writer::default();
    if fields.tag(&client_fields(entity)).0.len() <= MAX_BLOCK_ENTITY_BYTES {
        out.packet(play::BLOCK_ENTITY, |it| it.block_pos(pos).count(kind.into()).bytes(&fields.0));
    }
}
