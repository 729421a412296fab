//! How far one viewer sees entities, where there are too many to tell of them all.

use super::Entities;
use crate::model::Square;

/// The range is set anew once in this many ticks.
const COUNT_TICKS: u64 = 20;
/// What can reach a player is always shown.
const LEAST_RADIUS: i32 = 1;

#[derive(Default)]
pub(super) struct EntityRange {
    /// `None` is the whole view.
    radius: Option<i32>,
    count_in: u64,
}

impl EntityRange {
    /// The viewer is off to a place that may be more crowded, or less.
    pub(super) fn count_soon(&mut self) {
        self.count_in = 0;
    }

    /// The part of `view` that has about `most` entities at most. `round` counts the viewer's ticks.
    pub(super) fn within(
        &mut self,
        view: Square,
        entities: &Entities,
        most: usize,
        round: u64,
    ) -> Square {
        if entities.len() <= most {
            *self = Self::default();
        } else if round >= self.count_in {
            self.count_in = round + COUNT_TICKS;
            let has_over = |radius, count| {
                entities.index().count_inside(Square::new(view.center, radius)) > count
            };
            let mut radius = self.radius.map_or(view.radius, |radius| radius.min(view.radius));
            // It grows only into ample room, so that it does not go back and forth.
            while radius < view.radius && !has_over(radius + 1, most / 4 * 3) {
                radius += 1;
            }
            while radius > LEAST_RADIUS && has_over(radius, most) {
                radius -= 1;
            }
            self.radius = Some(radius).filter(|radius| *radius < view.radius);
        }
        Square::new(view.center, self.radius.map_or(view.radius, |radius| radius.min(view.radius)))
    }
}
