//! Pairs of points within a distance.

use super::sections::Index;
use crate::geometry::Scalar;
use crate::spatial::hits::Hits;
use crate::spatial::probe::{Ball, Search};
use crate::support::simd::dispatch;
use core::ops::ControlFlow::{self, Continue};
use core::ops::Range;

impl<T: Scalar> Index<T> {
    /// For each point in `range`, finds the later ones within `radius`. `visit` gets arrays
    /// of its offset, a block's offset, and the lanes of that block.
    #[inline(never)]
    pub fn scan_balls(
        &self,
        range: Range<usize>,
        radius: T,
        visit: &mut dyn FnMut([&[u32]; 3]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(mut ball) = Ball::new([T::NIL; 3], radius) else { return Continue(()) };
        let (points, mut hits, mut len) = (self.boxes(), Hits::new(), 0);
        for section in self.sections.iter().filter(|section| section.range.end > range.start) {
            let level = section.level().map(|level| self.level_view(level));
            dispatch!(simd => {
                for own in range.clone() {
                    ball.centre = points.aabb(own).min;
                    let mut search = Search { from: own + 1, ..Search::default() };
                    let mut found = |block: usize, mask: u32| {
                        let is_due = hits.push(&mut len, [own, block], mask);
                        if is_due { visit(hits.arrays(core::mem::take(&mut len))) } else { Continue(()) }
                    };
                    match &level {
                        Some(cells) => cells.search(simd, &ball, &mut search, &mut found)?,
                        None => self.search(section, &ball, &mut search, &mut found)?,
                    }
                }
                Continue(())
            })?;
        }
        visit(hits.arrays(len))
    }
}
