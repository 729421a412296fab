//! What an [`Earth`](super::Earth) is made from, and where on the globe each block is.

use std::path::PathBuf;
use std::time::Duration;

/// On a sphere with the equator of WGS 84.
pub(super) const METRES_PER_DEGREE: f64 = 111_319.490_793_273_57;

/// The data and the scale of an [`Earth`](super::Earth). `docs/earth.md` has the limits.
#[derive(Clone)]
#[non_exhaustive]
pub struct EarthSettings {
    /// A file, a folder, or a URL with `{z}`, `{x}` and `{y}` in it.
    pub source: PathBuf,
    /// The latitude of block (0,0), in degrees north.
    pub lat: f64,
    /// Its longitude, in degrees east.
    pub lon: f64,
    /// The width of a block, on the ground at the origin's latitude.
    pub metres_per_block: f64,
    /// Its height. `None` is the same as its width.
    pub vertical_metres_per_block: Option<f64>,
    /// A GeoTIFF of ESA WorldCover classes, or a folder of them.
    pub land_cover: Option<PathBuf>,
    /// Whether a height of exactly 0 is shallow sea, as it is in SRTM's files.
    pub zero_is_sea: bool,
    /// The memory for decoded data.
    pub cache_mb: u32,
    /// How the colours of tiles stand for heights.
    pub encoding: TileEncoding,
    /// The closest zoom to use of tiles.
    pub max_zoom: u32,
    /// How many downloads may run at once.
    pub max_downloads: u32,
    /// How long one try at a download may take.
    pub download_timeout: Duration,
    /// How often a failed one is tried again.
    pub download_retries: u32,
    /// Where downloads are kept. `None` is the user's cache folder.
    pub download_folder: Option<PathBuf>,
    /// The most that is kept there for this URL.
    pub download_cache_mb: u32,
}

/// How the colours of a PNG tile stand for heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum TileEncoding {
    /// Metres are R·256 + G + B/256 − 32,768.
    #[default]
    Terrarium,
    /// Mapbox's: metres are (R·65,536 + G·256 + B) / 10 − 10,000.
    TerrainRgb,
}

/// Why an [`Earth`](super::Earth) cannot be made, or its data read. It names the file or the key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}; {advice}")]
pub struct EarthError {
    pub(crate) cause: String,
    pub(crate) advice: String,
    /// The setting that is at fault, if one is.
    pub(crate) key: Option<&'static str>,
}

impl EarthError {
    pub(super) fn new(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            cause: crate::format::text::printable(&cause.into()),
            advice: advice.into(),
            key: None,
        }
    }

    pub(super) fn of(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }
}

impl EarthSettings {
    /// Thirty metres a block, around latitude 0 and longitude 0.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            lat: 0.0,
            lon: 0.0,
            metres_per_block: 30.0,
            vertical_metres_per_block: None,
            land_cover: None,
            zero_is_sea: false,
            cache_mb: 256,
            encoding: TileEncoding::default(),
            max_zoom: 15,
            max_downloads: 4,
            download_timeout: Duration::from_secs(10),
            download_retries: 5,
            download_folder: None,
            download_cache_mb: 2048,
        }
    }

    pub(super) fn vertical(&self) -> f64 {
        self.vertical_metres_per_block.unwrap_or(self.metres_per_block)
    }

    pub(crate) fn validate(&self) -> Result<(), EarthError> {
        let limits = [
            ("lat", self.lat, -89.0, 89.0),
            ("lon", self.lon, -180.0, 360.0),
            ("metres_per_block", self.metres_per_block, 0.1, 1e6),
            ("vertical_metres_per_block", self.vertical(), 0.1, 1e6),
            ("cache_mb", self.cache_mb.into(), 1.0, 1e6),
            ("max_zoom", self.max_zoom.into(), 0.0, 22.0),
            ("max_downloads", self.max_downloads.into(), 1.0, 64.0),
            ("download_timeout", self.download_timeout.as_secs_f64(), 0.05, 40.0),
            ("download_retries", self.download_retries.into(), 0.0, 10.0),
            ("download_cache_mb", self.download_cache_mb.into(), 1.0, 1e7),
        ];
        match limits.into_iter().find(|(_, value, min, max)| !(*min..=*max).contains(value)) {
            Some((key, value, min, max)) => {
                let cause = format!("`{key}` must be from {min} to {max}, not {value}");
                Err(EarthError::new(cause, "choose a value within that limit").of(key))
            }
            None => Ok(()),
        }
    }
}

impl std::fmt::Debug for EarthSettings {
    /// The source is left out, since a URL may hold a key.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("EarthSettings");
        fields.field("lat", &self.lat).field("lon", &self.lon);
        fields.field("metres_per_block", &self.metres_per_block).finish_non_exhaustive()
    }
}

/// A place on the globe, in degrees. The longitude is from -180 to 180.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LatLon {
    pub(super) lat: f64,
    pub(super) lon: f64,
}

impl LatLon {
    #[inline]
    pub(super) fn new(lat: f64, lon: f64) -> Self {
        let is_usual = (-180.0..180.0).contains(&lon);
        Self { lat, lon: if is_usual { lon } else { (lon + 180.0).rem_euclid(360.0) - 180.0 } }
    }
}

/// Equirectangular, and true to scale at the origin's latitude. East and west wrap round.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    origin: LatLon,
    /// Degrees for each block.
    pub(super) east: f64,
    pub(super) south: f64,
}

impl Projection {
    pub(super) fn new(settings: &EarthSettings) -> Self {
        let south = settings.metres_per_block / METRES_PER_DEGREE;
        let east = south / libm::cos(settings.lat.to_radians());
        Self { origin: LatLon::new(settings.lat, settings.lon), east, south }
    }

    #[inline]
    pub(super) fn place(&self, x: i32, z: i32) -> LatLon {
        LatLon::new(
            self.origin.lat - f64::from(z) * self.south,
            self.origin.lon + f64::from(x) * self.east,
        )
    }
}
