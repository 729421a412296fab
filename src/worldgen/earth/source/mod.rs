//! Elevation and land cover: files or tiles, read a window at a time through one bounded cache.

mod asc;
mod disk_cache;
mod download;
mod geotiff;
mod hgt;
mod listing;
mod mosaic;
mod packed;
mod raster;
mod tiles;
mod voids;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use chunkloom_actors::model::CacheLimits;
use chunkloom_actors::ports::{Cache, Occupancy};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

pub(crate) use self::download::is_url;
use self::mosaic::Mosaic;
use self::tiles::Pyramid;
use super::settings::{EarthError, EarthSettings, LatLon, Projection};

const WINDOW_AGE: Duration = Duration::from_secs(600);
/// A reader keeps this many windows, so that the edge between some costs no trips to the cache.
const WINDOWS_IN_HAND: usize = 16;

type Read<T> = Result<T, EarthError>;

/// A rectangle of samples, row by row. A void is NaN.
struct Window {
    width: usize,
    values: Vec<f32>,
    /// The least and the greatest.
    range: (f32, f32),
}

impl Window {
    fn new(width: usize, values: Vec<f32>) -> Self {
        let range =
            values.iter().fold((0.0_f32, 0.0_f32), |(low, high), it| (low.min(*it), high.max(*it)));
        Self { width, values, range }
    }

    #[inline]
    fn get(&self, x: usize, y: usize) -> f32 {
        self.values.get(y * self.width + x).copied().unwrap_or(f32::NAN)
    }
}

/// One resolution of one file, or one zoom of the tiles.
type LayerId = (u32, u32);
/// With the window's place in that layer.
type WindowId = (LayerId, u32, u32);

enum Kind {
    Files(Box<Mosaic>),
    Tiles(Pyramid),
}

pub(super) struct Source {
    kind: Kind,
    /// A tile that a folder does not have is `None`.
    windows: Cache<WindowId, Read<Option<Arc<Window>>>>,
}

/// A grid of samples that may have neighbours, and so reaches past its own edges.
trait Grid {
    fn id(&self) -> LayerId;

    /// `None` outside all data, and NaN in a void.
    fn sample(&self, reader: &mut Reader<'_>, column: i64, row: i64) -> Read<Option<f32>>;

    /// What coarser data has where this has a void.
    fn beneath(&self, _: &mut Reader<'_>, _column: i64, _row: i64) -> Read<Option<f32>> {
        Ok(None)
    }
}

impl Source {
    pub(super) fn elevation(settings: &EarthSettings) -> Read<Self> {
        let tiles = Pyramid::open(settings)?.map(Kind::Tiles);
        let kind = tiles.map_or_else(
            || Mosaic::open(&settings.source, settings).map(Box::new).map(Kind::Files),
            Ok,
        )?;
        Ok(Self::new("elevation_kb", kind, settings.cache_mb as usize * 1000))
    }

    pub(super) fn land_cover(path: &Path, settings: &EarthSettings) -> Read<Self> {
        Ok(Self::new(
            "land_cover_kb",
            Kind::Files(Box::new(Mosaic::open(path, settings)?)),
            settings.cache_mb as usize * 1000,
        ))
    }

    fn new(name: &'static str, kind: Kind, kilobytes: usize) -> Self {
        Self {
            kind,
            windows: Cache::new(name, CacheLimits { entries: kilobytes, age: WINDOW_AGE }),
        }
    }

    /// A hash of which data this is. It does not depend on where the files lie.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.kind {
            Kind::Files(mosaic) => mosaic.fingerprint,
            Kind::Tiles(pyramid) => pyramid.fingerprint,
        }
    }

    /// A hash of every byte of its files.
    pub(super) fn data_hash(&self) -> Read<u64> {
        let mut hasher = Xxh3::new();
        let mut buffer = vec![0; 1 << 20];
        let files = match &self.kind {
            Kind::Files(mosaic) => mosaic.files.clone(),
            Kind::Tiles(pyramid) => pyramid.files(),
        };
        for path in files {
            let mut absorb = || {
                let mut file = std::fs::File::open(&path)?;
                while let length @ 1.. = std::io::Read::read(&mut file, &mut buffer)? {
                    hasher.update(&buffer[..length]);
                }
                std::io::Result::Ok(())
            };
            absorb().map_err(|error| unreadable(&path, error))?;
            if let Kind::Tiles(_) = self.kind {
                // A tile's place is in its path alone.
                path.iter().rev().take(3).for_each(|part| hasher.update(part.as_encoded_bytes()));
            }
        }
        Ok(hasher.digest())
    }

    pub(super) fn occupancy(&self) -> Occupancy {
        self.windows.occupancy()
    }

    pub(super) fn clear(&self) {
        self.windows.clear();
        if let Kind::Files(mosaic) = &self.kind {
            mosaic.unpacked.clear();
        }
    }

    /// For samples that are `width` blocks apart.
    pub(super) fn reader(&self, projection: &Projection, width: i32) -> Reader<'_> {
        let spacing = projection.east.min(projection.south) * f64::from(width);
        let zooms = match &self.kind {
            Kind::Tiles(pyramid) => pyramid.zooms_for(projection.east * f64::from(width)),
            Kind::Files(_) => Vec::new(),
        };
        // Blocks themselves always have the finest data, whatever their scale.
        Reader {
            source: self,
            spacing: if width == 1 { 0.0 } else { spacing },
            zooms,
            in_hand: Default::default(),
            filled: Default::default(),
            range: Default::default(),
            row: (f64::NAN, 0.0),
        }
    }
}

/// Reads for one chunk or tile.
pub(super) struct Reader<'a> {
    source: &'a Source,
    /// In degrees. No layer with wider samples is used, unless it is the only one.
    spacing: f64,
    /// The best first.
    zooms: Vec<u32>,
    /// The latest first.
    in_hand: Vec<(WindowId, Option<Arc<Window>>)>,
    filled: FxHashMap<(LayerId, i64, i64), Option<f32>>,
    /// The last latitude, and how far down the Mercator map it is.
    row: (f64, f64),
    /// The least and the greatest in the windows that it has read.
    pub(super) range: (f32, f32),
}

impl Reader<'_> {
    /// The bilinear sample, or `None` outside the data.
    #[inline]
    pub(super) fn metres(&mut self, place: LatLon) -> Read<Option<f64>> {
        match &self.source.kind {
            Kind::Files(mosaic) => match mosaic.find(place, self.spacing) {
                Some((grid, at)) => {
                    bilinear(at, |column, row| self.filled_sample(&grid, column, row))
                }
                None => Ok(None),
            },
            Kind::Tiles(pyramid) => match pyramid.find(self, place)? {
                Some((grid, at)) => {
                    bilinear(at, |column, row| self.filled_sample(&grid, column, row))
                }
                None => Ok(None),
            },
        }
    }

    /// The nearest sample, for data that is not a quantity.
    pub(super) fn class(&mut self, place: LatLon) -> Read<Option<u8>> {
        let Kind::Files(mosaic) = &self.source.kind else { return Ok(None) };
        let Some((grid, (x, y))) = mosaic.find(place, self.spacing) else { return Ok(None) };
        let sample = grid.sample(self, (x + 0.5).floor() as i64, (y + 0.5).floor() as i64)?;
        Ok(sample.filter(|it| !it.is_nan()).map(|it| it as u8))
    }

    #[inline]
    fn window(
        &mut self,
        id: WindowId,
        read: impl FnOnce() -> Read<Option<Window>>,
    ) -> Read<Option<&Window>> {
        match self.in_hand.iter().position(|(held, _)| *held == id) {
            Some(0) => {}
            Some(index) => self.in_hand[..=index].rotate_right(1),
            None => self.fetch(id, read)?,
        }
        Ok(self.in_hand[0].1.as_deref())
    }

    #[cold]
    fn fetch(&mut self, id: WindowId, read: impl FnOnce() -> Read<Option<Window>>) -> Read<()> {
        let kilobytes = |window: &Read<Option<Arc<Window>>>| match window {
            Ok(Some(window)) => size_of_val(&window.values[..]).div_ceil(1000),
            _ => 1,
        };
        let cache = &self.source.windows;
        let window = cache
            .get_weighed(id, || Ok(read()?.map(Arc::new)), kilobytes)
            .inspect_err(|_| cache.forget(&id))?;
        let (low, high) = window.as_ref().map_or((0.0, 0.0), |it| it.range);
        self.range = (self.range.0.min(low), self.range.1.max(high));
        self.in_hand.truncate(WINDOWS_IN_HAND - 1);
        self.in_hand.insert(0, (id, window));
        Ok(())
    }
}

/// A corner past the edge of all data has no weight, so the last samples reach to that edge.
#[inline]
fn bilinear(
    (x, y): (f64, f64),
    mut sample: impl FnMut(i64, i64) -> Read<Option<f32>>,
) -> Read<Option<f64>> {
    let (left, top) = (x.floor(), y.floor());
    let mut sum = 0.0;
    let mut weights = 0.0;
    for (row, down) in [(top as i64, 1.0 - (y - top)), (top as i64 + 1, y - top)] {
        for (column, across) in [(left as i64, 1.0 - (x - left)), (left as i64 + 1, x - left)] {
            let weight = down * across;
            if weight > 0.0
                && let Some(value) = sample(column, row)?
            {
                sum += weight * f64::from(value);
                weights += weight;
            }
        }
    }
    Ok((weights > 0.0).then(|| sum / weights))
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> EarthError {
    EarthError::new(
        format!("cannot read {}: {why}", path.display()),
        "check the file, or get it again",
    )
}
