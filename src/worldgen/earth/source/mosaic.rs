//! A file, or a folder of them, as one seamless source. Where files overlap, the finest wins.

use std::fs::File;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chunkloom_actors::model::CacheLimits;
use chunkloom_actors::ports::Cache;
use rustc_hash::FxHashMap;

use super::geotiff::Decoders;
use super::raster::{self, Layer, Packing, Raster, Storage};
use super::{
    Grid, LayerId, Read, Reader, WINDOW_AGE, Window, bilinear, listing, packed, unreadable,
};
use crate::worldgen::earth::settings::{EarthSettings, LatLon};

/// A file that spans more degree squares is not listed under each.
const MAX_CELLS: i32 = 100;

pub(super) struct Mosaic {
    /// The finest first.
    rasters: Vec<Raster>,
    by_degree: FxHashMap<(i32, i32), Vec<u32>>,
    wide: Vec<u32>,
    decoders: Decoders,
    /// The plain rows of the files that can only be read whole, by their rasters' indices.
    pub(super) unpacked: Cache<u32, Read<Arc<Vec<u8>>>>,
    pub(super) files: Vec<PathBuf>,
    pub(super) fingerprint: u64,
}

/// One layer of one file.
pub(super) struct FileLayer<'a> {
    mosaic: &'a Mosaic,
    id: LayerId,
    layer: &'a Layer,
}

impl Mosaic {
    pub(super) fn open(path: &Path, settings: &EarthSettings) -> Read<Self> {
        let (mut rasters, files, fingerprint) = listing::open(path)?;
        rasters
            .sort_by(|one: &Raster, other| one.layers[0].step.1.total_cmp(&other.layers[0].step.1));

        let mut by_degree = FxHashMap::<_, Vec<_>>::default();
        let mut wide = Vec::new();
        for (index, Layer { first, step, columns, rows, .. }) in
            (0..).zip(rasters.iter().map(|it| &it.layers[0]))
        {
            let span = |from: f64, step: f64, count: u32| {
                (from - step).floor() as i32..=(from + step * f64::from(count)).floor() as i32
            };
            let across = span(first.lon, step.0, *columns);
            let down = span(-first.lat, step.1, *rows);
            if (across.end() - across.start() + 1) * (down.end() - down.start() + 1) > MAX_CELLS {
                wide.push(index);
                continue;
            }
            for cell in down.flat_map(|y| across.clone().map(move |x| (x.rem_euclid(360), y))) {
                by_degree.entry(cell).or_default().push(index);
            }
        }
        // Where four files meet, each must stay until all its windows have been cut.
        let largest =
            rasters.iter().filter_map(|raster| Some(raster.packing?.1)).max().unwrap_or(0);
        let kilobytes =
            (settings.cache_mb as usize * 1000).max(4 * (largest as usize).div_ceil(1000));
        Ok(Self {
            rasters,
            by_degree,
            wide,
            decoders: Decoders::default(),
            files,
            fingerprint,
            unpacked: Cache::new(
                "unpacked_kb",
                CacheLimits { entries: kilobytes, age: WINDOW_AGE },
            ),
        })
    }

    /// The coarsest layer at `place` with samples at most `spacing` apart, and where in it that is.
    #[inline]
    pub(super) fn find(&self, place: LatLon, spacing: f64) -> Option<(FileLayer<'_>, (f64, f64))> {
        self.find_from(0, place, spacing)
    }

    /// As [`Self::find`], among the rasters from the one at `first` on.
    #[inline]
    fn find_from(
        &self,
        first: u32,
        place: LatLon,
        spacing: f64,
    ) -> Option<(FileLayer<'_>, (f64, f64))> {
        let covers = |index: &&u32| {
            let finest = &self.rasters[**index as usize].layers[0];
            **index >= first && finest.covers(finest.locate(place))
        };
        let cell = ((place.lon.floor() as i32).rem_euclid(360), (-place.lat).floor() as i32);
        let near = self.by_degree.get(&cell).and_then(|indices| indices.iter().find(covers));
        let index = *near.into_iter().chain(self.wide.iter().find(covers)).min()?;
        let layers = &self.rasters[index as usize].layers;
        let level = layers.iter().rposition(|layer| layer.step.1 <= spacing).unwrap_or(0);
        Some((
            FileLayer { mosaic: self, id: (index, level as u32), layer: &layers[level] },
            layers[level].locate(place),
        ))
    }
}

impl FileLayer<'_> {
    #[inline]
    fn own_sample(&self, reader: &mut Reader<'_>, column: u32, row: u32) -> Read<Option<f32>> {
        let (width, height) = self.layer.window;
        let (x, y) = (column / width, row / height);
        let window = reader.window((self.id, x, y), || self.read(x, y).map(Some))?;
        Ok(window.map(|it| it.get((column % width) as usize, (row % height) as usize)))
    }

    fn read(&self, x: u32, y: u32) -> Read<Window> {
        let raster = &self.mosaic.rasters[self.id.0 as usize];
        let (width, values) = match self.layer.storage {
            Storage::Plain { rows, stride } => {
                let (path, layer) = (&*raster.path, self.layer);
                if let Some(packing) = raster.packing {
                    let plain = self.unpacked(path, packing)?;
                    raster::read_plain(
                        (path, Cursor::new(&**plain)),
                        layer,
                        (rows, stride),
                        (x, y),
                    )?
                } else {
                    let file = File::open(path).map_err(|error| unreadable(path, error))?;
                    raster::read_plain((path, file), layer, (rows, stride), (x, y))?
                }
            }
            Storage::Tiff { image } => {
                let chunk = y * self.layer.columns.div_ceil(self.layer.window.0) + x;
                self.mosaic.decoders.read(self.id, &raster.path, image, chunk)?
            }
        };
        Ok(raster.window(width, values))
    }

    fn unpacked(&self, path: &Path, packing: (Packing, u64)) -> Read<Arc<Vec<u8>>> {
        let (cache, index) = (&self.mosaic.unpacked, self.id.0);
        let kilobytes =
            |plain: &Read<Arc<Vec<u8>>>| plain.as_ref().map_or(1, |it| it.len().div_ceil(1000));
        let unpack = || packed::unpack(path, packing).map(Arc::new);
        cache.get_weighed(index, unpack, kilobytes).inspect_err(|_| cache.forget(&index))
    }

    /// The nearest sample of whichever file has the place, which round the globe may be this one.
    #[cold]
    fn beyond(&self, reader: &mut Reader<'_>, column: i64, row: i64) -> Read<Option<f32>> {
        let Some((other, (x, y))) = self.mosaic.find(self.layer.place(column, row), reader.spacing)
        else {
            return Ok(None);
        };
        let nearest = |at: f64, count: u32| (at.round() as u32).min(count - 1);
        other.own_sample(reader, nearest(x, other.layer.columns), nearest(y, other.layer.rows))
    }
}

impl Grid for FileLayer<'_> {
    fn id(&self) -> LayerId {
        self.id
    }

    #[inline]
    fn sample(&self, reader: &mut Reader<'_>, column: i64, row: i64) -> Read<Option<f32>> {
        match (0..self.layer.columns.into()).contains(&column)
            && (0..self.layer.rows.into()).contains(&row)
        {
            true => self.own_sample(reader, column as u32, row as u32),
            false => self.beyond(reader, column, row),
        }
    }

    fn beneath(&self, reader: &mut Reader<'_>, column: i64, row: i64) -> Read<Option<f32>> {
        let (place, mut next) = (self.layer.place(column, row), self.id.0 + 1);
        while let Some((other, at)) = self.mosaic.find_from(next, place, reader.spacing) {
            let (columns, rows) = (i64::from(other.layer.columns), i64::from(other.layer.rows));
            let sample = |column: i64, row: i64| {
                let (column, row) = (column.clamp(0, columns - 1), row.clamp(0, rows - 1));
                Ok(other.own_sample(reader, column as u32, row as u32)?.filter(|it| !it.is_nan()))
            };
            if let Some(metres) = bilinear(at, sample)? {
                return Ok(Some(metres as f32));
            }
            next = other.id.0 + 1;
        }
        Ok(None)
    }
}
