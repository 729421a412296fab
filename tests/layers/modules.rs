//! Reads a crate into its modules, with the names that each binds and the paths that each mentions.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, Meta, UseTree};

/// `a::b` as `["a", "b"]`. The crate's root is the empty path.
pub(crate) type Path = Vec<String>;

#[derive(Default)]
pub(crate) struct Crate {
    pub(crate) modules: BTreeMap<Path, Module>,
    pub(crate) mentions: Vec<Mention>,
}

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) has_file: bool,
    pub(crate) is_folder: bool,
    /// The names of the items that it defines.
    pub(crate) items: BTreeSet<String>,
    /// The names that its `use` declarations bind, with their paths as written.
    pub(crate) imports: BTreeMap<String, Path>,
    pub(crate) globs: Vec<Path>,
}

pub(crate) struct Mention {
    pub(crate) module: Path,
    /// `file:line`.
    pub(crate) location: String,
    pub(crate) kind: MentionKind,
    pub(crate) path: Path,
    pub(crate) is_test: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MentionKind {
    Use,
    Inline,
    MethodCall,
}

/// Gives the text of a file, named from the folder that has `lib.rs`.
type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Crate {
    pub(crate) fn read(read_file: ReadFile<'_>) -> Self {
        let mut found = Self::default();
        let mut reader = Reader {
            read_file,
            found: &mut found,
            module: Path::new(),
            file: String::new(),
            is_test: false,
        };
        reader.enter_file(&["lib.rs".to_owned()]);
        found
    }
}

struct Reader<'a> {
    read_file: ReadFile<'a>,
    found: &'a mut Crate,
    module: Path,
    file: String,
    is_test: bool,
}

impl Reader<'_> {
    fn current(&mut self) -> &mut Module {
        self.found.modules.entry(self.module.clone()).or_default()
    }

    /// Reads the first of `candidates` that exists as the current module.
    fn enter_file(&mut self, candidates: &[String]) {
        let found = candidates.iter().find_map(|file| Some((file, (self.read_file)(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("none of {candidates:?} exists"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.current().has_file = true;
        self.current().is_folder = file.ends_with("/mod.rs");
        let outer_file = std::mem::replace(&mut self.file, file.clone());
        self.under(&syntax.attrs, |reader| reader.visit_file(&syntax));
        self.file = outer_file;
    }

    /// Does `visit` for code that has these attributes.
    fn under(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let was_test = self.is_test;
        self.is_test |= attributes.iter().any(is_cfg_test);
        visit(self);
        self.is_test = was_test;
    }

    fn mention(&mut self, kind: MentionKind, path: Path, span: Span) {
        self.found.mentions.push(Mention {
            module: self.module.clone(),
            location: format!("{}:{}", self.file, span.start().line),
            kind,
            path,
            is_test: self.is_test,
        });
    }

    fn read_use(&mut self, mut path: Path, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.read_use(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.read_use(path.clone(), tree));
            }
            UseTree::Glob(glob) => {
                self.current().globs.push(path.clone());
                return self.mention(MentionKind::Use, path, glob.span());
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        if let Some(bound) = alias.or_else(|| path.last().cloned()) {
            self.current().imports.insert(bound, path.clone());
        }
        self.mention(MentionKind::Use, path, name.span());
    }

    /// Finds paths and method calls in the tokens of a macro or an attribute, which have no syntax.
    fn read_tokens(&mut self, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let is =
            |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after) {
                (TokenTree::Group(group), _) => self.read_tokens(group.stream()),
                (dot, [TokenTree::Ident(name), TokenTree::Group(_), ..]) if is(dot, '.') => {
                    self.mention(MentionKind::MethodCall, vec![name.to_string()], name.span());
                    rest = &after[1..];
                }
                (TokenTree::Ident(start), _) => {
                    let mut path = vec![start.to_string()];
                    while let [one, two, TokenTree::Ident(next), after @ ..] = rest
                        && is(one, ':')
                        && is(two, ':')
                    {
                        path.push(next.to_string());
                        rest = after;
                    }
                    self.mention(MentionKind::Inline, path, start.span());
                }
                _ => {}
            }
        }
    }
}

impl<'ast> Visit<'ast> for Reader<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        let (attributes, name) = match item {
            Item::Const(it) => (&it.attrs, Some(&it.ident)),
            Item::Enum(it) => (&it.attrs, Some(&it.ident)),
            Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
            Item::Impl(it) => (&it.attrs, None),
            Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
            Item::Mod(it) => (&it.attrs, None),
            Item::Static(it) => (&it.attrs, Some(&it.ident)),
            Item::Struct(it) => (&it.attrs, Some(&it.ident)),
            Item::Trait(it) => (&it.attrs, Some(&it.ident)),
            Item::Type(it) => (&it.attrs, Some(&it.ident)),
            Item::Use(it) => (&it.attrs, None),
            _ => return visit::visit_item(self, item),
        };
        self.current().items.extend(name.map(ToString::to_string));
        self.under(attributes, |reader| visit::visit_item(reader, item));
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        let attributes = if let ImplItem::Fn(it) = item { &it.attrs[..] } else { &[] };
        self.under(attributes, |reader| visit::visit_impl_item(reader, item));
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        self.current().is_folder |= item.content.is_none();
        self.module.push(item.ident.to_string());
        self.current();
        match &item.content {
            Some((_, items)) => items.iter().for_each(|item| self.visit_item(item)),
            None => {
                let stem = self.module.join("/");
                self.enter_file(&[format!("{stem}.rs"), format!("{stem}/mod.rs")]);
            }
        }
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.read_use(Path::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        let names = path.segments.iter().map(|segment| segment.ident.to_string());
        self.mention(MentionKind::Inline, names.collect(), path.span());
        visit::visit_path(self, path);
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        self.mention(MentionKind::MethodCall, vec![call.method.to_string()], call.method.span());
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &'ast syn::MetaList) {
        self.visit_path(&list.path);
        self.read_tokens(list.tokens.clone());
    }

    /// `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &'ast syn::Visibility) {}
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let condition = list.tokens.to_string().replace(' ', "");
    list.path.is_ident("cfg") && (condition == "test" || condition.starts_with("all(test,"))
}
