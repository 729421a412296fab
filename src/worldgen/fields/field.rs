//! 2D fractal noise.

use chunkloom_actors::model::hash::Random;
use noise::Vector2;
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;
use pulp::{Arch, Simd, WithSimd};

/// The standard deviation of one octave of `perlin_2d`.
const DEVIATION: f64 = 0.43;
/// Not 2, so that the octaves' grids never line up.
const LACUNARITY: f64 = 2.07;
/// Odd numbers that spread neighbouring corners apart before they are hashed, for `x` and `z`.
const STRIDES: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f];

/// A smooth function of `x` and `z`.
pub(crate) struct Field(Vec<Octave>);

/// Each is turned and shifted, which hides Perlin's axes and its zeros at whole coordinates.
struct Octave {
    corners: Corners,
    cos: f64,
    sin: f64,
    shift: [f64; 2],
    amplitude: f64,
}

/// Stands in for `noise`'s permutation table, which repeats every 256 cells and has 32-bit seeds.
struct Corners(u64);

impl Corners {
    /// `spread` is the corner's two coordinates, each times its stride, and XORed.
    #[inline(always)]
    fn mixed(&self, spread: u64) -> u64 {
        let sum = self.0 ^ spread;
        (sum ^ (sum >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 56
    }
}

impl NoiseHasher for Corners {
    #[inline(always)]
    fn hash(&self, corner: &[isize]) -> usize {
        let steps = corner.iter().zip(STRIDES);
        self.mixed(steps.fold(0, |sum, (at, step)| sum ^ (*at as u64).wrapping_mul(step))) as usize
    }
}

impl Octave {
    #[inline(always)]
    fn at(&self, x: f64, z: f64) -> f64 {
        let (u, v) = (x * self.cos - z * self.sin, x * self.sin + z * self.cos);
        perlin_2d(Vector2::new(u + self.shift[0], v + self.shift[1]), &self.corners)
    }

    /// [`Self::at`] with no branch, so that a loop over it becomes vector instructions.
    #[inline(always)]
    fn in_lane(&self, x: f64, z: f64) -> f64 {
        // Adding this leaves a whole number in the low bits.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let u = x * self.cos - z * self.sin + self.shift[0];
        let v = x * self.sin + z * self.cos + self.shift[1];
        let (cell_u, cell_v) = (u.floor(), v.floor());
        let (east, south) = (u - cell_u, v - cell_v);
        let spread = |cell: f64, stride: u64| {
            let low =
                (cell + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).wrapping_mul(stride);
            (low, low.wrapping_add(stride))
        };
        let ((west, far_east), (north, far_south)) =
            (spread(cell_u, STRIDES[0]), spread(cell_v, STRIDES[1]));
        let slope = |corner: u64, east: f64, south: f64| {
            let signs = self.corners.mixed(corner);
            f64::from_bits(east.to_bits() ^ signs << 63)
                + f64::from_bits(south.to_bits() ^ signs >> 1 << 63)
        };
        let ease = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let mix = |from: f64, to: f64, part: f64| to * part + from * (1.0 - part);
        let side = |column: u64, east: f64| {
            mix(
                slope(column ^ north, east, south),
                slope(column ^ far_south, east, south - 1.0),
                ease(south),
            )
        };
        let value = mix(side(west, east), side(far_east, east - 1.0), ease(east));
        (value * (2.0 / std::f64::consts::SQRT_2)).clamp(-1.0, 1.0)
    }
}

/// For each place, folds the octaves into `start`: `add` gets each one's value and its amplitude.
struct Kernel<'a, T, F> {
    field: &'a Field,
    places: [&'a [f64]; 2],
    start: T,
    add: F,
}

impl<T: Copy, F: Fn(T, f64, f64) -> T> WithSimd for Kernel<'_, T, F> {
    type Output = Vec<T>;

    // Only what is inlined into this is compiled for the chosen instruction set.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<T> {
        let [xs, zs] = self.places;
        let mut sums = vec![self.start; xs.len()];
        for octave in &self.field.0 {
            for (sum, (x, z)) in sums.iter_mut().zip(xs.iter().zip(zs)) {
                *sum = (self.add)(*sum, octave.in_lane(*x, *z), octave.amplitude);
            }
        }
        sums
    }
}

/// The ridges of the octaves so far, and how much the next one counts.
#[derive(Clone, Copy)]
struct Ridges {
    sum: f64,
    weight: f64,
}

impl Ridges {
    const NONE: Self = Self { sum: 0.0, weight: 1.0 };

    #[inline(always)]
    fn add(self, value: f64, amplitude: f64) -> Self {
        let crest = 1.0 - value.abs();
        let crest = crest * crest * self.weight;
        Self { sum: self.sum + crest * amplitude, weight: (crest * 1.5 + 0.2).min(1.0) }
    }
}

impl Field {
    /// The broadest octave has cells of `width` blocks, and each next one `gain` times its height.
    pub(crate) fn new(seed: u64, width: f64, octaves: usize, gain: f64) -> Self {
        let mut random = Random::new(seed);
        let mut frequency = 1.0 / width;
        let mut amplitude = 1.0;
        let mut power = 0.0;
        let mut list = Vec::new();
        for _ in 0..octaves {
            let (sin, cos) = libm::sincos(random.unit() * std::f64::consts::TAU);
            let corners = Corners(random.bits());
            let shift = [random.unit(), random.unit()];
            list.push(Octave {
                corners,
                cos: cos * frequency,
                sin: sin * frequency,
                shift,
                amplitude,
            });
            power += amplitude * amplitude;
            frequency *= LACUNARITY;
            amplitude *= gain;
        }
        list.iter_mut().for_each(|octave| octave.amplitude /= DEVIATION * libm::sqrt(power));
        Self(list)
    }

    pub(crate) fn at(&self, x: f64, z: f64) -> f32 {
        self.0.iter().map(|octave| octave.at(x, z) * octave.amplitude).sum::<f64>() as f32
    }

    /// [`Self::at`] for many `x` and as many `z`, several times as fast.
    pub(crate) fn at_each(&self, places: [&[f64]; 2]) -> Vec<f32> {
        let add = |sum: f64, value: f64, amplitude: f64| sum + value * amplitude;
        let sums = Arch::new().dispatch(Kernel { field: self, places, start: 0.0, add });
        sums.into_iter().map(|it| it as f32).collect()
    }

    /// From 0 in valleys to 1 on sharp crests, with the finer ridges branching off the broader.
    pub(crate) fn ridges(&self, x: f64, z: f64) -> f32 {
        let add = |ridges: Ridges, octave: &Octave| ridges.add(octave.at(x, z), octave.amplitude);
        (self.0.iter().fold(Ridges::NONE, add).sum / self.amplitude()) as f32
    }

    /// As [`Self::at_each`], for [`Self::ridges`].
    pub(crate) fn ridges_at_each(&self, places: [&[f64]; 2]) -> Vec<f32> {
        let kernel = Kernel { field: self, places, start: Ridges::NONE, add: Ridges::add };
        let most = self.amplitude();
        Arch::new().dispatch(kernel).into_iter().map(|it| (it.sum / most) as f32).collect()
    }

    fn amplitude(&self) -> f64 {
        self.0.iter().map(|octave| octave.amplitude).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_has_unit_spread_at_the_origin_and_at_the_edge_of_the_world() {
        let field = Field::new(u64::MAX, 50.0, 3, 0.5);
        for start in [0.0, -29_999_000.0] {
            let at =
                |i: i32| field.at(start + f64::from(i % 64 * 37), start + f64::from(i / 64 * 41));
            let variance = (0..4096).map(|i| at(i) * at(i)).sum::<f32>() / 4096.0;
            assert!((0.8..1.2).contains(&variance), "{variance}");
        }
    }

    #[test]
    fn many_places_at_once_give_the_same_bits_as_each_alone() {
        let (field, mut random) = (Field::new(3, 36.0, 5, 0.5), Random::new(1));
        for reach in [100.0, 3e7] {
            let [xs, zs] = [(); 2]
                .map(|()| Vec::from_iter((0..2001).map(|_| (2.0 * random.unit() - 1.0) * reach)));
            let alone: Vec<_> = xs.iter().zip(&zs).map(|(x, z)| field.at(*x, *z)).collect();
            assert_eq!(field.at_each([&xs, &zs]), alone);
            let alone: Vec<_> = xs.iter().zip(&zs).map(|(x, z)| field.ridges(*x, *z)).collect();
            assert_eq!(field.ridges_at_each([&xs, &zs]), alone);
        }
    }

    #[test]
    fn corners_do_not_repeat_after_256_cells() {
        let corners = Corners(7);
        let same = |x: &isize| corners.hash(&[*x, 3]) % 4 == corners.hash(&[x + 256, 3]) % 4;
        assert!((150..350).contains(&(0..1000).filter(same).count()));
    }
}
