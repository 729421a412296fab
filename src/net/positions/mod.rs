//! Where the players of another server are, from what it runs already: a web map, or RCON.

mod rcon;
mod web_map;

use std::time::Duration;

use self::rcon::Rcon;
use self::web_map::WebMap;
use crate::Position;

/// For one request. A server that lags is slow to answer, and is the one to record.
const TIMEOUT: Duration = Duration::from_secs(10);

/// One player at one moment. Its texts are the server's, and unchecked.
pub(crate) struct Sighting {
    pub(crate) player: String,
    pub(crate) world: String,
    pub(crate) position: Position,
}

/// Why there are no positions.
pub(crate) struct PollError {
    pub(crate) cause: String,
    /// If the server did answer, what would mend it.
    pub(crate) advice: Option<&'static str>,
}

impl PollError {
    fn unreachable(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), advice: None }
    }

    fn refused(cause: impl ToString, advice: &'static str) -> Self {
        Self { cause: cause.to_string(), advice: Some(advice) }
    }
}

pub(crate) trait Source: Send {
    /// Everyone who is online. It blocks, and after a failure it starts afresh.
    fn poll(&mut self) -> Result<Vec<Sighting>, PollError>;

    /// What it has turned out to be.
    fn kind(&self) -> &'static str;
}

/// It does not connect yet.
pub(crate) fn source(address: &str) -> Result<Box<dyn Source>, PollError> {
    match address.trim().split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("rcon") => {
            Ok(Box::new(Rcon::new(rest)?))
        }
        Some(_) => Ok(Box::new(WebMap::new(address.trim())?)),
        None => Ok(Box::new(WebMap::new(&format!("http://{}", address.trim()))?)),
    }
}
