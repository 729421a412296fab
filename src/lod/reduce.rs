//! From a batch's chunks to what can be seen of them from outside.
//!
//! A *gap* is a stretch of a column with no opaque block in it. Some gaps are *open*, and the rest
//! are caves. A block shows if it is in an open gap or touches one.

use chunkloom_actors::model::light::{self, FILLED, Light, MAX, Page};
use chunkloom_actors::model::view::tile_of;
use chunkloom_actors::model::{BatchPos, raw};

use super::heights::Heights;
use super::tile::{COLUMNS, Run, SIDE, Tile};
use crate::{BlockState, Chunk, Registry};

const CHUNKS_ACROSS: usize = 4;
/// A dark gap this tall is the space under an island or a great roof, and not a cave.
const HALL_HEIGHT: usize = 16;
/// Halls are looked for from this height up, and wherever a whole subchunk is air.
const LOWEST_HALL_Y: i32 = 64;

/// The level-0 tile of `batch`, whose 16 `chunks` come row by row.
pub(crate) fn reduce(batch: BatchPos, chunks: &[Chunk], registry: &Registry) -> Tile {
    // The sets of heights are most of the work, so a usual dimension does not pay for a tall one.
    match chunks[0].height().blocks().div_ceil(64) {
        ..=6 => reduce_with::<6>(batch, chunks, registry),
        7..=16 => reduce_with::<16>(batch, chunks, registry),
        _ => reduce_with::<64>(batch, chunks, registry),
    }
}

fn reduce_with<const WORDS: usize>(batch: BatchPos, chunks: &[Chunk], registry: &Registry) -> Tile {
    let mut light = Light::of_sky(chunks, CHUNKS_ACROSS, registry);
    let mut sights = vec![Visibility::<WORDS> { open: Heights::NONE, air: Heights::NONE }; COLUMNS];
    let mut lowest = Vec::new();
    for (index, chunk) in chunks.iter().enumerate() {
        lowest.push(survey(index, chunk, &mut light, &mut sights));
    }
    // Lava in deep caves is most of a chunk's block light, and none of it gets out.
    light.add_blocks(|chunk| lowest[chunk].saturating_sub(1));
    let mut tile = Tile::begin(tile_of(batch, 0), true);
    for z in 0..SIDE {
        for x in 0..SIDE {
            trace(x, z, &chunks[z / 16 * CHUNKS_ACROSS + x / 16], &sights, &light, &mut tile.runs);
            tile.end_column();
        }
    }
    tile
}

/// What is known of one column.
#[derive(Clone, Copy)]
struct Visibility<const WORDS: usize> {
    /// The heights in open gaps.
    open: Heights<WORDS>,
    /// The air among those.
    air: Heights<WORDS>,
}

/// Finds the open gaps of one chunk, and returns the lowest layer that has any.
fn survey<const WORDS: usize>(
    index: usize,
    chunk: &Chunk,
    light: &mut Light<'_>,
    sights: &mut [Visibility<WORDS>],
) -> usize {
    let subchunks = raw::subchunks(chunk);
    let height = chunk.height();
    let layers = subchunks.len();
    let has_sky = light::has_sky(height);
    let is_air = |layer: usize| subchunks[layer].palette() == [BlockState::AIR];
    let halls = ((LOWEST_HALL_Y - height.min_y()).max(0) as usize / 16).min(layers - 1);
    let may_open = |layer: &usize| !has_sky || is_air(*layer) || light.sky(index, *layer).is_some();
    let searched = (0..halls).find(may_open).unwrap_or(halls);
    let sky = (0..layers).rfind(|layer| !is_air(*layer)).map_or(0, |layer| layer + 1);

    let mut masks = Vec::new();
    // An open gap, such as a deep sea, may go on below the layers in which it can be found.
    let mut first = sky;
    let mut descending = [true; 256];
    while first > 0 && (first > searched || descending.contains(&true)) {
        first -= 1;
        let lit = light.sky(index, first).map_or([0; 256], |page| columns(page, |it| it > 0));
        let opacities = light.opacities(index, first);
        let opaque = columns(opacities, |it| it & MAX == MAX);
        for (descends, opaque) in descending.iter_mut().zip(opaque) {
            *descends = if first >= searched { opaque & 1 == 0 } else { *descends && opaque == 0 };
        }
        masks.push((first, opaque, columns(opacities, |it| it & FILLED == 0), lit));
    }

    let top = layers * 16;
    let mut lowest = layers * 16;
    for column in 0..256 {
        let [mut opaque, mut air, mut lit, mut open] = [Heights::NONE; 4];
        for (layer, opaques, airs, lits) in &masks {
            opaque.add_layer(*layer, opaques[column]);
            air.add_layer(*layer, airs[column]);
            lit.add_layer(*layer, lits[column]);
        }
        air.add(sky * 16, top);
        opaque.add(0, first * 16);
        let clear = !opaque;
        let mut end = top;
        while let Some(high) = clear.below(end).filter(|high| *high >= searched * 16) {
            end = opaque.below(high).map_or(0, |y| y + 1);
            let is_hall = high + 1 - end >= HALL_HEIGHT && air.has(high);
            let is_lit = lit.below(high + 1).is_some_and(|y| y >= end);
            if !has_sky || high + 1 == top || is_hall || is_lit {
                open.add(end, high + 1);
                lowest = lowest.min(end);
            }
        }
        let (x, z) =
            (index % CHUNKS_ACROSS * 16 + column % 16, index / CHUNKS_ACROSS * 16 + column / 16);
        sights[z * SIDE + x] = Visibility { open, air: air & open };
    }
    lowest / 16
}

/// For each column of `page`, a bit for each height at which `test` holds.
#[inline]
fn columns(page: &Page, test: impl Fn(u8) -> bool) -> [u16; 256] {
    let mut bits = [0; 256];
    for layer in page.as_flattened().as_chunks::<256>().0.iter().rev() {
        for (bits, cell) in bits.iter_mut().zip(layer) {
            *bits = *bits << 1 | u16::from(test(*cell));
        }
    }
    bits
}

/// Appends the runs of the column at `x`, `z`.
#[inline]
fn trace<const WORDS: usize>(
    x: usize,
    z: usize,
    chunk: &Chunk,
    sights: &[Visibility<WORDS>],
    light: &Light<'_>,
    runs: &mut Vec<Run>,
) {
    let floor = chunk.height().min_y();
    let Visibility { open, air } = &sights[z * SIDE + x];
    let top = raw::subchunk_count(chunk) * 16;
    let filled = !*air;
    let Some(highest) = filled.below(top) else { return };
    let biome =
        chunk.biome(chunk.pos().block(x as i32 % 16, floor + highest as i32, z as i32 % 16));
    let mut shown = open.widened();
    shown.add(highest, highest + 1);
    for (x, z) in [(x.wrapping_sub(1), z), (x + 1, z), (x, z.wrapping_sub(1)), (x, z + 1)] {
        if x < SIDE && z < SIDE {
            shown = shown | sights[z * SIDE + x].open;
        } else {
            // The next tile may be lower. What lies under the surface then makes a better cliff.
            shown = shown | open.widened().widened();
        }
    }
    let shown = shown & filled;
    let block_at = |y: usize| raw::subchunk(chunk, y / 16).get(y % 16 * 256 + z % 16 * 16 + x % 16);

    let mut next = Some(highest);
    while let Some(high) = next {
        let block = block_at(high);
        let base = air.below(high).map_or(0, |y| y + 1);
        next = shown.below(high);
        while let Some(y) = next.filter(|y| *y >= base) {
            // Beside an open gap, this column may have a cave, which is filled.
            let other = block_at(y);
            if other != block && !other.is_air() {
                break;
            }
            next = shown.below(y);
        }
        let low = next.map_or(0, |y| y + 1).max(base);
        let at = |dx, y, dz| light.at(x as i32 + dx, y, z as i32 + dz);
        let [sky_light, block_light] = if high + 1 == top || open.has(high + 1) {
            at(0, high as i32 + 1, 0)
        } else {
            let sides = [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(dx, dz)| at(dx, high as i32, dz));
            let brighter = |a: [u8; 2], b: [u8; 2]| [a[0].max(b[0]), a[1].max(b[1])];
            sides.into_iter().fold(at(0, low as i32 - 1, 0), brighter)
        };
        let (top, bottom) = (floor + high as i32, floor + low as i32);
        runs.push(Run {
            top,
            bottom,
            block,
            biome: biome.unwrap_or_default(),
            sky_light,
            block_light,
        });
    }
}
