//! Ways to look at a world: maps, the dashboard and the HTML report.

mod colours;
#[cfg(feature = "dashboard")]
mod dashboard;
mod event_log;
mod frame;
mod html;
pub(crate) mod map;
mod recording;
pub(crate) mod rects;
mod sample;
pub(crate) mod units;
mod web;

#[cfg(feature = "dashboard")]
pub use self::dashboard::Dashboard;
#[cfg(feature = "dashboard")]
pub(crate) use self::dashboard::DashboardSocket;
pub(crate) use self::event_log::{EventDescriber, EventLog, EventLogThread};
pub(crate) use self::frame::{Frame, RunInfo};
pub(crate) use self::html::{Pictures, order_pictures, report_page};
pub(crate) use self::recording::{Moment, Recorder, Recording};
pub(crate) use self::sample::Sample;
