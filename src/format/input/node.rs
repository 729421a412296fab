//! A tree of values that remember where they came from.

use std::path::PathBuf;
use std::sync::Arc;

use super::error::Origin;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The key that holds this value, or its array's key.
    pub(crate) key: Arc<str>,
    pub(crate) key_origin: Origin,
    pub(crate) value: Value,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(String),
    /// A path from the command line, which need not be Unicode.
    Path(PathBuf),
    Integer(i128),
    Float(f64),
    Boolean(bool),
    DateTime(String),
    Array(Vec<Node>),
    Table(Vec<Node>),
}

impl Node {
    pub(crate) fn new(key: &str, value: Value, origin: &Origin) -> Self {
        Self { key: key.into(), key_origin: origin.clone(), value, origin: origin.clone() }
    }
}
