//! An ASCII grid: a header of keys and numbers, and then rows of samples from the north.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read as _};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::raster::{Layer, Packing, Raster, Rows};
use super::{Read, unreadable};
use crate::format::input::encoding;
use crate::format::text::quoted;
use crate::worldgen::earth::settings::{EarthError, LatLon};

/// A grid is kept in memory whole, at four bytes a sample.
const MAX_SAMPLES: f64 = (1 << 28) as f64;
const MAX_WORD_BYTES: u64 = 256;
/// No elevation data is this coarse, so a larger cell is in metres or feet.
const MAX_CELL_DEGREES: f64 = 5.0;
const CONVERT: &str = "`gdalwarp -t_srs EPSG:4326 IN.asc OUT.tif` makes a file that is read";

/// The words of a file, however its lines are broken.
struct Words<R> {
    source: R,
    word: Vec<u8>,
}

impl<R: BufRead> Words<R> {
    fn next(&mut self) -> io::Result<Option<&str>> {
        self.word.clear();
        for byte in self.source.by_ref().bytes() {
            match byte? {
                byte if byte.is_ascii_whitespace() && self.word.is_empty() => {}
                byte if byte.is_ascii_whitespace() => break,
                _ if self.word.len() as u64 == MAX_WORD_BYTES => {
                    return Err(io::Error::other("it is not text"));
                }
                // Programs in some countries write a decimal comma.
                byte => self.word.push(if byte == b',' { b'.' } else { byte }),
            }
        }
        let word = str::from_utf8(&self.word).map_err(|_| io::Error::other("it is not text"))?;
        Ok(Some(word).filter(|word| !word.is_empty()))
    }

    fn number(&mut self) -> io::Result<Option<f64>> {
        let not_a_number = |word| io::Error::other(format!("{} is not a number", quoted(word)));
        self.next()?.map(|word| word.parse().map_err(|_| not_a_number(word))).transpose()
    }
}

type Header = FxHashMap<String, f64>;

/// The header, the first sample, and the words after that.
fn read_header(path: &Path) -> io::Result<(Header, f64, Words<impl BufRead + use<>>)> {
    const MAX_KEYS: usize = 16;
    let mut words =
        Words { source: BufReader::new(encoding::utf8(File::open(path)?)?), word: Vec::new() };
    let mut header = Header::default();
    let truncated = || io::Error::other("it is truncated");
    for _ in 0..MAX_KEYS {
        let word = words.next()?.ok_or_else(truncated)?.to_ascii_lowercase();
        match word.parse() {
            Ok(first) => return Ok((header, first, words)),
            Err(_) => header.insert(word, words.number()?.ok_or_else(truncated)?),
        };
    }
    Err(io::Error::other("it is not an ASCII grid"))
}

pub(super) fn open(path: &Path, bytes: u64) -> Read<Raster> {
    let (header, ..) = read_header(path).map_err(|error| unreadable(path, error))?;
    let get = |keys: &[&str]| {
        let value = keys.iter().find_map(|key| header.get(*key).copied());
        value.ok_or_else(|| unreadable(path, format!("its header has no `{}`", keys[0])))
    };
    let (columns, rows) = (get(&["ncols"])?, get(&["nrows"])?);
    let is_count = |count: f64| count >= 1.0 && count.fract() == 0.0;
    if !(is_count(columns) && is_count(rows)) || columns * rows * 2.0 > bytes as f64 {
        return Err(unreadable(
            path,
            format!("it is truncated, or has not {columns} columns and {rows} rows"),
        ));
    }
    let refuse = |why: &str| EarthError::new(format!("{} {why}", path.display()), CONVERT);
    if columns * rows > MAX_SAMPLES {
        return Err(refuse("is past the limit of 268 million samples for an ASCII grid"));
    }
    let step = (get(&["cellsize", "dx"])?, get(&["cellsize", "dy"])?);
    let middle = |corner, middle, step: f64| {
        get(&[corner]).map(|it| it + step / 2.0).or_else(|error| get(&[middle]).or(Err(error)))
    };
    let (west, south) =
        (middle("xllcorner", "xllcenter", step.0)?, middle("yllcorner", "yllcenter", step.1)?);
    let first = LatLon { lat: south + (rows - 1.0) * step.1, lon: west };
    let size = (columns as u32, rows as u32);
    let projection = std::fs::read(path.with_extension("prj")).unwrap_or_default();
    let is_projected = projection.starts_with(b"PROJ");
    if is_projected
        || step.0.max(step.1) > MAX_CELL_DEGREES
        || !Layer::is_on_globe(size, first, step)
    {
        return Err(refuse("has coordinates that are not degrees on the globe"));
    }
    let decode = |bytes: &[u8]| f32::from_ne_bytes(bytes.as_chunks().0[0]);
    let plain = Rows { start: 0, row_bytes: u64::from(size.0) * 4, sample_bytes: 4, decode };
    Ok(Raster {
        path: path.to_owned(),
        layers: Layer::plain(size, first, step, plain),
        void: Some(get(&["nodata_value"]).unwrap_or(-9999.0) as f32),
        scale: (1.0, 0.0),
        packing: Some((Packing::Text, plain.row_bytes * u64::from(size.1))),
    })
}

/// Its samples, which must take so many `bytes`.
pub(super) fn unpack(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let (_, first, mut words) = read_header(path)?;
    let (mut samples, mut next) = (Vec::new(), Some(first));
    while let Some(sample) = next.filter(|_| samples.len() as u64 <= bytes) {
        samples.extend((sample as f32).to_ne_bytes());
        next = words.number()?;
    }
    Ok(samples)
}
