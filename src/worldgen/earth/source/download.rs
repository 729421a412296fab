//! Fetches tiles from a URL template, on the generation thread that needs them.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chunkloom_actors::model::hash;
use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use ureq::http::Uri;
use ureq::tls::TlsConfig;

use super::Read;
use super::disk_cache::DiskCache;
use crate::worldgen::earth::settings::{EarthError, EarthSettings};

const MAX_TILE_BYTES: u64 = 4 << 20;
/// It doubles with each try.
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
/// No try runs past this, so that the engine does not take the generator for hung.
const MAX_WAIT: Duration = Duration::from_secs(45);
/// Hundreds of chunks may need one tile, and they must not each go through all the tries.
const FAILURE_MEMORY: Duration = Duration::from_secs(3);

/// Its zoom, `x` and `y`.
type Tile = [u32; 3];

pub(crate) fn is_url(source: &str) -> bool {
    source
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|it| it.is_ascii_alphabetic()))
}

pub(super) struct Downloader {
    template: String,
    /// The template without what may be secret.
    public: String,
    agent: ureq::Agent,
    timeout: Duration,
    retries: u32,
    disk_cache: DiskCache,
    free_slots: Mutex<u32>,
    slot_freed: Condvar,
    failures: Mutex<FxHashMap<Tile, (Instant, EarthError)>>,
}

fn filled(template: &str, [zoom, x, y]: Tile) -> String {
    template
        .replace("{z}", &zoom.to_string())
        .replace("{x}", &x.to_string())
        .replace("{y}", &y.to_string())
}

impl Downloader {
    pub(super) fn new(template: &str, settings: &EarthSettings) -> Read<Self> {
        let uri = filled(template, [0; 3])
            .parse::<Uri>()
            .ok()
            .filter(|it| matches!(it.scheme_str(), Some("http" | "https")));
        let has_places = ["{z}", "{x}", "{y}"].iter().all(|place| template.contains(place));
        let Some(host) = uri.as_ref().and_then(Uri::host).filter(|_| has_places) else {
            let advice = "write it as https://HOST/PATH/{z}/{x}/{y}.png";
            return Err(EarthError::new(
                "`source` is not an HTTP URL with {z}, {x} and {y} in it",
                advice,
            ));
        };
        let (scheme, rest) = template
            .split(['?', '#'])
            .next()
            .and_then(|it| it.split_once("://"))
            .unwrap_or_default();
        let public = format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest));

        #[allow(
            deprecated,
            reason = "the data is public, and the other provider is a large C build"
        )]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ureq::Agent::config_builder()
            .user_agent(concat!("chunkloom/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build());
        if host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback())
        {
            config = config.proxy(None);
        }
        let folder = settings.download_folder.clone().unwrap_or_else(DiskCache::usual_folder);
        let folder = folder.join(format!("{:016x}", hash::of_bytes(template.as_bytes())));
        Ok(Self {
            template: template.to_owned(),
            public,
            agent: config.build().into(),
            timeout: settings.download_timeout,
            retries: settings.download_retries,
            disk_cache: DiskCache::new(folder, u64::from(settings.download_cache_mb) * 1_000_000),
            free_slots: Mutex::new(settings.max_downloads),
            slot_freed: Condvar::new(),
            failures: Mutex::default(),
        })
    }

    pub(super) fn fingerprint(&self) -> u64 {
        hash::of_bytes(self.public.as_bytes())
    }

    /// Only what `decode` accepts is kept, or taken from the disk.
    pub(super) fn get<T>(&self, tile: Tile, decode: fn(&[u8]) -> Result<T, String>) -> Read<T> {
        let name = filled("{z}-{x}-{y}.png", tile);
        if let Some(kept) = self.disk_cache.get(&name).and_then(|bytes| decode(&bytes).ok()) {
            return Ok(kept);
        }
        let mut failures = self.failures.lock();
        failures.retain(|_, (at, _)| at.elapsed() < FAILURE_MEMORY);
        if let Some((_, error)) = failures.get(&tile) {
            return Err(error.clone());
        }
        drop(failures);

        let deadline = Instant::now() + MAX_WAIT;
        let mut tries = 0;
        let why = loop {
            let (why, may_pass) = match self.fetch(tile, deadline) {
                Ok(bytes) => match decode(&bytes) {
                    Ok(decoded) => {
                        self.disk_cache.put(&name, &bytes);
                        return Ok(decoded);
                    }
                    Err(why) => (why, true),
                },
                Err(ureq::Error::StatusCode(status)) => {
                    (format!("HTTP status {status}"), matches!(status, 408 | 429 | 500..))
                }
                Err(ureq::Error::BadUri(_)) => ("it leads to a bad address".to_owned(), false),
                Err(error) => (error.to_string(), true),
            };
            let wait = FIRST_BACK_OFF * (1 << tries);
            tries += 1;
            if !may_pass || tries > self.retries || Instant::now() + wait >= deadline {
                break why;
            }
            tracing::info!(tile = name, why, ?wait, "a download failed, and will be tried again");
            std::thread::sleep(wait);
        };
        let cause =
            format!("cannot download {}: {why}, at try {tries}", filled(&self.public, tile));
        let error = EarthError::new(cause, "check `source`, `max_zoom` and the network");
        self.failures.lock().insert(tile, (Instant::now(), error.clone()));
        Err(error)
    }

    fn fetch(&self, tile: Tile, deadline: Instant) -> Result<Vec<u8>, ureq::Error> {
        let mut free = self.free_slots.lock();
        self.slot_freed.wait_while(&mut free, |free| *free == 0);
        *free -= 1;
        drop(free);
        let timeout = self.timeout.min(deadline.saturating_duration_since(Instant::now()));
        let request = self
            .agent
            .get(filled(&self.template, tile))
            .config()
            .timeout_global(Some(timeout))
            .build();
        let body = request
            .call()
            .and_then(|mut it| it.body_mut().with_config().limit(MAX_TILE_BYTES).read_to_vec());
        *self.free_slots.lock() += 1;
        self.slot_freed.notify_one();
        body
    }
}
