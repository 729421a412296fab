//! Twenty minutes of real time, with churn, clients that come and go, saves and faults.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use chunkloom::{
    BlockPos, BlockState, ChunkPos, Clock, Dimension, Engine, Error, LodClient, LodRequest, Player,
    Random, Rule, Spot,
};
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};

const SECONDS: u64 = 1200;
const PLAYERS: usize = 24;
const OVERWORLD: &Dimension = &Dimension::OVERWORLD;
const LEVELS: [(&str, &str, f64); 3] = [
    ("memory", "process_resident_memory_bytes", 1e6),
    ("threads", "process_threads", 1.0),
    ("open files", "process_open_fds", 1.0),
];

/// A player, and how often a task on it has run, which is how often its regions have ticked.
struct Member(Player, Arc<AtomicU64>);

pub(crate) fn run() {
    let (sandbox, usual_hook) = (Sandbox::new(""), std::panic::take_hook());
    std::panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str() != Some("injected") {
            usual_hook(panic);
        }
    }));
    tokio::runtime::Runtime::new().unwrap().block_on(play(&sandbox)).unwrap();
    let (world, _) = sandbox.json("inspect w --json");
    print_plain("chunks in the world afterwards", world["chunks"].as_f64().unwrap(), "");
    print_figure("damaged", world["damaged"].as_f64().unwrap(), "", Target::AtMost(0.0));
}

/// On a grid whose neighbours are one region only with someone between them.
fn camp(random: &mut Random) -> BlockPos {
    let mut axis = || random.between(-5, 5) * 640 + random.between(-32, 32);
    BlockPos::new(axis(), 0, axis())
}

fn spot(at: BlockPos) -> Spot {
    Spot::surface(at.x.into(), at.z.into())
}

async fn join(engine: &Engine, name: usize, at: BlockPos) -> Result<Member, Error> {
    let (player, ticks) =
        (engine.join(&format!("p{name}"), OVERWORLD, spot(at)).await?, Arc::<AtomicU64>::default());
    let counter = ticks.clone();
    player.tasks().every(1, move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        ControlFlow::<()>::Continue(())
    })?;
    Ok(Member(player, ticks))
}

/// It reads for some seconds, or only connects, and then goes without a word.
async fn visit(address: SocketAddr, center: ChunkPos, seconds: u32) {
    let request = LodRequest::new(OVERWORLD, center).radius(32);
    let mut client = LodClient::connect(address, request).await.unwrap();
    let reading = async { while client.next().await.is_ok() {} };
    assert!(
        timeout(Duration::from_secs(seconds.into()), reading).await.is_err(),
        "a client was cut off"
    );
}

async fn play(sandbox: &Sandbox) -> Result<(), Error> {
    let builder =
        Engine::builder().clock(Clock::Realtime).rules(Rule::ALL).world_folder(sandbox.path("w"));
    let engine =
        builder.world(|it| it.view_distance = 6).generation(|it| it.radius = 8).start().await?;
    let (server, mut random) =
        (engine.listen(([127, 0, 0, 1], 0).into(), None).unwrap(), Random::new(1));
    let (mut members, mut samples, mut visits) = (Vec::new(), Vec::new(), Vec::new());
    for name in 0..PLAYERS {
        members.push(join(&engine, name, camp(&mut random)).await?);
    }
    let (mut timer, mut fewest_ticks) = (interval(Duration::from_secs(1)), u64::MAX);
    timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for second in 1..=SECONDS {
        timer.tick().await;
        let (who, at) = (random.below(PLAYERS as u32) as usize, camp(&mut random));
        members[who]
            .0
            .teleport(if second % 9 == 0 { &Dimension::NETHER } else { OVERWORLD }, spot(at))?;
        engine.set_block(OVERWORLD, at.offset(0, 180, 0), BlockState::vanilla("sand")?)?;
        if second % 3 == 0 {
            visits.push(tokio::spawn(visit(
                server.address(),
                camp(&mut random).chunk(),
                random.below(12),
            )));
        }
        if second % 7 == 0 {
            engine.at(OVERWORLD, at).run(|_| -> u8 { panic!("injected") })?;
        }
        if second % 45 == 0 {
            engine.at(OVERWORLD, at).run(|context| context.fail_region("injected"))?;
        }
        if second % 10 == 0 {
            fewest_ticks = members
                .iter()
                .map(|it| it.1.swap(0, Ordering::Relaxed))
                .fold(fewest_ticks, u64::min);
            assert!(engine.regions().await?.iter().all(|region| region.ticking));
            let metrics = engine.metrics();
            samples.push(LEVELS.map(|(_, name, unit)| metrics.value(name, &[]).unwrap() / unit));
            members[who].0.leave();
            members[who] = join(&engine, PLAYERS + second as usize, at).await?;
            engine.save().await?;
        }
    }
    let clients = visits.len();
    for visit in visits {
        visit.await.unwrap();
    }
    let counts = engine.shutdown().await?.statistics;
    println!(
        "{} merges, {} splits, {} panics, {} restarts, {clients} clients, {} chunks saved",
        counts.merges, counts.splits, counts.panics, counts.restarts, counts.chunks_saved
    );
    print_figure(
        "any player's fewest ticks in 10 s",
        fewest_ticks as f64,
        "",
        Target::AtLeast(100.0),
    );
    for (index, (name, ..)) in LEVELS.into_iter().enumerate() {
        let mean =
            |part: &[[f64; 3]]| part.iter().map(|it| it[index]).sum::<f64>() / part.len() as f64;
        let quarters: Vec<_> = samples.chunks(samples.len() / 4).map(mean).collect();
        println!("{name}, the mean of each quarter: {quarters:.1?}");
        print_figure(
            "  the last against the third",
            quarters[3] / quarters[2],
            "times",
            Target::AtMost(1.1),
        );
    }
    Ok(())
}
