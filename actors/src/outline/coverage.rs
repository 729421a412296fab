//! How many tickets cover each chunk, kept in blocks so that a strip costs few look-ups.

use rustc_hash::FxHashMap;

use crate::world::{ChunkPos, Square};

const SIDE: i32 = 16;

struct Block {
    counts: [u32; (SIDE * SIDE) as usize],
    covered: i64,
}

#[derive(Default)]
pub(super) struct Coverage {
    blocks: FxHashMap<(i32, i32), Box<Block>>,
}

/// The first and last chunk, each way. It is empty if either pair is reversed.
type Rectangle = [(i32, i32); 2];

impl Coverage {
    /// Adds `change`, 1 or -1, to the chunks of `square` that are not in `except`. It returns by
    /// how much the number of covered chunks has changed.
    pub(super) fn add(&mut self, square: Square, except: Option<Square>, change: i32) -> i64 {
        let mut total = 0;
        for (key, [(west, east), (north, south)]) in
            difference(square, except).into_iter().flat_map(by_block)
        {
            let empty = || Box::new(Block { counts: [0; _], covered: 0 });
            let block = self.blocks.entry(key).or_insert_with(empty);
            let (turning, mut turned) = (u32::from(change < 0), 0);
            for z in north..=south {
                for count in
                    &mut block.counts[(z * SIDE + west) as usize..=(z * SIDE + east) as usize]
                {
                    turned += i32::from(*count == turning);
                    *count = count.wrapping_add_signed(change);
                }
            }
            block.covered += i64::from(turned * change);
            total += i64::from(turned * change);
            if block.covered == 0 {
                self.blocks.remove(&key);
            }
        }
        total
    }

    /// The covered chunks in the square that is `side` wide from `corner`.
    pub(super) fn count(&self, corner: ChunkPos, side: i32) -> i64 {
        let in_block = |(key, [(west, east), (north, south)]): (_, Rectangle)| {
            let Some(block) = self.blocks.get(&key) else { return 0 };
            if side >= SIDE {
                return block.covered;
            }
            let cells = (north..=south).flat_map(|z| (west..=east).map(move |x: i32| z * SIDE + x));
            cells.filter(|cell: &i32| block.counts[*cell as usize] > 0).count() as i64
        };
        by_block([corner.x, corner.z].map(|first| (first, first + side - 1))).map(in_block).sum()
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
    let is_empty = across.0 > across.1 || down.0 > down.1;
    let shares = move |(first, last): (i32, i32)| {
        let end = if is_empty { i32::MIN } else { last.div_euclid(SIDE) + 1 };
        (first.div_euclid(SIDE)..end).map(move |block| {
            (block, ((first - block * SIDE).max(0), (last - block * SIDE).min(SIDE - 1)))
        })
    };
    shares(down).flat_map(move |(z, rows)| {
        shares(across).map(move |(x, columns)| ((x, z), [columns, rows]))
    })
}
