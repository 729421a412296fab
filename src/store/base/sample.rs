//! What a few chunks show of a whole world: its version and its height.

use std::path::Path;

use chunkloom_actors::model::raw;

use super::files::AnyRegionFile;
use crate::format::anvil::{Extent, compression, versions};
use crate::store::anvil::folders::RegionFolder;
use crate::store::anvil::region_file::Slot;
use crate::store::world::manifest::Manifest;
use crate::{Dimension, HeightRange};

const FILES: usize = 4;
const CHUNKS_PER_FILE: usize = 16;

/// Of chunks from all over the files that are nearest the origin. What cannot be read is left out.
pub(super) fn extents(folder: &RegionFolder) -> Vec<Extent> {
    let mut files: Vec<_> = folder.files.iter().collect();
    files.sort_by_key(|(corner, _)| (corner.x + 16).abs().max((corner.z + 16).abs()));
    let of_file = |(corner, path): (_, &std::path::PathBuf)| {
        let file = AnyRegionFile::open(path).ok()??;
        let chunks = file.chunks(corner).ok()?;
        let spread = chunks.iter().step_by(chunks.len().div_ceil(CHUNKS_PER_FILE).max(1));
        let extents = spread.filter_map(|pos| match file.read(*pos).ok()? {
            Slot::Present { bytes, payload: Ok((kind, range)), .. } => {
                Extent::of(&compression::inflate(kind, &bytes[range]).ok()?)
            }
            _ => None,
        });
        Some(extents.collect::<Vec<_>>()).filter(|extents| !extents.is_empty())
    };
    let files = files.into_iter().map(|(corner, path)| (*corner, path));
    files.filter_map(of_file).take(FILES).flatten().collect()
}

/// The height that `dimension` has in the world at `root`, if that has any of it. What is wrong with
/// a world is said when it is opened.
pub(crate) fn stored_height(root: &Path, dimension: &Dimension) -> Option<HeightRange> {
    match Manifest::read(root).ok()? {
        Some(manifest) => manifest.dimensions.get(dimension)?.height(dimension).ok(),
        None => height_of(dimension, &extents(&RegionFolder::find(root, dimension).ok()?)),
    }
}

/// Minecraft writes every section, but other tools leave out the empty ones. So a dimension is taken
/// to end below its usual top only if its floor is unusual too, and all chunks agree.
fn height_of(dimension: &Dimension, extents: &[Extent]) -> Option<HeightRange> {
    let usual = dimension.height();
    let (usual_lowest, usual_highest) = (usual.min_y() >> 4, usual.max_y() >> 4);
    let modern = || extents.iter().filter(|it| it.data_version >= versions::OLDEST);
    let sections = || modern().flat_map(|it| &it.sections).copied();
    let lowest = modern().map(|it| it.lowest.unwrap_or(usual_lowest)).chain(sections()).min()?;
    let highest = sections().max().unwrap_or(usual_highest).max(lowest);
    let mut with_blocks = modern().filter(|it| !it.sections.is_empty());
    let is_whole = with_blocks.all(|it| it.sections.iter().copied().eq(lowest..=highest));
    let highest =
        if is_whole && lowest != usual_lowest { highest } else { highest.max(usual_highest) };
    raw::height(dimension, lowest * 16, (highest + 1 - lowest) as u32 * 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_height_is_never_less_than_a_chunk_needs() {
        let height = |chunks: &[(Option<i32>, std::ops::Range<i32>)]| {
            let extent = |(lowest, sections): &(_, std::ops::Range<i32>)| Extent {
                data_version: versions::CURRENT,
                lowest: *lowest,
                sections: sections.clone().collect(),
            };
            let extents: Vec<_> = chunks.iter().map(extent).collect();
            height_of(&Dimension::OVERWORLD, &extents).map(|it| (it.min_y(), it.max_y()))
        };
        assert_eq!(height(&[]), None);
        assert_eq!(height(&[(Some(-4), -4..20)]), Some((-64, 319)));
        assert_eq!(height(&[(Some(-4), -4..5)]), Some((-64, 319)));
        assert_eq!(height(&[(Some(-4), -4..20), (Some(-4), -4..64)]), Some((-64, 1023)));
        assert_eq!(height(&[(Some(0), 0..8), (Some(0), 0..0)]), Some((0, 127)));
        assert_eq!(height(&[(Some(-8), 4..5)]), Some((-128, 319)));
        assert_eq!(height(&[(None, -127..127)]), Some((-2032, 2031)));
    }
}
