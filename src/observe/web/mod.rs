//! The pages, style and scripts of the dashboard and the HTML report.

/// Joins the scripts that both pages use, and then a page's own, into one classic script.
macro_rules! script {
    ($($own:literal),+) => {
        concat!(
            include_str!("dom.js"),
            include_str!("format.js"),
            include_str!("colours.js"),
            include_str!("terrain.js"),
            include_str!("viewport.js"),
            include_str!("painter.js"),
            include_str!("map.js"),
            include_str!("panel.js"),
            include_str!("regions.js"),
            include_str!("players.js"),
            include_str!("selection.js"),
            include_str!("world.js"),
            include_str!("charts.js"),
            include_str!("feed.js"),
            $(include_str!($own)),+
        )
    };
}

/// The style sheet of both pages.
pub(super) const STYLE: &str = concat!(include_str!("style.css"), include_str!("parts.css"));

/// The dashboard's page. It loads `style.css` and `dashboard.js` by relative URLs.
pub(super) const DASHBOARD_PAGE: &str = include_str!("dashboard.html");

/// The dashboard's script.
pub(super) const DASHBOARD_SCRIPT: &str = script!("answers.js", "workers.js", "dashboard.js");

/// The report's page, with one marker each for the style, the script and the data.
pub(super) const REPORT_PAGE: &str = include_str!("report.html");

/// The report's script.
pub(super) const REPORT_SCRIPT: &str =
    script!("lanes.js", "timeline.js", "verdict.js", "report.js");
