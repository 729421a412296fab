//! Times as a scenario spells them: `90s`, `1.5m`, `2h`, `40t`.

use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use super::error::Problem;
use crate::format::text::{grouped, quoted};

/// The latest time, about 6.8 years. Ticks fit in 32 bits, which keeps a log's rows small.
pub(crate) const MAX_TICKS: u64 = u32::MAX as u64;
pub(crate) const HOW_TO_WRITE: &str =
    r#"write a time with its unit, in quotes: "90s", "1.5m", "2h" or "40t" (ticks, 20 a second)"#;

/// The tick nearest to the time that `text` spells.
pub(crate) fn ticks(text: &str) -> Result<u64, Problem> {
    const SECOND: f64 = TICKS_PER_SECOND as f64;
    let malformed = || Problem::new(format!("{} is not a time", quoted(text)), HOW_TO_WRITE);
    let spelled = text.trim();
    let (number, unit) =
        spelled.split_at(spelled.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len());
    let number: f64 = number.trim().parse().map_err(|_| malformed())?;
    let ticks_per_unit = match unit.to_ascii_lowercase().as_str() {
        "t" if number.fract() == 0.0 => 1.0,
        "ms" => SECOND / 1000.0,
        "s" => SECOND,
        "m" => SECOND * 60.0,
        "h" => SECOND * 3600.0,
        "d" => SECOND * 86_400.0,
        "" if number == 0.0 => 1.0,
        _ => return Err(malformed()),
    };
    let ticks = (number * ticks_per_unit).round();
    if number >= 0.0 && ticks <= MAX_TICKS as f64 {
        return Ok(ticks as u64);
    }
    Err(Problem::new(
        format!("the time {} is out of range", quoted(text)),
        format!("the limit is 0 to {} ticks, about 6.8 years", grouped(MAX_TICKS)),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_becomes_ticks() {
        let cases = [("90s", 1800), ("1.5m", 1800), ("2h", 144_000), ("40t", 40), ("0.15s", 3)];
        for (text, expected) in cases {
            assert_eq!(ticks(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn what_is_not_a_time_is_refused() {
        for text in ["", "s", "10", "-1s", "1.5t", "1e99h", "nan s", "inf s", "1m30s", "5 秒"] {
            assert!(ticks(text).is_err(), "{text}");
        }
    }
}
