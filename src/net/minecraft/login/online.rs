//! Online mode: the connection is encrypted, and the session service says whose it is.

use std::sync::Arc;
use std::time::Duration;

use ring::digest;
use rsa::pkcs8::EncodePublicKey;
use rsa::rand_core::{OsRng, RngCore};
use rsa::{BigUint, Pkcs1v15Encrypt, RsaPrivateKey};
use serde::Deserialize;
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::Error;
use crate::format::http;
use crate::net::minecraft::ending::Ending;
use crate::net::minecraft::profile::{Profile, Property};
use crate::net::minecraft::protocol::Incoming;
use crate::net::minecraft::protocol::ids::login;
use crate::net::minecraft::socket::Socket;

/// The game's client takes no other.
const KEY_BITS: usize = 1024;
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: u64 = 32 << 10;
/// Each holds a thread while it waits.
const MAX_QUESTIONS: usize = 32;

#[derive(Deserialize)]
struct Answer {
    id: Uuid,
    name: String,
    #[serde(default)]
    properties: Vec<Property>,
}

pub(crate) struct SessionService {
    key: RsaPrivateKey,
    public_key: Vec<u8>,
    url: String,
    agent: ureq::Agent,
    questions: Arc<Semaphore>,
}

impl SessionService {
    pub(crate) fn new(server: &str) -> Result<Self, Error> {
        let no_key =
            |error: &dyn std::fmt::Display| Error::Fault(format!("cannot make a key: {error}"));
        let url = format!("{}/session/minecraft/hasJoined", server.trim_end_matches('/'));
        let host = http::host_of(&url);
        let host =
            host.ok_or_else(|| Error::Setup("`session_server` is not an HTTP address".into()))?;
        let key = RsaPrivateKey::new(&mut OsRng, KEY_BITS).map_err(|it| no_key(&it))?;
        let public_key =
            key.to_public_key().to_public_key_der().map_err(|it| no_key(&it))?.into_vec();
        let questions = Arc::new(Semaphore::new(MAX_QUESTIONS));
        Ok(Self { key, public_key, agent: http::agent(&host), url, questions })
    }

    pub(super) async fn identify(
        &self,
        socket: &mut Socket,
        claimed: Profile,
    ) -> Result<Profile, Ending> {
        let unverified =
            || Ending::Refused("Cannot verify your name: sign in to Minecraft again".into());
        let token = OsRng.next_u32().to_be_bytes();
        let out = &mut socket.link.out;
        out.packet(login::ENCRYPTION_REQUEST, |it| {
            it.string("").sized(&self.public_key).sized(&token).bool(true)
        });
        let Incoming::EncryptionResponse { secret, token: echo } = socket.next_packet().await?
        else {
            return Err(unverified());
        };
        // Both are opened before either is judged, so that the answer tells nothing of their padding.
        let [secret, echo] = [secret, echo]
            .map(|it| self.key.decrypt_blinded(&mut OsRng, Pkcs1v15Encrypt, &it).ok());
        let mut noise = [0; 16];
        OsRng.fill_bytes(&mut noise);
        let secret = secret.and_then(|it| it.try_into().ok());
        socket.link.encrypt(&secret.unwrap_or(noise));
        let secret = secret.filter(|_| echo.as_deref() == Some(&token)).ok_or_else(unverified)?;
        let hash = signed_hex(&[&secret[..], &self.public_key].concat());
        match self.ask(&claimed.name, &hash).await {
            Ok(Some(Answer { id, name, properties })) => {
                Ok(Profile { name: name.into(), uuid: id.as_u128(), properties, ..claimed })
            }
            Ok(None) => Err(unverified()),
            Err(error) => {
                tracing::warn!(%error, "the session service gives no answer");
                Err(Ending::Refused(
                    "Cannot verify your name: the session service is down; try again later".into(),
                ))
            }
        }
    }

    async fn ask(&self, name: &str, hash: &str) -> Result<Option<Answer>, crate::GenerateError> {
        let permit = self.questions.clone().acquire_owned().await?;
        let request = self.agent.get(&self.url).query("username", name).query("serverId", hash);
        let question = move || {
            let _permit = permit;
            let mut response = request.config().timeout_global(Some(PATIENCE)).build().call()?;
            match response.status().as_u16() {
                200 => {
                    let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES);
                    Ok(Some(serde_json::from_slice(&body.read_to_vec()?)?))
                }
                204 => Ok(None),
                status => Err(format!("it answers with the status {status}").into()),
            }
        };
        tokio::task::spawn_blocking(question).await?
    }
}

/// The SHA-1 of `bytes`, as Java prints a big integer.
fn signed_hex(bytes: &[u8]) -> String {
    let hash = digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, bytes);
    let number = BigUint::from_bytes_be(hash.as_ref());
    match hash.as_ref()[0] >= 128 {
        true => format!("-{:x}", (BigUint::from(1_u8) << 160) - number),
        false => format!("{number:x}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hash_is_signed_and_has_no_leading_zeros() {
        assert_eq!(super::signed_hex(b"jeb_"), "-7c9d5b0044c130109a5d7b5fb5c317c02b4e28c1");
        assert_eq!(super::signed_hex(b"simon"), "88e16a1019277b15d58faf0541e11910eb756f6");
    }
}
