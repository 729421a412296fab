//! Plays a script on an engine.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use chunkloom::internals::tune;
use chunkloom::{
    BlockState, Clock, Dimension, Engine, Event, Events, Flat, Hold, Player, Rule, Spot, Summary,
    TaskHandle,
};

use crate::game::Game;
use crate::journal::Journal;
use crate::script::{Action, Division, PLAYERS, Place, Script, Who};

/// Only a run that has hung takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn run(script: &Script, division: &Division) -> (Journal, Summary) {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build();
    runtime.unwrap().block_on(async {
        let game = Game::default();
        let engine = start(script, division, &game).await;
        let (players, holds, sent, teleports) = Default::default();
        let (clock, events) = (script.clock, engine.subscribe());
        let stage = Stage { clock, engine, events, game, players, holds, sent, teleports };
        tokio::time::timeout(PATIENCE, stage.play(script)).await.expect("the run has hung")
    })
}

async fn start(script: &Script, division: &Division, game: &Game) -> Engine {
    let builder = Engine::builder()
        .seed(script.seed as i64)
        .clock(script.clock)
        .threads(division.threads)
        .world(|world| *world = script.world.clone())
        .regions(|regions| *regions = division.regions.clone())
        .generator(Dimension::OVERWORLD, Flat)
        .generator(Dimension::NETHER, Flat)
        .generator(Dimension::END, Flat)
        .rules(Rule::ALL)
        .digest();
    let builder = tune(game.install(builder), |options| {
        (options.jitter_seed, options.hang_limit) = (Some(division.jitter_seed), PATIENCE);
    });
    builder.start().await.unwrap()
}

struct Stage {
    clock: Clock,
    engine: Engine,
    events: Events,
    game: Game,
    players: [Option<Player>; PLAYERS],
    holds: VecDeque<Hold>,
    /// The numbers of the tasks that the script itself has sent.
    sent: Vec<usize>,
    teleports: Vec<(Who, Option<Who>, TaskHandle<()>)>,
}

/// Half of all moves have their height taken from the chunk that they land in.
fn spot(pos: chunkloom::BlockPos) -> Spot {
    if pos.x % 2 == 0 { pos.foot().into() } else { Spot::surface(pos.x.into(), pos.z.into()) }
}

impl Stage {
    async fn play(mut self, script: &Script) -> (Journal, Summary) {
        for (tick, actions) in script.ticks.iter().enumerate() {
            if tick > 0 {
                self.tick().await;
            }
            for action in actions {
                self.apply(action).await;
            }
        }
        if !script.ends_abruptly {
            let joins = script.ticks.iter().flatten().filter(|it| matches!(it, Action::Join(..)));
            self.come_to_rest(joins.count()).await;
            self.take_census().await;
        }
        let summary = self.engine.shutdown().await.unwrap();
        self.note_events();
        let notes = std::mem::take(&mut *self.game.notes());
        let mut journal = notes.journal;
        for (number, mut handle) in notes.handles {
            journal.tasks[number].outcome = handle.try_take();
        }
        let teleports = self.teleports.into_iter();
        journal.teleports = teleports.map(|(who, to, mut it)| (who, to, it.try_take())).collect();
        let panics = journal.runs.iter().filter(|run| journal.tasks[run.task].job.panics);
        assert_eq!(summary.statistics.panics, panics.count() as u64, "only scripted calls panic");
        assert_eq!(summary.statistics.halts, 0, "two failures do not halt a region");
        (journal, summary)
    }

    fn note_events(&mut self) {
        let events = std::iter::from_fn(|| self.events.try_next()).map(|(_, event)| event);
        self.game.notes().journal.events.extend(events);
    }

    async fn tick(&mut self) {
        self.note_events();
        if self.clock == Clock::Realtime {
            return self.engine.reached(self.engine.game_time() + 1).await.unwrap();
        }
        self.engine.step(1).await.unwrap();
        let snapshot = (self.engine.regions().await.unwrap(), self.engine.statistics());
        self.game.notes().journal.snapshots.push(snapshot);
    }

    async fn apply(&mut self, action: &Action) {
        let (engine, ids) = (&mut self.engine, self.game.notes().ids.clone());
        match action {
            Action::Join(index, Place(dimension, pos)) => {
                let player = engine.join(&index.to_string(), dimension, spot(*pos)).await.unwrap();
                self.game.notes().name(Who::Player(*index), player.id());
                self.players[*index] = Some(player);
            }
            Action::Leave(index) => self.players[*index].take().unwrap().leave(),
            Action::Walk(index, pos) => {
                self.players[*index].as_ref().unwrap().move_to(spot(*pos)).unwrap();
            }
            Action::Teleport(who, Place(dimension, pos)) => {
                let Some(id) = ids.get(who) else { return };
                let handle = engine.on_entity(*id).teleport(dimension, spot(*pos)).unwrap();
                self.teleports.push((*who, None, handle));
            }
            Action::TeleportTo(who, whom) => {
                let (Some(id), Some(target)) = (ids.get(who), ids.get(whom)) else { return };
                let handle = engine.on_entity(*id).teleport_to(*target).unwrap();
                self.teleports.push((*who, Some(*whom), handle));
            }
            Action::Hold(Place(dimension, pos), radius) => {
                self.holds.push_back(engine.hold(dimension, pos.chunk(), *radius).unwrap());
            }
            Action::Release => drop(self.holds.pop_front()),
            Action::Send(job) => self.sent.extend(self.game.send(engine, None, job, &ids)),
            Action::Cancel(age) => {
                let Some(number) = self.sent.iter().rev().nth(*age) else { return };
                let mut notes = self.game.notes();
                notes.journal.tasks[*number].cancelled_before.get_or_insert(engine.game_time());
                notes.handles[number].cancel();
            }
            &Action::Spawn(token, Place(ref dimension, pos)) => {
                let game = self.game.clone();
                engine.at(dimension, pos).run(move |it| game.spawn(token, pos, it)).unwrap();
            }
            Action::Pour(Place(dimension, pos), block) => {
                engine.set_block(dimension, *pos, BlockState::vanilla(block).unwrap()).unwrap();
            }
            Action::FailRegion(Place(dimension, pos)) => {
                engine.at(dimension, *pos).run(|it| it.fail_region("as scripted")).unwrap();
            }
        }
    }

    /// Lets all work end, and then all tickets go. A lost task or a leaked ticket hangs this.
    async fn come_to_rest(&mut self, joins: usize) {
        while !(self.game.notes().handles.values().all(TaskHandle::is_finished)
            && self.teleports.iter().all(|(.., handle)| handle.is_finished()))
        {
            self.tick().await;
        }
        self.players.iter().flatten().for_each(Player::leave);
        self.holds.clear();
        self.game.notes().journal.all_left = Some(self.engine.game_time());
        // A player in transit is in no region, so having no regions is not enough.
        while self.leaves() < joins || !self.engine.regions().await.unwrap().is_empty() {
            self.tick().await;
        }
    }

    fn leaves(&mut self) -> usize {
        self.note_events();
        let events = &self.game.notes().journal.events;
        events.iter().filter(|event| matches!(event, Event::PlayerLeft { .. })).count()
    }

    /// Looks for tokens in every chunk that was ever loaded. None is simulated, so none moves.
    async fn take_census(&mut self) {
        let place = |event: &Event| match event {
            Event::ChunkLoaded { dimension, chunk, .. } => Some((dimension.clone(), *chunk)),
            _ => None,
        };
        let haunts: BTreeSet<_> =
            self.game.notes().journal.events.iter().filter_map(place).collect();
        let mut counts = Vec::new();
        for (dimension, chunk) in haunts {
            let middle = chunk.block(8, 0, 8);
            let count = self.engine.at(&dimension, middle).run(move |context| {
                let near = context.entities_near(middle.foot(), 9.0);
                near.filter(|it| it.position.chunk() == chunk).collect::<Vec<_>>()
            });
            counts.push(count.unwrap());
        }
        while !counts.iter().all(TaskHandle::is_finished) {
            self.tick().await;
        }
        let (mut notes, mut census) = (self.game.notes(), BTreeMap::new());
        let found = counts.iter_mut().flat_map(|count| count.try_take().unwrap().unwrap());
        for who in found.filter_map(|entity| notes.who(entity.id)) {
            *census.entry(who).or_default() += 1;
        }
        notes.journal.census = Some(census);
    }
}
