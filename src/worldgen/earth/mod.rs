//! The `earth` generator: terrain from real elevation data.

mod nature;
mod recipe;
mod relief;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;

use chunkloom_actors::model::hash::{self, Random};
use chunkloom_actors::ports::Occupancy;

pub(super) use self::recipe::EarthRecipe;
use self::relief::{Ground, Relief};
use self::settings::Projection;
pub use self::settings::{EarthError, EarthSettings, TileEncoding};
use self::source::Source;
pub(crate) use self::source::is_url;
use super::blocks::Block;
use super::canvas::{self, Canvas};
use super::fast_path::{self, Canopy};
use super::fields::{Field, salted};
use super::{SEA_LEVEL, column, ores, plants, surface, trees};
use crate::{BlockPos, ChunkDraft, Dimension, FastPath, GenerateError, Generator, TileDraft};

/// Terrain from real elevation data. Distant terrain is sampled from the data, with no chunks.
///
/// ```no_run
/// use chunkloom::{Dimension, Earth, EarthSettings, Engine};
///
/// let mut settings = EarthSettings::new("srtm");
/// (settings.lat, settings.lon) = (36.1, -112.2);
/// let earth = Earth::new(0, &Dimension::OVERWORLD, settings)?;
/// let builder = Engine::builder().generator(Dimension::OVERWORLD, earth);
/// # Ok::<(), chunkloom::EarthError>(())
/// ```
pub struct Earth {
    /// The seed and the dimension that it was made with.
    world: (i64, Dimension),
    settings: EarthSettings,
    projection: Projection,
    elevation: Source,
    land_cover: Option<Source>,
    seed: u64,
    patches: Field,
    /// Each is said once.
    has_left_data: AtomicBool,
    has_clamped: AtomicBool,
}

impl Earth {
    /// The `seed` places trees, plants and ores. It reads each file's header, and downloads nothing.
    ///
    /// # Errors
    /// If a setting is past its limit, or a file is missing, truncated or in a form that is not read.
    pub fn new(
        seed: i64,
        dimension: &Dimension,
        settings: EarthSettings,
    ) -> Result<Self, EarthError> {
        settings.validate()?;
        let world = (seed, dimension.clone());
        let seed = salted(seed as u64, dimension.name());
        let land_cover =
            settings.land_cover.as_ref().map(|path| Source::land_cover(path, &settings));
        Ok(Self {
            projection: Projection::new(&settings),
            elevation: Source::elevation(&settings).map_err(|error| error.of("source"))?,
            land_cover: land_cover.transpose().map_err(|error| error.of("land_cover"))?,
            patches: Field::new(salted(seed, "patches"), 36.0, 2, 0.6),
            has_left_data: AtomicBool::new(false),
            has_clamped: AtomicBool::new(false),
            world,
            seed,
            settings,
        })
    }

    fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.elevation].into_iter().chain(&self.land_cover)
    }

    fn tree_seed(&self) -> u64 {
        salted(self.seed, "trees")
    }
}

/// Rock and sea, a layer at a time.
fn cast(grounds: &[Ground], min_y: i32, canvas: &mut Canvas) {
    let tops: [i32; 256] = std::array::from_fn(|at| grounds[at].column.top);
    for y in min_y..=tops.into_iter().fold(SEA_LEVEL, i32::max) {
        let rock = if y < 0 { Block::Deepslate } else { Block::Stone };
        let gap = if y <= SEA_LEVEL { Block::Water } else { Block::Air };
        for (cell, top) in canvas.layer(y).into_iter().flatten().zip(tops) {
            *cell = if y <= top { rock as u8 } else { gap as u8 };
        }
    }
}

impl Generator for Earth {
    fn name(&self) -> &str {
        "earth"
    }

    fn version(&self) -> u32 {
        2
    }

    fn settings(&self) -> String {
        let EarthSettings { lat, lon, metres_per_block, zero_is_sea, .. } = &self.settings;
        let vertical = self.settings.vertical();
        let sea = if *zero_is_sea { ", zero_is_sea" } else { "" };
        format!("origin {lat}, {lon}, {metres_per_block} metres a block, {vertical} upwards{sea}")
    }

    fn assets(&self) -> Option<String> {
        Some(format!("{:016x}", self.sources().map(Source::fingerprint).fold(0, hash::combine)))
    }

    fn fast_path(&self) -> FastPath {
        FastPath::Final
    }

    fn sample(&self, draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        let (x, z) = draft.corner(0, 0);
        let width = draft.column_width();
        let side = TileDraft::SIDE;
        let corner = BlockPos::new(x, 0, z);
        let relief = Relief::read(self, draft.height(), corner, side as i32, width)?;
        let mut canopy =
            Canopy::new(corner, width, self.tree_seed(), |at| relief.soil_for_tree(at));
        for (x, z) in (0..side).flat_map(|z| (0..side).map(move |x| (x, z))) {
            let Ground { column, is_lake } = relief.ground(corner.offset(
                x as i32 * width + width / 2,
                0,
                z as i32 * width + width / 2,
            ));
            let is_fertile = !column.is_under_sea()
                && matches!(surface::top_block(&column), Block::Grass | Block::Podzol);
            let water =
                if is_lake || column.is_dry { column.top + i32::from(is_lake) } else { SEA_LEVEL };
            fast_path::set_column(
                draft,
                (x, z),
                &column,
                canopy.over(x, z, &column, is_fertile),
                water,
            );
        }
        Ok(())
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        let chunk = draft.pos();
        let min_y = draft.height().min_y();
        let relief = Relief::read(self, draft.height(), chunk.block(0, 0, 0), 16, 1)?;
        let grounds: Vec<_> =
            canvas::columns().map(|(x, z)| relief.ground(chunk.block(x, 0, z))).collect();
        let mut random = Random::new(hash::combine(!self.seed, chunk.bits()));
        Canvas::paint(draft, |canvas| {
            cast(&grounds, min_y, canvas);
            ores::scatter(canvas, ores::OVERWORLD, &mut random);
            for ((x, z), Ground { column, is_lake }) in canvas::columns().zip(&grounds) {
                if column.is_dry {
                    (column.top + 1..=SEA_LEVEL).for_each(|y| canvas.set(x, y, z, Block::Air));
                }
                surface::cover(canvas, x, z, column);
                if *is_lake {
                    canvas.set(x, column.top + 1, z, Block::Water);
                }
            }
            // Any thicker, and it would rise through a floor that is clamped to the bottom.
            canvas.fill(min_y, Block::Bedrock);
            let trees = trees::plan(self.tree_seed(), chunk, |x, z| {
                relief.soil_for_tree(chunk.block(x, 0, z))
            });
            trees.for_each(|tree| tree.draw(canvas, chunk));
            for ((x, z), Ground { column, is_lake }) in canvas::columns().zip(&grounds) {
                if column.habitat.frozen {
                    surface::snow(canvas, x, z, column);
                }
                let at = chunk.block(x, 0, z);
                if !is_lake && (at.x, at.z) != (0, 0) {
                    plants::grow(canvas, x, z, column);
                }
            }
        });
        draft.set_biome_columns(column::biomes(|x, z| {
            grounds[(z * 16 + x) as usize].column.habitat
        }));
        Ok(())
    }

    fn recipe(&self) -> Option<Vec<u8>> {
        super::Recipe::Earth(EarthRecipe::of(self)).encode()
    }

    fn source_keys(&self) -> Vec<(&'static str, String)> {
        let EarthSettings { source, land_cover, encoding, max_zoom, .. } = &self.settings;
        let source = match source.to_str().filter(|text| is_url(text)) {
            // Such an address may hold a key, and worlds are handed around.
            Some(url) => (!url.contains(['?', '@'])).then(|| url.to_owned()),
            None => super::recipe::whole_path(source),
        };
        let encoding =
            if *encoding == TileEncoding::TerrainRgb { "terrain-rgb" } else { "terrarium" };
        let keys = [
            ("source", source),
            ("land_cover", land_cover.as_deref().and_then(super::recipe::whole_path)),
            ("encoding", Some(encoding.to_owned())),
            ("max_zoom", Some(max_zoom.to_string())),
        ];
        keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    fn data_hash(&self) -> Result<u64, GenerateError> {
        self.sources().try_fold(0, |sum, source| Ok(hash::combine(sum, source.data_hash()?)))
    }

    fn clear_caches(&self) {
        self.sources().for_each(Source::clear);
    }

    fn caches(&self) -> Vec<Occupancy> {
        self.sources().map(Source::occupancy).collect()
    }
}
