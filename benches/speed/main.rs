//! Every measured figure, each beside its target. `cargo bench -- NAME` runs one group.

mod capacity;
mod cities;
mod dashboard;
mod earth;
mod horizon;
mod pregen;
mod regions;
mod remote;
mod sandbox;
mod timing;
mod worldgen;

const GROUPS: &[(&str, fn())] = &[
    ("worldgen", worldgen::run),
    ("regions", regions::run),
    ("pregen", pregen::run),
    ("horizon", horizon::run),
    ("dashboard", dashboard::run),
    ("forecast", capacity::forecast),
    ("day", capacity::day),
    ("cities", cities::run),
    ("earth", earth::run),
    ("remote", remote::run),
];

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in
        GROUPS.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|it| it == name))
    {
        println!("\n== {name}");
        run();
    }
}
