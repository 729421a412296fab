//! What a job's chunks are to be like, and why a worker's would not be.

use chunkloom_actors::model::raw;
use chunkloom_actors::ports::{ChunkSource, FeatureGenerator, Generator};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::store::MemoryStore;
use crate::{ChunkPos, Dimension, Registry};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Specification {
    pub(super) seed: i64,
    pub(super) dimension: Dimension,
    /// Its `min_y` and its height. A worker of release 0.1.0 knows only the usual ones, and so fails
    /// the probe.
    #[serde(default)]
    pub(super) height: Option<(i32, u32)>,
    pub(super) generator: String,
    version: u32,
    pub(super) settings: String,
    features: Vec<String>,
    assets: Option<String>,
    data: u64,
    /// A hash of the blocks of chunk 0,0, which shows a difference that nobody has declared.
    probe: u64,
    /// How to make the generator, if it is built in.
    pub(super) recipe: Option<ByteBuf>,
}

impl Specification {
    /// It blocks, for as long as reading all the generator's data takes.
    pub(super) fn of(
        generator: &FeatureGenerator,
        seed: i64,
        dimension: &Dimension,
        registry: &Registry,
    ) -> Result<Self, String> {
        let (store, height) = (&MemoryStore::default(), generator.height());
        let probe = ChunkSource { store, generator, seed, dimension, height, registry }
            .fetch(ChunkPos::new(0, 0))?;
        Ok(Self {
            seed,
            dimension: dimension.clone(),
            height: Some((height.min_y(), height.blocks())),
            generator: generator.name().to_owned(),
            version: generator.version(),
            settings: generator.settings(),
            features: generator.feature_names(),
            assets: generator.assets(),
            data: generator.data_hash().map_err(|error| error.to_string())?,
            probe: raw::hash_blocks(&probe.stored.chunk, registry),
            recipe: generator.recipe().map(ByteBuf::from),
        })
    }

    /// Checks a worker's own against this, which is the owner's.
    pub(super) fn admits(&self, own: &Self) -> Result<(), String> {
        let traits = |it: &Self| {
            [
                ("generator", format!("`{}`", it.generator)),
                ("generator version", it.version.to_string()),
                ("generator's settings", format!("{:?}", it.settings)),
                ("features", format!("{:?}", it.features)),
                ("elevation data", format!("{:016x}", it.data)),
                ("assets", it.assets.clone().unwrap_or_default()),
                ("blocks in chunk 0,0", format!("{:016x}", it.probe)),
            ]
        };
        match traits(own).into_iter().zip(traits(self)).find(|(own, wanted)| own != wanted) {
            Some(((what, own), (_, wanted))) => Err(format!(
                "it differs in its {what}: the worker has {own}, and the owner {wanted}"
            )),
            None => Ok(()),
        }
    }
}
