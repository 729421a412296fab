//! Assets as the generator uses them: checked, with every name looked up.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Biome, BlockEntity, BlockState, ChunkPos, Dimension};

/// The height of a storey: a floor, and five blocks over it.
pub(crate) const STOREY: i32 = 6;

/// A character of a part, as a number that all palettes share.
pub(crate) type Symbol = u16;
/// A space: what is there stays.
pub(crate) const KEEP: Symbol = 0;
/// `.`
pub(crate) const AIR: Symbol = 1;
/// `#`, which every palette has: the plain wall.
pub(crate) const WALL: Symbol = 2;
/// `D`, which every palette has: the lower half of a door that faces north.
pub(crate) const DOOR: Symbol = 3;

/// Things with weights above 0, in an order that follows from the assets alone.
#[derive(Clone)]
pub(crate) struct Weighted<T>(pub(crate) Vec<(u32, T)>);

impl<T> Weighted<T> {
    /// The one that some random `bits` choose, of those that `fits` accepts.
    pub(crate) fn pick_if(&self, bits: u64, fits: impl Fn(&T) -> bool) -> Option<&T> {
        let fitting = || self.0.iter().filter(|(_, thing)| fits(thing));
        let mut roll = bits.checked_rem(fitting().map(|(weight, _)| u64::from(*weight)).sum())?;
        fitting()
            .find(|(weight, _)| {
                roll.checked_sub((*weight).into()).map(|rest| roll = rest).is_none()
            })
            .map(|it| &it.1)
    }

    #[inline]
    pub(crate) fn pick(&self, bits: u64) -> Option<&T> {
        match &self.0[..] {
            [(_, only)] => Some(only),
            _ => self.pick_if(bits, |_| true),
        }
    }
}

/// One block that a character can stand for.
#[derive(Clone)]
pub(crate) struct Variant {
    /// Turned by 0 to 3 quarters, clockwise from above. Leaves are persistent.
    pub(crate) states: [BlockState; 4],
    /// For a fence, a pane, bars or a wall: its state for each set of sides on which it connects.
    /// North is bit 0, and then east, south and west.
    pub(crate) connected: Option<Arc<[BlockState; 16]>>,
    /// For a chest, a sign and the like: one for each level of danger, from 0. The last one also
    /// serves all higher levels.
    pub(crate) entities: Option<Arc<[BlockEntity]>>,
    pub(crate) is_glass: bool,
    /// Whether it is a lamp, which a ruin has lost.
    pub(crate) shines: bool,
}

/// It is never empty.
pub(crate) type Material = Weighted<Variant>;

pub(crate) struct Palette {
    /// By symbol, with all that it inherits. [`KEEP`] and [`AIR`] have none.
    pub(crate) materials: Vec<Option<Material>>,
    /// What a blast makes of each state that the palette can place, where it has such a form.
    pub(crate) damaged: FxHashMap<BlockState, BlockState>,
}

/// 16x16 columns of characters. North is its front.
pub(crate) struct Part {
    /// From the bottom up, at least one: `layers[y][z * 16 + x]`.
    pub(crate) layers: Vec<[Symbol; 256]>,
}

/// One chunk of building. Storeys are [`STOREY`] high, with the floor as their lowest layer.
pub(crate) struct Building {
    pub(crate) name: Arc<str>,
    /// The fewest and the most storeys above the ground, from 1, if it has limits of its own.
    pub(crate) floors: (u32, u32),
    /// How far its outer walls are from the chunk's edge, from 0 to 3.
    pub(crate) setback: i32,
    /// With none, it has no cellars.
    pub(crate) cellars: Weighted<Arc<Part>>,
    /// These three are never empty.
    pub(crate) grounds: Weighted<Arc<Part>>,
    pub(crate) uppers: Weighted<Arc<Part>>,
    /// Roofs, of any height up to 48.
    pub(crate) tops: Weighted<Arc<Part>>,
}

/// Something of `width` by `depth` chunks, each 1 to 4. Its pieces go row by row from the north.
pub(crate) struct Grid<T> {
    pub(crate) width: i32,
    pub(crate) depth: i32,
    pub(crate) pieces: Vec<T>,
}

/// A building of one chunk or several. All pieces have one setback, and some height in common.
pub(crate) struct Design {
    pub(crate) name: Arc<str>,
    pub(crate) grid: Grid<Arc<Building>>,
}

/// Where a scattered building stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    Land,
    /// In the sea. The blocks of its lowest layer go on down to the bed, as legs.
    Water,
    /// Beside a highway, at its height, with its front to it.
    Highway,
}

pub(crate) struct Scattered {
    pub(crate) name: Arc<str>,
    pub(crate) grid: Grid<Arc<Part>>,
    pub(crate) setting: Placement,
    /// How many of its layers are under the top block of the ground or the sea.
    pub(crate) sink: i32,
    /// How much the land may vary in height under it.
    pub(crate) max_slope: i32,
}

/// Something that stands on a floor. North is its back.
pub(crate) struct Furniture {
    pub(crate) is_against_wall: bool,
    pub(crate) width: i32,
    pub(crate) depth: i32,
    /// Each at its x, its height above the floor's top, and its z. `None` is the building's wall.
    pub(crate) blocks: Vec<([i32; 3], Option<Material>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StoreyKind {
    Cellar,
    Ground,
    Upper,
}

/// One way to furnish a storey.
pub(crate) struct Interior {
    /// With none, it serves the buildings for which there is no other.
    pub(crate) buildings: Vec<Arc<str>>,
    pub(crate) storeys: Vec<StoreyKind>,
    /// The blocks of a lamp, from the ceiling down.
    pub(crate) lamp: Vec<Material>,
    /// What a guarded storey gets first.
    pub(crate) guard: Option<Arc<Furniture>>,
    /// How many of each a storey gets if there is room, the largest first.
    pub(crate) furniture: Vec<(u32, Arc<Furniture>)>,
}

/// What streets, bridges, highways and railways are made of.
#[derive(Clone)]
pub(crate) struct Roadworks {
    pub(crate) road: Material,
    /// A bottom slab, for the ramps of highways.
    pub(crate) slab: Material,
    pub(crate) marking: Material,
    pub(crate) pavement: Material,
    /// Retaining walls, supports and the lining of tunnels.
    pub(crate) masonry: Material,
    /// Stairs that climb to the north.
    pub(crate) stairs: Material,
    /// A wall or a fence.
    pub(crate) railing: Material,
    pub(crate) post: Material,
    /// A whole block that shines, and one like it that has gone out.
    pub(crate) lamp: Material,
    pub(crate) dead_lamp: Material,
    pub(crate) rubble: Material,
    pub(crate) leaves: Material,
    /// The shell of a sphere.
    pub(crate) glass: Material,
}

/// With all that it inherits. Every palette has every character of every part here.
pub(crate) struct Style {
    pub(crate) name: Arc<str>,
    /// Where it takes the place of the style that it inherits from. This is not inherited.
    pub(crate) biomes: Vec<Biome>,
    /// The name of that style.
    pub(crate) parent: Option<Arc<str>>,
    /// Never empty.
    pub(crate) palettes: Weighted<Arc<Palette>>,
    /// Of one chunk.
    pub(crate) buildings: Weighted<Arc<Design>>,
    pub(crate) multi_buildings: Weighted<Arc<Design>>,
    pub(crate) scattered: Weighted<Arc<Scattered>>,
    /// Parks and fountains, up to 24 high. The lowest layer is the ground.
    pub(crate) parks: Weighted<Arc<Part>>,
    pub(crate) roadworks: Roadworks,
}

/// Something that the assets put at fixed coordinates.
pub(crate) struct Pin {
    pub(crate) dimension: Dimension,
    /// A city's centre, or a building's north-west chunk.
    pub(crate) chunk: ChunkPos,
    pub(crate) what: Pinned,
}

pub(crate) enum Pinned {
    /// With its radius in blocks, up to 1,024.
    City(i32),
    /// With a palette that has its characters. It is not turned, and overlaps no other pin.
    Building(Arc<Design>, Arc<Palette>),
    Street,
}

/// A whole, valid set.
pub(crate) struct Assets {
    /// By name. It has `default`.
    pub(crate) styles: BTreeMap<Arc<str>, Arc<Style>>,
    pub(crate) pins: Vec<Pin>,
    pub(crate) interiors: Vec<Interior>,
    /// A hash of what the files say, in hexadecimal.
    pub(crate) fingerprint: String,
    /// The user's own, as they were read.
    pub(crate) files: Arc<super::Files>,
}
