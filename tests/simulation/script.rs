//! Makes a scenario from a seed. It knows nothing of what the engine will do with it.

use std::sync::Arc;
use std::time::Duration;

use chunkloom::{BlockPos, ChunkPos, Clock, Dimension, Random, RegionSettings, WorldSettings};

pub(crate) const PLAYERS: usize = 8;
/// The first players join at the start and never leave, so work for them has no excuse.
pub(crate) const RESIDENTS: usize = 4;
/// A third failure would halt a region, and that rightly shows how the world is divided.
const MOST_FAILURES: u32 = 2;

pub(crate) struct Script {
    pub(crate) seed: u64,
    pub(crate) clock: Clock,
    pub(crate) world: WorldSettings,
    /// Ways to run it. The first is the one that its distances are chosen for.
    pub(crate) divisions: [Division; 3],
    pub(crate) ticks: Vec<Vec<Action>>,
    /// Whether it shuts down in full flight, instead of letting all work end and all players go.
    pub(crate) ends_abruptly: bool,
}

/// All that must not show in the world.
#[derive(Debug)]
pub(crate) struct Division {
    pub(crate) regions: RegionSettings,
    pub(crate) threads: usize,
    pub(crate) jitter_seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub(crate) Dimension, pub(crate) BlockPos);

/// A player, or a token: an entity of the game's own, numbered in order of [`Action::Spawn`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Who {
    Player(usize),
    Token(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Place(Place),
    Entity(Who),
    Global,
}

#[derive(Debug)]
pub(crate) struct Job {
    /// What it stirs into the world, so that a run out of order changes the digest.
    pub(crate) mark: u64,
    pub(crate) target: Target,
    pub(crate) delay_ticks: u64,
    pub(crate) runs: usize,
    /// What each run sends from inside its tick.
    pub(crate) children: Vec<Arc<Job>>,
    pub(crate) is_cancelled_at_once: bool,
    pub(crate) panics: bool,
    /// Long ticks are what makes merges wait in real time.
    pub(crate) takes: Duration,
}

pub(crate) enum Action {
    Join(usize, Place),
    Leave(usize),
    Walk(usize, BlockPos),
    Teleport(Who, Place),
    TeleportTo(Who, Who),
    Hold(Place, u32),
    /// Drops the oldest hold.
    Release,
    Send(Arc<Job>),
    /// Cancels the job that was sent from outside this many jobs ago.
    Cancel(usize),
    Spawn(usize, Place),
    Pour(Place, &'static str),
    FailRegion(Place),
}

impl Script {
    pub(crate) fn random(seed: u64, clock: Clock) -> Self {
        let mut dice = Dice::new(seed, clock);
        let mut divisions = [0; 3].map(|_| dice.division());
        divisions[0].regions.single = dice.random.chance(0.05);
        divisions[2].regions.single = true;
        let RegionSettings { section_shift, merge_radius, .. } = divisions[0].regions;
        dice.stride = (2 * (8 >> section_shift).max(1) + merge_radius as i32) << section_shift;
        let length = if clock == Clock::Lockstep { 80 } else { 40 };
        let mut ticks = vec![(0..RESIDENTS).map(|player| dice.join(player)).collect()];
        ticks.extend((1..length).map(|_| dice.tick()));
        let (world, ends_abruptly) = (dice.world(), dice.random.chance(0.4));
        Self { seed, clock, world, divisions, ticks, ends_abruptly }
    }
}

struct Dice {
    random: Random,
    clock: Clock,
    /// About the distance at which regions merge, in chunks.
    stride: i32,
    players: [Option<Place>; PLAYERS],
    /// The last few places named, to which much else is drawn.
    recent: Vec<Place>,
    tokens: usize,
    failures: u32,
}

impl Dice {
    fn new(seed: u64, clock: Clock) -> Self {
        let (players, recent) = Default::default();
        Self {
            random: Random::new(seed),
            clock,
            stride: 0,
            players,
            recent,
            tokens: 0,
            failures: 0,
        }
    }

    fn index(&mut self, len: usize) -> usize {
        self.random.below(len as u32) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())].clone()
    }

    fn world(&mut self) -> WorldSettings {
        let mut world = WorldSettings::default();
        world.view_distance = self.pick(&[0, 1, 1, 2]);
        world.simulation_distance = self.pick(&[0, 1, 2]).min(world.view_distance);
        world.ticket_margin = self.pick(&[0, 0, 1, 5]);
        world.unload_delay_ticks = self.pick(&[0, 0, 1, 3, 8]);
        world.load_budget = self.pick(&[16, 64]);
        world.unload_budget = self.pick(&[8, 32]);
        world.random_tick_speed = self.pick(&[0, 3, 30]);
        world.mobs_per_player = self.pick(&[0, 2, 6]);
        world
    }

    fn division(&mut self) -> Division {
        let mut regions = RegionSettings::default();
        regions.section_shift = self.pick(&[0, 1, 2, 3, 3, 4, 4, 5]);
        regions.merge_radius = self.pick(&[1, 1, 2, 3]);
        regions.max_dead_fraction = self.pick(&[0.0, 0.0, 1.0 / 6.0, 0.5]);
        Division { regions, threads: self.pick(&[1, 2, 8]), jitter_seed: self.random.bits() }
    }

    fn near(&mut self, Place(dimension, pos): Place, blocks: i32) -> Place {
        let [dx, dz] = [0; 2].map(|_| self.random.between(-blocks, blocks));
        Place(dimension, pos.offset(dx, 0, dz))
    }

    /// Places lie on a narrow grid of strides, so that one often bridges two others.
    fn place(&mut self) -> Place {
        let place = if !self.recent.is_empty() && self.random.chance(0.5) {
            let index = self.index(self.recent.len().min(8));
            let (known, blocks) = (self.recent.len() - 1 - index, self.pick(&[0, 0, 20, 150]));
            self.near(self.recent[known].clone(), blocks)
        } else {
            let dimension = match self.random.below(8) {
                0 => Dimension::NETHER,
                1 => Dimension::END,
                _ => Dimension::OVERWORLD,
            };
            let (x, z) = (self.random.between(-4, 4), self.random.between(-1, 1));
            let corner = ChunkPos::new(x * self.stride, z * self.stride).block(0, 66, 0);
            self.near(Place(dimension, corner), 20)
        };
        self.recent.push(place.clone());
        place
    }

    fn who(&mut self) -> Who {
        if self.tokens > 0 && self.random.chance(0.35) {
            Who::Token(self.tokens - 1 - self.index(self.tokens.min(4)))
        } else {
            Who::Player(self.index(PLAYERS))
        }
    }

    fn join(&mut self, player: usize) -> Action {
        let place = self.place();
        self.players[player] = Some(place.clone());
        Action::Join(player, place)
    }

    /// A few jobs for one target, whose order can then be checked.
    fn jobs(&mut self, depth: u32) -> Vec<Arc<Job>> {
        let target = match self.random.below(9) {
            0..4 => Target::Place(self.place()),
            4..8 => Target::Entity(self.who()),
            _ => Target::Global,
        };
        let is_slow = self.clock == Clock::Realtime;
        let job = |_| {
            let has_children = depth < 2 && self.random.chance(0.25);
            Arc::new(Job {
                mark: self.random.bits(),
                target: target.clone(),
                delay_ticks: self.pick(&[1, 1, 1, 1, 2, 4, 7]),
                runs: self.pick(&[1, 1, 1, 3]),
                children: if has_children { self.jobs(depth + 1) } else { Vec::new() },
                is_cancelled_at_once: self.random.chance(0.08),
                panics: self.random.chance(0.03),
                takes: Duration::from_millis(if is_slow { self.pick(&[0, 0, 0, 15]) } else { 0 }),
            })
        };
        (0..3).map(job).collect()
    }

    fn tick(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        for _ in 0..self.random.below(8) {
            self.act(&mut actions);
        }
        actions
    }

    fn act(&mut self, actions: &mut Vec<Action>) {
        let player = self.index(PLAYERS);
        let action = match (self.random.below(40), self.players[player].clone()) {
            (0..14, None) => self.join(player),
            (0..5, Some(_)) if player >= RESIDENTS => {
                self.players[player] = None;
                actions.push(Action::Leave(player));
                return actions.extend(self.random.chance(0.5).then(|| self.join(player)));
            }
            (0..14, Some(from)) => {
                let blocks = self.pick(&[10, 40, self.stride * 8]);
                let to = self.near(from, blocks);
                self.players[player] = Some(to.clone());
                Action::Walk(player, to.1)
            }
            (14..19, _) => {
                let (who, to) = (self.who(), self.place());
                if let Who::Player(player) = who {
                    self.players[player].iter_mut().for_each(|place| *place = to.clone());
                }
                Action::Teleport(who, to)
            }
            (19..21, _) => Action::TeleportTo(self.who(), self.who()),
            (21, _) => Action::Hold(self.place(), self.random.below(3)),
            (22, _) => Action::Release,
            (23..25, _) => Action::Cancel(self.index(10)),
            (25..27, _) => {
                self.tokens += 1;
                Action::Spawn(self.tokens - 1, self.place())
            }
            (27..30, at) => {
                let at = at.unwrap_or_else(|| self.place());
                Action::Pour(self.near(at, 8), self.pick(&["water", "sand"]))
            }
            (30, Some(at)) if self.failures < MOST_FAILURES => {
                self.failures += 1;
                Action::FailRegion(at)
            }
            _ => return actions.extend(self.jobs(0).into_iter().map(Action::Send)),
        };
        actions.push(action);
    }
}
