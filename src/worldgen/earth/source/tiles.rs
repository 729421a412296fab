//! Terrarium or Terrain-RGB tiles: PNG in Web Mercator, from a folder or a URL.

use std::f64::consts::PI;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use chunkloom_actors::model::hash;

use super::download::{self, BadTile, Downloader};
use super::raster::IMPLAUSIBLE_METRES;
use super::{Grid, LayerId, Read, Reader, Window, unreadable};
use crate::worldgen::earth::settings::{EarthSettings, LatLon, TileEncoding};

const SIDE: i64 = 256;

enum Origin {
    Folder(PathBuf),
    Url(Box<Downloader>),
}

pub(super) struct Pyramid {
    origin: Origin,
    encoding: TileEncoding,
    /// In rising order.
    zooms: Vec<u32>,
    pub(super) fingerprint: u64,
}

/// All the tiles of one zoom, as one grid.
pub(super) struct Zoom<'a>(&'a Pyramid, u32);

impl Pyramid {
    /// `None` if the source is not tiles.
    pub(super) fn open(settings: &EarthSettings) -> Read<Option<Self>> {
        let (source, encoding) = (&settings.source, settings.encoding);
        if let Some(template) = source.to_str().filter(|it| download::is_url(it)) {
            let downloader = Box::new(Downloader::new(template, settings)?);
            let zooms = (0..=settings.max_zoom).collect();
            let fingerprint = downloader.fingerprint();
            return Ok(Some(Self {
                origin: Origin::Url(downloader),
                encoding,
                zooms,
                fingerprint,
            }));
        }
        let has_tiles = |zoom: &u32| {
            let mut columns = entries(&source.join(zoom.to_string()));
            columns.any(|column| {
                entries(&column).any(|tile| tile.extension().is_some_and(|it| it == "png"))
            })
        };
        let mut zooms: Vec<_> = (0..=22).filter(has_tiles).collect();
        let kept = zooms.iter().filter(|zoom| **zoom <= settings.max_zoom).count().max(1);
        zooms.truncate(kept);
        let fingerprint = zooms.iter().map(|zoom| u64::from(*zoom)).fold(0, hash::combine);
        let Some(zoom) = zooms.first() else { return Ok(None) };
        let mut tiles = entries(&source.join(zoom.to_string())).flat_map(|column| entries(&column));
        let first =
            tiles.find_map(|path| Some((decode(&std::fs::read(&path).ok()?, encoding), path)));
        if let Some((Err(bad @ BadTile::OtherEncoding(_)), path)) = first {
            return Err(bad.at(&path));
        }
        Ok(Some(Self { origin: Origin::Folder(source.clone()), encoding, zooms, fingerprint }))
    }

    /// The tiles of a folder, in order.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let Origin::Folder(folder) = &self.origin else { return Vec::new() };
        let columns = self.zooms.iter().flat_map(|zoom| entries(&folder.join(zoom.to_string())));
        let mut tiles: Vec<_> = columns.flat_map(|column| entries(&column)).collect();
        tiles.retain(|tile| tile.extension().is_some_and(|it| it == "png"));
        tiles.sort();
        tiles
    }

    /// The zooms to try for samples that are `spacing` degrees apart: the coarsest that is fine
    /// enough, then finer ones, and then coarser ones. What a server lacks, it lacks at finer zooms too.
    pub(super) fn zooms_for(&self, spacing: f64) -> Vec<u32> {
        let too_coarse =
            self.zooms.iter().take_while(|zoom| 360.0 / (SIDE << **zoom) as f64 > spacing).count();
        let (coarser, finer) = self.zooms.split_at(too_coarse);
        let most = if matches!(self.origin, Origin::Url(_)) { 1 } else { usize::MAX };
        finer.iter().take(most).chain(coarser.iter().rev()).copied().collect()
    }

    /// The best zoom that has `place`, and where in it that is.
    #[inline]
    pub(super) fn find(
        &self,
        reader: &mut Reader<'_>,
        place: LatLon,
    ) -> Read<Option<(Zoom<'_>, (f64, f64))>> {
        if reader.row.0 != place.lat {
            let down = 0.5
                - libm::asinh(libm::tan(place.lat.clamp(-89.0, 89.0).to_radians())) / (2.0 * PI);
            reader.row = (place.lat, down);
        }
        for index in 0..reader.zooms.len() {
            let zoom = Zoom(self, reader.zooms[index]);
            let [x, y] = [place.lon / 360.0 + 0.5, reader.row.1]
                .map(|share| share * (SIDE << zoom.1) as f64);
            if zoom.sample(reader, x.floor() as i64, y.floor() as i64)?.is_some() {
                return Ok(Some((zoom, (x - 0.5, y - 0.5))));
            }
        }
        Ok(None)
    }

    fn read(&self, zoom: u32, x: u32, y: u32) -> Read<Option<Window>> {
        match &self.origin {
            Origin::Url(downloader) => {
                downloader.get([zoom, x, y], |bytes| decode(bytes, self.encoding))
            }
            Origin::Folder(folder) => {
                let path = folder.join(format!("{zoom}/{x}/{y}.png"));
                match std::fs::read(&path) {
                    // If the folder itself has gone, the tile is not known to be outside the data.
                    Err(error)
                        if error.kind() == ErrorKind::NotFound
                            && folder.join(zoom.to_string()).is_dir() =>
                    {
                        Ok(None)
                    }
                    Err(error) => Err(unreadable(&path, error)),
                    Ok(bytes) => {
                        decode(&bytes, self.encoding).map(Some).map_err(|bad| bad.at(&path))
                    }
                }
            }
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

impl Grid for Zoom<'_> {
    fn id(&self) -> LayerId {
        (0, self.1)
    }

    #[inline]
    fn sample(&self, reader: &mut Reader<'_>, column: i64, row: i64) -> Read<Option<f32>> {
        let Self(pyramid, zoom) = self;
        let side = SIDE << self.1;
        if !(0..side).contains(&row) {
            return Ok(None);
        }
        let column = column & (side - 1);
        let (x, y) = ((column / SIDE) as u32, (row / SIDE) as u32);
        let window = reader.window((self.id(), x, y), || pyramid.read(*zoom, x, y))?;
        Ok(window.map(|it| it.get((column % SIDE) as usize, (row % SIDE) as usize)))
    }
}

/// A tile of 512 pixels is averaged down to 256.
fn decode(bytes: &[u8], encoding: TileEncoding) -> Result<Window, BadTile> {
    let not_png = |error| BadTile::Damaged(format!("it is truncated or is not a PNG ({error})"));
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(not_png)?;
    let (width, height) = reader.info().size();
    let (colour, depth) = reader.output_color_type();
    if !matches!((width, height), (256, 256) | (512, 512))
        || colour.samples() < 3
        || depth != png::BitDepth::Eight
    {
        return Err(BadTile::Damaged(format!(
            "a tile is 256x256 or 512x512 in 8-bit colour, and this is {width}x{height} in {colour:?}"
        )));
    }
    let (side, width) = (SIDE as usize, width as usize);
    let mut pixels = vec![0; width * width * colour.samples()];
    reader.next_frame(&mut pixels).map_err(not_png)?;
    let metres = |pixel: &[u8]| match (pixel, encoding) {
        ([0, 0, 0, ..] | [_, _, _, 0], _) => f32::NAN,
        (_, TileEncoding::Terrarium) => {
            f32::from(pixel[0]) * 256.0 + f32::from(pixel[1]) + f32::from(pixel[2]) / 256.0
                - 32768.0
        }
        (_, TileEncoding::TerrainRgb) => {
            (i32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]) - 100_000) as f32 / 10.0
        }
    };
    let mut values: Vec<_> = pixels.chunks(colour.samples()).map(metres).collect();
    let implausible = values.iter().filter(|it| it.abs() > IMPLAUSIBLE_METRES).count();
    if implausible * 2 > values.iter().filter(|it| !it.is_nan()).count() {
        return Err(BadTile::OtherEncoding(encoding));
    }
    if width > side {
        let mean = |first: usize| {
            [0, 1, width, width + 1].map(|it| values[first + it]).iter().sum::<f32>() / 4.0
        };
        values = (0..side * side).map(|at| mean(at / side * 2 * width + at % side * 2)).collect();
    }
    Ok(Window::new(side, values))
}
