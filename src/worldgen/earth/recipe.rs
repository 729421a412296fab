//! The Earth as it travels to a worker, which must have the same data.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Earth, EarthError, EarthSettings, is_url};
use crate::Dimension;

/// It has nothing of where downloads are kept, which is the worker's own business.
#[derive(Serialize, Deserialize)]
pub(crate) struct EarthRecipe {
    seed: i64,
    dimension: Dimension,
    source: PathBuf,
    land_cover: Option<PathBuf>,
    origin: (f64, f64),
    metres_per_block: (f64, Option<f64>),
    zero_is_sea: bool,
    #[serde(default)]
    encoding: super::TileEncoding,
    max_zoom: u32,
    max_downloads: u32,
    download_timeout: Duration,
    download_retries: u32,
}

fn is_file(path: &Path) -> bool {
    !path.to_str().is_some_and(is_url)
}

impl EarthRecipe {
    pub(super) fn of(earth: &Earth) -> Self {
        let settings = &earth.settings;
        let (seed, dimension) = earth.world.clone();
        let absolute = |path: &PathBuf| {
            let resolved = is_file(path).then(|| path.canonicalize().ok()).flatten();
            resolved.unwrap_or_else(|| path.clone())
        };
        Self {
            seed,
            dimension,
            source: absolute(&settings.source),
            land_cover: settings.land_cover.as_ref().map(absolute),
            origin: (settings.lat, settings.lon),
            metres_per_block: (settings.metres_per_block, settings.vertical_metres_per_block),
            zero_is_sea: settings.zero_is_sea,
            encoding: settings.encoding,
            max_zoom: settings.max_zoom,
            max_downloads: settings.max_downloads,
            download_timeout: settings.download_timeout,
            download_retries: settings.download_retries,
        }
    }

    pub(in crate::worldgen) fn build(self, data: Option<&Path>) -> Result<Earth, EarthError> {
        let here = |path: PathBuf| match data.zip(path.file_name()) {
            Some((folder, name)) if is_file(&path) => folder.join(name),
            _ => path,
        };
        let settings = EarthSettings {
            lat: self.origin.0,
            lon: self.origin.1,
            metres_per_block: self.metres_per_block.0,
            vertical_metres_per_block: self.metres_per_block.1,
            land_cover: self.land_cover.map(here),
            zero_is_sea: self.zero_is_sea,
            encoding: self.encoding,
            max_zoom: self.max_zoom,
            max_downloads: self.max_downloads,
            download_timeout: self.download_timeout,
            download_retries: self.download_retries,
            ..EarthSettings::new(here(self.source))
        };
        Earth::new(self.seed, &self.dimension, settings)
    }
}
