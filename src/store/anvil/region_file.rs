//! A region file: a table of 32x32 locations, one of timestamps, and then sectors.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use super::layout::{self, FILE_WIDTH};
use crate::ChunkPos;
use crate::format::anvil::{MAX_CHUNK_BYTES, compression};
use crate::store::disk::{about, open_if_there, read_at};

pub(in crate::store) const SECTOR_BYTES: usize = 4096;
pub(in crate::store) const HEADER_BYTES: usize = 2 * SECTOR_BYTES;
pub(in crate::store) const MAX_SECTORS: usize = 255;
/// In a chunk's compression byte: its data is in a file of its own.
pub(in crate::store) const EXTERNAL: u8 = 128;
/// A chunk's length and its compression byte.
pub(in crate::store) const PREFIX_BYTES: usize = 5;

/// A chunk's first sector in the high 24 bits, and how many it has in the low 8. Zero is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(in crate::store) struct Location(pub(in crate::store) u32);

impl Location {
    pub(in crate::store) fn new(sectors: &Range<u32>) -> Self {
        Self((sectors.start << 8) | sectors.len() as u32)
    }

    pub(in crate::store) fn sectors(self) -> Range<u32> {
        (self.0 >> 8)..(self.0 >> 8) + (self.0 & 0xff)
    }

    pub(in crate::store) fn offset(self) -> u64 {
        u64::from(self.sectors().start) * SECTOR_BYTES as u64
    }
}

/// A chunk's place in the tables.
pub(in crate::store) fn table_index(pos: ChunkPos) -> usize {
    (pos.z.rem_euclid(FILE_WIDTH) * FILE_WIDTH + pos.x.rem_euclid(FILE_WIDTH)) as usize
}

/// The locations in the start of a file, however short that is.
pub(in crate::store) fn locations(header: &[u8]) -> impl Iterator<Item = Location> {
    header
        .as_chunks()
        .0
        .iter()
        .take(SECTOR_BYTES / 4)
        .map(|entry| Location(u32::from_be_bytes(*entry)))
}

pub(in crate::store) enum Slot {
    Absent,
    Present {
        file: PathBuf,
        bytes: Vec<u8>,
        /// The compression type and where the data lies in `bytes`, or why there is no telling.
        payload: Result<(u8, Range<usize>), String>,
    },
}

/// A region file that is open for reading.
pub(in crate::store) struct RegionFile {
    pub(in crate::store) path: PathBuf,
    file: File,
}

impl RegionFile {
    pub(in crate::store) fn open(path: PathBuf) -> io::Result<Option<Self>> {
        Ok(open_if_there(&path)?.map(|file| Self { path, file }))
    }

    pub(in crate::store) fn bytes_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        read_at(&self.file, offset, length).map_err(about(&self.path))
    }

    /// The chunks that have a location, given the file's north-west one.
    pub(in crate::store) fn chunks(&self, corner: ChunkPos) -> io::Result<Vec<ChunkPos>> {
        let header = self.bytes_at(0, SECTOR_BYTES)?;
        let all = corner.up_to(corner.offset(FILE_WIDTH - 1, FILE_WIDTH - 1));
        Ok(all.zip(locations(&header)).filter(|(_, at)| at.0 != 0).map(|(pos, _)| pos).collect())
    }

    /// Whether it ends within its header. An empty file does not count: real worlds have those.
    pub(in crate::store) fn is_cut_short(&self) -> io::Result<bool> {
        Ok((1..HEADER_BYTES as u64)
            .contains(&self.file.metadata().map_err(about(&self.path))?.len()))
    }

    pub(in crate::store) fn read(&self, pos: ChunkPos) -> io::Result<Slot> {
        let entry = self.bytes_at(table_index(pos) as u64 * 4, 4)?;
        let Some(location) = locations(&entry).next().filter(|location| location.0 != 0) else {
            return Ok(Slot::Absent);
        };
        let bytes =
            self.bytes_at(location.offset(), location.sectors().len().max(1) * SECTOR_BYTES)?;
        let payload = match bytes.first_chunk::<PREFIX_BYTES>() {
            _ if location.offset() < HEADER_BYTES as u64 => Err("it lies in the file's header"),
            None => Err("it lies past the end of the file"),
            Some([.., kind]) if kind & EXTERNAL != 0 => {
                return self.read_external(pos, kind & !EXTERNAL);
            }
            Some(&[a, b, c, d, kind]) => match u32::from_be_bytes([a, b, c, d]) as usize {
                0 => Err("its length is zero"),
                length if length > bytes.len() - 4 => {
                    Err("it is longer than its sectors or the file")
                }
                length => Ok((kind, PREFIX_BYTES..length + 4)),
            },
        };
        Ok(Slot::Present {
            file: self.path.clone(),
            bytes,
            payload: payload.map_err(str::to_owned),
        })
    }

    fn read_external(&self, pos: ChunkPos, kind: u8) -> io::Result<Slot> {
        // Data that does not compress grows a little.
        const LIMIT: usize = MAX_CHUNK_BYTES + (1 << 20);
        let path = layout::external_file(&self.path, pos);
        let Some(file) = open_if_there(&path)? else {
            let payload = Err(format!("{} is missing", path.display()));
            return Ok(Slot::Present { file: self.path.clone(), bytes: Vec::new(), payload });
        };
        let bytes = read_at(&file, 0, LIMIT).map_err(about(&path))?;
        let payload = if bytes.len() < LIMIT {
            Ok((kind, 0..bytes.len()))
        } else {
            Err(compression::too_large())
        };
        Ok(Slot::Present { file: path, bytes, payload })
    }
}

/// The sectors of one file that no location in its header names.
pub(in crate::store) struct FreeSectors(Vec<Range<u32>>);

impl FreeSectors {
    pub(in crate::store) fn new(header: &[u8]) -> Self {
        let mut used: Vec<_> = locations(header).map(Location::sectors).collect();
        used.sort_unstable_by_key(|sectors| sectors.start);
        let mut free = Vec::new();
        let mut next = (HEADER_BYTES / SECTOR_BYTES) as u32;
        for sectors in used {
            free.extend((next < sectors.start).then_some(next..sectors.start));
            next = next.max(sectors.end);
        }
        free.push(next..u32::MAX);
        Self(free)
    }

    /// The first run of `count` free sectors. The 1,024 locations of a header cannot use up the
    /// 24 bits of an offset, whatever they say.
    pub(in crate::store) fn take(&mut self, count: u32) -> Range<u32> {
        let gap = self.0.iter_mut().find(|gap| gap.end - gap.start >= count);
        let gap = gap.expect("the last gap has no end");
        gap.start += count;
        gap.start - count..gap.start
    }
}
