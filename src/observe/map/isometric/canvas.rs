//! The picture, and the pixels that a shape covers in it.

use std::io::{self, Write};

use super::shape::{Cuboid, Shape};
use crate::observe::colours::Rgb;

pub(super) const BACKGROUND: Rgb = [40, 43, 50];
/// In pixels, around what is drawn.
const MARGIN: usize = 16;
/// Rays along each side of a pixel, so that what is thinner than one still leaves a trace.
const RAYS: usize = 4;

/// One pixel of one face.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    /// From the sprite's first pixel.
    pub(super) offset: usize,
    /// Where on the face it is, from 0 to 1 along each of the two axes after the face's own.
    pub(super) place: [f32; 2],
    pub(super) cover: f32,
}

/// The faces that look east, up and south.
pub(super) type Sprite = [Vec<Texel>; 3];

pub(super) struct Canvas {
    /// In blocks.
    side: usize,
    layers: usize,
    pub(super) block_width: usize,
    width: usize,
    pub(super) pixels: Vec<Rgb>,
}

impl Canvas {
    pub(super) fn new(side: usize, layers: usize, block_width: usize) -> Self {
        let (width, height) = (side * block_width, (side + layers) * block_width / 2);
        Self { side, layers, block_width, width, pixels: vec![BACKGROUND; width * height] }
    }

    /// The first pixel of a block's sprite.
    pub(super) fn origin(&self, x: usize, y: usize, z: usize) -> usize {
        let row = (x + z + 2 * self.layers.saturating_sub(y + 1)) * self.block_width / 4;
        row * self.width + (x + self.side - 1 - z) * self.block_width / 2
    }

    pub(super) fn sprite(&self, shape: Shape) -> Sprite {
        let cuboids = shape.cuboids();
        let size = self.block_width;
        let mut sprite = Sprite::default();
        // Soft edges would show as seams between shapes that fit together.
        let fits = matches!(shape, Shape::Cube | Shape::Layer(..) | Shape::Stairs { .. });
        let rays = if fits { 1 } else { RAYS };
        for (column, row) in (0..size * size).map(|at| (at % size, at / size)) {
            let within = |pixel: usize, ray: usize| {
                (pixel as f32 + (ray as f32 + 0.5) / rays as f32) / size as f32
            };
            let hits: Vec<_> = (0..rays * rays)
                .filter_map(|at| hit(&cuboids, within(column, at % rays), within(row, at / rays)))
                .collect();
            if let Some((face, point)) = hits.get(hits.len() / 2) {
                sprite[*face].push(Texel {
                    offset: row * self.width + column,
                    place: [point[(face + 1) % 3], point[(face + 2) % 3]],
                    cover: hits.len() as f32 / (rays * rays) as f32,
                });
            }
        }
        sprite
    }

    /// Writes a PNG of what has been drawn, at 1 in `shrink`, and returns its width and height.
    pub(super) fn write(&self, shrink: usize, png: impl Write) -> io::Result<(usize, usize)> {
        let [left, top, right, bottom] = self.bounds().unwrap_or_default();
        let size = |from: usize, to: usize| (to - from).div_ceil(shrink) + 2 * MARGIN;
        let (width, height) = (size(left, right), size(top, bottom));
        let pixel = |x: usize, y: usize| {
            let x = (left + x).checked_sub(MARGIN * shrink).filter(|x| *x < self.width)?;
            self.pixels.get((top + y).checked_sub(MARGIN * shrink)? * self.width + x)
        };
        let mean = |x: usize, y: usize| {
            let mut sum = [0; 3];
            for y in y * shrink..(y + 1) * shrink {
                for x in x * shrink..(x + 1) * shrink {
                    let colour = pixel(x, y).unwrap_or(&BACKGROUND);
                    sum = std::array::from_fn(|i| sum[i] + u32::from(colour[i]));
                }
            }
            sum.map(|sum| (sum / (shrink * shrink) as u32) as u8)
        };
        let mut encoder = png::Encoder::new(png, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        let mut file = encoder.write_header()?;
        let mut stream = file.stream_writer_with_size(1 << 16)?;
        for y in 0..height {
            stream.write_all((0..width).map(|x| mean(x, y)).collect::<Vec<_>>().as_flattened())?;
        }
        stream.finish()?;
        file.finish()?;
        Ok((width, height))
    }

    /// The left and top of what has been drawn, and the first pixels past its right and bottom.
    fn bounds(&self) -> Option<[usize; 4]> {
        let is_drawn = |pixel: &Rgb| *pixel != BACKGROUND;
        let rows = self.pixels.chunks(self.width).enumerate().filter_map(|(y, row)| {
            Some([row.iter().position(is_drawn)?, y, row.iter().rposition(is_drawn)? + 1, y + 1])
        });
        rows.reduce(|all, row| [all[0].min(row[0]), all[1], all[2].max(row[2]), row[3]])
    }
}

/// The axis of the face that is seen at this share of a sprite's width and height, and the point.
fn hit(cuboids: &[Cuboid], across: f32, down: f32) -> Option<(usize, [f32; 3])> {
    // The eye looks along (-1, -1, -1), and this is where its ray meets the block's floor.
    let start = [2.0 * down + across - 1.5, 0.0, 2.0 * down - across - 0.5];
    let reach =
        |corner: [u8; 3]| [0, 1, 2].map(|axis| f32::from(corner[axis]) / 16.0 - start[axis]);
    let hits = cuboids.iter().filter_map(|[low, high]| {
        let (face, near) =
            reach(*high).into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        reach(*low).iter().all(|far| *far < near).then_some((face, near))
    });
    let (face, near) = hits.max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((face, start.map(|start| start + near)))
}
