//! Ctrl-C, SIGTERM and SIGHUP.

use std::io;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use super::{CliError, output};

/// What a shell reports for a process that Ctrl-C has killed.
const KILLED: i32 = 130;
/// `timeout` and other wrappers signal the process and then its group, which is one request.
const ECHO_TIME: Duration = Duration::from_millis(500);

fn cannot_start(error: io::Error) -> CliError {
    CliError::Fault(format!("cannot start: {error}"))
}

pub(super) fn runtime() -> Result<Runtime, CliError> {
    Runtime::new().map_err(cannot_start)
}

/// Starts to listen. The future ends at the first signal; a second one ends the process.
pub(super) fn stop_request() -> Result<impl Future<Output = ()>, CliError> {
    let mut next_signal = Signals::listen().map_err(cannot_start)?;
    let (ask, asked) = oneshot::channel();
    tokio::spawn(async move {
        next_signal.wait().await;
        output::note(&"stopping; a second Ctrl-C stops at once");
        ask.send(()).ok();
        let echoes = async {
            loop {
                next_signal.wait().await;
            }
        };
        tokio::time::timeout(ECHO_TIME, echoes).await.ok();
        next_signal.wait().await;
        std::process::exit(KILLED);
    });
    Ok(async move {
        asked.await.ok();
    })
}

#[cfg(unix)]
struct Signals(Vec<tokio::signal::unix::Signal>);

#[cfg(unix)]
impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // With a handler, a limit on the size of files is an error in place of a silent death.
        signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw())).map(drop)?;
        let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
        let status = crate::engine::process::Status::now();
        kinds.extend(
            Some(SignalKind::hangup()).filter(|it| !status.ignores_signal(it.as_raw_value())),
        );
        kinds.into_iter().map(signal).collect::<Result<_, _>>().map(Self)
    }

    async fn wait(&mut self) {
        futures_util::future::select_all(self.0.iter_mut().map(|it| Box::pin(it.recv()))).await;
    }
}

#[cfg(not(unix))]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(not(unix))]
impl Signals {
    fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn wait(&mut self) {
        self.0.recv().await;
    }
}
