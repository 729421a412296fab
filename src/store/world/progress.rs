//! `voxy_gen_<dimension>.bin`: the list of the chunks that a dimension's region files hold.
//!
//! The region files' headers are the truth, and are half the size of the list, so the graph is
//! built from them. The file is compared with the graph, and written again if it differs.

use std::collections::BTreeSet;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use chunkloom_actors::model::DistanceGraph;

use crate::store::anvil::layout;
use crate::store::anvil::region_file::RegionFile;
use crate::store::disk::{Disk, open_if_there};
use crate::{ChunkPos, Dimension};

pub(super) struct Progress {
    path: PathBuf,
    pub(super) graph: DistanceGraph,
    /// How many chunks the file lists, if it is right about those. Chunks are only ever added.
    listed: Option<u64>,
}

impl Progress {
    /// It returns the corners of the files that have chunks, too.
    pub(super) fn scan(
        root: &Path,
        dimension: &Dimension,
    ) -> io::Result<(Self, BTreeSet<ChunkPos>)> {
        let (mut graph, mut files) = (DistanceGraph::default(), BTreeSet::new());
        for (corner, path) in layout::region_files(root, dimension)? {
            let Some(file) = RegionFile::open(path)? else { continue };
            let chunks = file.chunks(corner)?;
            files.extend((!chunks.is_empty()).then_some(corner));
            chunks.into_iter().for_each(|pos| graph.insert(pos));
        }
        let path = own_path(root, dimension);
        let is_right = match open_if_there(&path)? {
            Some(file) => lists(BufReader::new(file), &graph).unwrap_or(false),
            None => graph.finished_count() == 0,
        };
        Ok((Self { listed: is_right.then(|| graph.finished_count()), path, graph }, files))
    }

    /// A copy to write, if the file is behind. The caller writes it with no lock held.
    pub(super) fn take_update(&mut self) -> Option<(PathBuf, DistanceGraph)> {
        let count = Some(self.graph.finished_count());
        (std::mem::replace(&mut self.listed, count) != count)
            .then(|| (self.path.clone(), self.graph.clone()))
    }
}

fn own_path(root: &Path, dimension: &Dimension) -> PathBuf {
    root.join(format!("voxy_gen_{}.bin", layout::file_name_part(dimension)))
}

/// The mod names its file after the way in which Java prints the dimension's key.
pub(super) fn voxy_path(root: &Path, dimension: &Dimension) -> PathBuf {
    let key = match dimension.name() {
        name @ ("nether" | "end") => format!("minecraft_the_{name}"),
        name if name.contains(':') => name.replace(':', "_"),
        name => format!("minecraft_{name}"),
    };
    root.join(format!("voxy_gen_ResourceKey[minecraft_dimension__{key}].bin"))
}

/// The corners of the region files of which the list has a chunk. A damaged list has none.
pub(super) fn listed_files(root: &Path, dimension: &Dimension) -> io::Result<BTreeSet<ChunkPos>> {
    let Some(file) = open_if_there(&own_path(root, dimension))? else { return Ok(BTreeSet::new()) };
    let mut file = BufReader::new(file);
    let mut number = || {
        let mut bytes = [0; 4];
        file.read_exact(&mut bytes).ok().map(|()| i32::from_be_bytes(bytes))
    };
    let corners = number().and_then(|count| {
        let mut corners = BTreeSet::new();
        for _ in 0..count {
            let (z, x) = (number()?, number()?);
            corners.insert(layout::corner_of(
                Some(ChunkPos::new(x, z))
                    .filter(|_| x.unsigned_abs().max(z.unsigned_abs()) <= layout::MAX_CHUNK)?,
            ));
        }
        number().is_none().then_some(corners)
    });
    Ok(corners.unwrap_or_default())
}

/// The layout counts in 31 bits, so a larger world lists only that many.
fn entries(graph: &DistanceGraph) -> (i32, impl Iterator<Item = [u8; 8]>) {
    let count = i32::try_from(graph.finished_count()).unwrap_or(i32::MAX);
    (count, graph.list().take(count as usize).map(|pos: ChunkPos| pos.bits().to_be_bytes()))
}

pub(super) fn write(disk: &Disk, path: &Path, graph: &DistanceGraph) -> io::Result<()> {
    let (count, mut entries) = entries(graph);
    disk.replace(path, |out| {
        out.write_all(&count.to_be_bytes())?;
        entries.try_for_each(|entry| out.write_all(&entry))
    })
}

fn lists(mut file: impl Read, graph: &DistanceGraph) -> io::Result<bool> {
    let (count, entries) = entries(graph);
    let mut head = [0; 4];
    let mut entry = [0; 8];
    file.read_exact(&mut head)?;
    for expected in entries {
        file.read_exact(&mut entry)?;
        if entry != expected {
            return Ok(false);
        }
    }
    Ok(head == count.to_be_bytes() && file.read(&mut entry)? == 0)
}
