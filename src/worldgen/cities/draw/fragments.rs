//! Takes away the pieces that a blast or decay has cut off from the ground.

use super::brush::Brush;
use crate::BlockState;
use crate::worldgen::canvas;

/// One height of a chunk: bit x of row z.
type Layer = [u16; 16];

/// Clears what is above `street`, up to `top`, unless a chain of blocks that touch, if only by a
/// corner, leads from it to the ground or to one of the columns that `is_held` from outside.
pub(super) fn fall(
    street: i32,
    top: i32,
    is_held: impl Fn(i32, i32) -> bool,
    brush: &mut Brush<'_, '_>,
) {
    let layer_of = |has: &dyn Fn(i32, i32) -> bool| {
        let mut layer: Layer = [0; 16];
        canvas::columns().for_each(|(x, z)| layer[z as usize] |= u16::from(has(x, z)) << x);
        layer
    };
    let blocks: Vec<_> =
        (street..=top).map(|y| layer_of(&|x, z| !brush.get(x, y, z).is_air())).collect();
    let anchors = layer_of(&is_held);
    let mut held: Vec<_> = blocks.iter().map(|layer| both(layer, &anchors)).collect();
    let Some(ground) = held.first_mut() else { return };
    *ground = blocks[0];
    while grow(&mut held, &blocks) {}
    for ((y, layer), held) in
        (street..).zip(&blocks).zip(&held).filter(|((_, all), held)| all != held)
    {
        let is_loose =
            |(x, z): &(i32, i32)| (layer[*z as usize] & !held[*z as usize]) >> x & 1 == 1;
        canvas::columns().filter(is_loose).for_each(|(x, z)| brush.set(x, y, z, BlockState::AIR));
    }
}

fn both(one: &Layer, other: &Layer) -> Layer {
    std::array::from_fn(|z| one[z] & other[z])
}

/// One sweep up and down. False if nothing more is held.
fn grow(held: &mut [Layer], blocks: &[Layer]) -> bool {
    let mut has_grown = false;
    for y in (0..held.len()).chain((0..held.len()).rev()) {
        while held[y] != blocks[y] {
            let near = &held[y.saturating_sub(1)..held.len().min(y + 2)];
            let row =
                |z: usize| near.iter().fold(0, |bits, layer| bits | layer.get(z).unwrap_or(&0));
            let rows = |z: usize| row(z.wrapping_sub(1)) | row(z) | row(z + 1);
            let reached =
                both(&std::array::from_fn(|z| rows(z) << 1 | rows(z) | rows(z) >> 1), &blocks[y]);
            if reached == held[y] {
                break;
            }
            held[y] = reached;
            has_grown = true;
        }
    }
    has_grown
}
