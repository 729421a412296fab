//! What lies under the overworld's surface: tunnels, caverns, lava and kinds of rock.

use chunkloom_actors::model::ChunkPos;
use pulp::{Arch, Simd, WithSimd};

use super::density::Density;
use crate::worldgen::blocks::Block::{self, *};
use crate::worldgen::canvas::Canvas;
use crate::worldgen::fields::lattice::{self, Level, RISE, Slab};
use crate::worldgen::fields::{Volume, curve, salted};

/// Caves are full of lava up to here.
const LAVA_TOP: i32 = -55;
/// The squared radius of a tunnel, in units of its two noises.
const TUNNEL_SIZE: f32 = 0.045;
/// By height, how rare caverns are, in standard deviations.
const CAVERN_RARITY: [(f32, f32); 5] =
    [(-62.0, 3.0), (-52.0, 1.3), (-10.0, 1.35), (40.0, 1.9), (120.0, 2.4)];
/// The same for veins of rock. They pinch out where their kinds change, and end below the surface,
/// where they would lengthen the fullest palettes.
const VEIN_RARITY: [(f32, f32); 8] = [
    (-8.0, 1.3),
    (0.0, 3.0),
    (6.0, 1.1),
    (18.0, 1.1),
    (24.0, 3.0),
    (30.0, 1.1),
    (41.0, 1.1),
    (48.0, 4.5),
];
/// Marks the sky and the sea, which stay as they are. It is no block's number.
const KEEP: u8 = u8::MAX;

pub(super) struct Caves {
    arch: Arch,
    /// Each is zero on a winding sheet. A tunnel follows the line where the two sheets cross.
    sheets: [Volume; 2],
    caverns: Volume,
    rocks: Volume,
}

impl Caves {
    pub(super) fn new(seed: u64, arch: Arch) -> Self {
        let volume = |name, width, height, octaves| {
            Volume::new(arch, salted(seed, name), width, height, octaves)
        };
        Self {
            arch,
            sheets: [volume("level sheets", 110, 52, 2), volume("upright sheets", 76, 90, 2)],
            caverns: volume("caverns", 90, 44, 3),
            rocks: volume("rocks", 22, 18, 1),
        }
    }

    /// Hollows out the rock that `ground` cast, but only where its density is above `roof`.
    pub(super) fn carve(
        &self,
        chunk: ChunkPos,
        ground: &Density,
        roof: &Level,
        canvas: &mut Canvas,
    ) {
        let has_rock = |level| lattice::inner(level).any(|value| value > 0.0);
        let count = ground.levels.iter().rposition(has_rock).map_or(0, |last| last + 2);
        let noises = [&self.sheets[0], &self.sheets[1], &self.caverns, &self.rocks]
            .map(|volume| volume.sample(chunk, ground.bottom, count.min(ground.levels.len())));
        self.arch.dispatch(Carve { ground, roof, noises: &noises, canvas });
    }
}

struct Carve<'a> {
    ground: &'a Density,
    roof: &'a Level,
    noises: &'a [Vec<Level>; 4],
    canvas: &'a mut Canvas,
}

impl WithSimd for Carve<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut roof = [0.0; 256];
        lattice::spread(self.roof, &mut roof);
        let mut slabs = [Slab::new(), Slab::new(), Slab::new(), Slab::new()];
        let mut ground = Slab::new();
        let mut layers = [[0; 256]; RISE as usize];
        for index in 0..self.noises[0].len().saturating_sub(1) {
            ground.load(&self.ground.levels, index);
            for (slab, levels) in slabs.iter_mut().zip(self.noises) {
                slab.load(levels, index);
            }
            let floor = self.ground.height_of(index);
            let rules: [_; RISE as usize] =
                std::array::from_fn(|dy| LayerRule::new(simd, floor + dy as i32));
            let least_rarity = rules.iter().map(|rule| rule.cavern_rarity).fold(f32::MAX, f32::min);
            for (i, roof) in S::as_simd_f32s(&roof).0.iter().enumerate() {
                let each = (0..RISE).zip(&rules).zip(&mut layers);
                if !rules[0].may_have_caves(&slabs, i, least_rarity) {
                    for ((dy, rule), blocks) in each {
                        let rock = rule.rock(slabs[3].vector(simd, i, dy));
                        S::as_mut_simd_u32s(blocks).0[i] =
                            rule.or_kept(ground.vector(simd, i, dy), rock);
                    }
                    continue;
                }
                for ((dy, rule), blocks) in each {
                    let depth = ground.vector(simd, i, dy);
                    let room = simd.sub_f32s(depth, *roof);
                    let sheets = [slabs[0].vector(simd, i, dy), slabs[1].vector(simd, i, dy)];
                    let is_cave = rule.is_cave(room, sheets, slabs[2].vector(simd, i, dy));
                    let block =
                        rule.put(is_cave, rule.hollow, rule.rock(slabs[3].vector(simd, i, dy)));
                    S::as_mut_simd_u32s(blocks).0[i] = rule.or_kept(depth, block);
                }
            }
            for (y, blocks) in (floor..).zip(&layers) {
                let Some(layer) = self.canvas.layer(y) else { continue };
                for (cell, block) in layer.iter_mut().zip(blocks) {
                    *cell = if *block as u8 == KEEP { *cell } else { *block as u8 };
                }
            }
        }
    }
}

/// What becomes of the blocks at one height.
struct LayerRule<S> {
    simd: S,
    y: f32,
    hollow: Block,
    cavern_rarity: f32,
    /// The rocks that run through the stone.
    veins: [Block; 2],
    vein_rarity: f32,
}

impl<S: Simd> LayerRule<S> {
    #[inline(always)]
    fn new(simd: S, y: i32) -> Self {
        let veins = match y {
            ..0 => [Tuff, Tuff],
            0..24 => [Granite, Andesite],
            _ => [Diorite, Granite],
        };
        let hollow = if y <= LAVA_TOP { Lava } else { Air };
        let y = y as f32;
        let (cavern_rarity, vein_rarity) = (curve(&CAVERN_RARITY, y), curve(&VEIN_RARITY, y));
        Self { simd, y, hollow, cavern_rarity, veins, vein_rarity }
    }

    /// False if the noises surely make no cave in the slab's columns of the vector `i`.
    #[inline(always)]
    fn may_have_caves(&self, [a, b, caverns, _]: &[Slab; 4], i: usize, least_rarity: f32) -> bool {
        // Far more than any rounding.
        const MARGIN: f32 = 0.005;
        let (simd, reach) = (self.simd, TUNNEL_SIZE.sqrt() + MARGIN);
        let ([a_low, a_high], [b_low, b_high]) = (a.range(simd, i), b.range(simd, i));
        let is_near_both = simd.and_m32s(
            self.below(simd.max_f32s(a_low, b_low), reach),
            self.above(simd.min_f32s(a_high, b_high), -reach),
        );
        let is_roomy = self.above(caverns.range(simd, i)[1], least_rarity - MARGIN);
        simd.first_true_m32s(simd.or_m32s(is_near_both, is_roomy)) < S::F32_LANES
    }

    /// Caves taper off as the `room` under the roof runs out, so that none has a flat ceiling.
    #[inline(always)]
    fn is_cave(&self, room: S::f32s, [a, b]: [S::f32s; 2], cavern: S::f32s) -> S::m32s {
        let simd = self.simd;
        let off_course = simd.add_f32s(simd.mul_f32s(a, a), simd.mul_f32s(b, b));
        let taper = simd.mul_f32s(room, simd.splat_f32s(TUNNEL_SIZE / 6.0));
        let is_tunnel = simd
            .and_m32s(self.below(off_course, TUNNEL_SIZE), simd.less_than_f32s(off_course, taper));
        let taper = simd.mul_f32s(room, simd.splat_f32s(0.12));
        let needed = simd.sub_f32s(simd.splat_f32s(self.cavern_rarity + 2.5), taper);
        let is_cavern = simd.and_m32s(
            simd.and_m32s(self.above(cavern, self.cavern_rarity), self.above(room, 0.0)),
            simd.less_than_f32s(needed, cavern),
        );
        simd.or_m32s(is_tunnel, is_cavern)
    }

    #[inline(always)]
    fn rock(&self, kind: S::f32s) -> S::u32s {
        let block = self.simd.splat_u32s(Stone as u32);
        let block = self.put(self.above(kind, self.y / 2.5), Deepslate, block);
        let block = self.put(self.above(kind, self.vein_rarity), self.veins[0], block);
        self.put(self.below(kind, -self.vein_rarity), self.veins[1], block)
    }

    /// `block` where there is ground.
    #[inline(always)]
    fn or_kept(&self, depth: S::f32s, block: S::u32s) -> S::u32s {
        self.simd.select_u32s(self.above(depth, 0.0), block, self.simd.splat_u32s(KEEP.into()))
    }

    #[inline(always)]
    fn put(&self, mask: S::m32s, block: Block, elsewhere: S::u32s) -> S::u32s {
        self.simd.select_u32s(mask, self.simd.splat_u32s(block as u32), elsewhere)
    }

    #[inline(always)]
    fn above(&self, values: S::f32s, limit: f32) -> S::m32s {
        self.simd.less_than_f32s(self.simd.splat_f32s(limit), values)
    }

    #[inline(always)]
    fn below(&self, values: S::f32s, limit: f32) -> S::m32s {
        self.simd.less_than_f32s(values, self.simd.splat_f32s(limit))
    }
}
