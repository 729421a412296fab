//! The rules, tried in a small world with a floor of stone.

mod breaking;
mod joining;
mod placing;
mod robustness;
mod scene;
mod using;
