//! A tile as bytes. `docs/lod-format.md` describes them.

use chunkloom_actors::model::Y_LIMIT;
use chunkloom_actors::model::light::MAX;
use chunkloom_actors::model::view::TileKey;
use serde::{Deserialize, Serialize};

use super::payload::{self, Names, Palette, Payload, put, take, take_from};
use super::tile::{COLUMNS, Run, SIDE, Tile};
use crate::Registry;

/// It bounds the memory that a tile from anyone can take. Each run takes a byte or more of `blocks`.
pub(super) const MAX_RUNS: usize = 1 << 22;

/// Runs are listed from the bottom of each column up, so that the first is the ground, whose
/// height changes little from one column to the next.
#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    exact: bool,
    floor: i16,
    block_names: Names,
    biome_names: Names,
    #[serde(with = "serde_bytes")]
    counts: &'a [u8],
    #[serde(with = "serde_bytes")]
    biomes: &'a [u8],
    #[serde(with = "serde_bytes")]
    heights: &'a [u8],
    #[serde(with = "serde_bytes")]
    blocks: &'a [u8],
    #[serde(with = "serde_bytes")]
    gaps: &'a [u8],
    #[serde(with = "serde_bytes")]
    lengths: &'a [u8],
    #[serde(with = "serde_bytes")]
    sky_light: &'a [u8],
    #[serde(with = "serde_bytes")]
    block_light: &'a [u8],
}

/// Guesses the top of a column's lowest run: halfway between the columns to its west and north.
struct GroundPredictor([i32; SIDE]);

impl GroundPredictor {
    #[inline]
    fn guess(&self, column: usize) -> i32 {
        let (west, north) = (self.0[(column + SIDE - 1) % SIDE], self.0[column % SIDE]);
        match column {
            ..SIDE => west,
            _ if column.is_multiple_of(SIDE) => north,
            _ => (west + north) >> 1,
        }
    }

    #[inline]
    fn note(&mut self, column: usize, top: i32) {
        self.0[column % SIDE] = top;
    }
}

impl Tile {
    pub(crate) fn encode(&self, registry: &Registry) -> Payload {
        let floor = self.runs.iter().map(|run| run.bottom).min().unwrap_or(0);
        let mut block_palette = Palette::default();
        let mut biome_palette = Palette::default();
        let [mut counts, mut biomes, mut heights] = [(); 3].map(|()| Vec::with_capacity(COLUMNS));
        let [mut blocks, mut gaps, mut lengths, mut sky_light, mut block_light] =
            [(); 5].map(|()| Vec::with_capacity(self.runs.len()));
        let mut ground = GroundPredictor([0; SIDE]);
        let mut level = floor;
        for (column, runs) in self.columns().enumerate() {
            put(&mut counts, runs.len() as u32);
            let guess = ground.guess(column);
            ground.note(column, runs.last().map_or(guess, |run| run.top));
            let mut free = floor;
            for (index, run) in runs.iter().rev().enumerate() {
                put(&mut blocks, block_palette.index(run.block));
                put(&mut gaps, (run.bottom - free) as u32);
                let length = (run.top - run.bottom + 1) as u32;
                if index == 0 {
                    put(&mut biomes, biome_palette.index(run.biome));
                    let delta = run.top - guess;
                    put(&mut heights, (delta << 1 ^ delta >> 31) as u32);
                } else if length == 1 {
                    put(&mut lengths, 1);
                } else {
                    // Water has one surface over floors of every depth.
                    put(&mut lengths, if run.top == level { 0 } else { length });
                    level = run.top;
                }
                sky_light.push(run.sky_light);
                block_light.push(run.block_light);
                free = run.top + 1;
            }
        }
        let pack = if self.is_exact() { Payload::pack } else { Payload::pack_quickly };
        pack(&Contents {
            exact: self.is_exact(),
            floor: floor as i16,
            block_names: block_palette.names(|block| registry.describe(block)),
            biome_names: biome_palette.names(|biome| registry.biome_name(biome)),
            counts: &counts,
            biomes: &biomes,
            heights: &heights,
            blocks: &blocks,
            gaps: &gaps,
            lengths: &lengths,
            sky_light: &sky_light,
            block_light: &block_light,
        })
    }

    /// `bytes` may come from anyone.
    pub(crate) fn decode(bytes: &[u8], key: TileKey, registry: &Registry) -> Result<Self, String> {
        payload::expand(bytes).and_then(|plain| Self::read(&plain, key, registry)).map_err(|why| {
            format!("the level-{} tile at {}, {} is damaged: {why}", key.level, key.x, key.z)
        })
    }

    fn read(plain: &[u8], key: TileKey, registry: &Registry) -> Result<Self, String> {
        let mut it: Contents<'_> = payload::parse(plain)?;
        let blocks = it.block_names.blocks(registry)?;
        let biomes = it.biome_names.biomes(registry)?;
        if blocks.iter().any(|block| block.is_air()) {
            return Err("it has runs of air".into());
        }
        if it.blocks.len() > MAX_RUNS {
            return Err("it has too many runs".into());
        }
        let limits = -Y_LIMIT..Y_LIMIT;
        let floor = i32::from(it.floor);
        let mut tile = Self::begin(key, it.exact);
        let mut ground = GroundPredictor([0; SIDE]);
        let mut level = floor;
        for column in 0..COLUMNS {
            let count = take(&mut it.counts)?;
            let guess = ground.guess(column);
            let first = tile.runs.len();
            let mut free = floor;
            for index in 0..count {
                let block = take_from(&mut it.blocks, &blocks)?;
                let bottom = free + take(&mut it.gaps)? as i32;
                let (top, biome) = if index == 0 {
                    let zigzag = take(&mut it.heights)? as i32;
                    (guess + (zigzag >> 1 ^ -(zigzag & 1)), take_from(&mut it.biomes, &biomes)?)
                } else {
                    let length = take(&mut it.lengths)? as i32;
                    if length > 1 {
                        level = bottom + length - 1;
                    }
                    (if length == 1 { bottom } else { level }, tile.runs[first].biome)
                };
                if top < bottom || !limits.contains(&top) || !limits.contains(&bottom) {
                    return Err(format!("it has a run from y={bottom} to y={top}"));
                }
                let (sky, lamps) = (take(&mut it.sky_light)?, take(&mut it.block_light)?);
                if sky.max(lamps) > MAX.into() {
                    return Err("it has light above 15".into());
                }
                let sky_light = sky as u8;
                let block_light = lamps as u8;
                tile.runs.push(Run { top, bottom, block, biome, sky_light, block_light });
                free = top + 1;
            }
            ground.note(column, tile.runs.get(first).map_or(guess, |run| run.top));
            tile.runs[first..].reverse();
            tile.end_column();
        }
        let of_runs = [it.blocks, it.gaps, it.lengths, it.sky_light, it.block_light];
        if [it.counts, it.biomes, it.heights].iter().chain(&of_runs).any(|rest| !rest.is_empty()) {
            return Err("a plane is too long".into());
        }
        Ok(tile)
    }
}
