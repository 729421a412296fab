//! A shaded top-down picture of a world, with north at the top.
//!
//! Workers turn rows of chunks into rows of pixels, and the calling thread shades and writes them
//! in order. Only a few rows exist at a time, whatever the radius.

mod extent;
pub(crate) mod eye_level;
pub(crate) mod isometric;
pub(crate) mod received;
mod relief;
mod rows;
pub(crate) mod square;
#[cfg(test)]
mod tests;
mod view;

use std::io::{self, Write};

use chunkloom_actors::model::{Chunk, ChunkPos, MAX_COORDINATE, Registry};

use self::extent::MapExtent;
use self::relief::Relief;
use self::view::{Pixel, Renderer};

/// The largest radius, in chunks.
pub(crate) const MAX_RADIUS: u32 = 4096;
/// Each worker holds up to two rows of chunks as pixels, so their number bounds the memory.
const MAX_THREADS: usize = 64;

/// What to draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MapRequest {
    /// `x` and `z`, in blocks.
    pub(crate) centre: [i32; 2],
    /// The map is a square that reaches this many chunks beyond the centre's.
    pub(crate) radius: u32,
    pub(crate) threads: usize,
}

/// What was drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MapSummary {
    /// The picture's width and height, in pixels.
    pub(crate) side: u32,
    pub(crate) blocks_per_pixel: u32,
}

/// Why there is no map.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MapError<E> {
    #[error("a radius of {0} chunks is past the limit of {1}")]
    Radius(u32, u32),
    #[error("the centre {},{} is past the limit of ±{MAX_COORDINATE} blocks", .0[0], .0[1])]
    Centre([i32; 2]),
    #[error("cannot get chunk {0}: {1}")]
    Chunk(ChunkPos, E),
    #[error("cannot get a tile: {0}")]
    Tile(E),
    #[error("a thread panicked while it was getting chunks")]
    Panicked,
    #[error("cannot write the map: {0}")]
    Io(#[from] io::Error),
}

/// Writes a PNG of the chunks that `source` gives. An absent chunk is drawn as void.
///
/// `progress` hears, on the calling thread, how many chunks have been read and how many will be.
/// Each worker calls `source` from one thread for the whole map, so thread-local buffers pay off.
pub(crate) fn draw<C: Into<Option<Chunk>>, E: Send>(
    request: MapRequest,
    registry: &Registry,
    source: impl Fn(ChunkPos) -> Result<C, E> + Sync,
    mut progress: impl FnMut(u64, u64),
    png: impl Write,
) -> Result<MapSummary, MapError<E>> {
    let extent = MapExtent::new(request)?;
    let threads = request.threads.clamp(1, MAX_THREADS);
    let mut encoder = png::Encoder::new(png, extent.side() as u32, extent.side() as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut file = encoder.write_header().map_err(io::Error::from)?;
    let mut stream = file.stream_writer_with_size(1 << 16).map_err(io::Error::from)?;
    let mut relief = Relief::new(extent.blocks_per_pixel());
    let tiles = extent.tiles as u64;
    let worker = || {
        let mut renderer = Renderer::new(registry);
        let extent = &extent;
        let source = &source;
        move |row| band(extent, row, &mut renderer, source)
    };
    rows::in_order(extent.tiles, threads, worker, |row, band| {
        for line in band.chunks(extent.side()) {
            stream.write_all(relief.shade(line).as_flattened())?;
        }
        progress((row as u64 + 1) * tiles, tiles * tiles);
        Ok(())
    })?;
    stream.finish().map_err(io::Error::from)?;
    file.finish().map_err(io::Error::from)?;
    Ok(MapSummary { side: extent.side() as u32, blocks_per_pixel: extent.blocks_per_pixel() })
}

/// The rows of pixels of one row of chunks.
fn band<C: Into<Option<Chunk>>, E>(
    extent: &MapExtent,
    row: usize,
    renderer: &mut Renderer<'_>,
    source: impl Fn(ChunkPos) -> Result<C, E>,
) -> Result<Vec<Pixel>, MapError<E>> {
    let size = extent.tile_pixels;
    let mut pixels = vec![Pixel::VOID; extent.side() * size];
    for column in 0..extent.tiles {
        let Some(pos) = extent.chunk(column, row) else { continue };
        let chunk = source(pos).map_err(|error| MapError::Chunk(pos, error))?;
        let Some(chunk) = chunk.into() else { continue };
        for (z, line) in pixels.chunks_mut(extent.side()).enumerate() {
            for (x, pixel) in line[column * size..][..size].iter_mut().enumerate() {
                *pixel = renderer.square(&chunk, x, z, 16 / size);
            }
        }
    }
    Ok(pixels)
}
