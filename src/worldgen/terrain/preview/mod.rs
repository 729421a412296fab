//! The fast path: what each variant looks like from afar, from its noise alone.
//!
//! It has no caves, ores or small plants. The noise is that of the chunks, on their own lattice
//! in near tiles and on a wider one in far tiles.

mod end;
mod grid;
mod nether;
mod overworld;

use crate::worldgen::fields::lattice::RISE;

/// The bottom and top of each stretch of rock, from the highest down, in a column whose density
/// is `levels` from y=0 up.
#[inline]
fn rocks(levels: &[f32]) -> impl Iterator<Item = (i32, i32)> {
    let pairs = levels.windows(2).enumerate().rev();
    let mut faces =
        pairs.filter(|(_, pair)| (pair[0] > 0.0) != (pair[1] > 0.0)).map(|(index, pair)| {
            index as i32 * RISE + (RISE as f32 * pair[0] / (pair[0] - pair[1])) as i32
        });
    let end = (levels.len() as i32 - 1) * RISE;
    let mut roof = levels.last().is_some_and(|last| *last > 0.0).then_some(end - 1);
    std::iter::from_fn(move || {
        let top = roof.take().or_else(|| faces.next())?;
        Some((faces.next().map_or(0, |gap| gap + 1), top))
    })
    .filter(|(bottom, top)| bottom <= top)
}
