//! A region file of either format, open for reading.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use crate::ChunkPos;
use crate::format::anvil::compression::ZLIB;
use crate::format::linear::{self, Packed, Refusal};
use crate::store::anvil::folders::is_linear;
use crate::store::anvil::layout::FILE_WIDTH;
use crate::store::anvil::region_file::{RegionFile, Slot, table_index};
use crate::store::disk::open_if_there;

pub(in crate::store) enum AnyRegionFile {
    Anvil(RegionFile),
    /// With all of its chunks, or why none can be read.
    Linear(PathBuf, Result<Vec<Option<Packed>>, String>),
}

fn unread_version(path: &Path, version: u8) -> io::Error {
    io::Error::other(format!(
        "{} is in version {version} of the Linear format, and chunkloom reads 1 and 2; convert a copy \
         of the world to .mca files",
        path.display()
    ))
}

/// Refuses a Linear file of a version that is not read, at the cost of its header.
pub(super) fn check_version(path: &Path) -> io::Result<()> {
    match open_if_there(path)?.map(|mut file| linear::read_header(&mut file)) {
        Some(Err(Refusal::Version(version))) => Err(unread_version(path, version)),
        _ => Ok(()),
    }
}

impl AnyRegionFile {
    pub(in crate::store) fn open(path: &Path) -> io::Result<Option<Self>> {
        if !is_linear(path) {
            return Ok(RegionFile::open(path.to_owned())?.map(Self::Anvil));
        }
        let Some(file) = open_if_there(path)? else { return Ok(None) };
        if file.metadata()?.len() == 0 {
            return Ok(None);
        }
        let chunks = match linear::read(BufReader::new(file)) {
            Ok(chunks) => Ok(chunks),
            Err(Refusal::Damaged(reason)) => Err(reason),
            Err(Refusal::Version(version)) => return Err(unread_version(path, version)),
        };
        Ok(Some(Self::Linear(path.to_owned(), chunks)))
    }

    /// What is wrong with it as a whole.
    pub(in crate::store) fn damage(&self) -> io::Result<Option<String>> {
        Ok(match self {
            Self::Anvil(file) => {
                file.is_cut_short()?.then(|| "it ends within its header".to_owned())
            }
            Self::Linear(_, chunks) => chunks.as_ref().err().cloned(),
        })
    }

    /// The chunks that it has, given its north-west one.
    pub(in crate::store) fn chunks(&self, corner: ChunkPos) -> io::Result<Vec<ChunkPos>> {
        match self {
            Self::Anvil(file) => file.chunks(corner),
            Self::Linear(_, chunks) => {
                let all = corner.up_to(corner.offset(FILE_WIDTH - 1, FILE_WIDTH - 1));
                let chunks = all.zip(chunks.iter().flatten());
                Ok(chunks.filter(|(_, chunk)| chunk.is_some()).map(|(pos, _)| pos).collect())
            }
        }
    }

    pub(in crate::store) fn read(&self, pos: ChunkPos) -> io::Result<Slot> {
        let (path, chunks) = match self {
            Self::Anvil(file) => return file.read(pos),
            Self::Linear(path, chunks) => (path, chunks),
        };
        let (bytes, payload) = match chunks.as_ref().map(|chunks| &chunks[table_index(pos)]) {
            Ok(None) => return Ok(Slot::Absent),
            Ok(Some(Ok(packed))) => (packed.to_vec(), Ok((ZLIB, 0..packed.len()))),
            Ok(Some(Err(reason))) | Err(reason) => (Vec::new(), Err(reason.clone())),
        };
        Ok(Slot::Present { file: path.clone(), bytes, payload })
    }
}
