//! The dashboard's terrain. Browsers keep the pictures, and are told when to ask again.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use chunkloom_actors::model::view::MAX_TILE_LEVEL;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::observe::map::square::{self, Square};
use crate::{Dimension, Engine, Error, lod};

/// Levels below this show generated chunks and their edits. A coarser picture would have to read
/// hundreds of batches, to differ from the fast path's in next to nothing.
const EXACT_LEVELS: u8 = 2;
/// How often the pictures may be drawn again.
const REFRESH: Duration = Duration::from_secs(15);

pub(super) struct Terrain {
    /// The count of batches that the pictures are of, and since when.
    version: Mutex<Option<(u64, Instant)>>,
    reloads: AtomicU64,
    /// One picture at a time, so that no number of requests takes more than a core.
    turn: Semaphore,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { version: Mutex::default(), reloads: AtomicU64::new(0), turn: Semaphore::new(1) }
    }
}

impl Terrain {
    /// The generators have new assets, so the pictures of every level are out of date.
    pub(super) fn renew(&self) {
        self.reloads.fetch_add(1, Ordering::Relaxed);
    }

    /// For each level, a number that changes when its pictures may have.
    pub(super) fn versions(&self, tiles_made: u64) -> Vec<u64> {
        let mut version = self.version.lock();
        version.take_if(|(made, since)| *made != tiles_made && since.elapsed() >= REFRESH);
        let (made, _) = *version.get_or_insert((tiles_made, Instant::now()));
        let edits = |level| if level < EXACT_LEVELS { made } else { 0 };
        let reloads = self.reloads.load(Ordering::Relaxed);
        (0..=MAX_TILE_LEVEL).map(|level| edits(level) + reloads).collect()
    }

    pub(super) async fn png(
        &self,
        engine: &Engine,
        dimension: &Dimension,
        square: Square,
    ) -> Result<Vec<u8>, Error> {
        let _turn = self.turn.acquire().await;
        let mut pieces = Vec::new();
        for key in square.tiles() {
            pieces.push(engine.kernel().tile(dimension, key, square.level < EXACT_LEVELS).await?);
        }
        let (engine, dimension) = (engine.clone(), dimension.clone());
        let draw = move || {
            let tiles = pieces.iter().map(|piece| lod::tile_in(piece, engine.registry()));
            let tiles = tiles.collect::<Result<Vec<_>, _>>()?;
            square::draw(&tiles, &dimension, engine.registry()).map_err(|error| error.to_string())
        };
        tokio::task::spawn_blocking(draw).await.map_err(|_| Error::ShutDown)?.map_err(Error::Fault)
    }
}
