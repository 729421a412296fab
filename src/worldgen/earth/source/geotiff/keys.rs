//! Where a GeoTIFF lies on the globe, and what its samples mean.

use std::collections::BTreeMap;

use tiff::tags::Tag;

use super::Tiff;
use crate::worldgen::earth::settings::LatLon;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const CITATIONS: [u16; 2] = [3073, 1026];
const ANGULAR_UNITS: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const VERTICAL_UNITS: u16 = 4099;
const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) const REPROJECT: &str =
    "`gdalwarp -t_srs EPSG:4326 IN.tif OUT.tif` converts it to latitude and longitude";

pub(super) struct Georeference {
    /// The middle of the north-west sample.
    pub(super) first: LatLon,
    pub(super) step: (f64, f64),
    pub(super) void: Option<f32>,
    pub(super) scale: (f32, f32),
}

/// The error completes "the file …".
pub(super) fn read(tiff: &mut Tiff) -> Result<Georeference, String> {
    let directory = tiff
        .get_tag_u16_vec(Tag::GeoKeyDirectoryTag)
        .map_err(|_| "is a TIFF with no georeference")?;
    let entries = directory.as_chunks().0.iter().skip(1);
    let keys: BTreeMap<_, _> =
        entries.map(|&[key, _, count, value]| (key, (count, value))).collect();
    let key = |key| keys.get(&key).map(|(_, value)| *value);
    if key(MODEL_TYPE) != Some(2) && (key(MODEL_TYPE).is_some() || key(PROJECTED_SYSTEM).is_some())
    {
        let texts = tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
        let cite = |(count, at): &(u16, u16)| {
            texts.get(usize::from(*at)..)?.get(..usize::from(*count))?.split('|').next()
        };
        let name =
            CITATIONS.iter().find_map(|it| cite(keys.get(it)?)).unwrap_or("an unnamed system");
        let code =
            key(PROJECTED_SYSTEM).filter(|it| *it != 32767).map(|it| format!(" (EPSG:{it})"));
        return Err(format!(
            "is in the projection {name}{}, which is not supported",
            code.unwrap_or_default()
        ));
    }
    if let Some(unit) = key(ANGULAR_UNITS).filter(|unit| ![9102, 9122].contains(unit)) {
        return Err(format!("gives angles in the unit EPSG:{unit}, not in degrees"));
    }

    let mut numbers = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
    let (matrix, scale, tie) = (
        numbers(Tag::ModelTransformationTag),
        numbers(Tag::ModelPixelScaleTag),
        numbers(Tag::ModelTiepointTag),
    );
    let (west, north, step) = match (&matrix[..], &scale[..], &tie[..]) {
        (_, &[east, south, ..], &[column, row, _, lon, lat, _]) => {
            (lon - column * east, lat + row * south, (east, south))
        }
        (&[east, 0.0, _, lon, 0.0, north, _, lat, ..], ..) => (lon, lat, (east, -north)),
        _ => return Err("is rotated, or is placed by control points".to_owned()),
    };
    if step.1 < 0.0 {
        return Err("has its rows from south to north".to_owned());
    }
    // The corner that it gives is that of an area, unless samples are points.
    let shift = if key(RASTER_TYPE) == Some(2) { 0.0 } else { 0.5 };
    let first = LatLon { lat: north - shift * step.1, lon: west + shift * step.0 };

    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let item = |role: &str| {
        metadata.split_once(&format!("role=\"{role}\">"))?.1.split('<').next()?.parse().ok()
    };
    let unit: f32 = if matches!(key(VERTICAL_UNITS), Some(9002 | 9003)) { 0.3048 } else { 1.0 };
    let void = tiff
        .get_tag_ascii_string(Tag::GdalNodata)
        .ok()
        .and_then(|it| it.trim().parse::<f64>().ok());
    let scale = (item("scale").unwrap_or(1.0) * unit, item("offset").unwrap_or(0.0) * unit);
    Ok(Georeference { first, step, void: void.map(|it| it as f32), scale })
}
