//! SRTM's `.hgt`: a degree square of big-endian samples, named for its south-west corner.

use std::path::Path;

use super::raster::{Layer, Raster, Rows};
use super::{Read, unreadable};
use crate::worldgen::earth::settings::{EarthError, LatLon};

/// `name` and `bytes` are those of the file as it is unpacked.
pub(super) fn open(path: &Path, name: &str, bytes: u64) -> Read<Raster> {
    let Some((south, west)) = corner(name) else {
        let cause = format!("the name of {} does not say where it is", path.display());
        return Err(EarthError::new(cause, "name it for its south-west corner, as in N36W113.hgt"));
    };
    // Samples are a whole number of arc-seconds apart, so few truncations pass for a smaller square.
    let side = (bytes / 2).isqrt();
    if side < 2 || side * side * 2 != bytes || 3600 % (side - 1) != 0 {
        let why = format!(
            "it is truncated or is not SRTM: it has {bytes} bytes, and 1201 or 3601 samples square take 2884802 or 25934402"
        );
        return Err(unreadable(path, why));
    }
    let decode = |bytes: &[u8]| i16::from_be_bytes([bytes[0], bytes[1]]).into();
    let rows = Rows { start: 0, row_bytes: side * 2, sample_bytes: 2, decode };
    let step = 1.0 / (side - 1) as f64;
    let first = LatLon { lat: f64::from(south + 1), lon: west.into() };
    let layers = Layer::plain((side as u32, side as u32), first, (step, step), rows);
    Ok(Raster {
        path: path.to_owned(),
        layers,
        void: Some(i16::MIN.into()),
        scale: (1.0, 0.0),
        packing: None,
    })
}

fn corner(name: &str) -> Option<(i32, i32)> {
    let degrees = |text: Option<&str>, [positive, negative]: [&str; 2]| {
        let (letter, digits) = text?.split_at_checked(1)?;
        let sign = i32::from(letter.eq_ignore_ascii_case(positive))
            - i32::from(letter.eq_ignore_ascii_case(negative));
        (sign != 0).then_some(sign * i32::from(digits.parse::<u8>().ok()?))
    };
    let (south, west) = (degrees(name.get(..3), ["N", "S"])?, degrees(name.get(3..7), ["E", "W"])?);
    ((-90..90).contains(&south) && (-180..=180).contains(&west)).then_some((south, west))
}
