//! Minecraft's blocks by name and by state, sorted into the families that share rules.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{BlockState, Registry};

/// Blocks that follow the same rules. A block with rules of its own goes by its name instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Banner,
    Bed,
    Candle,
    Carpet,
    Chest,
    Coral,
    /// Amethyst buds and clusters.
    Crystal,
    Door,
    Fence,
    Gate,
    HangingSign,
    Head,
    Lantern,
    Leaves,
    /// Vines, lichen and sculk veins, which cover any of several faces.
    Multiface,
    /// Glass panes and iron bars.
    Pane,
    PressurePlate,
    Rail,
    ShulkerBox,
    Sign,
    Slab,
    Stairs,
    /// Buttons and levers.
    Switch,
    Torch,
    Trapdoor,
    Wall,
    /// Ladders, tripwire hooks, and the torches and coral fans of walls.
    WallFixture,
    WallHangingSign,
    WallHead,
    /// The signs and banners of walls.
    WallSign,
    Other,
}

/// How names end. The first match counts, so the longer of two endings comes first.
const ENDINGS: &[(&[&str], Family)] = &[
    (&["piston_head", "sea_lantern", "jack_o_lantern", "ender_chest"], Family::Other),
    (&["wall_torch", "_wall_fan", "ladder", "tripwire_hook"], Family::WallFixture),
    (&["_wall_hanging_sign"], Family::WallHangingSign),
    (&["_wall_head", "_wall_skull"], Family::WallHead),
    (&["_wall_sign", "_wall_banner"], Family::WallSign),
    (&["_banner"], Family::Banner),
    (&["_bed"], Family::Bed),
    (&["candle"], Family::Candle),
    (&["_carpet"], Family::Carpet),
    (&["chest"], Family::Chest),
    (&["_coral", "_coral_fan"], Family::Coral),
    (&["_amethyst_bud", "amethyst_cluster"], Family::Crystal),
    (&["_door"], Family::Door),
    (&["_fence"], Family::Fence),
    (&["_fence_gate"], Family::Gate),
    (&["_hanging_sign"], Family::HangingSign),
    (&["_head", "_skull"], Family::Head),
    (&["lantern"], Family::Lantern),
    (&["_leaves"], Family::Leaves),
    (&["vine", "glow_lichen", "sculk_vein"], Family::Multiface),
    (&["_pane", "iron_bars"], Family::Pane),
    (&["_pressure_plate"], Family::PressurePlate),
    (&["rail"], Family::Rail),
    (&["shulker_box"], Family::ShulkerBox),
    (&["_sign"], Family::Sign),
    (&["_slab"], Family::Slab),
    (&["_stairs"], Family::Stairs),
    (&["_button", "lever"], Family::Switch),
    (&["torch"], Family::Torch),
    (&["_trapdoor"], Family::Trapdoor),
    (&["_wall"], Family::Wall),
];

/// One of Minecraft's blocks.
pub(crate) struct Entry {
    /// Without `minecraft:`.
    pub(crate) name: Box<str>,
    pub(crate) family: Family,
    pub(crate) default: BlockState,
}

#[derive(Default)]
struct Catalogue {
    entries: Vec<Entry>,
    by_name: FxHashMap<Box<str>, usize>,
    by_state: Vec<usize>,
}

// The registry answers a name that is no block by searching for a similar one, which is too slow
// for every click with a sword.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let registry = Registry::default();
    let mut catalogue = Catalogue::default();
    for state in (0..).map_while(|id| registry.state(id)) {
        let full_name = registry.name(state);
        let name = full_name.trim_start_matches("minecraft:");
        if !catalogue.by_name.contains_key(name) {
            let default = registry.block(name).unwrap_or(state);
            catalogue.by_name.insert(name.into(), catalogue.entries.len());
            catalogue.entries.push(Entry { name: name.into(), family: family(name), default });
        }
        catalogue.by_state.push(catalogue.by_name[name]);
    }
    catalogue
});

fn family(name: &str) -> Family {
    let found = ENDINGS.iter().find(|(endings, _)| endings.iter().any(|it| name.ends_with(it)));
    found.map_or(Family::Other, |(_, family)| *family)
}

pub(crate) fn named(name: &str) -> Option<&'static Entry> {
    CATALOGUE.entries.get(*CATALOGUE.by_name.get(name)?)
}

/// `None` for a registered or foreign state.
pub(crate) fn of_state(state: BlockState) -> Option<&'static Entry> {
    CATALOGUE.entries.get(*CATALOGUE.by_state.get(state.id() as usize)?)
}
