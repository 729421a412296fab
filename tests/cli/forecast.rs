//! `[cost]` and the forecast, on layouts whose answers can be worked out by hand.

use serde_json::{Value, json};

use crate::folder::Folder;

/// A crowd in one place and hermits each in their own, where a player costs 5 ms.
fn layout(crowd: u32, hermits: u32) -> Folder {
    let scenario = format!(
        "regions_only = true\nduration = '60s'
        swarms.crowd = {{ count = {crowd}, behaviour = 'idle', spacing = 0, center = [-900000, 0] }}
        swarms.hermits = {{ count = {hermits}, behaviour = 'idle' }}
        cost = {{ cores = 4, player_ms = 5, entity_ms = 0, chunk_ms = 0 }}"
    );
    Folder::new().with("s.toml", scenario)
}

fn forecast(folder: &Folder, flags: &str) -> Value {
    folder.json(format!("run s.toml --json {flags}").trim())["forecast"].clone()
}

fn pick(forecast: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| forecast.pointer(&format!("/{key}")).unwrap().clone()).collect()
}

#[test]
fn one_large_region_is_the_limit_however_many_cores() {
    let (folder, keys) =
        (layout(20, 10), ["tps_min", "tps_p5", "mspt_max", "cores_busy_max", "limit"]);
    for cores in [4, 64] {
        let forecast = forecast(&folder, &format!("--set cost.cores={cores}"));
        assert_eq!(pick(&forecast, &keys), json!([10.0, 10.0, 100.0, 2.0, "region"]));
        assert_eq!(pick(&forecast, &["single/tps_p5", "single/mspt_max"]), json!([6.67, 150.0]));
    }
    let summary = folder.run("run s.toml").stdout;
    for part in
        ["forecast, from the costs", "one large region (20 players", "5 ms a player", "6.7 TPS"]
    {
        assert!(summary.contains(part), "{summary}");
    }
}

#[test]
fn many_small_regions_are_limited_by_the_cores() {
    let folder = layout(0, 80);
    let short = forecast(&folder, "");
    assert!((short["tps_p5"].as_f64().unwrap() - 10.0).abs() < 0.5, "{short}");
    assert_eq!(pick(&short, &["limit", "cores_busy_max"]), json!(["cores", 4.0]));
    let ample = forecast(&folder, "--set cost.cores=10");
    assert_eq!(pick(&ample, &["tps_min", "cores_busy_max", "limit"]), json!([20.0, 8.0, "none"]));
}

#[test]
fn tps_p5_weighs_players_and_time() {
    let keys = ["tps_min", "tps_p5"];
    let few = forecast(&layout(20, 400), "--set cost.cores=500");
    assert_eq!(pick(&few, &keys), json!([10.0, 20.0]), "20 of 420 are under 5%");
    let more = forecast(&layout(20, 360), "--set cost.cores=500");
    assert_eq!(pick(&more, &keys), json!([10.0, 10.0]), "20 of 380 are over");

    let brief = "regions_only = true\nduration = '10m'\ncost = { player_ms = 40, entity_ms = 0, chunk_ms = 0 }
        players.a.path = [{}]\nplayers.b = { path = [{}], leave = '10s' }";
    let folder = Folder::new().with("s.toml", brief);
    assert_eq!(pick(&forecast(&folder, ""), &keys), json!([12.5, 20.0]));
    assert_eq!(
        pick(&forecast(&folder, "--set warmup=20s"), &["tps_min", "mspt_max"]),
        json!([20.0, 40.0])
    );
}

#[test]
fn a_tick_is_priced_from_players_entities_and_simulated_chunks() {
    let scenario = "duration = '2s'\nlod.enabled = false\ndimensions.overworld.generator = 'flat'
        world = { view_distance = 3, simulation_distance = 2, mobs_per_player = 0 }
        players.a.path = [{}]\nplayers.b.path = [{ x = 16 }]
        events = [{ do = 'spawn', pos = [0, 0], count = 7 }]
        cost = { player_ms = 10, entity_ms = 0.01, chunk_ms = 0.1 }";
    let folder = Folder::new().with("s.toml", scenario);
    for clock in ["lockstep", "realtime"] {
        let forecast = forecast(&folder, &format!("--clock {clock}"));
        assert_eq!(pick(&forecast, &["mspt_max", "largest/chunks"]), json!([23.07, 30]), "{clock}");
    }
    let regions_only = forecast(&folder, "--set regions_only=true --set world.mobs_per_player=4");
    assert_eq!(regions_only["mspt_max"], 23.08);
    let fitted = forecast(&folder, "--set cost.observed={at='1s',mspt=46.14}");
    assert_eq!(fitted["mspt_max"], 46.14);
}

#[test]
fn observed_scales_the_costs_to_the_busiest_region_and_the_html_charts_it() {
    let folder = layout(20, 10);
    let forecast = forecast(&folder, "--set cost.observed={at='30s',mspt=25} --html r.html");
    let keys = ["mspt_max", "cost/player_ms", "cost/scale"];
    assert_eq!(pick(&forecast, &keys), json!([25.0, 1.25, 0.25]));
    let charts = &crate::observe::data_of(&folder, "r.html")["forecast"];
    assert_eq!(
        pick(charts, &["samples/59/mspt_max", "samples/59/single_mspt"]),
        json!([25.0, 37.5])
    );
}

#[test]
fn a_classic_server_ticks_all_dimensions_on_one_thread() {
    let scenario = "regions_only = true\nduration = '60s'\nregions.single = true
        swarms.a = { count = 7, behaviour = 'idle' }
        swarms.b = { count = 3, behaviour = 'idle', dimension = 'nether' }
        cost = { cores = 1, observed = { at = '10s', mspt = 80 } }";
    let folder = Folder::new().with("s.toml", scenario);
    let keys = ["tps_min", "tps_p5", "single/tps_p5", "classic/tps_p5"];
    assert_eq!(pick(&forecast(&folder, ""), &keys), json!([12.5, 12.5, 12.5, 12.5]));
    let on_folia = "--set regions.single=false --set cost.cores=8 --set cost.observed.classic=true";
    assert_eq!(pick(&forecast(&folder, on_folia), &keys), json!([20.0, 20.0, 17.86, 12.5]));
}

#[test]
fn a_sweep_fits_a_reading_once() {
    let reading = "--set regions.single=true --set cost.observed={at='1s',mspt=60}";
    let vary = "--vary regions.single=true,false --vary swarms.crowd.count=20,40";
    let rows = layout(20, 10).json(&format!("sweep s.toml --json {reading} {vary}"));
    let longest = rows.as_array().unwrap().iter().map(|it| &it["report"]["forecast"]["mspt_max"]);
    assert_eq!(longest.collect::<Vec<_>>(), [60.0, 100.0, 40.0, 80.0]);
}

#[test]
fn players_in_sight_and_chunks_with_no_player_have_a_cost() {
    let scenario = "duration = '4s'\nlod.enabled = false\ndimensions.overworld.generator = 'flat'
        world = { view_distance = 2, simulation_distance = 0, mobs_per_player = 0 }
        players = { a.path = [{}], b.path = [{}], c.path = [{ x = 32 }], d.path = [{ x = 64 }] }
        events = [{ do = 'keep_loaded', pos = [9000, 0], radius = 3, for = '2s' }]
        cost = { player_ms = 0, entity_ms = 0, chunk_ms = 0 }";
    let folder = Folder::new().with("s.toml", scenario);
    for mode in ["--set regions_only=true", "--set regions_only=false"] {
        let longest =
            |flags: &str| forecast(&folder, &format!("{mode} {flags}"))["mspt_max"].clone();
        assert_eq!(longest("--set cost.pair_ms=1"), 8.0, "a and b see two, c three, and d one");
        assert_eq!(longest("--set cost.chunk_ms=1"), 49.0);
        assert_eq!(longest("--set cost.chunk_ms=1 --set warmup=3s"), 3.0);
    }
}

#[test]
fn costs_that_cannot_be_used_are_refused() {
    for (text, why) in [
        ("cost.cores = 0", "from 1 to 4096"),
        ("cost.player_ms = -1", "from 0 to 60000"),
        ("cost.chunk_ms = nan", "from 0 to 60000"),
        ("cores = 4", "belongs in `[cost]`"),
        ("cost.observed = { mspt = 4 }", "`at` is missing"),
        ("cost.observed = { at = '1s', mspt = 4 }", "no region costs anything"),
        ("duration = '1s'\ncost.observed = { at = '2s', mspt = 4 }", "past the `duration`"),
        ("expect.'forecast.tps_min' = 0", "no forecast without `[cost]`"),
    ] {
        let finished = Folder::new().with("s.toml", text).run("run s.toml");
        assert!(finished.code == Some(2) && finished.stderr.contains(why), "{finished:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_guides_commands_work_as_written_and_print_what_it_says() {
    let (guide, folder) = (include_str!("../../docs/capacity-planning.md"), Folder::new());
    let scenarios = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios");
    std::os::unix::fs::symlink(scenarios, folder.path("scenarios")).unwrap();
    let blocks = |kind| guide.split(kind).skip(1).map(|rest| rest.split("```").next().unwrap());
    let script =
        format!("chunkloom() {{ \"$0\" \"$@\"; }}\n{}", blocks("```sh\n").collect::<String>());
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", &script, env!("CARGO_BIN_EXE_chunkloom")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(blocks("\n\n```\n").inspect(|it| assert!(printed.contains(it), "{it}")).count(), 2);
}
