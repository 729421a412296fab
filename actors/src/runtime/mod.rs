//! What the actors stand on: counted mailboxes, thread pools, and bounded queues.

mod mailbox;
mod pool;
mod queue;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use mailbox::{Activity, Busy, Envelope, Mailbox};
pub(crate) use pool::{Job, Pool, Priority};
pub(crate) use queue::Queue;

/// Runs code that may panic, and returns the panic's text if it does.
#[inline]
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| panic_text(&*payload))
}

pub(crate) fn panic_text(payload: &(dyn std::any::Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic with no text").to_owned()
}
