//! Reads every chunk of a world, ours or Minecraft's, and says what is there. It writes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chunkloom_actors::ports::{StoreError, StoredPlayer};
use parking_lot::Mutex;
use serde::Serialize;

use super::anvil::{ChunkDecoder, Found};
use super::base::{AnyRegionFile, Base, stored_height};
use super::world::database::{self, Database};
use super::world::lost;
use super::world::manifest::{AssetsRecord, Manifest};
use crate::format::anvil::versions;
use crate::{BlockPos, ChunkPos, Dimension, Error, Position};

/// How many damaged chunks are listed. All are counted.
const MAX_LISTED: usize = 1000;

/// `chunks`, `unfinished` and `columns` are of `dimension`; the damage is of all that was read.
#[derive(Default, Serialize)]
pub(crate) struct Inspection {
    dimension: String,
    chunks: u64,
    unfinished: u64,
    /// From before 1.18.
    too_old: u64,
    pub(crate) damaged: u64,
    columns: Vec<Column>,
    dimensions: BTreeMap<Dimension, Counts>,
    damage: Vec<DamageNote>,
    /// The rest is null for a world that is not ours.
    format: Option<u64>,
    seed: Option<i64>,
    game_time: Option<u64>,
    entities: Option<u64>,
    players: Option<BTreeMap<String, PlayerNote>>,
}

#[derive(Default, Serialize)]
struct Counts {
    chunks: u64,
    unfinished: u64,
    too_old: u64,
    damaged: u64,
    min_y: Option<i32>,
    height: Option<u32>,
    #[serde(skip)]
    old_versions: BTreeSet<i32>,
    #[serde(skip)]
    files_with_chunks: BTreeSet<ChunkPos>,
    generator: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assets: Vec<AssetsRecord>,
}

/// The top block that is not air: null where there is none, or no finished chunk.
#[derive(Serialize)]
struct Column {
    x: i32,
    z: i32,
    y: Option<i32>,
    block: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct DamageNote {
    file: String,
    /// Null if it is the file as a whole.
    chunk: Option<[i32; 2]>,
    reason: String,
}

#[derive(Serialize)]
struct PlayerNote {
    dimension: Dimension,
    #[serde(flatten)]
    position: Position,
}

/// With no `only`, it reads every dimension and describes the overworld.
/// `progress` hears how many files have been read, and how many will be.
pub(crate) fn inspect(
    root: &Path,
    only: Option<&Dimension>,
    columns: &[BlockPos],
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Inspection, Error> {
    let base = Base::open(root)?;
    let unreadable = |it: io::Error| Error::Fault(it.to_string());
    let manifest = Manifest::read(root)?;
    let mut decoder = ChunkDecoder::new(Arc::default());
    let mut files = Vec::new();
    let is_wanted = |dimension: &Dimension| only.is_none_or(|only| only == dimension);
    for (dimension, folder) in
        base.folders.read().iter().filter(|(dimension, _)| is_wanted(dimension))
    {
        decoder.heights.extend(stored_height(root, dimension).map(|it| (dimension.clone(), it)));
        files.extend(
            folder.files.iter().map(|(corner, path)| (dimension.clone(), *corner, path.clone())),
        );
    }
    let mut inspection = read_all(&files, &decoder, progress)?;
    for (dimension, height) in &decoder.heights {
        let counts = inspection.dimensions.entry(dimension.clone());
        counts
            .and_modify(|it| (it.min_y, it.height) = (Some(height.min_y()), Some(height.blocks())));
    }
    let dimension = only.unwrap_or(&Dimension::OVERWORLD);
    let counts = inspection.dimensions.entry(dimension.clone()).or_default();
    inspection.chunks = counts.chunks;
    inspection.unfinished = counts.unfinished;
    inspection.too_old = counts.too_old;
    inspection.dimension = dimension.to_string();
    for &BlockPos { x, z, .. } in columns {
        let pos = BlockPos::new(x, 0, z).chunk();
        let top =
            match decoder.interpret(base.read(dimension, pos).map_err(unreadable)?, dimension, pos)
            {
                Found::Finished(stored) => stored.chunk.top_block(x, z),
                _ => None,
            };
        let (y, block) = top.map(|(y, state)| (y, decoder.registry.describe(state))).unzip();
        inspection.columns.push(Column { x, z, y, block });
    }
    if let Some(manifest) = manifest {
        inspection.add_our_own(root, manifest, &is_wanted);
    }
    inspection.damage.sort_unstable();
    Ok(inspection)
}

fn read_all(
    files: &[(Dimension, ChunkPos, PathBuf)],
    decoder: &ChunkDecoder,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Inspection, Error> {
    let next = AtomicUsize::new(0);
    let found = Mutex::new(Ok(Inspection::default()));
    let work = || {
        while let Some((index, file)) =
            Some(next.fetch_add(1, Ordering::Relaxed)).and_then(|it| Some((it, files.get(it)?)))
        {
            let read = read_file(file, decoder);
            let mut found = found.lock();
            match (&mut *found, read) {
                (Ok(inspection), Ok((counts, damage))) => inspection.add(&file.0, &counts, damage),
                (Ok(_), Err(error)) => *found = Err(error),
                (Err(_), _) => return,
            }
            progress(index as u64 + 1, files.len() as u64);
        }
    };
    std::thread::scope(|scope| {
        (1..std::thread::available_parallelism().map_or(1, usize::from))
            .for_each(|_| drop(scope.spawn(work)));
        work();
    });
    found.into_inner()
}

fn read_file(
    (dimension, corner, path): &(Dimension, ChunkPos, PathBuf),
    decoder: &ChunkDecoder,
) -> Result<(Counts, Vec<DamageNote>), Error> {
    let unreadable = |error: io::Error| Error::Fault(error.to_string());
    let mut counts = Counts::default();
    let mut damage = Vec::new();
    let Some(file) = AnyRegionFile::open(path).map_err(unreadable)? else {
        return Ok((counts, damage));
    };
    damage.extend(file.damage().map_err(unreadable)?.map(|it| DamageNote::new(path, None, it)));
    for pos in file.chunks(*corner).map_err(unreadable)? {
        counts.files_with_chunks.insert(*corner);
        match decoder.interpret(file.read(pos).map_err(unreadable)?, dimension, pos) {
            Found::Absent => {}
            Found::Unfinished => counts.unfinished += 1,
            Found::Finished(_) => counts.chunks += 1,
            Found::Damaged(it) => damage.push(DamageNote::new(&it.file, Some(pos), it.reason)),
            Found::TooOld(version, _) => {
                counts.too_old += 1;
                counts.old_versions.insert(version);
            }
        }
    }
    Ok((counts, damage))
}

impl DamageNote {
    fn new(file: &Path, chunk: Option<ChunkPos>, reason: String) -> Self {
        Self { file: file.display().to_string(), chunk: chunk.map(|pos| [pos.x, pos.z]), reason }
    }
}

impl Inspection {
    fn add(&mut self, dimension: &Dimension, new: &Counts, damage: Vec<DamageNote>) {
        let counts = self.dimensions.entry(dimension.clone()).or_default();
        counts.chunks += new.chunks;
        counts.unfinished += new.unfinished;
        counts.too_old += new.too_old;
        counts.old_versions.extend(&new.old_versions);
        counts.files_with_chunks.extend(&new.files_with_chunks);
        counts.damaged += damage.len() as u64;
        self.damaged += damage.len() as u64;
        self.damage.extend(damage.into_iter().take(MAX_LISTED.saturating_sub(self.damage.len())));
    }

    fn add_our_own(
        &mut self,
        root: &Path,
        manifest: Manifest,
        is_wanted: &dyn Fn(&Dimension) -> bool,
    ) {
        if let Err(error) = self.add_records(root, &manifest, is_wanted) {
            self.damaged += 1;
            self.damage.push(DamageNote::new(&root.join(database::FILE), None, error.to_string()));
        }
        self.format = Some(manifest.format);
        self.seed = Some(manifest.seed);
        for (dimension, record) in manifest.dimensions {
            self.dimensions.entry(dimension).and_modify(|it| it.generator = Some(record.generator));
        }
        for (dimension, history) in manifest.assets {
            self.dimensions.entry(dimension).and_modify(|it| it.assets = history);
        }
    }

    fn add_records(
        &mut self,
        root: &Path,
        manifest: &Manifest,
        is_wanted: &dyn Fn(&Dimension) -> bool,
    ) -> Result<(), StoreError> {
        let database = Database::open_to_read(root);
        // A save that a crash broke off is in the database, and reaches the files at the next opening.
        let settled = database.as_ref().ok().and_then(Option::as_ref).filter(|it| it.is_settled());
        for dimension in manifest.dimensions.keys().filter(|it| is_wanted(it)) {
            let counts = self.dimensions.get(dimension);
            let with_chunks = counts.map(|it| it.files_with_chunks.clone()).unwrap_or_default();
            for file in lost::find(root, dimension, manifest, settled, &with_chunks)? {
                self.add(
                    dimension,
                    &Counts::default(),
                    vec![DamageNote::new(&file.path, None, file.reason())],
                );
            }
        }
        let Some(database) = database? else { return Ok(()) };
        let note = |StoredPlayer { name, dimension, entity, .. }| {
            (name.to_string(), PlayerNote { dimension, position: entity.position })
        };
        self.players = Some(database.players(|_| true)?.into_iter().map(note).collect());
        self.game_time = Some(database.time()?.game_time);
        self.entities = Some(database.entity_count()?);
        Ok(())
    }

    /// The lines of its summary, each with a label. They may hold any text that a file did.
    pub(crate) fn lines(&self) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        let mut line = |label: &dyn fmt::Display, text| lines.push((label.to_string(), text));
        match (self.format, self.seed) {
            (Some(format), Some(seed)) => {
                line(&"world", format!("chunkloom's, format {format}, seed {seed}"))
            }
            _ => line(&"world", "Minecraft's".to_owned()),
        }
        for (dimension, counts) in &self.dimensions {
            let Counts { chunks, unfinished, too_old, damaged, generator, assets, .. } = counts;
            let by = generator.as_ref().map_or(String::new(), |name| format!(", by `{name}`"));
            line(
                dimension,
                format!("{chunks} chunks, {unfinished} unfinished, {damaged} damaged{by}"),
            );
            let usual = (dimension.height().min_y(), dimension.height().blocks());
            if let Some((min_y, height)) = counts.min_y.zip(counts.height).filter(|it| *it != usual)
            {
                line(&"height", format!("min_y = {min_y}, height = {height}"));
            }
            if let Some(oldest) = counts.old_versions.first() {
                let what = format!(
                    "{too_old} more, for which generated chunks would stand in. The oldest"
                );
                line(&"too old", versions::refusal(what, *oldest));
            }
            for AssetsRecord { fingerprint, since } in assets {
                line(&"assets", format!("{fingerprint} from tick {since}"));
            }
        }
        if let (Some(time), Some(entities), Some(players)) =
            (self.game_time, self.entities, &self.players)
        {
            line(&"saved", format!("tick {time}, {entities} entities, {} players", players.len()));
        }
        for Column { x, z, y, block } in &self.columns {
            let top = y
                .zip(block.as_ref())
                .map_or("nothing".to_owned(), |(y, it)| format!("{it} at y={y}"));
            line(&"column", format!("{x},{z}: {top}"));
        }
        for DamageNote { file, chunk, reason } in &self.damage {
            let chunk = chunk.map_or(String::new(), |[x, z]| format!("chunk {x},{z} in "));
            line(&"damaged", format!("{chunk}{file}: {reason}"));
        }
        lines
    }
}
