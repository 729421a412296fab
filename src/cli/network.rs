//! Addresses and tokens on the command line.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use clap::Args;

use super::{CliError, output};
use crate::net::lod::Listener;
use crate::observe::DashboardSocket;
use crate::{LodError, minecraft};

const TOKEN_VARIABLE: &str = "CHUNKLOOM_TOKEN";
pub(super) const TOKEN_ADVICE: &str = "set CHUNKLOOM_TOKEN, or give --token";

/// `HOST:PORT`, with its host not yet looked up.
#[derive(Clone)]
pub(super) struct Address {
    text: String,
    /// Where it was first bound. A sweep binds it for each run, and port 0 must not wander.
    bound: Arc<OnceLock<SocketAddr>>,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let port: u16 = port.parse().map_err(|_| "write HOST:PORT, or a port from 0 to 65535")?;
        let text = format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host });
        Ok(Self { text, bound: Arc::default() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Address {
    /// At least one address.
    pub(super) fn resolve(&self) -> Result<Vec<SocketAddr>, CliError> {
        if let Some(bound) = self.bound.get() {
            return Ok(vec![*bound]);
        }
        let found: Vec<_> = self.text.to_socket_addrs().into_iter().flatten().collect();
        if found.is_empty() {
            return Err(CliError::input(format!("cannot find {self}"), "check the host's name"));
        }
        Ok(found)
    }
}

#[derive(Args, Clone)]
pub(super) struct Token {
    /// The secret that clients must give; needed off loopback [default: $CHUNKLOOM_TOKEN]
    #[arg(long, allow_hyphen_values = true)]
    token: Option<String>,
}

impl Token {
    pub(super) fn get(&self) -> Option<String> {
        let variable = || Some(std::env::var_os(TOKEN_VARIABLE)?.to_string_lossy().into_owned());
        self.token.clone().or_else(variable)
    }
}

/// Binds `address`, and says where.
pub(super) fn listen(address: &Address, token: &Token) -> Result<Listener, CliError> {
    let listener = Listener::bind(address.resolve()?[0], token.get().as_deref());
    let listener = listener.map_err(|error| match error {
        LodError::TokenNeeded(_) => CliError::input(error.to_string(), TOKEN_ADVICE),
        _ => cannot_listen(address, &error),
    })?;
    if address.bound.set(listener.address).is_ok() {
        output::note(&format_args!("listening on {}", listener.address));
    }
    Ok(listener)
}

/// As [`listen`], for the dashboard.
pub(super) fn dashboard(address: &Address) -> Result<DashboardSocket, CliError> {
    let socket = DashboardSocket::bind(address.resolve()?[0]);
    let socket = socket.map_err(|error| cannot_listen(address, &error))?;
    if address.bound.set(socket.address).is_err() {
        return Ok(socket);
    }
    output::note(&format_args!("dashboard at http://{}/", socket.address));
    if !socket.is_loopback() {
        output::note(&"warning: whoever can reach it sees every player's name and position");
    }
    Ok(socket)
}

/// As [`listen`], for Minecraft clients. The gateway says where, once it lets them in.
pub(super) fn minecraft(address: &Address) -> Result<minecraft::Listener, CliError> {
    minecraft::Listener::bind(address.resolve()?[0]).map_err(|error| cannot_listen(address, &error))
}

fn cannot_listen(address: &Address, error: &dyn fmt::Display) -> CliError {
    let cause = format!("cannot listen on {address}: {error}");
    CliError::input(cause, "choose another address; port 0 is any free port")
}
