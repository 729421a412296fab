//! `record`, against web maps and an RCON server of our own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::process::{Process, until};

const PASSWORD: &str = "hunter2-secret";
const BRIEFLY: &str = "--out log.csv --every 100ms --for 1s";

/// Serves each connection on a thread, and returns the address.
fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> String {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let serve = serve.clone();
            std::thread::spawn(move || serve(socket));
        }
    });
    address
}

fn site(page: impl Fn(&str) -> (u16, String) + Send + Sync + 'static) -> String {
    listen(move |mut socket| {
        let lines = BufReader::new(&socket).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let (status, body) =
            page(head.first().and_then(|it| it.split(' ').nth(1)).unwrap_or_default());
        let length = body.len();
        write!(
            socket,
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .ok();
    })
}

fn files(files: Vec<(&'static str, Value)>) -> String {
    site(move |path| match files.iter().find(|(name, _)| path == *name) {
        Some((_, Value::String(text))) => (200, text.clone()),
        Some((_, value)) => (200, value.to_string()),
        None => (404, String::new()),
    })
}

fn log(folder: &Folder) -> String {
    std::fs::read_to_string(folder.path("log.csv")).unwrap_or_default()
}

/// Without their times, and each once.
fn rows(folder: &Folder) -> Vec<String> {
    let log = log(folder);
    let rows = log.strip_prefix("time,player,world,x,y,z\n").unwrap().lines();
    let mut rows: Vec<_> = rows.filter_map(|row| Some(row.split_once(',')?.1.to_owned())).collect();
    rows.sort();
    rows.dedup();
    rows
}

/// Where `replay` leaves ann and bob.
fn replayed(folder: &Folder) -> Value {
    let players = &folder.json("replay log.csv --json --set regions_only=true")["players"];
    json!(["ann", "bob"].map(|name| json!([players[name]["dimension"], players[name]["x"]])))
}

#[test]
fn each_kind_of_site_is_found_and_gives_the_same_players() {
    let blue = |name, foreign, x| json!({ "uuid": "u", "name": name, "foreign": foreign, "position": { "x": x, "y": 70, "z": 2 } });
    let bluemap = vec![
        (
            "/settings.json",
            json!({ "maps": ["world", "unloaded", "world_nether"], "liveDataRoot": "live" }),
        ),
        (
            "/live/world/live/players.json",
            json!({ "players": [blue("ann", false, 1.5), blue("bob", true, -9.0)] }),
        ),
        (
            "/live/world_nether/live/players.json",
            json!({ "players": [blue("ann", true, 1.5), blue("bob", false, -9.0)] }),
        ),
    ];
    let dynamic = |name, world, x| json!({ "account": name, "name": "<span>Nick</span>", "world": world, "x": x, "y": 70, "z": 2 });
    let update = json!({ "players": [dynamic("ann", "world", 1.5), dynamic("bob", "DIM-1", -9.0), dynamic("shy", "-some-other-bogus-world-", 0.0)] });
    let configuration = json!({ "worlds": [{ "name": "my world" }] });
    let dynmap = vec![
        ("/up/configuration", configuration.clone()),
        ("/up/world/my%20world/0", update.clone()),
    ];
    let script = "var config = {\n url : {\n  configuration: 'standalone/dynmap_config.json?_={timestamp}',\n  update: 'standalone/dynmap_{world}.json?_={timestamp}'\n }\n};";
    let standalone = vec![
        ("/standalone/config.js", script.into()),
        ("/standalone/dynmap_config.json?_=0", configuration),
        ("/standalone/dynmap_my%20world.json?_=0", update),
    ];
    let square = |name, world, x| json!({ "name": name, "world": world, "x": x, "z": 2 });
    let players =
        [square("ann", "minecraft_overworld", 1.5), square("bob", "minecraft_the_nether", -9.0)];
    let squaremap = vec![
        ("/map/settings.json", "<html>".into()),
        ("/map/tiles/players.json", json!({ "players": players })),
    ];
    let sites = [
        ("BlueMap", bluemap, "/#world:0:0"),
        ("Dynmap", dynmap, ""),
        ("Dynmap", standalone, "/?worldname=world"),
        ("squaremap", squaremap, "/map/index.html"),
    ];
    for (kind, pages, path) in sites {
        let folder = Folder::new();
        folder.assert_says(&format!("record http://{}{path} {BRIEFLY}", files(pages)), 0, &[kind]);
        assert_eq!(rows(&folder).len(), 2, "{}", log(&folder));
        assert_eq!(replayed(&folder), json!([["overworld", 1.5], ["nether", -9.0]]), "{kind}");
    }
}

/// A squaremap with ann at `x`. It is down while that is negative, and hides her while it is 0.
fn moving_site() -> (String, Arc<AtomicI32>) {
    let x = Arc::new(AtomicI32::new(1));
    let own = x.clone();
    let address = site(move |path| match (path, own.load(Ordering::SeqCst)) {
        (_, ..0) => (502, String::new()),
        ("/tiles/players.json", x) => {
            let player =
                |name, x| json!({ "name": name, "world": "world", "x": x, "y": 64, "z": 0 });
            let players = [player("a \"b\", c", 9000), player("ann", x)];
            (200, json!({ "players": players[..1 + usize::from(x > 0)] }).to_string())
        }
        _ => (404, String::new()),
    });
    (address, x)
}

#[test]
fn nobody_walks_across_an_outage_an_absence_or_a_restart() {
    let (folder, (address, x)) = (Folder::new(), moving_site());
    let start =
        || Process::start(folder.command(&format!("record {address} --out log.csv --every 100ms")));
    let go_to = |to: i32| {
        x.store(to, Ordering::SeqCst);
        until("two rows", || log(&folder).matches(&format!("ann,world,{to}.00")).count() >= 2);
    };
    let recorder = start();
    go_to(1);
    folder.assert_says(&format!("record {address} {BRIEFLY}"), 2, &["another process"]);
    x.store(-1, Ordering::SeqCst);
    let recorder = recorder.once_it_says("goes on trying");
    go_to(2);
    x.store(0, Ordering::SeqCst);
    until("a poll without ann", || {
        log(&folder).lines().rev().take(2).all(|row| !row.contains("ann"))
    });
    go_to(3);
    drop(recorder);
    // Within one tick, a replay would show a jump and no second visit.
    std::thread::sleep(std::time::Duration::from_millis(200));
    let file = std::fs::File::options().append(true).open(folder.path("log.csv"));
    write!(file.unwrap(), "2030-01-01T00:00:00.000Z,ann,world,5.00,64.00,12").unwrap();
    x.store(4, Ordering::SeqCst);
    let mut recorder = start();
    go_to(4);
    assert_eq!(recorder.stop().0, Some(0));

    folder.json("replay log.csv --json --set regions_only=true --events e");
    let events = std::fs::read_to_string(folder.path("e")).unwrap();
    assert_eq!(events.matches("\"ann joined").count(), 4, "{}", log(&folder));
    assert!(events.contains(r#"a \"b\", c joined"#) && !log(&folder).contains("2030"));
}

#[test]
fn pseudonyms_are_stable_and_never_mixed_with_names() {
    let (folder, (address, _)) = (Folder::new(), moving_site());
    let record = format!("record {address} {BRIEFLY}");
    for _ in 0..2 {
        folder.assert_says(&format!("{record} --pseudonyms"), 0, &[]);
    }
    assert!(rows(&folder).len() == 2 && !log(&folder).contains("ann"), "{}", log(&folder));
    assert_eq!(
        folder.json("replay log.csv --json --set regions_only=true")["run"]["peak_players"],
        2
    );
    folder.assert_says(&record, 2, &["other names"]);
    folder.assert_says(&format!("{record} --pseudonyms=other.key"), 2, &["other names"]);
    assert!(!folder.path("other.key").exists());
    folder.assert_says(&format!("record {address} --out log.csv.gz"), 2, &["plain text"]);
}

/// A server with ann, bob and 200 more. It hangs up after every ten commands if it `restarts`.
fn rcon(knows_execute: bool, restarts: bool) -> String {
    let others = if knows_execute { 200 } else { 0 };
    let mut players =
        vec![("ann".to_owned(), "1.5d", "overworld"), ("bob".to_owned(), "-9.0E0d", "the_nether")];
    players.extend((0..others).map(|n| (format!("player{n}"), "0.0d", "overworld")));
    listen(move |mut socket| {
        let data = |(name, x, world): &(String, &str, &str), key: &str| match key {
            "Pos" => format!("§c[Admin] {name} has the following entity data: [{x}, 64.0d, 2.0d]"),
            _ => format!("{name} has the following entity data: \"minecraft:{world}\""),
        };
        for _ in 0..if restarts { 10 } else { usize::MAX } {
            let mut packet = [0; 1460];
            let length @ 14.. = socket.read(&mut packet).unwrap_or(0) else { return };
            let (mut id, is_login) = (packet[4..8].to_vec(), packet[8] == 3);
            let text = std::str::from_utf8(&packet[12..length - 2]).unwrap();
            let answer = match text.split(' ').collect::<Vec<_>>()[..] {
                _ if is_login => String::new(),
                ["list"] => "There are 2 of a max of 20 players online: ann, bob".to_owned(),
                ["execute", .., key] if knows_execute => {
                    players.iter().map(|it| data(it, key)).collect()
                }
                ["data", .., name, key] => {
                    data(players.iter().find(|it| it.0 == name).unwrap(), key)
                }
                _ => "Unknown or incomplete command, see below for error".to_owned(),
            };
            if is_login && text != PASSWORD {
                id = vec![255; 4];
            }
            let parts = answer.as_bytes().chunks(4096).chain(answer.is_empty().then_some(&[][..]));
            for part in parts {
                let (length, kind) =
                    ((part.len() as i32 + 10).to_le_bytes(), [2 * u8::from(is_login), 0, 0, 0]);
                socket.write_all(&[&length, &id[..], &kind, part, &[0, 0]].concat()).ok();
            }
        }
    })
}

#[test]
fn rcon_gives_every_player_and_its_password_is_never_written() {
    for (knows_execute, restarts, password, code) in [
        (true, false, PASSWORD, 0),
        (false, false, PASSWORD, 0),
        (true, true, PASSWORD, 0),
        (true, false, "hunter2-wrong", 2),
    ] {
        let folder = Folder::new();
        let record = format!(
            "record rcon://{} --out log.csv --every 100ms --for 2s",
            rcon(knows_execute, restarts)
        );
        let mut command = folder.command(&record);
        command.env("CHUNKLOOM_RCON_PASSWORD", password).env("RUST_LOG", "trace");
        let mut recorder = Process::start(command);
        let (ended, output) = recorder.wait();
        let all = output + &recorder.notes() + &log(&folder);
        assert!(ended == Some(code) && !all.contains("hunter2"), "{all}");
        if code == 0 {
            assert_eq!(rows(&folder).len(), if knows_execute { 202 } else { 2 });
            assert_eq!(replayed(&folder), json!([["overworld", 1.5], ["nether", -9.0]]));
            assert_eq!(log(&folder).contains("// gap"), restarts);
        }
    }
}

#[test]
fn what_cannot_be_recorded_is_refused_and_leaves_no_file() {
    let folder = Folder::new().with("mine.csv", "a,b\n");
    let (blank, down) = (files(Vec::new()), site(|_| (502, String::new())));
    for (source, why) in [
        (format!("http://ann:hunter2@{blank}"), "no BlueMap, Dynmap or squaremap"),
        (down, "502"),
        (format!("rcon://:hunter2@{blank}"), "CHUNKLOOM_RCON_PASSWORD"),
        (format!("ftp://{blank}"), "not a web address"),
    ] {
        let finished = folder.assert_says(&format!("record {source} {BRIEFLY}"), 2, &[why]);
        assert!(!finished.stderr.contains("hunter2") && !folder.path("log.csv").exists());
    }
    folder.assert_says(&format!("record {blank} --out mine.csv"), 2, &["other than a recording"]);
    folder.assert_says(&format!("record {blank} --out log.csv --every 0"), 2, &["--every"]);
}
