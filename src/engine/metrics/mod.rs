//! An engine's metrics, in Prometheus's model.

mod catalogue;

use std::collections::HashMap;
use std::fmt;

use chunkloom_actors::Readings;
use chunkloom_actors::telemetry::Distribution;
use prometheus::TextEncoder;
use prometheus::core::Desc;
use prometheus::proto::{
    Bucket, Counter, Gauge, Histogram, LabelPair, Metric, MetricFamily, MetricType,
};

/// One engine's metrics at one moment. It displays as Prometheus's text format.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), chunkloom::Error> {
/// let builder = chunkloom::Engine::builder()
///     .metrics(|metrics| metrics.gauge("game_hives", "Hives.", &[("kind", "wild")], 3.0));
/// let engine = builder.start().await?;
/// engine.step(2).await?;
/// let metrics = engine.metrics();
/// assert_eq!(metrics.value("chunkloom_game_ticks_total", &[]), Some(2.0));
/// assert!(metrics.to_string().contains("game_hives{kind=\"wild\"} 3"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Metrics(Vec<MetricFamily>);

type Labels<'a> = &'a [(&'a str, &'a str)];

impl Metrics {
    pub(super) fn empty() -> Self {
        Self(Vec::new())
    }

    pub(super) fn of(readings: &Readings) -> Self {
        let mut metrics = Self::empty();
        catalogue::collect(readings, &mut metrics);
        metrics
    }

    /// The counter or gauge with this name and just these labels. A histogram has `NAME_count`
    /// and `NAME_sum`.
    pub fn value(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        self.0.iter().find_map(|family| {
            let suffix = name.strip_prefix(family.name())?;
            let metric = family.get_metric().iter().find(|it| has_labels(it, labels))?;
            match (family.get_field_type(), suffix) {
                (MetricType::COUNTER, "") => Some(metric.get_counter().get_value()),
                (MetricType::GAUGE, "") => Some(metric.get_gauge().get_value()),
                (MetricType::HISTOGRAM, "_sum") => Some(metric.get_histogram().get_sample_sum()),
                (MetricType::HISTOGRAM, "_count") => {
                    Some(metric.get_histogram().get_sample_count() as f64)
                }
                _ => None,
            }
        })
    }

    /// Adds a figure that only rises. One that Prometheus would refuse, for its name or as a
    /// repeat, is left out with a warning in the log.
    pub fn counter(&mut self, name: &str, help: &str, labels: &[(&str, &str)], value: f64) {
        let mut metric = Metric::default();
        let mut counter = Counter::default();
        counter.set_value(value);
        metric.set_counter(counter);
        self.add((name, help, MetricType::COUNTER), labels, metric);
    }

    /// As [`Self::counter`], for a figure that rises and falls.
    pub fn gauge(&mut self, name: &str, help: &str, labels: &[(&str, &str)], value: f64) {
        let mut gauge = Gauge::default();
        gauge.set_value(value);
        self.add((name, help, MetricType::GAUGE), labels, Metric::from_gauge(gauge));
    }

    fn histogram(&mut self, name: &str, help: &str, labels: Labels<'_>, times: &Distribution) {
        let bucket = |(bound, count): (std::time::Duration, u64)| {
            let mut bucket = Bucket::default();
            bucket.set_upper_bound(bound.as_nanos() as f64 / 1e9);
            bucket.set_cumulative_count(count);
            bucket
        };
        let mut metric = Metric::default();
        let mut histogram = Histogram::default();
        histogram.set_bucket(times.cumulative().map(bucket).collect());
        histogram.set_sample_count(times.count());
        histogram.set_sample_sum(times.sum().as_secs_f64());
        metric.set_histogram(histogram);
        self.add((name, help, MetricType::HISTOGRAM), labels, metric);
    }

    fn add(&mut self, family: (&str, &str, MetricType), labels: Labels<'_>, mut metric: Metric) {
        let pair = |(name, value): &(&str, &str)| {
            let mut pair = LabelPair::default();
            pair.set_name((*name).to_owned());
            pair.set_value((*value).to_owned());
            pair
        };
        metric.set_label(labels.iter().map(pair).collect());
        match self.family(family, labels) {
            Ok(family) => family.mut_metric().push(metric),
            Err(reason) => tracing::warn!(name = family.0, reason, "a metric is left out"),
        }
    }

    /// The family that a series with `labels` belongs in, which is added if it is new.
    fn family(
        &mut self,
        (name, help, kind): (&str, &str, MetricType),
        labels: Labels<'_>,
    ) -> Result<&mut MetricFamily, String> {
        let names = labels.iter().map(|(name, _)| (*name).to_owned()).collect();
        Desc::new(name.into(), help.into(), names, HashMap::new()).map_err(|it| it.to_string())?;
        let index = self.0.iter().rposition(|it| it.name() == name).unwrap_or_else(|| {
            let mut family = MetricFamily::default();
            family.set_name(name.to_owned());
            family.set_help(help.to_owned());
            family.set_field_type(kind);
            self.0.push(family);
            self.0.len() - 1
        });
        let family = &mut self.0[index];
        let is_repeat = family.get_metric().iter().any(|it| has_labels(it, labels));
        if is_repeat || family.get_field_type() != kind {
            return Err("its name is taken".to_owned());
        }
        Ok(family)
    }
}

fn has_labels(metric: &Metric, labels: Labels<'_>) -> bool {
    let own = metric.get_label();
    own.len() == labels.len() && own.iter().all(|it| labels.contains(&(it.name(), it.value())))
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&TextEncoder::new().encode_to_string(&self.0).map_err(|_| fmt::Error)?)
    }
}
