//! A world of ours that another program has been in, or is in.

use std::fs;

use rustix::fs::{FlockOperation, fcntl_lock};

use crate::folder::Folder;
use crate::served::Served;
use crate::worlds::bytes_under;

const RUN: &str = "run scenario.toml --world out";

fn saved_world() -> Folder {
    let folder = Folder::copy_of("cases/session-lock");
    folder.assert_says(RUN, 0, &[]);
    folder
}

fn take_session_lock(folder: &Folder) -> Option<fs::File> {
    let file = fs::File::create(folder.path("out/session.lock")).unwrap();
    fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive).ok().map(|()| file)
}

#[test]
fn a_world_that_a_server_has_open_is_refused_and_left_alone() {
    let empty = Folder::copy_of("cases/session-lock").with("out/session.lock", "");
    for folder in [saved_world(), empty] {
        let before = bytes_under(&folder.path("out"));
        let held = take_session_lock(&folder).unwrap();
        folder.assert_says(RUN, 2, &["session.lock"]);
        drop(held);
        assert_eq!(bytes_under(&folder.path("out")), before);
        folder.assert_says(RUN, 0, &[]);
    }
}

#[test]
fn a_server_cannot_open_a_world_that_we_have_open() {
    let folder = saved_world();
    let mut served = Served::dashboard(folder.command(&format!("{RUN} --dashboard 0 --hold")));
    served.await_note("Ctrl");
    assert!(take_session_lock(&folder).is_none());
    drop(served);
    assert!(take_session_lock(&folder).is_some());
}

#[test]
fn a_region_file_that_was_deleted_or_emptied_is_named() {
    let harms: [fn(std::path::PathBuf); 3] = [
        |path| fs::remove_file(path).unwrap(),
        |path| fs::write(path, "").unwrap(),
        |path| fs::write(path, [0; 8192]).unwrap(),
    ];
    for harm in harms {
        let folder = saved_world();
        harm(folder.path("out/region/r.0.0.mca"));
        assert!(folder.assert_says("inspect out", 3, &[]).stdout.contains("r.0.0.mca"));
        folder.assert_says(RUN, 0, &["r.0.0.mca", "backup"]);
        folder.assert_says("inspect out", 0, &[]);
    }
}

#[test]
fn a_world_of_format_1_shows_its_loss_by_either_record() {
    for also in [None, Some("voxy_gen_nether.bin"), Some("chunkloom.redb")] {
        let folder = Folder::copy_of("worlds/format-1");
        fs::remove_dir_all(folder.path("DIM-1")).unwrap();
        also.inspect(|file| fs::remove_file(folder.path(file)).unwrap());
        assert!(
            folder.assert_says("inspect .", 3, &[]).stdout.contains("DIM-1/region/r.-1.0.mca"),
            "{also:?}"
        );
    }
}

#[test]
fn a_world_that_a_server_has_laid_out_anew_is_refused_whole_and_serves_as_a_base() {
    let folder = saved_world().with("s.toml", "events = [{ do = 'probe', pos = [1, 64, 1] }]");
    fs::create_dir_all(folder.path("out/dimensions/minecraft/overworld")).unwrap();
    fs::rename(folder.path("out/region"), folder.path("out/dimensions/minecraft/overworld/region"))
        .unwrap();
    let before = bytes_under(&folder.path("out"));
    folder.assert_says(RUN, 2, &["upgraded", "--base out"]);
    assert_eq!(bytes_under(&folder.path("out")), before);
    assert_eq!(folder.probes("s.toml --base out"), ["bricks"]);
    folder.assert_says("inspect out", 0, &[]);
}
