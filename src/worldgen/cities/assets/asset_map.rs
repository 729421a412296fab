//! Assets of one kind by name, and the documents that they are read from.

use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::error::{AssetResult, BUILT_IN};
use super::files::{self, FOLDERS, Files, LATER_FOLDERS};
use crate::format::input::document::{Node, Value};
use crate::format::input::error::Origin;
use crate::format::text::{nearest, quoted};
use crate::worldgen::cities::Version;

const MAX_ANCESTORS: usize = 32;

/// What the files of one folder hold.
pub(super) struct AssetMap<T> {
    folder: &'static str,
    pub(super) by_name: BTreeMap<Arc<str>, T>,
}

impl<T> AssetMap<T> {
    /// What `read` makes of each.
    pub(super) fn read<'a, U>(
        &'a self,
        mut read: impl FnMut(&'a Arc<str>, &'a T) -> AssetResult<U>,
    ) -> AssetResult<AssetMap<U>> {
        let all = self.by_name.iter().map(|(name, it)| Ok((name.clone(), read(name, it)?)));
        Ok(AssetMap { folder: self.folder, by_name: all.collect::<AssetResult<_>>()? })
    }

    /// The one called `name`, which `field` asks for at `origin`.
    pub(super) fn get(&self, name: &str, field: &str, origin: &Origin) -> AssetResult<&T> {
        self.by_name.get(name).ok_or_else(|| {
            let folder = self.folder;
            let names = Vec::from_iter(self.by_name.keys());
            let advice = match nearest(name.trim_end_matches(".toml"), &names) {
                Some(known) => format!("did you mean {}?", quoted(known)),
                None => format!("add {}", quoted(&format!("{folder}/{name}.toml"))),
            };
            let field = quoted(field);
            let name = quoted(name);
            origin.error(format!("{field} names {name}, which is not in `{folder}`"), advice)
        })
    }

    /// The one whose name is the value of `node`.
    pub(super) fn named_by(&self, node: &Node) -> AssetResult<&T> {
        self.get(node.text()?, &node.key, &node.origin)
    }

    /// All that `heir` inherits from, the remotest first, and then `heir` itself.
    pub(super) fn lineage<'a>(
        &'a self,
        heir: &'a T,
        inherit: impl Fn(&'a T) -> Option<&'a Node>,
    ) -> AssetResult<Vec<&'a T>> {
        let mut line = vec![heir];
        let mut names = Vec::new();
        while let Some(node) = inherit(line[0]) {
            let name = quoted(node.text()?);
            if let Some(start) = names.iter().position(|seen| *seen == name) {
                let circle = names[start..].join(" → ");
                let cause = format!("`inherit` goes round in a circle: {circle} → {name}");
                let advice = "remove one `inherit`; a file replaces the built-in one of its \
                              name, so it cannot inherit from that";
                return Err(node.origin.error(cause, advice));
            }
            if names.len() == MAX_ANCESTORS {
                let cause = format!("`inherit` goes through more than {MAX_ANCESTORS} files");
                return Err(node.origin.error(cause, "merge some of them"));
            }
            line.insert(0, self.named_by(node)?);
            names.push(name);
        }
        Ok(line)
    }
}

/// Every file of a set, parsed.
pub(super) struct Documents(BTreeMap<&'static str, AssetMap<Node>>);

impl Documents {
    pub(super) fn parse(own: &Files, version: Version) -> AssetResult<Self> {
        let empty = |folder| (folder, AssetMap { folder, by_name: BTreeMap::new() });
        let mut shelves = BTreeMap::from(FOLDERS.map(empty));
        let kept = files::builtin_of(version).filter(|(path, _)| !own.contains_key(*path));
        let all = kept
            .map(|(path, text)| (BUILT_IN, path, text))
            .chain(own.iter().map(|(path, text)| ("", &**path, &**text)));
        for (mark, path, text) in all {
            let (folder, name) = files::identify(path)?;
            files::check_size(path, text.len())?;
            if version == Version::One && LATER_FOLDERS.contains(&folder) {
                continue;
            }
            let node = document(name, &format!("{mark}{path}"), text)?;
            if let Some(assets) = shelves.get_mut(folder) {
                assets.by_name.insert(name.into(), node);
            }
        }
        Ok(Self(shelves))
    }

    /// `folder` is one of [`FOLDERS`].
    pub(super) fn of(&self, folder: &str) -> &AssetMap<Node> {
        &self.0[folder]
    }

    /// Comments, layout and encoding do not change it.
    pub(super) fn fingerprint(&self) -> String {
        let mut hasher = Xxh3::new();
        for (folder, assets) in &self.0 {
            if assets.by_name.is_empty() && LATER_FOLDERS.contains(folder) {
                continue;
            }
            absorb_text(&mut hasher, b'/', folder);
            assets.by_name.values().for_each(|node| absorb(&mut hasher, node));
        }
        format!("{:016x}", hasher.digest())
    }
}

pub(super) fn document(name: &str, path: &str, text: &str) -> AssetResult<Node> {
    Node::parse_as(name, path, text, |message, text, offset| {
        let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        if message.contains("duplicate") {
            "give each key and table once; layers are `[[layers]]`, with two brackets"
        } else if line.contains(['“', '”', '‘', '’']) {
            "use straight quotes (\") instead of curly ones"
        } else {
            "write `key = value`, with characters and names in quotes (\"#\" = \"stone\") and \
             rows between ''' and '''"
        }
    })
}

fn absorb(hasher: &mut Xxh3, node: &Node) {
    absorb_text(hasher, b'k', &node.key);
    match &node.value {
        Value::Text(rows) if &*node.key == "rows" => super::parts::lines(rows)
            .for_each(|row| absorb_text(hasher, b'r', row.trim_end_matches(' '))),
        Value::Text(text) => absorb_text(hasher, b't', text),
        Value::Integer(number) => absorb_text(hasher, b'n', &number.to_string()),
        Value::Float(number) => absorb_text(hasher, b'n', &number.to_string()),
        Value::Array(items) | Value::Table(items) => {
            items.iter().for_each(|item| absorb(hasher, item));
            hasher.update(b"]");
        }
        // No field of an asset takes these.
        Value::Boolean(_) | Value::DateTime(_) | Value::Path(_) => {}
    }
}

fn absorb_text(hasher: &mut Xxh3, kind: u8, text: &str) {
    hasher.update(&[kind]);
    hasher.update(&(text.len() as u64).to_le_bytes());
    hasher.update(text.as_bytes());
}
