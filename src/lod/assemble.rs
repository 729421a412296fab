//! A tile of any level, from finished batches and from the generator's fast path.

use chunkloom_actors::model::light::{self, LightPropertyCache, MAX};
use chunkloom_actors::model::view::{SUMMARY_LEVEL, TileKey, batches_of, tile_of};
use chunkloom_actors::model::{BatchPos, hash};
use chunkloom_actors::ports::{TileSource, drafted, tile_draft};

use super::packed::{is_packed, read_stored};
use super::payload::{self, Payload};
use super::tile::{COLUMNS, Run, SIDE, Tile};
use crate::{BlockState, ChunkPos, HeightRange, Registry, TileDraft};

/// Sky light comes in from the sides, so a sampled run under a crown or a ledge has this much.
const SHADE: u8 = 12;

/// The tile `key`. Each column is the tallest of the finished columns that it covers, so that a
/// tower shows at every distance. One that covers none is sampled, unless it is over a stored chunk.
pub(crate) fn assemble(
    key: TileKey,
    source: &TileSource<'_>,
    seed: i64,
    height: HeightRange,
    registry: &Registry,
) -> Result<Payload, String> {
    let mut finished: Vec<_> =
        source.finished.iter().copied().filter(|batch| tile_of(*batch, key.level) == key).collect();
    let part_of = |batch: &BatchPos| match source.summary {
        Some(_) if key.level > SUMMARY_LEVEL => tile_of(*batch, SUMMARY_LEVEL),
        _ => tile_of(*batch, 0),
    };
    // The first of equally tall columns wins, so the order must not be the caller's.
    finished.sort_unstable_by_key(|batch| (part_of(batch).z, part_of(batch).x, batch.z, batch.x));
    if let (0, [batch, ..]) = (key.level, &finished[..]) {
        let bytes = (source.reduced)(*batch)?;
        let tile = read_stored(&bytes, key, registry)?;
        if is_packed(&bytes) {
            return Ok(tile.encode(registry));
        }
        let version = hash::of_bytes(&payload::expand(&bytes)?);
        return Ok(Payload { version, bytes: bytes.to_vec() });
    }
    let mut tallest = vec![None; COLUMNS];
    for batches in finished.chunk_by(|one, other| part_of(one) == part_of(other)) {
        let part = part_of(&batches[0]);
        let bytes = match source.summary.filter(|_| part.level > 0) {
            Some(summary) => summary(part)?,
            None => (source.reduced)(batches[0])?,
        };
        let fine = read_stored(&bytes, part, registry)?;
        batches.iter().for_each(|batch| coarsen(&fine, *batch, key, &mut tallest, registry));
    }
    for (batch, chunks) in source.unknown {
        batch.chunks(*chunks).for_each(|chunk| leave_empty(chunk, key, &mut tallest));
    }
    let sampler = source.sampler.filter(|_| tallest.contains(&None));
    let mut draft = tile_draft(key, height, seed, registry);
    if let Some(sampler) = sampler {
        sampler.sample(&mut draft).map_err(|error| error.to_string())?;
    }
    let mut tile = Tile::begin(key, sampler.is_none() && source.unknown.is_empty());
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

/// Keeps samples out of the columns of the tile `key` that cover `chunk`.
fn leave_empty(chunk: ChunkPos, key: TileKey, tallest: &mut [Option<Vec<Run>>]) {
    let corner = batches_of(key).0.corner();
    let span = |chunks: i32| {
        (chunks as usize * 16) >> key.level..=(chunks as usize * 16 + 15) >> key.level
    };
    for z in span(chunk.z - corner.z) {
        span(chunk.x - corner.x).for_each(|x| _ = tallest[z * SIDE + x].get_or_insert_default());
    }
}

/// Enters the columns that `fine` has of `batch` for those of the tile `key` that cover them.
fn coarsen(
    fine: &Tile,
    batch: BatchPos,
    key: TileKey,
    tallest: &mut [Option<Vec<Run>>],
    registry: &Registry,
) {
    let (side, shift) = (SIDE >> fine.key().level, key.level - fine.key().level);
    let across = (1 << shift).min(side);
    // Where the batch begins in a tile, in the columns of `fine`.
    let start_in = |tile| {
        let corner = batches_of(tile).0;
        ((batch.x - corner.x) as usize * side, (batch.z - corner.z) as usize * side)
    };
    let ((west, north), (fine_west, fine_north)) = (start_in(key), start_in(fine.key()));
    let is_kept = |run: &&Run| !is_slight(run.block, registry);
    let top = |runs: &[Run]| runs.iter().find(is_kept).map(|run| run.top);
    for z in (0..side).step_by(across) {
        for x in (0..side).step_by(across) {
            let entry = &mut tallest[((north + z) >> shift) * SIDE + ((west + x) >> shift)];
            let kept = entry.get_or_insert_default();
            let mut best = top(kept);
            let mut winner = None;
            for z in z..z + across {
                for runs in (x..x + across).map(|x| fine.column(fine_west + x, fine_north + z)) {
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
