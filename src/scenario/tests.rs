use chunkloom_actors::model::BlockDef;
use proptest::prelude::*;

use super::report::{Happening, Highlight, PlayerState, RegionState, Snapshot};
use super::script::Input;
use super::*;

pub(super) fn scenario(text: &str) -> Scenario {
    Scenario::from_text(text, &[]).unwrap()
}

/// Every input of a run, with its tick.
pub(super) fn inputs(scenario: &Scenario) -> Vec<(u64, Input)> {
    let mut script = scenario.script();
    let mut batch = Vec::new();
    let mut all = Vec::new();
    for tick in 0..scenario.duration_ticks() {
        script.advance(tick, &mut batch);
        all.extend(batch.iter().map(|input| (tick, input.clone())));
    }
    all
}

#[test]
fn an_error_says_where_what_and_how_to_mend_it() {
    let error = Scenario::from_text("[world]\n  view_distanse = 3", &[]).unwrap_err();
    let expected = "unknown key `view_distanse`
  ┌─ <scenario>:2:3
  │   view_distanse = 3
  = did you mean `view_distance`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn overrides_take_toml_values_and_plain_words() {
    let text = "dimensions.overworld.generator = 'terrain'\nplayers.'a.b'.path = [{ x = 1 }]";
    let overrides = [
        "name=2024",
        "seed=-1",
        "clock=realtime",
        "duration=1.5m",
        r#"snapshots=["2s", "1s", "20t"]"#,
        "regions.single = true",
        "dimensions.world.generator=flat",
        "players.\"a.b\".path.0.x=-40",
    ];
    let scenario = Scenario::from_text(text, &overrides).unwrap();
    assert_eq!((scenario.name(), scenario.seed()), ("2024", u64::MAX));
    assert_eq!((scenario.clock, scenario.duration_ticks()), (Clock::Realtime, 1800));
    assert_eq!(scenario.snapshot_ticks, [20, 40]);
    assert!(scenario.regions.single);
    assert!(matches!(scenario.dimensions[0].generator, Some(GeneratorSpec::Flat)));
    assert!(matches!(inputs(&scenario)[0].1, Input::Join { spot, .. } if spot.x == -40.0));
}

#[test]
fn a_seed_is_reported_as_it_was_written() {
    for seed in ["-9223372036854775808", "18446744073709551615"] {
        let report = scenario(&format!("seed = {seed}")).blank_report();
        assert_eq!(serde_json::to_value(report).unwrap()["seed"].to_string(), seed);
    }
}

#[test]
fn dimensions_exist_when_declared_or_used() {
    let scenario = scenario(
        "dimensions = { moon = {}, the_end = { generator = 'flat' } }
         swarms.a.dimension = 'minecraft:the_nether'",
    );
    let specs: Vec<_> = scenario
        .dimensions
        .iter()
        .map(|it| (it.dimension.name(), it.generator.is_some()))
        .collect();
    assert_eq!(specs, [("overworld", false), ("nether", false), ("end", true), ("moon", false)]);
}

#[test]
fn a_walk_may_end_with_the_run_but_an_event_may_not() {
    let walk = "duration = '5s'\nplayers.a = { leave = '5s', path = [{}, { at = '5s', x = 9 }] }";
    assert_eq!(scenario(walk).duration_ticks(), 100);
    let error = Scenario::from_text(walk, &["snapshots=['5s']"]).unwrap_err();
    assert!(error.suggestion().contains("101t"), "{error}");
}

#[test]
fn blocks_are_checked_against_the_embedders_registry() {
    let scenario =
        scenario("[[events]]\ndo = 'set_block'\npos = [0, 0, 0]\nblock = 'my:lamp[lit=2]'");
    let mut registry = Registry::default();
    scenario.check_blocks(&registry).unwrap();
    registry.register(BlockDef::new("my:lamp").property("lit", [false, true])).unwrap();
    assert_eq!(scenario.check_blocks(&registry).unwrap_err().line(), Some(4));
}

#[test]
fn expectations_are_judged_against_the_report() {
    let text = r#"
        snapshots = ["0s"]
        players."a.b" = {}
        [expect]
        regions.final = 5
        "regions.merges" = ">= 1"
        "run.interrupted" = false
        "players.a.b.x" = "< -1.5"
        "snapshots.0.regions.0.chunks" = "!= 0"
        "snapshots.0.regions.1.chunks" = ">= 0"
        "ticks.tps_min" = "!= 1""#;
    let scenario = Scenario::from_text(text, &["expect.regions.final=> 5"]).unwrap();
    let mut report = scenario.blank_report();
    report.regions.merges = 1;
    report.regions.at_end = 5;
    report.players.insert("a.b".into(), PlayerState { x: -2.0, ..PlayerState::default() });
    let regions = vec![RegionState { chunks: 9, ..RegionState::default() }];
    report.snapshots.push(Snapshot { tick: 0, regions });
    scenario.judge(&mut report);
    let verdicts: Vec<_> = report.expectations.iter().map(|outcome| outcome.passed).collect();
    assert_eq!(verdicts, [true, true, true, true, false, false, false]);
    assert!(!report.passed);
    let summary = report.to_string();
    assert!(summary.contains("FAILED  regions.final > 5 (it is 5)"), "{summary}");
    assert!(summary.ends_with("failed: 3 of 7 expectations did not hold\n"), "{summary}");
}

#[test]
fn the_summary_folds_like_things_into_one_line() {
    let mut report = scenario("name = \"tour\\u001b\"").blank_report();
    let mut add = |tick, what, players: &[&str]| {
        let players = players.iter().map(|name| name.to_string()).collect();
        report.highlights.push(Highlight { tick, what, players });
    };
    for bot in 0..200 {
        add(bot, Happening::Joined, &[&format!("bots-{bot}")]);
        if bot == 100 {
            add(bot, Happening::Merged, &["bob", "ann"]);
        }
    }
    add(400, Happening::Split, &[]);
    add(401, Happening::Split, &[]);
    add(610, Happening::ChangedDimension(Dimension::NETHER), &["ann"]);
    add(700, Happening::Joined, &["cy"]);
    let timeline = "
        0s  200 players joined
        5s  two regions merged (ann and bob)
       20s  regions split 2 times
     30.5s  ann teleported to nether
       35s  cy joined\n\n";
    let summary = report.to_string();
    assert!(summary.starts_with(r"tour\u{1b}: ") && summary.contains(timeline), "{summary}");
}

const KEYS: &str = "seed|duration|warmup|snapshots|expect.run.ticks|dimensions.x|\
    world.(view_distance|unload_delay|simulation_distance)|regions.(section_shift|max_dead_fraction)|\
    generation.(radius|max_rate|min_tps)|lod.(radius|update_interval|max_bandwidth)|\
    swarms.s.(count|center|spacing|range|speed|join_over|dimension)|\
    players.p.(leave|path|path.1.(at|x|y))|events.0.(at|pos|millis|for|pos.0)";
const VALUES: &str = r"-?(0|1|7|3e7|6e7|1e308|1e-320|nan|inf|4294967295|9{19}|9{50})[tsh]?|\[\]|\{\}|\[3e7, -3e7\]|true|é";

proptest! {
    #[test]
    fn extreme_values_are_refused_or_played_but_never_panic(
        overrides in prop::collection::vec((KEYS, VALUES), 1..3),
    ) {
        let text = "swarms.s = { count = 3, behaviour = 'build' }
                    players.p.path = [{}, { at = '1s', x = 50 }]
                    events = [{ do = 'lag', pos = [0, 0], millis = 5 }]";
        let overrides: Vec<_> = overrides.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let overrides: Vec<_> = overrides.iter().map(String::as_str).collect();
        match Scenario::from_text(text, &overrides) {
            Ok(scenario) => scenario.script().advance(100, &mut Vec::new()),
            Err(error) => prop_assert!(!error.suggestion().is_empty()),
        }
    }
}
