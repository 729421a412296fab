//! Maps of small made-up worlds, read back from their PNGs.

use std::io::Cursor;
use std::sync::atomic::{AtomicU64, Ordering};

use chunkloom_actors::model::{BlockState, Dimension};

use super::*;
use crate::observe::colours::Rgb;

const REQUEST: MapRequest = MapRequest { centre: [-1, 20], radius: 1, threads: 2 };

/// A chunk whose columns all hold the blocks that `column` gives for their world `x`.
fn chunk(
    pos: ChunkPos,
    dimension: &Dimension,
    column: impl Fn(i32) -> Vec<(i32, &'static str)>,
) -> Chunk {
    let mut chunk = Chunk::empty(pos, dimension.height());
    for x in 0..16 {
        for (y, name) in column(pos.block(x, 0, 0).x) {
            let state = BlockState::vanilla(name).unwrap();
            (0..16).for_each(|z| _ = chunk.set_block(pos.block(x, y, z), state));
        }
    }
    chunk
}

fn rows(request: MapRequest, source: impl Fn(ChunkPos) -> Option<Chunk> + Sync) -> Vec<Vec<Rgb>> {
    let mut png = Vec::new();
    let source = |pos| Ok::<_, String>(source(pos));
    let summary = draw(request, &Registry::default(), source, |_, _| {}, &mut png).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    assert_eq!((info.width, info.height), (summary.side, summary.side));
    bytes.as_chunks().0.chunks(summary.side as usize).map(<[_]>::to_vec).collect()
}

/// The middle row of a world that varies only from west to east. It starts at x=-32.
fn profile(
    dimension: &Dimension,
    column: impl Fn(i32) -> Vec<(i32, &'static str)> + Sync,
) -> Vec<Rgb> {
    rows(REQUEST, |pos| Some(chunk(pos, dimension, &column))).swap_remove(24)
}

#[test]
fn north_is_up_and_what_is_absent_is_void() {
    let gold = |pos| chunk(pos, &Dimension::OVERWORLD, |_| vec![(5, "gold_block")]);
    for threads in [0, 1, 2, 1000] {
        let north_east = |pos| (pos == ChunkPos::new(0, 0)).then(|| gold(pos));
        for (z, row) in rows(MapRequest { threads, ..REQUEST }, north_east).iter().enumerate() {
            for (x, colour) in row.iter().enumerate() {
                assert_eq!(*colour == Pixel::VOID.colour, x < 32 || z >= 16, "{x},{z}");
            }
        }
    }
}

#[test]
fn slopes_that_face_the_sun_are_lighter() {
    let row = profile(&Dimension::OVERWORLD, |x| vec![((12 - (x + 8).abs()).max(0), "stone")]);
    assert!(row[20][0] > row[4][0] + 10 && row[4][0] > row[32][0] + 10, "{row:?}");
}

#[test]
fn deep_water_is_darker() {
    let sea = |bed: i32| (bed + 1..=62).map(|y| (y, "water")).chain([(bed, "sand")]).collect();
    let row = profile(&Dimension::OVERWORLD, |x| sea(if x < -8 { 60 } else { 30 }));
    assert!(row[4][1] > row[44][1] + 40 && row[44][2] > row[44][0], "{row:?}");
}

#[test]
fn any_dimension_is_drawn_under_its_roof() {
    let roofed = |_| vec![(127, "bedrock"), (126, "netherrack"), (31, "lava")];
    for dimension in [Dimension::NETHER, Dimension::OVERWORLD] {
        assert_eq!(profile(&dimension, roofed), profile(&dimension, |_| vec![(31, "lava")]));
    }
}

#[test]
fn no_radius_makes_a_huge_picture_or_reads_every_chunk() {
    for radius in 0..=MAX_RADIUS {
        let extent = MapExtent::new::<String>(MapRequest { radius, ..REQUEST }).unwrap();
        let blocks = extent.side() as u32 * extent.blocks_per_pixel();
        assert!(extent.side() <= 4112 && extent.tiles <= 1025, "{radius}");
        assert!(
            blocks.abs_diff((2 * radius + 1) * 16) <= 2 * extent.blocks_per_pixel(),
            "{radius}"
        );
    }
}

#[test]
fn a_scaled_down_map_averages_its_columns() {
    let stripes = |x: i32| vec![(5, if x % 2 == 0 { "white_wool" } else { "black_wool" })];
    let stripes = chunk(ChunkPos::new(0, 0), &Dimension::END, stripes);
    let registry = Registry::default();
    let grey = Renderer::new(&registry).square(&stripes, 3, 3, 2).colour[0];
    assert!((110..145).contains(&grey), "{grey}");
}

#[test]
fn progress_counts_chunks_and_none_is_asked_for_past_the_edge_of_the_world() {
    let asked = AtomicU64::new(0);
    let mut heard = Vec::new();
    let source = |_| {
        asked.fetch_add(1, Ordering::Relaxed);
        Ok::<Option<Chunk>, String>(None)
    };
    let request = MapRequest { centre: [MAX_COORDINATE, 0], ..REQUEST };
    draw(
        request,
        &Registry::default(),
        source,
        |done, total| heard.push((done, total)),
        io::sink(),
    )
    .unwrap();
    assert_eq!((asked.into_inner(), heard), (6, vec![(3, 9), (6, 9), (9, 9)]));
}

#[test]
fn failures_say_what_went_wrong() {
    let failure = |request,
                   source: fn(ChunkPos) -> Result<Option<Chunk>, &'static str>,
                   room: usize| {
        let result = draw(request, &Registry::default(), source, |_, _| {}, &mut vec![0; room][..]);
        result.unwrap_err().to_string()
    };
    let wide = MapRequest { radius: 20, ..REQUEST };
    assert!(
        failure(MapRequest { radius: 4097, ..wide }, |_| Ok(None), 0).contains("limit of 4096")
    );
    assert!(
        failure(MapRequest { centre: [0, i32::MIN], ..wide }, |_| Ok(None), 0).contains("30000000")
    );
    assert_eq!(failure(wide, |_| Err("damaged"), 999), "cannot get chunk -21,-19: damaged");
    assert!(failure(wide, |_| panic!("on purpose"), 999).contains("panicked"));
    assert!(failure(wide, |_| Ok(None), 99).starts_with("cannot write the map"));
}
