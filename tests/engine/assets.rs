//! Reloading a generator's assets, and what a world folder keeps for it.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use chunkloom::internals::PlanStore;
use chunkloom::{
    BlockState, Builder, ChunkDraft, ChunkPos, Dimension, Error, Event, GenerateError, Generator,
    Registry, Reload, Scenario,
};
use serde_json::{Value, json};

use crate::features::Placer;
use crate::support::*;

/// A generator whose one asset is a block's name. It reads that twice for each chunk.
#[derive(Clone)]
struct Painter(Arc<Studio>);

#[derive(Default)]
struct Studio {
    file: Mutex<&'static str>,
    loaded: Mutex<&'static str>,
    in_chunk: OnceLock<Barrier>,
    in_switch: OnceLock<Barrier>,
    plan_store: OnceLock<Arc<dyn PlanStore>>,
    was_early: OnceLock<bool>,
}

impl Painter {
    fn new(name: &'static str) -> Self {
        Self(Arc::new(Studio { file: name.into(), loaded: name.into(), ..Studio::default() }))
    }

    fn edit(&self, name: &'static str) {
        *self.0.file.lock().unwrap() = name;
    }

    fn builder(&self) -> Builder {
        flat().generator(Dimension::OVERWORLD, self.clone())
    }

    fn plan_store(&self) -> &dyn PlanStore {
        &**self.0.plan_store.get().unwrap()
    }
}

impl Generator for Painter {
    fn name(&self) -> &str {
        "painter"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        self.0.was_early.get_or_init(|| self.0.plan_store.get().is_none());
        draft.fill_layers(0, 0, block(&self.0.loaded.lock().unwrap()));
        self.0.in_chunk.get().into_iter().for_each(Barrier::wait);
        draft.fill_layers(1, 1, block(&self.0.loaded.lock().unwrap()));
        Ok(())
    }

    fn assets(&self) -> Option<String> {
        Some(self.0.loaded.lock().unwrap().to_string())
    }

    fn reload(&self, registry: &Registry) -> Result<Option<Reload<'_>>, GenerateError> {
        let name = *self.0.file.lock().unwrap();
        registry.block(name).map_err(|error| format!("paint.toml: block: {error}"))?;
        Ok(Some(Box::new(move || {
            self.0.in_switch.get().into_iter().for_each(Barrier::wait);
            *self.0.loaded.lock().unwrap() = name;
        })))
    }

    fn attach(&self, plan_store: Arc<dyn PlanStore>) {
        self.0.plan_store.set(plan_store).ok();
    }
}

async fn paint(world: &World, dimension: &Dimension, x: i32) -> [BlockState; 2] {
    let chunk = guarded(world.chunk(dimension, ChunkPos::new(x, 0))).await.unwrap();
    [0, 1].map(|y| chunk.block(chunk.pos().block(0, y, 0)).unwrap())
}

/// Gives `work` time to go wrong. A slow machine can hide a fault here, but cannot make one up.
async fn is_held(work: impl Future) -> bool {
    tokio::time::timeout(Duration::from_millis(50), work).await.is_err()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reload_waits_for_a_chunk_in_progress_and_holds_new_ones_back() {
    let (painter, (mut chunk_gate, in_chunk), (mut switch_gate, in_switch)) =
        (Painter::new("stone"), gate(), gate());
    assert!(painter.0.in_chunk.set(in_chunk).and(painter.0.in_switch.set(in_switch)).is_ok());
    let world = World::start(painter.builder()).await;
    let ask = |x| {
        let world = World(world.clone());
        tokio::spawn(async move { paint(&world, OVERWORLD, x).await })
    };
    let early = ask(0);
    chunk_gate.reached().await;
    painter.edit("gold_block");
    let engine = world.clone();
    let reload = tokio::spawn(async move { engine.reload_assets().await });
    assert!(is_held(switch_gate.reached()).await);

    drop(chunk_gate);
    switch_gate.reached().await;
    let mut late = ask(1);
    assert!(is_held(&mut late).await);

    drop(switch_gate);
    guarded(reload).await.unwrap().unwrap();
    assert_eq!(early.await.unwrap(), [block("stone"); 2]);
    assert_eq!(late.await.unwrap(), [block("gold_block"); 2]);
}

#[tokio::test]
async fn a_failed_reload_keeps_the_old_assets_in_every_dimension() {
    let painters = [Painter::new("stone"), Painter::new("stone")];
    let builder = painters[0].builder().generator(Dimension::NETHER, painters[1].clone());
    // With a feature the bases are cached, and must not outlive their assets.
    let world =
        World::start(builder.feature(Dimension::OVERWORLD, Placer::new("idle", |_| ()))).await;
    let mut events = world.subscribe();
    for (bad, dimension) in [OVERWORLD, NETHER].into_iter().enumerate() {
        painters[bad].edit("no_such_block");
        painters[1 - bad].edit("gold_block");
        let Err(Error::Generator(text)) = world.reload_assets().await else { panic!("accepted") };
        assert!(text.contains(&format!("{dimension}: paint.toml: block")), "{text}");
        assert!(
            matches!(&drain(&mut events)[..], [Event::AssetsRefused { reason, .. }] if *reason == text)
        );
        for dimension in [OVERWORLD, NETHER] {
            assert_eq!(paint(&world, dimension, 0).await, [block("stone"); 2]);
        }
    }
    painters[1].edit("gold_block");
    world.reload_assets().await.unwrap();
    assert!(
        matches!(&drain(&mut events)[..], [Event::AssetsReloaded { dimensions, .. }] if dimensions.len() == 2)
    );
    assert_eq!(paint(&world, OVERWORLD, 0).await, [block("gold_block"); 2]);
    world.shutdown().await.unwrap();
    assert_eq!(world.reload_assets().await, Err(Error::ShutDown));
}

#[tokio::test]
async fn a_scenario_reloads_before_its_joins_and_outlives_a_failure() {
    let text = "duration = '2t'
        world.view_distance = 1
        events = [{ do = 'probe', pos = [0, 0, 0] }, { do = 'reload_assets' }]";
    for (edit, expected) in [("gold_block", "gold_block"), ("no_such_block", "stone")] {
        let painter = Painter::new("stone");
        painter.edit(edit);
        let scenario = Scenario::from_text(text, &[]).unwrap();
        let report = scenario.run(painter.builder()).await.unwrap();
        assert_eq!(report.probes[0].block, format!("minecraft:{expected}"));
    }
}

fn history(folder: &Path) -> Value {
    let manifest = std::fs::read(folder.join("chunkloom.json")).unwrap();
    serde_json::from_slice::<Value>(&manifest).unwrap()["assets"]["overworld"].take()
}

#[tokio::test]
async fn a_world_records_each_change_of_its_assets_up_to_a_limit() {
    let (folder, painter) = (tempfile::tempdir().unwrap(), Painter::new("stone"));
    let world = World::start(painter.builder().world_folder(folder.path())).await;
    for name in ["stone", "dirt", "dirt"] {
        world.ticks(2).await;
        painter.edit(name);
        world.reload_assets().await.unwrap();
    }
    let stopped = world.shutdown().await.unwrap().game_time;

    let painter = Painter::new("sand");
    let world = World::start(painter.builder().world_folder(folder.path())).await;
    let expected = [("stone", 0), ("dirt", 4), ("sand", stopped)];
    let expected = expected.map(|(name, since)| json!({ "fingerprint": name, "since": since }));
    assert_eq!(history(folder.path()), json!(expected));
    for name in ["stone", "clay"].repeat(32) {
        painter.edit(name);
        world.reload_assets().await.unwrap();
    }
    let kept = history(folder.path());
    assert_eq!((&kept[63]["fingerprint"], &kept[64]), (&json!("clay"), &Value::Null));
    world.shutdown().await.unwrap();

    let mut inspect = std::process::Command::new(env!("CARGO_BIN_EXE_chunkloom"));
    let shown = inspect.arg("inspect").arg(folder.path()).output().unwrap().stdout;
    assert!(String::from_utf8(shown).unwrap().contains(&format!("clay from tick {stopped}")));
}

#[tokio::test]
async fn notes_survive_a_restart_and_belong_to_one_dimension() {
    let (folder, first) = (tempfile::tempdir().unwrap(), Painter::new("stone"));
    let world = World::start(first.builder().world_folder(folder.path())).await;
    assert_eq!(
        first.0.was_early.get(),
        Some(&false),
        "even the spawn's chunks have the plan_store"
    );
    first.plan_store().write("hub", vec![1, 2]);
    assert_eq!(first.plan_store().read("hub"), Some(vec![1, 2]));
    world.shutdown().await.unwrap();
    assert_eq!(first.plan_store().read("hub"), None, "a closed world is not read");

    let [second, nether] = [(); 2].map(|()| Painter::new("stone"));
    let builder = second.builder().generator(Dimension::NETHER, nether.clone());
    let world = World::start(builder.world_folder(folder.path())).await;
    assert_eq!([&second, &nether].map(|it| it.plan_store().read("hub")), [Some(vec![1, 2]), None]);
    world.shutdown().await.unwrap();
}
