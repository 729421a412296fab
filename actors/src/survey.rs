//! A look at the whole world, for a map. It changes nothing, and no tick waits for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use crate::bonds::Holder;
use crate::env::DimensionId;
use crate::generation::{self, CLIENTS_WAIT, News};
use crate::network::build_tile;
use crate::ports::{FastPath, Generator, Piece};
use crate::regioniser::{self, RegionId};
use crate::runtime::Job;
use crate::shared::Shared;
use crate::world::view::TileKey;
use crate::world::{Area, BatchPos, Dimension, SectionPos};
use crate::{Error, region};

/// The regions and the generated land.
#[derive(Default)]
pub struct Survey {
    /// In order of id.
    pub regions: Vec<RegionSurvey>,
    /// For each dimension in which something has been generated in the background, or is to be.
    pub frontiers: Vec<Frontier>,
}

impl Survey {
    /// What each region has to tick, in order of id.
    pub fn loads(&self, dimensions: &[Dimension]) -> Vec<Load> {
        let load = |RegionSurvey { id, dimension, vitals, .. }: &RegionSurvey| Load {
            region: *id,
            dimension: dimensions.iter().take_while(|other| *other != dimension).count(),
            players: vitals.holders.iter().filter(|it| it.player.is_some()).count(),
            entities: vitals.entities,
            chunks: vitals.simulated,
        };
        self.regions.iter().map(load).collect()
    }
}

/// What one region has to tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    /// The region.
    pub region: RegionId,
    /// A number for its dimension.
    pub dimension: usize,
    /// Its players.
    pub players: usize,
    /// Its other entities.
    pub entities: usize,
    /// Its simulated chunks.
    pub chunks: usize,
}

/// One region.
pub struct RegionSurvey {
    /// Its id.
    pub id: RegionId,
    /// Its dimension.
    pub dimension: Dimension,
    /// All that it owns.
    pub sections: Vec<SectionPos>,
    /// What it has said of itself: just now, or before the tick that it is still in.
    pub vitals: Vitals,
}

/// What a region says of itself.
#[derive(Clone, Default)]
pub struct Vitals {
    /// Players in order of name, and then other work.
    pub holders: Vec<Holder>,
    /// Its loaded chunks.
    pub chunks: usize,
    /// Those of them that are simulated.
    pub simulated: usize,
    /// Its entities, without players.
    pub entities: usize,
    /// Whether it ticks.
    pub health: Health,
    /// Its recent rate, in real time.
    pub tps: Option<f64>,
    /// The milliseconds of a recent tick.
    pub mspt: Option<f64>,
    /// The same by phase.
    pub phases_ms: Vec<f64>,
}

/// Whether a region ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// It does.
    #[default]
    Ticking,
    /// It has failed too often.
    Halted,
    /// Its tick does not end.
    Hung,
}

/// How far background generation has got in one dimension.
pub struct Frontier {
    /// The dimension.
    pub dimension: Dimension,
    /// Squares of finished batches: the north-west one, and how many it is wide.
    pub done: Vec<(BatchPos, i32)>,
    /// The batches that are being made.
    pub working: Vec<BatchPos>,
    /// What clients want generated.
    pub targets: Vec<Area>,
}

/// Where a region leaves its vitals, so that they can be read while it is in a long tick.
#[derive(Default)]
pub(crate) struct Noticeboard(Mutex<(Vitals, bool)>);

impl Noticeboard {
    /// False if the last question is unanswered, so that questions do not pile up in a hang.
    pub(crate) fn ask(&self) -> bool {
        !std::mem::replace(&mut self.0.lock().1, true)
    }

    pub(crate) fn post(&self, vitals: Vitals) {
        *self.0.lock() = (vitals, false);
    }
}

/// The questions are sent at once. Regions that take longer than `patience` are given as they
/// last answered.
pub(crate) fn survey(
    shared: Arc<Shared>,
    patience: Duration,
) -> impl Future<Output = Result<Survey, Error>> + Send + use<> {
    let deadline = tokio::time::Instant::now() + patience;
    let (receipt, mut answered) = mpsc::channel(1);
    let ask = |dimension| {
        let (reply, answer) = oneshot::channel();
        shared.regioniser(dimension).send(regioniser::Message::Survey(receipt.clone(), reply));
        (dimension, answer)
    };
    let answers: Vec<_> = shared.env.dimension_ids().map(ask).collect();
    let (reply, frontiers) = oneshot::channel();
    shared.background().send(generation::Message::Background(News::Chart(reply)));
    drop(receipt);
    async move {
        tokio::time::timeout_at(deadline, answered.recv()).await.ok();
        let (running, mut regions) = (shared.tick_pool.running(), Vec::new());
        for (dimension, answer) in answers {
            for (link, sections) in answer.await.map_err(|_| Error::ShutDown)? {
                let mut vitals = link.noticeboard.0.lock().0.clone();
                let tick = running.iter().find(|(id, _)| *id == link.id).map(|(_, time)| *time);
                if let Some((tick, tps)) = tick.zip(tick.and_then(region::stalled_tps)) {
                    vitals.tps = vitals.tps.map(|before| before.min(tps));
                    vitals.mspt = Some(vitals.mspt.unwrap_or(0.0).max(tick.as_secs_f64() * 1e3));
                    if tick >= shared.env.hang_limit {
                        vitals.health = Health::Hung;
                    }
                }
                let dimension = shared.env.dimension(dimension).name.clone();
                regions.push(RegionSurvey { id: link.id, dimension, sections, vitals });
            }
        }
        regions.sort_by_key(|region| region.id);
        Ok(Survey { regions, frontiers: frontiers.await.map_err(|_| Error::ShutDown)? })
    }
}

/// A tile as a client would get it, on a generation thread. It causes no chunk to be generated.
///
/// Unless `exact`, a generator that has a fast path is asked for all of it, which is far quicker
/// than reading the many batches of a coarse tile.
pub(crate) async fn tile(
    shared: Arc<Shared>,
    dimension: DimensionId,
    key: TileKey,
    exact: bool,
) -> Result<Piece, Error> {
    let samples = shared.env.dimension(dimension).generator.fast_path() != FastPath::None;
    let mut finished = Vec::new();
    if exact || !samples {
        let (reply, answer) = oneshot::channel();
        let news = News::FinishedIn(dimension, key, reply);
        shared.background().send(generation::Message::Background(news));
        finished = answer.await.map_err(|_| Error::ShutDown)?;
    }
    let ((reply, answer), worker) = (oneshot::channel(), shared.clone());
    let work = move || {
        if !reply.is_closed() {
            reply.send(build_tile(&worker, (dimension, key), &finished, samples).0).ok();
        }
    };
    let (deadline, busy) = (Instant::now() + CLIENTS_WAIT, shared.horizon.activity.busy());
    shared.generation_pool.submit(Job { label: None, deadline, busy, work: Box::new(work) });
    answer.await.map_err(|_| Error::ShutDown)?.map_err(Error::Fault)
}
