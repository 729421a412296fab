//! Each fault is named, with its file.

use proptest::prelude::*;

use super::{assert_says, load, part};
use crate::worldgen::cities::assets::builtin;

/// Each case is the text of the file at `path`, and a phrase of its error.
#[track_caller]
fn assert_each_refused(path: &str, cases: &[(&str, &str)]) {
    for (text, phrase) in cases {
        assert_says(load(&[(path, text)]).err(), &[&format!("┌─ {path}.toml:"), phrase]);
    }
}

#[test]
fn bad_furniture_and_interiors_are_refused() {
    let furniture = [
        ("rows = ''", "empty, or too large"),
        ("rows = '#########'", "empty, or too large"),
        ("rows = '#|#|#|#|#|#'", "empty, or too large"),
        ("rows = \"##\\n#\"", "row 2 is not 2 characters long"),
        ("rows = 'x'", "'x' stands for no block"),
        ("rows = '#'\nplace = 'midle'", "did you mean `middle`?"),
    ];
    assert_each_refused("furniture/f", &furniture);
    let interiors = [
        ("lamp = ['chain']", "`storeys`"),
        ("storeys = ['celar']", "did you mean `cellar`?"),
        ("storeys = []\nbuildings = ['hous']", "did you mean `house`?"),
        ("storeys = []\nfurniture.sofas = 1", "did you mean `sofa`?"),
        ("storeys = []\nguard = 'lairs'", "did you mean `lair`?"),
        ("storeys = []\nlamp = ['chain', 'chain', 'lantern']", "hangs too low"),
    ];
    assert_each_refused("interiors/i", &interiors);
}

#[test]
fn a_bad_palette_is_refused() {
    let cases = [
        ("blocks.x = 'stoen'", "did you mean `minecraft:stone`?"),
        ("blocks.x = 'minecarft:stone'", "did you mean `minecraft:`?"),
        ("blocks.x = 'oak_log[axes=x]'", "in `x`: `minecraft:oak_log` has no `axes`"),
        ("blocks.x = \"\\u001b[2J\"", "is not a block"),
        ("blocks.x = { block = 'stone', damaged = 'rubble' }", "unknown block"),
        ("blocks.x = { block = 'stone', wieght = 2 }", "did you mean `weight`?"),
        ("blocks.x = [{ block = 'stone', weight = 0 }]", "nothing with a weight above 0"),
        ("blocks.x = { block = 'stone', loot = 'a' }", "cannot have `loot`"),
        ("blocks.x = { block = 'chest', loot = 'A b' }", "a loot table's name"),
        ("blocks.x = { block = 'chest', loot = ['a', 'A b'] }", "a loot table's name"),
        ("blocks.x = { block = 'chest', mob = 'zombie' }", "cannot have `mob`"),
        ("blocks.x = { block = 'spawner', mob = 'Cave Spider' }", "a mob's name"),
        ("blocks.x = { block = 'oak_sign', text = ['', '', '', '', ''] }", "does not fit"),
        ("blocks.xy = 'stone'", "one character"),
        ("blocks.'.' = 'stone'", "`.` is air"),
        ("blocks.D = 'oak_door[facing=east]'", "a door that faces north"),
        ("blocks.D = 'oak_door'", "has no `#`"),
        ("inherit = 'comon'", "did you mean `common`?"),
        ("inherit = 'p'", "circle: `p` → `p`"),
        ("blocks = ", "not valid TOML"),
    ];
    assert_each_refused("palettes/p", &cases);
}

#[test]
fn a_bad_part_is_refused() {
    let cases = [
        ("", "`layers` is missing"),
        ("layers = []", "`layers` is empty"),
        ("[[layers]]\nrows = '#'", "has 1 row, not 16"),
        (&part(&"#".repeat(17), 1), "layer 0, row 16 is not 16 characters long"),
        (&part("################|#", 1), "the same number of `|`"),
        (&part("\t#", 1), "has a tab"),
        (&part("#", 0), "`repeat` must be from 1"),
        (&part("#", 100).repeat(2), "more than 128 layers"),
    ];
    assert_each_refused("parts/p", &cases);
}

#[test]
fn a_character_that_a_palette_lacks_is_found_in_its_row() {
    let text = part("#", 2) + &part("#é", 1);
    let phrases = ["`é`", "layer 2, row 16", "`park_lawn`", "`brick`", "parts/park_lawn.toml:39"];
    assert_says(load(&[("parts/park_lawn", &text)]).err(), &phrases);

    let pin = "kind = 'building'\nname = 'house'\npalette = 'bare'\nat = [0, 0]";
    let bare = "blocks = { '#' = 'stone', D = 'oak_door' }";
    let error = load(&[("pins/home", pin), ("palettes/bare", bare)]).err();
    assert_says(error, &["the palette `bare`", "the pin `home`", "(built in) parts/"]);
}

#[test]
fn a_bad_building_is_refused() {
    let cases = [
        ("ground = 'nothing'", "add `parts/nothing.toml`"),
        ("ground = 'park_parking'\nfloors = [3, 2]", "runs backwards"),
        ("ground = 'park_court'", "has 3 layers, but a part in `ground` has exactly 6"),
        ("ground = { cellar_16 = 0 }", "nothing with a weight above 0"),
        ("ground = 'cellar_16'", "`floor` is missing"),
        ("setback = 4", "from 0 to 3"),
    ];
    assert_each_refused("buildings/b", &cases);
    let cases = [
        ("size = [2, 3]\npieces = ['a', 'b', 'c', 'd']", "2x3 takes 6 `pieces`, but there are 4"),
        ("size = [5, 1]", "from 1 to 4"),
        ("size = [2, 1]\npieces = ['office', 'house']", "disagree on `setback`"),
        ("size = [2, 1]\npieces = ['office', 'warehouse']", "disagree on `floors`"),
    ];
    assert_each_refused("multi_buildings/m", &cases);
    let cases = [
        ("pieces = ['cabin']\nsetting = 'watter'", "did you mean `water`?"),
        ("pieces = ['park_court']\nsink = 3", "from 0 to 2"),
    ];
    assert_each_refused("scattered/s", &cases);
}

#[test]
fn a_bad_style_is_refused() {
    let cases = [
        ("palettes.brick = 0", "no `palettes` with a weight above 0"),
        ("inherit = 'default'\nbuildings.ofice = 0", "did you mean `office`?"),
        ("inherit = 'default'\nparks.radio_mast = 1", "at most 24"),
        ("inherit = 'default'\nbiomes = ['minecraft:dessert']", "did you mean `desert`?"),
        ("inherit = 'default'\nbiomes = ['desert']", "both `desert` and `z`"),
        ("palettes.brick = 1\nbiomes = ['swamp']", "add inherit"),
        ("inherit = 'default'\nroadworks.raod = 'stone'", "did you mean `road`?"),
        ("inherit = 'default'\nroadworks.stairs = 'stone'", "climb to the north"),
        ("inherit = 'default'\nroadworks.railing = 'stone'", "a wall, a fence"),
        ("inherit = 'default'\nroadworks.lamp = 'stone'", "that shines"),
    ];
    assert_each_refused("styles/z", &cases);
}

#[test]
fn a_bad_pin_is_refused() {
    let cases = [
        ("kind = 'city'\nat = [0, 0]\nradius = 2000", "from 1 to 1024"),
        ("kind = 'street'\nat = [0, 0]\nradius = 5", "unknown key `radius`"),
        ("kind = 'street'\nat = [0, 64, 0]", "two numbers"),
        ("kind = 'street'\nat = [nan, 0]", "inside the world"),
        ("kind = 'street'\nat = [0, 0]\ndimension = '../x'", "a dimension's name"),
    ];
    assert_each_refused("pins/p", &cases);
    let mall = ("pins/a", "kind = 'multi_building'\nname = 'mall'\nat = [-1, -1]");
    let error = load(&[mall, ("pins/b", "kind = 'street'\nat = [15, 15]")]).err();
    assert_says(error, &["`a` and `b` overlap", "pins/b.toml:2"]);
    assert_eq!(load(&[mall, ("pins/b", "kind = 'street'\nat = [16, 15]")]).unwrap().pins.len(), 2);
    assert_eq!(load(&[mall, ("pins/b", "kind = 'city'\nat = [0, 0]")]).unwrap().pins.len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn a_slip_in_any_file_loads_or_is_refused_in_print(
        file in any::<prop::sample::Index>(),
        at in any::<prop::sample::Index>(),
        slip in "[-0-9a-c\\[\\]|'\"=\\n\\x1b é]{0,2}",
    ) {
        let (path, text) = *file.get(&Vec::from_iter(builtin()));
        let (mut text, at) = (text.to_owned(), at.index(text.len()));
        text.replace_range(at..=at, &slip);
        if let Err(error) = load(&[(path.trim_end_matches(".toml"), &text)]) {
            assert_says(Some(error), &[".toml:", "\n  = "]);
        }
    }
}
