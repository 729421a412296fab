//! A subchunk's blocks and biomes, as packets have them.

use super::looks::Looks;
use crate::net::minecraft::protocol::Writer;
use crate::net::minecraft::tables::BlockTraits;
use crate::{Biome, PalettedSubchunk, Registry};

const VANILLA_BIOMES: u16 = 64;

/// A subchunk with the states that a client is shown.
pub(super) struct Section {
    pub(super) stored: PalettedSubchunk,
    ids: Vec<u32>,
    pub(super) traits: Vec<BlockTraits>,
}

impl Section {
    pub(super) fn new(stored: PalettedSubchunk, (looks, registry): (&Looks, &Registry)) -> Self {
        let ids: Vec<_> = stored.palette.iter().map(|it| looks.block(*it, registry)).collect();
        Self { traits: ids.iter().map(|id| BlockTraits::of(*id)).collect(), ids, stored }
    }

    pub(super) fn index(&self, cell: usize) -> usize {
        self.stored.indices.get(cell).map_or(0, |index| usize::from(*index))
    }

    pub(super) fn has(&self, is_wanted: fn(&BlockTraits) -> bool) -> bool {
        self.traits.iter().any(is_wanted)
    }

    pub(super) fn filled_cells(&self) -> usize {
        let air = self.traits.iter().enumerate().filter(|(_, it)| it.is_air);
        let count = |(index, _)| match &self.stored.indices[..] {
            [] => 4096,
            indices => indices.iter().filter(|it| **it == index as u16).count(),
        };
        4096 - air.map(count).sum::<usize>()
    }

    pub(super) fn write_states<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        write_container(out, &self.ids, &self.stored.indices, (4..=8, 15));
        out
    }

    pub(super) fn write_biomes<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        let shown = |it: Biome| if it.id() < VANILLA_BIOMES { it } else { Biome::default() };
        let mut palette = Vec::new();
        let indices = self.stored.biomes.map(|biome| {
            let id = u32::from(shown(biome).id());
            palette.iter().position(|known| *known == id).unwrap_or_else(|| {
                palette.push(id);
                palette.len() - 1
            }) as u16
        });
        write_container(out, &palette, &indices, (1..=3, 6));
        out
    }
}

/// A client picks the width by itself: one of `listed` with a palette, or else `direct` with none.
fn write_container(
    out: &mut Writer,
    palette: &[u32],
    indices: &[u16],
    (listed, direct): (std::ops::RangeInclusive<u32>, u32),
) {
    if let [only] = palette {
        out.byte(0).count(*only as usize).count(0);
        return;
    }
    let bits = bits_for(palette.len()).max(*listed.start());
    let longs = if listed.contains(&bits) {
        out.byte(bits as u8).list(palette, |it, id| it.count(*id as usize));
        packed(indices, bits)
    } else {
        out.byte(direct as u8);
        let ids: Vec<_> = indices.iter().map(|it| palette[usize::from(*it)] as u16).collect();
        packed(&ids, direct)
    };
    out.list(longs, Writer::long);
}

pub(super) fn bits_for(values: usize) -> u32 {
    values.next_power_of_two().ilog2()
}

pub(super) fn packed(values: &[u16], bits: u32) -> Vec<i64> {
    let long = |values: &[u16], bits: u32| {
        values.iter().rfold(0, |long, value| long << bits | i64::from(*value))
    };
    match bits {
        // Nearly all are of this width, and a fixed length lets the compiler unroll it.
        4 => values.as_chunks::<16>().0.iter().map(|it| long(it, 4)).collect(),
        _ => values.chunks(64 / bits as usize).map(|it| long(it, bits)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_palette_that_is_too_long_gives_way_to_ids() {
        let palette: Vec<_> = (20..29).collect();
        let mut out = Writer::default();
        write_container(&mut out, &palette, &[8; 64], (1..=3, 6));
        assert_eq!((out.0.len(), &out.0[..2], out.0[9] & 63), (2 + 7 * 8, &[6, 7][..], 28));
    }
}
