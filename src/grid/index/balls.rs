//! Pairs of points within a distance.

use super::hits::{Hits, QUEUE};
use super::{Ball, Index, Search, Structure};
use crate::geometry::Scalar;
use crate::support::flow::{GO_ON, Step};
use crate::support::simd::dispatch;
use core::ops::Range;

impl<T: Scalar> Index<T> {
    /// For each point in `positions`, finds the later ones within `radius`. `visit` gets columns
    /// of its position, a block's position, and the lanes of that block.
    #[inline(never)]
    pub fn scan_balls(&self, positions: Range<usize>, radius: T, visit: &mut dyn FnMut([&[u32]; 3]) -> Step) -> Step {
        let Some(mut ball) = Ball::new([T::NIL; 3], radius) else { return GO_ON };
        let (points, mut hits, mut len) = (self.boxes(), Hits::new(), 0);
        for layer in self.layers.iter().filter(|layer| layer.positions.end > positions.start) {
            let level = if let Structure::Level(level) = &layer.structure { Some(self.cells(level)) } else { None };
            dispatch!(simd => {
                for own in positions.clone() {
                    ball.centre = points.aabb(own).min;
                    let mut search = Search { from: own + 1, tested: 0 };
                    let mut found = |block: usize, mask: u32| {
                        (hits.own[len], hits.block[len], hits.mask[len]) = (own as u32, block as u32, mask);
                        len = (len + 1) % QUEUE;
                        if len == 0 { visit(hits.columns(QUEUE)) } else { GO_ON }
                    };
                    match &level {
                        Some(cells) => cells.search(simd, &ball, &mut search, &mut found)?,
                        None => self.search(layer, &ball, &mut search, &mut found)?,
                    }
                }
                GO_ON
            })?;
        }
        visit(hits.columns(len))
    }
}
