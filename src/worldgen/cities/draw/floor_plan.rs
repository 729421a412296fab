//! Where furniture can stand on one storey without barring any way across it.

use super::brush::Brush;
use crate::worldgen::canvas;
use crate::worldgen::cities::assets::{AIR, Furniture};
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::layout::Piece;
use crate::worldgen::cities::settle::is_firm_cube;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    /// Indoors and empty.
    Free,
    /// It can be walked on, and must stay so.
    Passage,
    Wall,
    /// A door, a ladder, a step, a hole or the like, which someone may need to get to.
    Fitting,
    Furnished,
}

/// The place of a piece of furniture: its north-west corner, in the chunk as turned to `back`.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) back: Side,
    pub(super) x: i32,
    pub(super) z: i32,
}

pub(super) struct FloorPlan([Cell; 256]);

/// Whether the block on the floor at this place may be a door, a ladder or the first of some steps.
fn leads_up((x, y, z): (i32, i32, i32), brush: &Brush<'_, '_>) -> bool {
    let is_next_step = |side: &Side| {
        let (x, z) = (x + side.step().0, z + side.step().1);
        let is_inside = (x | z) & !15 == 0;
        is_inside
            && brush.is_solid(x, y + 2, z)
            && !brush.is_solid(x, y + 3, z)
            && !brush.is_solid(x, y + 4, z)
    };
    brush.is_solid(x, y + 2, z) || Side::ALL.iter().any(is_next_step)
}

impl FloorPlan {
    /// Of the storey whose floor is at `y`. `brush` is not turned.
    pub(super) fn new(piece: &Piece, y: i32, brush: &Brush<'_, '_>) -> Self {
        let registry = brush.registry();
        let mut cells = [Cell::Fitting; 256];
        for (cell, (x, z)) in cells.iter_mut().zip(canvas::columns()) {
            let [floor, feet, head] = [0, 1, 2].map(|up| brush.get(x, y + up, z));
            if feet.is_air() && head.is_air() && is_firm_cube(floor, registry) {
                let is_free = piece.symbol(x, y + 1, z) == AIR && brush.get(x, y + 3, z).is_air();
                *cell = if is_free { Cell::Free } else { Cell::Passage };
            } else if is_firm_cube(feet, registry) && registry.is_solid(head) {
                *cell = Cell::Wall;
            } else if registry.is_solid(feet) && !leads_up((x, y, z), brush) {
                *cell = Cell::Furnished;
            }
        }
        let mut plan = Self(cells);
        for ((x, z), _) in canvas::columns().zip(cells).filter(|it| it.1 == Cell::Fitting) {
            Side::ALL.iter().for_each(|side| plan.keep_clear(x + side.step().0, z + side.step().1));
        }
        // A neighbour's door, or the next piece of the building, may be behind any edge.
        for side in Side::ALL {
            let edge = (0..16).map(|x| (x, 0)).chain([(7, 1), (8, 1)]);
            edge.map(|(x, z)| side.turn(x, z)).for_each(|(x, z)| plan.keep_clear(x, z));
        }
        plan
    }

    fn keep_clear(&mut self, x: i32, z: i32) {
        if self.at(Side::North, x, z) == Cell::Free {
            self.0[(z * 16 + x) as usize] = Cell::Passage;
        }
    }

    fn at(&self, back: Side, x: i32, z: i32) -> Cell {
        let (x, z) = back.turn(x, z);
        if (x | z) & !15 == 0 { self.0[(z * 16 + x) as usize] } else { Cell::Fitting }
    }

    pub(super) fn is_free(&self, x: i32, z: i32) -> bool {
        self.at(Side::North, x, z) == Cell::Free
    }

    /// Whatever way led through the place must lead around it. So the cells around it that can be
    /// walked on must be one run, which takes in its front.
    pub(super) fn fits(&self, furniture: &Furniture, Place { back, x, z }: Place) -> bool {
        let (across, down) = (x..x + furniture.width, z..z + furniture.depth);
        let is_walked = |(x, z)| matches!(self.at(back, x, z), Cell::Free | Cell::Passage);
        let is_backed = || across.clone().all(|x| self.at(back, x, z - 1) == Cell::Wall);
        let is_free =
            || down.clone().all(|z| across.clone().all(|x| self.at(back, x, z) == Cell::Free));
        if (furniture.is_against_wall && !is_backed()) || !is_free() {
            return false;
        }
        let mut around = (x - 1..across.end)
            .map(|x| (x, z - 1))
            .chain((z - 1..down.end).map(|z| (across.end, z)))
            .chain((x..=across.end).rev().map(|x| (x, down.end)))
            .chain((z..=down.end).rev().map(|z| (x - 1, z)))
            .map(is_walked);
        if !furniture.is_against_wall {
            return around.all(|it| it);
        }
        let starts = around
            .fold((0, is_walked((x - 1, z))), |(starts, was), is| {
                (starts + u32::from(is && !was), is)
            })
            .0;
        starts == 1 && across.clone().all(|x| is_walked((x, down.end)))
    }

    pub(super) fn occupy(&mut self, furniture: &Furniture, Place { back, x, z }: Place) {
        for across in x..x + furniture.width {
            for (x, z) in (z..z + furniture.depth).map(|down| back.turn(across, down)) {
                self.0[(z * 16 + x) as usize] = Cell::Furnished;
            }
            let (x, z) = back.turn(across, z + furniture.depth);
            self.keep_clear(x, z);
        }
    }
}
