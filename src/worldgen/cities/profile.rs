//! The numbers that cities follow, and the five sets of them.

use std::ops::RangeInclusive;
use std::time::Duration;

use chunkloom_actors::model::CacheLimits;

/// What cities stand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Default,
    Floating,
    Cavern,
    Space,
    Sphere,
}

const KINDS: [(&str, Kind); 5] = [
    ("default", Kind::Default),
    ("floating", Kind::Floating),
    ("cavern", Kind::Cavern),
    ("space", Kind::Space),
    ("sphere", Kind::Sphere),
];

/// Why a [`CityProfile`] was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// No profile or number has this name.
    #[error("cities have no profile or number called {0:?}")]
    Unknown(String),
    /// The number `key` must be what `rule` says.
    #[error("`{key}` must be {rule}")]
    #[non_exhaustive]
    Invalid {
        /// The number's name.
        key: &'static str,
        /// Its limits.
        rule: String,
    },
}

macro_rules! numbers {
    ($($key:ident: $kind:ty = $default:expr, $min:literal ..= $max:literal;)*) => {
        /// A landscape, and every number that its cities follow. `docs/cities.md` lists them.
        #[derive(Clone, Debug, PartialEq)]
        pub struct CityProfile {
            pub(super) kind: Kind,
            pub(crate) style: String,
            $(pub(super) $key: $kind,)*
        }

        impl Default for CityProfile {
            fn default() -> Self {
                Self { kind: Kind::Default, style: "default".to_owned(), $($key: $default,)* }
            }
        }

        impl CityProfile {
            pub(crate) const KEYS: &[&str] = &[$(stringify!($key),)*];

            /// Every number, by name.
            pub(crate) fn numbers(&self) -> Vec<(&'static str, f64)> {
                vec![$((stringify!($key), f64::from(self.$key)),)*]
            }

            /// The range of every number, by name.
            pub(crate) fn ranges() -> Vec<(&'static str, RangeInclusive<f64>)> {
                vec![$((stringify!($key), f64::from($min)..=f64::from($max)),)*]
            }

            /// The same with one number changed.
            ///
            /// # Errors
            /// If there is no such number, or the value is past its limits.
            pub fn with(mut self, key: &str, value: f64) -> Result<Self, ProfileError> {
                match key {
                    $(stringify!($key) => {
                        let is_whole = stringify!($kind) == "i32";
                        if !(f64::from($min)..=f64::from($max)).contains(&value) || f64::from(value as $kind) != value {
                            let kind = if is_whole { "a whole number " } else { "" };
                            let rule = format!("{kind}from {} to {}", $min, $max);
                            return Err(ProfileError::Invalid { key: stringify!($key), rule });
                        }
                        self.$key = value as $kind;
                    })*
                    _ => return Err(ProfileError::Unknown(key.to_owned())),
                }
                Ok(self)
            }
        }
    };
}

numbers! {
    city_chance: f64 = 0.01, 0..=1;
    city_min_radius: i32 = 50, 1..=256;
    city_max_radius: i32 = 127, 1..=256;
    city_threshold: f64 = 0.2, 0..=10;
    ground_level: i32 = 71, 16..=250;
    levels: i32 = 5, 1..=16;
    road_spacing: i32 = 5, 2..=64;
    bridge_length: i32 = 8, 0..=16;
    park_chance: f64 = 0.3, 0..=1;
    lamp_chance: f64 = 0.15, 0..=1;
    building_chance: f64 = 0.3, 0..=1;
    min_floors: i32 = 1, 1..=64;
    max_floors: i32 = 6, 1..=64;
    max_cellars: i32 = 2, 0..=8;
    doorway_chance: f64 = 0.4, 0..=1;
    multi_area: i32 = 10, 4..=32;
    multi_min: i32 = 1, 0..=64;
    multi_max: i32 = 5, 0..=64;
    hub_cell: i32 = 128, 8..=256;
    hub_sample: i32 = 16, 2..=256;
    hub_links: i32 = 2, 0..=4;
    highway_min_length: i32 = 64, 1..=1024;
    highway_max_length: i32 = 320, 1..=1024;
    railway_spacing: i32 = 20, 0..=1024;
    railway_level: i32 = -3, -8..=-1;
    scattered_area: i32 = 8, 4..=64;
    scattered_chance: f64 = 0.35, 0..=1;
    explosion_chance: f64 = 0.002, 0..=1;
    explosion_min_radius: i32 = 15, 1..=64;
    explosion_max_radius: i32 = 34, 1..=64;
    small_explosion_chance: f64 = 0.03, 0..=1;
    small_explosion_min_radius: i32 = 5, 1..=64;
    small_explosion_max_radius: i32 = 11, 1..=64;
    ruin_chance: f64 = 0.05, 0..=1;
    rubble_cover: f64 = 0.04, 0..=1;
    leaf_cover: f64 = 0.04, 0..=1;
    vine_chance: f64 = 0.03, 0..=1;
    broken_glass: f64 = 0.06, 0..=1;
    age: f64 = 0.5, 0..=1;
    loot_chance: f64 = 0.8, 0..=1;
    spawner_chance: f64 = 0.12, 0..=1;
    cavern_height: i32 = 96, 32..=120;
    sphere_spacing: i32 = 16, 6..=64;
    sphere_chance: f64 = 0.8, 0..=1;
    sphere_min_radius: i32 = 64, 24..=256;
    sphere_max_radius: i32 = 104, 24..=256;
    monorail_chance: f64 = 0.8, 0..=1;
    cache_entries: i32 = 1024, 1..=1_000_000;
    cache_seconds: i32 = 300, 1..=86_400;
}

/// The numbers that `age` moves, as it leaves them.
pub(super) struct Decay {
    pub(super) ruin_chance: f64,
    pub(super) rubble_cover: f64,
    pub(super) leaf_cover: f64,
    pub(super) vine_chance: f64,
    pub(super) broken_glass: f64,
    pub(super) lamp_chance: f64,
    pub(super) explosion_chance: f64,
    pub(super) small_explosion_chance: f64,
}

impl CityProfile {
    /// The numbers that version 1 lacks.
    pub(super) const LATER_KEYS: [&str; 4] =
        ["broken_glass", "age", "loot_chance", "spawner_chance"];

    pub(crate) const NAMES: [&str; 5] =
        [KINDS[0].0, KINDS[1].0, KINDS[2].0, KINDS[3].0, KINDS[4].0];

    /// `default`, `floating`, `cavern`, `space` or `sphere`.
    ///
    /// # Errors
    /// For any other name.
    pub fn named(name: &str) -> Result<Self, ProfileError> {
        let found = KINDS.iter().find(|(known, _)| *known == name);
        Ok(Self::of(found.ok_or_else(|| ProfileError::Unknown(name.to_owned()))?.1))
    }

    fn of(kind: Kind) -> Self {
        let usual = Self { kind, ..Self::default() };
        match kind {
            Kind::Default => usual,
            Kind::Floating => Self { city_chance: 0.03, railway_spacing: 0, levels: 3, ..usual },
            Kind::Cavern => Self {
                ground_level: 40,
                levels: 3,
                lamp_chance: 1.0,
                explosion_chance: 0.0,
                small_explosion_chance: 0.0,
                scattered_chance: 0.15,
                ..usual
            },
            Kind::Space => Self {
                city_chance: 0.0,
                hub_links: 0,
                railway_spacing: 0,
                scattered_chance: 0.0,
                explosion_chance: 0.0,
                lamp_chance: 0.8,
                ..usual
            },
            Kind::Sphere => Self {
                city_chance: 0.005,
                hub_links: 0,
                sphere_chance: 0.5,
                monorail_chance: 0.0,
                lamp_chance: 0.8,
                ..usual
            },
        }
    }

    /// The same with another style of the assets. The default is `default`.
    #[must_use]
    pub fn with_style(self, style: impl Into<String>) -> Self {
        Self { style: style.into(), ..self }
    }

    /// Checks the numbers against each other.
    pub(crate) fn validate(&self) -> Result<(), ProfileError> {
        let numbers = self.numbers();
        let refuse = |key, rule: String| Err(ProfileError::Invalid { key, rule });
        for (&(low_key, low), &(high_key, high)) in numbers.iter().zip(&numbers[1..]) {
            if high_key == low_key.replace("min", "max") && low > high {
                return refuse(low_key, format!("at most `{high_key}`, which is {high}"));
            }
        }
        // The rules on hubs keep each search short.
        match self.kind {
            Kind::Default if self.ground_level < 63 => {
                refuse("ground_level", "above the sea, at 63 or more".into())
            }
            Kind::Cavern if self.ground_level + 16 > self.cavern_height => {
                refuse("ground_level", "at least 16 under `cavern_height`".into())
            }
            _ if self.hub_sample > self.hub_cell || self.hub_sample * 16 < self.hub_cell => {
                refuse("hub_sample", "from a sixteenth of `hub_cell` to all of it".into())
            }
            _ if self.highway_max_length > 4 * self.hub_cell => refuse(
                "highway_max_length",
                format!("at most four times `hub_cell`: {}", 4 * self.hub_cell),
            ),
            _ => Ok(()),
        }
    }

    /// Its name, and whatever differs from that profile and reaches the blocks.
    pub(super) fn describe(&self) -> String {
        let usual = Self::of(self.kind);
        let mut text = KINDS[self.kind as usize].0.to_owned();
        for ((key, value), (_, usual)) in self.numbers().into_iter().zip(usual.numbers()) {
            if value != usual && !key.starts_with("cache_") {
                text += &format!(", {key} = {value}");
            }
        }
        if self.style != usual.style {
            text += &format!(", style = {}", self.style);
        }
        text
    }

    /// At the usual age of 0.5, each number is exactly as it was given.
    pub(super) fn decay(&self) -> Decay {
        let years = 2.0 * self.age;
        let heaped = |share: f64| (share * years * years).min(1.0);
        let aged = |share: f64| (share * years * years * years).min(1.0);
        let neglect = years.min(1.0);
        Decay {
            ruin_chance: aged(self.ruin_chance),
            rubble_cover: heaped(self.rubble_cover),
            leaf_cover: heaped(self.leaf_cover),
            vine_chance: aged(self.vine_chance),
            broken_glass: aged(self.broken_glass),
            lamp_chance: self.lamp_chance * neglect + (1.0 - neglect),
            explosion_chance: self.explosion_chance * neglect,
            small_explosion_chance: self.small_explosion_chance * neglect,
        }
    }

    /// For a cache of which one chunk may need `fewest` entries.
    pub(super) fn cache_limits(&self, fewest: usize) -> CacheLimits {
        let age = Duration::from_secs(self.cache_seconds as u64);
        CacheLimits { entries: fewest.max(self.cache_entries as usize), age }
    }

    pub(super) fn has_spheres(&self) -> bool {
        matches!(self.kind, Kind::Space | Kind::Sphere)
    }
}
