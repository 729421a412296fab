//! The versions of the generator. A stored world keeps the one that began it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Version {
    /// That of release 0.1.0, whose recipes name no version. Its blocks must never change.
    #[default]
    One = 1,
    Two = 2,
}

impl Version {
    pub(crate) const LATEST: Self = Self::Two;
}
