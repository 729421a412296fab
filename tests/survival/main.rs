//! Scripted players play `examples/survival`.

#[path = "../../examples/survival/client.rs"]
mod client;
#[path = "../../examples/survival/game/mod.rs"]
mod game;

mod bots;
mod crashes;
mod stories;

use chunkloom::{Builder, Dimension, Engine, Flat, RegionSettings};

fn builder() -> Builder {
    let builder = Engine::builder().threads(2).generator(Dimension::OVERWORLD, Flat);
    game::install(builder).world(|world| {
        world.unload_delay_ticks = 3;
        world.autosave_ticks = 70;
    })
}

#[tokio::test]
async fn one_digest_for_any_threads_and_any_regions() {
    type Change = fn(&mut RegionSettings);
    let variants: [(usize, Change); 5] = [
        (2, |_| {}),
        (1, |regions| regions.single = true),
        (4, |regions| regions.section_shift = 1),
        (3, |regions| regions.section_shift = 6),
        (8, |regions| (regions.section_shift, regions.max_dead_fraction) = (3, 0.0)),
    ];
    let mut of_seeds = Vec::new();
    for seed in 0..2 {
        let mut digests = Vec::new();
        for (threads, regions) in variants {
            let engine =
                builder().threads(threads).regions(regions).digest().start().await.unwrap();
            let seen = bots::play(&engine, seed, 900).await.unwrap();
            assert!(seen.is_eventful(), "{seen:?}");
            bots::audit(&engine).await.unwrap();
            digests.push(engine.shutdown().await.unwrap().digest.unwrap());
        }
        assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:x?}");
        of_seeds.push(digests[0]);
    }
    assert_ne!(of_seeds[0], of_seeds[1]);
}
