//! The traits that the kernel is given.

mod generator;

pub use generator::{ChunkDraft, GenerateError, Generator, Scratch, generate};
