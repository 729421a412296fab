//! Most of a subchunk's rows equal the one before, and work on one serves for its whole run.

use super::ROWS;

pub(super) struct RowRuns {
    /// The first row of each run.
    firsts: [u8; ROWS],
    /// Which run each row is in.
    pub(super) by_row: [u8; ROWS],
}

impl RowRuns {
    /// It has no branch, since none could be predicted.
    #[inline]
    pub(super) fn of<T: PartialEq>(row: impl Fn(usize) -> T) -> Self {
        let (mut firsts, mut by_row, mut run) = ([0; ROWS], [0; ROWS], 0_u8);
        for (at, own) in by_row.iter_mut().enumerate().skip(1) {
            firsts[usize::from(run.wrapping_add(1))] = at as u8;
            run = run.wrapping_add(u8::from(row(at) != row(at - 1)));
            *own = run;
        }
        Self { firsts, by_row }
    }

    #[inline]
    pub(super) fn firsts(&self) -> impl Iterator<Item = usize> {
        self.firsts[..=usize::from(self.by_row[ROWS - 1])].iter().map(|first| usize::from(*first))
    }
}
