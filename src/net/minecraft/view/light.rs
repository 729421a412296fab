//! A chunk's light, as it ends the chunk's packet.

use crate::ChunkSnapshot;
use crate::net::minecraft::protocol::Writer;

const FULL: &[u8] = &[0xff; 2048];

/// Writes the light of the `sections` lowest sections, and of any higher one that is not in full
/// daylight. A client takes the rest for open sky.
pub(super) fn write_light<'w>(
    out: &'w mut Writer,
    snapshot: &ChunkSnapshot,
    sections: usize,
) -> &'w mut Writer {
    let (chunk, light) = (snapshot.chunk(), snapshot.light());
    let in_world = chunk.height().blocks() as usize / 16;
    let above = light.at(chunk.pos().block(0, chunk.height().max_y() + 1, 0));
    let has_sky = above.is_some_and(|level| level.sky > 0);
    let sky = |index| if index < in_world { light.sky(index) } else { Some(FULL) };
    let shaded = (0..in_world).rfind(|index| sky(*index) != Some(FULL)).map_or(0, |it| it + 1);
    let with_sky = if has_sky { shaded.max(sections).min(in_world) + 1 } else { 0 };
    let sky: Vec<_> = (0..with_sky).map(sky).collect();
    let block: Vec<_> = (0..in_world).map(|index| light.block(index)).collect();
    for (layers, is_lit) in [(&sky, true), (&block, true), (&sky, false), (&block, false)] {
        // The first bit stands for the section below the world.
        let mut mask = vec![0_u64; (in_world + 2).div_ceil(64)];
        for (bit, _) in (1..).zip(layers).filter(|(_, layer)| layer.is_some() == is_lit) {
            mask[bit / 64] |= 1 << (bit % 64);
        }
        out.list(mask, |it, word| it.long(word.cast_signed()));
    }
    for layers in [sky, block] {
        out.list(Vec::from_iter(layers.into_iter().flatten()), Writer::sized);
    }
    out
}
