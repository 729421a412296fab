//! Turns a script's inputs into requests to the engine.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tokio::task::{JoinHandle, JoinSet};

use super::feeds::Feeds;
use super::viewers::Viewers;
use super::{RunError, log};
use crate::scenario::report::Probe;
use crate::scenario::script::{self, BuildAction, Input};
use crate::scenario::{Action, Event, Scenario};
use crate::{
    BlockPos, BlockState, Clock, Context, DataMap, Dimension, Engine, Error, Hold, MOB, Player,
    Position, Spot,
};

/// A probe whose block is not known yet, or is.
type PendingProbe = (Probe, JoinHandle<Result<BlockState, Error>>);

pub(super) struct Driver<'a> {
    scenario: &'a Scenario,
    pub(super) engine: Engine,
    /// The game time of the scenario's tick 0.
    pub(super) first_tick: u64,
    /// By the script's index, with the dimension that each is in.
    online: Vec<Option<(Player, Dimension)>>,
    pub(super) viewers: Viewers,
    pub(super) feeds: Feeds,
    pending_probes: Vec<PendingProbe>,
    /// On the lockstep clock, the probes of the tick that is about to run.
    due_probes: Vec<(u64, Dimension, BlockPos)>,
    /// Each with the tick in which it ends.
    holds: Vec<(u64, Hold)>,
    save_is_due: bool,
    /// The saves of a real-time run. If one fails, so does the engine.
    saves: JoinSet<Result<(), Error>>,
}

impl<'a> Driver<'a> {
    pub(super) fn new(scenario: &'a Scenario, engine: Engine) -> Self {
        let first_tick = engine.game_time();
        let online = vec![None; scenario.player_names().len()];
        Self {
            scenario,
            engine,
            first_tick,
            online,
            viewers: Viewers::default(),
            feeds: Feeds::default(),
            pending_probes: Vec::new(),
            due_probes: Vec::new(),
            holds: Vec::new(),
            saves: JoinSet::new(),
            save_is_due: false,
        }
    }

    pub(super) async fn apply(&mut self, tick: u64, inputs: &[Input]) -> Result<(), RunError> {
        self.holds.retain(|(end, _)| *end > tick);
        let is_control =
            |input: &&Input| matches!(input, Input::Event(it) if it.action.is_control());
        let (controls, others): (Vec<_>, Vec<_>) = inputs.iter().partition(is_control);
        for input in controls.into_iter().chain(others) {
            match input {
                Input::Join { player, dimension, spot } => {
                    let name = &self.scenario.player_names()[*player];
                    let joined = self.engine.join(name, dimension, spot_of(spot)).await?;
                    let client = self.scenario.program.clients[*player];
                    if client.has_feed {
                        self.feeds.add(joined.feed());
                    }
                    self.online[*player] = Some((joined, dimension.clone()));
                    if client.has_lod {
                        self.viewers.join(&self.engine, *player, dimension, spot.chunk()).await?;
                    }
                }
                Input::Move { player, spot } => {
                    let (moved, dimension) =
                        self.online[*player].as_ref().ok_or(Error::PlayerLeft)?;
                    moved.move_to(spot_of(spot))?;
                    self.viewers.follow(*player, dimension, spot.chunk())?;
                }
                Input::Teleport { player, dimension, spot } => {
                    let visit = self.visit(*player)?;
                    visit.0.teleport(dimension, spot_of(spot))?;
                    visit.1 = dimension.clone();
                    self.viewers.follow(*player, dimension, spot.chunk())?;
                }
                Input::Leave { player } => {
                    if let Some((leaver, _)) = self.online[*player].take() {
                        leaver.leave();
                    }
                    self.viewers.leave(*player)?;
                }
                Input::Build { player, x, z, action } => {
                    let dimension = self.visit(*player)?.1.clone();
                    let action = *action;
                    let column = BlockPos::new(*x, 0, *z);
                    self.engine
                        .at(&dimension, column)
                        .run(move |context| build(column, action, context))?;
                }
                Input::Event(event) => self.start_event(tick, event).await?,
            }
        }
        if self.scenario.clock == Clock::Realtime {
            log::visits(self.scenario, inputs);
            self.probe_in_real_time()?;
        }
        Ok(())
    }

    fn visit(&mut self, player: usize) -> Result<&mut (Player, Dimension), Error> {
        self.online[player].as_mut().ok_or(Error::PlayerLeft)
    }

    async fn start_event(&mut self, tick: u64, event: &Event) -> Result<(), RunError> {
        let engine = &self.engine;
        let dimension = &event.dimension;
        let at =
            |spot: &script::Spot| engine.at(dimension, Position::new(spot.x, 0.0, spot.z).block());
        match &event.action {
            Action::SetBlock { pos, block } => {
                engine.set_block(dimension, *pos, block.resolve(engine.registry())?)?;
            }
            Action::Fill { min, max, block } => {
                engine.fill(dimension, *min, *max, block.resolve(engine.registry())?)?;
            }
            Action::Probe { pos } => {
                engine.at(dimension, *pos).run(|_| ())?;
                self.due_probes.push((tick, dimension.clone(), *pos));
            }
            &Action::Spawn { spot, count } => {
                at(&spot).run(move |context| spawn(spot, count, context))?;
            }
            &Action::Lag { spot, per_tick, ticks } => {
                let end = (self.first_tick + tick).saturating_add(ticks);
                at(&spot).every(1, move |context| lag(per_tick, end, context))?;
            }
            &Action::KeepLoaded { spot, radius, ticks } => {
                let hold = engine.hold(dimension, spot.chunk(), radius.into())?;
                self.holds.push((tick + ticks, hold));
            }
            Action::Save => self.save_is_due = true,
            Action::PauseGeneration => engine.pause_generation(),
            Action::ResumeGeneration => engine.resume_generation(),
            Action::ConfigureGeneration(change) => {
                engine.configure_generation(|settings| change.apply(settings))?;
            }
            Action::ConfigureLod(change) => {
                engine.configure_lod(|settings| change.apply(settings))?;
            }
            Action::ReloadAssets => match engine.reload_assets().await {
                Err(Error::Generator(reason)) => tracing::warn!("{reason}. The old assets stay"),
                reloaded => reloaded?,
            },
            Action::Panic { spot } => {
                at(spot).run(|context| context.fail_region("the scenario's `panic` event"))?;
            }
        }
        Ok(())
    }

    /// A region may be any number of ticks behind, so the probe queues behind this tick's events.
    fn probe_in_real_time(&mut self) -> Result<(), Error> {
        for (tick, dimension, pos) in std::mem::take(&mut self.due_probes) {
            let seen = self.engine.at(&dimension, pos).run(move |context| context.block(pos))?;
            let engine = self.engine.clone();
            let probe = blank_probe(tick, &dimension, pos);
            let read = async move {
                match seen.await {
                    Ok(Some(state)) => Ok(state),
                    // A region that has halted runs no tasks, but its chunks can still be read.
                    _ => engine.block(&dimension, pos).await,
                }
            };
            self.pending_probes.push((probe, tokio::spawn(read)));
        }
        Ok(())
    }

    pub(super) async fn after_tick(&mut self) -> Result<(), Error> {
        self.feeds.read();
        if self.scenario.clock == Clock::Lockstep {
            self.feeds.wait().await;
        }
        if std::mem::take(&mut self.save_is_due) {
            let engine = self.engine.clone();
            let save = async move {
                let saved = engine.save().await;
                saved
                    .inspect(|()| tracing::info!("saved"))
                    .inspect_err(|error| tracing::warn!(%error, "a save is incomplete"))
            };
            match self.scenario.clock {
                Clock::Lockstep => save.await?,
                _ => drop(self.saves.spawn(save)),
            }
            while self.saves.try_join_next().is_some() {}
        }
        for (tick, dimension, pos) in std::mem::take(&mut self.due_probes) {
            let state = self.engine.block(&dimension, pos).await?;
            self.pending_probes
                .push((blank_probe(tick, &dimension, pos), tokio::spawn(async move { Ok(state) })));
        }
        Ok(())
    }

    pub(super) async fn probes(&mut self) -> Result<Vec<Probe>, Error> {
        let mut probes = Vec::new();
        for (probe, state) in std::mem::take(&mut self.pending_probes) {
            let state = state.await.map_err(|_| Error::ShutDown)??;
            probes.push(Probe { block: self.engine.registry().describe(state), ..probe });
        }
        Ok(probes)
    }

    /// After a hang. A probe that its region never answered has no block.
    pub(super) async fn answered_probes(&mut self) -> Vec<Probe> {
        let mut probes = Vec::new();
        for (probe, state) in std::mem::take(&mut self.pending_probes) {
            let state =
                if state.is_finished() { state.await.ok().and_then(Result::ok) } else { None };
            let block = state.map(|it| self.engine.registry().describe(it)).unwrap_or_default();
            probes.push(Probe { block, ..probe });
        }
        probes
    }
}

fn blank_probe(tick: u64, dimension: &Dimension, pos: BlockPos) -> Probe {
    Probe {
        tick,
        dimension: dimension.to_string(),
        pos: [pos.x, pos.y, pos.z],
        block: String::new(),
    }
}

fn spot_of(spot: &script::Spot) -> Spot {
    spot.y.map_or(Spot::surface(spot.x, spot.z), |y| Position::new(spot.x, y, spot.z).into())
}

fn build(column: BlockPos, action: BuildAction, context: &mut Context<'_>) {
    let Some((y, _)) = context.top_block(column.x, column.z) else { return };
    match action {
        BuildAction::Place(state) => context.set_block(BlockPos { y: y + 1, ..column }, state),
        BuildAction::Dig => context.set_block(BlockPos { y, ..column }, BlockState::AIR),
    };
}

fn spawn(spot: script::Spot, count: u32, context: &mut Context<'_>) {
    let column = Position::new(spot.x, 0.0, spot.z).block();
    let top = context.top_block(column.x, column.z).map(|(y, _)| y + 1);
    let y = spot.y.unwrap_or_else(|| top.unwrap_or(context.height().min_y()).into());
    for _ in 0..count {
        let (x, z) = (f64::from(column.x), f64::from(column.z));
        let within_block =
            Position::new(x + context.random().unit(), y, z + context.random().unit());
        // Only the last block of the world can refuse, and then its corner is in bounds.
        let spawned = context.spawn(MOB, within_block, DataMap::default());
        spawned.or_else(|_| context.spawn(MOB, Position::new(x, y, z), DataMap::default())).ok();
    }
}

/// Spins instead of sleeping, because it stands for work, which takes a core from the others.
fn lag(per_tick: Duration, end: u64, context: &Context<'_>) -> ControlFlow<()> {
    if context.game_time() >= end {
        return ControlFlow::Break(());
    }
    let start = Instant::now();
    while start.elapsed() < per_tick {
        std::hint::spin_loop();
    }
    ControlFlow::Continue(())
}
