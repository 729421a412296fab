//! The ground of one chunk or tile. Both come from here, which is why they agree.

use std::sync::atomic::Ordering;

use super::Earth;
use super::nature::{self, Surroundings};
use super::settings::EarthError;
use crate::worldgen::blocks::Block;
use crate::worldgen::column::{self, Column};
use crate::worldgen::habitat::table::RIVER;
use crate::worldgen::{SEA_LEVEL, surface, trees};
use crate::{BlockPos, HeightRange};

/// The depth of the open ocean outside the data, and of the sea that `zero_is_sea` makes.
const OCEAN_BLOCKS: i32 = 24;
const SHALLOWS_BLOCKS: i32 = 3;
/// Sand reaches this many columns from the sea.
const BEACH: i32 = 2;
/// What [`Column::slope`] is for real ground of 45 degrees, so that 35 degrees is a cliff.
const STEEPNESS: f32 = 1.93;
/// No tree stands this near the origin, so that players start on the ground.
const CLEARING: i32 = 8;
/// The highest and the lowest that the Earth is.
const EXTREMES_METRES: (f64, f64) = (-10_935.0, 8_849.0);

#[derive(Clone, Copy)]
struct Sample {
    metres: f32,
    top: i32,
    class: Option<u8>,
    /// Whether it is below sea level, and land cover says that it is land.
    is_dry: bool,
}

/// A square of columns, with a margin for slopes, beaches and the trees that reach in.
pub(super) struct Relief<'a> {
    earth: &'a Earth,
    /// The north-west block of the margin.
    corner: BlockPos,
    /// Of a column, in blocks.
    width: i32,
    side: i32,
    samples: Vec<Sample>,
}

/// One column.
pub(super) struct Ground {
    pub(super) column: Column,
    /// Whether its top block is the water of a lake or river above the sea.
    pub(super) is_lake: bool,
}

impl<'a> Relief<'a> {
    /// `columns` each way from `corner`, each `width` blocks wide.
    pub(super) fn read(
        earth: &'a Earth,
        height: HeightRange,
        corner: BlockPos,
        columns: i32,
        width: i32,
    ) -> Result<Self, EarthError> {
        let margin = BEACH + (trees::REACH + width - 1) / width;
        let corner = corner.offset(-margin * width, 0, -margin * width);
        let side = columns + 2 * margin;
        let mut heights = earth.elevation.reader(&earth.projection, width);
        let mut classes = earth.land_cover.as_ref().map(|it| it.reader(&earth.projection, width));
        let (lowest, highest) = (height.min_y() + 1, height.max_y());
        let mut samples = Vec::with_capacity((side * side) as usize);
        let mut is_clamped = false;
        let mut is_outside = false;
        for (x, z) in (0..side).flat_map(|z| (0..side).map(move |x| (x, z))) {
            let place = earth
                .projection
                .place(corner.x + x * width + width / 2, corner.z + z * width + width / 2);
            let metres = heights.metres(place)?;
            let class = classes.as_mut().map(|it| it.class(place)).transpose()?.flatten();
            let is_land = metres.is_some() && class.is_some_and(nature::is_land);
            let blocks = match metres {
                None => -OCEAN_BLOCKS,
                Some(0.0) if earth.settings.zero_is_sea && !is_land => -SHALLOWS_BLOCKS,
                Some(metres) => (metres / earth.settings.vertical()).round() as i32,
            };
            let top = (SEA_LEVEL + blocks).clamp(lowest, highest);
            is_clamped = is_clamped || top != SEA_LEVEL + blocks;
            is_outside = is_outside || metres.is_none();
            let metres = metres.unwrap_or(f64::from(blocks) * earth.settings.vertical()) as f32;
            samples.push(Sample { metres, top, class, is_dry: is_land && top < SEA_LEVEL });
        }
        if is_outside && !earth.has_left_data.swap(true, Ordering::Relaxed) {
            tracing::warn!("part of the world is outside the elevation data, and is open ocean");
        }
        if is_clamped && !earth.has_clamped.swap(true, Ordering::Relaxed) {
            let fit = |(low, high): (f64, f64)| {
                (low / f64::from(lowest - SEA_LEVEL))
                    .max(high / f64::from(highest - SEA_LEVEL))
                    .ceil()
            };
            let near = fit((heights.range.0.into(), heights.range.1.into()));
            let anywhere = fit(EXTREMES_METRES);
            tracing::warn!(
                "heights past the world's limits are clamped; vertical_metres_per_block = {near} fits the \
                 data that was being read, and {anywhere} fits all of the Earth"
            );
        }
        Ok(Self { earth, corner, width, side, samples })
    }

    /// The column that holds `at`.
    #[inline]
    pub(super) fn ground(&self, at: BlockPos) -> Ground {
        let [x, z] = [at.x - self.corner.x, at.z - self.corner.z]
            .map(|it| it >> self.width.trailing_zeros());
        let near = |dx: i32, dz: i32| self.samples[((z + dz) * self.side + x + dx) as usize];
        let around = |reach: i32| {
            [(reach, 0), (-reach, 0), (0, reach), (0, -reach)].map(|(dx, dz)| near(dx, dz))
        };
        let Sample { metres, top, class, is_dry } = near(0, 0);
        let [east, west, south, north] = around(1);
        let earth = self.earth;
        let run = 2.0 * self.width as f32 * earth.settings.metres_per_block as f32;
        let slope = ((east.metres - west.metres).powi(2) + (south.metres - north.metres).powi(2))
            .sqrt()
            / run;

        let patch = earth.patches.at(at.x.into(), at.z.into());
        let random_bits = column::random_bits(earth.seed, at);
        let noise = patch + f32::from(random_bits as i8) / 256.0;
        let weather =
            Surroundings::new(earth.projection.place(at.x, at.z).lat as f32, metres, slope, noise);
        let covered = class.and_then(|class| weather.covered(class));
        let is_by_sea = || {
            around(BEACH).iter().chain(&around(1)).any(|it| it.top < SEA_LEVEL || it.metres <= 0.0)
        };
        let habitat = match covered {
            _ if top < SEA_LEVEL && !is_dry => weather.ocean(),
            Some(covered) => covered,
            None if top <= SEA_LEVEL + 1 && is_by_sea() => weather.shore(),
            None => weather.land(),
        };
        // Only where it cannot run off.
        let is_lake = class == Some(nature::WATER)
            && top >= SEA_LEVEL
            && around(1).iter().all(|it| it.top >= top);
        let slope = if covered.is_some() { 0.0 } else { STEEPNESS * slope };
        let column = Column {
            top: top - i32::from(is_lake),
            slope,
            habitat: if is_lake { &RIVER } else { habitat },
            patch,
            random_bits,
            is_dry,
        };
        Ground { column, is_lake }
    }

    /// The column at `at`, if a tree could stand there.
    pub(super) fn soil_for_tree(&self, at: BlockPos) -> Option<Column> {
        let column = (at.x.abs().max(at.z.abs()) > CLEARING).then(|| self.ground(at).column)?;
        let has_soil = matches!(surface::soil(&column).top, Block::Grass | Block::Podzol);
        (has_soil && !column.is_under_sea()).then_some(column)
    }
}
