//! Stable stand-ins for players' names. Without the key, nobody can test a guess.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};

use super::CliError;

const LEAST_KEY_BYTES: usize = 16;

pub(super) struct Pseudonyms(hmac::Key);

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Pseudonyms {
    /// The file is made if it is not there.
    pub(super) fn of_key_file(path: &Path) -> Result<Self, CliError> {
        let read = || match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let mut bytes = [0; 32];
                SystemRandom::new()
                    .fill(&mut bytes)
                    .map_err(|_| io::Error::other("no randomness"))?;
                let mut file =
                    File::options().write(true).create_new(true).mode(0o600).open(path)?;
                writeln!(file, "{}", hex(&bytes))?;
                file.sync_all().map(|()| hex(&bytes))
            }
            Ok(key) if key.trim().len() < LEAST_KEY_BYTES => {
                Err(io::Error::other("it is too short"))
            }
            key => key,
        };
        let key = read().map_err(|error| {
            let cause =
                format!("cannot use {} as the key of the pseudonyms: {error}", path.display());
            CliError::input(cause, "give --pseudonyms=FILE a file that it has made, or a new one")
        })?;
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, key.trim().as_bytes())))
    }

    fn hash(&self, text: &str) -> String {
        hex(&hmac::sign(&self.0, text.as_bytes()).as_ref()[..6])
    }

    pub(super) fn of(&self, name: &str) -> String {
        format!("p-{}", self.hash(name))
    }

    /// Tells this key from another.
    pub(super) fn fingerprint(&self) -> String {
        self.hash("")
    }
}
