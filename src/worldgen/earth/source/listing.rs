//! Which files of a folder hold data, and in what format.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use chunkloom_actors::model::hash;

use super::raster::Raster;
use super::{Read, asc, geotiff, hgt, packed, unreadable};
use crate::worldgen::earth::settings::EarthError;

/// How deep files are looked for, which also ends a loop of links.
const MAX_DEPTH: usize = 4;
/// The fingerprint has each file's size and this much of its start.
const FINGERPRINT_BYTES: u64 = 4096;
/// The ends of the names of rasters that come with a download, on its grid, and are not its data:
/// Copernicus's masks and previews, ALOS's and ASTER's counts, and WorldCover's quality.
const AUXILIARY: [&str; 11] = [
    "_edm",
    "_flm",
    "_hem",
    "_wbm",
    "_acm",
    "_src",
    "_ql",
    "_msk",
    "_stk",
    "_num",
    "_inputquality",
];
/// Archives and formats that may hold elevation.
const UNREAD: [&str; 10] = ["gz", "bz2", "xz", "7z", "tar", "img", "bil", "nc", "dt1", "dt2"];
const FORMATS: &str = "give a .hgt, .hgt.zip, .hgt.gz, .tif or .asc file, a folder of those, or the folder that z/x/y.png tiles are in";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Hgt,
    Gzip,
    Zip,
    GeoTiff,
    Ascii,
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn format_of(name: &str) -> Option<Format> {
    Some(match name.rsplit_once('.')? {
        (_, "hgt") => Format::Hgt,
        (stem, "gz") if stem.ends_with(".hgt") => Format::Gzip,
        (_, "zip") => Format::Zip,
        (_, "tif" | "tiff" | "geotiff" | "geotif" | "gtiff") => Format::GeoTiff,
        (_, "asc") => Format::Ascii,
        _ => return None,
    })
}

/// The rasters of a file or a folder, its files, and a hash of which data they are.
pub(super) fn open(path: &Path) -> Read<(Vec<Raster>, Vec<PathBuf>, u64)> {
    let cannot_open = |error| {
        EarthError::new(format!("cannot open {}: {error}", path.display()), "check the path")
    };
    let mut files = Vec::new();
    match path.metadata().map_err(cannot_open)?.is_dir() {
        true => list(path, MAX_DEPTH, &mut files)?,
        false => files.push(path.to_owned()),
    }
    files.sort();
    let (mut rasters, mut fingerprint) = (Vec::new(), 0);
    for file in &files {
        for (raster, share) in open_file(file)? {
            rasters.push(raster);
            fingerprint = hash::combine(fingerprint, share);
        }
    }
    if rasters.is_empty() {
        return Err(EarthError::new(format!("{} holds no data", path.display()), FORMATS));
    }
    files.retain(|file| rasters.iter().any(|raster: &Raster| raster.path == *file));
    Ok((rasters, files, fingerprint))
}

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Read<()> {
    for entry in std::fs::read_dir(folder).map_err(|error| unreadable(folder, error))? {
        let path = entry.map_err(|error| unreadable(folder, error))?.path();
        let name = name_of(&path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
        match format_of(&name) {
            _ if name.starts_with('.') || name == "auxfiles" => {}
            _ if path.is_dir() && depth > 0 => list(&path, depth - 1, files)?,
            // It has been unpacked beside itself.
            Some(Format::Gzip | Format::Zip) if path.with_extension("").exists() => {}
            Some(Format::GeoTiff) if AUXILIARY.iter().any(|end| stem.ends_with(end)) => {}
            Some(_) => files.push(path),
            None if UNREAD.contains(&extension) => warn_unread(&path),
            None => {}
        }
    }
    Ok(())
}

/// Passing it over in silence would leave an ocean where its land belongs.
fn warn_unread(path: &Path) {
    tracing::warn!(file = ?path, "this file is not read; if it has elevation, unpack it or convert it to GeoTIFF");
}

/// Each with its share of the fingerprint.
fn open_file(path: &Path) -> Read<Vec<(Raster, u64)>> {
    let mut start = Vec::new();
    let bytes = std::fs::File::open(path).and_then(|file| {
        (&file).take(FINGERPRINT_BYTES).read_to_end(&mut start)?;
        Ok(file.metadata()?.len())
    });
    let (bytes, name) = (bytes.map_err(|error| unreadable(path, error))?, name_of(path));
    let rasters = match format_of(&name) {
        Some(Format::Hgt) => vec![hgt::open(path, &name, bytes)?],
        Some(Format::Gzip) => vec![packed::open_gzip(path)?],
        Some(Format::Zip) => packed::open_zip(path)?,
        Some(Format::GeoTiff) => vec![geotiff::open(path, bytes)?],
        // A signature has the same extension.
        Some(Format::Ascii) if start.starts_with(b"-----BEGIN") => Vec::new(),
        Some(Format::Ascii) => vec![asc::open(path, bytes)?],
        None => {
            return Err(EarthError::new(
                format!("{} is in no format that is read", path.display()),
                FORMATS,
            ));
        }
    };
    if rasters.is_empty() && name.ends_with(".zip") {
        warn_unread(path);
    }
    let with_share = |raster: Raster| {
        let first = raster.layers[0].first;
        let parts = [bytes, first.lat.to_bits(), first.lon.to_bits()];
        (raster, parts.into_iter().fold(hash::of_bytes(&start), hash::combine))
    };
    Ok(rasters.into_iter().map(with_share).collect())
}
