use super::*;
use crate::scenario::tests::{inputs, scenario};

fn at(x: f64, z: f64) -> Spot {
    Spot::on_surface(x, z)
}

fn join(player: usize, spot: Spot) -> Input {
    Input::Join { player, dimension: Dimension::OVERWORLD, spot }
}

/// Each player's spots, one for each join and move.
fn trails(text: &str) -> Vec<Vec<Spot>> {
    let scenario = scenario(text);
    let mut trails = vec![Vec::new(); scenario.player_names().len()];
    for (_, input) in inputs(&scenario) {
        if let Input::Join { player, spot, .. } | Input::Move { player, spot } = input {
            trails[player].push(spot);
        }
    }
    trails
}

fn distance(a: Spot, b: Spot) -> f64 {
    (a.x - b.x).hypot(a.z - b.z)
}

#[test]
fn a_path_joins_walks_waits_jumps_and_leaves() {
    let scenario = scenario(
        "[players.scout]
         leave = '20t'
         path = [
           { at = '2t', x = 0, z = 0 },
           { at = '4t', x = 10, z = -4 },
           { at = '8t' },
           { at = '10t', x = 1, y = 70, z = 1, dimension = 'world_nether' },
           { at = '12t', y = 80 },
         ]",
    );
    let high = |y| Spot { x: 1.0, y: Some(y), z: 1.0 };
    let expected = [
        (2, join(0, at(0.0, 0.0))),
        (3, Input::Move { player: 0, spot: at(5.0, -2.0) }),
        (4, Input::Move { player: 0, spot: at(10.0, -4.0) }),
        (10, Input::Teleport { player: 0, dimension: Dimension::NETHER, spot: high(70.0) }),
        (11, Input::Move { player: 0, spot: high(75.0) }),
        (12, Input::Move { player: 0, spot: high(80.0) }),
        (20, Input::Leave { player: 0 }),
    ];
    assert_eq!(inputs(&scenario), expected);
    assert_eq!(scenario.duration_ticks(), 40);
}

#[test]
fn a_player_can_leave_on_the_way() {
    let text = "players.a = { leave = '1t', path = [{}, { at = '4t', x = 8 }] }";
    let step = Input::Move { player: 0, spot: at(2.0, 0.0) };
    let expected = [(0, join(0, at(0.0, 0.0))), (1, step), (1, Input::Leave { player: 0 })];
    assert_eq!(inputs(&scenario(text)), expected);
}

#[test]
fn a_tick_has_its_players_in_order_and_then_its_events_in_file_order() {
    let scenario = scenario(
        "players.late.path = [{ at = '1t' }]
         players.early.path = [{}, { at = '1t', x = 1 }]
         events = [{ at = '1t', do = 'spawn', pos = [0, 0] }, { do = 'panic', pos = [0, 0] },
                   { at = '1t', do = 'probe', pos = [0, 0, 0] }]",
    );
    let word = |(tick, input): (u64, Input)| {
        let text = match input {
            Input::Event(event) => format!("{:?}", event.action),
            input => format!("{input:?}"),
        };
        format!("{tick} {}", text.split(' ').next().unwrap())
    };
    let words: Vec<_> = inputs(&scenario).into_iter().map(word).collect();
    assert_eq!(words, ["0 Join", "0 Panic", "1 Join", "1 Move", "1 Spawn", "1 Probe"]);
}

#[test]
fn players_who_stand_still_cost_no_ticks() {
    let scenario = scenario(
        "swarms.crowd = { count = 99999, behaviour = 'idle' }
         players.a.path = [{}, { at = '24h' }, { at = '48h', teleport = true }]",
    );
    let mut script = scenario.script();
    let mut visited = Vec::new();
    while let Some(tick) = script.next_tick() {
        script.advance(tick, &mut Vec::new());
        visited.push(tick);
    }
    assert_eq!(visited, [0, 1_728_000, 3_456_000]);
}

#[test]
fn a_swarm_joins_in_turn_on_a_grid_around_its_center() {
    let text = "[swarms.bots]
                count = 4
                behaviour = 'idle'
                center = [100, 0]
                spacing = 20
                join_over = '2s'";
    let homes = [at(90.0, -10.0), at(110.0, -10.0), at(90.0, 10.0), at(110.0, 10.0)];
    let expected: Vec<_> = (0..4).map(|bot| (10 * bot as u64, join(bot, homes[bot]))).collect();
    assert_eq!(inputs(&scenario(text)), expected);
}

#[test]
fn wanderers_keep_to_their_range_and_speed_and_follow_the_seed() {
    let text = "duration = '60s'\nswarms.a = { count = 3, range = 10, speed = 4 }";
    for trail in trails(text) {
        assert!(trail.len() > 1100);
        assert!(trail.iter().all(|spot| distance(trail[0], *spot) <= 10.0 + 1e-9));
        assert!(trail.iter().any(|spot| distance(trail[0], *spot) > 5.0));
        assert!(trail.windows(2).all(|pair| distance(pair[0], pair[1]) <= 0.2 + 1e-9));
    }
    assert_ne!(trails(text), trails(&format!("seed = 1\n{text}")));
}

#[test]
fn explorers_part_and_gatherers_meet() {
    let swarm = "duration = '201t'\n[swarms.a]\ncount = 5\nspeed = 20\ncenter = [7, 7]";
    let ends = |rest: &str| -> Vec<_> {
        trails(&format!("{swarm}\n{rest}")).iter().map(|trail| *trail.last().unwrap()).collect()
    };
    assert_eq!(ends("behaviour = 'gather'\nspacing = 100"), [at(7.0, 7.0); 5]);
    let apart = ends("behaviour = 'explore'\nspacing = 0");
    for (index, end) in apart.iter().enumerate() {
        assert!((distance(at(7.0, 7.0), *end) - 200.0).abs() < 1e-6);
        assert!(apart[..index].iter().all(|other| distance(*other, *end) > 100.0));
    }
}

#[test]
fn nobody_leaves_the_world() {
    for behaviour in ["wander", "explore", "build"] {
        let text = format!(
            "duration = '10s'\n[swarms.a]\ncount = 9\nspacing = 0\nspeed = 6e7\nrange = 1e3
             center = [3e7, -3e7]\nbehaviour = '{behaviour}'"
        );
        for (_, input) in inputs(&scenario(&text)) {
            let (x, z) = match input {
                Input::Move { spot, .. } => (spot.x, spot.z),
                Input::Build { x, z, .. } => (x.into(), z.into()),
                _ => continue,
            };
            assert!(Position::new(x, 0.0, z).is_in_bounds(), "{behaviour} at {x},{z}");
        }
    }
}

#[test]
fn builders_work_within_reach_about_once_a_second() {
    let scenario = scenario("duration = '100s'\nswarms.a.behaviour = 'build'");
    let mut here = at(0.0, 0.0);
    let mut actions = Vec::new();
    for (_, input) in inputs(&scenario) {
        match input {
            Input::Move { spot, .. } => here = spot,
            Input::Build { x, z, action, .. } => {
                assert!(distance(here, at(x.into(), z.into())) < 7.5);
                actions.push(action);
            }
            _ => {}
        }
    }
    assert!((85..115).contains(&actions.len()));
    assert!(actions.contains(&BuildAction::Dig));
    assert!(actions.contains(&BuildAction::Place(BlockState::vanilla("sand").unwrap())));
}

#[test]
fn a_swarm_spreads_gathers_and_goes_home_in_phases() {
    let text = "duration = '100s'
        [swarms.a]
        count = 4
        spacing = 400
        speed = 40
        join_over = '20s'
        phases = [{ at = '10s', behaviour = 'gather', center = [500, 0], range = 10 },
                  { at = '40s', behaviour = 'idle' }, { at = '50s', behaviour = 'build' },
                  { at = '80s', behaviour = 'explore', speed = 100 }]";
    let all = inputs(&scenario(text));
    let spot_at = |tick, wanted| {
        let mut spots = all.iter().filter_map(|(at, input)| match input {
            Input::Join { player, spot, .. } | Input::Move { player, spot } => {
                (*at <= tick && *player == wanted).then_some(*spot)
            }
            _ => None,
        });
        spots.next_back().unwrap()
    };
    for (player, trail) in trails(text).iter().enumerate() {
        let home = trail[0];
        assert!(distance(spot_at(799, player), at(500.0, 0.0)) <= 10.0);
        assert_eq!(spot_at(800, player), spot_at(1000, player));
        assert!(distance(spot_at(1599, player), home) <= 32.0);
        assert!(distance(spot_at(1999, player), home) > 1900.0);
        assert!(trail.windows(2).all(|step| distance(step[0], step[1]) <= 5.001), "nobody jumps");
    }
    let builds = all.iter().filter(|(_, input)| matches!(input, Input::Build { .. }));
    assert!(
        builds.clone().count() > 50 && builds.clone().all(|(tick, _)| (1000..1600).contains(tick))
    );
}

#[test]
fn phases_must_be_in_order() {
    let text = "swarms.a.phases = [{ at = '2s' }, { at = '1s' }]";
    assert!(crate::Scenario::from_text(text, &[]).unwrap_err().cause().contains("later than"));
}
