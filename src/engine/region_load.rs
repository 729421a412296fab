//! What one region costs, and who holds it together.

use std::sync::Arc;
use std::time::Duration;

use chunkloom_actors::Kernel;
use chunkloom_actors::sim::RegionSurvey;
use chunkloom_actors::sim::territory::Chain;

use crate::{Dimension, Error, RegionId};

const PATIENCE: Duration = Duration::from_millis(250);

/// A region's size and speed, from [`Engine::region_of`](crate::Engine::region_of).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionLoad {
    /// Its id.
    pub id: RegionId,
    /// Its dimension.
    pub dimension: Dimension,
    /// The names of its players, sorted.
    pub players: Vec<Arc<str>>,
    /// The players who are the only link between others, so that it would split without them.
    pub sole_links: Vec<Arc<str>>,
    /// How many chunks it has loaded.
    pub chunks: usize,
    /// How many entities it has, without players.
    pub entities: usize,
    /// False if it has halted, or is hung.
    pub ticking: bool,
    /// Its recent ticks a second, in real time.
    pub tps: Option<f64>,
    /// The milliseconds of a recent tick.
    pub mspt: Option<f64>,
}

impl RegionLoad {
    pub(super) fn of_player(
        kernel: &Kernel,
        name: &str,
    ) -> impl Future<Output = Result<Option<Self>, Error>> + Send {
        let has_player = move |region: &RegionSurvey| {
            region.status.holders.iter().any(|it| it.player.as_deref() == Some(name))
        };
        let survey = kernel.survey(Some(PATIENCE));
        let settings = kernel.options().regions.clone();
        async move {
            let Some(region) = survey.await?.regions.into_iter().find(has_player) else {
                return Ok(None);
            };
            let mspt = region.mspt();
            let RegionSurvey { id, dimension, sections, status, condition } = region;
            let chain = Chain::of(&status.holders, sections.len(), &settings);
            let links = chain.sole_links.iter().map(|link| &status.holders[link.index]);
            Ok(Some(Self {
                id,
                dimension,
                players: status.players().cloned().collect(),
                sole_links: links.filter_map(|it| it.player.clone()).collect(),
                chunks: status.chunks,
                entities: status.entities,
                ticking: !condition.health.is_fault(),
                tps: condition.tps,
                mspt,
            }))
        }
    }
}
