//! The units and precision of the figures that reports and pages give.

use std::time::Duration;

/// To the millisecond.
pub(crate) fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// To the microsecond.
pub(crate) fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// To a tenth.
pub(crate) fn megabytes(bytes: u64) -> f64 {
    (bytes / 100_000) as f64 / 10.0
}

pub(crate) fn round_to(figure: f64, decimals: u32) -> f64 {
    let steps = f64::from(10_u32.pow(decimals));
    (figure * steps).round() / steps
}

/// For a page, whose JSON this keeps short.
pub(super) fn rounded(figure: f64) -> f64 {
    round_to(figure, 4)
}
