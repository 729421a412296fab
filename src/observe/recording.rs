//! The frames and samples of a run, for its HTML report. However long the run, they stay few.

use std::time::Duration;

use chunkloom_actors::model::Options;
use chunkloom_actors::model::settings::TICKS_PER_SECOND;
use chunkloom_actors::sim::Survey;

use super::frame::Frame;
use super::sample::{Sample, Sampler};
use crate::{Clock, Engine, Error, Event, Events, RegionId, RegionSettings};

const MAX_SAMPLES: usize = 1000;
const MAX_FRAMES: usize = 160;
const MAX_FRAME_BYTES: usize = 12 << 20;
/// The frames of events have all regions up to the first size, and only their own up to the
/// second. Past that, only faults get one.
const MOMENT_BYTES: [usize; 3] = [8 << 20, 16 << 20, 20 << 20];
/// How long a frame waits for a region that is in a tick.
const SURVEY_TIMEOUT: Duration = Duration::from_millis(400);

/// The merges, splits and faults of one tick, which get a frame of their own.
#[derive(Default)]
pub(crate) struct Moment {
    regions: Vec<RegionId>,
    has_fault: bool,
}

impl Moment {
    pub(crate) fn note(&mut self, event: &Event) {
        match event {
            Event::RegionsMerged { survivor, .. } => self.regions.push(*survivor),
            Event::RegionSplit { region, parts, .. } => {
                self.regions.extend(parts.iter().chain([region]))
            }
            Event::RegionFailed { region, .. } | Event::RegionHung { region, .. } => {
                self.regions.push(*region);
                self.has_fault = true;
            }
            _ => {}
        }
    }
}

/// Each kind is due every so many ticks. When there are too many, half go and that doubles.
pub(crate) struct Recording {
    pub(super) samples: Vec<Sample>,
    pub(super) frames: Vec<Frame>,
    /// The frames that are never thinned out.
    pub(super) moments: Vec<Frame>,
    moment_bytes: usize,
    sample_ticks: u64,
    frame_ticks: u64,
}

impl Recording {
    pub(crate) fn new(period_ticks: u64) -> Self {
        Self {
            samples: Vec::new(),
            frames: Vec::new(),
            moments: Vec::new(),
            moment_bytes: 0,
            sample_ticks: period_ticks,
            frame_ticks: period_ticks,
        }
    }

    pub(crate) fn next_sample(&self) -> u64 {
        self.samples.last().map_or(0, |last| last.tick + self.sample_ticks)
    }

    pub(crate) fn next_frame(&self) -> u64 {
        self.frames.last().map_or(0, |last| last.tick + self.frame_ticks)
    }

    pub(crate) fn add_sample(&mut self, sample: Sample) {
        self.samples.pop_if(|last| last.tick == sample.tick);
        if self.samples.len() == MAX_SAMPLES {
            let pairs = self.samples.as_chunks().0.iter();
            self.samples = pairs.map(|[earlier, later]| later.clone().with(earlier)).collect();
            self.sample_ticks *= 2;
        }
        self.samples.push(sample);
    }

    pub(crate) fn add_frame(&mut self, frame: Frame) {
        self.frames.pop_if(|last| last.tick == frame.tick);
        let bytes: usize = self.frames.iter().map(Frame::bytes).sum();
        if self.frames.len() >= MAX_FRAMES || bytes > MAX_FRAME_BYTES {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.frame_ticks = self.frame_ticks.saturating_mul(2);
        }
        self.frames.push(frame);
    }

    pub(crate) fn wants(&self, moment: &Moment) -> bool {
        let limit = MOMENT_BYTES[1 + usize::from(moment.has_fault)];
        !moment.regions.is_empty() && self.moment_bytes < limit
    }

    pub(crate) fn add_moment(
        &mut self,
        tick: u64,
        moment: &Moment,
        mut survey: Survey,
        settings: &RegionSettings,
    ) {
        let partial = self.moment_bytes >= MOMENT_BYTES[0];
        if partial {
            survey.regions.retain(|region| moment.regions.contains(&region.id));
            survey.frontiers.clear();
        }
        let mut frame = Frame::new(tick, survey, settings);
        frame.partial = partial;
        self.keep(frame);
    }

    pub(crate) fn keep(&mut self, frame: Frame) {
        self.moment_bytes += frame.bytes();
        self.moments.push(frame);
    }
}

/// Makes a [`Recording`] of an engine.
pub(crate) struct Recorder {
    engine: Engine,
    sampler: Sampler,
    events: Events,
    pub(crate) recording: Recording,
}

impl Recorder {
    pub(crate) fn new(engine: &Engine) -> Self {
        let is_lockstep = engine.kernel().options().clock == Clock::Lockstep;
        let recording = Recording::new(if is_lockstep { 5 } else { TICKS_PER_SECOND / 2 });
        let events = super::event_log::subscribe(engine);
        Self { engine: engine.clone(), sampler: Sampler::new(engine), events, recording }
    }

    /// Records what is due after `tick`, or with `is_last`, everything.
    pub(crate) async fn record(&mut self, tick: u64, is_last: bool) -> Result<(), Error> {
        if is_last || tick >= self.recording.next_sample() {
            self.recording.add_sample(self.sampler.take(&self.engine, tick));
        }
        let (kernel, mut moment) = (self.engine.kernel(), Moment::default());
        let Options { clock, regions: settings, .. } = kernel.options();
        while let Some((_, event)) = self.events.try_next() {
            moment.note(&event);
        }
        if self.recording.wants(&moment) {
            // In real time it must be quick, and regions tell of these things unasked.
            let survey =
                kernel.survey((*clock == Clock::Lockstep).then_some(SURVEY_TIMEOUT)).await?;
            self.recording.add_moment(tick, &moment, survey, settings);
        }
        if is_last || tick >= self.recording.next_frame() {
            let survey = kernel.survey(Some(SURVEY_TIMEOUT)).await?;
            self.recording.add_frame(Frame::new(tick, survey, settings));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_covered_evenly_by_few_samples_and_frames() {
        let mut recording = Recording::new(5);
        let day = 24 * 3600 * TICKS_PER_SECOND;
        for tick in 0..day {
            if tick >= recording.next_sample() {
                recording.add_sample(Sample::counts(tick, &Default::default(), 0));
            }
            if tick >= recording.next_frame() {
                recording.add_frame(Frame::new(tick, Default::default(), &Default::default()));
            }
        }
        assert!((MAX_SAMPLES / 2..=MAX_SAMPLES).contains(&recording.samples.len()));
        assert!((MAX_FRAMES / 2..=MAX_FRAMES).contains(&recording.frames.len()));
        let gaps = recording.frames.windows(2).map(|pair| pair[1].tick - pair[0].tick);
        assert!(gaps.max() <= Some(day / 70));
    }
}
