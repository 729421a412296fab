//! A region's chunks, and the counts of the tickets on each. It knows no entity and no game rule.

mod around;
mod block_ticks;
mod random_ticks;
mod request;

use std::any::Any;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use self::around::ChunkCopies;
pub(crate) use self::block_ticks::BlockTicks;
use self::random_ticks::RandomTickIndex;
pub use self::random_ticks::WorkExtent;
pub(crate) use self::random_ticks::{RandomTickSurvey, TickableCells};
pub(crate) use self::request::{ChunkDelivery, ChunkNeed, ChunkNotes, ChunkReader, LoadRequest};
use super::territory::Ticket;
use crate::model::light::ChunkLight;
use crate::model::{Chunk, ChunkPos, DataMap, DimensionId, SectionPos, SectionShift, Square, hash};
use crate::ports::StoredEntity;

pub(crate) struct LoadedChunk {
    pub(crate) chunk: Chunk,
    pub(crate) ticks: Option<Box<BlockTicks>>,
    pub(crate) data: DataMap,
    /// Entities of kinds that this game does not have. They are kept as they are.
    pub(crate) dormant: Box<[StoredEntity]>,
    pub(crate) foreign: Option<Arc<dyn Any + Send + Sync>>,
    /// Whether the store's blocks or block ticks are out of date.
    pub(crate) dirty: bool,
    /// Whether it is unsaved, and just as the generator would make it again.
    pub(crate) is_as_generated: bool,
    /// Whether its blocks have changed since it was last saved, which outdates a stored tile.
    pub(crate) edited: bool,
    /// Whether the store has entities or data for it.
    pub(crate) had_residents: bool,
    pub(crate) notes: ChunkNotes,
    /// The hash of all of it as it came, if the engine keeps a digest.
    pub(crate) first_digest: u64,
    /// It differs for each time that a chunk is loaded, and for each change of `chunk`.
    pub(crate) version: u64,
    /// Its light if a call has asked for that, with the version of the chunks that it follows from.
    pub(crate) light: Mutex<Option<Box<(u64, ChunkLight)>>>,
}

impl LoadedChunk {
    pub(crate) fn pack(&mut self) {
        if self.chunk.pack() {
            self.notes.random_ticks = None;
        }
    }

    /// For a change that does not show from afar.
    pub(crate) fn note_change(&mut self) {
        self.dirty = true;
        self.is_as_generated = false;
        self.notes.digest = None;
        self.version = hash::combine(self.version, 1);
    }
}

struct Slot {
    loads: u32,
    simulations: u32,
    /// With no ticket left, the tick at whose end it goes.
    expires: u64,
    content: Content,
}

enum Content {
    /// Dropping the need cancels the request.
    Wanted(Arc<ChunkNeed>),
    Arrived(Arc<ChunkNeed>, Box<ChunkDelivery>),
    Loaded(Box<LoadedChunk>),
}

/// A ticket's hold, in its `unload_delay`.
#[derive(Clone, Copy)]
enum Expiring {
    Chunk(ChunkPos),
    Section(SectionPos),
    /// The chunk is packed then, if another ticket keeps it loaded.
    Unpacked(ChunkPos),
}

/// What a change of tickets needs to know.
#[derive(Clone, Copy)]
pub(crate) struct TicketTime {
    pub(crate) now: Instant,
    /// The tick at whose end what is let go now expires.
    pub(crate) expires: u64,
    pub(crate) shift: SectionShift,
}

#[derive(Default)]
pub(crate) struct ChunkMap {
    slots: FxHashMap<ChunkPos, Slot>,
    /// Loaded, and within a simulation distance.
    pub(crate) simulated: BTreeSet<ChunkPos>,
    pub(crate) random_ticks: RandomTickIndex,
    /// Loaded, and with block ticks pending.
    pub(crate) with_block_ticks: BTreeSet<ChunkPos>,
    /// In order of expiry. A ticket's chunks come before its sections, so that the budget cannot
    /// leave a chunk loaded in a section that was given up.
    expiring: VecDeque<(u64, Expiring)>,
    unrequested: Vec<ChunkPos>,
    arrived: Vec<ChunkPos>,
    missing: usize,
    loaded: usize,
}

impl ChunkMap {
    #[inline]
    pub(crate) fn get(&self, pos: ChunkPos) -> Option<&LoadedChunk> {
        match &self.slots.get(&pos)?.content {
            Content::Loaded(loaded) => Some(loaded),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, pos: ChunkPos) -> Option<&mut LoadedChunk> {
        match &mut self.slots.get_mut(&pos)?.content {
            Content::Loaded(loaded) => Some(loaded),
            _ => None,
        }
    }

    /// Notes that blocks of the chunk at `pos` have changed, which may have made so much `work`.
    pub(crate) fn note_edit(&mut self, pos: ChunkPos, work: WorkExtent) {
        let Some(loaded) = self.get_mut(pos) else { return };
        loaded.edited = true;
        loaded.note_change();
        let before = loaded.notes.random_ticks.map(|survey| survey.work);
        // It may be edited in every tick, so it is not surveyed again until it is packed.
        let work = before.map_or(WorkExtent::Beside, |before| before.max(work));
        loaded.notes.random_ticks = Some(RandomTickSurvey { always_ticks: true, work });
        if before != Some(work) {
            self.wake_random_ticks(pos, work);
        }
    }

    pub(crate) fn loaded_mut(&mut self) -> impl Iterator<Item = &mut LoadedChunk> {
        self.slots.values_mut().filter_map(|slot| match &mut slot.content {
            Content::Loaded(loaded) => Some(&mut **loaded),
            _ => None,
        })
    }

    pub(crate) fn loaded_positions(&self) -> impl Iterator<Item = ChunkPos> {
        self.slots.keys().copied().filter(|pos| self.get(*pos).is_some())
    }

    #[inline]
    pub(crate) fn get_simulated(&self, pos: ChunkPos) -> Option<&LoadedChunk> {
        match self.slots.get(&pos)? {
            Slot { simulations: 1.., content: Content::Loaded(loaded), .. } => Some(loaded),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is_simulated(&self, pos: ChunkPos) -> bool {
        self.get_simulated(pos).is_some()
    }

    pub(crate) fn loaded_count(&self) -> usize {
        self.loaded
    }

    /// Whether a chunk that is wanted has not arrived yet.
    pub(crate) fn any_missing(&self) -> bool {
        self.missing > 0
    }

    /// The chunks that are wanted and not loaded, each with the time since which it has been.
    pub(crate) fn awaited(&self) -> Vec<(ChunkPos, Instant)> {
        if !self.any_missing() && self.arrived.is_empty() {
            return Vec::new();
        }
        let since = |(pos, slot): (&ChunkPos, &Slot)| match &slot.content {
            Content::Wanted(need) | Content::Arrived(need, _) => Some((*pos, need.since)),
            Content::Loaded(_) => None,
        };
        self.slots.iter().filter_map(since).collect()
    }

    /// Replaces one ticket by another, touching only the chunks in which they differ.
    /// The caller claims the sections that `new` comes to cover.
    pub(crate) fn move_ticket(&mut self, old: Option<Ticket>, new: Option<Ticket>, at: TicketTime) {
        if let Some(new) = new {
            for pos in new.loaded().minus(old.map(Ticket::loaded)) {
                self.add_load(pos, new.center, at.now);
            }
            let before = old.and_then(Ticket::simulated);
            for pos in new.simulated().into_iter().flat_map(|square| square.minus(before)) {
                self.change_simulations(pos, 1);
            }
        }
        if let Some(old) = old {
            let after = new.and_then(Ticket::simulated);
            for pos in old.simulated().into_iter().flat_map(|square| square.minus(after)) {
                self.change_simulations(pos, -1);
            }
            for pos in old.loaded().minus(new.map(Ticket::loaded)) {
                self.remove_load(pos, at.expires);
            }
            let sections = old.held().sections_minus(new.map(Ticket::held), at.shift);
            self.expiring.extend(sections.map(|pos| (at.expires, Expiring::Section(pos))));
            // Calls read one chunk further than is simulated.
            let widen = |square: Square| Square::new(square.center, square.radius + 1);
            for pos in old.simulated().into_iter().flat_map(|it| widen(it).minus(after.map(widen)))
            {
                match new {
                    Some(_) => _ = self.pack_if_idle(pos),
                    // A whole server's players may leave in one tick.
                    None => self.expiring.push_back((at.expires, Expiring::Unpacked(pos))),
                }
            }
        }
    }

    /// True if it is loaded and not simulated.
    fn pack_if_idle(&mut self, pos: ChunkPos) -> bool {
        let Some(Slot { simulations: 0, content: Content::Loaded(loaded), .. }) =
            self.slots.get_mut(&pos)
        else {
            return false;
        };
        loaded.pack();
        true
    }

    fn add_load(&mut self, pos: ChunkPos, center: ChunkPos, since: Instant) {
        let slot = self.slots.entry(pos).or_insert_with(|| {
            self.unrequested.push(pos);
            self.missing += 1;
            let distance_squared = ((pos.x - center.x).pow(2) + (pos.z - center.z).pow(2)) as u32;
            let content = Content::Wanted(Arc::new(ChunkNeed { since, distance_squared }));
            Slot { loads: 0, simulations: 0, expires: 0, content }
        });
        slot.loads += 1;
    }

    fn remove_load(&mut self, pos: ChunkPos, expires: u64) {
        let Some(slot) = self.slots.get_mut(&pos) else { return };
        slot.loads -= 1;
        if slot.loads > 0 {
            return;
        }
        if let Content::Loaded(_) = slot.content {
            slot.expires = expires;
            self.expiring.push_back((expires, Expiring::Chunk(pos)));
        } else {
            self.missing -= usize::from(matches!(slot.content, Content::Wanted(_)));
            self.slots.remove(&pos);
        }
    }

    fn change_simulations(&mut self, pos: ChunkPos, change: i32) {
        let Some(slot) = self.slots.get_mut(&pos) else { return };
        slot.simulations = slot.simulations.saturating_add_signed(change);
        let has_changed = match (slot.simulations, change, &slot.content) {
            (0, ..) => self.simulated.remove(&pos),
            (1, 1, Content::Loaded(_)) => self.simulated.insert(pos),
            _ => false,
        };
        if has_changed {
            self.random_ticks.outdate(pos);
        }
    }

    /// Asks for the chunks that are newly wanted.
    pub(crate) fn request(&mut self, dimension: DimensionId, requests: &mut Vec<LoadRequest>) {
        // A chunk that was wanted, let go and wanted again is in the list twice.
        self.unrequested.sort_unstable();
        self.unrequested.dedup();
        for pos in std::mem::take(&mut self.unrequested) {
            if let Some(Slot { content: Content::Wanted(need), .. }) = self.slots.get(&pos) {
                requests.push(LoadRequest::for_region(dimension, pos, need));
            }
        }
    }

    /// Gives a delivery back unless it answers this region's own, current request.
    pub(crate) fn receive(&mut self, delivery: Box<ChunkDelivery>) -> Option<Box<ChunkDelivery>> {
        let pos = delivery.pos();
        let Some(slot) = self.slots.get_mut(&pos) else { return Some(delivery) };
        match &slot.content {
            Content::Wanted(need) if delivery.answers(need) => {
                slot.content = Content::Arrived(need.clone(), delivery);
                self.missing -= 1;
                self.arrived.push(pos);
                None
            }
            _ => Some(delivery),
        }
    }

    /// Loads up to `budget` of the chunks that have arrived, nearest first.
    pub(crate) fn take_in(
        &mut self,
        budget: usize,
        mut unpack: impl FnMut(&ChunkNeed, ChunkDelivery) -> LoadedChunk,
    ) {
        let distance = |pos: &ChunkPos| match &self.slots.get(pos)?.content {
            Content::Arrived(need, _) => Some((need.distance_squared, *pos)),
            _ => None,
        };
        let mut arrived: Vec<_> = self.arrived.iter().filter_map(distance).collect();
        arrived.sort_unstable();
        arrived.dedup();
        self.arrived = arrived.drain(budget.min(arrived.len())..).map(|(_, pos)| pos).collect();
        for (_, pos) in arrived {
            let Some(mut slot) = self.slots.remove(&pos) else { continue };
            let Content::Arrived(need, delivery) = slot.content else { continue };
            let loaded = Box::new(unpack(&need, *delivery));
            self.with_block_ticks.extend(loaded.ticks.is_some().then_some(pos));
            if slot.simulations > 0 {
                self.simulated.insert(pos);
                self.random_ticks.outdate(pos);
            }
            self.loaded += 1;
            let work = loaded.notes.random_ticks.map_or(WorkExtent::Beside, |survey| survey.work);
            slot.content = Content::Loaded(loaded);
            self.slots.insert(pos, slot);
            self.wake_random_ticks(pos, work);
        }
    }

    /// Removes up to `budget` chunks whose delay is over at the end of tick `clock`, and packs as many.
    pub(crate) fn expire(
        &mut self,
        clock: u64,
        budget: usize,
        releases: &mut Vec<SectionPos>,
    ) -> Vec<LoadedChunk> {
        let (mut expired, mut packed) = (Vec::new(), 0);
        while let Some((due, what)) =
            self.expiring.front().copied().filter(|(due, _)| *due <= clock)
        {
            match what {
                Expiring::Section(pos) => releases.push(pos),
                Expiring::Unpacked(_) if packed == budget => break,
                Expiring::Unpacked(pos) => packed += usize::from(self.pack_if_idle(pos)),
                Expiring::Chunk(pos) => {
                    if self
                        .slots
                        .get(&pos)
                        .is_some_and(|slot| slot.loads == 0 && slot.expires == due)
                    {
                        if expired.len() == budget {
                            break;
                        }
                        expired.extend(self.remove(pos));
                    }
                }
            }
            self.expiring.pop_front();
        }
        expired
    }

    /// Removes every loaded chunk, whatever its tickets.
    pub(crate) fn expire_all(&mut self) -> Vec<LoadedChunk> {
        let positions: Vec<_> = self.slots.keys().copied().collect();
        positions.into_iter().filter_map(|pos| self.remove(pos)).collect()
    }

    fn remove(&mut self, pos: ChunkPos) -> Option<LoadedChunk> {
        let Content::Loaded(loaded) = self.slots.remove(&pos)?.content else { return None };
        self.with_block_ticks.remove(&pos);
        self.loaded -= 1;
        Some(*loaded)
    }

    /// Takes in all of `other`, whose clock is `clock_change` behind this one's.
    pub(crate) fn absorb(&mut self, mut other: Self, clock_change: i64) {
        let shift = |due: u64| due.saturating_add_signed(clock_change);
        other.slots.values_mut().for_each(|slot| slot.expires = shift(slot.expires));
        self.slots.extend(other.slots);
        self.expiring.extend(other.expiring.into_iter().map(|(due, what)| (shift(due), what)));
        self.expiring.make_contiguous().sort_by_key(|(due, _)| *due);
        self.simulated.append(&mut other.simulated);
        self.random_ticks.absorb(other.random_ticks);
        self.with_block_ticks.append(&mut other.with_block_ticks);
        self.unrequested.append(&mut other.unrequested);
        self.arrived.append(&mut other.arrived);
        self.missing += other.missing;
        self.loaded += other.loaded;
    }

    /// Takes out all that lies in the sections that `leaves` picks.
    pub(crate) fn split(
        &mut self,
        shift: SectionShift,
        leaves: impl Fn(SectionPos) -> bool,
    ) -> Self {
        let goes = |pos: &ChunkPos| leaves(shift.section(*pos));
        let (expiring, stays) = self.expiring.drain(..).partition(|(_, what)| match what {
            Expiring::Chunk(pos) | Expiring::Unpacked(pos) => goes(pos),
            Expiring::Section(pos) => leaves(*pos),
        });
        self.expiring = stays;
        let slots: FxHashMap<_, _> = self.slots.extract_if(|pos, _| goes(pos)).collect();
        let count =
            |is: fn(&Content) -> bool| slots.values().filter(|slot| is(&slot.content)).count();
        let missing = count(|content| matches!(content, Content::Wanted(_)));
        let loaded = count(|content| matches!(content, Content::Loaded(_)));
        self.missing -= missing;
        self.loaded -= loaded;
        Self {
            slots,
            simulated: self.simulated.extract_if(.., goes).collect(),
            random_ticks: self.random_ticks.split(goes),
            with_block_ticks: self.with_block_ticks.extract_if(.., goes).collect(),
            expiring,
            unrequested: self.unrequested.extract_if(.., |pos| goes(pos)).collect(),
            arrived: self.arrived.extract_if(.., |pos| goes(pos)).collect(),
            missing,
            loaded,
        }
    }
}

#[cfg(test)]
mod tests {
    /// There is one for each loaded chunk, and allocators round 257 bytes up to 320.
    #[test]
    fn a_loaded_chunk_fits_in_256_bytes() {
        assert!(size_of::<super::LoadedChunk>() <= 256);
    }
}
