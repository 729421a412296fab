//! Opening a world folder: making it, or checking it and finishing what a crash broke off.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use chunkloom_actors::ports::{FeatureGenerator, Resumed, Store, StoreError, StoredProgress};
use parking_lot::{Mutex, RwLock};

use super::database::{self, Database};
use super::manifest::{self, GeneratorRecord, Manifest};
use super::notes::WorldPlans;
use super::progress::Progress;
use super::stamps::Stamps;
use super::{PackTile, WorldStore, Writer, cannot_open, level, lock, lost};
use crate::store::FaultInjector;
use crate::store::anvil::folders::{RegionFolder, is_linear};
use crate::store::anvil::{ChunkDecoder, layout};
use crate::store::disk::{Disk, temporary};
use crate::{Chunk, ChunkPos, Dimension, Error, Generator};

/// Which world a caller means.
#[derive(Clone, Copy)]
pub(crate) struct Identity<'a> {
    pub(crate) seed: i64,
    pub(crate) generators: &'a [(Dimension, Arc<FeatureGenerator>)],
    /// The files of the base under it, if there is one.
    pub(crate) base: Option<&'a Stamps>,
    /// Then a batch that is kept only as a tile does not count as finished.
    pub(crate) saves_all_chunks: bool,
    pub(crate) pack_tile: PackTile,
}

impl Identity<'_> {
    fn records(&self) -> BTreeMap<Dimension, GeneratorRecord> {
        self.generators
            .iter()
            .map(|(name, it)| (name.clone(), GeneratorRecord::of(name, it)))
            .collect()
    }

    /// Refuses a folder that this world must not be written to. It writes nothing itself.
    fn check(&self, root: &Path) -> Result<Option<Manifest>, Error> {
        if root.exists() && !root.is_dir() {
            return Err(Error::World(format!("{} is not a folder", root.display())));
        }
        if let Some(manifest) = Manifest::read(root)? {
            manifest.check(root, self.seed, &self.records())?;
            manifest.dimensions.keys().try_for_each(|it| check_layout(root, it))?;
            return Ok(Some(manifest));
        }
        // A crash while a world is made can leave the first three, and a new disk has the last.
        let leftovers = [
            lock::FILE.into(),
            lock::SESSION_FILE.into(),
            temporary(Path::new(manifest::FILE)),
            "lost+found".into(),
        ];
        let names = layout::names_in(root).map_err(cannot_open)?;
        if names.iter().all(|name| leftovers.iter().any(|it| it == Path::new(name))) {
            return Ok(None);
        }
        Err(Error::World(format!(
            "{0} is not empty and is not a chunkloom world, so nothing is written to it; to run \
             over a Minecraft world, give it as `--base {0}`, with a new folder as --world",
            root.display()
        )))
    }
}

impl WorldStore {
    /// `spawn_chunk` gives chunks of the overworld, for a new world's spawn.
    pub(crate) fn open(
        faults: Arc<FaultInjector>,
        root: &Path,
        identity: Identity<'_>,
        decoder: Arc<ChunkDecoder>,
        spawn_chunk: impl Fn(ChunkPos) -> Option<Chunk>,
    ) -> Result<(Self, Resumed), Error> {
        Self::open_on(Arc::new(Disk::new(faults)), root, identity, decoder, spawn_chunk)
    }

    pub(super) fn open_on(
        disk: Arc<Disk>,
        root: &Path,
        identity: Identity<'_>,
        decoder: Arc<ChunkDecoder>,
        spawn_chunk: impl Fn(ChunkPos) -> Option<Chunk>,
    ) -> Result<(Self, Resumed), Error> {
        identity.check(root)?;
        disk.create_folder(root).map_err(cannot_open)?;
        let lock = lock::for_writing(&disk, root)?;
        let change = lock::for_saving(root).ok();
        let fault =
            |error: &dyn std::fmt::Display| Error::Fault(format!("cannot open the world: {error}"));
        // Another process may have made it between the check and the lock.
        let manifest =
            adopt(&disk, root, identity, identity.check(root)?).map_err(|error| fault(&error))?;
        let (database, mut resumed, was_closed) = recover(&disk, root).map_err(|error| {
            fault(&format_args!("{}: {error}", root.join(database::FILE).display()))
        })?;
        let mut progress = BTreeMap::new();
        for (name, generator) in identity.generators {
            let listed = scan(root, name, &manifest, (&database, was_closed))
                .map_err(|error| fault(&error))?;
            let base = identity.base.and_then(|stamps| stamps.get(name));
            database.check_stamps(root, name, base).map_err(|error| fault(&error))?;
            let tiles = database.finished(name, generator.version(), identity.saves_all_chunks);
            let tiles = tiles.map_err(|error| fault(&error))?;
            let chunks = listed.graph.clone();
            resumed.progress.insert(name.clone(), StoredProgress { tiles, chunks });
            progress.insert(name.clone(), listed);
        }
        let store = Self {
            root: root.to_owned(),
            generators: identity.records(),
            database: Arc::new(RwLock::new(Some((database, lock)))),
            notes: Arc::default(),
            readers: RwLock::default(),
            land: Mutex::new(
                progress.iter().map(|(name, it)| (name.clone(), it.graph.clone())).collect(),
            ),
            progress: Mutex::new(progress),
            writer: Mutex::new(Writer { manifest, next_listing: Instant::now(), broken: false }),
            pack_tile: identity.pack_tile,
            disk,
            decoder,
        };
        store.write_lists().map_err(|error| fault(&error))?;
        drop(change);
        for (name, generator) in identity.generators {
            store
                .introduce(name, generator, resumed.time.game_time)
                .map_err(|error| fault(&error))?;
        }
        if !level::is_readable(root) {
            let spawn = level::find_spawn(&store.decoder.registry, spawn_chunk);
            level::create(&store.disk, root, identity.seed, spawn)
                .map_err(|error| fault(&error))?;
        }
        Ok((store, resumed))
    }

    /// Gives a generator its store for plans, and records its assets.
    fn introduce(
        &self,
        dimension: &Dimension,
        generator: &FeatureGenerator,
        game_time: u64,
    ) -> Result<(), StoreError> {
        generator.attach(Arc::new(WorldPlans {
            dimension: dimension.clone(),
            unsaved: self.notes.clone(),
            database: Arc::downgrade(&self.database),
        }));
        let Some(assets) = generator.assets() else { return Ok(()) };
        let last =
            self.writer.lock().manifest.assets.get(dimension).and_then(|it| it.last().cloned());
        if last.is_some_and(|last| last.fingerprint != assets) {
            tracing::warn!(
                "the {dimension} was last built from other assets, so new chunks may not fit the stored ones"
            );
        }
        self.record_assets(dimension, &assets, game_time)
    }
}

/// Refuses a world whose region files another program has moved or converted. It would open with
/// none of that land.
fn check_layout(root: &Path, dimension: &Dimension) -> Result<(), Error> {
    let RegionFolder { path, files, .. } =
        RegionFolder::find(root, dimension).map_err(cannot_open)?;
    if path == layout::region_folder(root, dimension) && !files.values().any(|it| is_linear(it)) {
        return Ok(());
    }
    Err(Error::World(format!(
        "a server has upgraded {0}, whose {dimension} is now in {1}, in a layout that chunkloom reads \
         and does not write; give it as `--base {0}`, with a new folder as --world",
        root.display(),
        path.display()
    )))
}

/// Lists a dimension's chunks, and says which region files have been lost since the last time.
fn scan(
    root: &Path,
    dimension: &Dimension,
    manifest: &Manifest,
    (database, was_closed): (&Database, bool),
) -> Result<Progress, StoreError> {
    let (progress, with_chunks) = Progress::scan(root, dimension)?;
    let find = |database| lost::find(root, dimension, manifest, database, &with_chunks);
    for file in find(Some(database).filter(|_| was_closed))? {
        tracing::warn!(
            "{} is lost: {}. Its land is generated anew; to get it back, stop and restore the file from a backup",
            file.path.display(),
            file.reason()
        );
    }
    for file in find(Some(database))? {
        database.write(|it| Database::forget_files(it, dimension, &[file.corner]))?;
    }
    Ok(progress)
}

/// Writes the manifest of a new world, or brings a stored one up to date.
fn adopt(
    disk: &Disk,
    root: &Path,
    identity: Identity<'_>,
    stored: Option<Manifest>,
) -> std::io::Result<Manifest> {
    let mut manifest = stored.clone().unwrap_or_else(|| Manifest::new(identity.seed));
    for (dimension, generator) in identity.records() {
        if dimension == Dimension::OVERWORLD || manifest.dimensions.contains_key(&dimension) {
            manifest.record(&dimension, &generator);
        }
    }
    if manifest.over_base && identity.base.is_none() {
        tracing::warn!(
            "this world was run over a base; without it, generated chunks take the place of the base's"
        );
    }
    manifest.over_base |= identity.base.is_some();
    if stored.as_ref() != Some(&manifest) {
        manifest.write(disk, root)?;
    }
    Ok(manifest)
}

/// It also says whether the world was closed after its last save.
fn recover(disk: &Arc<Disk>, root: &Path) -> Result<(Database, Resumed, bool), StoreError> {
    let database = Database::open(disk, root)?;
    let was_closed = database.is_settled();
    let mut journal = database.journal()?;
    journal.verify(root)?;
    journal.publish(disk, root, &RwLock::default())?;
    super::delete_folders(disk, root, &database.removed()?)?;
    database.settle()?;
    let resumed = database.resume()?;
    Ok((database, resumed, was_closed))
}
