//! The terrain of the dashboard's map: a picture of two by two LOD tiles.

use std::io;

use chunkloom_actors::model::view::MAX_TILE_LEVEL;
use chunkloom_actors::ports::Piece;

use super::relief::Relief;
use super::view::{Pixel, Renderer};
use crate::{Dimension, MAX_COORDINATE, Registry, TileDraft, TileKey, lod};

const SIDE: usize = 2 * TileDraft::SIDE;
/// The shading of a pixel depends on about this many to its north and west.
const LEAD_IN: usize = 4;

/// Names a picture: 128 pixels each way, that are each 2^`level` blocks wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Square {
    pub(crate) level: u8,
    pub(crate) x: i32,
    pub(crate) z: i32,
}

impl Square {
    pub(crate) const fn blocks(level: u8) -> i32 {
        (SIDE as i32) << level
    }

    pub(crate) fn is_in_world(self) -> bool {
        let reach = || MAX_COORDINATE / Self::blocks(self.level);
        self.level <= MAX_TILE_LEVEL
            && [self.x, self.z].iter().all(|it| (-reach() - 1..=reach()).contains(it))
    }

    /// Its tiles, row by row.
    pub(crate) fn tiles(self) -> [TileKey; 4] {
        let Self { level, x, z } = self;
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dz)| TileKey {
            level,
            x: 2 * x + dx,
            z: 2 * z + dz,
        })
    }
}

/// A PNG of a square's four tiles. Empty columns are transparent.
pub(crate) fn draw(
    pieces: &[Piece],
    dimension: &Dimension,
    registry: &Registry,
) -> io::Result<Vec<u8>> {
    let tiles = pieces.iter().map(|piece| lod::tile_in(piece, registry));
    let tiles = tiles.collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;
    let mut renderer = Renderer::new(registry);
    let half = TileDraft::SIDE;
    let column = |at: usize| {
        let (x, z) = (at % SIDE, at / SIDE);
        tiles[z / half * 2 + x / half].column(x % half, z % half)
    };
    let pixels: Vec<_> = (0..SIDE * SIDE).map(|at| renderer.runs(column(at), dimension)).collect();

    // The neighbours are not at hand, so the slopes are carried on past the edge. Level ground
    // there would show as a seam.
    let pixel = |x: isize, z: isize| {
        let at = |x: isize, z: isize| pixels[z as usize * SIDE + x as usize];
        let edge = at(x.max(0), z.max(0));
        let mirrored = at(x.abs(), z.abs());
        let rise = if mirrored.clarity > 0.0 { edge.height - mirrored.height } else { 0.0 };
        Pixel { height: edge.height + rise, ..edge }
    };
    let mut relief = Relief::new(1 << tiles[0].key().level);
    let mut rgba = Vec::new();
    let span = || -(LEAD_IN as isize)..SIDE as isize;
    for z in span() {
        let shaded = relief.shade(&span().map(|x| pixel(x, z)).collect::<Vec<_>>());
        for (x, [red, green, blue]) in span().zip(shaded).filter(|(x, _)| *x >= 0 && z >= 0) {
            let is_known = !column(z as usize * SIDE + x as usize).is_empty();
            rgba.extend([red, green, blue, if is_known { u8::MAX } else { 0 }]);
        }
    }

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut file = encoder.write_header()?;
    file.write_image_data(&rgba)?;
    file.finish()?;
    Ok(png)
}
