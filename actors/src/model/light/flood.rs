//! Spreads light until it settles, a row of sixteen blocks at a time.

use std::collections::VecDeque;

use super::opacities::Opacities;
use super::pages::{EMPTY, FULL, Pages, Row, beside, each};
use super::properties::MAX;

/// A slot, and a row in its page.
type SlotRow = (usize, usize);

pub(super) struct Flood<'a, 'b> {
    opacities: &'b mut Opacities<'a>,
    light: &'b mut Pages,
    /// The rows that have brightened and not yet told their neighbours.
    queue: VecDeque<u32>,
    queued: Vec<u64>,
}

impl<'a, 'b> Flood<'a, 'b> {
    pub(super) fn new(opacities: &'b mut Opacities<'a>, light: &'b mut Pages) -> Self {
        let queued = vec![0; opacities.slots() * 4];
        Self { opacities, light, queue: VecDeque::new(), queued }
    }

    pub(super) fn sky(mut self) {
        let chunks = self.opacities.chunks.len();
        let layers = self.opacities.layers;
        (0..chunks).for_each(|chunk| self.fall(self.opacities.slot(chunk, 0)));
        let (east, south) = (self.opacities.east, self.opacities.south);
        let reached = self.light.numbers.clone();
        for layer in (0..layers).rev() {
            for chunk in 0..chunks {
                let slot = self.opacities.slot(chunk, layer);
                let around = [slot, slot - east, slot + east, slot - south, slot + south];
                if reached[slot] != FULL
                    && around.iter().any(|slot| reached[*slot] != EMPTY)
                    && self.opacities.number(slot) != FULL
                {
                    self.gather(slot);
                }
            }
        }
        self.settle();
    }

    /// Lights from the blocks of each chunk from its layer in `lowest` up.
    pub(super) fn blocks(mut self, lowest: impl Fn(usize) -> usize) {
        let mut glowing = Vec::new();
        for chunk in 0..self.opacities.chunks.len() {
            for layer in lowest(chunk)..self.opacities.layers {
                let slot = self.opacities.slot(chunk, layer);
                let subchunk = self.opacities.subchunk(slot);
                let properties = &mut self.opacities.properties;
                self.light.unpack(slot, subchunk, |state| properties.of(state).emission);
                glowing.extend((self.light.numbers[slot] != EMPTY).then_some(slot));
            }
        }
        for place in glowing.into_iter().flat_map(|slot| (0..256).map(move |row| (slot, row))) {
            let own = self.row(place);
            if own != [0; 16] {
                self.offer(place, beside(own));
                self.enqueue(place);
            }
        }
        self.settle();
    }

    /// Sends sky light straight down the chunk whose lowest slot this is.
    fn fall(&mut self, lowest: usize) {
        let mut slot = lowest + self.opacities.layers;
        self.light.numbers[slot] = FULL;
        while slot > lowest && self.opacities.number(slot - 1) == EMPTY {
            slot -= 1;
            self.light.numbers[slot] = FULL;
        }
        let mut falling = [[MAX; 16]; 16];
        for slot in (lowest..slot).rev() {
            let opacities = self.opacities.page(slot);
            let light = self.light.page_mut(slot);
            for y in (0..16).rev() {
                for (z, row) in falling.iter_mut().enumerate() {
                    // Only full daylight falls through clear blocks undimmed.
                    *row = each(*row, opacities[y * 16 + z], |light, opacities| {
                        light.saturating_sub((opacities & MAX).max(u8::from(light != MAX)))
                    });
                    light[y * 16 + z] = *row;
                }
                if falling == [[0; 16]; 16] {
                    return;
                }
            }
        }
    }

    /// Has each shaded row of `slot` take light from the sides and from below.
    fn gather(&mut self, slot: usize) {
        for row in (0..256).rev() {
            let place = (slot, row);
            let own = self.row((slot, row));
            if each([MAX; 16], self.costs(place), u8::saturating_sub)
                .iter()
                .zip(own)
                .fold(true, |is_bright, (most, own)| is_bright & (own >= *most))
            {
                continue;
            }
            let mut best = beside(own);
            for other in self.neighbours(place) {
                best = each(best, self.row(other), u8::max);
            }
            let mut ends = [0; 16];
            ends[0] = self.row((slot - self.opacities.east, row))[15];
            ends[15] = self.row((slot + self.opacities.east, row))[0];
            self.offer(place, each(best, ends, u8::max));
        }
    }

    fn settle(&mut self) {
        while let Some(next) = self.queue.pop_front() {
            let next = next as usize;
            let east = self.opacities.east;
            self.queued[next / 64] &= !(1 << (next % 64));
            let place @ (slot, row) = (next / 256, next % 256);
            let own = self.row(place);
            for other in self.neighbours(place) {
                self.offer(other, own);
            }
            for (other, from, to) in [(slot - east, 0, 15), (slot + east, 15, 0)] {
                if own[from] > self.light.page(other)[row][to] + 1 {
                    let mut end = [0; 16];
                    end[to] = own[from];
                    self.offer((other, row), end);
                }
            }
        }
    }

    /// Lets `incoming`, the light next to each block of a row, into it and along it.
    #[inline(always)]
    fn offer(&mut self, place: SlotRow, incoming: Row) {
        let (costs, mut own) = (self.costs(place), self.row(place));
        let admit = |own, incoming| each(own, each(incoming, costs, u8::saturating_sub), u8::max);
        let mut next = admit(own, incoming);
        if next == own {
            return;
        }
        while next != own {
            own = next;
            next = admit(own, beside(own));
        }
        self.light.page_mut(place.0)[place.1] = own;
        self.enqueue(place);
    }

    #[inline(always)]
    fn enqueue(&mut self, (slot, row): SlotRow) {
        let index = slot * 256 + row;
        let word = &mut self.queued[index / 64];
        let bit = 1 << (index % 64);
        if *word & bit == 0 {
            *word |= bit;
            self.queue.push_back(index as u32);
        }
    }

    #[inline(always)]
    fn row(&self, (slot, row): SlotRow) -> Row {
        self.light.page(slot)[row % 256]
    }

    /// What light loses by entering each block.
    #[inline(always)]
    fn costs(&mut self, (slot, row): SlotRow) -> Row {
        each(self.opacities.page(slot)[row % 256], [1; 16], |opacities, least| {
            (opacities & MAX).max(least)
        })
    }

    /// The rows below, above, to the north and to the south.
    #[inline(always)]
    fn neighbours(&self, (slot, row): SlotRow) -> [SlotRow; 4] {
        let south = self.opacities.south;
        [
            if row < 16 { (slot - 1, row + 240) } else { (slot, row - 16) },
            if row >= 240 { (slot + 1, row - 240) } else { (slot, row + 16) },
            if row % 16 == 0 { (slot - south, row + 15) } else { (slot, row - 1) },
            if row % 16 == 15 { (slot + south, row - 15) } else { (slot, row + 1) },
        ]
    }
}
