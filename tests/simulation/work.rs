//! Promise 3: a task runs once, in order and on time, or its handle says truly why not.

use std::collections::BTreeMap;

use chunkloom::TaskError;

use crate::journal::{Journal, Sent};
use crate::script::{RESIDENTS, Target, Who};

fn may_go(who: Who) -> bool {
    !matches!(who, Who::Player(index) if index < RESIDENTS)
}

/// For each task, the ticks in which it ran.
fn ticks_of_runs(journal: &Journal) -> Vec<Vec<u64>> {
    let mut ticks = vec![Vec::new(); journal.tasks.len()];
    journal.runs.iter().for_each(|run| ticks[run.task].push(run.tick));
    ticks
}

/// What holds on both clocks.
pub(crate) fn check(journal: &Journal) {
    let ended_abruptly = journal.all_left.is_none();
    for (task, ticks) in journal.tasks.iter().zip(ticks_of_runs(journal)) {
        let (job, runs) = (&task.job, ticks.len());
        let is_unfinished = runs < if job.panics { 1 } else { job.runs };
        let is_true = match &task.outcome {
            Some(Ok(())) => runs == job.runs && !job.panics,
            Some(Err(TaskError::Panicked(_))) => runs == 1 && job.panics,
            Some(Err(TaskError::Cancelled)) => is_unfinished && task.cancelled_before.is_some(),
            Some(Err(TaskError::TargetGone)) => {
                is_unfinished && matches!(job.target, Target::Entity(who) if may_go(who))
            }
            Some(Err(TaskError::ShutDown)) => is_unfinished && ended_abruptly,
            _ => false,
        };
        assert!(is_true, "it ran in the ticks {ticks:?}: {task:?}");
    }
    for (who, whom, outcome) in &journal.teleports {
        let is_true = match outcome {
            Some(Ok(())) => true,
            Some(Err(TaskError::TargetGone)) => may_go(*who) || whom.is_some_and(may_go),
            // A shutdown lands every teleport, but lets no one join again.
            Some(Err(TaskError::ShutDown)) => {
                ended_abruptly && (may_go(*who) || whom.is_some_and(may_go))
            }
            _ => false,
        };
        assert!(is_true, "the teleport of {who:?} to {whom:?} ended with {outcome:?}");
    }
    // Of two with the same delay, the one that is sent first is not due later.
    check_order(journal, |task| task.job.delay_ticks);
}

/// Tasks of one sender and target that agree in `key` start in the order of their numbers.
fn check_order(journal: &Journal, key: impl Fn(&Sent) -> u64) {
    let (mut last, mut has_run) = (BTreeMap::new(), vec![false; journal.tasks.len()]);
    for run in &journal.runs {
        let task = &journal.tasks[run.task];
        if !std::mem::replace(&mut has_run[run.task], true) {
            let before = last.insert((task.sender, &task.job.target, key(task)), run.task);
            assert!(before < Some(run.task), "task {before:?} ran before {}: {task:?}", run.task);
        }
    }
}

/// On the lockstep clock every run has its exact tick. `end` is the tick of the shutdown.
pub(crate) fn check_timing(journal: &Journal, end: u64) {
    let due =
        |task: &Sent, run: usize| task.next_tick + task.job.delay_ticks * (run as u64 + 1) - 1;
    for (task, ticks) in journal.tasks.iter().zip(ticks_of_runs(journal)) {
        // No time passes in a shutdown, so what is sent in one runs in the same tick.
        if task.next_tick > end {
            continue;
        }
        let expected: Vec<_> = (0..ticks.len()).map(|run| due(task, run)).collect();
        assert_eq!(ticks, expected, "{task:?}");
        let stop = task.cancelled_before.unwrap_or(u64::MAX);
        assert!(ticks.iter().all(|tick| *tick < stop), "ran when cancelled: {task:?}");
        let missed = due(task, ticks.len());
        match (&task.outcome, &task.job.target) {
            (Some(Err(TaskError::Cancelled)), _) => assert!(missed >= stop, "{task:?}"),
            (_, Target::Entity(who)) if may_go(*who) => {}
            (Some(Err(TaskError::ShutDown)), _) => assert!(missed > end, "{task:?}"),
            _ => {}
        }
    }
    check_order(journal, |task| due(task, 0));
}
