use std::io::Write;

use chunkloom_actors::model::Dimension;
use proptest::prelude::*;

use crate::scenario::script::{Input, Spot};
use crate::scenario::tests::inputs;
use crate::scenario::{Scenario, ScenarioError};

pub(super) fn replay(log: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Scenario, ScenarioError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(log.as_ref()).unwrap();
    Scenario::replay(file.path(), &[], overrides)
}

fn sample(name: &str, columns: &[&str]) -> Result<Scenario, ScenarioError> {
    Scenario::replay(format!("{}/tests/data/logs/{name}", env!("CARGO_MANIFEST_DIR")), columns, &[])
}

#[track_caller]
fn assert_same(what: &str, scenario: &Scenario, clean: &Scenario) {
    assert_eq!(scenario.player_names(), clean.player_names(), "{what}");
    assert!(inputs(scenario) == inputs(clean), "{what} gives another script");
}

#[test]
fn the_samples_that_hold_the_same_movement_give_the_same_script() {
    let server = sample("server.csv", &[]).unwrap();
    let columns = ["time=时间", "player=玩家", "dimension=维度"];
    assert_same("localised", &sample("server-localised.csv", &columns).unwrap(), &server);
    assert_eq!((server.player_names().len(), server.world.ticket_margin), (8, 12));
    assert_eq!(server.warnings(), [""; 0]);

    let client = sample("client.csv", &[]).unwrap();
    assert_same("JSON Lines", &sample("client.jsonl", &[]).unwrap(), &client);
    assert_eq!(client.player_names(), ["player"]);
    assert_eq!(client.duration_ticks(), 239 * 5 + 20);
}

#[test]
fn nested_json_and_either_spelling_of_an_accent_are_read() {
    let json = "{\"t\": 0, \"name\": \"zoe\u{308}\", \"pos\": [1, 2, 3]}
                {\"pos\": {\"z\": 3, \"y\": 2, \"x\": 5}, \"name\": \"zoë\", \"t\": 1}\n{\"t\": 2, \"na";
    let clean = replay("tick,player,x,y,z\n0,zoë,1,2,3\n20,zoë,5,2,3", &[]).unwrap();
    assert_same("nested", &replay(json, &[]).unwrap(), &clean);
}

#[test]
fn rows_become_walks_teleports_leaves_and_joins() {
    let log = "tick,player,world,x,z
               100,a,world,0,0\n102,a,world,4,0\n104,a,world,900,0\n106,a,moon,900,0
               130,a,moon,1,1\n100,b,world,7,7";
    let scenario = replay(log, &["traces.log.gap=10t"]).unwrap();
    let (moon, world): (Dimension, _) = ("moon".parse().unwrap(), Dimension::OVERWORLD);
    let at = Spot::on_surface;
    let expected = [
        (0, Input::Join { player: 0, dimension: world.clone(), spot: at(0.0, 0.0) }),
        (0, Input::Join { player: 1, dimension: world.clone(), spot: at(7.0, 7.0) }),
        (1, Input::Move { player: 0, spot: at(2.0, 0.0) }),
        (1, Input::Leave { player: 1 }),
        (2, Input::Move { player: 0, spot: at(4.0, 0.0) }),
        (4, Input::Teleport { player: 0, dimension: world, spot: at(900.0, 0.0) }),
        (6, Input::Teleport { player: 0, dimension: moon.clone(), spot: at(900.0, 0.0) }),
        (7, Input::Leave { player: 0 }),
        (30, Input::Join { player: 0, dimension: moon.clone(), spot: at(1.0, 1.0) }),
        (41, Input::Leave { player: 0 }),
    ];
    assert_eq!(inputs(&scenario), expected);
    assert!(scenario.dimension(&moon).is_some());
    assert!(scenario.warnings()[0].contains("`moon`"));
    assert_eq!(
        inputs(&replay(log, &["traces.log.gap=10t", "duration=4t"]).unwrap()),
        expected[..5]
    );
}

#[test]
fn what_is_ambiguous_can_be_settled_with_flags() {
    let advice = |log: &str| replay(log, &[]).unwrap_err().suggestion().to_owned();
    assert!(advice("tick,who,x,z\n0,a,0,0\n0,b,9,9").contains("--column player=NAME"));

    let thousands = "tick;x;z\n0;1.234;5\n";
    assert!(advice(thousands).contains("--set traces.log.decimal=,"));
    let clean = replay("tick,x,z\n0,1234,5", &[]).unwrap();
    assert_same("thousands", &replay(thousands, &["traces.log.decimal=,"]).unwrap(), &clean);

    let twins = replay("tick,player,x,z\n0,scout,0,0\n1,Scout.,0,0\n", &[]).unwrap();
    assert!(twins.warnings()[0].contains("two players"));

    let partly_named = sample("server-localised.csv", &["time=时间", "player=玩家"]).unwrap();
    assert!(partly_named.warnings()[0].contains("--column dimension=维度"));
}

#[test]
fn a_bad_row_is_an_error_on_its_own_line_with_any_line_ending() {
    for bad in ["2,a,0", "2,a,0,0,5", "2,a,NaN,0", "2,,0,0", "soon,a,0,0", "2,\"a,0,0", "2,a,4e7,0"]
    {
        for ending in ["\n", "\r\n", "\r"] {
            let log = ["tick,player,x,z", "", "0,a,0,0", bad, "4,a,0,0", ""].join(ending);
            assert_eq!(replay(log, &[]).unwrap_err().line(), Some(4), "{bad}");
        }
    }
    assert_eq!(replay("tick,x,z\n0,0,0\n1,0,oops", &[]).unwrap_err().line(), Some(3));
}

proptest! {
    #[test]
    fn a_damaged_log_is_refused_or_played_but_never_panics(
        at in 0..400_usize,
        cut in 0..6_usize,
        junk in r#"[-,;"\n\r:./ eT09é]{0,4}"#,
        window in prop::option::of(Just("traces.log.busiest=3s")),
    ) {
        let row = |second| format!("22.5,70,-24,world,scout,2025-10-09 12:59:{second}\n");
        let mut log = format!("x,y,z,world,username,time\n{}", (10..22).map(row).collect::<String>());
        log.replace_range(at..at + cut, &junk);
        match replay(log, window.as_slice()) {
            Ok(scenario) => scenario.script().advance(200, &mut Vec::new()),
            Err(error) => prop_assert!(!error.suggestion().is_empty()),
        }
    }
}
