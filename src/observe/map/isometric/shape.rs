//! The boxes that a block is made of.

use crate::observe::colours::mentions;
use crate::{BlockState, Registry};

/// Two corners, as `x`, `y` and `z` in sixteenths of a block.
pub(super) type Cuboid = [[u8; 3]; 2];

/// A bit for each of these is a set of sides.
const SIDES: [&str; 4] = ["north", "east", "south", "west"];

/// Roughly Minecraft's shapes. Heights and widths are in sixteenths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Cube,
    /// From one height to another: a slab, a carpet, snow.
    Layer(u8, u8),
    /// In the middle, with a width and a height: a torch, a pot, a chest.
    Post(u8, u8),
    Stairs {
        side: u8,
        is_upside_down: bool,
    },
    /// Flat against these sides: a door, a ladder.
    Sheets(u8),
    /// Likewise, with gaps: a vine.
    Strands(u8),
    /// These four reach from the middle to their sides.
    Pane(u8),
    Bars(u8),
    Fence(u8),
    Wall(u8),
    Rails {
        run_east: bool,
    },
    Plant,
}

impl Shape {
    /// `name` has no namespace.
    pub(super) fn of(registry: &Registry, state: BlockState, name: &str) -> Self {
        let property = |key| registry.property(state, key).unwrap_or_default();
        let sides = |has: &dyn Fn(&'static str) -> bool| {
            (0..).zip(SIDES).map(|(bit, side)| u8::from(has(side)) << bit).sum::<u8>()
        };
        let joined = sides(&|side| !["", "false", "none"].contains(&property(side)));
        let facing = sides(&|side| property("facing") == side);
        let behind = (facing << 2 | facing >> 2) & 15;
        let is_top = property("half") == "top";
        let is = |phrases| mentions(name, phrases);
        match property("type") {
            "top" => Self::Layer(8, 16),
            "bottom" => Self::Layer(0, 8),
            _ if is("stairs") => Self::Stairs { side: facing, is_upside_down: is_top },
            _ if is("pane") => Self::Pane(joined),
            _ if is("bars") => Self::Bars(joined),
            _ if is("fence") => Self::Fence(joined | facing_across(facing)),
            _ if name.ends_with("_wall") => Self::Wall(joined),
            _ if is("rail") => Self::Rails {
                run_east: ["east_west", "ascending_east", "ascending_west"]
                    .contains(&property("shape")),
            },
            _ if is("vine glow_lichen sculk_vein") => Self::Strands(joined),
            _ if is("trapdoor") && property("open") == "false" => {
                if is_top {
                    Self::Layer(13, 16)
                } else {
                    Self::Layer(0, 3)
                }
            }
            _ if is("door trapdoor ladder wall_sign wall_banner") => Self::Sheets(behind),
            _ if is("carpet plate lily_pad petals wire repeater") || name == "snow" => {
                Self::Layer(0, 2)
            }
            _ if is("bed campfire daylight_detector stonecutter") => Self::Layer(0, 8),
            _ if is("chain rod sign banner pointed_dripstone") || name == "bamboo" => {
                Self::Post(3, 16)
            }
            _ if is("torch candle lever") => Self::Post(3, 10),
            _ if is("button tripwire_hook") => Self::Post(3, 3),
            _ if is("potted flower_pot skull head") => Self::Post(6, 8),
            _ if !property("hanging").is_empty() => Self::Post(6, 9),
            _ if is("chest anvil cactus lectern brewing_stand bell") => Self::Post(13, 14),
            _ if registry.is_solid(state) || is("lava powder_snow portal") => Self::Cube,
            _ => Self::Plant,
        }
    }

    pub(super) fn cuboids(self) -> Vec<Cuboid> {
        let post = |width: u8, top| {
            [[8 - width / 2, 0, 8 - width / 2], {
                let far = 8 + width.div_ceil(2);
                [far, top, far]
            }]
        };
        let arms =
            |sides, half: u8, low, high| turned(sides, [[8 - half, low, 0], [8 + half, high, 8]]);
        match self {
            Self::Cube => vec![[[0; 3], [16; 3]]],
            Self::Layer(low, high) => vec![[[0, low, 0], [16, high, 16]]],
            Self::Post(width, top) => vec![post(width, top)],
            Self::Stairs { side, is_upside_down } => {
                let low = if is_upside_down { 8 } else { 0 };
                let step = turned(side, [[0; 3], [16, 16, 8]]);
                step.chain([[[0, low, 0], [16, low + 8, 16]]]).collect()
            }
            Self::Sheets(sides) => turned(sides, [[0; 3], [16, 16, 2]]).collect(),
            Self::Strands(sides) => {
                let strands =
                    [[[0, 5, 0], [4, 16, 1]], [[6, 0, 0], [10, 16, 1]], [[12, 0, 0], [15, 10, 1]]];
                strands.into_iter().flat_map(|strand| turned(sides, strand)).collect()
            }
            Self::Pane(sides) => arms(sides, 1, 0, 16).chain([post(2, 16)]).collect(),
            Self::Bars(sides) => {
                let bars = turned(sides, [[7, 0, 1], [9, 16, 3]]);
                bars.chain(arms(sides, 1, 14, 16)).chain([post(2, 16)]).collect()
            }
            Self::Fence(sides) => {
                arms(sides, 1, 6, 9).chain(arms(sides, 1, 12, 15)).chain([post(4, 16)]).collect()
            }
            Self::Wall(sides) => arms(sides, 3, 0, 14).chain([post(8, 16)]).collect(),
            Self::Rails { run_east } => {
                turned(if run_east { 0b1010 } else { 0b0101 }, [[2, 0, 0], [5, 2, 16]]).collect()
            }
            Self::Plant => {
                vec![[[3, 0, 9], [5, 8, 11]], [[7, 0, 6], [9, 12, 8]], [[11, 0, 4], [13, 7, 6]]]
            }
        }
    }
}

/// The sides that a gate reaches to.
fn facing_across(facing: u8) -> u8 {
    match facing {
        0b0001 | 0b0100 => 0b1010,
        0b0010 | 0b1000 => 0b0101,
        _ => 0,
    }
}

/// A cuboid that is given for the north side, turned to each of `sides`.
fn turned(sides: u8, north: Cuboid) -> impl Iterator<Item = Cuboid> {
    let clockwise = |[low, high]: &Cuboid| {
        Some([[16 - high[2], low[1], low[0]], [16 - low[2], high[1], high[0]]])
    };
    let all = (0..4).zip(std::iter::successors(Some(north), clockwise));
    all.filter(move |(bit, _)| sides >> bit & 1 == 1).map(|(_, cuboid)| cuboid)
}
