use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;

use super::tests::replay;
use crate::scenario::script::{Input, Spot};
use crate::scenario::tests::inputs;
use crate::scenario::{Scenario, ScenarioError};

/// One row a minute from 20:00 to 20:09, with x as the minute. `{}` stands for that minute.
fn minutes(time: &str) -> String {
    let row = |minute: u8| format!("{},{minute},0\n", time.replace("{}", &minute.to_string()));
    format!("time,x,z\n{}", (0..10).map(row).collect::<String>())
}

fn windowed(log: &str, keys: &[&str]) -> Result<Scenario, ScenarioError> {
    let keys = ["gap=1m"].iter().chain(keys);
    let keys: Vec<_> = keys.map(|key| format!("traces.log.{key}")).collect();
    replay(log, &keys.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Who is online after `tick`, in which dimension, and at which x.
fn online(scenario: &Scenario, tick: u64) -> BTreeMap<&str, (String, f64)> {
    let mut online = BTreeMap::new();
    let mut inputs = Vec::new();
    let name = |player: usize| scenario.player_names()[player].as_str();
    scenario.script().advance(tick, &mut inputs);
    for input in inputs {
        match input {
            Input::Join { player, dimension, spot }
            | Input::Teleport { player, dimension, spot } => {
                online.insert(name(player), (dimension.to_string(), spot.x));
            }
            Input::Move { player, spot } => online.get_mut(name(player)).unwrap().1 = spot.x,
            Input::Leave { player } => assert!(online.remove(name(player)).is_some()),
            Input::Build { .. } | Input::Event(_) => {}
        }
    }
    online
}

#[test]
fn an_edge_is_a_time_or_a_date_time_in_the_zone_of_the_log() {
    let zoned = minutes("2025-10-09T20:0{}:00+02:00");
    let cases = [
        (&zoned, "from=3m"),
        (&zoned, "from=150s"),
        (&zoned, "from=2025-10-09T18:03:00Z"),
        (&zoned, "from=2025-10-09T20:03:00"),
        (&zoned, "from='2025-10-09 20:03'"),
        (&zoned, "from=9.10.2025 8:03 PM"),
        (&minutes("10/13/2025 20:0{}:00"), "from=2025-10-13 20:03:00"),
        (&minutes("2025-10-09 20:0{}:00"), "from=2025-10-09T20:03:00Z"),
    ];
    for (log, from) in cases {
        let scenario = windowed(log, &[from, "to=5m"]).unwrap();
        assert!(
            matches!(inputs(&scenario)[0], (0, Input::Join { spot, .. }) if spot.x == 3.0),
            "{from}"
        );
        assert_eq!(scenario.duration_ticks(), 2 * 1200 + 20, "{from}");
    }
    let day = windowed(&zoned, &["from=2025-10-09", "to=2025-10-10"]).unwrap();
    assert_eq!(day.duration_ticks(), 9 * 1200 + 20);
}

#[test]
fn whoever_is_online_at_an_edge_begins_in_place_and_stays() {
    let log =
        "tick,player,x,z\n0,gone,0,0\n0,a,0,0\n10,b,7,0\n40,a,40,0\n20,late,1,0\n9999,gone,0,0";
    let scenario = windowed(log, &["from=5t", "to=20t"]).unwrap();
    assert_eq!(scenario.player_names(), ["a", "b"]);
    assert_eq!(online(&scenario, 0)["a"].1, 10.0);
    let last = (10, Input::Move { player: 0, spot: Spot::on_surface(20.0, 0.0) });
    assert_eq!(inputs(&scenario).last(), Some(&last));
}

#[test]
fn busiest_picks_the_most_player_time_and_can_be_pinned() {
    let visit = |name: &str, minutes: std::ops::RangeInclusive<u32>| -> String {
        minutes.map(|minute| format!("{},{name},{minute},0\n", minute * 1200)).collect()
    };
    let brief: String = (0..9).map(|number| visit(&format!("p{number}"), 3..=3)).collect();
    let visits = [visit("a", 0..=40), brief, visit("b", 10..=15), visit("c", 30..=34)];
    let log = format!("tick,player,x,z\n{}", visits.concat());
    let busiest = windowed(&log, &["busiest=5m"]).unwrap();
    assert!(busiest.notes[0].ends_with(r#"from = "600s", to = "900s""#), "{:?}", busiest.notes);
    assert_eq!(inputs(&busiest), inputs(&windowed(&log, &["from=600s", "to=900s"]).unwrap()));
    let later = windowed(&log, &["busiest=5m", "from=20m"]).unwrap();
    assert_eq!(later.player_names(), ["a", "c"]);
    assert_eq!(windowed(&log, &["busiest=9d"]).unwrap().duration_ticks(), 40 * 1200 + 20);
}

#[test]
fn a_window_without_rows_is_refused_with_the_span_of_the_log() {
    let log = minutes("2025-10-09 20:0{}:00");
    let cases: [&[&str]; 5] =
        [&["from=1h"], &["to=2025-10-09"], &["from=2m", "to=1m"], &["from=1s", "to=2s"], &["to=0"]];
    for keys in cases {
        let error = windowed(&log, keys).unwrap_err();
        assert!(
            error.suggestion().ends_with("2025-10-09T20:00:00 to 2025-10-09T20:09:00"),
            "{error}"
        );
    }
}

#[test]
fn what_cannot_be_an_edge_is_refused() {
    let cause = |log: &str, key| windowed(log, &[key]).unwrap_err().cause().to_owned();
    assert!(cause(&minutes("{}"), "from=2025-10-09").contains("have no dates"));
    let dated = minutes("2025-10-09 20:0{}:00");
    assert!(cause(&dated, "from=09/10/2025").contains("its day or its month"));
    assert!(cause(&dated, "busiest=0s").contains("at least one tick"));
    for key in ["from=20:03:00", "to=soon", "from=-1m", "from=1760000000", "to=2025-13-01", "to=''"]
    {
        assert!(cause(&dated, key).contains("a time or a date-time"), "{key}");
    }
}

proptest! {
    #[test]
    fn a_window_plays_as_that_part_of_the_whole_log(
        rows in vec((0..80_u64, 0..3, 0..9, 0..60), 1..60),
        (from, length) in (0..60_u64, 1..40_u64),
    ) {
        let line = |(tick, player, world, x): &(u64, i32, i32, i32)| {
            format!("{tick},p{player},{},{x},0\n", if *world == 0 { "nether" } else { "world" })
        };
        let lines: String = rows.iter().map(line).collect();
        let log = format!("tick,player,world,x,z\n0,first,world,0,0\n{lines}");
        let whole = windowed(&log, &["gap=9t"]).unwrap();
        let to = from + length;
        let part = windowed(&log, &["gap=9t", &format!("from={from}t"), &format!("to={to}t")]);
        let ticks = || rows.iter().map(|row| row.0).chain([0]);
        let start = ticks().filter(|tick| (from..to).contains(tick)).min();
        prop_assert_eq!(part.is_ok(), start.is_some());
        if let (Ok(part), Some(start)) = (part, start) {
            for tick in start..to.min(ticks().max().unwrap() + 1) {
                let got = online(&part, tick - start);
                let expected = online(&whole, tick);
                prop_assert!(got.keys().eq(expected.keys()), "{tick}: {got:?} {expected:?}");
                for (got, expected) in got.values().zip(expected.values()) {
                    prop_assert!(got.0 == expected.0 && (got.1 - expected.1).abs() < 1e-9);
                }
            }
        }
    }
}
