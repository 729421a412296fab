//! How Minecraft's blocks depend on their neighbours: what holds each up, and what it joins.
//!
//! A player's edits and the generated cities both follow these rules.

pub(crate) mod block;
pub(crate) mod catalogue;
pub(crate) mod connections;
pub(crate) mod direction;
pub(crate) mod draft;
pub(crate) mod faces;
pub(crate) mod halves;
pub(crate) mod plants;
pub(crate) mod support;
