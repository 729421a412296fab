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

    /// Regions that take longer than `patience` to answer are given as they last described
    /// themselves, which they do about once a second. With none, no region is asked.
    pub async fn survey(&self, patience: Option<Duration>) -> Result<Survey, Error> {
        let connection = &self.connection;
        let (receipt, mut answered) = mpsc::unbounded();
        let receipt = patience.and(Some(receipt));
        let ask = |id| {
            let survey = |reply| RegioniserMessage::Survey(receipt.clone(), reply);
            (id, connection.request(|reply| Message::Regioniser(id, survey(reply))))
        };
        let answers: Vec<_> = connection.env.dimensions.ids().map(ask).collect();
        drop(receipt);
        let frontiers = connection.request(|reply| BackgroundMessage::Frontiers(reply).into());
        if let Some(patience) = patience {
            connection.until(connection.now() + patience, answered.next()).await;
        }
        let mut regions = Vec::new();
        for (dimension, answer) in answers {
            let answer = answer.await.map_err(|_| Error::ShutDown)?;
            let (judge, name) = (self.judge(), connection.env.dimensions.name(dimension));
            regions.extend(answer.into_iter().map(|(id, sections, monitor)| RegionSurvey {
                id,
                dimension: name.clone(),
                sections,
                status: monitor.status(),
                condition: judge(id, &monitor),
            }));
        }
        regions.sort_by_key(|region| region.id);
        Ok(Survey { regions, frontiers: frontiers.await.map_err(|_| Error::ShutDown)? })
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
