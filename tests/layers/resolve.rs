//! Follows a path through imports, re-exports and globs to where its item is defined.

use crate::modules::{Crate, Mention, MentionKind, Path};

#[derive(Default)]
pub(crate) struct Resolution {
    /// Each module of this crate that the path takes a name from. The last one defines it.
    pub(crate) modules: Vec<Path>,
    /// The whole path, with aliases undone, if it ends outside this crate.
    pub(crate) external: Option<Path>,
}

pub(crate) fn resolve(source: &Crate, mention: &Mention) -> Resolution {
    let mut resolver = Resolver { source, modules: Vec::new(), open: Vec::new() };
    // A lone name in code may be a variable, but is never a module.
    let may_be_module = mention.kind == MentionKind::Use || mention.path.len() > 1;
    match resolver.path(&mention.module, &mention.path) {
        Target::Module(_) if !may_be_module => Resolution::default(),
        Target::Module(module) | Target::ItemOf(module) => {
            resolver.modules.push(module);
            Resolution { modules: resolver.modules, external: None }
        }
        Target::External(path) => Resolution { modules: resolver.modules, external: Some(path) },
    }
}

enum Target {
    Module(Path),
    ItemOf(Path),
    External(Path),
}

struct Resolver<'a> {
    source: &'a Crate,
    modules: Vec<Path>,
    /// The lookups under way, since globs and `use a::a` lead back to themselves.
    open: Vec<(Path, String)>,
}

impl Resolver<'_> {
    fn path(&mut self, module: &Path, path: &[String]) -> Target {
        let mut target = Target::Module(module.clone());
        for (index, name) in path.iter().enumerate() {
            target = match (target, name.as_str()) {
                (_, "crate") => Target::Module(Path::new()),
                (target, "self") => target,
                (Target::Module(mut module), "super") => {
                    module.pop();
                    Target::Module(module)
                }
                (Target::Module(module), _) => match self.name(&module, name) {
                    Some(target) => target,
                    None if index == 0 => Target::External(vec![name.clone()]),
                    // A macro has defined it.
                    None => Target::ItemOf(module),
                },
                (Target::External(start), _) => {
                    Target::External([&start, &path[index..=index]].concat())
                }
                (item @ Target::ItemOf(_), _) => item,
            };
        }
        target
    }

    /// What `name` means in `module`.
    fn name(&mut self, module: &Path, name: &str) -> Option<Target> {
        let child = [&module[..], &[name.to_owned()]].concat();
        if self.source.modules.contains_key(&child) {
            return Some(Target::Module(child));
        }
        if self.source.modules[module].items.contains(name) {
            return Some(Target::ItemOf(module.clone()));
        }
        let lookup = (module.clone(), name.to_owned());
        if self.open.contains(&lookup) {
            return None;
        }
        self.open.push(lookup);
        let target = self.imported_name(module, name);
        self.open.pop();
        target
    }

    fn imported_name(&mut self, module: &Path, name: &str) -> Option<Target> {
        let scope = &self.source.modules[module];
        if let Some(import) = scope.imports.get(name) {
            self.modules.push(module.clone());
            return Some(self.path(module, import));
        }
        scope.globs.iter().find_map(|glob| {
            let before = self.modules.len();
            let found = match self.path(module, glob) {
                Target::Module(other) => self.name(&other, name),
                _ => None,
            };
            if found.is_none() {
                self.modules.truncate(before);
            }
            found
        })
    }
}
