//! Plays a scenario on an engine, and reports on it.

mod actions;
mod feeds;
mod figures;
mod forecast_feed;
mod highlights;
mod log;
mod observers;
mod regions_only;
mod replay;
mod threads;
mod viewers;

use std::path::Path;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tokio::task::{JoinHandle, JoinSet};

use self::actions::Driver;
use self::highlights::LiveHighlights;
use self::observers::Observers;
pub(crate) use self::observers::{Outputs, RunOutput};
pub(super) use self::replay::Replay;
use super::report::{MinecraftStats, Snapshot};
use super::{Action, Report, Scenario, ScenarioError};
use crate::engine::process;
use crate::net::lod::Listener;
use crate::{Builder, Clock, Engine, Error, MOB, RegionInfo};

/// Why a scenario gave no report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The scenario names something that the game does not have.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The engine could not start, or could not go on.
    #[error(transparent)]
    Engine(#[from] Error),
}

/// What the command line adds to a run.
pub(crate) struct Controls<'a, F> {
    /// Hears how many ticks have run.
    pub(crate) progress: &'a (dyn Fn(u64) + Sync),
    /// Ends the run early, with a report.
    pub(crate) stop: F,
    /// If there is one, it hears the verdict when the scenario is over, and the run then waits
    /// for `stop`.
    pub(crate) hold: Option<&'a (dyn Fn(String) + Sync)>,
    /// Where clients from outside connect.
    pub(crate) listener: Option<Listener>,
    pub(crate) outputs: Outputs,
    pub(crate) gateway: Option<StartGateway>,
}

/// Starts the engine with a gateway for Minecraft clients.
pub(crate) type StartGateway =
    Box<dyn FnOnce(Builder) -> BoxFuture<'static, Result<(Engine, CloseGateway), Error>> + Send>;
/// Awaiting it closes the gateway.
type CloseGateway = BoxFuture<'static, MinecraftStats>;

/// The keys of a report that are known only once its engine has stopped.
const LAST_KEYS: [&str; 5] = ["players.", "probes.", "feeds.", "minecraft.", "chunks.saved"];

type PendingSnapshot = (u64, JoinHandle<Result<Vec<RegionInfo>, Error>>);

impl Scenario {
    /// Plays the scenario on the game that `builder` describes.
    ///
    /// The scenario sets the seed, the clock, every table of settings, and the generators that it
    /// names. The builder gives the rest: threads, blocks, rules and other generators.
    /// With `regions_only` no engine is started, and the builder is not used.
    /// The command line uses `Engine::builder().rules(Rule::ALL)`.
    ///
    /// # Errors
    /// If the scenario needs a block or the mobs that the game lacks, or the engine fails.
    /// An expectation that does not hold is no error: see [`Report::passed`].
    pub async fn run(&self, builder: Builder) -> Result<Report, RunError> {
        let stop = std::future::pending();
        let controls = Controls {
            progress: &|_| {},
            stop,
            hold: None,
            listener: None,
            outputs: Default::default(),
            gateway: None,
        };
        let RunOutput { report, fault, .. } = self.run_with(builder, controls).await?;
        fault.map_or(Ok(report), |fault| Err(fault.into()))
    }

    pub(crate) async fn run_with(
        &self,
        builder: Builder,
        controls: Controls<'_, impl Future<Output = ()>>,
    ) -> Result<RunOutput, RunError> {
        if self.regions_only {
            self.check_heights(&Builder::default())?;
            return self.run_regions_only(controls).await;
        }
        let costs = self.fitted_costs().await?;
        let mut usage = (Instant::now(), process::cpu_time());
        let builder = self.configure(builder)?;
        let folder = builder.folder().map(Path::to_owned);
        let (engine, close_gateway) = match controls.gateway {
            Some(start) => start(builder).await.map(|(engine, close)| (engine, Some(close)))?,
            None => (builder.start().await?, None),
        };
        log::start(self, &engine);
        let mut backups = JoinSet::new();
        backups.extend(folder.map(|folder| engine.clone().save_for_backups(folder)));
        let server = controls.listener.map(|listener| listener.serve(engine.clone()));
        let first_tick = engine.game_time();
        let mut driver = Driver::new(self, engine.clone());
        let mut highlights = LiveHighlights::new(&engine);
        let mut snapshots = Vec::new();
        let mut report = self.blank_report();
        let mut stop = pin!(controls.stop);
        let mut observers = Observers::start(self, &engine, controls.outputs, costs);
        // In real time the script must not wait for a frame.
        let (in_step, beside) = match self.clock {
            Clock::Lockstep => (Some(&mut observers), None),
            _ => (None, Some(&mut observers)),
        };
        let watchers = (&mut highlights, in_step);
        let played = tokio::select! {
            played = self.play(&mut driver, watchers, &mut snapshots, controls.progress) => played,
            Some(Err(error)) = async { Some(beside?.follow().await) } => Err(error.into()),
            () = &mut stop => {
                report.run.interrupted = !self.is_endless;
                Ok(())
            }
        };
        // If this fails the engine has, and its shutdown says why.
        observers.look(true).await.ok();
        let has_ended = played.is_ok() && !report.run.interrupted && !self.is_endless;
        if let Some(announce) = controls.hold.filter(|_| has_ended) {
            collect_snapshots(&mut snapshots, &mut report).await?;
            figures::counts(&mut report, &engine.statistics());
            figures::usage(&mut report, usage);
            report.run.ticks = self.duration_ticks();
            report.lod = driver.viewers.figures()?.0;
            report.forecast = observers.forecast();
            announce(self.judge_early(&mut report));
            let (held_since, mut timer) =
                (Instant::now(), tokio::time::interval(Duration::from_secs(1)));
            while tokio::select! { () = &mut stop => false, _ = timer.tick() => true } {
                highlights.catch_up();
            }
            // The hold is no part of the run's time.
            usage.0 += held_since.elapsed();
        }
        drop(backups);
        if let Some(close) = close_gateway {
            report.minecraft = close.await;
        }
        highlights.end_run(&mut report);
        observers.end_run();
        let holes = engine.kernel().horizon_failure();
        let last_survey = engine.kernel().survey(None).await.unwrap_or_default();
        let summary = engine.shutdown().await;
        if let Some(server) = server {
            server.close().await;
        }
        played?;
        let (summary, fault) = match summary {
            Ok(summary) => (summary, None),
            Err(fault) => (engine.kernel().summary_after_hang().ok_or(fault.clone())?, Some(fault)),
        };
        highlights.finish(&mut report);
        if let Some(reason) = holes {
            return Err(Error::Fault(format!("distant terrain cannot be built: {reason}")).into());
        }
        collect_snapshots(&mut snapshots, &mut report).await?;
        report.feeds = driver.feeds.finish().await;
        match fault {
            None => report.probes = driver.probes().await?,
            Some(_) => report.probes = driver.answered_probes().await,
        }
        report.run.ticks = (summary.game_time - first_tick).min(self.duration_ticks());
        figures::fill(&mut report, &summary);
        if fault.is_some() {
            report.run.ended_hung = true;
            figures::stranded_players(&mut report, &last_survey);
        }
        figures::usage(&mut report, usage);
        let (lod, bytes_by_player) = driver.viewers.figures()?;
        report.lod = lod;
        for (player, bytes) in bytes_by_player {
            if let Some(state) = report.players.get_mut(&self.player_names()[player]) {
                state.lod_bytes = bytes;
            }
        }
        log::stop(&report);
        Ok(RunOutput { fault, ..observers.finish(report).await? })
    }

    /// Settles the expectations that the end of the scenario can, and says how they fared.
    fn judge_early(&self, report: &mut Report) -> String {
        self.judge(report);
        report.expectations.retain(|it| !LAST_KEYS.iter().any(|key| it.key.starts_with(key)));
        report.passed = report.expectations.iter().all(|outcome| outcome.passed);
        match self.expectations.len() - report.expectations.len() {
            0 => report.verdict().to_string(),
            open => format!("{}{open} more can be judged only when it stops\n", report.verdict()),
        }
    }

    fn configure(&self, builder: Builder) -> Result<Builder, RunError> {
        self.check_blocks(builder.registry())?;
        self.check_heights(&builder)?;
        let spawns = self.program.events.iter().any(|it| matches!(it.action, Action::Spawn { .. }));
        if spawns && !builder.kinds.contains(&MOB) {
            return Err(Error::Setup("the `spawn` event needs `Rule::Mobs`".to_owned()).into());
        }
        let builder = self.apply_to(builder)?;
        // A digest takes memory for every chunk that was ever loaded.
        Ok(if self.is_endless { builder } else { builder.digest() })
    }

    /// Checks the heights that its events name against those that it will have on `builder`.
    pub(crate) fn check_heights(&self, builder: &Builder) -> Result<(), ScenarioError> {
        for (dimension, named) in &self.heights {
            let own = self.dimension(dimension).map(|spec| spec.height).unwrap_or_default();
            // A height that cannot be is refused when the engine starts.
            let Ok(height) = builder.height_of(dimension, own) else { continue };
            if let Some(outside) = named.iter().find(|it| !height.contains(it.y)) {
                return Err(outside.refusal(dimension, height));
            }
        }
        Ok(())
    }

    /// Gives `builder` the scenario's seed, settings and generators.
    pub(crate) fn apply_to(&self, builder: Builder) -> Result<Builder, ScenarioError> {
        let mut builder = builder.seed(self.seed() as i64).clock(self.clock);
        builder.options.world = self.world.clone();
        builder.options.regions = self.regions.clone();
        builder.options.generation = self.generation.clone();
        builder.options.lod = self.lod.clone();
        builder.options.warmup_ticks = self.warmup_ticks;
        self.dimensions.iter().try_fold(builder, |mut builder, spec| {
            let height = builder.heights.entry(spec.dimension.clone()).or_default();
            *height = spec.height.or(*height);
            Ok(match spec.make(self.seed() as i64, builder.registry())? {
                Some(generator) => {
                    builder.shared_generator(spec.dimension.clone(), Some(generator))
                }
                None => builder.dimension(spec.dimension.clone()),
            })
        })
    }

    async fn play(
        &self,
        driver: &mut Driver<'_>,
        (highlights, mut observers): (&mut LiveHighlights, Option<&mut Observers<'_>>),
        snapshots: &mut Vec<PendingSnapshot>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<(), RunError> {
        let engine = driver.engine.clone();
        let mut script = self.script();
        let mut inputs = Vec::new();
        for tick in 0..self.duration_ticks() {
            script.advance(tick, &mut inputs);
            driver.apply(tick, &inputs).await?;
            match self.clock {
                Clock::Lockstep => engine.step(1).await?,
                _ => engine.reached(driver.first_tick + tick + 1).await?,
            }
            driver.after_tick().await?;
            if self.snapshot_ticks.binary_search(&tick).is_ok() {
                // A slow region delays its own answer, and not the script.
                snapshots.push((tick, tokio::spawn(engine.regions())));
            }
            if let Some(observers) = &mut observers {
                observers.look(false).await?;
            }
            highlights.catch_up();
            progress(tick + 1);
        }
        if self.clock == Clock::Lockstep {
            engine.horizon_settled().await?;
        }
        Ok(())
    }
}

async fn collect_snapshots(
    snapshots: &mut Vec<PendingSnapshot>,
    report: &mut Report,
) -> Result<(), Error> {
    for (tick, regions) in snapshots.drain(..) {
        let regions = regions.await.map_err(|_| Error::ShutDown)??;
        let regions = regions.iter().map(figures::region).collect();
        report.snapshots.push(Snapshot { tick, regions });
    }
    Ok(())
}
