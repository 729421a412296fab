//! Turns a builder into its parts, and opens the stores that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chunkloom_actors::model::Options;
use chunkloom_actors::ports::{ChunkSource, FeatureGenerator, Resumed, Store, Workers};
use chunkloom_actors::sim::Config;
use chunkloom_actors::sim::game::Game;

use crate::lod::{EncodeChunk, FrameEncoder, pack_tile};
use crate::store::{
    Base, ChunkDecoder, FaultInjector, Identity, LayeredStore, MemoryStore, WorldStore,
};
use crate::{Dimension, Error, FastPath, Generator, Registry};

/// Reaches the workers that make a world's batches, once its store is open.
pub(crate) type ConnectWorkers =
    Box<dyn Fn(&Parts, Arc<dyn Store>) -> Arc<dyn Workers> + Send + Sync>;

/// A checked builder. Nothing has been written yet.
pub(crate) struct Parts {
    pub(crate) options: Options,
    pub(super) game: Game,
    pub(crate) registry: Arc<Registry>,
    pub(super) decoder: Arc<ChunkDecoder>,
    pub(crate) generators: Vec<(Dimension, Arc<FeatureGenerator>)>,
    pub(super) folder: Option<PathBuf>,
    pub(super) base: Option<PathBuf>,
    pub(super) connect_workers: Option<ConnectWorkers>,
    pub(super) own_form: Option<EncodeChunk>,
    pub(super) faults: Arc<FaultInjector>,
}

/// The stores of a world, one over the other.
pub(crate) struct Stores {
    pub(crate) all: Arc<dyn Store>,
    /// The world folder's own, with what it had.
    pub(crate) world: Option<(Arc<WorldStore>, Resumed)>,
}

impl Parts {
    /// It blocks while the stores are opened.
    pub(super) fn into_config(self) -> Result<Config, Error> {
        let Stores { all: store, world } = self.open_stores()?;
        let resumed = world.map(|(_, resumed)| resumed);
        let workers = self.workers(&store);
        // So that they are ready for the first batch, and their absence is said at the start.
        if self.generator(&Dimension::OVERWORLD)?.fast_path() != FastPath::Final
            && let Some(workers) = &workers
        {
            workers.takes(&Dimension::OVERWORLD);
        }
        let lod = Arc::new(FrameEncoder {
            own_form: self.own_form,
            registry: self.registry,
            seed: self.options.seed,
            heights: self.decoder.heights.clone(),
        });
        Ok(Config {
            lod,
            workers,
            options: self.options,
            game: self.game,
            dimensions: self.generators,
            store,
            resumed,
        })
    }

    pub(super) fn workers(&self, store: &Arc<dyn Store>) -> Option<Arc<dyn Workers>> {
        self.connect_workers.as_ref().map(|connect| connect(self, store.clone()))
    }

    pub(crate) fn generator(&self, dimension: &Dimension) -> Result<&FeatureGenerator, Error> {
        let found = self.generators.iter().find(|(name, _)| name == dimension);
        found.map(|(_, it)| &**it).ok_or_else(|| Error::UnknownDimension(dimension.clone()))
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn source<'a>(
        &'a self,
        store: &'a dyn Store,
        dimension: &'a Dimension,
    ) -> Result<ChunkSource<'a>, Error> {
        let seed = self.options.seed;
        let registry = &*self.registry;
        let generator = self.generator(dimension)?;
        Ok(ChunkSource { store, generator, seed, dimension, height: generator.height(), registry })
    }

    fn over(
        &self,
        store: Arc<dyn Store>,
        base: Option<&Arc<Base>>,
        world: Option<Arc<WorldStore>>,
    ) -> Arc<dyn Store> {
        let Some(base) = base else { return store };
        Arc::new(LayeredStore::new(store, base.clone(), self.decoder.clone(), world))
    }

    /// The world folder and the base as they are, with nothing written to either.
    pub(crate) fn open_to_read(&self) -> Result<Arc<dyn Store>, Error> {
        let world = open_base(self.folder.as_deref())?;
        let world = self.over(Arc::new(MemoryStore::default()), world.as_ref(), None);
        Ok(self.over(world, open_base(self.base.as_deref())?.as_ref(), None))
    }

    pub(crate) fn open_stores(&self) -> Result<Stores, Error> {
        let base = open_base(self.base.as_deref())?;
        let unsaved = self.over(Arc::new(MemoryStore::default()), base.as_ref(), None);
        let Some(folder) = &self.folder else { return Ok(Stores { all: unsaved, world: None }) };
        if let Some(base) = self.base.as_ref().filter(|base| is_inside(folder, base)) {
            return Err(Error::World(format!(
                "the world folder {} is in the base {}, which is never written to; choose one outside it",
                folder.display(),
                base.display()
            )));
        }
        let seed = self.options.seed;
        let stamps = base.as_ref().map(|base| base.stamps());
        let identity = Identity {
            seed,
            generators: &self.generators,
            base: stamps.as_ref(),
            saves_all_chunks: self.options.generation.save_normal_chunks,
            pack_tile,
        };
        let overworld = self.source(&*unsaved, &Dimension::OVERWORLD)?;
        let spawn_chunk = |pos| overworld.fetch(pos).ok().map(|fetched| fetched.stored.chunk);
        let (world, resumed) = WorldStore::open(
            self.faults.clone(),
            folder,
            identity,
            self.decoder.clone(),
            spawn_chunk,
        )?;
        let world = Arc::new(world);
        Ok(Stores {
            all: self.over(world.clone(), base.as_ref(), Some(world.clone())),
            world: Some((world, resumed)),
        })
    }
}

fn open_base(folder: Option<&Path>) -> Result<Option<Arc<Base>>, Error> {
    folder.map(|folder| Base::open(folder).map(Arc::new)).transpose()
}

/// Whether `path`, which may not exist yet, is `folder` or lies in it.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    existing.zip(folder.canonicalize().ok()).is_some_and(|(path, folder)| path.starts_with(folder))
}
