//! Bad input gets exit code 2, and a message with the place, the cause and a suggestion.

use crate::folder::{Finished, Folder};

#[track_caller]
fn assert_refused(finished: &Finished, phrases: &[&str]) {
    let Finished { code, stdout, stderr } = finished;
    assert_eq!((*code, stdout.as_str()), (Some(2), ""), "{stderr}");
    assert!(stderr.starts_with("error: ") && stderr.len() < 1500, "{stderr}");
    assert!(!stderr.contains(|c: char| c.is_control() && c != '\n'), "{stderr:?}");
    for phrase in phrases {
        assert!(stderr.contains(phrase), "no {phrase:?} in:\n{stderr}");
    }
}

/// Each case is a scenario whose last line is at fault, and a phrase of the message.
fn assert_each_refused(cases: &[(&str, &str)]) {
    for (text, phrase) in cases {
        let place = format!("┌─ s.toml:{}:", text.lines().count());
        let finished = Folder::new().with("s.toml", text).run("check s.toml --json");
        assert_refused(&finished, &[&place, phrase, "\n  = "]);
    }
}

#[test]
fn mistakes_in_a_scenario_are_located_and_explained() {
    assert_each_refused(&[
        ("[world]\nview_distanse = 3", "did you mean `view_distance`?"),
        ("[world]\nseed = 3", "belongs at the top"),
        ("seed = 1\nseed = 2", "duplicate"),
        ("duration = 60s", "in quotes"),
        ("duration = 60", "with its unit"),
        ("name = “tour”", "straight quotes"),
        ("```toml", "backticks"),
        ("clock = 'lokstep'", "did you mean `lockstep`?"),
        ("[players.a]\npath = [{ at = '2s' }, { at = '1s' }]", "later than the point before"),
        ("[players.a]\npath = [{ dimension = 'neter' }]", "did you mean `nether`?"),
        ("[players.b-0]\n[swarms.b]", "two players are called `b-0`"),
        ("[dimensions.world]\n[dimensions.overworld]", "a second time"),
        ("[dimensions.'../x']", "cannot name a dimension"),
        ("duration = '1s'\n[[events]]\ndo = 'panic'\nat = '2s'", "past the `duration`"),
        ("[[events]]\ndo = 'probe'\npos = [0, 320, 0]", "-64 to 319"),
        ("[[events]]\ndo = 'set_block'\npos = [0, 0, 0]\nblock = 'stoen'", "`minecraft:stone`?"),
        ("events = [{ do = 'lag', pos = [0, 0] }]", "`millis` is missing"),
        ("events = [{ do = 'configure', key = 'lod.radius' }]", "`value` is missing"),
        ("events = [{ do = 'configure', key = 'lod.raduis', value = 1 }]", "mean `lod.radius`?"),
        ("events = [{ do = 'configure', key = 'seed', value = 1 }]", "can change in a run"),
        ("events = [{ do = 'configure', key = 'lod.enabled', value = 1 }]", "true or false"),
        ("[lod]\ndetail = 'ful'", "did you mean `full`?"),
        ("[lod]\nfast_path = false", "belongs in `[generation]`"),
        ("[traces.t]\nfile = 'gone.csv'", "relative to the scenario file"),
        ("[expect]\n'regions.merjes' = '> 0'", "did you mean `merges`?"),
        ("[players.scout]\n[expect]\n'players.scuot.x' = 1", "did you mean `scout`?"),
        ("[expect]\n'snapshots.0.tick' = 0", "it will have 0"),
        ("[expect]\ndigest = 1", "not a number or a boolean"),
        ("[expect]\n'regions.peak' = 'about 3'", "must be a rule"),
    ]);
}

#[test]
fn each_limit_is_named() {
    assert_each_refused(&[
        ("world.view_distance = 33", "0 to 32"),
        ("world.view_distance = -1", "0 to 32, not -1"),
        ("generation.radius = 4097", "0 to 4096"),
        ("lod.update_interval = '0t'", "from 1 to"),
        ("events = [{ do = 'configure', key = 'lod.radius', value = -1 }]", "0 to 4096, not -1"),
        ("regions.section_shift = 9", "0 to 8"),
        ("regions.max_dead_fraction = nan", "0 to 1"),
        ("seed = 18446744073709551616", "18446744073709551615"),
        ("duration = '1e30h'", "6.8 years"),
        ("players.a.path = [{ x = 30000001 }]", "30,000,000"),
        ("players.a.path = [{ z = nan }]", "finite"),
        ("swarms.a = { count = 9, spacing = 4e7 }", "30,000,000"),
        ("swarms.a.count = 99999999999", "100,000 players"),
        ("swarms.a.count = 60000\nswarms.b.count = 60000", "100,000 players"),
        (
            "events = [{ do = 'fill', from = [-3e7, -64, -3e7], to = [3e7, 319, 3e7] }]",
            "16,777,216",
        ),
        (&format!("name = {}", "[".repeat(100_000)), "not valid TOML"),
    ]);
    let folder = Folder::new().with("big", vec![b'#'; (16 << 20) + 1]);
    assert_refused(&folder.run("run big"), &["16 MiB"]);
    assert_refused(&folder.run("replay big"), &["big:1", "1 MiB"]);
}

#[test]
fn each_limit_holds_at_its_edge_and_is_refused_just_past_it() {
    let fill = |x| {
        format!(
            "events = [{{ do = 'fill', from = [1, 0, 1], to = [{x}, 0, 4096], block = 'air' }}]"
        )
    };
    type Text<'a> = &'a dyn Fn(i64) -> String;
    let cases: [(Text<'_>, i64, &str); _] = [
        (&|x| format!("players.a.path = [{{ x = {x} }}]"), 30_000_000, "30,000,000"),
        (&|z| format!("players.a.path = [{{ z = -{z} }}]"), 30_000_000, "30,000,000"),
        (
            &|count| {
                format!("swarms.a = {{ count = {count}, spacing = 0 }}\nworld.view_distance = 0")
            },
            100_000,
            "100,000",
        ),
        (&|distance| format!("world.view_distance = {distance}"), 32, "32"),
        (&|radius| format!("generation.radius = {radius}"), 4096, "4096"),
        (&|radius| format!("lod.radius = {radius}"), 4096, "4096"),
        (&|shift| format!("regions.section_shift = {shift}"), 8, "0 to 8"),
        (&fill, 4096, "16,777,216"),
        (&|bytes| "#".repeat(bytes as usize), 16 << 20, "16 MiB"),
    ];
    for (scenario, edge, phrase) in cases {
        let check = |value| Folder::new().with("s.toml", scenario(value)).run("check s.toml");
        assert_eq!(check(edge).code, Some(0), "{phrase}");
        assert_refused(&check(edge + 1), &[phrase]);
    }
    let replay = |bytes: usize| {
        let log = format!("tick,x,z,note\n0,0,0,{}\n", "n".repeat(bytes - 6));
        Folder::new().with("log", log).run("replay log --set regions_only=true")
    };
    assert_eq!(replay(1 << 20).code, Some(0));
    assert_refused(&replay((1 << 20) + 1), &["1 MiB"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_scenario_that_cannot_fit_in_memory_is_refused_with_the_estimate() {
    let folder = Folder::new()
        .with("s.toml", "world.view_distance = 32\nswarms.a = { count = 100000, spacing = 2048 }");
    assert_refused(&folder.run("run s.toml --world w"), &["GB of memory", "loaded chunks"]);
    assert!(!folder.path("w").exists());
    assert!(folder.run("check s.toml").stderr.contains("warning: the scenario needs"));
}

#[test]
fn a_bad_flag_is_named() {
    let folder = Folder::new().with("s.toml", "").with("log.csv", "tick,x,z\n0,0,0\n");
    let cases = [
        ("run s.toml --set world.view_distance=99", "┌─ --set world.view_distance=99"),
        ("run s.toml --set world.veiw_distance=9", "did you mean `view_distance`?"),
        ("run s.toml --set seed", "KEY=VALUE"),
        ("run s.toml --set snapshots=[1s]", "quote words"),
        ("run s.toml --threads 0", "--threads"),
        ("run s.toml --listen 65536", "HOST:PORT"),
        ("watch 0 --radius 4097", "4096"),
        ("watch 0 --png gone/m.png", "does not exist"),
        ("run gone.toml", "┌─ gone.toml"),
        ("run log.csv", "chunkloom replay"),
        ("replay log.csv --column tiem=tick", "did you mean `time`?"),
        ("replay log.csv --column time=tik", "did you mean `tick`?"),
        ("replay .", "the log"),
        ("map s.toml --png m.png --center -30000001,0", "30,000,000"),
        ("map s.toml --png m.png --dimension ned", "did you mean `end`?"),
        ("map s.toml --png gone/m.png", "does not exist"),
    ];
    for (arguments, phrase) in cases {
        assert_refused(&folder.run(arguments), &[phrase]);
    }
}

#[test]
fn mistakes_in_a_log_are_located_and_explained() {
    let cases: [(&[u8], &[&str]); 7] = [
        (b"", &["no rows"]),
        (b"tick,x,z\n", &["no rows"]),
        (b"Title\nwann,x,z\n0,0,0\n", &["log:2", "`wann`", "--column time=NAME"]),
        (b"tick,x,z\n0,0,0\n1,north,0\n", &["log:3", "x is `north`"]),
        (b"tick,name,x,z\n0,zo\xeb,0,0\n", &["log:2", "UTF-8"]),
        (b"{\"tick\":0,\"x\":0,\"z\":0}\n{\"tick\":1,\"x\":0}\n", &["log:2", "z is absent"]),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x2b\xc9", &["gzip"]),
    ];
    for (log, phrases) in cases {
        assert_refused(&Folder::new().with("log", log).run("replay log"), phrases);
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let folder = Folder::new()
        .with("key.toml", "\"\\u001b[2J\" = 1")
        .with("raw.toml", "a = \x1b[2J")
        .with("log.csv", "tick,player,x,z\n0,\x1b]0;a\x07,0,0\n");
    for arguments in ["run key.toml", "run raw.toml", "replay log.csv", "run \x07", "run s --\x07"]
    {
        assert_refused(&folder.run(arguments), &[]);
    }
}
