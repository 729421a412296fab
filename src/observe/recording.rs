//! The frames and samples of a run, for its HTML report. However long the run, they stay few.

use std::time::Duration;

use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use super::frame::Frame;
use super::sample::{Sample, Sampler};
use crate::{Clock, Engine, Error};

const MAX_SAMPLES: usize = 1000;
const MAX_FRAMES: usize = 160;
const MAX_FRAME_BYTES: usize = 12 << 20;
/// How long a frame waits for a region that is in a tick.
const SURVEY_TIMEOUT: Duration = Duration::from_millis(400);

/// Each kind is due every so many ticks. When there are too many, half go and that doubles.
pub(crate) struct Recording {
    pub(super) samples: Vec<Sample>,
    pub(super) frames: Vec<Frame>,
    sample_ticks: u64,
    frame_ticks: u64,
}

impl Recording {
    pub(crate) fn new(period_ticks: u64) -> Self {
        Self {
            samples: Vec::new(),
            frames: Vec::new(),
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
}

/// Makes a [`Recording`] of an engine.
pub(crate) struct Recorder {
    engine: Engine,
    sampler: Sampler,
    pub(crate) recording: Recording,
}

impl Recorder {
    pub(crate) fn new(engine: &Engine) -> Self {
        let is_lockstep = engine.kernel().options().clock == Clock::Lockstep;
        let recording = Recording::new(if is_lockstep { 5 } else { TICKS_PER_SECOND / 2 });
        Self { engine: engine.clone(), sampler: Sampler::new(engine), recording }
    }

    /// Records what is due after `tick`, or with `is_last`, everything.
    pub(crate) async fn record(&mut self, tick: u64, is_last: bool) -> Result<(), Error> {
        if is_last || tick >= self.recording.next_sample() {
            self.recording.add_sample(self.sampler.take(&self.engine, tick));
        }
        if is_last || tick >= self.recording.next_frame() {
            let kernel = self.engine.kernel();
            let survey = kernel.survey(SURVEY_TIMEOUT).await?;
            self.recording.add_frame(Frame::new(tick, survey, &kernel.options().regions));
        }
        Ok(())
    }

    pub(crate) fn next_tick(&self) -> u64 {
        self.recording.next_sample().min(self.recording.next_frame())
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
