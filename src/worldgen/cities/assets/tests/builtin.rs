//! What the generator's way of stamping asks of the built-in set.

use std::path::Path;
use std::sync::Arc;

use super::load;
use crate::Registry;
use crate::worldgen::cities::assets::{
    AIR, Building, Design, KEEP, Part, Style, Symbol, Weighted, builtin, read_folder,
};

fn style() -> Arc<Style> {
    load(&[]).unwrap().styles["default"].clone()
}

fn all<T>(weighted: &Weighted<T>) -> impl Iterator<Item = &T> {
    weighted.0.iter().map(|(_, thing)| thing)
}

fn designs(style: &Style) -> impl Iterator<Item = &Arc<Design>> {
    all(&style.buildings).chain(all(&style.multi_buildings))
}

fn storeys(it: &Building) -> impl Iterator<Item = &Arc<Part>> {
    all(&it.cellars).chain(all(&it.grounds)).chain(all(&it.uppers))
}

fn symbol_of(style: &Style, block: &str) -> Symbol {
    let registry = Registry::default();
    let mut materials = style.palettes.0[0].1.materials.iter().flatten();
    let first = materials.position(|it| *registry.name(it.0[0].1.states[0]) == *block).unwrap();
    // Only a space and `.` have no material.
    first as Symbol + 2
}

/// Cargo notices a change to a file that is compiled in, but not a new file.
#[test]
fn every_file_is_compiled_in() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/worldgen/cities/assets/builtin");
    assert_eq!(read_folder(&dir).unwrap().len(), builtin().count(), "touch files.rs");
}

#[test]
fn every_doorway_has_a_wall_and_room_behind_it() {
    for design in designs(&style()) {
        let grid = &design.grid;
        for (index, piece) in (0..).zip(&grid.pieces) {
            let (x, z) = (index % grid.width, index / grid.width);
            let is_outer = [z == 0, x == grid.width - 1, z == grid.depth - 1, x == 0];
            for (side, along) in (0..4).filter(|it| is_outer[*it]).flat_map(|it| [(it, 7), (it, 8)])
            {
                let cell = |inward: usize| {
                    let depth = piece.setback as usize + inward;
                    let (x, z) =
                        [(along, depth), (15 - depth, along), (along, 15 - depth), (depth, along)]
                            [side];
                    z * 16 + x
                };
                for layer in all(&piece.grounds).flat_map(|part| &part.layers[1..3]) {
                    assert_ne!(layer[cell(0)], KEEP, "{}", piece.name);
                    assert_eq!([1, 2, 3].map(|it| layer[cell(it)]), [AIR; 3], "{}", piece.name);
                }
            }
        }
    }
}

#[test]
fn every_park_is_open_in_the_middle_of_each_side() {
    let style = style();
    let flowers = symbol_of(&style, "minecraft:short_grass");
    for park in all(&style.parks) {
        for cell in [7, 8, 7 * 16, 8 * 16, 7 * 16 + 15, 8 * 16 + 15, 15 * 16 + 7, 15 * 16 + 8] {
            assert!(
                park.layers
                    .iter()
                    .skip(1)
                    .take(2)
                    .all(|layer| layer[cell] <= AIR || layer[cell] == flowers)
            );
        }
    }
}

#[test]
fn a_ladder_runs_through_every_storey() {
    let style = style();
    let ladder = symbol_of(&style, "minecraft:ladder");
    for design in designs(&style) {
        let has_shaft = |piece: &Arc<Building>| {
            let layers = || storeys(piece).flat_map(|part| &part.layers);
            (0..256).any(|cell| layers().all(|layer| layer[cell] == ladder))
        };
        assert!(design.grid.pieces.iter().any(has_shaft), "{}", design.name);
    }
}

#[test]
fn water_is_enclosed() {
    let style = style();
    let water = symbol_of(&style, "minecraft:water");
    let pieces = designs(&style).flat_map(|design| &design.grid.pieces);
    let parts = pieces
        .flat_map(|piece| storeys(piece).chain(all(&piece.tops)))
        .chain(all(&style.scattered).flat_map(|it| &it.grid.pieces))
        .chain(all(&style.parks));
    let mut count = 0;
    for part in parts {
        for (y, layer) in part.layers.iter().enumerate() {
            for cell in (0..256).filter(|cell| layer[*cell] == water) {
                let (x, z) = (cell % 16, cell / 16);
                let sides =
                    [(x.max(1) - 1, z), (x.min(14) + 1, z), (x, z.max(1) - 1), (x, z.min(14) + 1)];
                assert!(sides.iter().all(|(x, z)| layer[z * 16 + x] > AIR), "{x}, {y}, {z}");
                assert!(y > 0 && part.layers[y - 1][cell] > AIR, "{x}, {y}, {z}");
                count += 1;
            }
        }
    }
    assert!(count > 0);
}

#[test]
fn pieces_choose_their_parts_alike() {
    let weights = |list: &Weighted<Arc<Part>>| Vec::from_iter(list.0.iter().map(|it| it.0));
    let lists = |it: &Building| [&it.cellars, &it.grounds, &it.uppers, &it.tops].map(weights);
    for design in all(&style().multi_buildings) {
        let pieces = &design.grid.pieces;
        assert!(pieces.iter().all(|piece| lists(piece) == lists(&pieces[0])), "{}", design.name);
    }
}
