//! 2D fractal noise.

use chunkloom_actors::model::hash::Random;
use noise::Vector2;
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

/// The standard deviation of one octave of `perlin_2d`.
const DEVIATION: f64 = 0.43;
/// Not 2, so that the octaves' grids never line up.
const LACUNARITY: f64 = 2.07;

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

impl NoiseHasher for Corners {
    #[inline(always)]
    fn hash(&self, corner: &[isize]) -> usize {
        let steps = corner.iter().zip([0x9e37_79b9_7f4a_7c15_u64, 0xc2b2_ae3d_27d4_eb4f]);
        let sum = steps.fold(self.0, |sum, (at, step)| sum ^ (*at as u64).wrapping_mul(step));
        ((sum ^ (sum >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 56) as usize
    }
}

impl Octave {
    #[inline(always)]
    fn at(&self, x: f64, z: f64) -> f64 {
        let (u, v) = (x * self.cos - z * self.sin, x * self.sin + z * self.cos);
        perlin_2d(Vector2::new(u + self.shift[0], v + self.shift[1]), &self.corners)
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

    /// From 0 in valleys to 1 on sharp crests, with the finer ridges branching off the broader.
    pub(crate) fn ridges(&self, x: f64, z: f64) -> f32 {
        let mut sum = 0.0;
        let mut most = 0.0;
        let mut weight = 1.0;
        for octave in &self.0 {
            let crest = 1.0 - octave.at(x, z).abs();
            let crest = crest * crest * weight;
            weight = (crest * 1.5 + 0.2).min(1.0);
            sum += crest * octave.amplitude;
            most += octave.amplitude;
        }
        (sum / most) as f32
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
    fn corners_do_not_repeat_after_256_cells() {
        let corners = Corners(7);
        let same = |x: &isize| corners.hash(&[*x, 3]) % 4 == corners.hash(&[x + 256, 3]) % 4;
        assert!((150..350).contains(&(0..1000).filter(same).count()));
    }
}
