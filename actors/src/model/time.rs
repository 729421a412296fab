//! Game time, day time and weather.

use serde::{Deserialize, Serialize};

use super::hash::{self, Random};

pub(crate) const TICKS_PER_DAY: u32 = 24_000;
/// The weather may change once in this many ticks.
const SPELL_TICKS: u64 = 6000;

/// The weather, which is the same everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Weather {
    /// Dry.
    #[default]
    Clear,
    /// Rain or snow.
    Rain,
    /// Rain with lightning.
    Thunder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorldTime {
    /// The tick that is running, or on the lockstep clock between steps, the next one.
    pub(crate) game_time: u64,
    pub(crate) day_time: u32,
    pub(crate) weather: Weather,
}

impl WorldTime {
    pub(crate) fn advance(&mut self, seed: i64) {
        self.game_time += 1;
        self.day_time = (self.day_time + 1) % TICKS_PER_DAY;
        if self.game_time.is_multiple_of(SPELL_TICKS) {
            self.weather = match Random::new(hash::combine(seed as u64, self.game_time)).below(20) {
                0 => Weather::Thunder,
                1..4 => Weather::Rain,
                _ => Weather::Clear,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_wrap_and_the_weather_is_mostly_clear() {
        let (mut time, mut wet) = (WorldTime::default(), 0);
        for _ in 0..100 * TICKS_PER_DAY + 7 {
            time.advance(1);
            wet += u32::from(time.weather != Weather::Clear);
        }
        assert_eq!(time.day_time, 7);
        assert!((10..30).contains(&(wet / TICKS_PER_DAY)), "{wet} wet ticks");
    }
}
