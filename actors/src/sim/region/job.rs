//! What the tick pool does with a region that is on loan. All that is out of the ordinary, it leaves
//! to the region's actor.

use std::sync::Arc;
use std::time::Instant;

use super::loan::{Loan, Tick, Ticked};
use crate::model::guarded;
use crate::sim::protocol::{
    Instruction, Job, JobEnd, JobKind, JobWork, Message, RegionMessage, Stage,
};
use crate::sim::tick::{Region, Runner};

pub(crate) struct LoanJob {
    loan: Arc<Loan>,
    /// With none, it runs real-time ticks for as long as it finds the state waiting.
    stage: Option<Stage>,
    /// The tick that it has run, or else what follows from its having run none.
    outcome: Result<Ticked, JobEnd>,
}

impl LoanJob {
    pub(crate) fn job(loan: &Arc<Loan>, stage: Option<Stage>, deadline: Instant) -> Job {
        let work = Box::new(Self { loan: loan.clone(), stage, outcome: Err(JobEnd::Done(None)) });
        Job { kind: JobKind::Tick(loan.id), deadline, work }
    }

    pub(crate) fn is_in_a_tick(&self) -> bool {
        self.outcome.is_ok()
    }

    fn tell_actor(&self, message: RegionMessage) -> JobEnd {
        JobEnd::Done(Some(Message::Region(self.loan.id, message)))
    }

    fn leave_to_actor(&self, stage: Stage) -> JobEnd {
        self.tell_actor(RegionMessage::Instruction(Instruction::Stage(stage)))
    }

    fn tick_if_due(&self, runner: &dyn Runner) -> Result<Ticked, JobEnd> {
        let (mut terms, now) = (self.loan.terms(), runner.now());
        let deadline = terms.schedule.next_tick;
        // A merge has put it off.
        if now < deadline && terms.waiting.is_some() {
            return Err(JobEnd::Again(deadline));
        }
        let Some(region) = terms.waiting.take_if(|_| self.loan.gate.try_start()) else {
            terms.has_job = false;
            return Err(match terms.waiting {
                Some(_) => self.tell_actor(RegionMessage::Held),
                None => JobEnd::Done(None),
            });
        };
        let tick = Tick::Due(deadline, terms.schedule.last_start());
        drop(terms);
        Ok(self.loan.tick(region, tick, now, runner))
    }

    fn take_inputs(&self, last_round: Option<u32>, now: Instant) -> JobEnd {
        let (mut terms, services) = (self.loan.terms(), &self.loan.services);
        let Some(region) = terms.waiting.as_mut().filter(|_| self.loan.gate.is_open()) else {
            return self.leave_to_actor(Stage::Inputs { last_round });
        };
        if let Err(panic) = guarded(|| region.inputs_stage(&services.env, now, last_round)) {
            services.fail(self.loan.id, &panic);
        }
        match region.is_quiet()
            && !region.territory.has_news()
            && region.out.counts == Default::default()
        {
            true => JobEnd::Done(None),
            false => self.tell_actor(RegionMessage::InputsTaken),
        }
    }

    fn tick_in_step(&self, last_round: Option<u32>, runner: &dyn Runner) -> Result<Ticked, JobEnd> {
        let may_start = |region: &mut Box<Region>| {
            region.incoming.is_empty()
                && !region.world.chunks.any_missing()
                && self.loan.gate.try_start()
        };
        let region = self.loan.terms().waiting.take_if(may_start);
        let region = region.ok_or_else(|| self.leave_to_actor(Stage::Tick { last_round }))?;
        Ok(self.loan.tick(region, Tick::Stepped(last_round), runner.now(), runner))
    }
}

impl JobWork for LoanJob {
    fn run(&mut self, runner: &dyn Runner) {
        self.outcome = match self.stage {
            None => self.tick_if_due(runner),
            Some(Stage::Inputs { last_round }) => Err(self.take_inputs(last_round, runner.now())),
            Some(Stage::Tick { last_round }) => self.tick_in_step(last_round, runner),
        };
    }

    fn finish(&mut self) -> JobEnd {
        let ticked = match std::mem::replace(&mut self.outcome, Err(JobEnd::Done(None))) {
            Ok(ticked) => ticked,
            Err(end) => return end,
        };
        let (loan, mut terms) = (&self.loan, self.loan.terms());
        if self.stage.is_none() {
            loan.note_rate(&mut terms, &ticked);
        }
        let is_quiet = !terms.is_recalled && ticked.failure.is_none() && ticked.region.is_quiet();
        if !(is_quiet && ticked.region.territory.try_end_tick(&loan.gate)) {
            terms.has_job = false;
            return JobEnd::Done(Some(loan.give_back(ticked)));
        }
        terms.waiting = Some(ticked.region);
        self.stage.map_or(JobEnd::Again(terms.schedule.next_tick), |_| JobEnd::Done(None))
    }
}
