//! Dimensions, their names and their heights.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// No dimension has blocks below the negative of this, or from this up.
pub const Y_LIMIT: i32 = 2032;

/// The name of a dimension.
///
/// The usual three are known by all their common names, so `"world_nether"` and
/// `"minecraft:the_nether"` both parse to [`Dimension::NETHER`], which prints as `nether`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Dimension(Name);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Name {
    Overworld,
    Nether,
    End,
    Other(Arc<str>),
}

impl Dimension {
    /// The overworld, which every engine has.
    pub const OVERWORLD: Self = Self(Name::Overworld);
    /// The nether.
    pub const NETHER: Self = Self(Name::Nether);
    /// The end.
    pub const END: Self = Self(Name::End);

    /// The name as reports print it.
    pub fn name(&self) -> &str {
        match &self.0 {
            Name::Overworld => "overworld",
            Name::Nether => "nether",
            Name::End => "end",
            Name::Other(name) => name,
        }
    }

    /// What stands before the colon in its name, if it has one.
    pub(crate) fn namespace(&self) -> Option<&str> {
        Some(self.name().split_once(':')?.0)
    }

    /// Its usual height: y = 0 to 255 in the nether and the end, and -64 to 319 elsewhere. An engine
    /// may give it another, which the engine, its contexts and its chunks know.
    pub fn height(&self) -> HeightRange {
        match self.0 {
            Name::Nether | Name::End => HeightRange { min_y: 0, subchunks: 16, has_sky: false },
            _ => HeightRange { min_y: -64, subchunks: 24, has_sky: true },
        }
    }

    /// `blocks` of height from `min_y` up, if Minecraft allows that.
    pub(crate) fn other_height(&self, min_y: i32, blocks: u32) -> Result<HeightRange, String> {
        let end = i64::from(min_y) + i64::from(blocks);
        if min_y % 16 != 0 || !blocks.is_multiple_of(16) || blocks == 0 {
            return Err(format!(
                "min_y is {min_y} and height {blocks}, and both must be multiples of 16, with a height above 0"
            ));
        }
        if min_y < -Y_LIMIT || end > Y_LIMIT.into() {
            return Err(format!(
                "it would reach from y = {min_y} to {}, and Minecraft allows {} to {}",
                end - 1,
                -Y_LIMIT,
                Y_LIMIT - 1
            ));
        }
        Ok(HeightRange { min_y, subchunks: (blocks / 16) as u16, ..self.height() })
    }
}

/// A text that cannot name a dimension.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} cannot name a dimension: use up to 64 letters, digits, `_`, `-` and `.`, \
     with one optional `namespace:` in front"
)]
pub struct DimensionError(String);

impl FromStr for Dimension {
    type Err = DimensionError;

    fn from_str(text: &str) -> Result<Self, DimensionError> {
        let lower = text.trim().to_lowercase();
        let name = lower.strip_prefix("minecraft:").unwrap_or(&lower);
        // A name becomes a folder in a stored world, so it must not be able to climb out of it.
        let is_safe = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
        };
        match name {
            "overworld" | "world" | "dim0" | "0" => Ok(Self::OVERWORLD),
            "nether" | "the_nether" | "world_nether" | "dim-1" | "-1" => Ok(Self::NETHER),
            "end" | "the_end" | "world_the_end" | "world_end" | "dim1" | "1" => Ok(Self::END),
            _ if name.chars().count() <= 64 && name.splitn(2, ':').all(is_safe) => {
                Ok(Self(Name::Other(name.into())))
            }
            _ => Err(DimensionError(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Dimension {
    type Error = DimensionError;

    fn try_from(text: String) -> Result<Self, DimensionError> {
        text.parse()
    }
}

impl From<Dimension> for String {
    fn from(dimension: Dimension) -> Self {
        dimension.name().to_owned()
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The heights at which a dimension has blocks: a whole number of 16-block subchunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeightRange {
    min_y: i32,
    subchunks: u16,
    /// It goes with the height so that a chunk can be lit without its dimension.
    pub(super) has_sky: bool,
}

impl HeightRange {
    /// The lowest block.
    #[inline]
    pub const fn min_y(self) -> i32 {
        self.min_y
    }

    /// The highest block.
    #[inline]
    pub const fn max_y(self) -> i32 {
        self.min_y + self.subchunks as i32 * 16 - 1
    }

    /// How many blocks high it is.
    #[inline]
    pub const fn blocks(self) -> u32 {
        self.subchunks as u32 * 16
    }

    /// Whether there are blocks at height `y`.
    #[inline]
    pub const fn contains(self, y: i32) -> bool {
        self.min_y <= y && y <= self.max_y()
    }

    pub(crate) const fn subchunks(self) -> usize {
        self.subchunks as usize
    }

    /// The index of the subchunk that holds `y`; past the last one if none does.
    #[inline]
    pub(crate) const fn subchunk_of(self, y: i32) -> usize {
        (y.wrapping_sub(self.min_y) as u32 >> 4) as usize
    }

    /// The lowest height in the subchunk at `index`.
    #[inline]
    pub(crate) const fn floor_of(self, index: usize) -> i32 {
        self.min_y + index as i32 * 16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_three_have_many_names() {
        for name in ["nether", "world_nether", "minecraft:the_nether", " Nether "] {
            assert_eq!(name.parse(), Ok(Dimension::NETHER));
        }
        assert_eq!("world".parse(), Ok(Dimension::OVERWORLD));
        assert_eq!("world_the_end".parse(), Ok(Dimension::END));
        assert_eq!("mod:moon".parse::<Dimension>().unwrap().name(), "mod:moon");
    }

    #[test]
    fn a_name_cannot_leave_its_folder() {
        for name in ["", "..", "a/b", "a:..", "a:b:c", "a\\b", "a\u{1b}"] {
            assert!(name.parse::<Dimension>().is_err(), "{name:?}");
        }
    }
}
