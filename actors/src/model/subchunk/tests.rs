use super::*;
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

#[test]
fn a_compact_subchunk_reads_hashes_and_changes_as_it_did() {
    let (registry, mut random) = (Registry::default(), Random::new(1));
    for specks in [1, 40, 300] {
        let mut plain = Subchunk::uniform(BlockState(1));
        for _ in 0..specks {
            plain.set(random.below(4096) as usize, BlockState(2 + random.below(15)));
        }
        let mut compact = plain.clone();
        compact.compact();
        assert!(compact.heap_bytes() < plain.heap_bytes() * 2 / 3);
        assert!((0..CELLS).all(|cell| compact.get(cell) == plain.get(cell)));
        assert_eq!(
            (compact.hash(&registry), compact.nibbles()),
            (plain.hash(&registry), plain.nibbles())
        );
        let found = compact.find(|state| state != BlockState(1)).unwrap();
        let has_speck = |cell: usize| (0..4).any(|x| plain.get(cell & !3 | x) != BlockState(1));
        assert!((0..CELLS).all(|cell| found.contains(cell) == has_speck(cell)));
        [&mut plain, &mut compact].into_iter().for_each(|it| _ = it.set(77, BlockState(99)));
        assert_eq!(compact.hash(&registry), plain.hash(&registry));
    }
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
