//! The public API. The compiler is the test: the listing uses each item as a caller would.
//!
//! A function is called from one that has its released signature, and the future of an `async fn`
//! must stay `Send`. A trait is implemented twice: with only its required methods, and with all.
//! Every name goes through `chunkloom::`, so an item may move between private modules.

#![allow(dead_code, irrefutable_let_patterns, clippy::all)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chunkloom::*;
use serde::{Deserialize, Serialize};

/// A raw pointer, since a reference would be coerced from a type that only derefs to this one.
macro_rules! field {
    ($owner:ty, $name:tt: $type:ty) => {
        const _: fn(&$owner) -> *const $type = |this| &raw const this.$name;
    };
}

macro_rules! variant {
    ($owner:ty, $variant:ident { $($name:tt: $type:ty),* }) => {
        const _: fn($owner) = |this| {
            type Owner = $owner;
            $(if let Owner::$variant { $name: value, .. } = &this {
                let _: *const $type = value;
            })*
        };
    };
}

fn send<F: Future + Send>(future: F) -> F {
    future
}

include!("../data/released/api.rs");
