//! The few blocks that no asset chooses.

use std::sync::LazyLock;

use super::compass::Side;
use crate::BlockState;

pub(super) struct FixedBlocks {
    pub(super) moss: BlockState,
    rails: [BlockState; 2],
    curves: [BlockState; 4],
    ladders: [BlockState; 4],
    vines: [BlockState; 4],
}

impl FixedBlocks {
    pub(super) fn get() -> &'static Self {
        static BLOCKS: LazyLock<FixedBlocks> = LazyLock::new(|| {
            let block =
                |text: String| BlockState::vanilla(&text).expect("Minecraft has this block");
            let sides = ["north", "east", "south", "west"];
            FixedBlocks {
                rails: ["north_south", "east_west"].map(|it| block(format!("rail[shape={it}]"))),
                moss: block("moss_carpet".into()),
                curves: ["north_east", "south_east", "south_west", "north_west"]
                    .map(|it| block(format!("rail[shape={it}]"))),
                ladders: sides.map(|side| block(format!("ladder[facing={side}]"))),
                vines: sides.map(|side| block(format!("vine[{side}=true]"))),
            }
        });
        &BLOCKS
    }

    pub(super) fn rail(&self, towards: Side) -> BlockState {
        self.rails[usize::from(towards.is_east_or_west())]
    }

    /// A rail from `side` to the next side clockwise.
    pub(super) fn curve(&self, side: Side) -> BlockState {
        self.curves[side as usize]
    }

    pub(super) fn ladder(&self, facing: Side) -> BlockState {
        self.ladders[facing as usize]
    }

    /// One that hangs on a wall to its `side`.
    pub(super) fn vine(&self, side: Side) -> BlockState {
        self.vines[side as usize]
    }
}
