//! BlueMap, Dynmap and squaremap, through the files that their own pages ask for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{PollError, Sighting, Source, TIMEOUT};
use crate::Position;
use crate::format::http;

/// After this long it looks for the site's maps again, since worlds come and go.
const LAYOUT_LIFE: Duration = Duration::from_secs(300);
/// Dynmap's world for a player who is hidden.
const NOWHERE: &str = "-some-other-bogus-world-";
/// For a map that gives no heights.
const SURFACE_Y: f64 = 64.0;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
const ADVICE: &str = "give the address at which a browser shows the map, or rcon://HOST:PORT";

pub(super) struct WebMap {
    agent: ureq::Agent,
    /// It ends with a slash.
    site: String,
    layout: Option<(Layout, Instant)>,
    kind: &'static str,
}

/// The lists of players, each with its world if its players do not name one.
type Layout = Vec<(String, Option<String>)>;

impl WebMap {
    pub(super) fn new(address: &str) -> Result<Self, PollError> {
        let page = address.split(['#', '?']).next().unwrap_or_default();
        let host = http::host_of(page);
        let host = host.ok_or_else(|| PollError::refused("this is not a web address", ADVICE))?;
        let is_page = |name: &str| [".html", ".htm", ".php"].iter().any(|it| name.ends_with(it));
        let folder =
            page.rsplit_once('/').filter(|(_, name)| is_page(name)).map_or(page, |it| it.0);
        let site = format!("{}/", folder.trim_end_matches('/'));
        Ok(Self { agent: http::agent(&host), site, layout: None, kind: "a web map" })
    }

    /// `None` if there is no such file.
    fn get(&self, path: &str) -> Result<Option<String>, PollError> {
        let url = match path.strip_prefix('/') {
            _ if path.contains("://") => path.to_owned(),
            Some(path) => self.site.split_inclusive('/').take(3).chain([path]).collect(),
            None => format!("{}{path}", self.site),
        };
        let request = self.agent.get(&url).config().timeout_global(Some(TIMEOUT)).build();
        let mut answer = request.call().map_err(PollError::unreachable)?;
        match answer.status() {
            status if status.is_success() => {
                let body = answer.body_mut().read_to_vec().map_err(PollError::unreachable)?;
                Ok(Some(String::from_utf8_lossy(&body).trim_start_matches('\u{feff}').to_owned()))
            }
            status if status.as_u16() == 401 => Err(PollError::refused(
                "the site wants a login",
                "write it as https://NAME:PASSWORD@HOST",
            )),
            status if status.is_client_error() && status.as_u16() != 429 => Ok(None),
            status => Err(PollError::unreachable(format!("the site answers {status}"))),
        }
    }

    /// Null if there is none. Many sites give their front page for any path.
    fn json(&self, path: &str) -> Result<Value, PollError> {
        let value: Value =
            self.get(path)?.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        match value["error"] == "login-required" {
            true => Err(PollError::refused("this Dynmap wants a login", "use rcon://HOST:PORT")),
            false => Ok(value),
        }
    }

    fn find_layout(&mut self) -> Result<Layout, PollError> {
        type Finder = fn(&WebMap) -> Result<Layout, PollError>;
        let kinds: [(_, Finder); 3] =
            [("BlueMap", Self::bluemap), ("squaremap", Self::squaremap), ("Dynmap", Self::dynmap)];
        let mut failure =
            PollError::refused("there is no BlueMap, Dynmap or squaremap here", ADVICE);
        for (kind, find) in kinds {
            match find(self) {
                Ok(layout) if layout.is_empty() => {}
                Ok(layout) => {
                    self.kind = kind;
                    return Ok(layout);
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn bluemap(&self) -> Result<Layout, PollError> {
        let settings = self.json("settings.json")?;
        let root = ["liveDataRoot", "dataRoot"].iter().find_map(|key| settings[key].as_str());
        let root = root.unwrap_or("maps").trim_end_matches('/');
        let maps = settings["maps"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let list = |map: &str| {
            let path = format!("{root}/{}/live/players.json", utf8_percent_encode(map, ESCAPED));
            (path, Some(map.to_owned()))
        };
        Ok(maps.map(list).collect())
    }

    fn squaremap(&self) -> Result<Layout, PollError> {
        self.if_it_has_players("tiles/players.json")
    }

    /// The list of any one world has the players of all.
    fn dynmap(&self) -> Result<Layout, PollError> {
        let script = self.get("standalone/config.js")?.unwrap_or_default();
        let url = |key: &str, usual: &str| {
            let mut parts = script.split(['\'', '"']);
            let is_key = |part: &str| part.trim_end_matches([':', ' ']).ends_with(key);
            let own = parts.find(|part| is_key(part)).and_then(|_| parts.next());
            own.unwrap_or(usual).replace("{timestamp}", "0")
        };
        let configuration = self.json(&url("configuration", "up/configuration"))?;
        let world = configuration["worlds"][0]["name"].as_str();
        let world = world.or(configuration["defaultworld"].as_str()).unwrap_or("world");
        let world = utf8_percent_encode(world, ESCAPED).to_string();
        self.if_it_has_players(&url("update", "up/world/{world}/0").replace("{world}", &world))
    }

    fn if_it_has_players(&self, path: &str) -> Result<Layout, PollError> {
        Ok(self.json(path)?["players"]
            .is_array()
            .then(|| (path.to_owned(), None))
            .into_iter()
            .collect())
    }
}

impl Source for WebMap {
    fn poll(&mut self) -> Result<Vec<Sighting>, PollError> {
        let (layout, found_at) = match self.layout.take().filter(|it| it.1.elapsed() < LAYOUT_LIFE)
        {
            Some(known) => known,
            None => (self.find_layout()?, Instant::now()),
        };
        let (mut by_name, mut has_list) = (BTreeMap::new(), false);
        for (path, world) in &layout {
            // A map whose world is not loaded has no list.
            let Some(text) = self.get(path)? else { continue };
            let list: Value = serde_json::from_str(&text).map_err(|error| {
                PollError::unreachable(format!("the list of players is not JSON: {error}"))
            })?;
            let Some(players) = list["players"].as_array() else { continue };
            has_list = true;
            for seen in players.iter().filter_map(|player| sighting(player, world.as_deref())) {
                by_name.entry(seen.player.clone()).or_insert(seen);
            }
        }
        if !has_list {
            let advice = "turn on its live player markers, or use rcon://HOST:PORT";
            return Err(PollError::refused(format!("this {} lists no players", self.kind), advice));
        }
        self.layout = Some((layout, found_at));
        Ok(by_name.into_values().collect())
    }

    fn kind(&self) -> &'static str {
        self.kind
    }
}

/// `None` for a player who is hidden, or in the world of another map.
fn sighting(player: &Value, world: Option<&str>) -> Option<Sighting> {
    let world = world.or(player["world"].as_str());
    let world = world.filter(|it| *it != NOWHERE && player["foreign"] != true)?;
    // Dynmap's `name` is a nickname, with colours.
    let name = player["account"].as_str().or(player["name"].as_str())?;
    let at = player.get("position").unwrap_or(player);
    let y = at["y"].as_f64().unwrap_or(SURFACE_Y);
    let position = Position::new(at["x"].as_f64()?, y, at["z"].as_f64()?);
    Some(Sighting { player: name.to_owned(), world: world.to_owned(), position })
}
