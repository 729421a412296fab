//! What is seen when looking straight down on a chunk.

use chunkloom_actors::model::{
    Biome, BlockPos, BlockState, Chunk, Dimension, HeightRange, Registry,
};
use rustc_hash::FxHashMap;

use crate::Run;
use crate::observe::colours::{self, Paint, Rgb, Tints, blend};

/// A column with bedrock here is drawn from under it.
pub(super) const ROOF: i32 = 127;
/// The colour of water too deep to see into.
pub(super) const ABYSS: Rgb = [16, 38, 92];

/// A pixel before it is shaded.
#[derive(Clone, Copy)]
pub(super) struct Pixel {
    pub(super) colour: Rgb,
    /// Of the ground or the treetops; in water, a flattened echo of the bed.
    pub(super) height: f32,
    /// How much slopes show, from 0 in the void to 1 on dry land that does not glow.
    pub(super) clarity: f32,
}

impl Pixel {
    pub(super) const VOID: Self = Self { colour: [14, 12, 22], height: 0.0, clarity: 0.0 };
    /// Rock from the floor to the roof.
    const WALL: Self = Self { colour: [52, 26, 28], ..Self::VOID };

    pub(super) fn mean(pixels: impl Iterator<Item = Self>) -> Self {
        let mut height = 0.0;
        let mut clarity = 0.0;
        let mut seen = 0.0;
        let mut colour = [0; 3];
        let mut count = 0;
        for pixel in pixels {
            seen += f32::from(pixel.clarity > 0.0);
            colour = std::array::from_fn(|i| colour[i] + u32::from(pixel.colour[i]));
            height += pixel.height;
            clarity += pixel.clarity;
            count += 1;
        }
        Self {
            colour: colour.map(|sum| (sum / count) as u8),
            height: height / seen.max(1.0),
            clarity: clarity / count as f32,
        }
    }
}

/// Looks at chunks, and remembers the colours that it has worked out.
pub(super) struct Renderer<'a> {
    registry: &'a Registry,
    paints: FxHashMap<BlockState, Paint>,
    tints: FxHashMap<Biome, Tints>,
    bedrock: Option<BlockState>,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(registry: &'a Registry) -> Self {
        let bedrock = BlockState::vanilla("bedrock").ok();
        Self { registry, paints: FxHashMap::default(), tints: FxHashMap::default(), bedrock }
    }

    /// The square at `x`, `z` when the chunk is cut into squares of `width` blocks.
    pub(super) fn square(&mut self, chunk: &Chunk, x: usize, z: usize, width: usize) -> Pixel {
        let corner = chunk.pos().block((x * width) as i32, 0, (z * width) as i32);
        if width == 1 {
            return self.column(chunk, corner).unwrap_or(Pixel::VOID);
        }
        // The mean of a few columns is nearly as smooth as that of all, and far quicker.
        let step = (width / 2).min(4);
        let offsets = || (step as i32 / 2..width as i32).step_by(step);
        let places = offsets().flat_map(|dz| offsets().map(move |dx| corner.offset(dx, 0, dz)));
        Pixel::mean(places.map(|at| self.column(chunk, at).unwrap_or(Pixel::VOID)))
    }

    /// A column of a tile, whose `runs` are from the top down.
    pub(super) fn runs(&mut self, mut runs: &[Run], dimension: &Dimension) -> Pixel {
        let is_roof = |run: &Run| run.top == ROOF && Some(run.block) == self.bedrock;
        if runs.first().is_some_and(is_roof) {
            let is_gap = |pair: &[Run]| pair[0].bottom > pair[1].top + 1;
            match runs.windows(2).position(is_gap) {
                Some(last_of_roof) => runs = &runs[last_of_roof + 1..],
                None => return Pixel::WALL,
            }
        }
        let Some(top) = runs.iter().position(|run| self.paint(run.block) != Paint::Clear) else {
            return Pixel::VOID;
        };
        let surface = &runs[top];
        let tints = self.tints(runs[top].biome);
        let below = runs[top..].iter().map(|run| (run.top, run.block));
        self.surface((surface.top, surface.block), below, dimension.height(), tints)
    }

    fn column(&mut self, chunk: &Chunk, at: BlockPos) -> Option<Pixel> {
        let top = if chunk.block(BlockPos { y: ROOF, ..at }) == self.bedrock {
            match downwards(chunk, at, ROOF).find(|(_, state)| state.is_air()) {
                Some((gap, _)) => gap.y,
                None => return Some(Pixel::WALL),
            }
        } else {
            chunk.top_block(at.x, at.z)?.0
        };
        let mut blocks = downwards(chunk, at, top).filter(|(_, state)| !state.is_air());
        let (pos, state) = blocks.find(|(_, state)| self.paint(*state) != Paint::Clear)?;
        let tints = self.tints(chunk.biome(pos)?);
        let below = blocks.map(|(pos, state)| (pos.y, state));
        Some(self.surface((pos.y, state), below, chunk.height(), tints))
    }

    /// The highest block that shows, with its y. `below` is what lies under it, from the top down.
    fn surface(
        &mut self,
        (y, state): (i32, BlockState),
        mut below: impl Iterator<Item = (i32, BlockState)>,
        range: HeightRange,
        tints: Tints,
    ) -> Pixel {
        if self.paint(state) != Paint::Water {
            // Grass and flowers give their colour, but would only roughen the relief.
            let height = (y - i32::from(!self.registry.is_solid(state))) as f32;
            let clarity = 1.0 - f32::from(self.registry.light(state)) / 18.0;
            return Pixel { colour: self.colour(state, tints), height, clarity };
        }
        // Water darkens with depth, and hides more of its bed.
        let bed =
            below.find(|(_, state)| !matches!(self.paint(*state), Paint::Water | Paint::Clear));
        let (bed_y, bed_colour) = match bed {
            Some((y, state)) => (y, self.colour(state, tints)),
            None => (range.min_y().min(y) - 1, ABYSS),
        };
        let depth = (y - bed_y) as f32;
        let water = blend(tints.water, ABYSS, depth / (depth + 26.0));
        let colour = blend(water, bed_colour, 1.0 / (1.9 + 0.45 * depth));
        Pixel { colour, height: y as f32 - 0.22 * depth, clarity: 0.8 }
    }

    fn colour(&mut self, state: BlockState, tints: Tints) -> Rgb {
        match self.paint(state) {
            Paint::Clear => Pixel::VOID.colour,
            Paint::Plain(colour) => colour,
            Paint::Grass => tints.grass,
            Paint::Foliage(percent) => blend([0; 3], tints.foliage, f32::from(percent) / 100.0),
            Paint::Water => tints.water,
        }
    }

    fn paint(&mut self, state: BlockState) -> Paint {
        *self.paints.entry(state).or_insert_with(|| colours::paint(self.registry, state))
    }

    fn tints(&mut self, biome: Biome) -> Tints {
        *self.tints.entry(biome).or_insert_with(|| colours::tints(&self.registry.biome_name(biome)))
    }
}

/// The blocks in the column of `at`, from the height `top` down.
fn downwards(
    chunk: &Chunk,
    at: BlockPos,
    top: i32,
) -> impl Iterator<Item = (BlockPos, BlockState)> {
    let places = (chunk.height().min_y()..=top).rev().map(move |y| BlockPos { y, ..at });
    places.filter_map(|pos| Some((pos, chunk.block(pos)?)))
}
