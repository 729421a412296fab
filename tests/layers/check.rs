//! The rules that a crate's modules must follow.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::{Crate, Mention, MentionKind, Path};
use crate::resolve::resolve;

pub(crate) struct Rules {
    /// The top-level modules, from the top line down. Each may import from the lines below its own.
    pub(crate) layers: &'static [&'static [&'static str]],
    /// The imports within one line that are allowed, as (importer, imported).
    pub(crate) sideways: &'static [(&'static str, &'static str)],
    pub(crate) bans: &'static [Ban],
}

/// What a top-level module may not mention, outside its tests.
pub(crate) struct Ban {
    pub(crate) module: &'static str,
    /// Each matches anywhere in a path that leads out of the crate.
    pub(crate) paths: &'static [&'static str],
    pub(crate) methods: &'static [&'static str],
}

/// For each folder, the sibling folders that it imports, each with one place where it does.
type FolderImports<'a> = BTreeMap<Path, BTreeMap<Path, &'a str>>;

/// One line for each violation, in order.
pub(crate) fn violations(source: &Crate, rules: &Rules) -> Vec<String> {
    let mut found: BTreeSet<_> = unlisted_modules(source, rules).collect();
    let mut folder_imports = FolderImports::new();
    for mention in &source.mentions {
        if mention.kind == MentionKind::MethodCall {
            found.extend(banned(mention, rules, |ban| ban.methods, &mention.path));
            continue;
        }
        let resolution = resolve(source, mention);
        if let Some(path) = &resolution.external {
            found.extend(banned(mention, rules, |ban| ban.paths, path));
        }
        for imported in &resolution.modules {
            found.extend(wrong_direction(mention, imported, rules));
            if let Some((from, to)) = sibling_folders(source, &mention.module, imported) {
                folder_imports.entry(from).or_default().entry(to).or_insert(&mention.location);
            }
        }
    }
    found.extend(folder_imports.keys().filter_map(|folder| cycle_from(folder, &folder_imports)));
    found.into_iter().collect()
}

impl Rules {
    fn line_of(&self, module: &str) -> Option<usize> {
        self.layers.iter().position(|line| line.contains(&module))
    }
}

/// A module that is written inside `lib.rs` is part of the root, which stands above every layer.
fn unlisted_modules(source: &Crate, rules: &Rules) -> impl Iterator<Item = String> {
    source.modules.iter().filter_map(|(path, module)| match &path[..] {
        [name] if module.has_file && rules.line_of(name).is_none() => {
            Some(format!("`{name}` is not in the table of layers"))
        }
        _ => None,
    })
}

fn wrong_direction(mention: &Mention, imported: &Path, rules: &Rules) -> Option<String> {
    let (from, to) = (mention.module.first()?.as_str(), imported.first()?.as_str());
    let (from_line, to_line) = (rules.line_of(from)?, rules.line_of(to)?);
    if from == to
        || from_line < to_line
        || from_line == to_line && rules.sideways.contains(&(from, to))
    {
        return None;
    }
    let position = if from_line == to_line { "beside" } else { "above" };
    Some(format!("{}: `{from}` imports `{to}`, which is {position} it", mention.location))
}

fn banned(
    mention: &Mention,
    rules: &Rules,
    names: fn(&Ban) -> &'static [&'static str],
    path: &Path,
) -> Option<String> {
    let module = mention.module.first().filter(|_| !mention.is_test)?;
    let path = format!("::{}::", path.join("::"));
    let mut names = rules.bans.iter().filter(|ban| ban.module == module).flat_map(names);
    let name = names.find(|name| path.contains(&format!("::{name}::")))?;
    Some(format!("{}: `{module}` may not use `{name}`", mention.location))
}

/// The two folders with one parent that `from` and `to` lie in, if there are such.
fn sibling_folders(source: &Crate, from: &Path, to: &Path) -> Option<(Path, Path)> {
    let depth = from.iter().zip(to).position(|(one, other)| one != other)?;
    let (from, to) = (from[..=depth].to_vec(), to[..=depth].to_vec());
    (source.modules[&from].is_folder && source.modules[&to].is_folder).then_some((from, to))
}

/// The shortest cycle in which `start` sorts first, so that a cycle is reported once.
fn cycle_from(start: &Path, imports: &FolderImports<'_>) -> Option<String> {
    let mut queue = std::collections::VecDeque::from([(start, format!("`{}`", start.join("/")))]);
    let mut seen = BTreeSet::new();
    while let Some((folder, route)) = queue.pop_front() {
        for (next, location) in imports.get(folder).into_iter().flatten() {
            let route = format!("{route} -> `{}` ({location})", next.join("/"));
            if next == start {
                return Some(format!("folders import each other: {route}"));
            }
            if next > start && seen.insert(next) {
                queue.push_back((next, route));
            }
        }
    }
    None
}
