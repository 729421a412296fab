//! What the checks know of each block state. They take it from names and collision boxes, and
//! not from the rules that the generator follows.

use std::sync::{Arc, LazyLock};

use super::super::compass::Side;
use crate::{BlockPos, BlockState, BoundingBox, Registry};

pub(super) struct Shape {
    pub(super) name: Arc<str>,
    /// How high it stands in a walker's way, if it does.
    pub(super) height: Option<f64>,
    pub(super) is_cube: bool,
    /// Whether each side is a whole face.
    pub(super) is_whole: [bool; 4],
    pub(super) has_whole_top: bool,
}

pub(super) const SIDES: [&str; 4] = ["north", "east", "south", "west"];

pub(super) fn shape(state: BlockState) -> &'static Shape {
    static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
        let registry = Registry::default();
        (0..).map_while(|id| registry.state(id)).map(|state| Shape::new(state, &registry)).collect()
    });
    &SHAPES[state.id() as usize]
}

pub(super) fn beside(pos: BlockPos, side: Side) -> BlockPos {
    pos.offset(side.step().0, 0, side.step().1)
}

pub(super) fn side_named(name: &str) -> Side {
    Side::ALL[SIDES.iter().position(|it| *it == name).unwrap()]
}

impl Shape {
    fn new(state: BlockState, registry: &Registry) -> Self {
        let name: Arc<str> = registry.name(state).trim_start_matches("minecraft:").into();
        let boxes = registry.collision_boxes(state);
        let holds = |it: &BoundingBox, [x, y, z]: [f64; 3]| {
            (it.min.x..it.max.x).contains(&x)
                && (it.min.y..it.max.y).contains(&y)
                && (it.min.z..it.max.z).contains(&z)
        };
        let is_filled = |point: &dyn Fn(f64, f64) -> [f64; 3]| {
            let spots = [0.01, 0.3, 0.7, 0.99];
            spots
                .iter()
                .all(|u| spots.iter().all(|v| boxes.iter().any(|it| holds(it, point(*u, *v)))))
        };
        let is_whole = [
            is_filled(&|u, v| [u, v, 0.01]),
            is_filled(&|u, v| [0.99, v, u]),
            is_filled(&|u, v| [u, v, 0.99]),
            is_filled(&|u, v| [0.01, v, u]),
        ];
        let opens = name.ends_with("_door") && !name.starts_with("iron") || name.ends_with("_gate");
        let height = boxes.iter().map(|it| it.max.y).reduce(f64::max);
        let height = height.filter(|it| *it > 0.2 && !opens && &*name != "ladder");
        let has_whole_top = is_filled(&|u, v| [u, 0.99, v]);
        Self {
            name,
            height,
            is_cube: is_whole == [true; 4] && has_whole_top,
            is_whole,
            has_whole_top,
        }
    }

    pub(super) fn is(&self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.name.ends_with(ending))
    }
}
