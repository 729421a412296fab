//! Logs and scenarios as people really save them give the same run as clean ones.

use std::io::Write;
use std::sync::LazyLock;

use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::folder::Folder;

/// The digest holds only the chunks that were ever loaded and where each player ended, so the
/// snapshots are what shows who was where when.
const SCENARIO: &str = "# Höhle
snapshots = ['0s', '1s', '2s', '3s', '4s']
[world]
view_distance = 1
mobs_per_player = 0     # they are seeded by the players' names
unload_delay = '0s'
[dimensions]
overworld.generator = 'flat'
nether.generator = 'flat'
[traces.t]
file = 'log'
gap = '2s'
";
/// It starts at 12:59:58 UTC on 9 October 2025, and so crosses from 12 PM to 1 PM.
const HEADER: &str = "player,world,x,y,z,time\n";
const BODY: &str = "\
ann,world,0.5,64,0.25,1760014798
bob,world,2000.5,64,-8.75,1760014798
ann,world,40.5,65.5,0.25,1760014799
bob,world,60.5,64,-8.75,1760014799
cy,world_nether,-7.5,64,3.5,1760014800
ann,world,90.5,64,30.25,1760014801
cy,world,-900.5,64,3.5,1760014801
ann,world,95.5,64,70.25,1760014802
cy,world,-930.5,64,3.5,1760014802
";

static CLEAN_RUN: LazyLock<Value> = LazyLock::new(|| run(SCENARIO, clean(), "").0);

fn clean() -> String {
    format!("{HEADER}{BODY}")
}

/// What must not change, and the warnings. `keys` are added to the trace.
fn run(scenario: impl AsRef<[u8]>, log: impl AsRef<[u8]>, keys: &str) -> (Value, String) {
    let scenario = [scenario.as_ref(), keys.as_bytes()].concat();
    let finished =
        Folder::new().with("s", scenario).with("log", log).run("run s --json --threads 1");
    assert_eq!(finished.code, Some(0), "{finished:?}");
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    let [digest, snapshots] = ["digest", "snapshots"].map(|key| &report[key]);
    let run = json!({ "digest": digest, "snapshots": snapshots, "ticks": report["run"]["ticks"] });
    (run, finished.stderr)
}

#[track_caller]
fn assert_clean(run: (Value, String)) {
    assert_eq!(run, (CLEAN_RUN.clone(), String::new()));
}

fn refusal(log: impl AsRef<[u8]>) -> String {
    let finished = Folder::new().with("s", SCENARIO).with("log", log).run("run s");
    assert_eq!(finished.code, Some(2), "{finished:?}");
    finished.stderr
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// As Windows saves "Unicode text".
fn windows(text: &str) -> Vec<u8> {
    utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn rows(respell: impl Fn(&str) -> String) -> String {
    BODY.lines().map(|row| respell(row) + "\n").collect()
}

/// The log with `header` above its times, which are epoch seconds until they are respelled.
fn times(header: &str, respell: impl Fn(i64) -> String) -> String {
    let body = rows(|row| {
        let (rest, seconds) = row.rsplit_once(',').unwrap();
        format!("{rest},{}", respell(seconds.parse().unwrap()))
    });
    HEADER.replace("time", header) + &body
}

fn date(seconds: i64, format: &str) -> String {
    Timestamp::from_second(seconds).unwrap().strftime(format).to_string()
}

fn dates(format: &str) -> String {
    times("time", |seconds| date(seconds, format))
}

fn ticks(header: &str) -> String {
    times(header, |seconds| (seconds % 100_000 * 20).to_string())
}

fn serial_dates() -> String {
    times("time", |seconds| (25_569.0 + seconds as f64 / 86_400.0).to_string())
}

/// The log as two files, each with `head`, one after the other.
fn joined(head: &str) -> String {
    let (first, second) = BODY.split_at(BODY.find("cy").unwrap());
    format!("{head}{first}{head}{second}")
}

/// A test for each log, which may need keys in its trace.
macro_rules! same_as_clean {
    ($($name:ident: $log:expr $(, $keys:literal)?;)*) => {$(
        #[test]
        fn $name() {
            assert_clean(run(SCENARIO, $log, concat!($($keys)?)));
        }
    )*};
}

same_as_clean! {
    a_byte_order_mark: format!("\u{feff}{}", clean());
    crlf: clean().replace('\n', "\r\n");
    cr: clean().replace('\n', "\r");
    no_final_newline: clean().trim_end();
    utf16_little_endian: windows(&clean());
    utf16_big_endian: utf16(&format!("\u{feff}{}", clean()), u16::to_be_bytes);
    utf16_without_a_mark: utf16(&clean(), u16::to_le_bytes);
    gzipped_utf16: gzip(&windows(&clean()));
    semicolons_with_decimal_commas: clean().replace(',', ";").replace('.', ",");
    tabs: clean().replace(',', "\t");
    headers_in_any_letter_case: format!("Player,WORLD,X,y,Z,TiMe\n{BODY}");
    padded_headers: format!(" player ,\tworld,  x,y  , \"z\" ,time\u{a0}\n{BODY}");
    a_title_above_the_header: format!("Positions, October\nsep=,\n\n{}", clean());
    a_fence_and_a_comment: format!("```csv\n{}// the end\n```\n", clean());
    empty_rows: clean().replace('\n', "\n\n  \n,,,,,\n");
    a_header_repeated_where_files_were_joined: joined(HEADER);
    a_mark_and_a_title_repeated_too: joined(&format!("\u{feff}Positions\n{HEADER}"));
    extra_columns: format!("note,{}", HEADER.replace('\n', ",ping\n"))
        + &rows(|row| format!(" \"a, \"\"b\"\"\nc\",{row},31"));
    rows_out_of_order: HEADER.to_owned() + &BODY.split_inclusive('\n').rev().collect::<String>();
    repeated_rows: clean() + BODY;
    times_as_ticks: ticks("Tick");
    times_as_ticks_that_the_header_does_not_name: ticks("time"), "time_unit = 'ticks'";
    times_as_epoch_seconds_with_decimals: times("timestamp", |seconds| format!("{seconds}.000"));
    times_as_epoch_milliseconds: times("time", |seconds| format!("{seconds}000"));
    times_as_serial_dates: serial_dates(), "time_unit = 'days'";
    date_times_without_a_zone: dates("%Y-%m-%d %H:%M:%S");
    date_times_with_a_zone: dates("%Y-%m-%dT%H:%M:%SZ");
    date_times_with_a_spaced_zone: dates("%Y-%m-%d %H:%M:%S.000 +0405");
    date_times_whose_zone_changes: times("time", |seconds| {
        date(seconds + seconds % 2 * 3600, &format!("%FT%T+0{}:00", seconds % 2))
    });
    dates_with_dots: dates("%d.%m.%Y %H:%M:%S");
    dates_with_the_name_of_the_month: dates("%d %b %Y %H:%M:%S UTC");
    dates_with_the_day_first: dates("%d/%m/%Y %H:%M:%S"), "date_order = 'dmy'";
    a_clock_of_twelve_hours: dates("%m/%d/%Y %-I:%M:%S %p"), "date_order = 'mdy'";
    dates_in_a_column_of_their_own: times("time,date", |seconds| date(seconds, "%T,%Y/%m/%d"));
    headers_in_another_language: format!("玩家,维度,x,y,z,时间\n{BODY}"),
        "columns = { time = '时间', player = '玩家', dimension = '维度' }";
}

#[test]
fn names_in_any_script() {
    let named = |zoe| clean().replace("ann", zoe).replace("bob", "لاعب").replace("cy", "玩家🙂");
    let plain = run(SCENARIO, named("Zoë"), "");
    assert_eq!(run(SCENARIO, windows(&named("Zoe\u{308}")), ""), plain);
    let snapshots = plain.0["snapshots"].to_string();
    let renamed = snapshots.replace("Zoë", "ann").replace("لاعب", "bob").replace("玩家🙂", "cy");
    assert_eq!(renamed, CLEAN_RUN["snapshots"].to_string());
}

#[test]
fn a_scenario_with_a_byte_order_mark() {
    assert_clean(run(format!("\u{feff}{SCENARIO}"), clean(), ""));
}

#[test]
fn a_scenario_with_crlf() {
    assert_clean(run(SCENARIO.replace('\n', "\r\n"), clean(), ""));
}

#[test]
fn a_scenario_in_utf16() {
    assert_clean(run(windows(SCENARIO), clean(), ""));
}

#[test]
fn a_changed_coordinate_changes_the_digest() {
    let (changed, _) = run(SCENARIO, clean().replace("70.25", "70.5"), "");
    assert_ne!(changed["digest"], CLEAN_RUN["digest"]);
}

#[test]
fn a_changed_time_changes_the_snapshots() {
    let (changed, _) = run(SCENARIO, clean().replace("1760014800", "1760014799"), "");
    assert_ne!(changed["snapshots"], CLEAN_RUN["snapshots"]);
}

#[test]
fn a_last_line_that_was_cut_off_is_a_warning() {
    for rest in ["ann,world,99", "ann,world,99.5,64,70.25,17600"] {
        let (run, warning) = run(SCENARIO, clean() + rest, "");
        assert_eq!(run, *CLEAN_RUN);
        assert_eq!(warning, "warning: log: the last line, 11, is cut off, and is left out\n");
    }
}

#[test]
fn a_bad_row_is_an_error_with_its_line_number() {
    let log = format!("Title\n\n{}", clean().replace("40.5", "north"));
    for message in [refusal(&log), refusal(windows(&log))] {
        assert!(message.contains("log:6\n") && message.contains("x is `north`"), "{message}");
    }
}

#[test]
fn what_is_ambiguous_names_the_cause_and_the_key_that_settles_it() {
    let cases = [
        (dates("%d/%m/%Y %H:%M:%S"), "its day or its month first", "date_order = "),
        (clean().replace("time", "wann"), "`wann`", "columns = { time = "),
        (clean().replace("player", "wer"), "`wer`", "columns = { player = "),
        ("tick;x;z\n0;1.234;5\n".to_owned(), "a thousands separator", "decimal = "),
    ];
    for (log, cause, key) in cases {
        let message = refusal(log);
        assert!(message.contains(cause) && message.contains(key), "{message}");
    }
}
