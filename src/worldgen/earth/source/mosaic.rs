//! A file, or a folder of them, as one seamless source. Where files overlap, the finest wins.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use chunkloom_actors::model::hash;
use rustc_hash::FxHashMap;

use super::geotiff::{self, Decoders};
use super::raster::{self, Layer, Raster, Storage};
use super::{Grid, LayerId, Read, Reader, Window, hgt, unreadable};
use crate::worldgen::earth::settings::{EarthError, LatLon};

/// How deep files are looked for, which also ends a loop of links.
const MAX_DEPTH: usize = 4;
/// A file that spans more degree squares is not listed under each.
const MAX_CELLS: i32 = 100;
/// The fingerprint has each file's size and this much of its start.
const FINGERPRINT_BYTES: u64 = 4096;

pub(super) struct Mosaic {
    /// The finest first.
    rasters: Vec<Raster>,
    by_degree: FxHashMap<(i32, i32), Vec<u32>>,
    wide: Vec<u32>,
    decoders: Decoders,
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
    pub(super) fn open(path: &Path) -> Read<Self> {
        let mut files = Vec::new();
        match path
            .metadata()
            .map_err(|error| {
                EarthError::new(
                    format!("cannot open {}: {error}", path.display()),
                    "check the path",
                )
            })?
            .is_dir()
        {
            true => list(path, MAX_DEPTH, &mut files)?,
            false => files.push(path.to_owned()),
        }
        if files.is_empty() {
            let advice = "it needs .hgt or .tif files, unpacked, or Terrarium tiles as z/x/y.png";
            return Err(EarthError::new(format!("{} holds no data", path.display()), advice));
        }
        files.sort();
        let (mut rasters, prints): (Vec<_>, Vec<_>) =
            files.iter().map(|it| open(it)).collect::<Read<_>>()?;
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
        Ok(Self {
            rasters,
            by_degree,
            wide,
            decoders: Decoders::default(),
            files,
            fingerprint: prints.into_iter().fold(0, hash::combine),
        })
    }

    /// The coarsest layer at `place` with samples at most `spacing` apart, and where in it that is.
    #[inline]
    pub(super) fn find(&self, place: LatLon, spacing: f64) -> Option<(FileLayer<'_>, (f64, f64))> {
        let covers = |index: &&u32| {
            let finest = &self.rasters[**index as usize].layers[0];
            finest.covers(finest.locate(place))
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

fn kind(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Read<()> {
    for entry in std::fs::read_dir(folder).map_err(|error| unreadable(folder, error))? {
        let path = entry.map_err(|error| unreadable(folder, error))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match kind(&path).as_str() {
            _ if name.starts_with('.') => {}
            _ if path.is_dir() && depth > 0 => list(&path, depth - 1, files)?,
            "hgt" | "tif" | "tiff" => files.push(path),
            // Passing it over would leave an ocean where its land belongs.
            "zip" | "gz" if name.contains(".hgt.") && !path.with_extension("").exists() => {
                tracing::warn!(file = ?path, "this elevation file is packed, and is not read; unpack it");
            }
            _ => {}
        }
    }
    Ok(())
}

/// Also gives the file's share of the fingerprint.
fn open(path: &Path) -> Read<(Raster, u64)> {
    let mut start = Vec::new();
    let bytes = std::fs::File::open(path).and_then(|file| {
        (&file).take(FINGERPRINT_BYTES).read_to_end(&mut start)?;
        Ok(file.metadata()?.len())
    });
    let bytes = bytes.map_err(|error| unreadable(path, error))?;
    let raster = match kind(path).as_str() {
        "hgt" => hgt::open(path, bytes)?,
        "tif" | "tiff" => geotiff::open(path, bytes)?,
        _ => {
            let advice = "give a .hgt or .tif file, a folder of those, or the folder that z/x/y.png tiles are in";
            return Err(EarthError::new(
                format!("{} is in no format that is read", path.display()),
                advice,
            ));
        }
    };
    let first = raster.layers[0].first;
    Ok((
        raster,
        [bytes, first.lat.to_bits(), first.lon.to_bits()]
            .into_iter()
            .fold(hash::of_bytes(&start), hash::combine),
    ))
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
                raster::read_plain(&raster.path, self.layer, (rows, stride), (x, y))?
            }
            Storage::Tiff { image } => {
                let chunk = y * self.layer.columns.div_ceil(self.layer.window.0) + x;
                self.mosaic.decoders.read(self.id, &raster.path, image, chunk)?
            }
        };
        Ok(raster.window(width, values))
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
}
