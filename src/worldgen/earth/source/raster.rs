//! One file of samples on a grid of latitude and longitude, at one or more resolutions.

use std::io::{Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Read, Window, unreadable};
use crate::worldgen::earth::settings::LatLon;

/// The side of a window of samples that lie plainly in a file.
const PLAIN_WINDOW: u32 = 256;
/// Past any height or depth on Earth. Files that declare no value for a void use such ones.
pub(super) const IMPLAUSIBLE_METRES: f32 = 20_000.0;

pub(super) struct Raster {
    pub(super) path: PathBuf,
    /// From the finest to the coarsest.
    pub(super) layers: Vec<Layer>,
    pub(super) void: Option<f32>,
    /// What a sample is multiplied by, and what is then added, to give metres.
    pub(super) scale: (f32, f32),
    /// If its plain rows come only by reading the file whole: how, and how many bytes they take.
    pub(super) packing: Option<(Packing, u64)>,
}

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Gzip,
    /// The entry with this index.
    Zip(usize),
    Text,
}

#[derive(Clone)]
pub(super) struct Layer {
    pub(super) columns: u32,
    pub(super) rows: u32,
    /// The middle of the north-west sample. The longitude may be past 180.
    pub(super) first: LatLon,
    /// Degrees from one sample to the next, going east and going south.
    pub(super) step: (f64, f64),
    /// The columns and rows of a window.
    pub(super) window: (u32, u32),
    pub(super) storage: Storage,
}

#[derive(Clone)]
pub(super) enum Storage {
    /// Every `stride`th sample each way, of rows that are not compressed.
    Plain { rows: Rows, stride: u32 },
    /// The strips or tiles of this image of a TIFF, which are its windows.
    Tiff { image: usize },
}

/// Rows that follow each other in a file.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) start: u64,
    pub(super) row_bytes: u64,
    pub(super) sample_bytes: usize,
    pub(super) decode: fn(&[u8]) -> f32,
}

impl Layer {
    /// Whether a grid's numbers can be degrees.
    pub(super) fn is_on_globe(
        (columns, rows): (u32, u32),
        first: LatLon,
        step: (f64, f64),
    ) -> bool {
        let (width, height) = (step.0 * f64::from(columns - 1), step.1 * f64::from(rows - 1));
        let is_sane = step.0 > 0.0 && step.1 > 0.0 && step.0.max(step.1) <= 180.0 && width <= 361.0;
        is_sane && first.lon.abs() <= 361.0 && first.lat <= 91.0 && first.lat - height >= -91.0
    }

    /// A layer of plain rows, and coarser ones that read fewer of them.
    pub(super) fn plain(
        (columns, rows): (u32, u32),
        first: LatLon,
        step: (f64, f64),
        plain: Rows,
    ) -> Vec<Self> {
        let layer = |stride: u32| Self {
            columns: (columns - 1) / stride + 1,
            rows: (rows - 1) / stride + 1,
            first,
            step: (step.0 * f64::from(stride), step.1 * f64::from(stride)),
            window: (PLAIN_WINDOW, PLAIN_WINDOW),
            storage: Storage::Plain { rows: plain, stride },
        };
        (0..12)
            .map(|level| 1 << level)
            .filter(|stride| *stride == 1 || *stride * 4 < columns.min(rows))
            .map(layer)
            .collect()
    }

    /// Where `place` is, in samples from the first, going the shorter way round from the middle.
    #[inline]
    pub(super) fn locate(&self, place: LatLon) -> (f64, f64) {
        let half = self.step.0 * f64::from(self.columns - 1) / 2.0;
        let from_middle = LatLon::new(0.0, place.lon - self.first.lon - half).lon;
        ((from_middle + half) / self.step.0, (self.first.lat - place.lat) / self.step.1)
    }

    pub(super) fn place(&self, column: i64, row: i64) -> LatLon {
        LatLon::new(
            self.first.lat - row as f64 * self.step.1,
            self.first.lon + column as f64 * self.step.0,
        )
    }

    /// Whether a result of [`Self::locate`] is within half a sample of one.
    #[inline]
    pub(super) fn covers(&self, (x, y): (f64, f64)) -> bool {
        // Rounding must not open a crack between two files that meet.
        const HALF: f64 = 0.500_001;
        let within = |at: f64, count: u32| (-HALF..=f64::from(count - 1) + HALF).contains(&at);
        within(x, self.columns) && within(y, self.rows)
    }
}

impl Raster {
    /// Samples as they are stored, to a window of metres and voids.
    pub(super) fn window(&self, width: usize, mut values: Vec<f32>) -> Window {
        for value in &mut values {
            let metres = *value * self.scale.0 + self.scale.1;
            *value = if Some(*value) != self.void && metres.abs() < IMPLAUSIBLE_METRES {
                metres
            } else {
                f32::NAN
            };
        }
        Window::new(width, values)
    }
}

/// The window at `x`, `y` of a plain layer: its width, and its samples.
pub(super) fn read_plain(
    (path, mut file): (&Path, impl std::io::Read + Seek),
    layer: &Layer,
    (plain, stride): (Rows, u32),
    (x, y): (u32, u32),
) -> Read<(usize, Vec<f32>)> {
    let left = x * PLAIN_WINDOW;
    let top = y * PLAIN_WINDOW;
    let width = PLAIN_WINDOW.min(layer.columns - left) as usize;
    let pitch = stride as usize * plain.sample_bytes;
    let mut values = Vec::new();
    let mut bytes = vec![0; (width - 1) * pitch + plain.sample_bytes];
    let mut read = || {
        for row in top..layer.rows.min(top + PLAIN_WINDOW) {
            let offset = u64::from(row * stride) * plain.row_bytes + u64::from(left) * pitch as u64;
            file.seek(SeekFrom::Start(plain.start + offset))?;
            file.read_exact(&mut bytes)?;
            values.extend(bytes.chunks(pitch).map(plain.decode));
        }
        std::io::Result::Ok(())
    };
    read().map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => unreadable(path, "it is truncated"),
        _ => unreadable(path, error),
    })?;
    Ok((width, values))
}
