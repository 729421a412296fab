//! Distant terrain from outside: `run --listen`, `watch`, and scripted players' clients.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::{Value, json};

use crate::folder::Folder;

const FLAT: &str = "world.view_distance = 1\ndimensions.overworld.generator = 'flat'
    generation.radius = 4\nlod.radius = 16\n";
const PATCH: &str =
    "events = [{ do = 'fill', from = [16, 70, -32], to = [31, 70, -17], block = 'gold_block' }]";

/// `run --listen --hold`, with its scenario over.
struct Server {
    child: Child,
    address: String,
    _notes: BufReader<ChildStderr>,
}

impl Server {
    fn start(folder: &Folder, token: &str) -> Self {
        let mut command = folder.command("run s.toml --listen 0 --hold");
        command.env("CHUNKLOOM_TOKEN", token).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap());
        let lines: Vec<_> = notes.by_ref().lines().take(2).map(Result::unwrap).collect();
        let address = lines[0].trim_start_matches("listening on ").to_owned();
        let server = Self { child, address, _notes: notes };
        assert!(
            server.address.starts_with("127.0.0.1:") && lines[1].contains("Ctrl-C"),
            "{lines:?}"
        );
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The colour that is `east` and `south` of the middle of a picture.
fn colour(folder: &Folder, name: &str, east: i32, south: i32) -> [u8; 3] {
    let file = Cursor::new(std::fs::read(folder.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let side = reader.next_frame(&mut pixels).unwrap().width as i32;
    pixels.as_chunks().0[((side / 2 + south) * side + side / 2 + east) as usize]
}

#[test]
fn watch_draws_what_map_would() {
    let folder = Folder::new().with("s.toml", format!("{FLAT}{PATCH}"));
    let server = Server::start(&folder, "");
    folder.run("map s.toml --png map.png --radius 1");
    let grass = colour(&folder, "map.png", 0, 0);
    // The middle of a picture is that of the viewer's batch, or of its chunk.
    for (detail, middle) in [("tiles", 32), ("full", 8)] {
        let flags = format!("--at 0,0 --radius 4 --detail {detail} --png w.png --json");
        let watched = folder.json(&format!("watch {} {flags}", server.address));
        let figures = ["radius", "missing", "duplicates"].map(|key| watched[key].clone());
        assert_eq!(figures, [4, 0, 0], "{watched}");
        assert!(watched["horizon_s"].is_number() && watched["bytes"].as_u64() > Some(0));
        let at = |x, z| colour(&folder, "w.png", x - middle, z - middle);
        let ([red, green, blue], mirrored) = (at(24, -24), at(-24, 24));
        assert!(red > 200 && green > 160 && blue < 120, "{detail}: {red} {green} {blue}");
        assert_eq!(mirrored, grass, "{detail}");
    }
}

#[test]
fn a_refusal_is_explained() {
    let folder = Folder::new().with("s.toml", FLAT);
    let server = Server::start(&folder, "sesame");
    let address = &server.address;
    for (arguments, code, phrase) in [
        (format!("watch {address}"), 2, "CHUNKLOOM_TOKEN"),
        (format!("watch {address} --token sesame --dimension moon"), 2, "no dimension `moon`"),
        (format!("watch {address} --token sesame"), 0, ""),
        (format!("run s.toml --listen {address} --world w"), 2, "cannot listen"),
        ("run s.toml --listen 0.0.0.0:0 --world w".to_owned(), 2, "needs a token"),
    ] {
        let finished = folder.run(&arguments);
        assert!(finished.code == Some(code) && finished.stderr.contains(phrase), "{finished:?}");
    }
    assert!(!folder.path("w").exists());
}

#[test]
fn only_players_with_lod_have_clients_and_those_follow_them() {
    let scenario = format!(
        "{FLAT}dimensions.nether.generator = 'flat'\nplayers.blind.lod = false
        players.home = {{}}\nswarms.bots = {{}}\nswarms.seers = {{ lod = true, behaviour = 'idle' }}
        players.rover.path = [{{}}, {{ at = '1s', x = 900, dimension = 'nether' }}, {{ at = '2s', x = 1200 }}]"
    );
    let folder = Folder::new().with("s.toml", scenario);
    let report = folder.json("run s.toml --json");
    let bytes = |name: &str| report["players"][name]["lod_bytes"].as_u64().unwrap();
    assert_eq!((bytes("blind"), bytes("bots-0")), (0, 0));
    assert!(bytes("home") > 0 && bytes("seers-0") > 0 && bytes("rover") > 0);
    assert_eq!(report["lod"]["bytes"], bytes("home") + bytes("seers-0") + bytes("rover"));
    assert_eq!((&report["lod"]["missing"], &report["lod"]["duplicates"]), (&json!(0), &json!(0)));
    let done = |key: &str| report["generation"][key].as_u64().unwrap();
    assert!(done("completed") + done("skipped") >= 2 * 80, "{}", report["generation"]);
    let off = folder.json("run s.toml --json --set lod.enabled=false");
    assert_eq!((&off["lod"]["bytes"], &off["lod"]["horizon_s"]), (&json!(0), &Value::Null));
}

#[test]
fn events_pause_resume_and_configure_generation() {
    let run = |events: &str| {
        let scenario = format!(
            "{FLAT}generation.fast_path = false\nplayers.a.path = [{{ at = '1t' }}]
            events = [{{ do = 'pause_generation' }}, {events}]"
        );
        let report = Folder::new().with("s.toml", scenario).json("run s.toml --json");
        let count = |table: &str, key: &str| report[table][key].as_u64().unwrap();
        [count("generation", "completed") + count("generation", "skipped"), count("lod", "missing")]
    };
    let resume = "{ at = '5t', do = 'resume_generation' }";
    let widen = "{ at = '2t', do = 'configure', key = 'generation.radius', value = 8 }";
    assert_eq!(run(""), [0, 5 * 16]);
    assert_eq!(run(resume), [5 * 16, 0]);
    assert_eq!(run(&format!("{widen}, {resume}")), [13 * 16, 0]);
}

#[test]
fn unsaved_chunks_are_announced_at_the_start() {
    let folder = Folder::new().with("s.toml", FLAT);
    let notes = |flags: &str| folder.run(&format!("run s.toml{flags}")).stderr;
    assert!(notes(" --set generation.save_normal_chunks=false").contains("not saved"));
    assert_eq!(notes(""), "");
}

#[test]
#[ignore = "needs Python, with the packages in examples/requirements.txt"]
fn the_python_client_sees_what_is_in_the_world() {
    let folder = Folder::new().with("s.toml", "seed = 7\ngeneration.radius = 4\nlod.radius = 40");
    folder.run("pregen s.toml --world w --radius 0 --center -300,200");
    let column = folder.json("inspect w --column -300,200 --json")["columns"][0].take();
    let server = Server::start(&folder, "sesame");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/watch.py");
    let mut command = Command::new("python3");
    command.args([script, &server.address, "-300", "200"]).env("CHUNKLOOM_TOKEN", "sesame");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    let ours =
        folder.json(&format!("watch {} --at -300,200 --token sesame --json", server.address));
    assert_eq!((&seen["y"], &seen["block"]), (&column["y"], &column["block"]));
    assert_eq!(seen["tiles"], ours["tiles"]);
}
