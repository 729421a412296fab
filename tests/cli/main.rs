//! The binary, as a user runs it.

mod advise;
mod assets;
mod backup;
mod bad_input;
mod bases;
mod check;
mod cities;
mod compare;
mod crashes;
mod earth;
mod elevation;
mod folder;
mod forecast;
mod health;
mod light;
mod limits;
mod logs;
mod lost;
mod minecraft;
#[cfg(all(unix, feature = "nats"))]
mod nats;
#[cfg(all(unix, feature = "nats"))]
mod nats_server;
mod observe;
mod process;
mod record;
mod regions_only;
mod released;
mod run;
mod served;
mod setup;
mod spellings;
mod stopping;
mod stored_horizon;
mod sweep;
mod watch;
mod worlds;
