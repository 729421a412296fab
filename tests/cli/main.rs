//! The binary, as a user runs it.

mod assets;
mod bad_input;
mod bases;
mod check;
mod cities;
mod crashes;
mod earth;
mod elevation;
mod folder;
mod forecast;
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
mod regions_only;
mod released;
mod run;
mod served;
mod setup;
mod spellings;
mod stored_horizon;
mod sweep;
mod watch;
mod worlds;
