//! The dashboard's terrain. Browsers keep the pictures, and are told when to ask again.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use chunkloom_actors::model::hash;
use chunkloom_actors::model::view::MAX_TILE_LEVEL;
use lru::LruCache;
use parking_lot::Mutex;

use crate::observe::map::square::{self, Square};
use crate::{Dimension, Engine, Error};

/// How often the pictures may be asked for again.
const REFRESH: Duration = Duration::from_secs(4);
/// Two screenfuls, of some 30 kB each.
const KEPT_PICTURES: NonZero<usize> = NonZero::new(300).unwrap();

/// A hash of its tiles, and the PNG.
type Picture = (u64, Vec<u8>);

pub(super) struct Terrain {
    /// The count of changes that the pictures are of, and since when.
    version: Mutex<Option<(u64, Instant)>>,
    reloads: AtomicU64,
    /// The lock lets one be drawn at a time, so that no number of requests takes more than a core.
    pictures: tokio::sync::Mutex<LruCache<(Dimension, Square), Picture>>,
}

impl Default for Terrain {
    fn default() -> Self {
        let pictures = LruCache::new(KEPT_PICTURES).into();
        Self { version: Mutex::default(), reloads: AtomicU64::new(0), pictures }
    }
}

impl Terrain {
    /// The generators have new assets, so the pictures are out of date at once.
    pub(super) fn renew(&self) {
        self.reloads.fetch_add(1, Ordering::Relaxed);
    }

    /// For each level, a number that changes when its pictures may have.
    pub(super) fn versions(&self, land_changes: u64) -> Vec<u64> {
        let mut version = self.version.lock();
        version.take_if(|(changes, since)| *changes != land_changes && since.elapsed() >= REFRESH);
        let (changes, _) = *version.get_or_insert((land_changes, Instant::now()));
        vec![changes + self.reloads.load(Ordering::Relaxed); usize::from(MAX_TILE_LEVEL) + 1]
    }

    pub(super) async fn png(
        &self,
        engine: &Engine,
        dimension: &Dimension,
        square: Square,
    ) -> Result<Vec<u8>, Error> {
        let mut pictures = self.pictures.lock().await;
        let mut pieces = Vec::new();
        for key in square.tiles() {
            pieces.push(engine.kernel().tile(dimension, key).await?);
        }
        let (key, version) = (
            (dimension.clone(), square),
            pieces.iter().map(|it| it.version).fold(0, hash::combine),
        );
        if let Some((_, png)) = pictures.get(&key).filter(|(drawn, _)| *drawn == version) {
            return Ok(png.clone());
        }
        let (engine, dimension) = (engine.clone(), dimension.clone());
        let draw = move || square::draw(&pieces, &dimension, engine.registry());
        let drawn = tokio::task::spawn_blocking(draw).await.map_err(|_| Error::ShutDown)?;
        let png = drawn.map_err(|error| Error::Fault(error.to_string()))?;
        pictures.put(key, (version, png.clone()));
        Ok(png)
    }
}
