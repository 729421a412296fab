//! SRTM as it is downloaded: a `.hgt` file under gzip, or some of them in a zip archive.

use std::fs::File;
use std::io::{self, Read as _, Seek, SeekFrom};
use std::path::Path;

use flate2::read::GzDecoder;
use zip::ZipArchive;

use super::raster::{Packing, Raster};
use super::{Read, asc, hgt, unreadable};

pub(super) fn open_gzip(path: &Path) -> Read<Raster> {
    // A gzip file ends with the size of its contents.
    let mut size = [0; 4];
    let read = File::open(path)
        .and_then(|mut file| file.seek(SeekFrom::End(-4)).and_then(|_| file.read_exact(&mut size)));
    read.map_err(|error| unreadable(path, error))?;
    let bytes = u32::from_le_bytes(size).into();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(Raster { packing: Some((Packing::Gzip, bytes)), ..hgt::open(path, &name, bytes)? })
}

/// Each `.hgt` file in the archive.
pub(super) fn open_zip(path: &Path) -> Read<Vec<Raster>> {
    let archive = File::open(path).and_then(|file| Ok(ZipArchive::new(file)?));
    let mut archive = archive.map_err(|error| unreadable(path, error))?;
    let mut rasters = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| unreadable(path, error))?;
        let name = String::from_utf8_lossy(entry.name_raw()).to_ascii_lowercase();
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        if name.ends_with(".hgt") && !name.starts_with('.') {
            let packing = Some((Packing::Zip(index), entry.size()));
            rasters.push(Raster { packing, ..hgt::open(path, name, entry.size())? });
        }
    }
    Ok(rasters)
}

/// The plain rows of a file that has to be read whole.
pub(super) fn unpack(path: &Path, (packing, bytes): (Packing, u64)) -> Read<Vec<u8>> {
    let read = || {
        let mut plain = Vec::new();
        // The byte too many makes a reader reach its checksum.
        match packing {
            Packing::Text => return asc::unpack(path, bytes),
            Packing::Gzip => {
                GzDecoder::new(File::open(path)?).take(bytes + 1).read_to_end(&mut plain)?
            }
            Packing::Zip(index) => ZipArchive::new(File::open(path)?)?
                .by_index(index)?
                .take(bytes + 1)
                .read_to_end(&mut plain)?,
        };
        io::Result::Ok(plain)
    };
    let plain = read().map_err(|error| unreadable(path, error))?;
    match (plain.len() as u64).cmp(&bytes) {
        std::cmp::Ordering::Equal => Ok(plain),
        std::cmp::Ordering::Less => Err(unreadable(path, "it is truncated")),
        std::cmp::Ordering::Greater => {
            Err(unreadable(path, "it has more samples than its header says"))
        }
    }
}
