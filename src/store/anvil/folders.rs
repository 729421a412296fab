//! Where the servers that people run keep a dimension's region files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::layout;
use crate::{ChunkPos, Dimension};

/// A folder of region files.
pub(in crate::store) struct RegionFolder {
    pub(in crate::store) path: PathBuf,
    /// By their north-west chunks.
    pub(in crate::store) files: BTreeMap<ChunkPos, PathBuf>,
    /// A folder that has files of the same dimension, and is not read.
    pub(in crate::store) passed_over: Option<PathBuf>,
}

/// Best first: that of Minecraft 26.1 and later, Paper's before that, and the classic one.
fn candidates(root: &Path, dimension: &Dimension) -> Vec<PathBuf> {
    let classic = layout::region_folder(root, dimension);
    let (name, sibling) = match dimension.name() {
        "overworld" => ("overworld", None),
        "nether" => ("the_nether", Some(("_nether", "DIM-1"))),
        "end" => ("the_end", Some(("_the_end", "DIM1"))),
        _ => return vec![classic],
    };
    let is_ours = |folder: &Path| folder.join(layout::MANIFEST).exists();
    let sibling = sibling.and_then(|(suffix, inner)| {
        let mut folder = root.canonicalize().ok()?.into_os_string();
        folder.push(suffix);
        let folder = PathBuf::from(folder);
        // Paper moves a dimension out, so while a world of ours has it, the neighbour is a stranger.
        let is_stranger = is_ours(&folder) || (is_ours(root) && classic.exists());
        (!is_stranger).then(|| folder.join(inner).join("region"))
    });
    let modern = root.join("dimensions/minecraft").join(name).join("region");
    [Some(modern), sibling, Some(classic)].into_iter().flatten().collect()
}

impl RegionFolder {
    /// The first that has region files, or else the classic one.
    pub(in crate::store) fn find(root: &Path, dimension: &Dimension) -> io::Result<Self> {
        let listed = candidates(root, dimension).into_iter().map(Self::list);
        let mut listed = listed.collect::<io::Result<Vec<_>>>()?;
        listed.retain(|folder| !folder.files.is_empty());
        let mut listed = listed.into_iter();
        match listed.next() {
            Some(best) => Ok(Self { passed_over: listed.next().map(|it| it.path), ..best }),
            None => Self::list(layout::region_folder(root, dimension)),
        }
    }

    /// A server that converts a file may leave the old one behind, so the newer one counts.
    fn list(path: PathBuf) -> io::Result<Self> {
        let mut files = BTreeMap::from_iter(layout::files_in(&path, "mca")?);
        let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        for (corner, linear) in layout::files_in(&path, "linear")? {
            if files.get(&corner).is_none_or(|anvil| modified(anvil) <= modified(&linear)) {
                files.insert(corner, linear);
            }
        }
        Ok(Self { path, files, passed_over: None })
    }

    /// Those of a world that exist.
    pub(in crate::store) fn all(root: &Path) -> io::Result<BTreeMap<Dimension, Self>> {
        let mut dimensions = vec![Dimension::OVERWORLD, Dimension::NETHER, Dimension::END];
        for namespace in layout::names_in(&root.join("dimensions"))? {
            let names = layout::names_in(&root.join("dimensions").join(&namespace))?;
            dimensions
                .extend(names.iter().filter_map(|name| format!("{namespace}:{name}").parse().ok()));
        }
        let found =
            dimensions.into_iter().map(|it| Self::find(root, &it).map(|folder| (it, folder)));
        found.filter(|it| it.as_ref().map_or(true, |(_, folder)| folder.path.is_dir())).collect()
    }
}

pub(in crate::store) fn is_linear(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "linear")
}
