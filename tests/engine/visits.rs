//! Players who come and go take a bounded amount of memory.

use chunkloom::{Clock, TaskError};

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn only_the_last_visits_of_a_name_wait_for_its_stalled_region() {
    let world = World::start(flat().clock(Clock::Realtime)).await;
    let (mut ann, (mut gate, barrier)) = (world.player("ann", HOME).await, gate());
    world.run_on(ann.id(), |ann, _| ann.data_mut().insert(Count(5))).await;
    world.on_entity(ann.id()).run(move |_, _| barrier.wait()).unwrap();
    gate.reached().await;
    let mut tasks = Vec::new();
    for _ in 0..1000 {
        ann.leave();
        ann = world.join("ann", OVERWORLD, HOME.foot()).await.unwrap();
        tasks.push(ann.tasks().run(|ann, _| ann.data().get::<Count>().copied()).unwrap());
    }
    let last = tasks.pop().unwrap();
    let ended: Vec<_> = tasks.iter_mut().filter_map(|task| task.try_take()).collect();
    assert_eq!(ended, vec![Err(TaskError::TargetGone); 1000 - 16]);
    drop(gate);
    assert_eq!(world.outcome(last).await, Ok(Some(Count(5))));
}

#[tokio::test]
async fn those_who_have_left_are_kept_by_the_store() {
    let folder = tempfile::tempdir().unwrap();
    for (builder, is_in_memory) in [(flat(), true), (flat().world_folder(folder.path()), false)] {
        let world = World::start(builder).await;
        let _hold = world.keep(HOME, 1);
        for number in 0..300 {
            let player = world.player(&format!("player {number}"), HOME).await;
            world.run_on(player.id(), move |it, _| it.data_mut().insert(Count(number))).await;
            player.leave();
        }
        let gauge = |name, labels: &[_]| world.metrics().value(name, labels);
        world.until(|| gauge("chunkloom_players", &[]) == Some(0.0)).await;
        world.save().await.unwrap();
        let bytes = || gauge("chunkloom_cache_bytes", &[("cache", "offline_players")]);
        world.until(|| bytes().is_some_and(|bytes| bytes > 0.0) == is_in_memory).await;
        assert!(bytes().is_none_or(|bytes| bytes < 300.0 * 128.0), "{:?}", bytes());

        let back = world.player("player 7", AWAY).await;
        assert_eq!(world.run_on(back.id(), |it, _| it.data().get().copied()).await, Some(Count(7)));
        assert_eq!(world.shutdown().await.unwrap().players.len(), 300);
    }
}
