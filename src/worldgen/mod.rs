//! The built-in generators, and the parts that they are made of.
//!
//! A generator shapes rock on a `Canvas` and describes each `Column` of it. Soil, trees, plants
//! and ores need only those two, and do not know where the shape came from.

mod blocks;
mod canvas;
pub(crate) mod cities;
mod column;
pub(crate) mod earth;
mod fast_path;
pub(crate) mod fields;
mod flat;
mod grade;
mod habitat;
mod ores;
mod plants;
mod recipe;
mod surface;
mod terrain;
mod trees;

pub use cities::{AssetError, Cities, CitiesError, CityProfile, ProfileError};
pub use earth::{Earth, EarthError, EarthSettings, TileEncoding};
pub use flat::Flat;
pub(crate) use recipe::Recipe;
pub use terrain::Terrain;

/// The height of the sea's top block.
const SEA_LEVEL: i32 = 62;
