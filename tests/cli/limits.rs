//! Visitors who would take every file that the process may open.

use std::net::TcpStream;
use std::process::Command;

use crate::folder::Folder;
use crate::served::Served;

const SAVES_FOR_EVER: &str =
    "clock = 'realtime'\nduration = '10m'\nworld = { autosave = '2t', view_distance = 1 }
    lod.enabled = false\ndimensions.overworld.generator = 'flat'
    swarms.a = { count = 4, behaviour = 'explore', speed = 60 }";

#[test]
fn idle_connections_leave_storage_its_files_and_a_visitor_its_turn() {
    let folder = Folder::new().with("s.toml", SAVES_FOR_EVER);
    let lod = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = Command::new("sh");
    let script =
        format!("ulimit -n 160 && exec \"$0\" run s.toml --world w --dashboard 0 --listen {lod}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_chunkloom")]).current_dir(folder.path(""));
    let served = Served::dashboard(command);
    let saves = || {
        let text = String::from_utf8(served.get("/metrics").1).unwrap();
        let line =
            text.lines().find_map(|it| it.strip_prefix("chunkloom_storage_save_seconds_count "));
        line.unwrap().parse::<u64>().unwrap()
    };
    saves();
    let addresses = [served.address.clone(), lod.to_string()];
    let _idle: Vec<_> = (0..330).map(|n| TcpStream::connect(&addresses[n % 2]).unwrap()).collect();
    let before = saves();
    while saves() < before + 3 {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
