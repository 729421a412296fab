//! `backup`, and `map` with no scenario.

use serde_json::Value;

use crate::folder::Folder;
use crate::process::Process;

const WORLD: &str = "lod.enabled = false\ndimensions.overworld.generator = 'flat'
    world = { view_distance = 1, mobs_per_player = 0, autosave = '1h' }\nplayers.ann.path = [{}]\n";

fn tops(folder: &Folder, world: &str, xs: impl Iterator<Item = i32>) -> Vec<Value> {
    let columns: String = xs.map(|x| format!(" --column {x},0")).collect();
    let found = folder.json(&format!("inspect {world} --json{columns}"));
    assert_eq!(found["damaged"], 0);
    found["columns"].as_array().unwrap().iter().map(|column| column["y"].clone()).collect()
}

#[test]
fn a_backup_of_a_served_world_has_its_unsaved_edits_and_is_restored_by_serving_it() {
    let events = "events = [{ do = 'set_block', pos = [0, 200, 0], block = 'gold_block' },
        { do = 'spawn', pos = [0, 0], count = 7 }]";
    let folder = Folder::new().with("s.toml", format!("{WORLD}{events}"));
    let run = Process::start(folder.command("run s.toml --world w --hold")).once_it_says("Ctrl-C");
    let finished = folder.assert_says("backup w b", 0, &[]);
    assert!(finished.stderr.is_empty() && finished.stdout.starts_with("b: "), "{finished:?}");
    drop(run);
    std::fs::remove_dir_all(folder.path("w")).unwrap();
    std::fs::rename(folder.path("b"), folder.path("w")).unwrap();

    let folder =
        folder.with("s.toml", format!("{WORLD}events = [{{ do = 'probe', pos = [0, 200, 0] }}]"));
    let report = folder.json("run s.toml --world w --json");
    assert_eq!(report["probes"][0]["block"], "minecraft:gold_block");
    assert_eq!(report["entities"]["final"], 7);
}

#[test]
fn every_backup_has_whole_saves_while_saves_never_stop() {
    // Each fill raises four region files alike, and one save takes all that a call has changed.
    let step = |y| {
        format!("{{ at = '{y}t', do = 'fill', from = [-1, {y}, -1], to = [0, {y}, 0], block = 'stone' }},
        {{ at = '{y}t', do = 'save' }},")
    };
    let events: String = (1..300).map(step).collect();
    let folder =
        Folder::new().with("s.toml", format!("clock = 'realtime'\n{WORLD}events = [{events}]"));
    let _run =
        Process::start(folder.command("run s.toml --world w --hold")).once_it_says("is saved");
    let mut heights = Vec::new();
    for name in ["a", "b", "c"] {
        folder.assert_says(&format!("backup w {name}"), 0, &[]);
        let tops = tops(&folder, name, [-1, 0].into_iter());
        assert_eq!(tops[0], tops[1]);
        heights.push(tops[0].as_i64().unwrap());
    }
    assert!(heights.is_sorted(), "{heights:?}");
}

#[test]
fn a_closed_world_is_copied_and_drawn_and_nothing_is_overwritten() {
    let folder =
        Folder::new().with("s.toml", format!("seed = 5\n{WORLD}")).with("full/file", "mine");
    folder.json("run s.toml --json --world w");
    std::fs::create_dir(folder.path("empty")).unwrap();
    folder.assert_says("backup w empty", 0, &[]);
    assert_eq!(
        folder.json("inspect w --json")["chunks"],
        folder.json("inspect empty --json")["chunks"]
    );
    for (arguments, why) in [
        ("w full", "is there already"),
        ("w w/inner", "inside the world"),
        ("full new", "not a chunkloom world"),
        ("w no/such", "cannot back up"),
    ] {
        folder.assert_says(&format!("backup {arguments}"), 2, &[why]);
    }

    for (file, flags) in [("a", "s.toml --world w"), ("b", "--world empty"), ("c", "--base empty")]
    {
        folder.assert_says(&format!("map {flags} --radius 2 --png {file}.png"), 0, &[]);
    }
    let [first, others @ ..] =
        ["a.png", "b.png", "c.png"].map(|it| std::fs::read(folder.path(it)).unwrap());
    assert!(others.iter().all(|other| *other == first));
    folder.assert_says("map --png m.png", 2, &["SCENARIO"]);
    folder.assert_says("map --png m.png --world nowhere", 2, &["nowhere"]);
}
