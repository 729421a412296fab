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
    #[inline]
    fn add(&mut self, mut carry: Plane, subtracts: bool) {
        let flip = if subtracts { u64::MAX } else { 0 };
        let mut add_to = |plane: &mut Plane| {
            (*plane, carry) =
                (both(*plane, carry, |a, b| a ^ b), both(*plane, carry, |a, b| (a ^ flip) & b));
        };
        // Apart, the first of these loops is unrolled.
        self.low.iter_mut().for_each(&mut add_to);
        self.high.iter_mut().for_each(&mut add_to);
        if !is_empty(carry) {
            self.high.push(carry);
        }
    }
}

fn is_empty(plane: Plane) -> bool {
    plane.iter().fold(0, |all, word| all | word) == 0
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
        for [across, down] in difference(square, except) {
            if across.0 > across.1 || down.0 > down.1 {
                continue;
            }
            for (z, rows) in shares(down) {
                for (x, columns) in shares(across) {
                    turned += self.add_in((x, z), mask([columns, rows]), change < 0);
                }
            }
        }
        turned * i64::from(change)
    }

    /// Returns how many of the `chunks` have become covered, or have ceased to be.
    #[inline]
    fn add_in(&mut self, key: (i32, i32), chunks: Plane, subtracts: bool) -> i64 {
        let block = self.blocks.entry(key).or_default();
        let by_others = if subtracts {
            block.add(chunks, true);
            block.covered()
        } else {
            let before = block.covered();
            block.add(chunks, false);
            before
        };
        if subtracts && is_empty(by_others) {
            self.blocks.remove(&key);
        }
        count(both(chunks, by_others, |chunks, others| chunks & !others))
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

/// The blocks that a row or a column touches, each with its share of it.
#[inline]
fn shares((first, last): (i32, i32)) -> impl Iterator<Item = (i32, (i32, i32))> {
    (first.div_euclid(SIDE)..last.div_euclid(SIDE) + 1).map(move |block| {
        (block, ((first - block * SIDE).max(0), (last - block * SIDE).min(SIDE - 1)))
    })
}

/// The blocks that a rectangle touches, each with its share of it.
fn by_block([across, down]: Rectangle) -> impl Iterator<Item = ((i32, i32), Rectangle)> {
    shares(down).flat_map(move |(z, rows)| {
        shares(across).map(move |(x, columns)| ((x, z), [columns, rows]))
    })
}
