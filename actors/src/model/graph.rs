//! Which chunks of a dimension are finished, and which unfinished batch is nearest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::view::{TileKey, batches_of};
use super::{Area, BatchPos, ChunkPos, Overlap};

/// Levels 0 to 3 have nodes 4, 32, 256 and 2,048 chunks wide.
const LEVELS: usize = 4;
/// Four nodes of this level cover the world. Levels above the graph's own only guide searches.
const WORLD_LEVEL: usize = 7;

/// A square of 8^level batches each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    level: usize,
    x: i32,
    z: i32,
}

impl Node {
    fn of(batch: BatchPos, level: usize) -> Self {
        Self { level, x: batch.x >> (3 * level), z: batch.z >> (3 * level) }
    }

    fn world() -> [Self; 4] {
        [(-1, -1), (0, -1), (-1, 0), (0, 0)].map(|(x, z)| Self { level: WORLD_LEVEL, x, z })
    }

    fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x >> 3, z: self.z >> 3 }
    }

    fn child(self, bit: u32) -> Self {
        Self {
            level: self.level - 1,
            x: self.x * 8 + bit as i32 % 8,
            z: self.z * 8 + bit as i32 / 8,
        }
    }

    fn bit_in_parent(self) -> u64 {
        1 << ((self.z & 7) * 8 + (self.x & 7))
    }

    /// Its north-west and south-east batches.
    fn corners(self) -> (BatchPos, BatchPos) {
        let width = 1 << (3 * self.level);
        let first = BatchPos::new(self.x * width, self.z * width);
        (first, BatchPos::new(first.x + width - 1, first.z + width - 1))
    }

    fn full_mask(self) -> u64 {
        if self.level == 0 { u16::MAX.into() } else { u64::MAX }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fill {
    Empty,
    Partial,
    Full,
}

/// A set of chunks that takes memory for its outline, and next to none for its inside.
///
/// A batch has a bit for each finished chunk, and a higher node has one for each full child.
/// A full node is dropped for that bit in its parent.
#[derive(Clone, Default)]
pub struct DistanceGraph {
    masks: [FxHashMap<(i32, i32), u64>; LEVELS],
    chunks: u64,
}

impl DistanceGraph {
    /// How many chunks are finished.
    pub fn finished_count(&self) -> u64 {
        self.chunks
    }

    /// How many nodes it keeps.
    pub fn node_count(&self) -> usize {
        self.masks.iter().map(FxHashMap::len).sum()
    }

    fn mask(&self, node: Node) -> Option<u64> {
        self.masks.get(node.level)?.get(&(node.x, node.z)).copied()
    }

    fn fill(&self, node: Node) -> Fill {
        match self.mask(node) {
            _ if node.level >= LEVELS => Fill::Partial,
            Some(mask) if mask == node.full_mask() => Fill::Full,
            Some(_) => Fill::Partial,
            None if node.level + 1 == LEVELS => Fill::Empty,
            None => match self.mask(node.parent()) {
                Some(mask) if mask & node.bit_in_parent() != 0 => Fill::Full,
                Some(_) => Fill::Empty,
                None => self.fill(node.parent()),
            },
        }
    }

    /// The finished chunks of `batch`, as [`BatchPos::chunks`] takes them.
    pub fn finished(&self, batch: BatchPos) -> u16 {
        let node = Node::of(batch, 0);
        let whole = || if self.fill(node) == Fill::Full { u16::MAX } else { 0 };
        self.mask(node).map_or_else(whole, |mask| mask as u16)
    }

    /// Whether `chunk` is finished.
    pub fn contains(&self, chunk: ChunkPos) -> bool {
        self.finished(chunk.batch()) & chunk.bit_in_batch() != 0
    }

    /// Marks `chunk` as finished.
    pub fn insert(&mut self, chunk: ChunkPos) {
        self.insert_batch(chunk.batch(), chunk.bit_in_batch());
    }

    /// Marks the `chunks` of `batch` as finished.
    pub fn insert_batch(&mut self, batch: BatchPos, chunks: u16) {
        let mut new = u64::from(chunks & !self.finished(batch));
        if new == 0 {
            return;
        }
        self.chunks += u64::from(new.count_ones());
        for level in 0..LEVELS {
            let node = Node::of(batch, level);
            let mask = self.masks[level].entry((node.x, node.z)).or_default();
            *mask |= new;
            let collapses = *mask == node.full_mask() && level + 1 < LEVELS;
            if collapses {
                self.masks[level].remove(&(node.x, node.z));
            }
            new = if collapses { node.bit_in_parent() } else { 0 };
        }
    }

    /// Adds all of `other`.
    pub fn insert_all(&mut self, other: &Self) {
        other.batches(None).for_each(|batch| self.insert_batch(batch, other.finished(batch)));
    }

    /// How many chunks of `area` are not finished. It takes time for the outlines only.
    pub fn count_missing(&self, area: Area) -> u64 {
        self.count_missing_in_any(&[area])
    }

    /// As [`Self::count_missing`], for areas that may overlap.
    pub(crate) fn count_missing_in_any(&self, areas: &[Area]) -> u64 {
        Node::world().into_iter().map(|node| self.missing_in(node, areas)).sum()
    }

    fn missing_in(&self, node: Node, areas: &[Area]) -> u64 {
        let (first, last) = node.corners();
        let touching =
            areas.iter().copied().filter(|area| area.overlap(first, last) != Overlap::None);
        let areas: Vec<_> = touching.collect();
        if areas.is_empty() {
            return 0;
        }
        match self.fill(node) {
            Fill::Full => 0,
            _ if node.level == 0 => {
                let inside = areas.iter().fold(0, |chunks, area| chunks | area.chunks_in(first));
                (inside & !self.finished(first)).count_ones().into()
            }
            Fill::Empty if areas.iter().any(|it| it.overlap(first, last) == Overlap::Whole) => {
                16 << (6 * node.level)
            }
            _ => (0..64).map(|bit| self.missing_in(node.child(bit), &areas)).sum(),
        }
    }

    /// Every finished chunk, in an order that depends only on the set.
    pub fn list(&self) -> impl Iterator<Item = ChunkPos> {
        self.batches(None).flat_map(|batch| batch.chunks(self.finished(batch)))
    }

    /// The set as squares, in no order: each one's north-west batch, and its width in batches.
    pub(crate) fn squares(&self) -> impl Iterator<Item = (BatchPos, i32)> {
        let nodes = self.masks.iter().enumerate().skip(1).flat_map(|(level, masks)| {
            masks.iter().map(move |(&(x, z), &mask)| (Node { level, x, z }, mask))
        });
        let children = nodes.flat_map(|(node, mask)| {
            (0..64).filter(move |bit| mask >> bit & 1 != 0).map(move |bit| node.child(bit))
        });
        children.map(|child| (child.corners().0, 1 << (3 * child.level)))
    }

    /// The batches of `tile` that have a finished chunk.
    pub(crate) fn batches_in(&self, tile: TileKey) -> impl Iterator<Item = BatchPos> {
        let (first, last) = batches_of(tile);
        self.batches(Some(Area::rectangle(first.corner(), last.corner())))
    }

    /// The batches that have a finished chunk, and touch `area` if there is one.
    pub(crate) fn batches(&self, area: Option<Area>) -> impl Iterator<Item = BatchPos> {
        let touches = move |node: &Node| {
            let (first, last) = node.corners();
            area.is_none_or(|area| area.overlap(first, last) != Overlap::None)
        };
        let top =
            self.masks[LEVELS - 1].keys().map(|(x, z)| Node { level: LEVELS - 1, x: *x, z: *z });
        let mut stack: Vec<_> = top.filter(touches).collect();
        stack.sort_unstable();
        std::iter::from_fn(move || {
            loop {
                match stack.pop()? {
                    node if node.level == 0 => return Some(node.corners().0),
                    node => {
                        let children = (0..64).map(|bit| node.child(bit)).filter(touches);
                        stack.extend(children.filter(|child| self.fill(*child) != Fill::Empty));
                    }
                }
            }
        })
    }
}

/// Walks an area's unfinished batches, nearest to its centre first, each once. It keeps only its
/// frontier, and the graph may grow between steps.
pub struct Search {
    area: Area,
    frontier: BinaryHeap<Reverse<(i64, Node)>>,
}

impl Search {
    /// Starts at the centre of `area`.
    pub fn new(area: Area) -> Self {
        Self { area, frontier: Node::world().map(|node| Reverse((0, node))).into() }
    }

    /// The next batch, and those of its chunks that are in the area and not in `graph`.
    pub fn next(&mut self, graph: &DistanceGraph) -> Option<(BatchPos, u16)> {
        loop {
            let Reverse((_, node)) = self.frontier.pop()?;
            if node.level == 0 {
                let batch = node.corners().0;
                match self.area.chunks_in(batch) & !graph.finished(batch) {
                    0 => continue,
                    missing => return Some((batch, missing)),
                }
            }
            for child in (0..64).map(|bit| node.child(bit)) {
                let (first, last) = child.corners();
                if self.area.overlap(first, last) != Overlap::None
                    && graph.fill(child) != Fill::Full
                {
                    self.frontier
                        .push(Reverse((self.area.center().gap_squared(first, last), child)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn fill(graph: &mut DistanceGraph, area: Area) {
        let mut search = Search::new(area);
        while let Some((batch, missing)) = search.next(graph) {
            graph.insert_batch(batch, missing);
        }
    }

    #[test]
    fn discs_have_their_documented_sizes() {
        let size = |radius| {
            DistanceGraph::default().count_missing(Area::disc(ChunkPos::new(-7, 900), radius))
        };
        assert_eq!([64, 128, 256].map(size), [12_752, 51_344, 205_648]);
    }

    #[test]
    fn full_nodes_collapse() {
        let area = Area::rectangle(ChunkPos::new(-2048, 0), ChunkPos::new(-1, 2047));
        let mut graph = DistanceGraph::default();
        fill(&mut graph, area);
        assert_eq!((graph.node_count(), graph.finished_count()), (1, 2048 * 2048));
        assert!(graph.contains(ChunkPos::new(-1000, 5)) && !graph.contains(ChunkPos::new(0, 5)));
        assert_eq!(Search::new(area).next(&graph), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn it_agrees_with_a_plain_set(
            rectangles in prop::collection::vec((-50..30, -50..30, 0..70, 0..70), 0..5),
            center in (-40..40, -40..40),
            radius in 0..50u32,
        ) {
            let (mut graph, mut plain) = (DistanceGraph::default(), BTreeSet::new());
            for (x, z, width, depth) in rectangles {
                let (first, last) = (ChunkPos::new(x, z), ChunkPos::new(x + width, z + depth));
                fill(&mut graph, Area::rectangle(first, last));
                plain.extend(first.up_to(last));
            }
            let mut listed: Vec<_> = graph.list().collect();
            listed.sort_unstable();
            prop_assert_eq!(listed, plain.iter().copied().collect::<Vec<_>>());
            prop_assert_eq!(graph.finished_count(), plain.len() as u64);

            let center = ChunkPos::new(center.0, center.1);
            let distance = |chunk: &ChunkPos| center.batch().gap_squared(chunk.batch(), chunk.batch());
            let around = center.offset(-60, -60).up_to(center.offset(60, 60));
            let inside = around.filter(|chunk| distance(chunk) <= i64::from(radius.div_ceil(4)).pow(2));
            let missing: BTreeSet<_> = inside.filter(|chunk| !plain.contains(chunk)).collect();
            let area = Area::disc(center, radius);
            let mut search = Search::new(area);
            let found = std::iter::from_fn(|| search.next(&graph));
            let found: Vec<_> = found.flat_map(|(batch, chunks)| batch.chunks(chunks)).collect();
            prop_assert!(found.is_sorted_by_key(distance));
            prop_assert_eq!((found.len(), graph.count_missing(area)), (missing.len(), missing.len() as u64));
            prop_assert_eq!(found.into_iter().collect::<BTreeSet<_>>(), missing);
        }
    }
}
