//! How many tickets cover each chunk, kept in blocks so that a strip costs few look-ups.

use rustc_hash::FxHashMap;

use crate::model::{ChunkPos, Square};

const SIDE: i32 = 16;

/// A bit for each chunk of a block, row by row.
type Plane = [u64; 4];

/// Counts in binary, with a plane for each digit. So a whole strip is added in a few operations,
/// and all but a crowd's block fits in two cache lines.
#[derive(Default)]
struct Block {
    low: [Plane; 3],
    high: Vec<Plane>,
}

impl Block {
    fn covered(&self) -> Plane {
        self.low.iter().chain(&self.high).fold([0; 4], |all, plane| both(all, *plane, |a, b| a | b))
    }

    /// Adds or subtracts one wherever `carry` has a bit.
    fn add(&mut self, mut carry: Plane, subtracts: bool) {
        let flip = if subtracts { u64::MAX } else { 0 };
        for plane in self.low.iter_mut().chain(&mut self.high) {
            (*plane, carry) =
                (both(*plane, carry, |a, b| a ^ b), both(*plane, carry, |a, b| (a ^ flip) & b));
        }
        if carry != [0; 4] {
            self.high.push(carry);
        }
    }
}

fn both(one: Plane, other: Plane, combine: impl Fn(u64, u64) -> u64) -> Plane {
    std::array::from_fn(|word| combine(one[word], other[word]))
}

fn count(plane: Plane) -> i64 {
    plane.iter().map(|word| i64::from(word.count_ones())).sum()
}

fn mask([(west, east), (north, south)]: Rectangle) -> Plane {
    let columns = ((2_u64 << east) - (1 << west)) * 0x0001_0001_0001_0001;
    let below = |rows: i32| u64::MAX.unbounded_shl((rows.clamp(0, 4) * SIDE) as u32);
    [0, 4, 8, 12].map(|first| columns & below(north - first) & !below(south + 1 - first))
}

#[derive(Default)]
pub(super) struct Coverage {
    blocks: FxHashMap<(i32, i32), Block>,
}

/// The first and last chunk, each way. It is empty if either pair is reversed.
type Rectangle = [(i32, i32); 2];

impl Coverage {
    /// Adds `change`, 1 or -1, to the chunks of `square` that are not in `except`. It returns by
    /// how much the number of covered chunks has changed.
    pub(super) fn add(&mut self, square: Square, except: Option<Square>, change: i32) -> i64 {
        let mut turned = 0;
        for strip in
            difference(square, except).into_iter().filter(|[x, z]| x.0 <= x.1 && z.0 <= z.1)
        {
            by_block(strip).for_each(|(key, share)| {
                let block = self.blocks.entry(key).or_default();
                let before = block.covered();
                block.add(mask(share), change < 0);
                let after = block.covered();
                turned += count(both(before, after, |a, b| a ^ b));
                if after == [0; 4] {
                    self.blocks.remove(&key);
                }
            });
        }
        turned * i64::from(change)
    }

    /// The covered chunks in the square that is `side` wide from `corner`.
    pub(super) fn count(&self, corner: ChunkPos, side: i32) -> i64 {
        let shares = by_block([corner.x, corner.z].map(|first| (first, first + side - 1)));
        let covered =
            |(key, share)| Some(both(self.blocks.get(&key)?.covered(), mask(share), |a, b| a & b));
        shares.filter_map(covered).map(count).sum()
    }
}

fn difference(square: Square, except: Option<Square>) -> [Rectangle; 4] {
    const EMPTY: Rectangle = [(0, -1); 2];
    let (low, high) = (square.min(), square.max());
    let touches = |other: &Square| {
        square.center.distance(other.center) <= (square.radius + other.radius) as u32
    };
    let Some((first, last)) = except.filter(touches).map(|other| (other.min(), other.max())) else {
        return [[(low.x, high.x), (low.z, high.z)], EMPTY, EMPTY, EMPTY];
    };
    let level = (low.z.max(first.z), high.z.min(last.z));
    [
        [(low.x, high.x), (low.z, first.z - 1)],
        [(low.x, high.x), (last.z + 1, high.z)],
        [(low.x, first.x - 1), level],
        [(last.x + 1, high.x), level],
    ]
}

/// The blocks that a rectangle touches, each with its share of it.
fn by_block([across, down]: Rectangle) -> impl Iterator<Item = ((i32, i32), Rectangle)> {
    let shares = move |(first, last): (i32, i32)| {
        (first.div_euclid(SIDE)..last.div_euclid(SIDE) + 1).map(move |block| {
            (block, ((first - block * SIDE).max(0), (last - block * SIDE).min(SIDE - 1)))
        })
    };
    shares(down).flat_map(move |(z, rows)| {
        shares(across).map(move |(x, columns)| ((x, z), [columns, rows]))
    })
}
