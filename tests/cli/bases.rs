//! Worlds as Minecraft and its servers write them. Those in `tests/data/cases` are made up.

use std::io::{Read, Write};

use fastnbt::{Value, nbt};
use serde_json::json;

use crate::folder::Folder;

const REGION: &str = "world/region/r.0.0.mca";
const EDIT: &str = "dimensions.overworld.generator = 'flat'\nlod.enabled = false
    events = [{ do = 'set_block', pos = [1, 71, 1], block = 'chain' }, { do = 'set_block', pos = [2, 71, 1], block = 'short_grass' },
              { at = '2t', do = 'probe', pos = [8, 0, 8] }]";

fn case(name: &str) -> Folder {
    Folder::copy_of(&format!("cases/{name}"))
}

/// Chunk 0,0 of a region file, by another reader of NBT than the engine's.
fn first_chunk(folder: &Folder, file: &str) -> serde_json::Value {
    let bytes = std::fs::read(folder.path(file)).unwrap();
    let start = (u32::from_be_bytes(bytes.as_chunks().0[0]) >> 8) as usize * 4096;
    let mut nbt = Vec::new();
    flate2::read::ZlibDecoder::new(&bytes[start + 5..]).read_to_end(&mut nbt).unwrap();
    serde_json::to_value(fastnbt::from_bytes::<Value>(&nbt).unwrap()).unwrap()
}

fn region_with(chunk: &Value) -> Vec<u8> {
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&fastnbt::to_bytes(chunk).unwrap()).unwrap();
    let packed = packed.finish().unwrap();
    let mut file = vec![0; 8192];
    file[..4].copy_from_slice(&[0, 0, 2, 1]);
    [&file[..], &(packed.len() as u32 + 1).to_be_bytes(), &[2], &packed].concat()
}

fn palette(chunk: &serde_json::Value, y: i32) -> &serde_json::Value {
    let mut sections = chunk["sections"].as_array().unwrap().iter();
    &sections.find(|section| section["Y"] == y).unwrap()["block_states"]["palette"]
}

fn tops(folder: &Folder, columns: &str) -> serde_json::Value {
    let found = folder.json(&format!("inspect world --json {columns}"));
    found["columns"].as_array().unwrap().iter().map(|it| json!([it["y"], it["block"]])).collect()
}

#[test]
fn the_folders_of_minecraft_26_and_of_paper_are_found() {
    for (name, base) in [
        ("layout-26", "world"),
        ("paper-nether", "server/world"),
        ("paper-nether", "server/world/."),
    ] {
        let folder = case(name);
        assert_eq!(
            folder.probes(&format!("scenario.toml --base {base}")),
            ["gold_block", "quartz_block"]
        );
        assert_eq!(
            folder.json(&format!("inspect {base} --json"))["dimensions"]["nether"]["chunks"],
            1
        );
    }
}

#[test]
fn a_new_palette_is_read_and_is_saved_in_its_own_form() {
    let folder = case("palette-26-3").with("s.toml", EDIT);
    let expected = json!([[70, "minecraft:gold_block"], [71, "minecraft:oak_log[axis=x]"]]);
    assert_eq!(tops(&folder, "--column 8,8 --column 24,8"), expected);
    folder.probes("s.toml --base world --world out");
    let saved = first_chunk(&folder, "out/region/r.0.0.mca");
    let edited = palette(&saved, 4).as_array().unwrap();
    assert!(edited.contains(&json!({ "": "minecraft:gold_block" })), "{edited:?}");
    assert!(
        edited
            .iter()
            .any(|it| it["id"] == "minecraft:iron_chain" && it["properties"]["axis"] == "y")
    );
    assert_eq!(palette(&saved, 19), &json!(["minecraft:air"]));
}

#[test]
fn a_renamed_block_is_one_block_and_is_saved_as_its_chunk_spells_it() {
    for (version, stored, means, grass) in [
        (2975, "grass", "short_grass", "grass"),
        (4554, "iron_chain", "chain[axis=y,waterlogged=false]", "short_grass"),
        (4554, "pale_moss_block", "pale_moss_block", "short_grass"),
    ] {
        let stored = format!("minecraft:{stored}");
        let section =
            nbt!({ "Y": 0_i8, "block_states": { "palette": [{ "Name": stored.clone() }] } });
        let chunk = nbt!({ "DataVersion": version, "xPos": 0, "zPos": 0, "Status": "full", "sections": [section] });
        let folder = Folder::new().with(REGION, region_with(&chunk)).with("s.toml", EDIT);
        assert_eq!(folder.probes("s.toml --base world --world out"), [means]);
        let saved = first_chunk(&folder, "out/region/r.0.0.mca");
        assert_eq!(palette(&saved, 0), &json!([{ "Name": stored }]));
        assert!(
            palette(&saved, 4)
                .as_array()
                .unwrap()
                .contains(&json!({ "Name": format!("minecraft:{grass}") }))
        );
    }
}

#[test]
fn a_chunk_that_was_finished_before_1_18_is_finished() {
    let folder = case("upgraded-retrogen");
    assert_eq!(folder.probes("scenario.toml --base world"), ["bricks"]);
    let found = folder.json("inspect world --json");
    assert_eq!([&found["chunks"], &found["unfinished"]], [1, 1]);
}

#[test]
fn a_base_has_its_own_height() {
    let folder = case("tall-world");
    assert_eq!(tops(&folder, "--column 8,8"), json!([[400, "minecraft:gold_block"]]));
    folder.probes("scenario.toml --base world --world out");
    assert_eq!(first_chunk(&folder, "out/region/r.0.0.mca")["yPos"], -8);
    let folder = folder.with("s.toml", "events = [{ do = 'probe', pos = [8, 400, 8] }]");
    assert_eq!(folder.probes("s.toml --base world"), ["gold_block"]);
    folder.assert_says("run s.toml", 2, &["no blocks at y = 400", "s.toml:1"]);
    folder.assert_says(
        "check s.toml --set dimensions.overworld.min_y=-100",
        2,
        &["multiple of 16"],
    );
    for flags in ["", " --isometric"] {
        folder.assert_says(
            &format!("map s.toml --base world --radius 1 --png m.png{flags}"),
            0,
            &[],
        );
    }
}

#[test]
fn a_linear_file_is_read_or_named() {
    let folder = case("linear").with("s.toml", "events = [{ do = 'probe', pos = [8, 80, 8] }]");
    assert_eq!(folder.json("inspect world --json")["chunks"], 2);
    assert_eq!(folder.probes("s.toml --base world"), ["gold_block"]);
    let file = "world/region/r.0.0.linear";
    let mut bytes = std::fs::read(folder.path(file)).unwrap();
    let folder = folder.with(file, &bytes[..200]);
    assert!(folder.assert_says("inspect world", 3, &[]).stdout.contains("r.0.0.linear"));
    folder.assert_says("run s.toml --base world", 0, &["r.0.0.linear", "damaged"]);
    bytes[8] = 3;
    folder.with(file, bytes).assert_says("inspect world", 2, &["r.0.0.linear", "version 3"]);
}

#[test]
fn one_old_chunk_is_counted_and_ends_nothing() {
    let folder = case("mixed-old-chunks");
    assert_eq!(folder.probes("scenario.toml --base world"), ["gold_block"]);
    folder.assert_says("run scenario.toml --base world", 0, &["2,0", "1.17.1", "--forceUpgrade"]);
    assert_eq!(folder.json("inspect world --json")["too_old"], 1);
    assert!(folder.assert_says("inspect world", 0, &[]).stdout.contains("1.17.1"));
}

#[test]
fn an_edit_loses_nothing_else_of_its_chunk() {
    // Also what lies above the dimension's top.
    for height in ["", " --set dimensions.overworld.height=384"] {
        let folder = case("edited-base");
        folder.probes(&format!("scenario.toml --base world --world out{height}"));
        let (before, after) =
            (first_chunk(&folder, REGION), first_chunk(&folder, "out/region/r.0.0.mca"));
        for list in ["fluid_ticks", "block_ticks", "block_entities"] {
            let [before, after] = [&before, &after].map(|chunk| chunk[list].as_array().unwrap());
            assert!(
                !before.is_empty() && before.iter().all(|it| after.contains(it)),
                "{before:?} {after:?}"
            );
        }
        assert!(before.get("starlight.light_version").is_some());
        assert_eq!((after.get("starlight.light_version"), &after["isLightOn"]), (None, &json!(0)));
    }
}
