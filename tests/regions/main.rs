//! The region rules: Folia's answers, random interleavings, and chunks that chase their region.

mod batches;
mod checker;
mod conformance;
mod interleavings;
#[path = "../simulation/seeds.rs"]
mod seeds;
