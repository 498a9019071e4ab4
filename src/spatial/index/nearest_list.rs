//! The few boxes of a section that are nearest a place. They are the same with a spare tree and without.

use super::radii::Radii;
use super::sections::{Index, Section};
use crate::geometry::Scalar;
use crate::spatial::probe::{Ball, Probe, Ranking, Windowed};
use crate::spatial::sorted_grid::route::Route;
use crate::support::math::{max, min, sqrt};
use crate::support::shortlist::Shortlist;
use crate::support::simd::set_lanes;
use crate::support::tally::tally;
use core::ops::ControlFlow::Continue;

#[derive(Clone, Copy, Default)]
pub(super) struct Listed<T> {
    pub measure: T,
    id: u32,
    pub at: u32,
}

impl<T: Scalar> Index<T> {
    /// The nearest boxes in the ball and its window, by measure and then by id.
    pub(super) fn list_nearest<'a>(
        &self,
        section: &Section<T>,
        ball: &Ball<T>,
        slots: &'a mut [Listed<T>],
    ) -> &'a [Listed<T>] {
        let (boxes, tree) = (self.boxes(), self.earned_tree(section));
        let level = section.level().filter(|_| tree.is_none());
        // Every round has the ball's own scale, on which the square of a lesser radius could vanish.
        let whole = ball.radius.widen();
        let least = max(1e-15 * whole, T::SMALLEST_NORMAL);
        let share = ball.limit().widen() / ball.measure([ball.radius, T::NIL, T::NIL]).widen();
        let last = min(max(least, 1.001 * whole * sqrt(share)), whole);
        let mut radii = Radii::new(&section.bounds, level, ball.centre, slots.len(), last);
        let mut list = Shortlist::new(slots, |a: &Listed<T>, b: &Listed<T>| (a.measure, a.id) < (b.measure, b.id));
        loop {
            let radius = min(max(radii.next(), least), last);
            let inner = ball.narrowed(T::narrow_up(radius));
            list.clear();
            let mut add = |at: u32| {
                tally(1);
                let offset_of = |at: u32| ball.offset_to(&boxes.aabb(at as usize));
                let listed = Listed { measure: ball.measure(offset_of(at)), id: boxes.ids[at as usize], at };
                let has_room = listed.measure <= ball.limit() && list.has_room_for(&listed);
                if has_room {
                    list.insert(listed);
                    list.last().inspect(|last| inner.shrink_to(offset_of(last.at)));
                }
                has_room
            };
            if let Some(tree) = tree {
                let _ = tree.search_nearest(&Windowed(&inner), &mut |pile| {
                    pile.iter().all(|&at| add(at));
                    Continue(())
                });
            } else {
                let mut waste = 0;
                let _ = self.search_nearest(section, &Windowed(&inner), &mut |block, mask| {
                    set_lanes(mask).for_each(|lane| waste += u64::from(!add((block + lane) as u32)));
                    Continue(())
                });
                if let Some((level, route)) = level.and_then(|level| Some((level, level.cells_in(&inner.bounds())?))) {
                    let cells = self.level_view(level);
                    waste += cells.cost_of(&route);
                    if cells.is_smaller_than(route.size()) {
                        radii.skip_to_last();
                    }
                }
                self.spare_trees.note_waste(waste);
            }
            if radius >= last || list.last().is_some() {
                return list.into_sorted();
            }
        }
    }
}
