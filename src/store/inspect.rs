//! Reads every chunk of a world, ours or Minecraft's, and says what is there. It writes nothing.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chunkloom_actors::ports::{StoreError, StoredPlayer};
use parking_lot::Mutex;
use serde::Serialize;

use super::Base;
use super::anvil::region_file::RegionFile;
use super::anvil::{self, Found, layout};
use super::world::database::{self, Database};
use super::world::manifest::{AssetsRecord, Manifest};
use crate::format::anvil::versions;
use crate::{BlockPos, ChunkPos, Dimension, Error, Position, Registry};

/// How many damaged chunks are listed. All are counted.
const MAX_LISTED: usize = 1000;

/// `chunks`, `unfinished` and `columns` are of `dimension`; the damage is of all that was read.
#[derive(Default, Serialize)]
pub(crate) struct Inspection {
    dimension: String,
    chunks: u64,
    unfinished: u64,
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
    damaged: u64,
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
    let registry = Arc::<Registry>::default();
    let base = Base::open(root, registry.clone())?;
    let unreadable = |it: io::Error| Error::Fault(it.to_string());
    let manifest = Manifest::read(root)?;
    let mut files = Vec::new();
    for dimension in only
        .map_or_else(|| layout::dimensions(root), |it| Ok(vec![it.clone()]))
        .map_err(unreadable)?
    {
        let found = layout::region_files(root, &dimension).map_err(unreadable)?;
        files.extend(found.into_iter().map(|(corner, path)| (dimension.clone(), corner, path)));
    }
    let mut inspection = read_all(&files, &registry, progress)?;
    let dimension = only.unwrap_or(&Dimension::OVERWORLD);
    let counts = inspection.dimensions.entry(dimension.clone()).or_default();
    inspection.chunks = counts.chunks;
    inspection.unfinished = counts.unfinished;
    inspection.dimension = dimension.to_string();
    for &BlockPos { x, z, .. } in columns {
        let top = match base.find(dimension, BlockPos::new(x, 0, z).chunk()).map_err(unreadable)? {
            Found::Finished(stored) => stored.chunk.top_block(x, z),
            _ => None,
        };
        let (y, block) = top.map(|(y, state)| (y, registry.describe(state))).unzip();
        inspection.columns.push(Column { x, z, y, block });
    }
    if let Some(manifest) = manifest {
        inspection.add_our_own(root, manifest);
    }
    inspection.damage.sort_unstable();
    Ok(inspection)
}

fn read_all(
    files: &[(Dimension, ChunkPos, PathBuf)],
    registry: &Registry,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Inspection, Error> {
    let next = AtomicUsize::new(0);
    let found = Mutex::new(Ok(Inspection::default()));
    let work = || {
        while let Some((index, file)) =
            Some(next.fetch_add(1, Ordering::Relaxed)).and_then(|it| Some((it, files.get(it)?)))
        {
            let read = read_file(file, registry);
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
    registry: &Registry,
) -> Result<(Counts, Vec<DamageNote>), Error> {
    let unreadable = |error: io::Error| Error::Fault(error.to_string());
    let mut counts = Counts::default();
    let mut damage = Vec::new();
    let Some(file) = RegionFile::open(path.clone()).map_err(unreadable)? else {
        return Ok((counts, damage));
    };
    if file.is_cut_short().map_err(unreadable)? {
        damage.push(DamageNote::new(path, None, "it ends within its header".to_owned()));
    }
    for pos in file.chunks(*corner).map_err(unreadable)? {
        match anvil::interpret(file.read(pos).map_err(unreadable)?, dimension, pos, registry) {
            Found::Absent => {}
            Found::Unfinished => counts.unfinished += 1,
            Found::Finished(_) => counts.chunks += 1,
            Found::Damaged(it) => damage.push(DamageNote::new(&it.file, Some(pos), it.reason)),
            Found::TooOld(version) => {
                return Err(Error::World(versions::refusal(
                    format!("chunk {pos} in {}", path.display()),
                    version,
                )));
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
        counts.damaged += damage.len() as u64;
        self.damaged += damage.len() as u64;
        self.damage.extend(damage.into_iter().take(MAX_LISTED.saturating_sub(self.damage.len())));
    }

    fn add_our_own(&mut self, root: &Path, manifest: Manifest) {
        self.format = Some(manifest.format);
        self.seed = Some(manifest.seed);
        for (dimension, record) in manifest.dimensions {
            self.dimensions.entry(dimension).and_modify(|it| it.generator = Some(record.generator));
        }
        for (dimension, history) in manifest.assets {
            self.dimensions.entry(dimension).and_modify(|it| it.assets = history);
        }
        if let Err(error) = self.add_database(root) {
            self.damaged += 1;
            self.damage.push(DamageNote::new(&root.join(database::FILE), None, error.to_string()));
        }
    }

    fn add_database(&mut self, root: &Path) -> Result<(), StoreError> {
        let Some(database) = Database::open_to_read(root)? else { return Ok(()) };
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
        for (dimension, Counts { chunks, unfinished, damaged, generator, assets }) in
            &self.dimensions
        {
            let by = generator.as_ref().map_or(String::new(), |name| format!(", by `{name}`"));
            line(
                dimension,
                format!("{chunks} chunks, {unfinished} unfinished, {damaged} damaged{by}"),
            );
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
