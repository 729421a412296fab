//! A world that is only read: Minecraft's under one of ours, or ours for a map.

mod changes;
mod files;
mod layered;
mod sample;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lru::LruCache;
use parking_lot::{Mutex, RwLock};

pub(super) use self::files::AnyRegionFile;
pub(crate) use self::layered::LayeredStore;
pub(crate) use self::sample::stored_height;
use super::anvil::folders::{RegionFolder, is_linear};
use super::anvil::layout;
use super::anvil::region_file::{RegionFile, Slot};
use super::world::stamps::Stamps;
use super::world::{level, lock};
use crate::format::anvil::versions;
use crate::{ChunkPos, Dimension, Error};

/// A Linear file can only be read whole. A full one takes about 10 MB here.
const CACHED_LINEAR_FILES: NonZero<usize> = NonZero::new(32).unwrap();

/// Empty until it has been read. Those who want it meanwhile wait for its lock.
type CachedFile = Arc<Mutex<Option<AnyRegionFile>>>;

pub(crate) struct Base {
    pub(super) root: PathBuf,
    pub(super) folders: RwLock<BTreeMap<Dimension, RegionFolder>>,
    /// Of its files as they were when those were listed.
    stamps: Mutex<Stamps>,
    linear_files: Mutex<LruCache<PathBuf, CachedFile>>,
    /// Keeps a writer out, if the world is one of ours.
    _lock: Option<File>,
}

impl Base {
    /// Refuses what is no world, and a world that is all from before 1.18.
    pub(crate) fn open(root: &Path) -> Result<Self, Error> {
        let unreadable = |error: io::Error| Error::World(error.to_string());
        let shown = root.display();
        if !root.is_dir() {
            return Err(Error::World(format!("{shown} is not a folder")));
        }
        let lock = lock::for_reading(root)?;
        let folders = RegionFolder::all(root).map_err(unreadable)?;
        if folders.is_empty() && !root.join(level::FILE).exists() && lock.is_none() {
            return Err(Error::World(format!(
                "{shown} is not a world: give the folder that has `level.dat` or `region` in it"
            )));
        }
        for (dimension, RegionFolder { path, files, passed_over }) in &folders {
            let linear = files.values().find(|path| is_linear(path));
            linear.map_or(Ok(()), |path| files::check_version(path)).map_err(unreadable)?;
            if let Some(other) = passed_over {
                let (path, other) = (path.display(), other.display());
                tracing::warn!(
                    "the {dimension} is read from {path}, and not from {other}, which has region files too"
                );
            }
        }
        let newest_sampled =
            || folders.values().flat_map(sample::extents).map(|it| it.data_version).max();
        if let Some(version @ ..versions::OLDEST) =
            level::data_version(root).or_else(newest_sampled)
        {
            return Err(Error::World(versions::refusal(shown, version)));
        }
        let linear_files = Mutex::new(LruCache::new(CACHED_LINEAR_FILES));
        let stamps = Mutex::new(changes::stamps_of(&folders));
        let folders = RwLock::new(folders);
        Ok(Self { root: root.to_owned(), folders, stamps, linear_files, _lock: lock })
    }

    fn file_of(&self, dimension: &Dimension, pos: ChunkPos) -> Option<PathBuf> {
        self.folders.read().get(dimension)?.files.get(&layout::corner_of(pos)).cloned()
    }

    pub(super) fn read(&self, dimension: &Dimension, pos: ChunkPos) -> io::Result<Slot> {
        let Some(path) = self.file_of(dimension, pos) else { return Ok(Slot::Absent) };
        if !is_linear(&path) {
            return RegionFile::open(path)?.map_or(Ok(Slot::Absent), |file| file.read(pos));
        }
        let cached = self.linear_files.lock().get_or_insert_ref(&path, Arc::default).clone();
        let mut file = cached.lock();
        if file.is_none() {
            *file = AnyRegionFile::open(&path)?;
        }
        file.as_ref().map_or(Ok(Slot::Absent), |file| file.read(pos))
    }
}
