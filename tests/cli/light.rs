//! `pregen --light`.

use std::io::Read;

use crate::folder::Folder;

/// The NBT of the chunk at `x`, 0.
fn chunk(folder: &Folder, dimension: &str, x: usize) -> Vec<u8> {
    let file = std::fs::read(folder.path(&format!("{dimension}/region/r.0.0.mca"))).unwrap();
    let sector = u32::from_be_bytes(file.as_chunks().0[x]) as usize >> 8;
    let mut nbt = Vec::new();
    flate2::read::ZlibDecoder::new(&file[sector * 4096 + 5..]).read_to_end(&mut nbt).unwrap();
    nbt
}

/// What follows each tag of this `kind` and `name`.
fn tags<'a>(nbt: &'a [u8], kind: u8, name: &str) -> Vec<&'a [u8]> {
    let header = [&[kind, 0, name.len() as u8], name.as_bytes()].concat();
    (0..nbt.len()).filter_map(|at| nbt[at..].strip_prefix(&header[..])).collect()
}

/// The sky light of each block in the slice at `x`, from the bottom up.
fn sky_light(nbt: &[u8], x: usize) -> Vec<u8> {
    let cell = |array: &[u8], row: usize| array[4 + row * 8 + x / 2] >> (x % 2 * 4) & 15;
    let arrays = tags(nbt, 7, "SkyLight").into_iter();
    arrays.flat_map(|array| (0..256).map(move |row| cell(array, row))).collect()
}

#[test]
fn light_and_heightmaps_are_stored_and_change_no_block() {
    let folder = Folder::new().with("s.toml", "seed = 1");
    let plain = folder.json("pregen s.toml --json --rect 0,0,511,15 --world plain");
    let lit = folder.json("pregen s.toml --json --rect 0,0,511,15 --world lit --light");
    let again = folder.json("pregen s.toml --json --rect 0,0,511,15 --world lit");
    assert_eq!([&lit["digest"], &again["digest"]], [&plain["digest"]; 2]);
    assert!(tags(&chunk(&folder, "plain", 0), 7, "SkyLight").is_empty());

    let first = chunk(&folder, "lit", 0);
    assert_eq!(tags(&first, 1, "isLightOn")[0][0], 1);
    let heights = tags(&first, 12, "WORLD_SURFACE")[0];
    assert_eq!(heights[..4], 37u32.to_be_bytes());
    // The column at 8, 0 is the second of the seven in the second long.
    let height = u64::from_be_bytes(heights[4..].as_chunks().0[1]) >> 9 & 511;
    assert_eq!(
        folder.json("inspect lit --json --column 8,0")["columns"][0]["y"],
        height as i64 - 65
    );

    // Where light is on both sides of a border between batches, it changes by one at most.
    let mut shaded = 0;
    for x in (4..32).step_by(4) {
        let [west, east] =
            [(x - 1, 15), (x, 0)].map(|(at, x)| sky_light(&chunk(&folder, "lit", at), x));
        assert_eq!((west.len(), west[0], west[384 * 16 - 1]), (384 * 16, 0, 15));
        for (west, east) in west.into_iter().zip(east).filter(|pair| pair.0.min(pair.1) > 0) {
            assert!(west.abs_diff(east) <= 1, "{west} beside {east} at chunk {x}");
            shaded += u32::from(west != east);
        }
    }
    assert!(shaded > 20, "{shaded}");
}

#[test]
fn the_nether_has_block_light_only() {
    let folder = Folder::new().with("s.toml", "seed = 1");
    folder.json("pregen s.toml --json --rect 0,0,63,15 --world w --light --dimension nether");
    let nbt: Vec<_> = (0..4).flat_map(|x| chunk(&folder, "w/DIM-1", x)).collect();
    assert!(tags(&nbt, 7, "SkyLight").is_empty());
    assert!(tags(&nbt, 7, "BlockLight").iter().any(|array| array[4..2052].contains(&0xff)));
}
