//! The engine's part in `chunkloom backup`.

use std::path::PathBuf;
use std::time::Duration;

use super::Engine;
use crate::store::backup::SaveRequest;

const PERIOD: Duration = Duration::from_millis(250);

impl Engine {
    /// Saves whenever a backup of its world `folder` asks for that. It never ends.
    pub(crate) async fn save_for_backups(self, folder: PathBuf) {
        loop {
            tokio::time::sleep(PERIOD).await;
            if let Some(request) = SaveRequest::take(&folder) {
                match self.save().await {
                    Ok(()) => request.confirm(),
                    Err(error) => tracing::warn!(%error, "a backup lacks the latest changes"),
                }
            }
        }
    }
}
