//! A map of the distant terrain that a client holds.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::num::NonZero;

use super::relief::Relief;
use super::view::{Pixel, Renderer};
use super::{MAX_RADIUS, MapError, MapRequest, MapSummary};
use crate::{BlockPos, Detail, LodClient, LodError, Registry, Tile, TileDraft, TileKey, View};

/// Bounds the memory, since the whole picture is held: radius 64 at one pixel for each block.
const MAX_SIDE: i32 = 33 * 64;
/// Columns along a tile's side.
const COLUMNS: i32 = TileDraft::SIDE as i32;

/// Writes a PNG of what `client` holds of its view. The rest is drawn as void.
pub(crate) fn draw(
    client: &LodClient,
    registry: &Registry,
    png: impl Write,
) -> Result<MapSummary, MapError<LodError>> {
    let view = client.view().ok_or_else(|| io::Error::other("the client has no view"))?;
    if view.detail == Detail::Full {
        let middle = view.center.block(0, 0, 0);
        let radius = (view.radius.next_multiple_of(4) + 3).min(MAX_RADIUS);
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        let request = MapRequest { centre: [middle.x, middle.z], radius, threads };
        let source = |pos| Ok(client.chunk(pos, registry)?.map(|full| full.chunk().clone()));
        return super::draw(request, registry, source, |_, _| {}, png);
    }
    let mut canvas = Canvas::new(view);
    let mut renderer = Renderer::new(registry);
    let mut keys: Vec<_> = client.tiles().collect();
    keys.sort_unstable_by_key(|key| Reverse(key.level));
    for key in keys {
        if let Some(tile) = client.tile(key, registry).map_err(MapError::Tile)? {
            canvas.paint(key, &columns(&tile, view, &mut renderer));
        }
    }
    Ok(canvas.write(png)?)
}

/// A pixel for each column, row by row.
fn columns(tile: &Tile, view: &View, renderer: &mut Renderer<'_>) -> Vec<Pixel> {
    let places = (0..COLUMNS as usize).flat_map(|z| (0..COLUMNS as usize).map(move |x| (x, z)));
    places.map(|(x, z)| renderer.runs(tile.column(x, z), &view.dimension)).collect()
}

struct Canvas<'a> {
    view: &'a View,
    /// The north-west corner, in pixels from the world's origin.
    corner: [i32; 2],
    /// A pixel is 2^`shift` blocks wide.
    shift: u32,
    side: i32,
    pixels: Vec<Pixel>,
}

impl<'a> Canvas<'a> {
    fn new(view: &'a View) -> Self {
        let (first, last) = view.area().bounds();
        let blocks = (last.x - first.x + 1) * 16;
        let first = first.block(0, 0, 0);
        let shift = (blocks as u32).div_ceil(MAX_SIDE as u32).next_power_of_two().ilog2();
        let corner = [first.x >> shift, first.z >> shift];
        let side = blocks >> shift;
        Self { view, corner, shift, side, pixels: vec![Pixel::VOID; (side * side) as usize] }
    }

    fn paint(&mut self, key: TileKey, columns: &[Pixel]) {
        let area = self.view.area();
        let shift = self.shift;
        let side = self.side;
        let width = (COLUMNS << key.level) >> shift;
        let (west, north) = (key.x * width - self.corner[0], key.z * width - self.corner[1]);
        for z in north.max(0)..(north + width).min(side) {
            for x in west.max(0)..(west + width).min(side) {
                let block =
                    BlockPos::new((self.corner[0] + x) << shift, 0, (self.corner[1] + z) << shift);
                if area.chunks_in(block.chunk().batch()) != 0 {
                    self.pixels[(z * side + x) as usize] =
                        resample(columns, width, x - west, z - north);
                }
            }
        }
    }

    fn write(self, png: impl Write) -> io::Result<MapSummary> {
        let side = self.side as u32;
        let blocks_per_pixel = 1 << self.shift;
        let mut encoder = png::Encoder::new(png, side, side);
        encoder.set_color(png::ColorType::Rgb);
        let mut file = encoder.write_header()?;
        let mut relief = Relief::new(blocks_per_pixel);
        let shaded: Vec<_> =
            self.pixels.chunks(side as usize).flat_map(|row| relief.shade(row)).collect();
        file.write_image_data(shaded.as_flattened())?;
        file.finish()?;
        Ok(MapSummary { side, blocks_per_pixel })
    }
}

/// The pixel at `x`, `z` of a tile that is drawn `width` pixels wide.
fn resample(columns: &[Pixel], width: i32, x: i32, z: i32) -> Pixel {
    let at = |x: i32, z: i32| {
        columns[(z.clamp(0, COLUMNS - 1) * COLUMNS + x.clamp(0, COLUMNS - 1)) as usize]
    };
    if width <= COLUMNS {
        let step = COLUMNS / width;
        let span = move |from: i32| from * step..(from + 1) * step;
        return Pixel::mean(span(z).flat_map(|z| span(x).map(move |x| at(x, z))));
    }
    // Wide columns keep their edges, but their heights are blended, or each would cast a shadow.
    let own = at(x * COLUMNS / width, z * COLUMNS / width);
    let [x, z] = [x, z].map(|pixel| (pixel as f32 + 0.5) * COLUMNS as f32 / width as f32 - 0.5);
    let height = |dx, dz| {
        let near = at(x.floor() as i32 + dx, z.floor() as i32 + dz);
        if near.clarity > 0.0 { near.height } else { own.height }
    };
    let between = |from: f32, to: f32, place: f32| from + (to - from) * (place - place.floor());
    let row = |dz| between(height(0, dz), height(1, dz), x);
    Pixel { height: between(row(0), row(1), z), ..own }
}
