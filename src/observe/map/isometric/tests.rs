//! Pictures of one made-up chunk, read back from their PNGs.

use std::io::{self, Cursor};

use super::canvas::BACKGROUND;
use super::*;
use crate::observe::colours::Rgb;
use crate::{BlockState, Dimension};

const REQUEST: MapRequest = MapRequest { centre: [0, 0], radius: 0, threads: 2 };

fn height() -> HeightRange {
    Dimension::OVERWORLD.height()
}

/// A block, and two corners of the box that it fills.
type Fill<'a> = (&'a str, [i32; 3], [i32; 3]);

fn picture(fills: &[Fill<'_>]) -> (Picture, Vec<Rgb>) {
    let mut chunk = Chunk::empty(ChunkPos::new(0, 0), height());
    for (name, [x0, y0, z0], [x1, y1, z1]) in fills {
        let state = BlockState::vanilla(name).unwrap();
        for (x, z) in (*x0..=*x1).flat_map(|x| (*z0..=*z1).map(move |z| (x, z))) {
            (*y0..=*y1).for_each(|y| _ = chunk.set_block(chunk.pos().block(x, y, z), state));
        }
    }
    let mut png = Vec::new();
    let source = |_| Ok::<_, String>(Some(chunk.clone()));
    let drawn = draw(REQUEST, height(), &Registry::default(), source, |_, _| {}, &mut png).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    assert_eq!((info.width as usize, info.height as usize), (drawn.width, drawn.height));
    (drawn, bytes.as_chunks().0.to_vec())
}

fn count(fills: &[Fill<'_>], is_wanted: impl Fn(Rgb) -> bool) -> usize {
    picture(fills).1.into_iter().filter(|pixel| is_wanted(*pixel)).count()
}

fn one(name: &str) -> Fill<'_> {
    (name, [8, 70, 8], [8, 70, 8])
}

fn layers(name: &str, low: i32, high: i32) -> Fill<'_> {
    (name, [0, low, 0], [15, high, 15])
}

#[test]
fn a_cube_has_three_shades_and_the_picture_is_cropped_to_it() {
    let (drawn, pixels) = picture(&[one("white_concrete")]);
    assert_eq!(drawn, Picture { width: 56, height: 56, block_width: 24 });
    let [top, south, east] = [(28, 22), (22, 31), (34, 31)].map(|(x, y)| pixels[y * 56 + x][0]);
    assert!(top > south + 20 && south > east + 20, "{top} {south} {east}");
    assert_eq!(count(&[], |pixel| pixel != BACKGROUND), 0);
}

#[test]
fn thin_things_cover_less_than_a_cube() {
    let area = |name| count(&[one(name)], |pixel| pixel != BACKGROUND);
    let thin =
        "oak_slab oak_stairs oak_fence iron_bars glass_pane rail poppy vine[north=true] torch";
    for name in thin.split(' ') {
        assert!((1..area("stone")).contains(&area(name)), "{name}");
    }
}

#[test]
fn what_is_in_glass_or_shallow_water_shows() {
    let is_red = |[red, green, _]: Rgb| red > green.saturating_add(10);
    let around = |name| [(name, [7, 70, 7], [9, 71, 9]), one("redstone_block")];
    assert_eq!(count(&around("glass"), is_red), count(&[one("redstone_block")], is_red));
    assert_ne!(picture(&around("water")), picture(&[around("water")[0], one("gold_block")]));
    assert_eq!(count(&around("stone"), is_red), 0);
}

#[test]
fn a_tower_casts_a_shadow_and_a_lamp_is_bright_in_it() {
    let ground = layers("snow_block", 69, 69);
    let tower = ("snow_block", [2, 70, 6], [3, 90, 10]);
    let is_shaded_top = |[red, _, blue]: Rgb| (150..165).contains(&red) && blue > red + 30;
    assert!(count(&[ground, tower], is_shaded_top) > count(&[ground], is_shaded_top) + 3000);
    let is_bright = |[red, _, blue]: Rgb| red > 250 && blue < 160;
    assert!(count(&[ground, tower, one("glowstone")], is_bright) > 400);
}

#[test]
fn solid_ground_is_cut_off_but_an_island_is_whole() {
    let height = |low| picture(&[layers("stone", low, 70)]).0.height;
    assert_eq!(height(-64), height(46));
    assert_eq!(height(-63), height(46) + 109 * 12);
}

#[test]
fn a_roof_is_lifted_and_its_pillars_are_cut() {
    let floor = layers("stone", -64, 40);
    let hut = ("bricks", [9, 41, 9], [12, 80, 12]);
    let pillar = |top| ("stone", [2, 41, 2], [4, top, 4]);
    let roof = layers("stone", 95, 126);
    let lid = layers("bedrock", 127, 127);
    assert!(picture(&[floor, hut, pillar(94), roof, lid]) == picture(&[floor, hut, pillar(50)]));
}

#[test]
fn blocks_at_the_limits_of_the_world_fit() {
    let (drawn, _) = picture(&[layers("bricks", -64, 319)]);
    assert_eq!((drawn.width, drawn.height), (16 * 24 + 32, 400 * 12 + 32));
}

#[test]
fn no_radius_makes_a_huge_picture() {
    for side in (0..=MAX_RADIUS as usize).map(|radius| 32 * radius + 16) {
        let (block_width, shrink) = scale(side);
        assert!((1..=MAX_WIDTH).contains(&(side * block_width / shrink)), "{side}");
    }
    let request = MapRequest { radius: 65, ..REQUEST };
    let source = |_| Ok::<_, String>(None);
    let refused = draw(request, height(), &Registry::default(), source, |_, _| {}, io::sink());
    assert!(refused.unwrap_err().to_string().contains("limit of 64"));
}
