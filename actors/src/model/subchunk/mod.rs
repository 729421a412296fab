//! A 16x16x16 cube of blocks, in one of five forms.

mod runs;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Arc;

use self::runs::Runs;
use super::{BlockState, Registry, hash};

const CELLS: usize = 4096;

/// 4,096 blocks in YZX order. Clones share their blocks until one of them changes.
#[derive(Clone, Debug)]
pub struct Subchunk(Form);

#[derive(Clone, Debug)]
enum Form {
    Uniform(BlockState),
    Nibbles(Arc<Nibbles>),
    Runs(Arc<Runs>),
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
        for (four, eight) in packed.cells.as_chunks_mut().0.iter_mut().zip(cells.as_chunks().0) {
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
            Form::Runs(packed) => packed.palette[packed.index(cell)],
            Form::Bytes(packed) => packed.palette[usize::from(packed.cells[cell % CELLS])],
            Form::Direct(states) => states[cell % CELLS],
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
            Form::Runs(packed) => {
                self.0 = Form::Nibbles(Arc::new(packed.unpack()));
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
            Form::Runs(packed) => &packed.palette[..usize::from(packed.used)],
            Form::Bytes(packed) => &packed.palette,
            Form::Direct(states) => &states[..],
        }
    }

    /// If it has from 2 to 16 kinds of block, the indices into [`Self::palette`], two to a byte
    /// with the earlier in the low half.
    pub fn nibbles(&self) -> Option<Cow<'_, [u8; CELLS / 2]>> {
        match &self.0 {
            Form::Nibbles(packed) if packed.used > 1 => Some(Cow::Borrowed(&packed.cells)),
            Form::Runs(packed) if packed.used > 1 => Some(Cow::Owned(packed.unpack().cells)),
            _ => None,
        }
    }

    /// Makes it smaller and a little slower to read, until a block of it changes.
    pub(crate) fn compact(&mut self) {
        if let Form::Nibbles(packed) = &self.0
            && let Some(runs) = Runs::pack(packed)
        {
            self.0 = Form::Runs(Arc::new(runs));
        }
    }

    /// At least the cells whose blocks are wanted, or `None` if there surely are none.
    pub(crate) fn find(&self, is_wanted: impl Fn(BlockState) -> bool) -> Option<QuadMask> {
        if !self.palette().iter().any(|state| is_wanted(*state)) {
            return None;
        }
        let Some(nibbles) = self.nibbles() else { return Some(QuadMask([u64::MAX; 16])) };
        let wanted =
            self.palette().iter().rfold(0_u32, |bits, it| bits << 1 | u32::from(is_wanted(*it)));
        let has = |byte: u8| wanted >> (byte & 15) | wanted >> (byte >> 4);
        let layers = nibbles.as_chunks::<128>().0;
        Some(QuadMask(std::array::from_fn(|layer| {
            let quads = layers[layer].as_chunks().0.iter();
            quads
                .rfold(0, |bits, [west, east]| bits << 1 | u64::from((has(*west) | has(*east)) & 1))
        })))
    }

    /// The memory that this holds beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        match &self.0 {
            Form::Uniform(_) => 0,
            Form::Nibbles(_) => size_of::<Nibbles>(),
            Form::Runs(packed) => packed.heap_bytes(),
            Form::Bytes(packed) => size_of::<Bytes>() + size_of_val(&packed.palette[..]),
            Form::Direct(states) => size_of_val(&**states),
        }
    }

    /// The sum over cells of a weight for the cell times a hash of its block, so that neither
    /// the form nor the palette's order shows in it.
    pub(crate) fn hash(&self, registry: &Registry) -> u64 {
        let term =
            |sum: u64, (weight, hash): (&u64, u64)| sum.wrapping_add(weight.wrapping_mul(hash));
        let mut hashes = [0; 256];
        for (hash, state) in hashes.iter_mut().zip(self.palette()) {
            *hash = registry.hash(*state);
        }
        match &self.0 {
            Form::Uniform(_) => hashes[0].wrapping_mul(TOTAL_WEIGHT),
            Form::Nibbles(packed) => {
                let pairs = WEIGHTS.as_chunks::<2>().0.iter().zip(packed.cells);
                pairs.fold(0, |sum, ([even, odd], byte)| {
                    let sum = term(sum, (even, hashes[usize::from(byte & 15)]));
                    term(sum, (odd, hashes[usize::from(byte >> 4)]))
                })
            }
            Form::Runs(packed) => packed.hash(&hashes),
            Form::Bytes(packed) => {
                let cells = packed.cells.iter().map(|index| hashes[usize::from(*index)]);
                WEIGHTS.iter().zip(cells).fold(0, term)
            }
            Form::Direct(states) => {
                WEIGHTS.iter().zip(states.iter().map(|state| registry.hash(*state))).fold(0, term)
            }
        }
    }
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

/// Odd, so that changing any one block always changes the sum.
static WEIGHTS: [u64; CELLS] = {
    let mut weights = [0; CELLS];
    let mut cell = 0;
    while cell < CELLS {
        weights[cell] = hash::combine(0, cell as u64) | 1;
        cell += 1;
    }
    weights
};

static TOTAL_WEIGHT: u64 = {
    let (mut total, mut cell) = (0u64, 0);
    while cell < CELLS {
        total = total.wrapping_add(WEIGHTS[cell]);
        cell += 1;
    }
    total
};
