//! The overworld's geography: height and climate as smooth functions of `x` and `z`.
//!
//! Nothing here knows of chunks or blocks, so it can be asked about any place, at any spacing.

use std::cell::RefCell;

use crate::worldgen::SEA_LEVEL;
use crate::worldgen::fields::lattice::STEP;
use crate::worldgen::fields::{Field, curve, lerp, ramp, salted};
use crate::worldgen::habitat::Climate;

/// Ground with a height above this has its top block at sea level or higher.
const SHORE: f32 = SEA_LEVEL as f32;
/// The height of the ground, before hills, by how far inland it is.
const SHELF: [(f32, f32); 8] = [
    (-2.0, 14.0),
    (-0.9, 28.0),
    (-0.4, 45.0),
    (-0.1, 57.0),
    (0.0, SHORE),
    (0.1, 65.5),
    (0.7, 70.0),
    (2.4, 84.0),
];
/// The rock that seals caves off from the surface, and from water.
pub(super) const CAVE_ROOF: f32 = 9.0;

/// The land at one place.
#[derive(Clone, Copy, Default)]
pub(super) struct LandSample {
    /// Where the ground ends, before 3D noise bends it.
    pub(super) height: f32,
    /// How many blocks one standard deviation of 3D noise moves the ground. Above about 6 it
    /// makes overhangs.
    pub(super) ruggedness: f32,
    /// How much rock lies over any cave. Caves open to the sky where it is negative.
    pub(super) roof: f32,
    /// See [`Column::patch`](crate::worldgen::column::Column::patch).
    pub(super) patch: f32,
    pub(super) climate: Climate,
}

/// How many nodes wide the square is that each thread remembers.
const KEPT_NODES: i32 = 64;

/// A seed, `x` and `z`, with the land there.
type KeptNode = Option<((u64, i32, i32), LandSample)>;

pub(super) struct Land {
    seed: u64,
    warp: [Field; 2],
    continents: Field,
    uplift: Field,
    ridges: Field,
    hills: Field,
    rivers: Field,
    temperature: Field,
    humidity: Field,
    variety: Field,
    patches: Field,
}

impl Land {
    pub(super) fn new(seed: u64) -> Self {
        let field =
            |name, width, octaves, gain| Field::new(salted(seed, name), width, octaves, gain);
        Self {
            seed,
            warp: [field("warp x", 170.0, 2, 0.45), field("warp z", 170.0, 2, 0.45)],
            continents: field("continents", 2600.0, 5, 0.52),
            uplift: field("uplift", 1500.0, 2, 0.45),
            ridges: field("ridges", 470.0, 5, 0.47),
            hills: field("hills", 210.0, 4, 0.44),
            rivers: field("rivers", 1250.0, 4, 0.42),
            temperature: field("temperature", 2800.0, 2, 0.4),
            humidity: field("humidity", 1300.0, 2, 0.45),
            variety: field("variety", 560.0, 2, 0.45),
            patches: field("patches", 36.0, 2, 0.6),
        }
    }

    /// [`Self::site`] at a node of the lattice. Two thirds of a chunk's nodes are its neighbours' too.
    pub(super) fn node(&self, x: i32, z: i32) -> LandSample {
        thread_local! {
            static KEPT: RefCell<Vec<KeptNode>> = RefCell::new(vec![None; KEPT_NODES.pow(2) as usize]);
        }
        let [column, row] = [x, z].map(|at| (at / STEP).rem_euclid(KEPT_NODES));
        KEPT.with_borrow_mut(|all| {
            let (kept, key) = (&mut all[(row * KEPT_NODES + column) as usize], (self.seed, x, z));
            kept.take_if(|(other, _)| *other != key);
            kept.get_or_insert_with(|| (key, self.site(x, z))).1
        })
    }

    pub(super) fn site(&self, x: i32, z: i32) -> LandSample {
        let (x, z) = (f64::from(x), f64::from(z));
        let straight = self.straight_fields().map(|field| field.at(x, z));
        let bent = (bend(x, straight[0]), bend(z, straight[1]));
        let broad = self.bent_fields().map(|field| field.at(bent.0, bent.1));
        let ridges = || self.ridges.ridges(half_bent(x, bent.0), half_bent(z, bent.1));
        shape(straight, broad, climate(bent, straight, broad), ridges)
    }

    /// [`Self::site`] at each of many `places`.
    pub(super) fn sites(&self, places: impl Iterator<Item = (i32, i32)>) -> Vec<LandSample> {
        let (xs, zs): (Vec<_>, Vec<_>) = places.map(|(x, z)| (f64::from(x), f64::from(z))).unzip();
        let straight = self.straight_fields().map(|field| field.at_each([&xs, &zs]));
        let [bent_xs, bent_zs] = [(&xs, &straight[0]), (&zs, &straight[1])].map(|(axis, warp)| {
            Vec::from_iter(axis.iter().zip(warp).map(|(at, by)| bend(*at, *by)))
        });
        let broad = self.bent_fields().map(|field| field.at_each([&bent_xs, &bent_zs]));
        let straight = |at: usize| straight.each_ref().map(|it| it[at]);
        let broad = |at: usize| broad.each_ref().map(|it| it[at]);
        let climate = |at: usize| climate((bent_xs[at], bent_zs[at]), straight(at), broad(at));
        let climates: Vec<_> = (0..xs.len()).map(climate).collect();
        let mountains = (0..xs.len()).filter(|at| climates[*at].mountain > 0.0);
        let place = |at: usize| (half_bent(xs[at], bent_xs[at]), half_bent(zs[at], bent_zs[at]));
        let (ridge_xs, ridge_zs): (Vec<_>, Vec<_>) = mountains.map(place).unzip();
        let mut ridges = self.ridges.ridges_at_each([&ridge_xs, &ridge_zs]).into_iter();
        let site = |(at, climate)| {
            shape(straight(at), broad(at), climate, || ridges.next().unwrap_or_default())
        };
        climates.into_iter().enumerate().map(site).collect()
    }

    fn straight_fields(&self) -> [&Field; 4] {
        [&self.warp[0], &self.warp[1], &self.hills, &self.patches]
    }

    /// Bending the broad fields gives coasts, rivers and borders their detail, for few octaves.
    fn bent_fields(&self) -> [&Field; 6] {
        [
            &self.uplift,
            &self.rivers,
            &self.continents,
            &self.temperature,
            &self.humidity,
            &self.variety,
        ]
    }
}

/// The land where the fields have these values. `ridges` is called once if there is a mountain.
#[inline]
fn shape(
    [warp_x, _, hills, patch]: [f32; 4],
    [uplift, river, ..]: [f32; 6],
    mut climate: Climate,
    ridges: impl FnOnce() -> f32,
) -> LandSample {
    let ashore = ramp(0.0, 0.45, climate.inland);
    let hilly = ramp(-0.8, 0.7, uplift);
    let swell = 0.9 + 3.0 * ramp(-0.1, -0.8, climate.inland) + ashore * (1.3 + 6.0 * hilly);
    let mut height = curve(&SHELF, climate.inland) + hills * swell + 11.0 * ashore * hilly;
    if climate.mountain > 0.0 {
        let ridges = ridges();
        height += climate.mountain * (14.0 + ridges * (70.0 + 105.0 * ridges));
    }
    let tables = 20.0 * ramp(-0.1, 0.15, hills) + 16.0 * ramp(0.75, 0.95, hills);
    height += tables * climate.mesa * (1.0 - climate.mountain);
    height = lerp(height, SHORE + 0.2 + 0.7 * patch + 0.5 * hills, climate.marsh);

    let (height, upland) = cut_river(river.abs(), height, &mut climate);
    let crags = ramp(0.05, 0.4, climate.mountain) * ramp(0.3, -0.9, climate.variety);
    let ruggedness = upland * (0.3 + 0.5 * hilly * ashore + 1.8 * climate.mountain + 10.0 * crags);
    let is_dry = ramp(SHORE + 5.0, SHORE + 11.0, height - 2.5 * ruggedness);
    let roof = CAVE_ROOF - 18.0 * is_dry * ramp(-0.6, 0.2, warp_x) * ramp(-0.85, -1.5, patch);
    LandSample { height, ruggedness, roof, patch, climate }
}

fn bend(at: f64, warp: f32) -> f64 {
    at + 17.0 * f64::from(warp)
}

#[inline]
fn climate((x, z): (f64, f64), [_, _, hills, patch]: [f32; 4], broad: [f32; 6]) -> Climate {
    let [uplift, _, continent, temperature, humidity, variety] = broad;
    // Fine noise roughens the borders between habitats.
    let detail = hills + 0.25 * patch;
    // Players start at the origin, so land rises there if there would be none.
    let home = ramp(900.0, 100.0, (x * x + z * z).sqrt() as f32);
    let continent = continent + 0.35;
    let inland = lerp(continent, continent.max(0.45 + 0.1 * continent), home) + 0.025 * detail;
    let temperature = temperature + 0.04 * detail;
    let humidity = humidity - 0.07 * detail;
    let variety = variety + 0.08 * detail;
    let mountain = ramp(0.2, 1.45, uplift) * ramp(-0.15, 0.7, inland);
    let arid = ramp(0.9, 1.1, temperature) * ramp(-0.3, -0.6, humidity);
    let mesa = arid * ramp(-0.2, 0.3, uplift) * ramp(0.1, 0.3, inland);
    let sodden =
        ramp(0.45, 0.8, humidity) * ramp(-0.5, -0.2, temperature) * ramp(-0.4, -0.8, uplift);
    let marsh = sodden * ramp(-0.05, 0.1, inland) * ramp(1.3, 0.8, inland);
    Climate { temperature, humidity, variety, inland, mountain, river: 0.0, marsh, mesa }
}

/// Lowers `height` into a valley where a river runs. Also returns how far out of the valley
/// the place is, from 0 to 1. Rivers lie at sea level, so their water has nowhere to fall.
#[inline]
fn cut_river(distance: f32, height: f32, climate: &mut Climate) -> (f32, f32) {
    let half_width = 0.026 + 0.022 * ramp(0.8, 0.0, climate.inland);
    climate.river = distance / half_width;
    let valley_width = 0.05 + 0.006 * (height - SHORE).max(0.0);
    let upland = ramp(0.0, valley_width, distance - half_width);
    let bed = lerp(SHORE - 5.0, SHORE + 0.9, ramp(0.0, 1.3, climate.river));
    // In the heart of a range the valley floor climbs, and the river has its source.
    let floor = bed + 60.0 * ramp(0.55, 1.0, climate.mountain);
    (height.min(lerp(floor, height, upland)), upland)
}

/// Ridges take only part of the bend: with all of it they would look molten.
fn half_bent(straight: f64, bent: f64) -> f64 {
    straight + (bent - straight) * 0.35
}
