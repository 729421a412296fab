//! The data that cities are built from.

mod model;

pub(crate) use self::model::*;
