//! `worker` and `--nats`, with a real broker.

use std::time::Duration;

use chunkloom::{
    BlockState, Broker, BrokerSettings, Builder, ChunkDraft, ChunkPos, DataMap, Dimension, Engine,
    Feature, FeatureContext, GenerateError, Generator, LodClient, LodRequest, MOB, Position, Rule,
    Worker,
};
use rustix::process::Signal;
use serde_json::Value;

use crate::folder::Folder;
use crate::nats_server::NatsServer;
use crate::process::Process;
use crate::served::Served;

const CITIES: &str =
    "dimensions.overworld = { generator = 'cities', assets = 'assets', max_floors = 9 }";
const WATCHER: &str = "duration = '2s'\nworld.view_distance = 3\ngeneration.radius = 24\nlod.radius = 32
    players.a.path = [{}]\nevents = [{ at = '1s', do = 'set_block', pos = [300, 200, 0], block = 'gold_block' }]";

/// It runs in an empty folder, so all that it knows comes from the owner.
fn worker(server: &NatsServer, flags: &str) -> (Process, Folder) {
    let folder = Folder::new();
    let command = folder.command(&format!("worker --threads 1 --nats {}{flags}", server.url()));
    (Process::start(command).once_it_says("waiting for jobs"), folder)
}

fn pregen(folder: &Folder, server: &NatsServer, flags: &str) -> Process {
    Process::start(
        folder.command(&format!("pregen s.toml --json --world w --nats {} {flags}", server.url())),
    )
}

/// What is on the disk is read again, so the digests that workers claim are not relied on.
fn assert_as_if_local(folder: &Folder, report: &Value, flags: &str) {
    let local = folder.json(&format!("pregen s.toml --json --world local {flags}"));
    let stored = folder.json(&format!("pregen s.toml --json --world w {flags}"));
    assert_eq!([&report["digest"], &stored["digest"]], [&local["digest"]; 2]);
    assert_eq!([&report["generated"], &stored["skipped"]], [&local["chunks"]; 2]);
}

fn await_first_save(folder: &Folder) {
    while !folder.path("w/region/r.0.0.mca").exists() {
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn an_unreachable_broker_is_an_error_that_keeps_the_password_and_makes_no_world() {
    // Bound and not listening, so it refuses, and no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (address, folder) = (socket.local_addr().unwrap(), Folder::new().with("s.toml", ""));
    for command in [
        "worker --nats",
        "run s.toml --world w --nats",
        "pregen s.toml --world w --radius 1 --nats",
        "worker",
    ] {
        let finished = folder.run(&format!("{command} nats://ann:hunter2@{address}"));
        assert!(
            finished.code == Some(2) && finished.stderr.contains(&address.to_string()),
            "{finished:?}"
        );
        assert!(!finished.stderr.contains("hunter2") && !folder.path("w").exists(), "{finished:?}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn broker_and_two_workers_make_two_worlds_at_once_in_pieces_under_its_limit() {
    let server = NatsServer::start("max_payload: 4096");
    let _workers = [worker(&server, ""), worker(&server, "")];
    let style = include_str!("../../src/worldgen/cities/assets/builtin/styles/default.toml");
    let style =
        format!("{}{}", style.replace("gray_concrete", "gold_block"), "# more\n".repeat(2000));
    let cities = Folder::new().with("s.toml", CITIES).with("assets/styles/default.toml", style);
    let worlds = [
        (cities, "--radius 20"),
        (Folder::new().with("s.toml", "seed = 9"), "--radius 12 --light"),
    ];
    let owners = worlds.each_ref().map(|(folder, flags)| pregen(folder, &server, flags));
    for ((folder, flags), owner) in worlds.iter().zip(owners) {
        let (report, notes) = owner.finish();
        assert_eq!(report["remote"], report["chunks"], "{notes}");
        assert_as_if_local(folder, &report, flags);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn broker_restarts_and_workers_die_or_hang_and_nothing_is_lost_or_doubled() {
    for (generator, flags) in [("terrain", "--radius 56"), ("cities", "--radius 40")] {
        let mut server = NatsServer::start("");
        let [killed, hung, _survivor] = [(); 3].map(|()| worker(&server, ""));
        let folder =
            Folder::new().with("s.toml", format!("dimensions.overworld.generator = '{generator}'"));
        let owner = pregen(&folder, &server, flags);
        await_first_save(&folder);
        drop(killed);
        hung.0.signal(Signal::STOP);
        server.restart();
        let owner = owner.once_it_says("gone silent");
        hung.0.signal(Signal::CONT);
        let (report, notes) = owner.finish();
        assert!(
            notes.contains("broker has gone") && report["remote"].as_u64() > Some(0),
            "{notes}"
        );
        assert_as_if_local(&folder, &report, flags);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn broker_with_no_workers_or_gone_for_good_leaves_the_owner_to_carry_on_alone() {
    let (mut server, folder) = (NatsServer::start(""), Folder::new().with("s.toml", ""));
    let (report, notes) = pregen(&folder, &server, "--radius 8").finish();
    assert!(report["remote"] == 0 && notes.matches("no workers").count() == 1, "{notes}");

    let (_worker, folder) = (worker(&server, ""), Folder::new().with("s.toml", ""));
    let owner = pregen(&folder, &server, "--radius 40");
    await_first_save(&folder);
    server.kill();
    let (report, notes) = owner.finish();
    assert!(notes.contains("no workers"), "{notes}");
    assert_as_if_local(&folder, &report, "--radius 40");
}

#[test]
#[ignore = "needs nats-server"]
fn broker_gives_a_run_the_same_world_and_shows_each_workers_rate() {
    let (server, folder) = (NatsServer::start(""), Folder::new().with("s.toml", WATCHER));
    let _worker = worker(&server, " --name <b>\u{1b}one");
    let nats = format!("--nats {}", server.url());
    for keys in ["", " --set generation.save_normal_chunks=false"] {
        let [local, remote] = [("local", "--threads 2"), ("w", &*nats)].map(|(world, flags)| {
            std::fs::remove_dir_all(folder.path(world)).ok();
            let report = folder.json(&format!("run s.toml --json --world {world} {flags}{keys}"));
            (
                report,
                folder.json(&format!("inspect {world} --json --column 300,0 --column -200,90")),
            )
        });
        assert_eq!(
            (&remote.0["digest"], &remote.0["lod"]["missing"]),
            (&local.0["digest"], &0.into())
        );
        assert_eq!(
            [&remote.1["chunks"], &remote.1["columns"]],
            [&local.1["chunks"], &local.1["columns"]]
        );
        assert!(remote.0["generation"]["remote"].as_u64() > Some(1000), "{}", remote.0);
    }

    let served =
        Served::dashboard(folder.command(&format!("run s.toml --hold --dashboard 0 {nats}")));
    let state = served
        .json_when("/data/state", |it| it["workers"]["workers"][0]["rate"].as_f64() > Some(0.0));
    let name = state["workers"]["workers"][0]["name"].as_str().unwrap();
    assert!(name.ends_with("one") && !name.contains('\u{1b}'), "{name}");
    let metrics = String::from_utf8(served.get("/metrics").1).unwrap();
    let named = |text: &str, prefix: &str, end: char| -> Vec<String> {
        let rests = text.lines().filter_map(|line| line.strip_prefix(prefix));
        rests.map(|rest| rest.split(end).next().unwrap().to_owned()).collect()
    };
    let listed = named(include_str!("../../docs/observability.md"), "| `chunkloom_worker", '`');
    assert_eq!(named(&metrics, "# TYPE chunkloom_worker", ' '), listed);
}

#[test]
#[ignore = "needs nats-server"]
fn broker_passes_on_a_refusal_of_other_elevation_data() {
    let (server, island) =
        (NatsServer::start(""), include_bytes!("../../scenarios/data/island.tif"));
    let mut other = island.to_vec();
    other.push(0);
    let data = Folder::new().with("same/island.tif", island).with("other/island.tif", other);
    let [_same, other] = ["same", "other"].map(|name| {
        worker(&server, &format!(" --name {name} --data {}", data.path(name).display()))
    });
    let scenario = "dimensions.overworld = { generator = 'earth', source = 'island.tif', origin = { lat = 45, lon = -30 } }";
    let folder = Folder::new().with("s.toml", scenario).with("island.tif", island);
    let (report, notes) = pregen(&folder, &server, "--radius 24").finish();
    other.0.once_it_says("differs in its elevation data");
    assert!(notes.contains("other refuses the job: it differs in its elevation data"), "{notes}");
    assert_eq!(report["remote"], report["chunks"]);
    assert_as_if_local(&folder, &report, "--radius 24");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn broker_takes_credentials_and_tls_and_no_log_has_a_secret() {
    let folder = Folder::new().with("s.toml", "");
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let mut openssl = std::process::Command::new("openssl");
    assert!(
        openssl
            .args(request.split_whitespace())
            .current_dir(folder.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    let [certificate, key] = ["cert.pem", "key.pem"].map(|name| folder.path(name));
    let server = NatsServer::start(&format!(
        "authorization {{ user: ann, password: \"hunter@2\" }}
        tls {{ cert_file: {certificate:?}, key_file: {key:?}, ca_file: {certificate:?}, verify: true }}"
    ));
    let command = |words: &str, secret: &str| {
        let mut command =
            folder.command(&format!("{words} --nats tls://{secret}127.0.0.1:{}", server.port));
        command.envs([("NATS_CA", &certificate), ("NATS_CERT", &certificate), ("NATS_KEY", &key)]);
        command.env("RUST_LOG", "trace");
        command
    };
    let mut by_variables = command("worker", "");
    by_variables.envs([("NATS_USER", "ann"), ("NATS_PASSWORD", "hunter@2")]);
    let worker = Process::start(by_variables).once_it_says("waiting for jobs");
    let words = "pregen s.toml --json --world w --radius 4";
    let (report, notes) = Process::start(command(words, "ann:hunter%402@")).finish();
    assert_eq!(report["remote"], report["chunks"]);
    let refused =
        Process::start(command(words, "ann:hunter3@")).once_it_says("check the credentials");
    worker.signal(Signal::TERM);
    assert!([notes, refused.notes(), worker.finish().1].iter().all(|it| !it.contains("hunter")));
}

/// Stone, with a mob in every chunk.
struct Slab(u32);

impl Generator for Slab {
    fn name(&self) -> &str {
        "slab"
    }

    fn version(&self) -> u32 {
        self.0
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        draft.fill_layers(0, 3, BlockState::vanilla("stone")?);
        let corner = draft.pos().block(1, 4, 1);
        draft.add_entity(
            MOB,
            Position::new(corner.x.into(), 4.0, corner.z.into()),
            DataMap::default(),
        );
        Ok(())
    }
}

struct Posts;

impl Feature for Posts {
    fn name(&self) -> &str {
        "posts"
    }

    fn place(&self, context: &mut FeatureContext<'_>) -> Result<(), GenerateError> {
        context.set_block(context.pos().block(-1, 9, 0), BlockState::vanilla("oak_log")?);
        Ok(())
    }
}

fn game(version: u32) -> Builder {
    Engine::builder()
        .generator(Dimension::OVERWORLD, Slab(version))
        .feature(Dimension::OVERWORLD, Posts)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs nats-server"]
async fn broker_serves_an_embedders_own_generator_and_features() {
    let (server, folder) = (NatsServer::start(""), Folder::new());
    let connect = async || Broker::connect(BrokerSettings::new(server.url())).await.unwrap();
    let (stranger, _home) = worker(&server, "");
    for (name, version) in [("older", 1), ("same", 2)] {
        let worker = Worker::default().name(name).setup(move |_| Ok(game(version)));
        tokio::spawn(worker.run(connect().await, std::future::pending()));
    }
    let builder = || game(2).world_folder(folder.path("w")).generation(|it| it.radius = 16);
    let engine = builder().workers(connect().await).start().await.unwrap();
    let lod = engine.listen(([127, 0, 0, 1], 0).into(), None).unwrap();
    let request = LodRequest::new(&Dimension::OVERWORLD, ChunkPos::new(0, 0));
    let mut client = LodClient::connect(lod.address(), request).await.unwrap();
    while !client.is_up_to_date() {
        client.next().await.unwrap();
    }
    let made_by =
        |name| engine.metrics().value("chunkloom_worker_chunks_total", &[("worker", name)]);
    let counts = engine.statistics();
    assert!(
        counts.background_remote > 500 && counts.background_remote == counts.background_completed
    );
    assert_eq!(["older", "same"].map(made_by), [Some(0.0), Some(counts.background_remote as f64)]);
    engine.shutdown().await.unwrap();
    stranger.once_it_says("lacks the generator `slab`");

    let engine = builder().rules([Rule::Mobs]).start().await.unwrap();
    let _hold = engine.hold(&Dimension::OVERWORLD, ChunkPos::new(5, 5), 1).unwrap();
    engine.step(2).await.unwrap();
    let post = engine.block(&Dimension::OVERWORLD, ChunkPos::new(5, 5).block(15, 9, 0)).await;
    assert_eq!(post.unwrap(), BlockState::vanilla("oak_log").unwrap());
    let counts = engine.statistics();
    assert_eq!((counts.entities, counts.chunks_generated), (9, 0));
}

#[test]
#[ignore = "needs nats-server, chromium, node, and `npm ci --prefix tests/browser`"]
fn broker_and_its_workers_show_in_the_dashboards_table() {
    let (server, folder) = (NatsServer::start(""), Folder::new().with("s.toml", WATCHER));
    let _workers = [worker(&server, " --name <i>first</i>"), worker(&server, " --name second")];
    let flags = "--clock realtime --set generation.radius=200 --set lod.radius=200 --hold";
    let owner = Served::dashboard(
        folder.command(&format!("run s.toml --dashboard 0 --nats {} {flags}", server.url())),
    );
    let mut node = std::process::Command::new("node");
    node.args(["workers.mjs", &format!("http://{}/", owner.address), "<i>first</i>", "second"]);
    assert!(
        node.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser"))
            .status()
            .unwrap()
            .success()
    );
}
