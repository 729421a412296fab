//! The world at one moment, as the pages draw it. Positions are blocks.

use std::sync::Arc;

use chunkloom_actors::model::{Area, BatchPos, Options, SectionPos};
use chunkloom_actors::sim::territory::{Chain, TicketHolder};
use chunkloom_actors::sim::{self, Health, RegionSurvey, Survey};
use serde::Serialize;

use super::rects::{self, Rect};
use super::units::rounded;
use crate::{Clock, Dimension, Engine, RegionId, RegionSettings};

const BATCH_BLOCKS: i32 = 64;
/// Past this many, the smallest pieces of the generated land are not drawn.
const MAX_FRONTIER_RECTS: usize = 4000;

/// What stays the same through a run.
#[derive(Clone, Serialize)]
pub(crate) struct RunInfo {
    pub(crate) name: String,
    /// As text, since JavaScript's numbers cannot hold every seed.
    pub(crate) seed: String,
    pub(crate) duration_ticks: Option<u64>,
    clock: Clock,
    threads: usize,
    section_blocks: i32,
    single: bool,
    max_dead_fraction: f64,
    view_distance: u32,
    pub(super) dimensions: Vec<Dimension>,
    phases: Vec<String>,
    has_gateway: bool,
    /// Tells this engine from the next one at the same address.
    pub(super) instance: String,
}

impl RunInfo {
    pub(crate) fn of(engine: &Engine) -> Self {
        let kernel = engine.kernel();
        let has_gateway = engine.own_metrics().value("chunkloom_minecraft_players", &[]).is_some();
        Self {
            has_gateway,
            ..Self::new(kernel.options(), kernel.dimensions(), kernel.readings().phases)
        }
    }

    pub(crate) fn new(options: &Options, dimensions: Vec<Dimension>, phases: Vec<String>) -> Self {
        Self {
            name: "chunkloom".to_owned(),
            seed: options.seed.to_string(),
            duration_ticks: None,
            clock: options.clock,
            threads: options.threads,
            section_blocks: section_blocks(&options.regions),
            single: options.regions.single,
            max_dead_fraction: options.regions.max_dead_fraction,
            view_distance: options.world.view_distance,
            dimensions,
            phases,
            has_gateway: false,
            instance: jiff::Timestamp::now().as_nanosecond().to_string(),
        }
    }
}

fn section_blocks(settings: &RegionSettings) -> i32 {
    16 << settings.section_shift
}

#[derive(Serialize)]
pub(crate) struct Frame {
    pub(super) tick: u64,
    pub(super) regions: Vec<Region>,
    frontiers: Vec<Frontier>,
    /// Whether it has only the regions that an event concerns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) partial: bool,
}

#[derive(Serialize)]
pub(super) struct Region {
    id: RegionId,
    pub(super) dimension: Dimension,
    pub(super) rects: Vec<Rect>,
    sections: usize,
    chunks: usize,
    entities: usize,
    state: Health,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    tps: Option<f64>,
    mspt: Option<f64>,
    phases: Vec<f64>,
    players: Vec<Player>,
    anchors: Vec<Anchor>,
    #[serde(flatten)]
    chain: Chain,
}

#[derive(Serialize)]
struct Player {
    name: Arc<str>,
    x: i32,
    y: i32,
    z: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<Wait>,
}

#[derive(Serialize)]
struct Wait {
    chunks: usize,
    ms: u128,
}

/// A place that is held by no player.
#[derive(Serialize)]
struct Anchor {
    x: i32,
    z: i32,
}

#[derive(Serialize)]
struct Frontier {
    dimension: Dimension,
    done: Vec<Rect>,
    working: Vec<Rect>,
    targets: Vec<Target>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Target {
    x: i32,
    z: i32,
    radius: i32,
}

impl Frame {
    pub(crate) fn new(tick: u64, survey: Survey, settings: &RegionSettings) -> Self {
        Self {
            tick,
            regions: survey.regions.into_iter().map(|it| Region::new(it, settings)).collect(),
            frontiers: survey.frontiers.into_iter().map(Frontier::new).collect(),
            partial: false,
        }
    }

    /// About its size as JSON.
    pub(super) fn bytes(&self) -> usize {
        let region =
            |it: &Region| 300 + 60 * (it.players.len() + it.anchors.len()) + 30 * it.rects.len();
        let frontier = |it: &Frontier| 25 * (it.done.len() + it.working.len() + it.targets.len());
        self.regions.iter().map(region).chain(self.frontiers.iter().map(frontier)).sum()
    }
}

impl Region {
    fn new(survey: RegionSurvey, settings: &RegionSettings) -> Self {
        let mspt = survey.mspt().map(rounded);
        let RegionSurvey { id, dimension, sections, status, condition } = survey;
        let chain = Chain::of(&status.holders, sections.len(), settings);
        let side = section_blocks(settings);
        let square = |it: &SectionPos| [it.x * side, it.z * side, side, side];
        let (mut players, mut anchors) = (Vec::new(), Vec::new());
        let mut waits = status.waits.into_iter().peekable();
        for TicketHolder { player, x, y, z, .. } in status.holders {
            let Some(name) = player else {
                anchors.push(Anchor { x, z });
                continue;
            };
            let wait = waits.next_if(|wait| wait.player == name);
            let wait = wait.map(|it| Wait { chunks: it.chunks, ms: it.longest.as_millis() });
            players.push(Player { name, x, y, z, wait });
        }
        // How earlier ticks were spent says nothing of one that is far longer.
        let is_outdated = mspt > Some(status.phases_ms.iter().sum::<f64>() * 1.5);
        let phases = status.phases_ms.into_iter().filter(|_| !is_outdated);
        Self {
            id,
            dimension,
            rects: rects::joined(sections.iter().map(square).collect()),
            sections: sections.len(),
            chunks: status.chunks,
            entities: status.entities,
            state: condition.health,
            reason: condition.reason,
            tps: condition.tps.map(rounded),
            mspt,
            phases: phases.map(rounded).collect(),
            players,
            anchors,
            chain,
        }
    }
}

impl Frontier {
    fn new(frontier: sim::Frontier) -> Self {
        let square = |(first, batches): (BatchPos, i32)| {
            [first.x, first.z, batches, batches].map(|it| it * BATCH_BLOCKS)
        };
        let mut done = rects::joined(frontier.done.into_iter().map(square).collect());
        done.sort_unstable_by_key(|[.., width, height]| -i64::from(*width) * i64::from(*height));
        done.truncate(MAX_FRONTIER_RECTS);
        let target = |area: Area| {
            let (first, last) = area.bounds();
            let radius = (last.x - first.x + 1) * 8;
            let middle = first.block(radius, 0, radius);
            Target { x: middle.x, z: middle.z, radius }
        };
        let mut targets: Vec<_> = frontier.targets.into_iter().map(target).collect();
        targets.sort_unstable();
        targets.dedup();
        let working = frontier.working.into_iter().map(|batch| square((batch, 1))).collect();
        Self { dimension: frontier.dimension, done, working, targets }
    }
}
