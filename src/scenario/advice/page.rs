//! The advice as one HTML page, with no script.

use std::fmt::{self, Formatter};

use super::Advice;
use super::places::Place;
use crate::format::text::printable;
use crate::scenario::forecast::Point;

/// The chart's plot, within a picture of 860 by 220.
const LEFT: f64 = 30.0;
const WIDTH: f64 = 820.0;
const BOTTOM: f64 = 195.0;
const PER_TPS: f64 = 9.0;

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl Advice {
    pub(crate) fn page(&self) -> String {
        fmt::from_fn(|f| self.write_page(f)).to_string()
    }

    fn write_page(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(include_str!("page.html"))?;
        writeln!(f, "<title>{} · advice · chunkloom</title></head><body>", escaped(&self.log))?;
        writeln!(f, "<h1>{}</h1><p class=muted>{}</p>", self.headline(), escaped(&self.subject()))?;
        writeln!(f, "<h2>Settings to paste</h2><div class=row>")?;
        for (name, lines) in self.files() {
            writeln!(f, "<figure><figcaption>{name}</figcaption><pre>{lines}</pre></figure>")?;
        }
        writeln!(f, "</div><h2>What to expect</h2><table>")?;
        for (label, text) in self.findings().iter().filter(|(label, _)| *label != "place") {
            writeln!(f, "<tr><th>{label}<td>{}", escaped(text))?;
        }
        writeln!(f, "</table><h2>The lowest TPS through the hour, at these distances</h2>")?;
        self.write_chart(f)?;
        writeln!(f, "<h2>The slowest places</h2><div class=row>")?;
        self.places.iter().try_for_each(|place| place.write_map(f))?;
        writeln!(f, "</div><h2>What was tried</h2>")?;
        self.write_trials(f)?;
        let note = "A forecast by chunkloom from the costs above, and not a measurement.";
        writeln!(f, "<p class=muted>{note}</p></body></html>")
    }

    fn write_chart(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "<figure><svg viewBox='0 0 860 220' role=img aria-label='TPS over time'>")?;
        for tps in [0.0, 5.0, 10.0, 15.0, 20.0] {
            let y = BOTTOM - tps * PER_TPS;
            writeln!(
                f,
                "<path class=rule d='M{LEFT} {y}h{WIDTH}'/><text x=4 y={}>{tps}</text>",
                y + 4.0
            )?;
        }
        writeln!(f, "<text x={LEFT} y=214>{}</text>", self.from)?;
        writeln!(f, "<text x={} y=214 text-anchor=end>{}</text>", LEFT + WIDTH, self.to)?;
        let end = self.points.last().map_or(1, |last| last.tick.max(1)) as f64;
        let mut line = |class, tps: fn(&Point) -> f64| {
            write!(f, "<polyline class={class} points='")?;
            for point in &self.points {
                let x = LEFT + point.tick as f64 / end * WIDTH;
                write!(f, "{x:.1},{:.1} ", BOTTOM - tps(point) * PER_TPS)?;
            }
            writeln!(f, "'/>")
        };
        line("classic", |point| point.classic_tps)?;
        line("folia", |point| point.tps_min)?;
        let keys = "<b class=folia>━ Folia</b> <b class=classic>━ one thread</b>";
        writeln!(f, "</svg><figcaption>{keys}</figcaption></figure>")
    }

    fn write_trials(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "<table><tr><th>View<th>Simulation<th>Grid exponent<th>TPS<th>Longest tick")?;
        let chosen = super::best(&self.tried).settings;
        for outcome in &self.tried {
            let it = outcome.settings;
            let class = if it == chosen { " class=chosen" } else { "" };
            write!(f, "<tr{class}><td>{}<td>{}", it.view_distance, it.simulation_distance)?;
            writeln!(
                f,
                "<td>{}<td>{:.1}<td>{:.0} ms",
                it.grid_exponent, outcome.tps_p5, outcome.mspt_max
            )?;
        }
        writeln!(f, "</table>")
    }
}

impl Place {
    fn write_map(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Relative to the crowd, since a browser draws with few digits.
        let area =
            self.area.iter().map(|[x, z, width, height]| [x - self.x, z - self.z, *width, *height]);
        let low = |axis: usize| area.clone().map(|it| it[axis]).min().unwrap_or(0);
        let size = |axis: usize| {
            area.clone().map(|it| it[axis] + it[axis + 2]).max().unwrap_or(1) - low(axis)
        };
        write!(
            f,
            "<figure><svg viewBox='{} {} {} {}' role=img ",
            low(0),
            low(1),
            size(0),
            size(1)
        )?;
        write!(f, "aria-label='The region and its players'><path class=area d='")?;
        area.clone().try_for_each(|[x, z, width, height]| {
            write!(f, "M{x} {z}h{width}v{height}h-{width}z")
        })?;
        writeln!(f, "'/>")?;
        let radius = f64::from(size(0).max(size(1))) / 110.0;
        for holder in &self.holders {
            let is_link = holder.player.as_ref().is_some_and(|name| self.links.contains(name));
            let (class, radius) = if is_link { ("link", radius * 1.8) } else { ("player", radius) };
            let (x, z) = (holder.x - self.x, holder.z - self.z);
            let name = escaped(holder.player.as_deref().unwrap_or("kept loaded"));
            writeln!(
                f,
                "<circle class={class} cx={x} cy={z} r={radius:.1}><title>{name}</title></circle>"
            )?;
        }
        writeln!(f, "</svg><figcaption>{}</figcaption></figure>", escaped(&self.sentence()))
    }
}
