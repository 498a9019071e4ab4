//! Whether a body touches a mesh at time 0, and with which parts.

use super::pair::{MeshPair, Parts, Placed};
use crate::geometry::{Collider, Convex};
use crate::narrow_phase::distance::overlap;
use crate::narrow_phase::mover::Mover;
use crate::support::math::Vec3;
use core::cell::Cell;
use core::ops::ControlFlow::{self, Break, Continue};

/// Whether any two shapes touch. The collider of a mesh is its box.
#[inline(always)]
pub(crate) fn touch([a, b]: [&Mover; 2], meshes: [Option<Placed>; 2]) -> bool {
    MeshPair::of([a, b], meshes).map_or_else(|| overlap(&a.collider, &b.collider), |pair| pair.overlaps())
}

impl MeshPair<'_> {
    #[inline(never)]
    fn overlaps(&self) -> bool {
        self.for_each_within(0.0, &|_| 0.0, &mut |_| Break(())).is_break()
    }

    /// Visits the parts that are within `gap` of each other at time 0, which is at most about `reach`.
    pub(super) fn for_each_within(
        &self,
        reach: f64,
        gap: &dyn Fn(&Parts) -> f64,
        visit: &mut dyn FnMut(&Parts) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.for_each_near(&Vec3::repeat(reach), &Cell::new(0.0), &mut |parts| {
            let (gap, own) = (gap(parts), parts.triangle.collider());
            let grown = Collider { shape: Convex { radius: gap, ..own.shape }, ..own };
            if !self.stay_apart(parts, None, 0.0, gap) && overlap(&grown, &parts.other.collider) {
                visit(parts)
            } else {
                Continue(())
            }
        })
    }
}
