//! How each block state looks from close by.

use rustc_hash::FxHashMap;

use crate::observe::colours::{self, Paint, Rgb, blend, mentions};
use crate::{Biome, BlockState, BoundingBox, Position, Registry};

const THIN: f64 = 1.0 / 16.0;

pub(super) struct Look {
    pub(super) colour: Rgb,
    pub(super) boxes: Vec<BoundingBox>,
    /// How much it hides of what is behind it.
    pub(super) opacity: f64,
    /// The share of its surface that is there at all.
    pub(super) cover: f64,
    pub(super) glows: bool,
}

/// Remembers the looks that it has worked out.
pub(super) struct Looks<'a> {
    registry: &'a Registry,
    known: FxHashMap<(BlockState, Biome), Look>,
}

impl<'a> Looks<'a> {
    pub(super) fn new(registry: &'a Registry) -> Self {
        Self { registry, known: FxHashMap::default() }
    }

    pub(super) fn of(&mut self, state: BlockState, biome: Biome) -> &Look {
        self.known.entry((state, biome)).or_insert_with(|| look(self.registry, state, biome))
    }
}

fn cuboid([x, y, z]: [f64; 3], [far_x, far_y, far_z]: [f64; 3]) -> BoundingBox {
    BoundingBox { min: Position::new(x, y, z), max: Position::new(far_x, far_y, far_z) }
}

fn look(registry: &Registry, state: BlockState, biome: Biome) -> Look {
    let tints = colours::tints(&registry.biome_name(biome));
    let paint = colours::paint(registry, state);
    let name = registry.name(state);
    let name = colours::path(&name);
    let colour = match paint {
        Paint::Clear => [0; 3],
        Paint::Water => tints.water,
        Paint::Plain(colour) => colour,
        Paint::Grass => tints.grass,
        Paint::Foliage(percent) => blend([0; 3], tints.foliage, f32::from(percent) / 100.0),
    };
    let (boxes, cover) = match paint {
        Paint::Clear => (Vec::new(), 0.0),
        Paint::Water => (vec![cuboid([0.0; 3], [1.0; 3])], 1.0),
        _ => shape(registry, state, name),
    };
    let opacity = match paint {
        Paint::Water => 0.75,
        _ if mentions(name, "glass") => 0.3,
        _ => 1.0,
    };
    let glows = registry
        .property(state, "lit")
        .map_or(registry.light(state) >= 10, |it| it == "true" && !registry.is_solid(state));
    Look { colour, boxes, opacity, cover, glows }
}

/// With the share of its surface that is there. What nobody collides with gets a likely shape.
fn shape(registry: &Registry, state: BlockState, name: &str) -> (Vec<BoundingBox>, f64) {
    let sheets = [
        ("north", cuboid([0.0; 3], [1.0, 1.0, THIN])),
        ("south", cuboid([0.0, 0.0, 1.0 - THIN], [1.0; 3])),
        ("west", cuboid([0.0; 3], [THIN, 1.0, 1.0])),
        ("east", cuboid([1.0 - THIN, 0.0, 0.0], [1.0; 3])),
    ];
    // A fence stops those who jump, and so is higher than it looks.
    let as_seen =
        |it: &BoundingBox| BoundingBox { max: Position { y: it.max.y.min(1.0), ..it.max }, ..*it };
    let solid = Vec::from_iter(registry.collision_boxes(state).iter().map(as_seen));
    match name {
        "vine" => {
            let covered = sheets
                .into_iter()
                .filter(|(side, _)| registry.property(state, side) == Some("true"));
            (covered.map(|it| it.1).collect(), 0.6)
        }
        "lava" => (vec![cuboid([0.0; 3], [1.0; 3])], 1.0),
        "cobweb" => (vec![cuboid([0.05; 3], [0.95; 3])], 0.3),
        _ if mentions(name, "ladder bars spawner fence") => (solid, 0.6),
        _ if mentions(name, "leaves") => (solid, 0.85),
        _ if mentions(name, "rail snow") && solid.is_empty() => {
            (vec![cuboid([0.0; 3], [1.0, THIN, 1.0])], 1.0)
        }
        _ if mentions(name, "sign banner") => (Vec::new(), 0.0),
        _ if solid.is_empty() => (vec![cuboid([0.25, 0.0, 0.25], [0.75, 0.6, 0.75])], 0.5),
        _ => (solid, 1.0),
    }
}
