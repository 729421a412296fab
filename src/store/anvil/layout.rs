//! Where a world folder keeps each dimension's chunks.

use std::io;
use std::path::{Path, PathBuf};

use chunkloom_actors::model::BatchPos;

use crate::store::disk::about;
use crate::{ChunkPos, Dimension, MAX_COORDINATE};

/// The file that makes a folder a world of ours.
pub(in crate::store) const MANIFEST: &str = "chunkloom.json";
/// A little past the edge of the world.
pub(in crate::store) const MAX_CHUNK: u32 = MAX_COORDINATE as u32 / 15;
/// How many chunks wide a region file is.
pub(in crate::store) const FILE_WIDTH: i32 = 32;

pub(in crate::store) fn region_folder(root: &Path, dimension: &Dimension) -> PathBuf {
    dimension_folder(root, dimension).join("region")
}

pub(in crate::store) fn dimension_folder(root: &Path, dimension: &Dimension) -> PathBuf {
    match dimension.name() {
        _ if *dimension == Dimension::OVERWORLD => root.to_owned(),
        _ if *dimension == Dimension::NETHER => root.join("DIM-1"),
        _ if *dimension == Dimension::END => root.join("DIM1"),
        name => {
            let (namespace, name) = name.split_once(':').unwrap_or(("minecraft", name));
            root.join("dimensions").join(namespace).join(name)
        }
    }
}

/// The north-west chunk of the region file that holds `pos`.
pub(in crate::store) fn corner_of(pos: ChunkPos) -> ChunkPos {
    ChunkPos::new(pos.x & -FILE_WIDTH, pos.z & -FILE_WIDTH)
}

/// The batches of the region file whose north-west chunk is `corner`.
pub(in crate::store) fn batches_of(corner: ChunkPos) -> impl Iterator<Item = BatchPos> {
    let (BatchPos { x, z }, across) = (corner.batch(), FILE_WIDTH / 4);
    (z..z + across).flat_map(move |z| (x..x + across).map(move |x| BatchPos::new(x, z)))
}

pub(in crate::store) fn region_file(root: &Path, dimension: &Dimension, pos: ChunkPos) -> PathBuf {
    let (x, z) = (pos.x.div_euclid(FILE_WIDTH), pos.z.div_euclid(FILE_WIDTH));
    region_folder(root, dimension).join(format!("r.{x}.{z}.mca"))
}

/// Where a chunk is that is too large for its region file.
pub(in crate::store) fn external_file(region_file: &Path, pos: ChunkPos) -> PathBuf {
    region_file.with_file_name(format!("c.{}.{}.mcc", pos.x, pos.z))
}

/// A dimension's name as part of a file's. A colon is not allowed everywhere, and no name has `%`.
pub(in crate::store) fn file_name_part(dimension: &Dimension) -> String {
    dimension.name().replace(':', "%3A")
}

/// Each region file of a dimension with its north-west chunk, in order of that.
pub(in crate::store) fn region_files(
    root: &Path,
    dimension: &Dimension,
) -> io::Result<Vec<(ChunkPos, PathBuf)>> {
    files_in(&region_folder(root, dimension), "mca")
}

/// As [`region_files`], for those in `folder` that have this extension.
pub(super) fn files_in(folder: &Path, extension: &str) -> io::Result<Vec<(ChunkPos, PathBuf)>> {
    let corner = |name: &str| {
        let stem = name.strip_suffix(extension)?.strip_suffix('.')?;
        let (x, z) = stem.strip_prefix("r.")?.split_once('.')?;
        let axis = |text: &str| {
            let index = text.parse::<i32>().ok().filter(|index| index.to_string() == text)?;
            index.checked_mul(FILE_WIDTH).filter(|chunk| chunk.unsigned_abs() <= MAX_CHUNK)
        };
        Some(ChunkPos::new(axis(x)?, axis(z)?))
    };
    let names = names_in(folder)?.into_iter();
    let mut files: Vec<_> =
        names.filter_map(|name| Some((corner(&name)?, folder.join(name)))).collect();
    files.sort_unstable();
    Ok(files)
}

/// Empty if `folder` is not there, or is no folder.
pub(in crate::store) fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let names = std::fs::read_dir(folder).map_err(about(folder))?;
    names
        .map(|entry| Ok(entry.map_err(about(folder))?.file_name().to_string_lossy().into_owned()))
        .collect()
}
