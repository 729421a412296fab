//! Every measured figure, each beside its target. `cargo bench -- NAME` runs one group, and
//! `soak` runs only if it is named.

mod capacity;
mod cities;
mod city_limits;
mod dashboard;
mod earth;
mod gateway;
mod growth;
mod horizon;
mod load;
mod overload;
mod pregen;
mod regioniser;
mod regions;
mod release;
mod remote;
mod sandbox;
mod serving;
mod soak;
mod timing;
mod viewers;
mod worldgen;

const GROUPS: &[(&str, fn())] = &[
    ("worldgen", worldgen::run),
    ("release", release::run),
    ("server", load::server),
    ("load", load::run),
    ("gateway", gateway::run),
    ("growth", growth::run),
    ("overload", overload::run),
    ("regioniser", regioniser::run),
    ("regions", regions::run),
    ("pregen", pregen::run),
    ("horizon", horizon::run),
    ("viewers", viewers::run),
    ("voxy", viewers::voxy),
    ("dashboard", dashboard::run),
    ("forecast", capacity::forecast),
    ("day", capacity::day),
    ("cities", cities::run),
    ("city-limits", city_limits::run),
    ("earth", earth::run),
    ("remote", remote::run),
    ("soak", soak::run),
];

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in GROUPS.iter().filter(|(name, _)| {
        (asked.is_empty() && *name != "soak") || asked.iter().any(|it| it == name)
    }) {
        println!("\n== {name}");
        run();
    }
}
