//! The part of a column of blocks that is drawn. Heights count from the world's floor.

use super::appearance::{Appearance, Appearances, BlockClass};
use crate::observe::colours::blend;
use crate::observe::map::view::{ABYSS, ROOF};
use crate::{BlockPos, BlockState, Chunk};

/// How much ground shows at the sides of the picture.
const DEPTH: i32 = 24;
/// Earth above this may be a stone tower, so the real ground is not taken to be higher.
const SEA_LEVEL: i32 = 64;
/// Under a roof, rock that stands higher than this is cut off.
const PILLAR_TOP: i32 = 50;
/// The nether has floor over floor, so it is simply sliced here.
const NETHER_TOP: i32 = 64;

/// A bit for each height of a column, from the bottom up to its highest.
#[derive(Clone)]
pub(super) struct Heights(Vec<u64>);

impl Heights {
    const NONE: Self = Self(Vec::new());

    fn word(&self, at: usize) -> u64 {
        self.0.get(at).copied().unwrap_or(0)
    }

    pub(super) fn has(&self, y: i32) -> bool {
        self.word(y as usize / 64) >> (y & 63) & 1 == 1
    }

    fn add(&mut self, y: i32) {
        let word = y as usize / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (y & 63);
    }

    /// Adds `other`, and moves all one block lower.
    fn sink_with(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for at in 0..self.0.len() {
            let above = self.word(at + 1) | other.word(at + 1);
            self.0[at] = (self.0[at] | other.word(at)) >> 1 | above << 63;
        }
    }
}

pub(super) struct Column {
    /// From the top down.
    appearances: Vec<Appearance>,
    /// The height above the first of `appearances`.
    pub(super) end: i32,
    /// If it stands on the world's floor, the height down to which it shows at a cut side.
    pub(super) cut: Option<i32>,
    pub(super) is_absent: bool,
    pub(super) opaque: Heights,
    pub(super) shadow: Heights,
}

impl Column {
    /// Outside the picture, or in a chunk that is not stored.
    pub(super) const ABSENT: Self = Self {
        appearances: Vec::new(),
        end: 0,
        cut: None,
        is_absent: true,
        opaque: Heights::NONE,
        shadow: Heights::NONE,
    };

    pub(super) fn new(chunk: &Chunk, x: i32, z: i32, appearances: &mut Appearances<'_>) -> Self {
        let floor = chunk.height().min_y();
        let mut column = Self { is_absent: false, ..Self::ABSENT };
        let at = chunk.pos().block(x, floor, z);
        let Some(top) = top(chunk, at, appearances) else { return column };
        let biome = chunk.biome(BlockPos { y: top, ..at }).unwrap_or_default();
        let is_grounded = !block(chunk, at, floor).is_air();
        let mut earth = None;
        let mut is_covered = false;
        let mut depth = 0.0;
        let mut last = (BlockState::AIR, Appearance::AIR);
        for y in (floor..=top).rev() {
            if is_grounded && earth.is_some_and(|earth| y < SEA_LEVEL.min(earth) - DEPTH) {
                break;
            }
            let state = block(chunk, at, y);
            if state != last.0 {
                last = (state, appearances.of(state, biome));
            }
            let mut appearance = last.1;
            match appearance.class {
                BlockClass::Earth => earth = earth.or(Some(y)),
                BlockClass::Glass if is_covered => appearance.class = BlockClass::Window,
                _ => {}
            }
            if appearance.class == BlockClass::Water {
                depth += 1.0;
            } else if depth > 0.0 && !column.opaque.has(y + 1 - floor) {
                appearance.colour = blend(appearance.colour, ABYSS, depth / (depth + 5.0));
            }
            if appearance.is_opaque() {
                is_covered = true;
                depth = 0.0;
                column.opaque.add(y - floor);
            }
            column.appearances.push(appearance);
        }
        column.end = top + 1 - floor;
        if is_grounded {
            (0..column.start()).for_each(|y| column.opaque.add(y));
            column.cut = Some(earth.map_or(0, |earth| earth - DEPTH - floor));
        } else {
            let lowest = column
                .appearances
                .iter()
                .rposition(|appearance| appearance.class != BlockClass::Air);
            column.appearances.truncate(lowest.map_or(0, |lowest| lowest + 1));
            column.appearances.shrink_to_fit();
        }
        column
    }

    /// The lowest height that was read.
    pub(super) fn start(&self) -> i32 {
        self.end - self.appearances.len() as i32
    }

    /// What lies too deep to have been read is taken for rock.
    pub(super) fn appearance(&self, y: i32) -> Appearance {
        match self.appearances.get((self.end - 1 - y) as usize) {
            Some(appearance) => *appearance,
            None if self.opaque.has(y) => Appearance::ROCK,
            None => Appearance::AIR,
        }
    }
}

/// The sunlight falls three blocks for every two that it goes east.
pub(super) fn cast_shadows(line: &mut [Column]) {
    let mut shadow = Heights::NONE;
    for (x, column) in line.iter_mut().enumerate() {
        column.shadow = shadow.clone();
        (0..=x % 2).for_each(|_| shadow.sink_with(&column.opaque));
    }
}

fn block(chunk: &Chunk, at: BlockPos, y: i32) -> BlockState {
    chunk.block(BlockPos { y, ..at }).unwrap_or_default()
}

/// The height of the highest block to draw, without any roof and its pillars.
fn top(chunk: &Chunk, at: BlockPos, appearances: &mut Appearances<'_>) -> Option<i32> {
    if Some(block(chunk, at, ROOF)) != appearances.bedrock {
        return chunk.top_block(at.x, at.z).map(|(y, _)| y);
    }
    if !chunkloom_actors::model::light::has_sky(chunk.height()) {
        return Some(NETHER_TOP);
    }
    let is_air = |y: &i32| block(chunk, at, *y).is_air();
    let mut under_roof = (PILLAR_TOP..ROOF).rev().skip_while(|y| !is_air(y)).skip_while(is_air);
    let Some(top) = under_roof.next() else { return Some(PILLAR_TOP) };
    let is_rock =
        appearances.of(block(chunk, at, top), Default::default()).class == BlockClass::Earth;
    Some(if is_rock && !under_roof.any(|y| is_air(&y)) { PILLAR_TOP } else { top })
}
