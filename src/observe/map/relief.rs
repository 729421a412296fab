//! Hill shading, with the sun in the north-west, one row of pixels at a time.

use super::view::Pixel;
use crate::observe::colours::Rgb;

/// How far a shadow's edge falls, in blocks, for each block that it runs along a diagonal.
const SHADOW_FALL: f32 = 1.1;

/// Shades rows, which must come from north to south.
pub(super) struct Relief {
    blocks_per_pixel: f32,
    /// What a difference in height is divided by to give a slope.
    run: f32,
    north: Vec<CarriedShade>,
}

/// What a pixel passes on to its neighbours in the east and the south.
#[derive(Clone, Copy)]
struct CarriedShade {
    /// `None` in the void.
    ground: Option<Ground>,
    /// The height below which this column lies in shadow.
    shadow: f32,
}

#[derive(Clone, Copy)]
struct Ground {
    height: f32,
    /// The mean height towards the sun. It shows the gentle slopes that single steps do not.
    mean: f32,
}

impl CarriedShade {
    const VOID: Self = Self { ground: None, shadow: f32::MIN };
}

impl Relief {
    pub(super) fn new(blocks_per_pixel: u32) -> Self {
        let blocks_per_pixel = blocks_per_pixel as f32;
        // Slopes flatten out when they are measured over long distances, so they are exaggerated.
        Self { blocks_per_pixel, run: libm::powf(blocks_per_pixel, 0.65), north: Vec::new() }
    }

    pub(super) fn shade(&mut self, row: &[Pixel]) -> Vec<Rgb> {
        self.north.resize(row.len(), CarriedShade::VOID);
        let mut west = CarriedShade::VOID;
        let mut north_west = CarriedShade::VOID;
        let shaded = row.iter().zip(&mut self.north).map(|(pixel, north)| {
            let height = pixel.height;
            let level = Ground { height, mean: height };
            let (a, b) = (west.ground.unwrap_or(level), north.ground.unwrap_or(level));
            let mean = (a.mean + b.mean) / 2.0;
            let step = height - (a.height + b.height) / 2.0;
            let slope = (0.6 * step + 0.4 * (height - mean)) / self.run;
            let shadow = north_west.shadow - SHADOW_FALL * self.blocks_per_pixel;
            let gloom = ((shadow - height) / 6.0).clamp(0.0, 1.0);
            let light = 1.0 + pixel.clarity * (0.38 * slope / (1.0 + slope.abs()) - 0.12 * gloom);

            let ground = Some(Ground { height, mean: mean + 0.2 * (height - mean) });
            let trace = CarriedShade { ground, shadow: shadow.max(height) };
            west = if pixel.clarity > 0.0 { trace } else { CarriedShade::VOID };
            north_west = std::mem::replace(north, west);
            pixel.colour.map(|channel| lit(f32::from(channel), light) as u8)
        });
        shaded.collect()
    }
}

/// Bright colours gain less, so that sunlit snow keeps its shape.
fn lit(channel: f32, light: f32) -> f32 {
    let room = if light > 1.0 { channel.min(3.5 * (255.0 - channel)) } else { channel };
    channel + room * (light - 1.0)
}
