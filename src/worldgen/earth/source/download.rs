//! Fetches tiles from a URL template, on the generation thread that needs them.

use std::path::Path;
use std::time::{Duration, Instant};

use chunkloom_actors::model::hash;
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use ureq::http::Uri;

use super::disk_cache::DiskCache;
use super::{Read, unreadable};
use crate::format::http;
use crate::worldgen::earth::settings::{EarthError, EarthSettings, TileEncoding};

const MAX_TILE_BYTES: u64 = 4 << 20;
/// It doubles with each try.
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
/// No try runs past this, so that the engine does not take the generator for hung.
const MAX_WAIT: Duration = Duration::from_secs(45);
/// Hundreds of chunks may need one tile, and they must not each go through all the tries.
const FAILURE_MEMORY: Duration = Duration::from_secs(3);
/// No try begins after this on a server that has never answered. It is then left alone for a while.
const DEAD_AFTER: Duration = Duration::from_secs(3);
const DEAD_SERVER_MEMORY: Duration = Duration::from_secs(30);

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
    server: Mutex<Server>,
    has_changed: Condvar,
}

/// What all downloads know of the server.
#[derive(Default)]
struct Server {
    free_slots: u32,
    has_answered: bool,
    has_lacked_tile: bool,
    /// From its `Retry-After`.
    not_before: Option<Instant>,
    /// Each with its end. That of no tile is that of all.
    failures: FxHashMap<Option<Tile>, (Instant, EarthError)>,
}

/// Why some bytes are no tile.
pub(super) enum BadTile {
    Damaged(String),
    /// Read with this encoding, its heights are impossible.
    OtherEncoding(TileEncoding),
}

impl BadTile {
    pub(super) fn at(self, place: &Path) -> EarthError {
        let (read_as, other) = match self {
            Self::Damaged(why) => return unreadable(place, why),
            Self::OtherEncoding(TileEncoding::Terrarium) => ("Terrarium", "terrain-rgb"),
            Self::OtherEncoding(TileEncoding::TerrainRgb) => ("Terrain-RGB", "terrarium"),
        };
        let cause =
            format!("read as {read_as}, {} has heights that the Earth has not", place.display());
        EarthError::new(cause, format!("set `encoding = \"{other}\"`"))
    }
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

        let folder = settings.download_folder.clone().unwrap_or_else(DiskCache::usual_folder);
        let folder = folder.join(format!("{:016x}", hash::of_bytes(template.as_bytes())));
        Ok(Self {
            template: template.to_owned(),
            public,
            agent: http::agent(host),
            timeout: settings.download_timeout,
            retries: settings.download_retries,
            disk_cache: DiskCache::new(folder, u64::from(settings.download_cache_mb) * 1_000_000),
            server: Mutex::new(Server { free_slots: settings.max_downloads, ..Server::default() }),
            has_changed: Condvar::new(),
        })
    }

    pub(super) fn fingerprint(&self) -> u64 {
        hash::of_bytes(self.public.as_bytes())
    }

    /// `None` if the server has no such tile. Only what `decode` accepts is kept, or taken from the disk.
    pub(super) fn get<T>(
        &self,
        tile: Tile,
        decode: impl Fn(&[u8]) -> Result<T, BadTile>,
    ) -> Read<Option<T>> {
        let name = filled("{z}-{x}-{y}.png", tile);
        if let Some(kept) = self.disk_cache.get(&name).and_then(|bytes| decode(&bytes).ok()) {
            return Ok(Some(kept));
        }
        let (url, began) = (filled(&self.public, tile), Instant::now());
        let deadline = began + MAX_WAIT;
        let mut tries = 0;
        let (why, is_silent) = loop {
            let (why, may_pass, is_silent) = match self.fetch(tile, deadline)? {
                Ok((200, bytes)) => match decode(&bytes) {
                    Ok(decoded) => {
                        self.disk_cache.put(&name, &bytes);
                        return Ok(Some(decoded));
                    }
                    Err(BadTile::Damaged(why)) => (why, true, false),
                    Err(bad) => {
                        return Err(self.remember(None, FAILURE_MEMORY, bad.at(url.as_ref())));
                    }
                },
                Ok((status @ (204 | 404 | 410), _)) => {
                    if !std::mem::replace(&mut self.server.lock().has_lacked_tile, true) {
                        tracing::warn!(
                            "there is no tile {url} (HTTP status {status}); where one is missing a coarser zoom is used, or else it is open ocean"
                        );
                    }
                    return Ok(None);
                }
                Ok((status, _)) => {
                    (format!("HTTP status {status}"), matches!(status, 408 | 429 | 500..), false)
                }
                Err(ureq::Error::BadUri(_)) => {
                    ("it leads to a bad address".to_owned(), false, false)
                }
                Err(error) => (error.to_string(), true, !self.server.lock().has_answered),
            };
            let wait = FIRST_BACK_OFF * (1 << tries);
            tries += 1;
            let end = if is_silent { began + DEAD_AFTER } else { deadline };
            if !may_pass || tries > self.retries || Instant::now() + wait >= end {
                break (why, is_silent);
            }
            tracing::info!(tile = name, why, ?wait, "a download failed, and will be tried again");
            std::thread::sleep(wait);
        };
        let error = EarthError::new(
            format!("cannot download {url}: {why}, at try {tries}"),
            "check `source` and the network",
        );
        Err(match is_silent {
            true => self.remember(None, DEAD_SERVER_MEMORY, error),
            false => self.remember(Some(tile), FAILURE_MEMORY, error),
        })
    }

    /// Makes downloads of `tile`, or of every tile, fail at once for a while.
    fn remember(&self, tile: Option<Tile>, time: Duration, error: EarthError) -> EarthError {
        self.server.lock().failures.insert(tile, (Instant::now() + time, error.clone()));
        error
    }

    /// Waits until the server may be asked for `tile`, and takes one of the slots.
    fn take_turn(&self, tile: Tile, deadline: Instant) -> Read<()> {
        let mut server = self.server.lock();
        loop {
            let now = Instant::now();
            server.failures.retain(|_, (until, _)| *until > now);
            if let Some((_, error)) =
                server.failures.get(&Some(tile)).or(server.failures.get(&None))
            {
                return Err(error.clone());
            }
            match server.not_before.filter(|moment| *moment > now) {
                Some(moment) if moment >= deadline => {
                    let (url, seconds) = (filled(&self.public, tile), (moment - now).as_secs());
                    let cause = format!(
                        "cannot download {url}: the server asks, with Retry-After, to be left for {seconds} s"
                    );
                    return Err(EarthError::new(
                        cause,
                        "try again then, with a lower `max_downloads`",
                    ));
                }
                Some(moment) => drop(self.has_changed.wait_until(&mut server, moment)),
                None if server.free_slots == 0 => self.has_changed.wait(&mut server),
                None => {
                    server.free_slots -= 1;
                    return Ok(());
                }
            }
        }
    }

    /// One try, which gives a status and a body.
    fn fetch(&self, tile: Tile, deadline: Instant) -> Read<Result<(u16, Vec<u8>), ureq::Error>> {
        self.take_turn(tile, deadline)?;
        let timeout = self.timeout.min(deadline.saturating_duration_since(Instant::now()));
        let request =
            self.agent.get(filled(&self.template, tile)).config().timeout_global(Some(timeout));
        let answer = request.build().call().and_then(|mut response| {
            let status = response.status().as_u16();
            let wait = response.headers().get("retry-after").filter(|_| status >= 400);
            let wait = wait.and_then(|value| retry_after(value.to_str().ok()?));
            let mut server = self.server.lock();
            server.has_answered = true;
            server.not_before = server.not_before.max(wait.map(|wait| Instant::now() + wait));
            drop(server);
            Ok((status, response.body_mut().with_config().limit(MAX_TILE_BYTES).read_to_vec()?))
        });
        self.server.lock().free_slots += 1;
        self.has_changed.notify_all();
        Ok(answer)
    }
}

/// The header has seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    const LONGEST: Duration = Duration::from_secs(86_400);
    let until_date = || {
        jiff::fmt::rfc2822::parse(value)
            .ok()?
            .timestamp()
            .duration_since(Timestamp::now())
            .try_into()
            .ok()
    };
    Some(value.trim().parse().ok().map(Duration::from_secs).or_else(until_date)?.min(LONGEST))
}
