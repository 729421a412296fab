use std::io::Write;

use chunkloom_actors::world::Dimension;
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use proptest::prelude::*;

use crate::scenario::script::{Input, Spot};
use crate::scenario::tests::inputs;
use crate::scenario::{Scenario, ScenarioError};

const SERVER: &str = include_str!("../../../tests/data/logs/server.csv");
const CLIENT: &str = include_str!("../../../tests/data/logs/client.csv");

fn replay(log: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Scenario, ScenarioError> {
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

/// `log` with `respell` applied to the cells of each row below the header.
fn rows(log: &str, respell: impl Fn(&mut Vec<String>)) -> String {
    let (header, body) = log.split_once('\n').unwrap();
    let row = |line: &str| {
        let mut cells = line.split(',').map(str::to_owned).collect();
        respell(&mut cells);
        cells.join(",") + "\n"
    };
    format!("{header}\n{}", body.lines().map(row).collect::<String>())
}

/// The server's log with its epoch seconds spelled in another way.
fn times(respell: impl Fn(i64) -> String) -> String {
    rows(SERVER, |cells| cells[8] = respell(cells[8].parse().unwrap()))
}

/// The same with date-times, in a zone where the log starts just before 1 PM.
fn dates(format: &str) -> String {
    times(|seconds| Timestamp::from_second(seconds + 14_700).unwrap().strftime(format).to_string())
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
fn every_layout_of_a_log_gives_the_same_script() {
    let (header, body) = SERVER.split_once('\n').unwrap();
    let reversed: String = body.lines().rev().map(|line| format!("{line}\n")).collect();
    let spellings = [
        ("BOM and CRLF", format!("\u{feff}{}", SERVER.replace('\n', "\r\n"))),
        ("CR", SERVER.replace('\n', "\r")),
        ("no final newline", SERVER.trim_end().to_owned()),
        ("tabs", SERVER.replace(',', "\t")),
        ("padded capitals", format!("{}\n{body}", header.to_uppercase().replace(',', " , "))),
        ("a title", format!("Positions, October\nsep=,\n\n{SERVER}")),
        ("a fence and a comment", format!("```csv\n{SERVER}// the end\n```\n")),
        ("empty rows", SERVER.replace('\n', "\n\n  \n,,,,\n")),
        ("joined files", format!("Title\n{SERVER}\u{feff}Title\n{SERVER}")),
        ("rows out of order", format!("{header}\n{reversed}")),
        ("a quoted note", rows(SERVER, |cells| cells[4] = " \"a, \"\"b\"\"\nc\"".into())),
        ("an extra column", SERVER.replace('\n', ",ping\n")),
        ("a cut-off line", format!("{SERVER}22,70,24,world,PLA")),
        ("a cut-off time", format!("{SERVER}22,70,24,world,PLAINS,scout,SURVIVAL,8201,17600")),
    ];
    let clean = replay(SERVER, &[]).unwrap();
    for (what, log) in spellings {
        let scenario = replay(log, &[]).unwrap();
        assert_same(what, &scenario, &clean);
        assert_eq!(scenario.warnings().len(), usize::from(what.contains("cut-off")), "{what}");
    }
}

#[test]
fn every_encoding_of_a_log_gives_the_same_script() {
    let utf16 = |mark: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{CLIENT}").encode_utf16().flat_map(order).collect()
    };
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&utf16("\u{feff}", u16::to_le_bytes)).unwrap();
    let spellings = [
        ("UTF-16 BE", utf16("\u{feff}", u16::to_be_bytes)),
        ("UTF-16 without a mark", utf16("", u16::to_le_bytes)),
        ("gzipped UTF-16", gzip.finish().unwrap()),
        ("decimal commas", CLIENT.replace(',', ";").replace('.', ",").into()),
    ];
    let clean = replay(CLIENT, &[]).unwrap();
    for (what, log) in spellings {
        assert_same(what, &replay(log, &[]).unwrap(), &clean);
    }
}

#[test]
fn every_spelling_of_time_gives_the_same_script() {
    let ticks = times(|seconds| ((seconds - 1_700_000_000) * 20).to_string());
    let serials = times(|seconds| (25_569.0 + seconds as f64 / 86_400.0).to_string());
    let spellings = [
        ("ticks", ticks.replacen("time", "Tick", 1), None),
        ("unnamed ticks", ticks, Some("traces.log.time_unit=ticks")),
        ("milliseconds", times(|seconds| format!("{seconds}000")), None),
        ("serial dates", serials, Some("traces.log.time_unit=days")),
        ("a zone", dates("%Y-%m-%dT%H:%M:%S+04:05"), None),
        ("a spaced zone", dates("%Y-%m-%d %H:%M:%S.000 +0405"), None),
        ("dots", dates("%d.%m.%Y %H:%M:%S"), None),
        ("a month's name", dates("%d %b %Y %H:%M:%S UTC"), None),
        ("twelve hours", dates("%m/%d/%Y %-I:%M:%S %p"), Some("traces.log.date_order=mdy")),
        ("two columns", dates("%H:%M:%S,%Y/%m/%d").replacen("time", "time,date", 1), None),
    ];
    let clean = replay(SERVER, &[]).unwrap();
    for (what, log, setting) in spellings {
        assert_same(what, &replay(log, setting.as_slice()).unwrap(), &clean);
    }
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
fn what_is_ambiguous_names_the_key_that_settles_it() {
    let advice = |log: &str| replay(log, &[]).unwrap_err().suggestion().to_owned();
    assert!(advice(&dates("%d/%m/%Y %H:%M:%S")).contains("date_order"));
    assert!(advice("time,x,z\n45939.37037,0,0").contains("time_unit"));
    assert!(advice("tick,who,x,z\n0,a,0,0\n0,b,9,9").contains("--column player=NAME"));

    let thousands = "tick;x;z\n0;1.234;5\n";
    assert!(advice(thousands).contains("decimal"));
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
    ) {
        let mut log = dates("%Y-%m-%d %H:%M:%S")[..600].to_owned();
        log.replace_range(at..at + cut, &junk);
        match replay(log, &[]) {
            Ok(scenario) => scenario.script().advance(200, &mut Vec::new()),
            Err(error) => prop_assert!(!error.suggestion().is_empty()),
        }
    }
}
