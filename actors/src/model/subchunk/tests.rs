use super::*;
use crate::model::Registry;
use crate::model::hash::Random;

#[test]
fn every_form_agrees_with_a_plain_array() {
    let registry = Registry::default();
    for kinds in [1, 2, 16, 17, 256, 257, 3000] {
        let mut random = Random::new(kinds.into());
        let mut subchunk = Subchunk::uniform(BlockState::AIR);
        let mut plain = [BlockState::AIR; CELLS];
        for _ in 0..6000 {
            let (cell, state) = (random.below(4096) as usize, BlockState(random.below(kinds)));
            assert_eq!(subchunk.set(cell, state), std::mem::replace(&mut plain[cell], state));
        }
        assert!((0..CELLS).all(|cell| subchunk.get(cell) == plain[cell]));
        let direct = Subchunk(Form::Direct(Arc::new(plain)));
        assert_eq!(subchunk.hash(&registry), direct.hash(&registry), "{kinds} kinds");
    }
}

#[test]
fn packing_keeps_every_cell_in_the_smallest_form() {
    let palette: Vec<_> = (0..200).map(|index| BlockState(index + 1)).collect();
    for kinds in [2, 16, 17, 256] {
        let mut random = Random::new(kinds.into());
        let cells = std::array::from_fn(|_| (random.below(kinds) * 255 / (kinds - 1)) as u8);
        let subchunk = Subchunk::from_cells(&palette, &cells);
        let expected = |cell: usize| palette.get(usize::from(cells[cell])).copied();
        assert!((0..CELLS).all(|cell| subchunk.get(cell) == expected(cell).unwrap_or_default()));
        assert_eq!(matches!(subchunk.0, Form::Nibbles(_)), kinds <= 16);
    }
}

/// Stone with specks of so many `kinds`.
fn speckled(specks: u32, kinds: u32) -> Subchunk {
    let (mut subchunk, mut random) = (Subchunk::uniform(BlockState(1)), Random::new(specks.into()));
    for _ in 0..specks {
        subchunk.set(random.below(4096) as usize, BlockState(2 + random.below(kinds)));
    }
    subchunk
}

fn packed(subchunks: &[Subchunk]) -> SubchunkStack {
    let mut stack = SubchunkStack::of_air(subchunks.len() + 2);
    for (index, subchunk) in subchunks.iter().enumerate() {
        *stack.get_mut(index).unwrap() = subchunk.clone();
    }
    stack.pack();
    stack
}

#[test]
fn packed_subchunks_read_and_hash_as_they_did_in_any_order() {
    let registry = Registry::default();
    let forms = [(0, 1), (1, 1), (40, 15), (9000, 15), (300, 100), (9000, 3000), (300, 3)];
    let plain = forms.map(|(specks, kinds)| speckled(specks, kinds));
    for first in 0..plain.len() {
        let stack = packed(&plain);
        for index in (first..plain.len()).chain(0..first) {
            let (read, plain) = (stack.get(index).unwrap(), &plain[index]);
            assert!((0..CELLS).all(|cell| read.get(cell) == plain.get(cell)), "{:?}", forms[index]);
            assert_eq!(read.hash(&registry), plain.hash(&registry));
            assert_eq!(read.nibbles(), plain.nibbles());
        }
        assert!(stack.get(plain.len() + 2).is_none());
    }
}

#[test]
fn wanted_blocks_are_found_below_a_surface_that_is_unpacked_already() {
    let plain = [speckled(40, 15), speckled(1, 1), speckled(0, 1), speckled(2, 1)];
    let (stack, is_wanted) = (packed(&plain), |state: BlockState| state.0 > 9);
    stack.get(3).unwrap();
    let found = stack.with_any(is_wanted).filter_map(|(at, it)| Some((at, it.find(is_wanted)?)));
    let [(0, found)] = found.collect::<Vec<_>>()[..] else { panic!("only the lowest has any") };
    let has_any = |cell: usize| (0..4).any(|x| is_wanted(plain[0].get(cell & !3 | x)));
    assert!((0..CELLS).all(|cell| found.contains(cell) == has_any(cell)));
}

#[test]
fn a_change_of_a_packed_stack_outlasts_clones_and_packing() {
    let plain = [speckled(40, 15), speckled(300, 3)];
    let mut stack = packed(&plain);
    assert!(stack.heap_bytes() < plain[0].heap_bytes() / 2);
    let before = stack.clone();
    stack.get_mut(1).unwrap().set(77, BlockState(99));
    let mut after = stack.clone();
    after.pack();
    let read = |stack: &SubchunkStack| stack.get(1).unwrap().get(77);
    assert_eq!([read(&before), read(&after)], [plain[1].get(77), BlockState(99)]);
    assert_eq!(after.get(0).unwrap().nibbles(), plain[0].nibbles());
}

#[test]
fn a_uniform_subchunk_costs_next_to_nothing() {
    let subchunk = Subchunk::from_cells(&[BlockState::AIR, BlockState(1)], &[1; CELLS]);
    assert_eq!((subchunk.heap_bytes(), subchunk.get(77)), (0, BlockState(1)));
    assert_eq!(size_of::<Subchunk>(), 16);
}

#[test]
fn a_clone_does_not_see_later_changes() {
    let mut subchunk = Subchunk::uniform(BlockState::AIR);
    subchunk.set(5, BlockState(1));
    let snapshot = subchunk.clone();
    subchunk.set(5, BlockState(2));
    assert_eq!(snapshot.get(5), BlockState(1));
}
