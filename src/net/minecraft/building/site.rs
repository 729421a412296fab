//! The place that a click puts a block in.

use super::click::Click;
use crate::block_rules::block::Block;
use crate::block_rules::direction::{self, Direction};
use crate::block_rules::draft::Draft;
use crate::{BlockPos, Face, Vector};

#[derive(Clone, Copy)]
pub(super) struct Site<'d, 'a> {
    pub(super) draft: &'d Draft<'a>,
    pub(super) click: Click,
    pub(super) pos: BlockPos,
    /// What is there now.
    pub(super) old: Block<'a>,
}

impl<'a> Site<'_, 'a> {
    /// Whether it is the clicked block itself, and not the one beside it.
    pub(super) fn is_clicked(&self) -> bool {
        self.pos == self.click.pos
    }

    pub(super) fn beside(&self, side: Face) -> Option<Block<'a>> {
        self.draft.beside(self.pos, side)
    }

    pub(super) fn heading(&self) -> Face {
        direction::heading(self.click.facing)
    }

    /// The one of the six directions that is nearest to the line of sight.
    pub(super) fn sight(&self) -> Face {
        direction::by_nearness(self.click.facing)[0]
    }

    /// The sides to fix a block to, best first: the clicked one, then those that are looked at.
    pub(super) fn sides(&self) -> [Face; 6] {
        let mut sides = direction::by_nearness(self.click.facing);
        if !self.is_clicked() {
            sides.sort_by_key(|side| *side != self.click.face.opposite());
        }
        sides
    }

    /// The clicked point, measured from the middle of the site.
    pub(super) fn cursor_from_middle(&self) -> Vector {
        (self.click.pos.foot() - self.pos.foot())
            + self.click.cursor
            + Vector::new(-0.5, -0.5, -0.5)
    }

    /// Which half a slab, a stair or a trapdoor goes in.
    pub(super) fn half(&self) -> &'static str {
        match self.click.face {
            Face::Up => "bottom",
            Face::Down => "top",
            _ if self.click.cursor.y > 0.5 => "top",
            _ => "bottom",
        }
    }
}
