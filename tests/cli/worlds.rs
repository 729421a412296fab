//! `--world`, `--base`, `pregen` and `inspect`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::folder::Folder;

const WALK: &str = "seed = 4\nduration = '6s'\nworld = { view_distance = 2, unload_delay = '0t' }
    lod.enabled = false
    players.a.path = [{ at = '0s', x = 0, z = 0 }, { at = '3s', x = 200, z = 0 }, { at = '6s', x = 0, z = 0 }]
    events = [{ at = '1t', do = 'set_block', pos = [3, 200, 3], block = 'mod:gear[size=2]' },
              { at = '1t', do = 'set_block', pos = [9, 200, 9], block = 'water' }]";
const PROBE: &str = "seed = 4\nevents = [{ do = 'probe', pos = [3, 200, 3] }]";

pub(crate) fn bytes_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.append(&mut bytes_under(&path));
        } else {
            files.insert(path.clone(), std::fs::read(path).unwrap());
        }
    }
    files
}

pub(crate) fn listed_chunks(file: &Path) -> BTreeSet<(i32, i32)> {
    let bytes = std::fs::read(file).unwrap();
    let (count, entries) = bytes.split_first_chunk().unwrap();
    let entries = entries.as_chunks().0.iter().map(|entry| i64::from_be_bytes(*entry));
    let chunks: BTreeSet<_> = entries.map(|entry| (entry as i32, (entry >> 32) as i32)).collect();
    assert_eq!(
        (i32::from_be_bytes(*count) as usize, bytes.len()),
        (chunks.len(), 4 + 8 * chunks.len())
    );
    chunks
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, words: &[&str]) {
    folder.assert_says(arguments, 2, words);
}

#[test]
fn a_world_folder_does_not_change_the_digest_and_keeps_what_happened() {
    let folder = Folder::new().with("walk.toml", WALK).with("probe.toml", PROBE);
    let saved = folder.json("run walk.toml --json --world w --set world.autosave=1s");
    let unsaved = folder.json("run walk.toml --json");
    assert_eq!((&saved["digest"], &unsaved["chunks"]["saved"]), (&unsaved["digest"], &json!(0)));
    let inspected = folder.json("inspect w --json --column 3,3");
    assert_eq!(inspected["chunks"], saved["chunks"]["generated"]);
    assert_eq!(
        inspected["columns"],
        json!([{ "x": 3, "z": 3, "y": 200, "block": "mod:gear[size=2]" }])
    );
    assert_eq!(
        (&inspected["game_time"], &inspected["players"]["a"]["x"]),
        (&json!(120), &saved["players"]["a"]["x"])
    );
    let again = folder.json("run probe.toml --json --world w");
    assert_eq!(again["probes"][0]["block"], "mod:gear[size=2]");
    assert_eq!(
        (&again["chunks"]["generated"], &again["chunks"]["loaded_from_disk"]),
        (&json!(0), &json!(1))
    );
}

#[test]
fn another_world_and_another_program_s_folder_are_refused_and_left_alone() {
    let folder = Folder::new().with("s.toml", PROBE).with("theirs/notes.txt", "mine");
    folder.json("run s.toml --json --world w");
    let before = bytes_under(&folder.path(""));
    assert_refused(&folder, "run s.toml --world w --set seed=5", &["seed 4", "not 5"]);
    let flat = "pregen s.toml --radius 1 --world w --set dimensions.overworld.generator=flat";
    assert_refused(&folder, flat, &["generator", "terrain", "flat"]);
    assert_refused(&folder, "run s.toml --world theirs", &["--base"]);
    assert_refused(&folder, "run s.toml --world s.toml", &["not a folder"]);
    assert_refused(&folder, "run s.toml --base theirs", &["not a world"]);
    assert_refused(&folder, "run s.toml --base w --world w/inner", &["never written"]);
    assert_refused(&folder, "inspect nowhere", &["not a folder"]);
    assert_eq!(bytes_under(&folder.path("")), before);

    folder.json("run s.toml --json --world w --set dimensions.nether.generator=flat");
    let folder = folder.with("w/chunkloom.json", r#"{ "format": 3 }"#);
    assert_refused(&folder, "run s.toml --world w", &["format 3", "newer"]);
}

#[test]
fn pregen_resumes_to_the_same_digest_and_lists_what_is_stored() {
    let folder = Folder::new().with("s.toml", PROBE);
    let pregen = |flags: &str| folder.json(&format!("pregen s.toml --json {flags}"));
    let whole = pregen("--world whole --radius 8 --center -100,-200");
    assert_eq!((&whole["chunks"], &whole["generated"]), (&json!(208), &json!(208)));
    assert_eq!(pregen("--world w --rect -100,-200,-70,-190 --threads 1")["generated"], 6);
    let list = folder.path("w/voxy_gen_overworld.bin");
    assert_eq!(listed_chunks(&list), (-7..=-5).flat_map(|x| [(x, -13), (x, -12)]).collect());
    for damage in [&b"\0\0\0\x01junkjunk"[..], b""] {
        std::fs::write(&list, damage).unwrap();
        let resumed = pregen("--world w --radius 8 --center -100,-200");
        assert_eq!(resumed["skipped"], if damage.is_empty() { 208 } else { 6 });
        assert_eq!(resumed["digest"], whole["digest"]);
        assert_eq!(
            listed_chunks(&list),
            listed_chunks(&folder.path("whole/voxy_gen_overworld.bin"))
        );
    }
    assert_eq!(pregen("--world w --radius 0 --dimension nether")["generated"], 16);
    assert_eq!(folder.json("inspect w --json --dimension nether")["chunks"], 16);
    assert!(folder.path("w/DIM-1/region/r.0.0.mca").exists());
    for (own, key) in [("overworld", "overworld"), ("nether", "the_nether")] {
        let for_voxy = format!("w/voxy_gen_ResourceKey[minecraft_dimension__minecraft_{key}].bin");
        assert_eq!(
            listed_chunks(&folder.path(&for_voxy)),
            listed_chunks(&folder.path(&format!("w/voxy_gen_{own}.bin")))
        );
    }
    assert_refused(
        &folder,
        "pregen s.toml --world w --radius 64 --center 29999999,0",
        &["30,000,000"],
    );
}

#[test]
fn a_damaged_chunk_is_named_and_set_aside_and_the_rest_works() {
    let folder = Folder::new().with("s.toml", PROBE);
    folder.json("pregen s.toml --json --world w --radius 0");
    let path = folder.path("w/region/r.0.0.mca");
    let mut bytes = std::fs::read(&path).unwrap();
    let start = usize::from(bytes[2]) * 4096;
    bytes[start + 50..start + 90].fill(0xaa);
    std::fs::write(&path, &bytes).unwrap();
    let before = bytes_under(&folder.path("w"));
    let inspected = folder.run("inspect w");
    assert!(
        inspected.code == Some(3) && inspected.stdout.contains("chunk 0,0 in w/region/r.0.0.mca"),
        "{inspected:?}"
    );
    assert_eq!(bytes_under(&folder.path("w")), before);
    let ran = folder.run("run s.toml --world w");
    assert!(
        ran.code == Some(0) && ran.stderr.contains("chunk 0,0 in w/region/r.0.0.mca"),
        "{ran:?}"
    );
    let kept = bytes_under(&folder.path("w/damaged")).into_values().next().unwrap();
    assert_eq!(kept[..4096], bytes[start..start + 4096]);
    assert_eq!(folder.json("inspect w --json")["chunks"], 16);
}

#[test]
fn a_base_gives_its_chunks_and_takes_no_changes() {
    let folder = Folder::new().with("walk.toml", WALK).with("probe.toml", PROBE);
    folder.json("run walk.toml --json --world base");
    let before = bytes_under(&folder.path("base"));
    let edit = "--set events=[{do='probe',pos=[3,200,3]},{at='1t',do='set_block',pos=[3,201,3],block='stone'}]";
    let report =
        folder.json(&format!("run probe.toml --json --set seed=9 --base base --world w {edit}"));
    assert_eq!(report["probes"][0]["block"], "mod:gear[size=2]");
    let inspected = folder.json("inspect w --json --column 3,3");
    assert_eq!((&inspected["chunks"], &inspected["columns"][0]["y"]), (&json!(1), &json!(201)));
    for (name, flags) in [("own.png", "--world w"), ("both.png", "--world w --base base")] {
        assert_eq!(
            folder.run(&format!("map probe.toml --radius 2 --png {name} {flags}")).code,
            Some(0)
        );
    }
    let size = |name| std::fs::metadata(folder.path(name)).unwrap().len();
    assert!(size("both.png") > 3 * size("own.png"));
    assert_eq!(bytes_under(&folder.path("base")), before);
}

#[test]
#[ignore = "needs CHUNKLOOM_SAMPLES"]
fn worlds_that_minecraft_wrote_give_their_known_answers() {
    let samples = PathBuf::from(std::env::var("CHUNKLOOM_SAMPLES").unwrap()).join("anvil");
    let copy = |version: &str, file: &str| {
        let bytes = std::fs::read(samples.join(version).join("region").join(file)).unwrap();
        let scenario = "events = [{ do = 'probe', pos = [8, 62, 8] },
            { at = '1t', do = 'set_block', pos = [8, 100, 8], block = 'gold_block' }]";
        Folder::new().with(&format!("base/region/{file}"), bytes).with("s.toml", scenario)
    };
    for (version, finished, unfinished) in [("1.18.2", 27, 253), ("1.21.1", 16, 209)] {
        let folder = copy(version, "r.0.0.mca");
        let before = bytes_under(&folder.path("base"));
        let found = folder.json("inspect base --json --column 8,8");
        assert_eq!(
            [&found["chunks"], &found["unfinished"], &found["damaged"]],
            [finished, unfinished, 0]
        );
        assert_eq!(
            found["columns"],
            json!([{ "x": 8, "z": 8, "y": 62, "block": "minecraft:water[level=0]" }])
        );
        let report = folder.json("run s.toml --json --base base --world w");
        assert_eq!(report["probes"][0]["block"], "minecraft:water[level=0]");
        assert_eq!(
            folder.json("inspect w --json --column 8,8")["columns"][0]["block"],
            "minecraft:gold_block"
        );
        assert_eq!(bytes_under(&folder.path("base")), before);
    }
    let folder = copy("1.16", "r.0.-1.mca");
    assert_refused(&folder, "inspect base", &["1.16", "2566"]);
    assert_refused(&folder, "run s.toml --base base --world w", &["1.16"]);
    assert!(!folder.path("w").exists());
}

#[test]
#[ignore = "needs node, and `npm ci` in tests/prismarine"]
fn prismarine_reads_a_pregenerated_world_and_agrees_on_top_blocks() {
    let folder = Folder::new().with("walk.toml", WALK);
    folder.json("pregen walk.toml --json --world w --radius 8");
    folder.json("run walk.toml --json --world w --set events.0.block=oak_stairs");
    let columns: Vec<_> =
        (-60..60).step_by(7).map(|x| format!("{x},{}", x * 7 % 60)).chain(["3,3".into()]).collect();
    let flags: String = columns.iter().map(|column| format!(" --column {column}")).collect();
    let mut ours = folder.json(&format!("inspect w --json{flags}"));
    for column in ours["columns"].as_array_mut().unwrap() {
        column["block"] = column["block"].as_str().unwrap().split('[').next().into();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/prismarine/read.cjs");
    let output = std::process::Command::new("node")
        .arg(script)
        .arg(folder.path("w"))
        .args(&columns)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let theirs: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&theirs["chunks"], &theirs["columns"]), (&ours["chunks"], &ours["columns"]));
    assert_eq!(
        (&theirs["seed"], &theirs["time"], &theirs["spawn_is_open"]),
        (&json!("4"), &json!("120"), &json!(true))
    );
}
