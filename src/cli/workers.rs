//! `chunkloom worker`, and `--nats`.

use std::process::ExitCode;

use super::CliError;
use super::args::{Nats, WorkerArgs};
use crate::Builder;
#[cfg(feature = "nats")]
use crate::{Broker, BrokerSettings, Worker};

#[cfg(feature = "nats")]
async fn connect(url: &str) -> Result<Broker, CliError> {
    let connected = Broker::connect(BrokerSettings::from_env(url)).await;
    connected.map_err(|error| CliError::input(error.cause, error.advice))
}

impl Nats {
    /// The connection lives as long as the runtime that this is called on.
    pub(super) async fn apply_to(&self, builder: Builder) -> Result<Builder, CliError> {
        match &self.url {
            #[cfg(feature = "nats")]
            Some(url) => Ok(builder.workers(connect(url).await?)),
            #[cfg(not(feature = "nats"))]
            Some(_) => Err(left_out()),
            None => Ok(builder),
        }
    }
}

#[cfg(feature = "nats")]
pub(super) fn worker(args: &WorkerArgs) -> Result<ExitCode, CliError> {
    let worker =
        args.name.iter().fold(Worker::default().threads(args.threads.count()), Worker::name);
    let worker = args.data.iter().fold(worker, Worker::data_folder);
    if let Some(folder) = args.data.as_ref().filter(|it| !it.is_dir()) {
        return Err(CliError::input(
            format!("{} is not a folder", folder.display()),
            "check --data",
        ));
    }
    let runtime = super::signals::runtime()?;
    let worked = runtime.block_on(async {
        let broker = connect(&args.nats).await?;
        let stop = super::signals::stop_request()?;
        worker.run(broker, stop).await.map_err(|error| CliError::Fault(error.to_string()))
    });
    // A batch that hangs is not waited for.
    runtime.shutdown_background();
    worked.map(|()| ExitCode::SUCCESS)
}

#[cfg(not(feature = "nats"))]
pub(super) fn worker(_: &WorkerArgs) -> Result<ExitCode, CliError> {
    Err(left_out())
}

#[cfg(not(feature = "nats"))]
fn left_out() -> CliError {
    CliError::input("this chunkloom was built without NATS", "build it with the feature `nats`")
}
