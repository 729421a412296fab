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
    pub(in crate::scenario) dimension: DimensionIndex,
    pub(in crate::scenario) spacing: f64,
    pub(in crate::scenario) join_over_ticks: u64,
    /// In order of time. The first is at tick 0, and stands for the swarm's own keys.
    pub(in crate::scenario) phases: Vec<Phase>,
}

/// What a swarm does from one tick on.
#[derive(Clone, Copy)]
pub(in crate::scenario) struct Phase {
    pub(in crate::scenario) tick: u64,
    pub(in crate::scenario) behaviour: Behaviour,
    /// The middle of the grid of homes.
    pub(in crate::scenario) center: Spot,
    pub(in crate::scenario) range: f64,
    /// Where `gather` leads, and how far from there the crowd mills about.
    pub(in crate::scenario) meeting: (Spot, f64),
    pub(in crate::scenario) blocks_per_tick: f64,
}

/// One player of a swarm.
pub(in crate::scenario) struct Bot {
    seed: u64,
    pub(in crate::scenario) dimension: DimensionIndex,
    pub(in crate::scenario) home: Spot,
    /// In order of time. It joins with the first.
    pub(in crate::scenario) plans: Vec<Plan>,
}

/// What a bot does from one tick on.
pub(in crate::scenario) struct Plan {
    pub(in crate::scenario) tick: u64,
    pub(in crate::scenario) goal: Goal,
    pub(in crate::scenario) builds: bool,
    pub(in crate::scenario) blocks_per_tick: f64,
}

#[derive(Clone, Copy)]
pub(in crate::scenario) enum Goal {
    Stay,
    /// It wanders within this many blocks of the spot.
    Near(Spot, f64),
    /// It walks on at this heading.
    Away(f64),
}

impl Swarm {
    pub(in crate::scenario) fn join_tick(&self, index: u32) -> u64 {
        self.join_over_ticks * u64::from(index) / u64::from(self.count.max(1))
    }

    pub(in crate::scenario) fn bot(&self, index: u32) -> Bot {
        let join_tick = self.join_tick(index);
        let phases = &self.phases[self.phases.partition_point(|it| it.tick <= join_tick) - 1..];
        let plan = |phase: &Phase| Plan {
            tick: phase.tick.max(join_tick),
            goal: self.goal(phase, index),
            builds: phase.behaviour == Behaviour::Build,
            blocks_per_tick: phase.blocks_per_tick,
        };
        Bot {
            seed: hash::combine(self.seed, index.into()),
            dimension: self.dimension,
            home: self.home(&phases[0], index),
            plans: phases.iter().map(plan).collect(),
        }
    }

    fn goal(&self, phase: &Phase, index: u32) -> Goal {
        match phase.behaviour {
            _ if phase.blocks_per_tick == 0.0 => Goal::Stay,
            Behaviour::Idle => Goal::Stay,
            Behaviour::Wander | Behaviour::Build => {
                Goal::Near(self.home(phase, index), phase.range)
            }
            Behaviour::Gather => Goal::Near(phase.meeting.0, phase.meeting.1),
            Behaviour::Explore => {
                Goal::Away((Random::new(self.seed).unit() + f64::from(index) * GOLDEN_TURN) * TAU)
            }
        }
    }

    pub(in crate::scenario) fn home(&self, phase: &Phase, index: u32) -> Spot {
        let columns = (self.count - 1).isqrt() + 1;
        let rows = self.count.div_ceil(columns);
        let offset = |at: u32, of: u32| (f64::from(at) - f64::from(of - 1) / 2.0) * self.spacing;
        Spot::on_surface(
            phase.center.x + offset(index % columns, columns),
            phase.center.z + offset(index / columns, rows),
        )
    }
}

impl Bot {
    pub(in crate::scenario) fn join_tick(&self) -> u64 {
        self.plans[0].tick
    }
}

impl Goal {
    /// Where a walk that begins at `from` leads, before any wandering.
    pub(in crate::scenario) fn end(self, from: Spot) -> Spot {
        match self {
            Self::Stay => from,
            Self::Near(spot, _) => spot,
            Self::Away(heading) => edge_of_world(from, heading),
        }
    }

    pub(in crate::scenario) fn range(self) -> f64 {
        if let Self::Near(_, range) = self { range } else { 0.0 }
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
    fn spot_at(&self, plan: &Plan, tick: u64) -> Option<Spot> {
        let walked = (tick - self.start_tick) as f64 * plan.blocks_per_tick;
        (walked < self.length).then(|| self.from.towards(self.to, walked / self.length))
    }
}

pub(super) struct Walker {
    random: Random,
    here: Spot,
    leg: Leg,
    /// Which of its bot's it follows.
    plan: usize,
    build_tick: Option<u64>,
}

impl Walker {
    pub(super) fn new(bot: &Bot) -> Self {
        let (mut random, first) = (Random::new(bot.seed), &bot.plans[0]);
        let build_tick = first.builds.then(|| first.tick + pause(&mut random));
        let leg = Leg::new(bot.home, first.goal.end(bot.home), first.tick);
        Self { random, here: bot.home, leg, plan: 0, build_tick }
    }

    /// Acts in `tick`, and returns the tick in which to act next.
    pub(super) fn step(&mut self, bot: &Bot, tick: u64, out: &mut Outbox<'_>) -> Option<u64> {
        if tick == bot.join_tick() {
            out.join(bot.dimension, bot.home);
        }
        let on_the_way = self.leg.spot_at(&bot.plans[self.plan], tick);
        out.walk(&mut self.here, on_the_way.unwrap_or(self.leg.to));
        let is_new = bot.plans.get(self.plan + 1).is_some_and(|next| next.tick == tick);
        self.plan += usize::from(is_new);
        let plan = &bot.plans[self.plan];
        let turns = is_new || (on_the_way.is_none() && plan.goal.range() > 0.0);
        if turns {
            self.leg = Leg::new(self.here, self.next_spot(plan.goal), tick);
        }
        if is_new {
            self.build_tick = plan.builds.then(|| tick + pause(&mut self.random));
        }
        if self.build_tick == Some(tick) {
            self.build(out);
            self.build_tick = Some(tick + pause(&mut self.random));
        }
        let next_plan = bot.plans.get(self.plan + 1).map(|next| next.tick);
        let due = self.build_tick.into_iter().chain(next_plan).min();
        if on_the_way.is_none() && !turns {
            return due;
        }
        let has_news =
            |tick| self.leg.spot_at(plan, tick).is_none_or(|it| it.chunk() != self.here.chunk());
        Some(out.next_move(tick, due.unwrap_or(u64::MAX), has_news))
    }

    fn next_spot(&mut self, goal: Goal) -> Spot {
        let Goal::Near(spot, range) = goal else { return goal.end(self.here) };
        let distance = range * self.random.unit().sqrt();
        let (dz, dx) = libm::sincos(self.random.unit() * TAU);
        Spot::on_surface(inside(spot.x + dx * distance), inside(spot.z + dz * distance))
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
