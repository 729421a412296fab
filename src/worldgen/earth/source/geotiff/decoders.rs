//! Open TIFF files, of which only a few are kept.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use chunkloom_actors::model::CacheLimits;
use chunkloom_actors::ports::Cache;
use parking_lot::Mutex;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{ByteOrder, Tag};
use tiff::{TiffError, TiffResult};

use crate::worldgen::earth::source::{LayerId, Read, unreadable};

const OPEN_FILES: CacheLimits = CacheLimits { entries: 32, age: Duration::from_secs(60) };
const PALETTE: u16 = 3;

pub(super) type Tiff = Decoder<Patched>;

/// A file in which one byte may read as 1.
///
/// Land cover comes with a palette, which the decoder refuses. The indices are all that is wanted,
/// so the image is passed off as grey.
pub(super) struct Patched {
    file: BufReader<File>,
    patch: Option<u64>,
}

impl io::Read for Patched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(patch) = self.patch else { return self.file.read(buffer) };
        let start = self.file.stream_position()?;
        let read = self.file.read(buffer)?;
        if (start..start + read as u64).contains(&patch) {
            buffer[(patch - start) as usize] = 1;
        }
        Ok(read)
    }
}

impl Seek for Patched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

pub(super) fn open(path: &Path) -> TiffResult<Tiff> {
    Decoder::new(Patched { file: BufReader::new(File::open(path)?), patch: None })
}

fn open_image(path: &Path, image: usize) -> TiffResult<Tiff> {
    let mut tiff = open(path)?;
    tiff.seek_to_image(image)?;
    if tiff.find_tag_unsigned(Tag::PhotometricInterpretation)? == Some(PALETTE) {
        tiff.inner().patch = find_palette_mark(&mut tiff)?;
        tiff.seek_to_image(image)?;
    }
    Ok(tiff)
}

/// Where the low byte of the current image's photometric interpretation is.
fn find_palette_mark(tiff: &mut Tiff) -> TiffResult<Option<u64>> {
    tiff.goto_offset_u64(2)?;
    let is_big = tiff.read_short()? == 43;
    let (count_bytes, entry_bytes, value_at) = if is_big { (8, 20, 12) } else { (2, 12, 8) };
    let Some(directory) = tiff.ifd_pointer() else { return Ok(None) };
    for entry in (directory.0 + count_bytes..).step_by(entry_bytes).take(64) {
        tiff.goto_offset_u64(entry)?;
        if tiff.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            return Ok(Some(
                entry + value_at + u64::from(tiff.byte_order() == ByteOrder::BigEndian),
            ));
        }
    }
    Ok(None)
}

pub(in crate::worldgen::earth::source) struct Decoders(Cache<LayerId, Read<Arc<Mutex<Tiff>>>>);

impl Default for Decoders {
    fn default() -> Self {
        Self(Cache::new("open_files", OPEN_FILES))
    }
}

impl Decoders {
    /// The width and the first band of one strip or tile. After a failure the file is opened anew.
    pub(in crate::worldgen::earth::source) fn read(
        &self,
        id: LayerId,
        path: &Path,
        image: usize,
        chunk: u32,
    ) -> Read<(usize, Vec<f32>)> {
        let failure = |error| failure(path, error);
        let tiff =
            self.0.get(id, || Ok(Arc::new(Mutex::new(open_image(path, image).map_err(failure)?))));
        tiff.and_then(|tiff| samples(&mut tiff.lock(), chunk).map_err(failure))
            .inspect_err(|_| self.0.forget(&id))
    }
}

pub(super) fn failure(path: &Path, error: TiffError) -> crate::EarthError {
    match error {
        TiffError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            unreadable(path, "it is truncated")
        }
        other => unreadable(path, other),
    }
}

fn samples(tiff: &mut Tiff, chunk: u32) -> TiffResult<(usize, Vec<f32>)> {
    // The file may have been replaced since it was listed.
    let count = tiff.tile_count().or_else(|_| tiff.strip_count())?;
    if chunk >= count {
        return Err(io::Error::other("it has changed since the start").into());
    }
    let (width, height) = tiff.chunk_data_dimensions(chunk);
    macro_rules! first_band {
        ($($kind:ident)*) => {
            match tiff.read_chunk(chunk)? {
                DecodingResult::F16(values) => first_band(&values, width * height, |it| it.to_f32()),
                DecodingResult::F32(values) => first_band(&values, width * height, |it| it),
                $(DecodingResult::$kind(values) => first_band(&values, width * height, |it| it as f32),)*
            }
        };
    }
    Ok((width as usize, first_band!(U8 U16 U32 U64 I8 I16 I32 I64 F64)))
}

fn first_band<T: Copy>(values: &[T], pixels: u32, convert: impl Fn(T) -> f32) -> Vec<f32> {
    values
        .iter()
        .copied()
        .step_by((values.len() / pixels.max(1) as usize).max(1))
        .map(convert)
        .collect()
}
