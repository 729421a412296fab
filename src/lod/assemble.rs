//! A tile of any level, from finished batches and from the generator's fast path.

use chunkloom_actors::model::light::{self, LightPropertyCache, MAX};
use chunkloom_actors::model::view::{TileKey, batches_of, tile_of};
use chunkloom_actors::model::{BatchPos, hash};
use chunkloom_actors::ports::{TileSource, drafted, tile_draft};

use super::payload::{self, Payload};
use super::tile::{COLUMNS, Run, SIDE, Tile};
use crate::{BlockState, HeightRange, Registry, TileDraft};

/// Sky light comes in from the sides, so a sampled run under a crown or a ledge has this much.
const SHADE: u8 = 12;

/// The tile `key`. Each column is the tallest of the finished columns that it covers, so that a
/// tower shows at every distance. One that covers none is sampled, or else empty.
pub(crate) fn assemble(
    key: TileKey,
    source: &TileSource<'_>,
    seed: i64,
    height: HeightRange,
    registry: &Registry,
) -> Result<Payload, String> {
    let mut finished: Vec<_> =
        source.finished.iter().copied().filter(|batch| tile_of(*batch, key.level) == key).collect();
    // The first of equally tall columns wins, so the order must not be the caller's.
    finished.sort_unstable_by_key(|batch| (batch.z, batch.x));
    if let (0, [batch, ..]) = (key.level, &finished[..]) {
        let bytes = (source.reduced)(*batch)?;
        Tile::decode(&bytes, key, registry)?;
        let version = hash::of_bytes(&payload::expand(&bytes)?);
        return Ok(Payload { version, bytes: bytes.to_vec() });
    }
    let mut tallest = vec![None; COLUMNS];
    for batch in finished {
        let fine = Tile::decode(&(source.reduced)(batch)?, tile_of(batch, 0), registry)?;
        coarsen(&fine, batch, key, &mut tallest, registry);
    }
    let sampler = source.sampler.filter(|_| tallest.contains(&None));
    let mut draft = tile_draft(key, height, seed, registry);
    if let Some(sampler) = sampler {
        sampler.sample(&mut draft).map_err(|error| error.to_string())?;
    }
    let mut tile = Tile::begin(key, sampler.is_none());
    let mut properties = LightPropertyCache::new(registry);
    for (column, exact) in tallest.iter().enumerate() {
        match exact {
            Some(runs) => tile.runs.extend_from_slice(runs),
            None => light_sample(&draft, column, &mut properties, &mut tile.runs),
        }
        tile.end_column();
    }
    Ok(tile.encode(registry))
}

/// Enters the columns of `fine` for those of the tile `key` that cover them.
fn coarsen(
    fine: &Tile,
    batch: BatchPos,
    key: TileKey,
    tallest: &mut [Option<Vec<Run>>],
    registry: &Registry,
) {
    let corner = batches_of(key).0;
    let across = (1 << key.level).min(SIDE);
    let (west, north) =
        ((batch.x - corner.x) as usize * SIDE, (batch.z - corner.z) as usize * SIDE);
    let is_kept = |run: &&Run| !is_slight(run.block, registry);
    let top = |runs: &[Run]| runs.iter().find(is_kept).map(|run| run.top);
    for z in (0..SIDE).step_by(across) {
        for x in (0..SIDE).step_by(across) {
            let entry = &mut tallest[((north + z) >> key.level) * SIDE + ((west + x) >> key.level)];
            let kept = entry.get_or_insert_default();
            let mut best = top(kept);
            let mut winner = None;
            for z in z..z + across {
                for runs in (x..x + across).map(|x| fine.column(x, z)) {
                    if runs.first().map(|run| run.top) > best && top(runs) > best {
                        best = top(runs);
                        winner = Some(runs);
                    }
                }
            }
            if let Some(runs) = winner {
                *kept = runs.iter().filter(is_kept).copied().collect();
            }
        }
    }
}

/// Whether `block` is a flower or the like, which would win a wide column by standing on it.
fn is_slight(block: BlockState, registry: &Registry) -> bool {
    !registry.is_solid(block)
        && registry.opacity(block) == 0
        && registry.light(block) == 0
        && registry.property(block, "layers").is_none()
}

/// Appends the runs of a sampled column, with the light that the column alone suggests.
#[inline]
fn light_sample(
    draft: &TileDraft<'_>,
    column: usize,
    properties: &mut LightPropertyCache<'_>,
    runs: &mut Vec<Run>,
) {
    let (biome, sampled) = drafted(draft, column);
    let daylight = if light::has_sky(draft.height()) { MAX } else { 0 };
    let mut sky_light = daylight;
    let mut above = None;
    for (heights, block) in sampled {
        let (bottom, top) = (*heights.start(), *heights.end());
        let block = *block;
        let own = properties.of(block);
        if above.is_some_and(|(bottom, opacity)| bottom > top + 1 || opacity == MAX) {
            sky_light = sky_light.max(SHADE.min(daylight));
        }
        let block_light = own.emission.saturating_sub(1);
        runs.push(Run { top, bottom, block, biome, sky_light, block_light });
        if own.opacity < MAX {
            let lost = i32::from(own.opacity) * (top - bottom + 1);
            sky_light = sky_light.saturating_sub(lost.min(MAX.into()) as u8);
        } else {
            sky_light = sky_light.min(SHADE);
        }
        above = Some((bottom, own.opacity));
    }
}
