//! Looks at all regions. None of it changes anything, and no tick waits for it.

use std::time::Duration;

use futures_channel::mpsc;
use futures_util::StreamExt;

use super::Kernel;
use crate::model::view::TileKey;
use crate::model::{Dimension, Error, RegionInfo};
use crate::ports::Piece;
use crate::sim::protocol::{BackgroundMessage, LodMessage, Message, RegioniserMessage};
use crate::sim::{RegionSurvey, Survey};

impl Kernel {
    /// The question is sent at once, so the answer is of this moment whenever it is awaited.
    pub fn regions(&self) -> impl Future<Output = Result<Vec<RegionInfo>, Error>> + Send + use<> {
        let connection = self.connection.clone();
        let deadline = connection.now() + connection.env.hang_limit;
        let ask =
            |id| connection.request(|it| Message::Regioniser(id, RegioniserMessage::Describe(it)));
        let answers: Vec<_> = connection.env.dimensions.ids().map(ask).collect();
        async move {
            let mut regions = Vec::new();
            for answer in answers {
                for (known, full) in answer.await.map_err(|_| Error::ShutDown)? {
                    let full = connection.until(deadline, full).await;
                    regions.push(full.and_then(Result::ok).unwrap_or(known));
                }
            }
            regions.sort_by_key(|region| region.id);
            Ok(regions)
        }
    }

    /// The questions are sent at once. Regions that take longer than `patience` are given as they
    /// last answered.
    pub fn survey(
        &self,
        patience: Duration,
    ) -> impl Future<Output = Result<Survey, Error>> + Send + use<> {
        let connection = self.connection.clone();
        let deadline = connection.now() + patience;
        let (receipt, mut answered) = mpsc::unbounded();
        let ask = |id| {
            let survey = |reply| RegioniserMessage::Survey(receipt.clone(), reply);
            (id, connection.request(|reply| Message::Regioniser(id, survey(reply))))
        };
        let answers: Vec<_> = connection.env.dimensions.ids().map(ask).collect();
        let frontiers = connection.request(|reply| BackgroundMessage::Frontiers(reply).into());
        async move {
            connection.until(deadline, answered.next()).await;
            let (running, env) = (connection.host.running_ticks(), &connection.env);
            let mut regions = Vec::new();
            for (dimension, answer) in answers {
                for (id, sections, status) in answer.await.map_err(|_| Error::ShutDown)? {
                    let mut status = status.get();
                    if let Some((_, time)) = running.iter().find(|(region, _)| *region == id) {
                        status.note_running_tick(*time, env.hang_limit);
                    }
                    let dimension = env.dimensions.name(dimension);
                    regions.push(RegionSurvey { id, dimension, sections, status });
                }
            }
            regions.sort_by_key(|region| region.id);
            Ok(Survey { regions, frontiers: frontiers.await.map_err(|_| Error::ShutDown)? })
        }
    }

    /// A tile for a map. It is empty where stored land is not known yet. Asking has that land, and
    /// any edits, made into tiles for a later answer.
    ///
    /// # Errors
    /// If there is no such dimension, the tile cannot be built, or the engine has shut down.
    pub async fn tile(&self, dimension: &Dimension, key: TileKey) -> Result<Piece, Error> {
        let dimension = self.locate(dimension, true)?;
        let tile = |reply| LodMessage::Tile(dimension, key, reply).into();
        self.connection.request(tile).await.map_err(|_| Error::ShutDown)?.map_err(Error::Fault)
    }
}
