//! What the metrics say, and that the manual lists them.

use std::collections::BTreeSet;

use chunkloom::Clock;

use crate::features::Placer;
use crate::support::*;

fn value(world: &World, name: &str, labels: &[(&str, &str)]) -> f64 {
    world.metrics().value(name, labels).unwrap_or_else(|| panic!("no {name} {labels:?}"))
}

#[tokio::test]
async fn the_manual_lists_every_metric_with_its_type_and_labels_and_no_other() {
    let builder = flat().feature(OVERWORLD.clone(), Placer::new("idle", |_| ()));
    let world = World::start(builder.clock(Clock::Realtime)).await;
    world.player("ann", HOME).await;
    let text = world.metrics().to_string();
    let describe = |(name, kind): (&str, &str)| {
        let series = text.lines().skip_while(|it| *it != format!("# TYPE {name} {kind}")).nth(1);
        let label = series.unwrap().split(['{', '=']).nth(1).filter(|label| *label != "le");
        [name, kind, label.unwrap_or_default()].map(str::to_owned)
    };
    let types = text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' '));
    let served: BTreeSet<_> = types.map(describe).collect();

    let manual = include_str!("../../docs/observability.md");
    let is_metric =
        |line: &&str| line.starts_with("| `chunkloom_") || line.starts_with("| `process_");
    // The tests with a broker check those of workers, and the tests of `serve` those of the gateway.
    let is_elsewhere = |line: &str| {
        ["worker", "minecraft"].iter().any(|it| line.starts_with(&format!("| `chunkloom_{it}")))
    };
    let is_metric = |line: &&str| is_metric(line) && !is_elsewhere(line);
    let cells = |row: &str| {
        [1, 2, 3].map(|n| row.split('|').nth(n).unwrap().trim_matches([' ', '`']).to_owned())
    };
    let listed: BTreeSet<_> = manual.lines().filter(is_metric).map(cells).collect();
    assert_eq!(served.symmetric_difference(&listed).collect::<Vec<_>>(), [] as [&[String; 3]; 0]);

    for label in ["actor", "queue", "cache", "status", "pool", "event", "result"] {
        for rest in text.split(&format!("{{{label}=\"")).skip(1) {
            let word = rest.split('"').next().unwrap();
            assert!(manual.contains(&format!("`{word}`")), "the manual lacks the {label} {word}");
        }
    }
}

#[tokio::test]
async fn metrics_follow_their_own_engine_and_no_series_comes_with_a_player_or_a_region() {
    let system = EachChunk(0, |_: &mut chunkloom::Context<'_>| ());
    let (world, other) =
        (World::start(flat().chunk_system(system)).await, World::start(flat()).await);
    let series = || world.metrics().to_string().lines().count();
    let before = series();
    let (ann, _bob) = (world.player("ann", HOME).await, world.player("bob", AWAY).await);
    world.split(world.merge().await).await;
    assert_eq!(series(), before);

    for (name, expected) in [
        ("chunkloom_players", 2.0),
        ("chunkloom_regions", 2.0),
        ("chunkloom_region_merges_total", 1.0),
        ("chunkloom_region_splits_total", 1.0),
        ("chunkloom_chunks_loaded", 18.0),
        ("chunkloom_chunk_wait_seconds_count", 19.0),
    ] {
        assert_eq!((value(&world, name, &[]), value(&other, name, &[])), (expected, 0.0), "{name}");
    }
    assert_eq!(
        value(&world, "chunkloom_generation_chunk_seconds_count", &[("generator", "flat")]),
        19.0
    );
    let ticks = value(&world, "chunkloom_tick_duration_seconds_count", &[]);
    world.ticks(5).await;
    assert_eq!(value(&world, "chunkloom_tick_duration_seconds_count", &[]), ticks + 10.0);
    for actor in ["global", "regioniser", "region", "generation", "storage"] {
        let labels = &[("actor", actor)];
        assert!(value(&world, "chunkloom_mailbox_wait_seconds_count", labels) > 0.0, "{actor}");
        assert!(value(&world, "chunkloom_actor_poll_seconds_total", labels) > 0.0, "{actor}");
    }
    assert_eq!(value(&world, "chunkloom_mailbox_depth", &[("actor", "region")]), 0.0);
    assert_eq!(world.metrics().value("chunkloom_tps_min", &[]), None);
    ann.leave();
    world.ticks(1).await;
    assert_eq!(value(&world, "chunkloom_players", &[]), 1.0);
}

/// On one thread no actor runs until the test waits.
#[tokio::test]
async fn a_mailbox_shows_what_waits_in_it() {
    let world = World::start(flat()).await;
    let answers = [world.regions(), world.regions()];
    let depth = || value(&world, "chunkloom_mailbox_depth", &[("actor", "regioniser")]);
    assert_eq!(depth(), 6.0, "two questions for each of three dimensions");
    for answer in answers {
        answer.await.unwrap();
    }
    assert_eq!(depth(), 0.0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_hung_region_shows_in_the_metrics_while_it_hangs() {
    let world = World::start(flat().clock(Clock::Realtime)).await;
    let (mut gate, barrier) = gate();
    world.at(OVERWORLD, HOME).run(move |_| barrier.wait()).unwrap();
    gate.reached().await;
    world.until(|| value(&world, "chunkloom_tps_min", &[]) <= 1.0).await;
    assert_eq!(value(&world, "chunkloom_regions_slow", &[]), 1.0);
    assert!(value(&world, "chunkloom_pool_busy_seconds_total", &[("pool", "tick")]) >= 1.0);
    assert_eq!(value(&world, "chunkloom_queue_length", &[("queue", "tasks")]), 1.0);
}

#[tokio::test]
async fn everything_is_bounded_and_shows_how_full_it_is() {
    let world = World::start(flat().max_tasks(2)).await;
    let fill = |queue| {
        ["length", "limit"]
            .map(|it| value(&world, &format!("chunkloom_queue_{it}"), &[("queue", queue)]))
    };
    let (_unread, ann) = (world.subscribe(), world.player("ann", HOME).await);
    let (_feed, _holds) = (ann.feed(), [world.keep(HOME, 0), world.keep(HOME, 0)]);
    assert!(world.hold(OVERWORLD, HOME.chunk(), 0).is_err());
    world.ticks(1).await;
    assert_eq!(fill("tasks"), [2.0, 2.0]);
    for queue in ["fullest_subscriber", "fullest_feed"] {
        assert!(matches!(fill(queue), [9.0..20.0, 16_384.0]), "{queue}: {:?}", fill(queue));
    }
}

#[tokio::test]
async fn generation_says_when_it_is_paused() {
    let world = World::start(flat()).await;
    let is = |status| value(&world, "chunkloom_generation_status", &[("status", status)]) == 1.0;
    assert!(is("idle") && !is("paused"));
    world.pause_generation();
    world.until(|| is("paused") && !is("idle")).await;
}

#[tokio::test]
async fn a_game_adds_its_own_metrics_but_cannot_spoil_the_page() {
    let world = World::start(flat().metrics(|metrics| {
        metrics.counter("game_trades_total", "Trades.", &[("goods", "a\"b\n")], 7.0);
        metrics.gauge("no spaces", "Refused.", &[], 1.0);
        metrics.gauge("chunkloom_players", "Taken.", &[], 99.0);
    }))
    .await;
    let text = world.metrics().to_string();
    assert!(text.ends_with("game_trades_total{goods=\"a\\\"b\\n\"} 7\n"), "{text}");
    assert_eq!(text.matches("\nchunkloom_players ").count(), 1);
}
