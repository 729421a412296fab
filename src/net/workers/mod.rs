//! Generation on other machines, through NATS. `docs/scaling.md` describes it.

mod broker;
mod message;
mod owner;
mod specification;
mod worker;

pub use self::broker::{Broker, BrokerError, BrokerSettings};
pub use self::worker::{Job, Worker};
