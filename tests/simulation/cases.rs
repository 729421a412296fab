//! Races in the lockstep clock that are too narrow for random scripts to hit often.

use chunkloom::{BlockPos, Dimension, Engine, Flat, Player, Presence, Spot};

const OVERWORLD: &Dimension = &Dimension::OVERWORLD;
const SPAWN: Spot = Spot::surface(0.0, 0.0);

async fn start(single: bool) -> Engine {
    let builder = Engine::builder().threads(1).generator(Dimension::OVERWORLD, Flat);
    let builder = builder.world(|world| world.view_distance = 0);
    builder.regions(|regions| regions.single = single).start().await.unwrap()
}

/// A region looks for cancelled tasks after a cancellation, and after mail for any of its places.
#[tokio::test]
async fn a_task_that_is_cancelled_on_its_way_does_not_show_the_regions() {
    let mut numbers = Vec::new();
    for single in [false, true] {
        let engine = start(single).await;
        let player = engine.join("player", OVERWORLD, SPAWN).await.unwrap();
        engine.step(1).await.unwrap();
        let id = player.id();
        // Global tasks run first, so the region hears of this cancellation before the task comes.
        let sent = engine.global().run(move |context| {
            context.on_entity(id).run(|_, _| ()).unwrap().cancel();
            context.on_entity(id).run(|_, context| context.random().bits()).unwrap()
        });
        engine.step(1).await.unwrap();
        let far = BlockPos::new(10_000, 0, 0);
        engine.at(OVERWORLD, far).run(|_| ()).unwrap();
        engine.step(1).await.unwrap();
        numbers.push(sent.unwrap().await.unwrap().await.unwrap());
    }
    assert_eq!(numbers[0], numbers[1]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_rejoin_can_be_reached_as_soon_as_the_step_of_the_leave_is_over() {
    let (engine, mut players) = (start(false).await, Vec::new());
    for _ in 0..10 {
        players.drain(..).for_each(|player: Player| player.leave());
        for name in 0..500 {
            players.push(engine.join(&name.to_string(), OVERWORLD, SPAWN).await.unwrap());
        }
        engine.step(1).await.unwrap();
        assert!(players.iter().all(|player| engine.presence(player.id()) != Presence::Gone));
        engine.step(1).await.unwrap();
    }
}
