//! How full a queue or a cache is.

/// How full a queue or a cache is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// What it is.
    pub name: &'static str,
    /// What it holds.
    pub used: u64,
    /// `None` if the bound follows from something else, such as the number of regions.
    pub limit: Option<u64>,
}

impl Occupancy {
    /// `used` of `limit`.
    pub fn new(name: &'static str, used: usize, limit: usize) -> Self {
        Self { name, used: used as u64, limit: Some(limit as u64) }
    }
}
