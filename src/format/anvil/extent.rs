//! What a chunk, finished or not, shows of its world's version and height.

use std::collections::BTreeSet;

use chunkloom_actors::model::Y_LIMIT;

use crate::format::nbt::{self, Fields};

const SECTIONS: std::ops::Range<i32> = -Y_LIMIT / 16..Y_LIMIT / 16;

pub(crate) struct Extent {
    /// 0 before Minecraft 1.9.
    pub(crate) data_version: i32,
    /// The dimension's lowest section, if the chunk says.
    pub(crate) lowest: Option<i32>,
    /// The sections that have blocks. One more at each end may have only light.
    pub(crate) sections: BTreeSet<i32>,
}

impl Extent {
    /// `None` if `bytes` are no chunk.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let mut root = nbt::read(bytes).ok()?;
        let data_version =
            root.take_number("DataVersion").or(root.contains_key("Level").then_some(0))?;
        let section = |y: i64| i32::try_from(y).ok().filter(|y| SECTIONS.contains(y));
        let with_blocks =
            root.take_compounds("sections").filter(|it| it.contains_key("block_states"));
        Some(Self {
            data_version: data_version.try_into().ok()?,
            sections: with_blocks.filter_map(|mut it| section(it.take_number("Y")?)).collect(),
            lowest: root.take_number("yPos").and_then(section),
        })
    }
}
