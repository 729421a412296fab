//! A block state that can be asked about itself.

use super::catalogue::{self, Entry, Family};
use super::direction::{ALL, Direction};
use crate::{BlockState, BoundingBox, Face, Registry};

/// A state with its registry. One that is not Minecraft's has no name and no properties here, so
/// no rule mistakes it for a block that it resembles.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) state: BlockState,
    registry: &'a Registry,
    entry: Option<&'static Entry>,
}

impl<'a> Block<'a> {
    pub(crate) fn new(registry: &'a Registry, state: BlockState) -> Self {
        Self { state, registry, entry: catalogue::of_state(state) }
    }

    /// The default state of the block called `name`.
    pub(crate) fn named(registry: &'a Registry, name: &str) -> Option<Self> {
        Some(Self::new(registry, catalogue::named(name)?.default))
    }

    /// The default state of another block, or this block if there is none of that name.
    pub(crate) fn turned_into(self, name: &str) -> Self {
        Self::named(self.registry, name).unwrap_or(self)
    }

    /// Without `minecraft:`.
    pub(crate) fn name(self) -> &'static str {
        self.entry.map_or("", |entry| &entry.name)
    }

    pub(crate) fn family(self) -> Family {
        self.entry.map_or(Family::Other, |entry| entry.family)
    }

    pub(crate) fn get(self, property: &str) -> Option<&'a str> {
        self.entry.and_then(|_| self.registry.property(self.state, property))
    }

    pub(crate) fn has(self, property: &str, value: &str) -> bool {
        self.get(property) == Some(value)
    }

    pub(crate) fn flag(self, property: &str) -> bool {
        self.has(property, "true")
    }

    pub(crate) fn facing(self) -> Option<Face> {
        let name = self.get("facing")?;
        ALL.into_iter().find(|face| face.name() == name)
    }

    /// Unchanged if the block has no such property or value.
    pub(crate) fn with(self, property: &str, value: &str) -> Self {
        let state = self.entry.and_then(|_| self.registry.with(self.state, property, value));
        Self { state: state.unwrap_or(self.state), ..self }
    }

    pub(crate) fn with_flag(self, property: &str, value: bool) -> Self {
        self.with(property, if value { "true" } else { "false" })
    }

    pub(crate) fn with_facing(self, face: Face) -> Self {
        self.with("facing", face.name())
    }

    pub(crate) fn boxes(self) -> &'static [BoundingBox] {
        self.registry.collision_boxes(self.state)
    }

    pub(crate) fn is_opaque(self) -> bool {
        self.registry.opacity(self.state) == 15
    }

    pub(crate) fn is_fluid(self) -> bool {
        matches!(self.name(), "water" | "lava" | "bubble_column")
    }

    /// Whether a sign can stand on it. Water washes away what is not.
    pub(crate) fn is_firm(self) -> bool {
        match self.family() {
            Family::Sign | Family::WallSign | Family::HangingSign => true,
            Family::Banner | Family::PressurePlate | Family::Gate | Family::Wall => true,
            Family::Carpet => false,
            _ => self.name() != "snow" && !self.boxes().is_empty(),
        }
    }

    /// Whether a block that is placed here takes its place.
    pub(crate) fn is_replaceable(self) -> bool {
        match self.name() {
            "short_grass" | "tall_grass" | "fern" | "large_fern" | "dead_bush" => true,
            "seagrass" | "tall_seagrass" | "hanging_roots" => true,
            "crimson_roots" | "warped_roots" | "nether_sprouts" => true,
            "fire" | "soul_fire" | "light" | "structure_void" => true,
            "snow" => self.has("layers", "1"),
            _ => self.state.is_air() || self.is_fluid() || self.family() == Family::Multiface,
        }
    }

    /// Whether it is a water source, or stands in one.
    pub(crate) fn holds_water(self) -> bool {
        match self.name() {
            "water" => self.has("level", "0"),
            "bubble_column" | "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass" => true,
            _ => self.flag("waterlogged"),
        }
    }

    pub(crate) fn can_be_waterlogged(self) -> bool {
        self.get("waterlogged").is_some() && !self.has("type", "double")
    }

    /// With or without water in it, if it can hold any.
    pub(crate) fn waterlogged(self, is_wet: bool) -> Self {
        let is_wet = is_wet && self.can_be_waterlogged();
        let block = self.with_flag("waterlogged", is_wet);
        if is_wet { block.with_flag("lit", false) } else { block }
    }

    /// What is left when it is broken.
    pub(crate) fn remains(self) -> Self {
        self.turned_into(if self.holds_water() { "water" } else { "air" })
    }
}
