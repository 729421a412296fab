//! The names that scripts, scenarios and dashboards depend on, as the running binary gives them.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::folder::Folder;
use crate::listing::{self, assert_still_offered};
use crate::served::Served;

/// A folder with `s.toml`, a small scenario that fills every part of a report.
fn folder() -> Folder {
    Folder::new()
        .with("s.toml", listing::read("scenarios/full-report.toml"))
        .with("log.csv", listing::read("scenarios/log.csv"))
}

/// The lines that follow `heading` in a help text, as far as the next heading.
fn section<'a>(help: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = help.lines().skip_while(move |line| *line != heading).skip(1);
    lines.take_while(|line| line.is_empty() || line.starts_with(' '))
}

/// The flags of a help text, and each flag with each word that it accepts.
fn flags(help: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in section(help, "Arguments:").chain(section(help, "Options:")) {
        let words = line.split_whitespace().map(|word| word.trim_end_matches(','));
        let names: Vec<_> = words.take_while(|word| word.starts_with('-')).collect();
        found.extend(names.iter().map(|name| (*name).to_owned()));
        if let Some((_, choices)) = line.split_once("[possible values: ") {
            for choice in choices.trim_end_matches(']').split(", ") {
                found.push([&names[..], &[choice]].concat().join(" "));
            }
        }
    }
    found
}

#[test]
fn subcommands_and_flags_stay() {
    let folder = Folder::new();
    let help = folder.run("-h").stdout;
    let mut found = flags(&help);
    for command in section(&help, "Commands:").filter_map(|line| line.split_whitespace().next()) {
        let help = folder.run(&format!("{command} -h")).stdout;
        found.push(command.to_owned());
        found.extend(flags(&help).iter().map(|flag| format!("{command} {flag}")));
    }
    assert_still_offered("flags.txt", found);
}

/// An unknown key or word is an error, so it is enough that this file is accepted.
#[test]
fn scenario_keys_stay() {
    let folder = Folder::new();
    let mut command = folder.command("check every-key.toml");
    let output = command.current_dir(listing::path("scenarios")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The path of every key in `value`. The items of a list share the path `list[]`.
fn key_paths(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(entries) => {
            let with_children = |(key, value)| {
                let path = format!("{path}.{key}");
                [key_paths(&path, value), vec![path]].concat()
            };
            entries.iter().flat_map(with_children).collect()
        }
        Value::Array(items) => {
            items.iter().flat_map(|item| key_paths(&format!("{path}[]"), item)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn report_keys_stay() {
    let folder = folder();
    let mut found = Vec::new();
    let mut collect = |arguments: &str| {
        let command = arguments.split(' ').next().unwrap();
        found.extend(key_paths(command, &folder.json(&format!("{arguments} --json"))));
    };
    collect("run s.toml --world w --events events.jsonl");
    collect("replay log.csv --set regions_only=true --set cost.cores=2 --set snapshots=['1s']");
    collect("check s.toml --set traces.log.file=log.csv");
    collect("sweep s.toml --vary seed=1 --set regions_only=true");
    collect("pregen s.toml --world p --radius 0");
    std::fs::write(folder.path("w/region/r.9.9.mca"), "not a region file").unwrap();
    let inspection = folder.run("inspect w --column 0,0 --json").stdout;
    let server = Served::start(folder.command("run s.toml --listen 0 --hold"), "listening on ");
    collect(&format!("watch {} --radius 4", server.address));

    found.extend(key_paths("inspect", &serde_json::from_str(&inspection).unwrap()));
    for line in std::fs::read_to_string(folder.path("events.jsonl")).unwrap().lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        found.extend(key_paths(&format!("--events {}", event["event"].as_str().unwrap()), &event));
    }
    assert_still_offered("report-keys.txt", found);
}

/// Each metric with its type, and each series with its labels. Buckets and sums follow from a type.
fn metric_names(server: &Served) -> Vec<String> {
    let text = String::from_utf8(server.get("/metrics").1).unwrap();
    let name = |line: &str| match line.strip_prefix("# TYPE ") {
        Some(name_and_type) => Some(name_and_type.to_owned()),
        None => {
            let (series, _) = line.rsplit_once(' ').filter(|_| !line.starts_with('#'))?;
            let (name, _) = series.split_once('{')?;
            (!name.ends_with("_bucket") && !name.ends_with("_sum")).then(|| series.to_owned())
        }
    };
    text.lines().filter_map(name).collect()
}

/// Some series exist only once a region has ticked for a while, or a worker has joined.
fn assert_metrics_appear(name: &str, server: &Served) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !listing::lost(name, metric_names(server)).is_empty() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_still_offered(name, metric_names(server));
}

/// Some metrics come from `/proc`.
#[cfg(target_os = "linux")]
#[test]
fn metrics_stay() {
    let folder = folder();
    let arguments = "run s.toml --dashboard 0 --hold --clock realtime \
                     --set dimensions.overworld.generator=cities";
    assert_metrics_appear("metrics.txt", &Served::dashboard(folder.command(arguments)));
}

#[cfg(all(unix, feature = "nats"))]
#[test]
#[ignore = "needs nats-server"]
fn broker_metrics_stay() {
    use crate::nats_server::NatsServer;
    use crate::process::Process;

    let (folder, broker) = (folder(), NatsServer::start(""));
    let nats = format!("--nats {}", broker.url());
    let worker = Process::start(folder.command(&format!("worker --name one {nats}")));
    let _worker = worker.once_it_says("waiting for jobs");
    let arguments = format!("run s.toml --dashboard 0 --hold --set generation.radius=8 {nats}");
    assert_metrics_appear("worker-metrics.txt", &Served::dashboard(folder.command(&arguments)));
}

#[test]
fn dashboard_routes_stay() {
    let folder = folder();
    let server = Served::dashboard(folder.command("run s.toml --dashboard 0 --hold"));
    assert_eq!(server.get("/no/such/route").0, 404);
    let routes = listing::read("routes.txt");
    let served = routes.lines().filter(|route| server.get(route).0 == 200);
    assert_still_offered("routes.txt", served.map(str::to_owned));
}
