//! `regions_only` against the engine itself.

use std::fmt::Write;

use chunkloom::Random;
use serde_json::{Value, json};

use crate::folder::Folder;

const FLAT: &str = "lod.enabled = false\ndimensions.overworld.generator = 'flat'
    dimensions.nether.generator = 'flat'\nworld.mobs_per_player = 0\nworld.random_tick_speed = 0\n";

/// All that the two kinds of run must agree on.
fn regions_of(folder: &Folder, regions_only: bool) -> Value {
    let flags = format!("run s.toml --json --events e.jsonl --set regions_only={regions_only}");
    let report = folder.json(&flags);
    // Who is nearest depends on where in its chunk each player is, which `regions_only` leaves out.
    let lines = std::fs::read_to_string(folder.path("e.jsonl")).unwrap();
    let of_regions = lines.lines().filter(|line| line.contains(r#""event":"region"#));
    let mut events: Vec<_> = of_regions.filter_map(|it| it.split(r#""others""#).next()).collect();
    events.sort();
    let players = report["players"].as_object().unwrap().iter();
    let places: Vec<_> =
        players.map(|(name, it)| json!([name, it["dimension"], it["x"], it["z"]])).collect();
    json!({
        "counts": [report["regions"], report["chunks"]["peak_loaded"], report["run"]["ticks"]],
        "snapshots": report["snapshots"],
        "forecast": [report["forecast"]],
        "places": places,
        "events": events,
    })
}

/// Returns the counts of regions.
fn assert_alike(folder: &Folder) -> Value {
    let (full, regions_only) = (regions_of(folder, false), regions_of(folder, true));
    for (key, items) in full.as_object().unwrap() {
        let (items, others) = (items.as_array().unwrap(), regions_only[key].as_array().unwrap());
        let scenario = std::fs::read_to_string(folder.path("s.toml")).unwrap();
        items.iter().zip(others).for_each(|(one, other)| assert_eq!(one, other, "{scenario}"));
        assert_eq!(items.len(), others.len(), "{key}");
    }
    full["counts"][0].clone()
}

fn snapshots(ticks: u64, period: usize) -> String {
    let times: Vec<_> = (0..ticks).step_by(period).map(|tick| format!("{tick}t")).collect();
    format!("snapshots = {times:?}\n")
}

#[test]
fn a_servers_log_gives_the_engines_regions_at_every_snapshot() {
    let settings =
        "world.view_distance = 3\nworld.ticket_margin = 19\ntraces.log.file = 'log.csv'\n[cost]";
    let folder = Folder::new()
        .with("s.toml", format!("{FLAT}{}{settings}", snapshots(6000, 10)))
        .with("log.csv", include_str!("../data/logs/server.csv"));
    let counts = assert_alike(&folder);
    assert!(counts["merges"].as_u64() > Some(0) && counts["splits"].as_u64() > Some(0), "{counts}");
}

fn made_up(seed: u64) -> String {
    let mut random = Random::new(seed);
    let (shift, view, delay) =
        (random.between(2, 4), random.between(0, 2), random.between(0, 2) * 7);
    let mut text = format!(
        "{FLAT}{}seed = {seed}\nduration = '150t'\nregions.section_shift = {shift}
        regions.max_dead_fraction = 0.1\nregions.single = {}\nworld.view_distance = {view}
        world.simulation_distance = 1\nworld.ticket_margin = {}\nworld.unload_delay = '{delay}t'
        cost = {{ cores = 2, player_ms = 9, chunk_ms = 0.5 }}
        swarms.a = {{ count = 6, spacing = 900, speed = 150, behaviour = 'explore', join_over = '2s' }}
        swarms.b = {{ count = 4, spacing = 1500, speed = 90, range = 500, behaviour = 'build' }}\n",
        snapshots(150, 1),
        seed % 8 == 7,
        random.between(0, 5),
    );
    let place = |random: &mut Random| [(); 2].map(|()| random.between(-1800, 1800));
    for player in 0..5 {
        let (mut tick, mut path) = (0, String::new());
        for _ in 0..5 {
            tick += random.between(1, 28);
            let ([x, z], teleport) = (place(&mut random), random.chance(0.4));
            let dimension = if random.chance(0.2) { "nether" } else { "overworld" };
            write!(path, "{{ at = '{tick}t', x = {x}, z = {z}, teleport = {teleport}, dimension = '{dimension}' }},").unwrap();
        }
        let leave = tick + random.between(0, 2);
        writeln!(text, "players.p{player} = {{ leave = '{leave}t', path = [{path}] }}").unwrap();
    }
    let ([x, z], [far_x, far_z]) = (place(&mut random), place(&mut random));
    text + &format!(
        "events = [{{ at = '9t', do = 'lag', pos = [{x}, {z}], millis = 0, for = '40t' }},
          {{ at = '30t', do = 'fill', from = [{far_x}, 70, {far_z}], to = [{x}, 70, {far_z}], block = 'glass' }}]"
    )
}

#[test]
fn any_scenario_gives_the_engines_regions_causes_and_forecast_in_every_tick() {
    let seeds = std::env::var("CHUNKLOOM_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let splits =
        |seed| assert_alike(&Folder::new().with("s.toml", made_up(seed)))["splits"].as_u64();
    assert!((0..seeds).filter_map(splits).sum::<u64>() > seeds);
}

#[test]
fn years_in_which_nothing_changes_are_skipped() {
    let scenario = "regions_only = true\nduration = '2000d'\nsnapshots = ['1999d']
        swarms.a = { count = 20, behaviour = 'idle' }\ncost = { cores = 2, player_ms = 10, entity_ms = 0, chunk_ms = 0 }";
    let report = Folder::new().with("s.toml", scenario).json("run s.toml --json --html r.html");
    assert_eq!(report["run"]["ticks"], 2000 * 86_400 * 20_u64);
    assert_eq!(report["snapshots"][0]["regions"][19]["entities"], 10);
    assert_eq!(
        json!([report["forecast"]["tps_p5"], report["chunks"]["generated"]]),
        json!([10.0, 0])
    );
}

#[test]
fn what_needs_an_engine_is_refused() {
    let folder = Folder::new().with("s.toml", "regions_only = true");
    for flag in ["--world w", "--base w", "--dashboard 0", "--listen 0", "--hold"] {
        let finished = folder.run(&format!("run s.toml {flag}"));
        assert!(
            finished.code == Some(2) && finished.stderr.contains("regions_only"),
            "{finished:?}"
        );
    }
}
