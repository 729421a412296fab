//! The time and the weather, as one client knows them.

use crate::Weather;
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;

const TICKS_PER_DAY: u64 = 24_000;
/// A client counts the time by itself, and drifts little in this many ticks.
const RESEND_TICKS: u64 = 20;

#[derive(Default)]
pub(super) struct Sky {
    /// The game time and the time of day that were last sent.
    time: Option<(u64, u64)>,
    weather: Weather,
}

pub(super) fn write_game_event(event: u8, value: f32, out: &mut Frames) {
    out.packet(play::GAME_EVENT, |it| it.byte(event).float(value));
}

impl Sky {
    pub(super) fn update(
        &mut self,
        game_time: u64,
        day_time: u32,
        weather: Weather,
        out: &mut Frames,
    ) {
        let day_time = u64::from(day_time);
        let is_known = self.time.is_some_and(|(sent_at, sent)| {
            let passed = game_time.wrapping_sub(sent_at);
            passed < RESEND_TICKS && (sent + passed) % TICKS_PER_DAY == day_time
        });
        if !is_known {
            self.time = Some((game_time, day_time));
            out.packet(play::TIME, |it| it.long(game_time as i64).long(day_time as i64));
        }
        if std::mem::replace(&mut self.weather, weather) != weather {
            const RAIN_STARTS: u8 = 1;
            const RAIN_STOPS: u8 = 2;
            const RAIN_LEVEL: u8 = 7;
            const THUNDER_LEVEL: u8 = 8;
            let is_wet = weather != Weather::Clear;
            write_game_event(if is_wet { RAIN_STARTS } else { RAIN_STOPS }, 0.0, out);
            write_game_event(RAIN_LEVEL, is_wet.into(), out);
            write_game_event(THUNDER_LEVEL, (weather == Weather::Thunder).into(), out);
        }
    }
}
