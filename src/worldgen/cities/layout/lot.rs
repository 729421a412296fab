//! What one chunk is used for.

use std::sync::Arc;

use super::{Structure, Town};
use crate::worldgen::cities::compass::{Side, Sides};

/// How far a main road and a side street keep from the chunk's edge.
pub(in crate::worldgen::cities) const MAIN_MARGIN: i32 = 3;
pub(in crate::worldgen::cities) const SIDE_MARGIN: i32 = 5;

#[derive(Clone, Default)]
pub(in crate::worldgen::cities) enum LandUse {
    #[default]
    Wild,
    /// A main road, and a side street.
    Road,
    Lane,
    /// A main road that runs to the side `along` and from its opposite.
    Bridge {
        along: Side,
        y: i32,
    },
    /// The way up to the decks of the chunk on the side `towards`.
    Ramp {
        towards: Side,
    },
    Park(Arc<Structure>),
    Building(Arc<Structure>),
    Scattered(Arc<Structure>),
}

/// A highway or a monorail in one chunk.
#[derive(Clone, Copy)]
pub(in crate::worldgen::cities) struct Deck {
    pub(in crate::worldgen::cities) y: i32,
    pub(in crate::worldgen::cities) sides: Sides,
    pub(in crate::worldgen::cities) is_monorail: bool,
}

#[derive(Clone, Default)]
pub(in crate::worldgen::cities) struct Lot {
    pub(in crate::worldgen::cities) town: Option<Town>,
    pub(in crate::worldgen::cities) what: LandUse,
    /// From the lowest up. Highways at one height are one deck.
    pub(in crate::worldgen::cities) decks: Vec<Deck>,
    /// A side on which its building must have a door, since the way from the street ends there.
    pub(in crate::worldgen::cities) entrance: Option<Side>,
}

impl Lot {
    pub(in crate::worldgen::cities) fn is_wild(&self) -> bool {
        matches!(self.what, LandUse::Wild) && self.decks.is_empty()
    }

    /// Whether it is in a city, and has no use yet.
    pub(super) fn is_vacant(&self) -> bool {
        self.town.is_some() && matches!(self.what, LandUse::Wild)
    }

    /// Whether it is a street of a city, which can run towards any side.
    pub(in crate::worldgen::cities) fn is_street(&self) -> bool {
        matches!(self.what, LandUse::Road | LandUse::Lane | LandUse::Ramp { .. })
    }

    /// How far its street keeps from its edges.
    pub(in crate::worldgen::cities) fn margin(&self) -> i32 {
        if matches!(self.what, LandUse::Lane | LandUse::Ramp { .. }) {
            SIDE_MARGIN
        } else {
            MAIN_MARGIN
        }
    }

    /// The height to which its ground is levelled, if it is.
    pub(in crate::worldgen::cities) fn pad(&self) -> Option<i32> {
        match &self.what {
            LandUse::Scattered(structure) if !structure.is_afloat => Some(structure.y),
            _ => self.town.as_ref().map(|town| town.y),
        }
    }

    pub(in crate::worldgen::cities) fn structure(&self) -> Option<&Arc<Structure>> {
        match &self.what {
            LandUse::Park(structure)
            | LandUse::Building(structure)
            | LandUse::Scattered(structure) => Some(structure),
            _ => None,
        }
    }

    /// The height of its street, if that can run towards `side`.
    pub(in crate::worldgen::cities) fn street_y(&self, side: Side) -> Option<i32> {
        match self.what {
            LandUse::Road | LandUse::Lane | LandUse::Ramp { .. } => self.pad(),
            LandUse::Bridge { along, y } => {
                (along.is_east_or_west() == side.is_east_or_west()).then_some(y)
            }
            _ => None,
        }
    }
}
