//! The forecast against the engine itself, and the speed of `regions_only`.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};

use chunkloom::Random;

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};

const PLAYER_MS: u32 = 4;

pub(crate) fn forecast() {
    let light = |count| vec![2; count];
    let layouts = [
        ("one heavy region", [vec![30], light(2)].concat()),
        ("many light ones", light(24)),
        ("a mix", [vec![20, 8, 8], light(12)].concat()),
    ];
    for (name, regions) in layouts {
        let sandbox = Sandbox::new(&lagging(&regions));
        let (real, _) = sandbox.json("run s.toml --json --threads 2");
        let (forecast, _) = sandbox
            .json("run s.toml --json --set regions_only=true --clock lockstep --set events=[]");
        let rates =
            real["players"].as_object().unwrap().values().map(|it| it["tps"].as_f64().unwrap());
        let mut rates: Vec<_> = rates.collect();
        rates.sort_by(f64::total_cmp);
        let measured = [real["ticks"]["tps_min"].as_f64().unwrap(), rates[rates.len() / 20]];
        for (key, measured) in ["tps_min", "tps_p5"].into_iter().zip(measured) {
            let forecast = forecast["forecast"][key].as_f64().unwrap();
            let name = format!("{name}: {key} {forecast} for {measured}");
            print_figure(
                &name,
                (forecast / measured - 1.0).abs() * 100.0,
                "% off",
                Target::AtMost(10.0),
            );
        }
    }
}

/// Regions of so many players each, where `lag` spends what `[cost]` says that they cost.
fn lagging(regions: &[u32]) -> String {
    let mut text = format!(
        "clock = 'realtime'\nduration = '25s'\nwarmup = '3s'\ndimensions.overworld.generator = 'flat'
        world = {{ view_distance = 1, mobs_per_player = 0, random_tick_speed = 0 }}
        cost = {{ cores = 2, player_ms = {PLAYER_MS}, entity_ms = 0, chunk_ms = 0 }}\n"
    );
    for (index, players) in regions.iter().enumerate() {
        let (x, millis) = (index * 4096, players * PLAYER_MS);
        writeln!(
            text,
            "[swarms.r{index}]\ncount = {players}\nbehaviour = 'idle'\nspacing = 0\ncenter = [{x}, 0]
            [[events]]\ndo = 'lag'\npos = [{x}, 0]\nmillis = {millis}\nfor = '25s'"
        )
        .unwrap();
    }
    text
}

pub(crate) fn day() {
    let sandbox =
        Sandbox::new("regions_only = true\nworld.ticket_margin = 12\ntraces.day.file = 'day.csv'");
    let log = || BufWriter::new(std::fs::File::create(sandbox.path("day.csv")).unwrap());
    write_days(&mut log(), 1);
    for (name, flags) in [
        ("300 players for a day, regions only", ""),
        ("  with a forecast for 8 cores", " --set cost.cores=8"),
        ("  for 2, which are too few all day", " --set cost.cores=2"),
    ] {
        let (report, usage) = sandbox.json(&format!("run s.toml --json{flags}"));
        print_figure(name, usage.wall_s, "s", Target::AtMost(30.0));
        if flags.is_empty() {
            print_plain("  peak memory", usage.peak_mb, "MB");
            for key in ["peak", "merges", "splits"] {
                print_plain(
                    &format!("  regions.{key}"),
                    report["regions"][key].as_f64().unwrap(),
                    "",
                );
            }
        }
    }
    let (_, usage) = sandbox.json("advise day.csv --cores 8 --mspt 400 --json");
    print_figure("advice for that day", usage.wall_s, "s", Target::AtMost(60.0));
    write_days(&mut log(), 2);
    for (name, flags) in [
        ("check of 10.4 million rows", ""),
        ("  for the busiest hour", " --set traces.day.busiest=1h"),
    ] {
        let (_, usage) = sandbox.json(&format!("check s.toml --json{flags}"));
        print_figure(
            name,
            usage.peak_mb,
            &format!("MB, in {:.1} s", usage.wall_s),
            Target::AtMost(1000.0),
        );
    }
}

/// Everyone is online all day. Each spends minutes at a time standing, walking or flying, and
/// now and then teleports home or to the spawn.
fn write_days(log: &mut impl Write, days: u32) {
    writeln!(log, "time,player,world,x,y,z").unwrap();
    let mut random = Random::new(1);
    let mut home = || [(); 2].map(|()| f64::from(random.between(-20_000, 20_000)));
    let mut players: Vec<_> = (0..300).map(|_| home()).map(|home| (home, home, [0.0; 2])).collect();
    for second in (0..86_400 * days).step_by(5) {
        for (index, (home, at, step)) in players.iter_mut().enumerate() {
            if random.chance(0.03) {
                let speed = [0.0, 0.0, 4.3, 4.3, 4.3, 5.6, 5.6, 30.0][random.below(8) as usize];
                let (sin, cos) = (random.unit() * std::f64::consts::TAU).sin_cos();
                *step = [sin, cos].map(|it| it * speed * 5.0);
            }
            *at = match random.below(1000) {
                0 => [0.0; 2],
                1..5 => *home,
                _ => [at[0] + step[0], at[1] + step[1]],
            };
            let (time, [x, z]) = (1_760_000_000 + second, at);
            writeln!(log, "{time},player{index},world,{x:.1},64.0,{z:.1}").unwrap();
        }
    }
    log.flush().unwrap();
}
