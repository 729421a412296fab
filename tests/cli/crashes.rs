//! Processes that are killed while they save.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use chunkloom::Random;

use crate::folder::Folder;
use crate::worlds::listed_chunks;

const TICKS: i32 = 12;
const MOBS: u64 = 40;
/// The mobs start on the corner of four chunks, and push each other to and fro across the borders.
const WORLD: &str = "world = { view_distance = 1, mobs_per_player = 0, unload_delay = '0t' }
    dimensions.overworld.generator = 'flat'
    lod.enabled = false
    players.a.path = [{ at = '0t', x = 0, z = 0 }]\n";

/// In each tick it raises one column of a region file of its own to `height`, and saves.
fn building_to(height: i32) -> String {
    let tick = |tick| {
        let pos = [tick * 512, height, 100];
        format!(
            "{{ at = '{tick}t', do = 'set_block', pos = {pos:?}, block = 'stone' }}, {{ at = '{tick}t', do = 'save' }},"
        )
    };
    format!("{WORLD}events = [{}]", (0..TICKS).map(tick).collect::<String>())
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(arguments);
    command
        .env("RUST_LOG", "chunkloom=info")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn what_was_saved_stays_saved() {
    let spawn = format!("{WORLD}events = [{{ do = 'spawn', pos = [0, 0], count = {MOBS} }}]");
    let mut folder = Folder::new().with("s.toml", spawn);
    folder.json("run s.toml --json --world w");
    let columns: String = (0..TICKS).map(|tick| format!(" --column {},100", tick * 512)).collect();
    let (mut random, mut before, mut cut_short) = (Random::new(1), vec![None; TICKS as usize], 0);
    for height in 100..150 {
        folder = folder.with("s.toml", building_to(height));
        let mut child = start(&folder, "run s.toml --world w");
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut saves = lines.map_while(Result::ok).filter(|line| line.ends_with("saved"));
        let awaited = saves.by_ref().take(random.below(6) as usize).count();
        std::thread::sleep(Duration::from_micros(random.below(12_000).into()));
        child.kill().and_then(|()| child.wait()).unwrap();
        let acknowledged = awaited + saves.count();
        cut_short += usize::from(acknowledged < TICKS as usize);

        let found = folder.json(&format!("inspect w --json{columns}"));
        assert_eq!(
            (&found["damaged"], &found["entities"]),
            (&0.into(), &MOBS.into()),
            "at {height}"
        );
        for (tick, old) in before.iter_mut().enumerate() {
            let top = found["columns"][tick]["y"].as_i64();
            // A save that was committed and not acknowledged shows once the world is opened again.
            let is_older = top >= *old && top < Some(height.into());
            assert!(
                top == Some(height.into()) || (tick >= acknowledged && is_older),
                "at {height}: {found}"
            );
            *old = top;
        }
    }
    assert!(cut_short > 0, "no kill came before the end");
    let report = folder.json("run s.toml --json --world w --set world.view_distance=6");
    assert_eq!(report["entities"]["final"], MOBS);
}

#[test]
fn pregen_goes_on_after_a_kill_and_locks_others_out_until_then() {
    let folder = Folder::new().with("s.toml", "dimensions.overworld.generator = 'flat'");
    let (mut child, list) = (
        start(&folder, "pregen s.toml --world w --radius 4000"),
        folder.path("w/voxy_gen_overworld.bin"),
    );
    while !list.exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(2));
    }
    let second = folder.run("run s.toml --world w");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(second.code == Some(2) && second.stderr.contains("in use"), "{second:?}");
    let (listed, stored) =
        (listed_chunks(&list).len() as u64, folder.json("inspect w --json")["chunks"].as_u64());
    assert!(listed > 0 && Some(listed) <= stored);
    let resumed = folder.json("pregen s.toml --json --world w --radius 40");
    let whole = folder.json("pregen s.toml --json --world whole --radius 40");
    assert_eq!(resumed["digest"], whole["digest"]);
    assert!(resumed["skipped"].as_u64() >= stored.min(whole["chunks"].as_u64()), "{resumed}");
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error_that_damages_nothing() {
    let folder = Folder::new().with("s.toml", "");
    folder.json("pregen s.toml --json --world w --radius 4");
    // A limit on the size of files, of 3,000 blocks of 512 bytes, stands in for a full disk.
    let script = format!(
        "ulimit -f 3000; exec {} pregen s.toml --world w --radius 64",
        env!("CARGO_BIN_EXE_chunkloom")
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(3) && said.contains("cannot save") && said.contains(".mca"),
        "{output:?}"
    );
    assert!(folder.json("inspect w --json")["chunks"].as_u64() >= Some(80));
}
