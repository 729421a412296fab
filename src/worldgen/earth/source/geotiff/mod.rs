//! GeoTIFF on a grid of latitude and longitude.

mod decoders;
mod keys;

use std::path::Path;

use tiff::TiffResult;
use tiff::decoder::ChunkType;
use tiff::tags::{ByteOrder, Tag};

pub(super) use self::decoders::Decoders;
use self::decoders::Tiff;
use super::raster::{Layer, Raster, Rows, Storage};
use super::{Read, unreadable};
use crate::worldgen::earth::settings::{EarthError, LatLon};

/// A compressed strip or tile is decoded whole, so this bounds the memory that one takes.
const MAX_WINDOW_SAMPLES: u64 = 1 << 24;
const MAX_IMAGES: usize = 32;
/// None, LZW, Deflate, PackBits, Deflate again, and Zstandard.
const COMPRESSIONS: [u16; 6] = [1, 5, 8, 32773, 32946, 50000];
const RETILE: &str =
    "`gdal_translate -b 1 -of COG IN.tif OUT.tif` rewrites it in a form that is read";

/// What one image of the file is like.
struct Image {
    size: (u32, u32),
    window: (u32, u32),
    compression: u16,
    bits: u16,
    is_colour: bool,
    /// Whether it is a smaller copy of the first, and not a mask.
    is_overview: bool,
    is_sparse: bool,
    /// The offset past its last byte.
    end: u64,
    plain: Option<Rows>,
}

pub(super) fn open(path: &Path, bytes: u64) -> Read<Raster> {
    let refuse = |why: &str, advice| EarthError::new(format!("{} {why}", path.display()), advice);
    let mut tiff = decoders::open(path).map_err(|error| decoders::failure(path, error))?;
    let place = keys::read(&mut tiff).map_err(|why| refuse(&why, keys::REPROJECT));
    let images = images(&mut tiff).map_err(|error| decoders::failure(path, error))?;
    if images.iter().any(|image| image.end > bytes) {
        return Err(unreadable(path, "it is truncated"));
    }
    let keys::Georeference { first, step, void, scale } = place?;
    let (columns, rows) = images[0].size;
    if !Layer::is_on_globe((columns, rows), first, step) {
        return Err(refuse("has coordinates that are not degrees on the globe", keys::REPROJECT));
    }

    let mut layers = Vec::new();
    for (index, image) in
        images.iter().enumerate().filter(|(index, it)| *index == 0 || it.is_overview)
    {
        if let Some(why) = image.objection() {
            return Err(refuse(&why, RETILE));
        }
        if let (Some(plain), 0) = (image.plain, index) {
            layers = Layer::plain(image.size, first, step, plain);
            break;
        }
        let coarse = (
            step.0 * f64::from(columns) / f64::from(image.size.0),
            step.1 * f64::from(rows) / f64::from(image.size.1),
        );
        layers.push(Layer {
            columns: image.size.0,
            rows: image.size.1,
            first: LatLon {
                lat: first.lat - (coarse.1 - step.1) / 2.0,
                lon: first.lon + (coarse.0 - step.0) / 2.0,
            },
            step: coarse,
            window: image.window,
            storage: Storage::Tiff { image: index },
        });
    }
    layers.sort_by_key(|layer| std::cmp::Reverse(layer.rows));
    Ok(Raster { path: path.to_owned(), layers, void, scale, packing: None })
}

fn images(tiff: &mut Tiff) -> TiffResult<Vec<Image>> {
    let mut images = vec![Image::read(tiff)?];
    while tiff.more_images() && images.len() < MAX_IMAGES {
        tiff.next_image()?;
        images.push(Image::read(tiff)?);
    }
    Ok(images)
}

impl Image {
    fn read(tiff: &mut Tiff) -> TiffResult<Self> {
        let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
        let tags = if is_tiled {
            [Tag::TileOffsets, Tag::TileByteCounts]
        } else {
            [Tag::StripOffsets, Tag::StripByteCounts]
        };
        let (offsets, lengths) = (tiff.get_tag_u64_vec(tags[0])?, tiff.get_tag_u64_vec(tags[1])?);
        let ends: Vec<_> = offsets
            .iter()
            .zip(&lengths)
            .map(|(offset, length)| offset.saturating_add(*length))
            .collect();
        let mut first = |tag, usual: u16| {
            TiffResult::Ok(
                tiff.find_tag_unsigned_vec(tag)?
                    .and_then(|it| it.first().copied())
                    .unwrap_or(usual),
            )
        };
        let (compression, bits, bands) = (
            first(Tag::Compression, 1)?,
            first(Tag::BitsPerSample, 1)?,
            first(Tag::SamplesPerPixel, 1)?,
        );
        let (format, kind) = (first(Tag::SampleFormat, 1)?, first(Tag::NewSubfileType, 0)?);
        let is_colour = !matches!(first(Tag::PhotometricInterpretation, 1)?, 1 | 3);

        let size = tiff.dimensions()?;
        let is_contiguous = ends.iter().zip(offsets.iter().skip(1)).all(|(end, next)| end == next);
        let row_bytes = u64::from(size.0) * u64::from(bits / 8);
        let is_plain = compression == 1
            && bands == 1
            && !is_tiled
            && is_contiguous
            && lengths.iter().try_fold(0_u64, |sum, it| sum.checked_add(*it))
                >= row_bytes.checked_mul(size.1.into());
        let decode = decoder(format, bits, tiff.byte_order()).filter(|_| is_plain);
        Ok(Self {
            plain: decode.zip(offsets.first()).map(|(decode, start)| Rows {
                start: *start,
                row_bytes,
                sample_bytes: usize::from(bits / 8),
                decode,
            }),
            window: (
                tiff.chunk_dimensions().0.max(1),
                tiff.chunk_dimensions().1.clamp(1, if is_tiled { u32::MAX } else { size.1.max(1) }),
            ),
            is_overview: kind == 1,
            is_sparse: lengths.contains(&0),
            end: ends.into_iter().max().unwrap_or(0),
            size,
            compression,
            bits,
            is_colour,
        })
    }

    fn objection(&self) -> Option<String> {
        let samples = u64::from(self.window.0) * u64::from(self.window.1);
        Some(match self {
            Self { is_colour: true, .. } => "is a picture, not a grid of values".to_owned(),
            Self { compression, .. } if !COMPRESSIONS.contains(compression) => {
                format!("has the TIFF compression {compression}, which is not supported")
            }
            Self { bits, .. } if ![8, 16, 32, 64].contains(bits) => {
                format!("has samples of {bits} bits")
            }
            Self { is_sparse: true, .. } => "is sparse: some of its tiles are left out".to_owned(),
            Self { plain: None, .. } if samples > MAX_WINDOW_SAMPLES => format!(
                "has {samples} samples in one strip or tile, past the limit of {MAX_WINDOW_SAMPLES}"
            ),
            _ => return None,
        })
    }
}

/// Reads one sample of this format, from the start of some bytes.
fn decoder(format: u16, bits: u16, order: ByteOrder) -> Option<fn(&[u8]) -> f32> {
    macro_rules! of {
        ($kind:ty) => {
            match order {
                ByteOrder::BigEndian => |bytes| {
                    bytes.first_chunk().map_or(f32::NAN, |it| <$kind>::from_be_bytes(*it) as f32)
                },
                ByteOrder::LittleEndian => |bytes| {
                    bytes.first_chunk().map_or(f32::NAN, |it| <$kind>::from_le_bytes(*it) as f32)
                },
            }
        };
    }
    Some(match (format, bits) {
        (1, 8) => of!(u8),
        (1, 16) => of!(u16),
        (2, 16) => of!(i16),
        (2, 32) => of!(i32),
        (3, 32) => of!(f32),
        (3, 64) => of!(f64),
        _ => return None,
    })
}
