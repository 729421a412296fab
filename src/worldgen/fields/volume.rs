//! 3D fractal gradient noise, a whole lattice at a time.
//!
//! Vector lanes run across the nodes of a level. Along a vertical line, what one horizontal face
//! of a noise cell contributes is linear in `y`. So each face is hashed and blended once, for all
//! the levels that touch it, and a level costs only a few multiplications.
//!
//! Every lane does the same IEEE operations in the same order, with no fused multiply-add, so
//! every instruction set gives the same bits.

use chunkloom_actors::model::hash::{self, Random};
use chunkloom_actors::model::{BlockPos, ChunkPos};
use pulp::{Arch, Simd, WithSimd};

use super::lattice::{APRON, Level, RISE, ROW, STEP};
use super::lerp_vectors as mix;

/// The standard deviation of one octave.
const DEVIATION: f32 = 0.18;
const LANES: usize = ROW * ROW;
/// Odd numbers that spread neighbouring cells apart before they are hashed, for `x` and `z`.
const STRIDES: [u32; 2] = [0x9e37_79b1, 0x85eb_ca77];

/// A smooth function of `x`, `y` and `z`.
pub struct Volume {
    octaves: Vec<Octave>,
    arch: Arch,
}

struct Octave {
    seed: u64,
    /// In whole blocks, so that a position splits into a cell and a remainder with no rounding.
    size: [i64; 3],
    shift: [i64; 3],
    amplitude: f32,
}

impl Volume {
    /// The broadest octave has cells `width` blocks wide and `height` high. Each next one is about
    /// half as large and half as strong.
    pub fn new(arch: Arch, seed: u64, width: u32, height: u32, octaves: u32) -> Self {
        let mut random = Random::new(seed);
        let amplitudes = (0..octaves).map(|index| 1.0 / (1 << index) as f32);
        let scale = DEVIATION * amplitudes.clone().map(|each| each * each).sum::<f32>().sqrt();
        let octave = |(index, amplitude): (usize, f32)| {
            // Odd sizes keep the cells from lining up with the lattice, or with each other.
            let size = [width, height, width].map(|blocks| i64::from(blocks >> index) | 1);
            let shift = size.map(|_| i64::from(random.below(1 << 16)));
            Octave { seed: random.bits(), size, shift, amplitude: amplitude / scale }
        };
        Self { octaves: amplitudes.enumerate().map(octave).collect(), arch }
    }

    /// The noise at the nodes in and around `chunk`, on `count` levels from `bottom` up.
    pub fn sample(&self, chunk: ChunkPos, bottom: i32, count: usize) -> Vec<[f32; LANES]> {
        self.sample_from(chunk.block(-APRON, bottom, -APRON), STEP, count)
    }

    /// The noise at 8x8 nodes that are `step` blocks apart, on `count` levels, with `first` as
    /// the lowest north-west node.
    pub(crate) fn sample_from(&self, first: BlockPos, step: i32, count: usize) -> Vec<Level> {
        let mut levels = vec![[0.0; LANES]; count];
        self.arch.dispatch(Kernel { octaves: &self.octaves, first, step, levels: &mut levels });
        levels
    }
}

struct Kernel<'a> {
    octaves: &'a [Octave],
    first: BlockPos,
    step: i32,
    levels: &'a mut [Level],
}

impl WithSimd for Kernel<'_> {
    type Output = ();

    // Only what is inlined into this is compiled for the chosen instruction set.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let corner = self.first;
        let step = self.step;
        for octave in self.octaves {
            let axes = [Axis::new(octave, 0, corner.x, step), Axis::new(octave, 2, corner.z, step)];
            let (mut cell, mut rest) = octave.split(1, corner.y.into());
            let mut faces = [Face::EMPTY, Face::EMPTY];
            let mut loaded = [None; 2];
            for level in self.levels.iter_mut() {
                for y in [cell, cell + 1] {
                    let slot = (y & 1) as usize;
                    if loaded[slot].replace(y) != Some(y) {
                        faces[slot].load(simd, &axes, hash::combine(octave.seed, y as u64));
                    }
                }
                let pair = [&faces[(cell & 1) as usize], &faces[(!cell & 1) as usize]];
                add_level(simd, level, pair, rest as f32 / octave.size[1] as f32, octave.amplitude);
                rest += i64::from(RISE);
                while rest >= octave.size[1] {
                    cell += 1;
                    rest -= octave.size[1];
                }
            }
        }
    }
}

impl Octave {
    /// The cell that holds the coordinate `at`, and how many blocks into it that lies.
    #[inline(always)]
    fn split(&self, axis: usize, at: i64) -> (i64, i64) {
        let at = at + self.shift[axis];
        (at.div_euclid(self.size[axis]), at.rem_euclid(self.size[axis]))
    }
}

/// Where each node lies in its cell, along `x` or `z`.
struct Axis {
    key: [u32; LANES],
    part: Level,
    fade: Level,
}

impl Axis {
    #[inline(always)]
    fn new(octave: &Octave, axis: usize, corner: i32, step: i32) -> Self {
        let mut this = Self { key: [0; LANES], part: [0.0; LANES], fade: [0.0; LANES] };
        for index in 0..ROW {
            let (cell, rest) =
                octave.split(axis, i64::from(corner) + index as i64 * i64::from(step));
            let part = rest as f32 / octave.size[axis] as f32;
            for other in 0..ROW {
                let lane = if axis == 0 { other * ROW + index } else { index * ROW + other };
                this.key[lane] = (cell as u32).wrapping_mul(STRIDES[axis / 2]);
                this.part[lane] = part;
                this.fade[lane] = fade(part);
            }
        }
        this
    }
}

/// What a horizontal face of the cells gives a point `dy` cells above it: `value + slope * dy`.
struct Face {
    value: Level,
    slope: Level,
}

impl Face {
    const EMPTY: Self = Self { value: [0.0; LANES], slope: [0.0; LANES] };

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, [x, z]: &[Axis; 2], seed: u64) {
        let (values, slopes) =
            (vectors_mut::<S>(&mut self.value), vectors_mut::<S>(&mut self.slope));
        let (x_keys, z_keys) = (S::as_simd_u32s(&x.key).0, S::as_simd_u32s(&z.key).0);
        let seed = simd.splat_u32s(seed as u32);
        let one = simd.splat_f32s(1.0);
        for i in 0..values.len() {
            let (west, north) = (x_keys[i], z_keys[i]);
            let east = simd.add_u32s(west, simd.splat_u32s(STRIDES[0]));
            let south = simd.add_u32s(north, simd.splat_u32s(STRIDES[1]));
            let (dx, dz) = (vectors::<S>(&x.part)[i], vectors::<S>(&z.part)[i]);
            let (back_x, back_z) = (simd.sub_f32s(dx, one), simd.sub_f32s(dz, one));
            let a = corner(simd, seed, [west, north], [dx, dz]);
            let b = corner(simd, seed, [east, north], [back_x, dz]);
            let c = corner(simd, seed, [west, south], [dx, back_z]);
            let d = corner(simd, seed, [east, south], [back_x, back_z]);
            let (u, v) = (vectors::<S>(&x.fade)[i], vectors::<S>(&z.fade)[i]);
            values[i] = mix(simd, mix(simd, a.0, b.0, u), mix(simd, c.0, d.0, u), v);
            slopes[i] = mix(simd, mix(simd, a.1, b.1, u), mix(simd, c.1, d.1, u), v);
        }
    }
}

/// A corner's random gradient: its horizontal part times `distance`, and its vertical part.
#[inline(always)]
fn corner<S: Simd>(
    simd: S,
    seed: S::u32s,
    keys: [S::u32s; 2],
    distance: [S::f32s; 2],
) -> (S::f32s, S::f32s) {
    let bits = simd.add_u32s(simd.xor_u32s(keys[0], seed), keys[1]);
    let bits = scramble(simd, scramble(simd, bits, 0x7feb_352d), 0x846c_a68b);
    let x = simd.mul_f32s(signed_unit(simd, bits, 0), distance[0]);
    let z = simd.mul_f32s(signed_unit(simd, bits, 8), distance[1]);
    (simd.add_f32s(x, z), signed_unit(simd, bits, 16))
}

#[inline(always)]
fn scramble<S: Simd>(simd: S, bits: S::u32s, factor: u32) -> S::u32s {
    let high = simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(15));
    simd.mul_u32s(simd.xor_u32s(bits, high), simd.splat_u32s(factor))
}

/// From -1 to 1. The bits after the first `skip` become the mantissa of a number from 2 to 4.
#[inline(always)]
fn signed_unit<S: Simd>(simd: S, bits: S::u32s, skip: u32) -> S::f32s {
    let bits = simd.wrapping_dyn_shl_u32s(bits, simd.splat_u32s(skip));
    let mantissa = simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(9));
    let number = simd.or_u32s(mantissa, simd.splat_u32s(2f32.to_bits()));
    simd.sub_f32s(simd.transmute_f32s_u32s(number), simd.splat_f32s(3.0))
}

/// Adds one octave to a level that lies `part` of the way up from one face to the next.
#[inline(always)]
fn add_level<S: Simd>(simd: S, level: &mut Level, faces: [&Face; 2], part: f32, amplitude: f32) {
    let upper = fade(part) * amplitude;
    for (face, weight, dy) in [(faces[0], amplitude - upper, part), (faces[1], upper, part - 1.0)] {
        let (weight, dy) = (simd.splat_f32s(weight), simd.splat_f32s(dy));
        let (values, slopes) = (vectors::<S>(&face.value), vectors::<S>(&face.slope));
        for (i, sum) in vectors_mut::<S>(level).iter_mut().enumerate() {
            let value = simd.add_f32s(values[i], simd.mul_f32s(slopes[i], dy));
            *sum = simd.add_f32s(*sum, simd.mul_f32s(value, weight));
        }
    }
}

#[inline(always)]
fn fade(part: f32) -> f32 {
    part * part * part * (part * (part * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
fn vectors<S: Simd>(level: &Level) -> &[S::f32s] {
    S::as_simd_f32s(level).0
}

#[inline(always)]
fn vectors_mut<S: Simd>(level: &mut Level) -> &mut [S::f32s] {
    S::as_mut_simd_f32s(level).0
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: [ChunkPos; 3] =
        [ChunkPos::new(0, -1), ChunkPos::new(1_874_937, -1_874_937), ChunkPos::new(-77, 1_874_937)];

    fn bits(arch: Arch, chunk: ChunkPos, bottom: i32) -> Vec<[u32; LANES]> {
        let levels = Volume::new(arch, 5, 96, 48, 4).sample(chunk, bottom, 49);
        levels.iter().map(|level| level.map(f32::to_bits)).collect()
    }

    #[test]
    fn the_vector_kernel_gives_the_same_bits_as_the_portable_one() {
        for chunk in PLACES {
            assert_eq!(bits(Arch::new(), chunk, -64), bits(Arch::Scalar, chunk, -64));
        }
    }

    #[test]
    fn a_node_has_one_value_whichever_chunk_asks() {
        for chunk in PLACES {
            let here = bits(Arch::new(), chunk, -64);
            let there = bits(Arch::new(), chunk.offset(1, 1), -56);
            for (here, there) in here[1..].iter().zip(there) {
                assert_eq!(here[4 * ROW + 4..][..4], there[..4]);
            }
        }
    }

    #[test]
    fn a_volume_is_as_varied_and_smooth_far_out_as_at_the_origin() {
        let volume = Volume::new(Arch::new(), 5, 64, 64, 1);
        for chunk in PLACES {
            let levels: Vec<_> =
                (0..200).flat_map(|i| volume.sample(chunk.offset(i * 3, i), 0, 40)).collect();
            let mean =
                |of: fn(&Level) -> f32| levels.iter().map(of).sum::<f32>() / levels.len() as f32;
            let variance = mean(|l| l[0] * l[0]);
            let step = mean(|l| (l[1] - l[0]).abs());
            assert!(
                (0.8..1.25).contains(&variance) && (0.05..0.25).contains(&step),
                "{variance} {step}"
            );
        }
    }
}
