//! `chunkloom.json`: what makes a folder a world of ours, and which world.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use chunkloom_actors::model::{is_versioned, raw};
use chunkloom_actors::ports::{FeatureGenerator, SaveBatch};
use serde::{Deserialize, Serialize};

use crate::store::anvil::layout;
use crate::store::disk::{Disk, open_if_there, read_at};
use crate::{Dimension, Error, Generator, HeightRange};

pub(super) const FILE: &str = layout::MANIFEST;
/// The newest version of all that a world folder holds beyond Anvil. A world has format 1 for as
/// long as it holds nothing that format 2 has added.
const FORMAT: u64 = 2;
const MAX_BYTES: usize = 16 << 20;
/// For each dimension. Older changes are forgotten.
const MAX_ASSET_CHANGES: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(in crate::store) format: u64,
    pub(crate) seed: i64,
    /// Whether it has been run over a base, without which it has holes.
    pub(in crate::store) over_base: bool,
    /// The overworld, and each dimension of which something has been saved.
    pub(crate) dimensions: BTreeMap<Dimension, GeneratorRecord>,
    /// For each dimension whose generator has assets, those that it has had, oldest first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::store) assets: BTreeMap<Dimension, Vec<AssetsRecord>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::store) struct AssetsRecord {
    pub(in crate::store) fingerprint: String,
    /// The game time from which they held.
    pub(in crate::store) since: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GeneratorRecord {
    pub(crate) generator: String,
    pub(crate) settings: String,
    /// The newest version that has made chunks here.
    pub(in crate::store) version: u32,
    /// These are there if the dimension has not its usual height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    min_y: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
    /// Where its data was found last. It is not checked: a world may move to another machine.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) sources: BTreeMap<String, String>,
}

impl GeneratorRecord {
    pub(super) fn of(dimension: &Dimension, generator: &FeatureGenerator) -> Self {
        let (settings, version) = (generator.settings(), generator.version());
        let unusual = Some(generator.height()).filter(|height| *height != dimension.height());
        let (min_y, height) = unusual.map(|it| (it.min_y(), it.blocks())).unzip();
        let sources =
            generator.source_keys().into_iter().map(|(key, it)| (key.to_owned(), it)).collect();
        Self { generator: generator.name().to_owned(), settings, version, min_y, height, sources }
    }

    pub(in crate::store) fn height(&self, dimension: &Dimension) -> Result<HeightRange, String> {
        let other = |(min_y, height)| raw::height(dimension, min_y, height);
        self.min_y.zip(self.height).map_or(Ok(dimension.height()), other)
    }
}

/// The version of `generator` that has made `dimension` in the folder `root`, if it has.
pub(crate) fn stored_version(
    root: &Path,
    dimension: &Dimension,
    generator: &dyn Generator,
) -> Option<u32> {
    let record = Manifest::read(root).ok()??.dimensions.remove(dimension)?;
    (record.generator == generator.name() && record.settings == generator.settings())
        .then_some(record.version)
}

impl Manifest {
    pub(super) fn new(seed: i64) -> Self {
        Self {
            format: 1,
            seed,
            over_base: false,
            dimensions: BTreeMap::new(),
            assets: BTreeMap::new(),
        }
    }

    /// `None` if the folder is not a world of ours.
    pub(crate) fn read(root: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct AnyFormat {
            format: u64,
        }
        let path = root.join(FILE);
        let Some(file) = open_if_there(&path).map_err(super::cannot_open)? else { return Ok(None) };
        let bytes = read_at(&file, 0, MAX_BYTES).map_err(super::cannot_open)?;
        let damaged = |error| Error::Fault(format!("{} is damaged: {error}", path.display()));
        let AnyFormat { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if format > FORMAT {
            return Err(Error::World(format!(
                "{} has world format {format}, and this chunkloom reads up to format {FORMAT}; \
                 use a newer chunkloom",
                root.display()
            )));
        }
        serde_json::from_slice(&bytes).map(Some).map_err(damaged)
    }

    pub(super) fn write(&self, disk: &Disk, root: &Path) -> io::Result<()> {
        disk.replace(&root.join(FILE), |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })
    }

    /// Refuses a seed or a generator that would put a seam into this world.
    pub(super) fn check(
        &self,
        root: &Path,
        seed: i64,
        generators: &BTreeMap<Dimension, GeneratorRecord>,
    ) -> Result<(), Error> {
        let refuse = |what: String, stored: String, given: String| {
            Err(Error::World(format!(
                "{} was made with {what} {stored}, not {given}; use that, or another folder",
                root.display()
            )))
        };
        if self.seed != seed {
            return refuse("the seed".to_owned(), self.seed.to_string(), seed.to_string());
        }
        for (dimension, stored) in &self.dimensions {
            let Some(given) = generators.get(dimension) else { continue };
            let [stored_height, given_height] =
                [stored, given].map(|it| match it.height(dimension) {
                    Ok(it) => format!("min_y = {} and height = {}", it.min_y(), it.blocks()),
                    Err(why) => why,
                });
            if stored_height != given_height {
                return refuse(format!("the {dimension}'s"), stored_height, given_height);
            }
            for (what, stored, given) in [
                ("generator", &stored.generator, &given.generator),
                ("generator settings", &stored.settings, &given.settings),
            ] {
                if stored != given {
                    return refuse(
                        format!("the {dimension}'s {what}"),
                        format!("{stored:?}"),
                        format!("{given:?}"),
                    );
                }
            }
        }
        Ok(())
    }

    /// Notes the assets that `dimension` is built from. False if they are those that it had.
    pub(super) fn record_assets(
        &mut self,
        dimension: &Dimension,
        fingerprint: &str,
        since: u64,
    ) -> bool {
        let history = self.assets.entry(dimension.clone()).or_default();
        let is_news = history.last().is_none_or(|last| last.fingerprint != fingerprint);
        if is_news {
            history.drain(..history.len().saturating_sub(MAX_ASSET_CHANGES - 1));
            history.push(AssetsRecord { fingerprint: fingerprint.to_owned(), since });
        }
        is_news
    }

    /// Raises the format if `batch` has what a reader of format 1 would lose. False if it stays.
    pub(super) fn record_contents(&mut self, batch: &SaveBatch) -> bool {
        let chunks = batch.chunks.iter().map(|it| &*it.stored);
        let entities = (chunks.clone().flat_map(|chunk| &chunk.entities))
            .chain(batch.strays.iter().map(|it| &it.entity))
            .chain(batch.players.iter().map(|it| &it.entity));
        let data = entities.clone().map(|it| &it.data).chain(chunks.map(|it| &it.data));
        let is_news = self.format < FORMAT
            && (batch.globals.is_some()
                || !batch.sent.is_empty()
                || entities.clone().any(|entity| !entity.motion.is_unset())
                || data.flatten().any(|(_, bytes)| is_versioned(bytes)));
        self.format = if is_news { FORMAT } else { self.format };
        is_news
    }

    /// Notes that `generator` makes chunks of `dimension`. False if that was known.
    pub(super) fn record(&mut self, dimension: &Dimension, generator: &GeneratorRecord) -> bool {
        let known = self.dimensions.get(dimension);
        let is_news = known
            .is_none_or(|it| it.version < generator.version || it.sources != generator.sources);
        if is_news {
            let version = generator.version.max(known.map_or(0, |it| it.version));
            self.dimensions
                .insert(dimension.clone(), GeneratorRecord { version, ..generator.clone() });
            // A reader of format 1 would go on with the first cities, and cut buildings in half.
            let has_new_cities = generator.generator == "cities" && version > 1;
            if generator.height.is_some() || has_new_cities {
                self.format = FORMAT;
            }
        }
        is_news
    }
}
