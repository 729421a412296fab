//! Reads what a client says, and decides whether it may stay.

use std::io::ErrorKind;

use chunkloom_actors::ViewRequest;
use chunkloom_actors::model::view::PieceKey;
use futures_util::StreamExt;
use tokio::net::tcp::OwnedReadHalf;

use crate::net::lod::message::{self, AnyHello, FrameReader, Hello, MAX_HELD, PROTOCOL, ToServer};
use crate::{Dimension, Error};

pub(super) type Inbox = FrameReader<OwnedReadHalf>;

/// Why a connection ends.
pub(super) enum Disconnect {
    /// The client has gone, so there is nobody to tell.
    Gone,
    Closed {
        code: &'static str,
        reason: String,
    },
}

impl Disconnect {
    pub(super) fn closed(code: &'static str, reason: impl AsRef<str>) -> Self {
        Self::Closed { code, reason: message::sanitised(reason.as_ref()) }
    }

    pub(super) fn malformed(cause: impl AsRef<str>) -> Self {
        Self::closed("malformed", format!("a malformed message: {}", cause.as_ref()))
    }

    pub(super) fn refused(reason: String) -> Self {
        Self::closed("refused", reason)
    }
}

impl From<Error> for Disconnect {
    fn from(error: Error) -> Self {
        match error {
            Error::TooManyClients(_) => Self::closed("full", error.to_string()),
            Error::UnknownDimension(name) => {
                Self::refused(format!("there is no dimension `{name}`"))
            }
            Error::OutOfBounds | Error::Settings(_) => Self::refused(error.to_string()),
            // A fault's text may name the server's files.
            _ => Self::closed("shutdown", Error::ShutDown.to_string()),
        }
    }
}

async fn next_body(inbox: &mut Inbox) -> Result<impl AsRef<[u8]> + use<>, Disconnect> {
    match inbox.next().await {
        Some(Ok(body)) => Ok(body),
        Some(Err(error)) if error.kind() == ErrorKind::InvalidData => {
            Err(Disconnect::closed("too_large", "a frame from a client is past the limit of 1 MiB"))
        }
        Some(Err(_)) => Err(Disconnect::malformed("the connection ended inside a frame")),
        None => Err(Disconnect::Gone),
    }
}

/// It loses nothing when it is cancelled.
pub(super) async fn next_message(inbox: &mut Inbox) -> Result<ToServer, Disconnect> {
    message::parse_exactly(next_body(inbox).await?.as_ref()).map_err(Disconnect::malformed)
}

/// What a client asks for, if it speaks this version and knows the token.
pub(super) async fn read(
    inbox: &mut Inbox,
    token: Option<&str>,
) -> Result<ViewRequest, Disconnect> {
    let hello = hello(next_body(inbox).await?.as_ref())?;
    if token.is_some_and(|token| !is_same(token, hello.token.as_deref().unwrap_or_default())) {
        return Err(Disconnect::closed("token", "the token is wrong or missing"));
    }
    let Hello { dimension, x, z, radius, detail, held, .. } = hello;
    let center = message::chunk_pos(x, z).map_err(Disconnect::refused)?;
    let held = read_held(inbox, &dimension, held).await?;
    Ok(ViewRequest { dimension, center, radius, detail, held, is_local: false })
}

fn hello(body: &[u8]) -> Result<Hello, Disconnect> {
    // Another version's hello may have other fields, so its number is read first.
    let AnyHello::Hello { protocol } = message::parse(body).map_err(Disconnect::malformed)?;
    if protocol != u64::from(PROTOCOL) {
        let reason =
            format!("this server speaks version {PROTOCOL} of the protocol, not {protocol}");
        return Err(Disconnect::closed("version", reason));
    }
    match message::parse_exactly(body).map_err(Disconnect::malformed)? {
        ToServer::Hello(hello) => Ok(hello),
        _ => Err(Disconnect::malformed("the first message must be `hello`")),
    }
}

/// Its time depends on the length of `guess` alone, and not on where the two differ.
fn is_same(secret: &str, guess: &str) -> bool {
    let pairs = guess.bytes().zip(secret.bytes().cycle());
    let start = secret.len() ^ guess.len();
    pairs.fold(start, |sum, (a, b)| std::hint::black_box(sum | usize::from(a ^ b))) == 0
}

async fn read_held(
    inbox: &mut Inbox,
    own: &Dimension,
    count: usize,
) -> Result<Vec<(PieceKey, u64)>, Disconnect> {
    if count > MAX_HELD {
        return Err(Disconnect::refused(format!(
            "`held` is {count}, past the limit of {MAX_HELD}"
        )));
    }
    let mut held = Vec::new();
    while held.len() < count {
        let ToServer::Held { dimension, tiles, chunks } = next_message(inbox).await? else {
            return Err(Disconnect::malformed("fewer pieces are listed than `hello` announced"));
        };
        if dimension != *own {
            return Err(Disconnect::malformed("`held` names another dimension than `hello`"));
        }
        if held.len() + tiles.len() + chunks.len() > count {
            return Err(Disconnect::malformed("more pieces are listed than `hello` announced"));
        }
        for (level, x, z, version) in tiles {
            held.push((message::tile_key(level, x, z).map_err(Disconnect::malformed)?, version));
        }
        for (x, z, version) in chunks {
            let pos = message::chunk_pos(x, z).map_err(Disconnect::malformed)?;
            held.push((PieceKey::Chunk(pos), version));
        }
    }
    Ok(held)
}
