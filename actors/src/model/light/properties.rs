//! What each block state does to light.

use rustc_hash::FxHashMap;

use crate::model::{BlockState, Registry};

/// The opacity that lets nothing through, which is also the brightest light.
pub const MAX: u8 = 15;

/// How much light one state takes and gives, each from 0 to 15.
#[derive(Clone, Copy)]
pub struct LightProperties {
    /// What it takes.
    pub opacity: u8,
    /// What it gives.
    pub emission: u8,
}

/// Remembers each state's [`LightProperties`], because reading properties is slow.
pub struct LightPropertyCache<'a> {
    registry: &'a Registry,
    known: FxHashMap<BlockState, LightProperties>,
}

impl<'a> LightPropertyCache<'a> {
    /// An empty cache.
    pub fn new(registry: &'a Registry) -> Self {
        Self { registry, known: FxHashMap::default() }
    }

    /// The properties of `state`.
    #[inline]
    pub fn of(&mut self, state: BlockState) -> LightProperties {
        *self.known.entry(state).or_insert_with(|| LightProperties {
            opacity: opacity(self.registry, state),
            emission: emission(self.registry, state),
        })
    }
}

fn opacity(registry: &Registry, state: BlockState) -> u8 {
    let is = |property, value| registry.property(state, property) == Some(value);
    if is("type", "double") && registry.name(state).ends_with("_slab") {
        return MAX;
    }
    registry.opacity(state).max(is("waterlogged", "true").into())
}

/// The registry knows the light of a block's default state, in which most lamps are off.
fn emission(registry: &Registry, state: BlockState) -> u8 {
    let number = |property| registry.property(state, property).and_then(|it| it.parse().ok());
    let name = registry.name(state);
    let lit = registry.property(state, "lit");
    let name = name.strip_prefix("minecraft:").unwrap_or_default();
    match (lit, name.trim_start_matches("waxed_")) {
        (Some("false"), _) => 0,
        (Some(_), "redstone_lamp" | "copper_bulb") => 15,
        (Some(_), "furnace" | "blast_furnace" | "smoker") => 13,
        (Some(_), "exposed_copper_bulb") => 12,
        (Some(_), "redstone_ore" | "deepslate_redstone_ore") => 9,
        (Some(_), "weathered_copper_bulb") => 8,
        (Some(_), "oxidized_copper_bulb") => 4,
        (Some(_), name) if name.contains("candle") => 3 * number("candles").unwrap_or(1),
        (None, "light") => number("level").unwrap_or(MAX),
        _ => registry.light(state),
    }
}
