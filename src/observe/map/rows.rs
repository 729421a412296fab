//! Works out the rows of a map on several threads, and hands them over in order.

use std::sync::mpsc;
use std::thread;

use super::MapError;

/// Each thread makes its rows with a `worker` of its own, and holds two of them at most.
pub(super) fn in_order<T: Send, E: Send, W: FnMut(usize) -> Result<T, MapError<E>>>(
    rows: usize,
    threads: usize,
    worker: impl Fn() -> W + Sync,
    mut take: impl FnMut(usize, T) -> Result<(), MapError<E>>,
) -> Result<(), MapError<E>> {
    thread::scope(|scope| {
        let mut workers = Vec::new();
        let mut receivers = Vec::new();
        let worker = &worker;
        for first in 0..threads {
            let (sender, receiver) = mpsc::sync_channel(1);
            let work = move || {
                let mut made = (first..rows).step_by(threads).map(worker());
                _ = made.try_for_each(|row| sender.send(row));
            };
            workers.push(thread::Builder::new().name("map".into()).spawn_scoped(scope, work)?);
            receivers.push(receiver);
        }
        let taken = (0..rows).zip(receivers.iter().cycle()).try_for_each(|(row, receiver)| {
            take(row, receiver.recv().map_err(|_| MapError::Panicked)??)
        });
        // This stops the workers after an error. Joining by hand keeps a panic from spreading.
        drop(receivers);
        workers.into_iter().for_each(|worker| drop(worker.join()));
        taken
    })
}
