//! A picture of a world from the south-east and above, with the sun in the west.
//!
//! Workers turn rows of chunks into lines of columns, and the calling thread paints those from the
//! back to the front. Only the picture and a few rows exist at a time.

mod appearance;
mod canvas;
mod column;
mod painter;
mod shape;
#[cfg(test)]
mod tests;

use std::io::Write;

use self::appearance::Appearances;
use self::canvas::Canvas;
use self::column::Column;
use self::painter::Painter;
use super::extent::MapExtent;
use super::{MapError, MapRequest, rows};
use crate::{Chunk, ChunkPos, HeightRange, Registry};

/// The largest radius, in chunks. There a block is two pixels wide.
pub(crate) const MAX_RADIUS: u32 = 64;
/// A radius of 16 at eight pixels a block.
const MAX_WIDTH: usize = 33 * 16 * 8;
/// Each worker holds up to two rows of chunks as columns, so their number bounds the memory.
const MAX_THREADS: usize = 8;

/// What was drawn, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) block_width: usize,
}

/// As [`super::draw`], for chunks that all have this `height`.
pub(crate) fn draw<E: Send>(
    request: MapRequest,
    height: HeightRange,
    registry: &Registry,
    source: impl Fn(ChunkPos) -> Result<Option<Chunk>, E> + Sync,
    mut progress: impl FnMut(u64, u64),
    png: impl Write,
) -> Result<Picture, MapError<E>> {
    if request.radius > MAX_RADIUS {
        return Err(MapError::Radius(request.radius, MAX_RADIUS));
    }
    let extent = MapExtent::new(request)?;
    let side = extent.tiles * 16;
    let tiles = extent.tiles as u64;
    let (block_width, shrink) = scale(side);
    let layers = (height.max_y() - height.min_y() + 1) as usize;
    let mut painter = Painter::new(Canvas::new(side, layers, block_width));
    let worker = || {
        let mut appearances = Appearances::new(registry);
        let extent = &extent;
        let source = &source;
        move |row| lines(extent, row, &mut appearances, source)
    };
    rows::in_order(extent.tiles, request.threads.clamp(1, MAX_THREADS), worker, |row, lines| {
        lines.into_iter().for_each(|line| painter.push(line));
        progress((row as u64 + 1) * tiles, tiles * tiles);
        Ok(())
    })?;
    let (width, height) = painter.finish().write(shrink, png)?;
    Ok(Picture { width, height, block_width: block_width / shrink })
}

/// How many pixels wide a block is painted, and by what the picture is then divided. Only at a
/// multiple of four do the cubes fit together exactly.
fn scale(side: usize) -> (usize, usize) {
    match (MAX_WIDTH / side / 4 * 4).min(24) {
        0 => (4, 2),
        block_width => (block_width, 1),
    }
}

/// The 16 lines of one row of chunks, each from west to east.
fn lines<E>(
    extent: &MapExtent,
    row: usize,
    appearances: &mut Appearances<'_>,
    source: impl Fn(ChunkPos) -> Result<Option<Chunk>, E>,
) -> Result<Vec<Vec<Column>>, MapError<E>> {
    let mut lines: Vec<_> = (0..16).map(|_| Vec::with_capacity(extent.tiles * 16)).collect();
    for tile in 0..extent.tiles {
        let fetch = |pos| source(pos).map_err(|error| MapError::Chunk(pos, error));
        let chunk = extent.chunk(tile, row).map(fetch).transpose()?.flatten();
        for (z, line) in (0..).zip(&mut lines) {
            line.extend((0..16).map(|x| match &chunk {
                Some(chunk) => Column::new(chunk, x, z, appearances),
                None => Column::ABSENT,
            }));
        }
    }
    lines.iter_mut().for_each(|line| column::cast_shadows(line));
    Ok(lines)
}
