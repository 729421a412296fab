//! Noise: broad 2D fields from the `noise` crate, and 3D volumes from a vector kernel.
//!
//! Both have a mean of 0 and a standard deviation near 1, so thresholds read as rarities. Neither
//! repeats, or loses precision, anywhere in the world.

mod field;
pub(super) mod lattice;
mod volume;

use chunkloom_actors::model::hash;
use pulp::Simd;

pub(super) use field::Field;
pub use volume::Volume;

/// The seed of the part called `name`, so that adding a part leaves the others as they were.
pub(super) fn salted(seed: u64, name: &str) -> u64 {
    hash::combine(seed, hash::of_bytes(name.as_bytes()))
}

#[inline(always)]
pub(super) fn lerp(from: f32, to: f32, part: f32) -> f32 {
    from + (to - from) * part
}

/// [`lerp`] in each lane, to the same bits.
#[inline(always)]
fn lerp_vectors<S: Simd>(simd: S, from: S::f32s, to: S::f32s, part: S::f32s) -> S::f32s {
    simd.add_f32s(from, simd.mul_f32s(simd.sub_f32s(to, from), part))
}

/// 0 at `from`, 1 at `to`, and an S-curve between. `from` may be the larger.
#[inline]
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// Straight lines through `points`, which are sorted, and level beyond their ends.
#[inline]
pub(super) fn curve<const N: usize>(points: &[(f32, f32); N], value: f32) -> f32 {
    let next = points.iter().filter(|point| point.0 < value).count().clamp(1, N - 1);
    let (from, to) = (points[next - 1], points[next]);
    lerp(from.1, to.1, ((value - from.0) / (to.0 - from.0)).clamp(0.0, 1.0))
}
