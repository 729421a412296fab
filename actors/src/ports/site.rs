//! What a generator has planned for a chunk.

use std::sync::Arc;

/// What a chunk is. It is known without generating the chunk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// Its level from 0 up, if it is in a city.
    pub level: Option<u32>,
    /// The height of the ground's top block, if it has been levelled for a city or a building.
    pub ground_y: Option<i32>,
    /// The street that it is, if it is one.
    pub street: Option<Street>,
    /// Whether it is a park.
    pub is_park: bool,
    /// The building that it is, or is a piece of.
    pub building: Option<Building>,
    /// The height of the deck of each highway or monorail that runs through it.
    pub highways: Vec<i32>,
    /// Whether a railway runs under it.
    pub has_railway: bool,
}

impl Site {
    /// Whether it is in a city.
    pub fn is_city(&self) -> bool {
        self.level.is_some()
    }
}

/// A kind of street.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Street {
    /// A road of the city's grid.
    Main,
    /// A street between those.
    Side,
    /// A main road over water or the void.
    Bridge,
}

/// A whole building, of one chunk or several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Building {
    /// The name of its asset.
    pub name: Arc<str>,
    /// Its north-west chunk.
    pub first: crate::model::ChunkPos,
    /// Its south-east chunk.
    pub last: crate::model::ChunkPos,
    /// Its storeys above the ground.
    pub floors: u32,
    /// Its storeys under the ground.
    pub cellars: u32,
    /// The height of its highest block in this chunk, if it is undamaged.
    pub top_y: i32,
    /// Whether its top has crumbled.
    pub is_ruin: bool,
}
