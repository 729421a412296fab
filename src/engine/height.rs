//! A height that is asked for.

use chunkloom_actors::model::raw;

use crate::{Dimension, HeightRange};

/// What a game or a scenario says of a dimension's height.
#[derive(Clone, Copy, Default)]
pub(crate) struct WantedHeight {
    pub(crate) min_y: Option<i32>,
    pub(crate) blocks: Option<u32>,
}

impl WantedHeight {
    pub(crate) fn or(self, other: Self) -> Self {
        Self { min_y: self.min_y.or(other.min_y), blocks: self.blocks.or(other.blocks) }
    }

    /// What it leaves open is as `stored`, or else as usual.
    pub(crate) fn over(
        self,
        dimension: &Dimension,
        stored: Option<HeightRange>,
    ) -> Result<HeightRange, String> {
        let default = stored.unwrap_or(dimension.height());
        let (min_y, blocks) =
            (self.min_y.unwrap_or(default.min_y()), self.blocks.unwrap_or(default.blocks()));
        raw::height(dimension, min_y, blocks)
            .map_err(|why| format!("the {dimension} cannot have that height: {why}"))
    }
}
