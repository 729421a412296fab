//! A scenario played out as inputs, tick by tick. It knows no engine and no clock.

mod swarm;
#[cfg(test)]
mod tests;
mod track;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use chunkloom_actors::model::{BlockState, ChunkPos, Dimension, MAX_COORDINATE, Position};

use self::swarm::Walker;
pub(super) use self::swarm::{Behaviour, Bot, Goal, Phase, Plan, Swarm};
use self::track::Cursor;
pub(super) use self::track::{Arrival, Track, Waypoint};
use super::Event;

/// A place in [`Program::dimensions`].
pub(super) type DimensionIndex = u8;

/// Something that the engine is told at the start of a tick. `player` is a place in
/// `Scenario::player_names`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Join { player: usize, dimension: Dimension, spot: Spot },
    Move { player: usize, spot: Spot },
    Teleport { player: usize, dimension: Dimension, spot: Spot },
    Leave { player: usize },
    Build { player: usize, x: i32, z: i32, action: BuildAction },
    Event(Arc<Event>),
}

/// What a builder does to a column near it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuildAction {
    /// Puts this on the top block.
    Place(BlockState),
    /// Removes the top block.
    Dig,
}

/// A point within the world's bounds, in blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub(crate) x: f64,
    /// `None` is on the surface.
    pub(crate) y: Option<f64>,
    pub(crate) z: f64,
}

impl Spot {
    pub(super) fn on_surface(x: f64, z: f64) -> Self {
        Self { x, y: None, z }
    }

    #[inline]
    pub(crate) fn chunk(self) -> ChunkPos {
        Position::new(self.x, 0.0, self.z).chunk()
    }

    /// The point `fraction` of the way to `goal`. It keeps to the surface unless both have a `y`,
    /// since only the engine knows how high the surface is.
    #[inline]
    fn towards(self, goal: Self, fraction: f64) -> Self {
        let blend = |from: f64, to: f64| inside(from + (to - from) * fraction);
        let y = self.y.zip(goal.y).map(|(from, to)| blend(from, to));
        Self { x: blend(self.x, goal.x), y, z: blend(self.z, goal.z) }
    }
}

fn inside(coordinate: f64) -> f64 {
    coordinate.clamp(-f64::from(MAX_COORDINATE), f64::from(MAX_COORDINATE))
}

/// All that a scenario schedules.
pub(super) struct Program {
    pub(super) duration_ticks: u64,
    pub(super) dimensions: Vec<Dimension>,
    pub(super) names: Vec<String>,
    /// One for each name.
    pub(super) motions: Vec<Motion>,
    /// One for each name.
    pub(super) clients: Vec<Client>,
    /// By tick, then in the order of the file.
    pub(super) events: Vec<Arc<Event>>,
}

/// What a player receives.
#[derive(Clone, Copy)]
pub(super) struct Client {
    /// Distant terrain.
    pub(super) has_lod: bool,
    pub(super) has_feed: bool,
}

pub(super) enum Motion {
    Track(Track),
    Bot(Bot),
}

/// Where one player's inputs go.
struct Outbox<'a> {
    player: usize,
    dimensions: &'a [Dimension],
    inputs: &'a mut Vec<Input>,
    /// If moves within a chunk are left out, the last tick, in which everyone catches up.
    by_chunks_until: Option<u64>,
}

impl Outbox<'_> {
    fn join(&mut self, dimension: DimensionIndex, spot: Spot) {
        let dimension = self.dimensions[usize::from(dimension)].clone();
        self.inputs.push(Input::Join { player: self.player, dimension, spot });
    }

    fn teleport(&mut self, dimension: DimensionIndex, spot: Spot) {
        let dimension = self.dimensions[usize::from(dimension)].clone();
        self.inputs.push(Input::Teleport { player: self.player, dimension, spot });
    }

    /// Moves the player from `here` to `spot`, unless they are the same.
    fn walk(&mut self, here: &mut Spot, spot: Spot) {
        if std::mem::replace(here, spot) != spot {
            self.inputs.push(Input::Move { player: self.player, spot });
        }
    }

    /// When a player who is on the move after `tick` acts next, at `latest`. `has_news` says
    /// whether it has left its chunk by some tick, and must then say so of every later one.
    fn next_move(&self, tick: u64, latest: u64, has_news: impl Fn(u64) -> bool) -> u64 {
        let Some(last_tick) = self.by_chunks_until else { return tick + 1 };
        let (mut low, mut high) = (tick, latest.min(last_tick).max(tick + 1));
        if !has_news(high - 1) {
            return high;
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if has_news(middle) { &mut high } else { &mut low }) = middle;
        }
        high
    }

    fn leave(&mut self) {
        self.inputs.push(Input::Leave { player: self.player });
    }
}

/// How far one player has got.
enum Progress {
    Track(Cursor),
    Bot(Walker),
}

/// The inputs of one run. A tick costs time only for the players who do something in it.
pub(crate) struct Script {
    program: Arc<Program>,
    players: Vec<Progress>,
    /// The players who act in `busy_tick`, in order. Those on the move stay out of the heap.
    busy: Vec<usize>,
    busy_tick: u64,
    /// The other players who have more to do, by the tick in which they do it.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
    next_event: usize,
    by_chunks: bool,
}

impl Script {
    pub(super) fn new(program: Arc<Program>) -> Self {
        let start = |motion: &Motion| match motion {
            Motion::Track(track) => (Progress::Track(Cursor::new(track)), track.points[0].tick()),
            Motion::Bot(bot) => (Progress::Bot(Walker::new(bot)), bot.join_tick()),
        };
        let (players, ticks): (_, Vec<_>) = program.motions.iter().map(start).unzip();
        let waiting = ticks.into_iter().zip(0..).map(Reverse).collect();
        Self {
            program,
            players,
            busy: Vec::new(),
            busy_tick: 0,
            waiting,
            next_event: 0,
            by_chunks: false,
        }
    }

    /// Leaves out most moves that stay in one chunk. The others come in their own ticks.
    pub(super) fn by_chunks(self) -> Self {
        Self { by_chunks: true, ..self }
    }

    /// Replaces `inputs` with those of `tick`, after those of any tick that was skipped. A tick's
    /// inputs are each player's in turn, and then the events. There are none past the duration.
    pub(crate) fn advance(&mut self, tick: u64, inputs: &mut Vec<Input>) {
        inputs.clear();
        while let Some(due) = self.next_tick().filter(|due| *due <= tick) {
            self.move_players(due, inputs);
            let events = self.program.events[self.next_event..].iter();
            for event in events.take_while(|event| event.tick == due) {
                inputs.push(Input::Event(event.clone()));
                self.next_event += 1;
            }
        }
    }

    /// The next tick that may have inputs.
    pub(crate) fn next_tick(&self) -> Option<u64> {
        let busy = (!self.busy.is_empty()).then_some(self.busy_tick);
        let waiting = self.waiting.peek().map(|Reverse((tick, _))| *tick);
        let event = self.program.events.get(self.next_event).map(|event| event.tick);
        let next = [busy, waiting, event].into_iter().flatten().min();
        next.filter(|tick| *tick < self.program.duration_ticks)
    }

    /// How many players are on the move.
    pub(super) fn busy_players(&self) -> usize {
        self.busy.len()
    }

    fn move_players(&mut self, tick: u64, inputs: &mut Vec<Input>) {
        while let Some(&Reverse((due, player))) = self.waiting.peek()
            && due == tick
        {
            self.waiting.pop();
            self.busy.push(player);
        }
        // These are two ascending runs, which the stable sort merges in one pass.
        self.busy.sort();
        self.busy_tick = tick + 1;
        let by_chunks_until = self.by_chunks.then(|| self.program.duration_ticks - 1);
        self.busy.retain(|&player| {
            let mut outbox =
                Outbox { player, dimensions: &self.program.dimensions, inputs, by_chunks_until };
            let next = match (&mut self.players[player], &self.program.motions[player]) {
                (Progress::Track(cursor), Motion::Track(track)) => {
                    cursor.step(track, tick, &mut outbox)
                }
                (Progress::Bot(walker), Motion::Bot(bot)) => walker.step(bot, tick, &mut outbox),
                _ => unreachable!("a player's progress is made from its motion"),
            };
            self.waiting
                .extend(next.filter(|due| *due > tick + 1).map(|due| Reverse((due, player))));
            next == Some(tick + 1)
        });
    }
}
