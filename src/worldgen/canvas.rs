//! A chunk while it is being drawn: one byte for each block, packed only once, at the end.

use chunkloom_actors::ports::ChunkDraft;

use super::blocks::{Block, PALETTE};

/// One height of a chunk: `layer[z * 16 + x]` is a [`Block`].
pub(super) type Layer = [u8; 256];

/// Each column of a chunk as `(x, z)`, in the order of a [`Layer`].
pub(super) fn columns() -> impl Iterator<Item = (i32, i32)> {
    (0..256).map(|index| (index % 16, index / 16))
}

/// `x` and `z` count from the chunk's corner. Outside the chunk, reads give air and writes are
/// dropped, so that a chunk can draw a whole tree and keep its own piece.
#[derive(Default)]
pub(super) struct Canvas {
    min_y: i32,
    max_y: i32,
    /// Only as high as has been drawn, so the sky costs nothing.
    layers: Vec<Layer>,
}

impl Canvas {
    /// Lends `draw` this worker's canvas, all air, and packs what it drew into `draft`.
    pub(super) fn paint(draft: &mut ChunkDraft<'_>, draw: impl FnOnce(&mut Self)) {
        draft.with_scratch(|draft, canvas: &mut Self| {
            (canvas.min_y, canvas.max_y) = (draft.height().min_y(), draft.height().max_y());
            canvas.layers.clear();
            draw(canvas);
            canvas.grow(canvas.layers.len().next_multiple_of(16));
            let subchunks = canvas.layers.as_flattened().as_chunks().0;
            for (floor, cells) in (canvas.min_y..).step_by(16).zip(subchunks) {
                draft.set_subchunk(floor, &PALETTE, cells);
            }
        });
    }

    /// A height above which there is only air.
    pub(super) fn skyline(&self) -> i32 {
        self.min_y + self.layers.len() as i32 - 1
    }

    /// The layer at `y`, if the dimension has that height.
    #[inline]
    pub(super) fn layer(&mut self, y: i32) -> Option<&mut Layer> {
        let index = (y - self.min_y) as usize;
        if index >= self.layers.len() && (self.min_y..=self.max_y).contains(&y) {
            self.grow(index + 1);
        }
        self.layers.get_mut(index)
    }

    #[inline]
    pub(super) fn fill(&mut self, y: i32, block: Block) {
        if let Some(layer) = self.layer(y) {
            layer.fill(block as u8);
        }
    }

    #[inline]
    pub(super) fn get(&self, x: i32, y: i32, z: i32) -> Block {
        match (self.layers.get((y - self.min_y) as usize), cell(x, z)) {
            (Some(layer), Some(cell)) => Block::from_cell(layer[cell]),
            _ => Block::Air,
        }
    }

    #[inline]
    pub(super) fn set(&mut self, x: i32, y: i32, z: i32, block: Block) {
        self.change(x, y, z, |_| block);
    }

    /// Replaces a block with what `rule` makes of it.
    #[inline]
    pub(super) fn change(&mut self, x: i32, y: i32, z: i32, rule: impl FnOnce(Block) -> Block) {
        if let Some(cell) = cell(x, z)
            && let Some(layer) = self.layer(y)
        {
            layer[cell] = rule(Block::from_cell(layer[cell])) as u8;
        }
    }

    #[cold]
    fn grow(&mut self, layers: usize) {
        self.layers.resize(layers, [Block::Air as u8; 256]);
    }
}

#[inline]
fn cell(x: i32, z: i32) -> Option<usize> {
    ((x | z) & !15 == 0).then(|| (z * 16 + x) as usize)
}
