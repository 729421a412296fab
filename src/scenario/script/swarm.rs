//! Movement that follows from a behaviour and a seed. Only exactly rounded operations and `libm`
//! are used, so every machine gets the same bits.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use chunkloom_actors::model::hash::{self, Random};
use chunkloom_actors::model::{BlockState, MAX_COORDINATE, Position};

use super::{BuildAction, DimensionIndex, Input, Outbox, Spot, inside};

/// How far from itself a builder works, in blocks.
const REACH: i32 = 4;
/// Successive multiples of this fraction of a turn are as far from each other as can be.
const GOLDEN_TURN: f64 = 0.381_966_011_250_105_1;

static MATERIALS: LazyLock<[BlockState; 6]> = LazyLock::new(|| {
    ["stone", "cobblestone", "oak_planks", "bricks", "dirt", "sand"]
        .map(|name| BlockState::vanilla(name).expect("Minecraft has these blocks"))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scenario) enum Behaviour {
    Idle,
    Wander,
    Explore,
    Gather,
    Build,
}

/// Distances are in blocks.
pub(in crate::scenario) struct Swarm {
    pub(in crate::scenario) seed: u64,
    pub(in crate::scenario) count: u32,
    pub(in crate::scenario) behaviour: Behaviour,
    pub(in crate::scenario) dimension: DimensionIndex,
    pub(in crate::scenario) center: Spot,
    pub(in crate::scenario) spacing: f64,
    pub(in crate::scenario) range: f64,
    pub(in crate::scenario) blocks_per_tick: f64,
    pub(in crate::scenario) join_over_ticks: u64,
}

/// One player of a swarm. It walks from `home` to `goal`, and then wanders if it has a `range`.
pub(in crate::scenario) struct Bot {
    seed: u64,
    pub(in crate::scenario) builds: bool,
    pub(in crate::scenario) join_tick: u64,
    pub(in crate::scenario) dimension: DimensionIndex,
    pub(in crate::scenario) home: Spot,
    pub(in crate::scenario) goal: Spot,
    pub(in crate::scenario) range: f64,
    pub(in crate::scenario) blocks_per_tick: f64,
}

impl Swarm {
    pub(in crate::scenario) fn join_tick(&self, index: u32) -> u64 {
        self.join_over_ticks * u64::from(index) / u64::from(self.count.max(1))
    }

    pub(in crate::scenario) fn bot(&self, index: u32) -> Bot {
        let home = self.home(index);
        let (goal, range) = match self.behaviour {
            _ if self.blocks_per_tick == 0.0 => (home, 0.0),
            Behaviour::Idle => (home, 0.0),
            Behaviour::Wander | Behaviour::Build => (home, self.range),
            Behaviour::Gather => (self.center, 0.0),
            Behaviour::Explore => {
                let turns = Random::new(self.seed).unit() + f64::from(index) * GOLDEN_TURN;
                (edge_of_world(home, turns * TAU), 0.0)
            }
        };
        Bot {
            seed: hash::combine(self.seed, index.into()),
            builds: self.behaviour == Behaviour::Build,
            join_tick: self.join_tick(index),
            dimension: self.dimension,
            home,
            goal,
            range,
            blocks_per_tick: self.blocks_per_tick,
        }
    }

    fn home(&self, index: u32) -> Spot {
        let columns = (self.count - 1).isqrt() + 1;
        let rows = self.count.div_ceil(columns);
        let offset = |at: u32, of: u32| (f64::from(at) - f64::from(of - 1) / 2.0) * self.spacing;
        Spot::on_surface(
            self.center.x + offset(index % columns, columns),
            self.center.z + offset(index / columns, rows),
        )
    }
}

fn edge_of_world(from: Spot, heading: f64) -> Spot {
    let (dz, dx) = libm::sincos(heading);
    let room = |at: f64, step: f64| (f64::from(MAX_COORDINATE).copysign(step) - at) / step;
    let distance = room(from.x, dx).min(room(from.z, dz));
    Spot::on_surface(inside(from.x + dx * distance), inside(from.z + dz * distance))
}

/// One straight walk.
struct Leg {
    from: Spot,
    to: Spot,
    start_tick: u64,
    length: f64,
}

impl Leg {
    fn new(from: Spot, to: Spot, start_tick: u64) -> Self {
        Self { from, to, start_tick, length: libm::hypot(to.x - from.x, to.z - from.z) }
    }

    /// `None` once the bot has arrived.
    fn spot_at(&self, bot: &Bot, tick: u64) -> Option<Spot> {
        let walked = (tick - self.start_tick) as f64 * bot.blocks_per_tick;
        (walked < self.length).then(|| self.from.towards(self.to, walked / self.length))
    }
}

pub(super) struct Walker {
    random: Random,
    here: Spot,
    leg: Leg,
    build_tick: Option<u64>,
}

impl Walker {
    pub(super) fn new(bot: &Bot) -> Self {
        let mut random = Random::new(bot.seed);
        let build_tick = bot.builds.then(|| bot.join_tick + pause(&mut random));
        Self {
            random,
            here: bot.home,
            leg: Leg::new(bot.home, bot.goal, bot.join_tick),
            build_tick,
        }
    }

    /// Acts in `tick`, and returns the tick in which to act next.
    pub(super) fn step(&mut self, bot: &Bot, tick: u64, out: &mut Outbox<'_>) -> Option<u64> {
        if tick == bot.join_tick {
            out.join(bot.dimension, bot.home);
        }
        let on_the_way = self.leg.spot_at(bot, tick);
        let to = self.leg.to;
        let has_arrived = on_the_way.is_none();
        out.walk(&mut self.here, on_the_way.unwrap_or(to));
        if has_arrived && bot.range > 0.0 {
            self.leg = Leg::new(to, self.somewhere_near_home(bot), tick);
        }
        if self.build_tick == Some(tick) {
            self.build(out);
            self.build_tick = Some(tick + pause(&mut self.random));
        }
        if has_arrived && bot.range == 0.0 {
            return self.build_tick;
        }
        let has_news =
            |tick| self.leg.spot_at(bot, tick).is_none_or(|it| it.chunk() != self.here.chunk());
        Some(out.next_move(tick, self.build_tick.unwrap_or(u64::MAX), has_news))
    }

    fn somewhere_near_home(&mut self, bot: &Bot) -> Spot {
        let distance = bot.range * self.random.unit().sqrt();
        let (dz, dx) = libm::sincos(self.random.unit() * TAU);
        Spot::on_surface(inside(bot.home.x + dx * distance), inside(bot.home.z + dz * distance))
    }

    fn build(&mut self, out: &mut Outbox<'_>) {
        let random = &mut self.random;
        let feet = Position::new(self.here.x, 0.0, self.here.z).block();
        let [x, z] = [feet.x, feet.z]
            .map(|at| (at + random.between(-REACH, REACH)).clamp(-MAX_COORDINATE, MAX_COORDINATE));
        let action = match random.chance(0.3) {
            true => BuildAction::Dig,
            false => BuildAction::Place(MATERIALS[random.below(MATERIALS.len() as u32) as usize]),
        };
        out.inputs.push(Input::Build { player: out.player, x, z, action });
    }
}

/// The ticks between two of a builder's blocks: a second on average.
fn pause(random: &mut Random) -> u64 {
    10 + u64::from(random.below(21))
}
