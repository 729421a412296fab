//! A 16x16x16 cube of blocks, in one of four forms.

mod hashing;
mod packing;
mod row_runs;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::row_runs::RowRuns;
pub(crate) use self::stack::SubchunkStack;
use super::BlockState;

const CELLS: usize = 4096;
/// Sixteen cells along x are a *row*. At four bits each, they fill one word.
const ROWS: usize = CELLS / 16;

/// 4,096 blocks in YZX order. Clones share their blocks until one of them changes.
#[derive(Clone, Debug)]
pub struct Subchunk(Form);

#[derive(Clone, Debug)]
enum Form {
    Uniform(BlockState),
    Nibbles(Arc<Nibbles>),
    Bytes(Arc<Bytes>),
    Direct(Arc<[BlockState; CELLS]>),
}

#[derive(Clone, Debug)]
struct Nibbles {
    palette: [BlockState; 16],
    used: u8,
    /// Even cells are in the low halves.
    cells: [u8; CELLS / 2],
}

#[derive(Clone, Debug)]
struct Bytes {
    palette: Vec<BlockState>,
    cells: [u8; CELLS],
}

/// Some of a subchunk's cells, to the nearest four.
#[derive(Clone, Copy)]
pub(crate) struct QuadMask([u64; 16]);

impl QuadMask {
    #[inline]
    pub(crate) fn cells(self) -> impl Iterator<Item = usize> {
        (0..).zip(self.0).flat_map(|(layer, quads)| {
            let rests =
                std::iter::successors(Some(quads), |rest| Some(rest & rest.wrapping_sub(1)));
            let firsts = rests
                .take_while(|rest| *rest != 0)
                .map(move |rest| layer * 256 + rest.trailing_zeros() as usize * 4);
            firsts.flat_map(|first| first..first + 4)
        })
    }

    pub(crate) fn insert(&mut self, cell: usize) {
        self.0[cell >> 8 & 15] |= 1 << (cell >> 2 & 63);
    }

    #[inline]
    pub(crate) fn contains(&self, cell: usize) -> bool {
        self.0[cell >> 8 & 15] >> (cell >> 2 & 63) & 1 != 0
    }
}

impl Nibbles {
    /// `None` if `cells` has more than 16 different indices.
    fn pack(cells: &[u8; CELLS], state: impl Fn(u8) -> BlockState) -> Option<Self> {
        // It stays clear of the eight nibbles, so one test finds a new index among eight cells.
        const UNSEEN: u64 = 1 << 32;
        let mut packed = Self { palette: [BlockState::AIR; 16], used: 0, cells: [0; CELLS / 2] };
        let mut nibbles = [UNSEEN; 256];
        let join = |nibbles: &[u64; 256], eight: &[u8; 8]| {
            eight.iter().rfold(0, |word, index| word * 16 + nibbles[usize::from(*index)])
        };
        let rows = cells.as_chunks::<16>().0;
        let runs = RowRuns::of(|at| u128::from_le_bytes(rows[at]));
        let mut kept = [[0; 8]; ROWS];
        for (row, first) in kept.iter_mut().zip(runs.firsts()) {
            for (four, eight) in row.as_chunks_mut().0.iter_mut().zip(rows[first].as_chunks().0) {
                let mut word = join(&nibbles, eight);
                if word >= UNSEEN {
                    for index in eight {
                        if nibbles[usize::from(*index)] == UNSEEN {
                            *packed.palette.get_mut(usize::from(packed.used))? = state(*index);
                            nibbles[usize::from(*index)] = packed.used.into();
                            packed.used += 1;
                        }
                    }
                    word = join(&nibbles, eight);
                }
                *four = (word as u32).to_le_bytes();
            }
        }
        for (row, run) in packed.cells.as_chunks_mut().0.iter_mut().zip(runs.by_row) {
            *row = kept[usize::from(run)];
        }
        Some(packed)
    }

    #[inline]
    fn index(&self, cell: usize) -> usize {
        usize::from((self.cells[cell % CELLS / 2] >> (cell % 2 * 4)) & 15)
    }
}

impl Subchunk {
    /// One block throughout. It takes no memory beyond this value.
    pub const fn uniform(state: BlockState) -> Self {
        Self(Form::Uniform(state))
    }

    /// Packs indices into `palette`, whose unused entries are dropped. Past its end is air.
    pub fn from_cells(palette: &[BlockState], cells: &[u8; CELLS]) -> Self {
        let state = |index: u8| palette.get(usize::from(index)).copied().unwrap_or_default();
        if cells[1..] == cells[..CELLS - 1] {
            return Self::uniform(state(cells[0]));
        }
        if let Some(packed) = Nibbles::pack(cells, state) {
            return Self(Form::Nibbles(Arc::new(packed)));
        }
        let (mut kept, mut renumbered) = (Vec::new(), [None; 256]);
        let cells = cells.map(|index| {
            *renumbered[usize::from(index)].get_or_insert_with(|| {
                kept.push(state(index));
                (kept.len() - 1) as u8
            })
        });
        Self(Form::Bytes(Arc::new(Bytes { palette: kept, cells })))
    }

    /// Packs any 4,096 blocks.
    pub fn from_states(states: &[BlockState; CELLS]) -> Self {
        let mut palette = Vec::new();
        let mut cells = [0u8; CELLS];
        for (cell, state) in cells.iter_mut().zip(states) {
            let Some(index) = find_or_push(&mut palette, *state) else {
                return Self(Form::Direct(Arc::new(*states)));
            };
            *cell = index;
        }
        Self::from_cells(&palette, &cells)
    }

    /// The block in `cell`.
    #[inline]
    pub fn get(&self, cell: usize) -> BlockState {
        match &self.0 {
            Form::Uniform(state) => *state,
            Form::Nibbles(packed) => packed.palette[packed.index(cell)],
            Form::Bytes(packed) => packed.palette[usize::from(packed.cells[cell % CELLS])],
            Form::Direct(states) => states[cell % CELLS],
        }
    }

    /// Reads what [`Self::get`] will for `cell` and the one below, with no read waiting for another.
    #[inline]
    pub(crate) fn prefetch(&self, cell: usize) {
        if let Form::Nibbles(packed) = &self.0 {
            let [own, below] =
                [cell, cell.wrapping_sub(256)].map(|it| packed.cells[it % CELLS / 2]);
            std::hint::black_box((own | below, packed.palette[0].0 | packed.palette[7].0));
        }
    }

    /// Sets the block in `cell`, and returns the one that was there.
    pub fn set(&mut self, cell: usize, state: BlockState) -> BlockState {
        let (cell, old) = (cell % CELLS, self.get(cell));
        if old != state && !self.set_in_place(cell, state) {
            // Packing afresh also drops the palette entries that are no longer used.
            let mut states = std::array::from_fn(|cell| self.get(cell));
            states[cell] = state;
            *self = Self::from_states(&states);
        }
        old
    }

    /// False if the palette is full.
    fn set_in_place(&mut self, cell: usize, state: BlockState) -> bool {
        match &mut self.0 {
            Form::Uniform(old) => {
                let packed = Nibbles { palette: [*old; 16], used: 1, cells: [0; CELLS / 2] };
                self.0 = Form::Nibbles(Arc::new(packed));
                return self.set_in_place(cell, state);
            }
            Form::Nibbles(packed) => {
                let used = usize::from(packed.used);
                let found = packed.palette[..used].iter().position(|known| *known == state);
                let index = found.unwrap_or(used);
                if index == 16 {
                    return false;
                }
                let packed = Arc::make_mut(packed);
                packed.palette[index] = state;
                packed.used = packed.used.max(index as u8 + 1);
                let (byte, shift) = (&mut packed.cells[cell / 2], cell % 2 * 4);
                *byte = (*byte & !(15 << shift)) | ((index as u8) << shift);
            }
            Form::Bytes(packed) => {
                let packed = Arc::make_mut(packed);
                let Some(index) = find_or_push(&mut packed.palette, state) else { return false };
                packed.cells[cell] = index;
            }
            Form::Direct(states) => Arc::make_mut(states)[cell] = state,
        }
        true
    }

    /// Every block that is here, and perhaps some that were. It may have repeats.
    #[inline]
    pub fn palette(&self) -> &[BlockState] {
        match &self.0 {
            Form::Uniform(state) => std::slice::from_ref(state),
            Form::Nibbles(packed) => &packed.palette[..usize::from(packed.used)],
            Form::Bytes(packed) => &packed.palette,
            Form::Direct(states) => &states[..],
        }
    }

    /// If it has from 2 to 16 kinds of block, the indices into [`Self::palette`], two to a byte
    /// with the earlier in the low half.
    pub fn nibbles(&self) -> Option<&[u8; CELLS / 2]> {
        match &self.0 {
            Form::Nibbles(packed) if packed.used > 1 => Some(&packed.cells),
            _ => None,
        }
    }

    /// [`Self::nibbles`], a row to a word.
    fn rows(&self) -> Option<[u64; ROWS]> {
        let rows = self.nibbles()?.as_chunks().0;
        Some(std::array::from_fn(|row| u64::from_le_bytes(rows[row])))
    }

    /// At least the cells whose blocks are wanted, or `None` if there surely are none.
    pub(crate) fn find(&self, is_wanted: impl Fn(BlockState) -> bool) -> Option<QuadMask> {
        if !self.palette().iter().any(|state| is_wanted(*state)) {
            return None;
        }
        let Some(rows) = self.rows() else { return Some(QuadMask([u64::MAX; 16])) };
        let mut layers = [0; 16];
        for (index, _) in self.palette().iter().enumerate().filter(|(_, it)| is_wanted(**it)) {
            for (quads, rows) in layers.iter_mut().zip(rows.as_chunks::<16>().0) {
                *quads |= rows.iter().rfold(0, |bits, row| bits << 4 | quads_with(*row, index));
            }
        }
        Some(QuadMask(layers))
    }

    /// The memory that this holds beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        match &self.0 {
            Form::Uniform(_) => 0,
            Form::Nibbles(_) => size_of::<Nibbles>(),
            Form::Bytes(packed) => size_of::<Bytes>() + size_of_val(&packed.palette[..]),
            Form::Direct(states) => size_of_val(&**states),
        }
    }
}

/// A bit for each four cells of `row`, which is set if one of them is `index`.
#[inline]
fn quads_with(row: u64, index: usize) -> u64 {
    const LOW_BITS: u64 = 0x1111_1111_1111_1111;
    let other = row ^ (index as u64 * LOW_BITS);
    let other = other | other >> 2;
    let cells = !(other | other >> 1) & LOW_BITS;
    let pairs = cells | cells >> 4;
    let quads = (pairs | pairs >> 8) & 0x0001_0001_0001_0001;
    (quads | quads >> 15 | quads >> 30 | quads >> 45) & 15
}

/// `None` if `state` is new and a byte cannot index it.
fn find_or_push(palette: &mut Vec<BlockState>, state: BlockState) -> Option<u8> {
    let index = palette.iter().position(|known| *known == state).unwrap_or(palette.len());
    let index = u8::try_from(index).ok()?;
    if usize::from(index) == palette.len() {
        palette.push(state);
    }
    Some(index)
}
