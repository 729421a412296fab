//! The connection to a NATS server, and the secrets that it takes.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use percent_encoding::percent_decode_str;
use serde::Serialize;

use crate::format::text::{printable, without_secrets};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A broker that has stopped answering is given up after three of these.
const PING_PERIOD: Duration = Duration::from_secs(5);
const SEND_TIMEOUT: Duration = Duration::from_secs(1);
/// Room for what a message has around a fragment of a longer one.
const ENVELOPE_BYTES: usize = 128;

/// Where a NATS server is, and how to be let in.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct BrokerSettings {
    /// `nats://` or `tls://`, perhaps with `user:password@` or `token@`. Commas part several.
    pub url: String,
    /// A user's name and password.
    pub user: Option<(String, String)>,
    /// A token.
    pub token: Option<String>,
    /// A `.creds` file.
    pub credentials_file: Option<PathBuf>,
    /// A file with an NKey's seed.
    pub nkey_file: Option<PathBuf>,
    /// The certificates to trust, in place of the system's.
    pub root_certificates: Option<PathBuf>,
    /// This client's certificate and key.
    pub client_certificate: Option<(PathBuf, PathBuf)>,
}

/// A connection that an engine's workers are reached through. It reconnects by itself.
#[derive(Clone)]
pub struct Broker {
    pub(super) client: Client,
    pub(super) runtime: tokio::runtime::Handle,
}

/// Why a [`Broker`] cannot be used. It holds no secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}; {advice}")]
pub struct BrokerError {
    pub(crate) cause: String,
    pub(crate) advice: &'static str,
}

impl BrokerError {
    pub(super) fn new(cause: String, advice: &'static str) -> Self {
        Self { cause: printable(&cause), advice }
    }
}

impl BrokerSettings {
    /// With no secrets but those in `url`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// With what the `nats` tool would take from the environment: `NATS_USER`, `NATS_PASSWORD`,
    /// `NATS_TOKEN`, `NATS_CREDS`, `NATS_NKEY`, `NATS_CA`, `NATS_CERT` and `NATS_KEY`.
    pub fn from_env(url: impl Into<String>) -> Self {
        let path = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let text = |name| path(name).map(|it| it.to_string_lossy().into_owned());
        let user = text("NATS_USER").zip(text("NATS_PASSWORD"));
        Self {
            url: url.into(),
            token: text("NATS_TOKEN").or_else(|| text("NATS_USER").filter(|_| user.is_none())),
            user,
            credentials_file: path("NATS_CREDS"),
            nkey_file: path("NATS_NKEY"),
            root_certificates: path("NATS_CA"),
            client_certificate: path("NATS_CERT").zip(path("NATS_KEY")),
        }
    }

    /// The servers, with their secrets moved here, since the client logs its addresses.
    fn take_servers(&mut self) -> Result<Vec<ServerAddr>, BrokerError> {
        let malformed = || {
            let advice = "write it as nats://HOST:PORT, and percent-encode a password in it";
            BrokerError::new("the NATS URL is not valid".to_owned(), advice)
        };
        let plain = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut servers = Vec::new();
        for text in self.url.split(',') {
            let server: ServerAddr = text.trim().parse().map_err(|_| malformed())?;
            match (server.username().map(plain), server.password().map(plain)) {
                (Some(user), Some(password)) => self.user = Some((user, password)),
                (token, _) => self.token = token.or(self.token.take()),
            }
            let mut url = server.into_inner();
            url.set_password(None).and_then(|()| url.set_username("")).map_err(|()| malformed())?;
            // What looks like a path is the rest of a password with a slash in it.
            if url.as_str().contains('@') {
                return Err(malformed());
            }
            servers.push(ServerAddr::from_url(url).map_err(|_| malformed())?);
        }
        Ok(servers)
    }

    fn into_options(self) -> Result<ConnectOptions, BrokerError> {
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).map_err(|error| {
                BrokerError::new(
                    format!("cannot read {}: {error}", path.display()),
                    "check the path",
                )
            })
        };
        let mut options = ConnectOptions::new();
        if let Some((user, password)) = self.user {
            options = options.user_and_password(user, password);
        }
        options = self.token.into_iter().fold(options, ConnectOptions::token);
        if let Some(path) = &self.credentials_file {
            options = options.credentials(&read(path)?).map_err(|_| {
                let cause = format!("{} holds no NATS credentials", path.display());
                BrokerError::new(cause, "give a .creds file, with a JWT and a seed")
            })?;
        }
        if let Some(path) = &self.nkey_file {
            options = options.nkey(read(path)?.trim().to_owned());
        }
        if let Some(path) = self.root_certificates {
            read(&path)?;
            options = options.add_root_certificates(path).require_tls(true);
        }
        if let Some((certificate, key)) = self.client_certificate {
            read(&certificate).and(read(&key))?;
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        Ok(options)
    }
}

impl Broker {
    /// Connects, on the current tokio runtime, which must outlive the connection.
    ///
    /// # Errors
    /// If the server cannot be reached within 5 s, or does not let this client in.
    pub async fn connect(mut settings: BrokerSettings) -> Result<Self, BrokerError> {
        let servers = settings.take_servers()?;
        let names: Vec<_> =
            servers.iter().map(|it| format!("{}:{}", it.host(), it.port())).collect();
        let options = settings.into_options()?.name("chunkloom").event_callback(report);
        let options = options.connection_timeout(CONNECT_TIMEOUT).ping_interval(PING_PERIOD);
        let client = options.connect(servers).await.map_err(|error| {
            let advice = match error.kind() {
                ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                    "check the credentials in the URL, or in NATS_USER, NATS_TOKEN or NATS_CREDS"
                }
                _ if error.to_string().to_lowercase().contains("cert") => {
                    "check NATS_CA, NATS_CERT and NATS_KEY"
                }
                _ => "check the URL, and that nats-server is running there",
            };
            BrokerError::new(
                format!("cannot connect to NATS at {}: {error}", names.join(", ")),
                advice,
            )
        })?;
        Ok(Self { client, runtime: tokio::runtime::Handle::current() })
    }

    /// How much of a long message fits in one of the broker's.
    pub(super) fn fragment_bytes(&self) -> usize {
        self.client.max_payload().saturating_sub(ENVELOPE_BYTES).max(1)
    }

    /// Any message may be lost, so one that cannot be sent now is dropped rather than waited for.
    pub(super) async fn send(&self, subject: String, reply: Option<String>, body: &impl Serialize) {
        let is_connected = self.client.connection_state() == State::Connected;
        let Some(payload) = rmp_serde::to_vec_named(body).ok().filter(|_| is_connected) else {
            return;
        };
        let sending = async {
            match reply {
                Some(reply) => self.client.publish_with_reply(subject, reply, payload.into()).await,
                None => self.client.publish(subject, payload.into()).await,
            }
        };
        if let Ok(Err(error)) = tokio::time::timeout(SEND_TIMEOUT, sending).await {
            tracing::debug!(%error, "a message was not sent");
        }
    }
}

async fn report(event: Event) {
    match event {
        Event::Disconnected => tracing::warn!("the NATS broker has gone; trying to reconnect"),
        Event::ServerError(error) => {
            tracing::warn!("the NATS broker says: {}", printable(&error.to_string()));
        }
        _ => {}
    }
}

impl fmt::Debug for BrokerSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BrokerSettings")
            .field("url", &without_secrets(&self.url))
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Broker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broker").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_leave_the_url() {
        let mut settings = BrokerSettings::new("tls://ann:p%40ss@one:1, t0ken@two");
        assert!(!format!("{settings:?}").contains("p%40ss"));
        let servers = settings.take_servers().unwrap();
        let urls: Vec<_> = servers.iter().map(ServerAddr::as_url_str).collect();
        assert_eq!(urls, ["tls://one:1", "nats://two"]);
        assert_eq!(settings.user, Some(("ann".into(), "p@ss".into())));
        assert_eq!(settings.token.as_deref(), Some("t0ken"));
        for url in ["nats://ann:12/secret@host", "http://secret@host", "nats://ann:secret", ""] {
            let error = BrokerSettings::new(url).take_servers().unwrap_err();
            assert!(!error.to_string().contains("secret"), "{error}");
        }
    }
}
