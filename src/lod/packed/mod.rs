//! A level-0 tile in under a third of its payload's bytes, for worlds that keep land only as tiles.
//!
//! It is the byte 1, which no payload begins with, and a payload with the two palettes and the
//! range-coded columns. Any change to the model or the coder needs another first byte.

mod column;
mod range;

use chunkloom_actors::model::view::TileKey;
use serde::{Deserialize, Serialize};

use self::column::{Numbered, code_column};
use self::range::{Coder, Way};
use super::codec::MAX_RUNS;
use super::payload::{self, Names, Palette, Payload};
use super::tile::{COLUMNS, Run, SIDE, Tile};
use crate::Registry;

const MARK: u8 = 1;

#[derive(Serialize, Deserialize)]
struct Contents<'a>(Names, Names, #[serde(with = "serde_bytes")] &'a [u8]);

/// The columns' runs, and where each column starts in them.
type Columns = (Vec<Numbered>, Vec<u32>);

/// `None` if `payload` is no tile.
pub(crate) fn pack_tile(payload: &[u8], registry: &Registry) -> Option<Vec<u8>> {
    let tile = Tile::decode(payload, TileKey { level: 0, x: 0, z: 0 }, registry).ok()?;
    let (mut blocks, mut biomes) = (Palette::default(), Palette::default());
    let numbered = |&Run { top, bottom, block, biome, sky_light, block_light }: &Run| Numbered {
        top,
        bottom,
        block: blocks.index(block),
        biome: biomes.index(biome),
        sky_light,
        block_light,
    };
    let runs: Vec<_> = tile.runs.iter().map(numbered).collect();
    let (mut coder, mut rest) = (Coder::writing(), &runs[..]);
    let given = tile.columns().map(|column| rest.split_off(..column.len()).unwrap_or_default());
    code_columns(&mut coder, given)?;
    let blocks = blocks.names(|block| registry.describe(block));
    let contents = Contents(blocks, biomes.names(|it| registry.biome_name(it)), &coder.finish());
    Some([&[MARK], &Payload::pack(&contents).bytes[..]].concat())
}

pub(super) fn is_packed(stored: &[u8]) -> bool {
    stored.first() == Some(&MARK)
}

/// The tile in what a store has given, in either form.
pub(super) fn read_stored(
    stored: &[u8],
    key: TileKey,
    registry: &Registry,
) -> Result<Tile, String> {
    if !is_packed(stored) {
        return Tile::decode(stored, key, registry);
    }
    unpack(&stored[1..], key, registry)
        .map_err(|why| format!("the packed tile at {}, {} is damaged: {why}", key.x, key.z))
}

fn unpack(bytes: &[u8], key: TileKey, registry: &Registry) -> Result<Tile, String> {
    let plain = payload::expand(bytes)?;
    let Contents(blocks, biomes, coded) = payload::parse(&plain)?;
    let (blocks, biomes) = (blocks.blocks(registry)?, biomes.biomes(registry)?);
    let nothing = std::iter::repeat_n(&[][..], COLUMNS);
    let (runs, starts) =
        code_columns(&mut Coder::reading(coded), nothing).ok_or("its runs are out of place")?;
    let named = |&Numbered { top, bottom, block, biome, sky_light, block_light }: &Numbered| {
        let (block, biome) = (*blocks.get(block as usize)?, *biomes.get(biome as usize)?);
        Some(Run { top, bottom, block, biome, sky_light, block_light })
    };
    let mut tile = Tile::begin(key, true);
    for ends in starts.windows(2) {
        for run in &runs[ends[0] as usize..ends[1] as usize] {
            tile.runs.push(named(run).ok_or("an index is outside its palette")?);
        }
        tile.end_column();
    }
    Ok(tile)
}

/// `given` has the columns to write. For reading they are empty.
fn code_columns<'a>(
    coder: &mut Coder<impl Way>,
    given: impl Iterator<Item = &'a [Numbered]>,
) -> Option<Columns> {
    let (mut runs, mut starts) = (Vec::with_capacity(3 * COLUMNS), vec![0]);
    let mut own = Vec::new();
    for (index, given) in given.enumerate() {
        let earlier = |back| {
            let runs_of = |at: usize| &runs[starts[at] as usize..starts[at + 1] as usize];
            index.checked_sub(back).map_or(&[][..], runs_of)
        };
        let west = if index % SIDE == 0 { SIDE } else { 1 };
        code_column(coder, [west, SIDE, SIDE + 1].map(earlier), given, &mut own)?;
        runs.append(&mut own);
        starts.push(Some(runs.len()).filter(|count| *count <= MAX_RUNS)? as u32);
    }
    Some((runs, starts))
}
