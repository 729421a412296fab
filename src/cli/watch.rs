//! `chunkloom watch`.

use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;

use super::args::WatchArgs;
use super::network::TOKEN_ADVICE;
use super::{CliError, files, output, signals};
use crate::format::text::{counted, printable, size};
use crate::observe::map::received;
use crate::observe::units;
use crate::{Detail, LodClient, LodError, LodRequest, Registry};

#[derive(Serialize)]
struct Watched {
    dimension: String,
    /// What the server gave, which may be less than was asked for.
    radius: u32,
    tiles: u64,
    chunks: u64,
    bytes: u64,
    messages: u64,
    missing: u64,
    duplicates: u64,
    horizon_s: Option<f64>,
    interrupted: bool,
    #[serde(skip)]
    picture: Option<String>,
}

pub(super) fn watch(args: &WatchArgs) -> Result<ExitCode, CliError> {
    args.png.as_deref().map(|png| files::check("--png", png, &[])).transpose()?;
    let client = signals::runtime()?.block_on(receive(args))?;
    let (figures, view) = (client.figures(), client.view());
    let watched = Watched {
        dimension: args.dimension.to_string(),
        radius: view.map_or(0, |view| view.radius),
        tiles: client.tiles().count() as u64,
        chunks: client.chunks().count() as u64,
        bytes: figures.bytes,
        messages: figures.messages,
        missing: figures.missing,
        duplicates: figures.duplicates,
        horizon_s: figures.horizon.map(units::seconds),
        interrupted: !client.is_up_to_date(),
        picture: args.png.as_deref().map(|path| draw(&client, path)).transpose()?,
    };
    output::result(&watched, args.json)?;
    Ok(ExitCode::SUCCESS)
}

/// A client that is up to date, unless a signal came first.
async fn receive(args: &WatchArgs) -> Result<LodClient, CliError> {
    let addresses = args.address.resolve()?;
    let failed = |error| failure(error, args);
    let mut client = LodClient::connect(&addresses[..], request(args)).await.map_err(failed)?;
    let stop = signals::stop_request()?;
    let bar = output::counter("messages");
    let reading = async {
        while !client.is_up_to_date() {
            client.next().await?;
            bar.inc(1);
        }
        Ok(())
    };
    tokio::select! {
        read = reading => read.map_err(failed)?,
        () = stop => {}
    }
    Ok(client)
}

fn request(args: &WatchArgs) -> LodRequest {
    let mut request = LodRequest::new(&args.dimension, args.at.chunk());
    if let Some(radius) = args.radius {
        request = request.radius(radius);
    }
    if let Some(token) = args.token.get() {
        request = request.token(token);
    }
    match args.detail.as_deref() {
        None => request,
        Some("full") => request.detail(Detail::Full),
        Some(_) => request.detail(Detail::Tiles),
    }
}

fn failure(error: LodError, args: &WatchArgs) -> CliError {
    let cause = format!("cannot watch {}: {error}", args.address);
    match error {
        LodError::Closed { code, .. } if code == "token" => CliError::input(cause, TOKEN_ADVICE),
        LodError::Closed { code, .. } if code == "refused" => {
            CliError::input(cause, "check --dimension, --at and --radius")
        }
        LodError::Io(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => {
            CliError::input(
                cause,
                "start a server with `chunkloom run SCENARIO --listen ADDR --hold`",
            )
        }
        _ => CliError::Fault(cause),
    }
}

/// Writes the picture, and describes it.
fn draw(client: &LodClient, path: &Path) -> Result<String, CliError> {
    let mut png = Vec::new();
    let drawn = received::draw(client, &Registry::default(), &mut png);
    let drawn = drawn.map_err(|error| CliError::Fault(error.to_string()))?;
    files::save(path, &png)?;
    let file = printable(&path.to_string_lossy());
    let side = drawn.side;
    Ok(format!("{file}: {side}x{side} pixels at 1:{}", drawn.blocks_per_pixel))
}

impl fmt::Display for Watched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = match self.chunks {
            0 => counted(self.tiles, "tile"),
            chunks => counted(chunks, "chunk"),
        };
        let bytes = size(self.bytes);
        let messages = counted(self.messages, "message");
        writeln!(
            f,
            "{}, radius {}: {held}, from {bytes} in {messages}",
            self.dimension, self.radius
        )?;
        let missing = counted(self.missing, "chunk");
        let repeats = counted(self.duplicates, "duplicate");
        let covered = self.horizon_s.map(|seconds| format!(", covered in {seconds:.2} s"));
        writeln!(f, "{missing} missing, {repeats}{}", covered.unwrap_or_default())?;
        if self.interrupted {
            writeln!(f, "interrupted before it was up to date")?;
        }
        if let Some(picture) = &self.picture {
            writeln!(f, "{picture}")?;
        }
        Ok(())
    }
}
