//! Checks a chunk that a worker has encoded, at a small part of the cost of decoding it.

use super::{compression, index_bits, versions};
use crate::format::nbt::{COMPOUND, INT, LIST, LONG_ARRAY, Reader, STRING};
use crate::{ChunkPos, HeightRange};

/// That `packed` is whole NBT of the finished chunk at `pos`, with every section, and with no
/// index past its palette.
pub(crate) fn verify_chunk(
    packed: &[u8],
    pos: ChunkPos,
    height: HeightRange,
) -> Result<(), String> {
    compression::with_inflated(packed, |nbt| {
        let mut reader = Reader::document(nbt)?;
        let mut found = 0;
        reader.skim(1, |reader, kind, name| {
            let (bit, is_right) = match (kind, name) {
                (INT, b"DataVersion") => (1, reader.array()? == versions::CURRENT.to_be_bytes()),
                (INT, b"xPos") => (2, reader.array()? == pos.x.to_be_bytes()),
                (INT, b"zPos") => (4, reader.array()? == pos.z.to_be_bytes()),
                (STRING, b"Status") => (8, reader.text()? == b"minecraft:full"),
                (LIST, b"sections") => (16, has_sections(reader, height)?),
                _ => return Ok(false),
            };
            found |= bit;
            is_right.then_some(true).ok_or_else(|| format!("`{}` is wrong", name.escape_ascii()))
        })?;
        (found == 31).then_some(()).ok_or_else(|| "it is not a whole chunk".to_owned())
    })
}

fn has_sections(reader: &mut Reader<'_>, height: HeightRange) -> Result<bool, String> {
    let ys = height.min_y() / 16..(height.max_y() + 1) / 16;
    let mut is_whole = reader.array()? == [COMPOUND] && reader.length()? == ys.len();
    for y in ys {
        let mut found = 0;
        reader.skim(3, |reader, kind, name| {
            found |= match (kind, name) {
                (1, b"Y") => u8::from(reader.array()? == [y as u8]),
                (COMPOUND, b"block_states") => 2 * u8::from(fits(reader, COMPOUND, 4096, 4)?),
                (COMPOUND, b"biomes") => 4 * u8::from(fits(reader, STRING, 64, 1)?),
                _ => return Ok(false),
            };
            Ok(true)
        })?;
        is_whole &= found == 7;
    }
    Ok(is_whole)
}

/// Whether a palette of `entry` tags and its data describe `cells` cells.
fn fits(reader: &mut Reader<'_>, entry: u8, cells: usize, least_bits: u32) -> Result<bool, String> {
    let mut length = 0;
    let mut data = &[][..];
    reader.skim(4, |reader, kind, name| {
        match (kind, name) {
            (LIST, b"palette") if reader.array()? == [entry] => {
                length = reader.length()?;
                (0..length).try_for_each(|_| reader.skip(entry, 5))?;
            }
            (LIST, b"palette") => return Err("a palette has entries of another type".to_owned()),
            (LONG_ARRAY, b"data") => data = reader.items(8)?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    if !(2..=4096).contains(&length) {
        return Ok(length == 1);
    }
    let bits = index_bits(length, least_bits) as usize;
    let most = if bits == 4 {
        data.iter().fold(0, |most, byte| most.max(byte & 15).max(byte >> 4)).into()
    } else {
        let longs = data.as_chunks().0.iter().map(|bytes| u64::from_be_bytes(*bytes));
        let indices = |long| (0..64 / bits).map(move |n| long >> (n * bits) & ((1 << bits) - 1));
        longs.flat_map(indices).fold(0, u64::max)
    };
    Ok(data.len() == cells.div_ceil(64 / bits) * 8 && most < length as u64)
}
