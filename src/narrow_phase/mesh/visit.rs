//! The triangles near a body's path, for the caller's own narrow phase.

use super::pair::{MeshPair, Placed};
use crate::error::Result;
use crate::geometry::{Aabb, Bounded, Leaf, RigidBody, RoughBounds, Scalar, Surface, Visit, aabb_of, widen3};
use crate::narrow_phase::impact::check_pair;
use crate::narrow_phase::mover::Mover;
use crate::support::flow::Flow;
use crate::support::math::{Vec3, max_norm};
use crate::support::simd::{LANES, baseline};
use core::cell::Cell;
use core::ops::ControlFlow;
use fearless_simd::prelude::*;
use nalgebra::Vector3;

impl<T: Scalar> RigidBody<T> {
    /// If this is a mesh or a height field, visits the index of each triangle that `body` may come near
    /// in `[0, dt]`, once and in no order. Both may move and spin. Any other shape has no triangles to visit.
    ///
    /// No triangle that comes within the two margins of the body is left out. The others are those whose
    /// box is about that near the body's. Filters are ignored, and a body that is a mesh too, or no
    /// rigid body, counts as its box.
    ///
    /// ```
    /// use sweptgrid::{HeightField, RigidBody};
    ///
    /// let level = RigidBody::height_field([0.0; 3], &HeightField::new(&[0.0; 10_000], 100, [1.0; 2])?).fixed();
    /// let ball = RigidBody::sphere([50.5, 2.0, 50.5], 0.25).with_velocity([0.0, -10.0, 0.0]);
    /// let mut near = Vec::new();
    /// level.for_each_triangle_near(&ball, 1.0, |index| near.push(level.world_triangle(index).unwrap()))?;
    /// assert_eq!(near.len(), 2);
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either body or `dt` is bad. It names this one as body 0.
    #[inline]
    pub fn for_each_triangle_near<R: Flow>(
        &self,
        body: &impl Bounded<T>,
        dt: T,
        mut visit: impl FnMut(usize) -> R,
    ) -> Result<()> {
        let Some(surface) = self.shape().surface() else { return check_pair(self, body, dt) };
        let mut found = |offset| visit(surface.index_at(offset) as usize).flow();
        let _ = match body.as_rigid_body().and_then(|body| self.box_around(body, dt)) {
            Some(aabb) => leaves_in_box(surface, &aabb, &mut |leaves| {
                leaves.iter().try_for_each(|leaf| leaf.offsets().try_for_each(&mut found))
            }),
            None => {
                check_pair(self, body, dt)?;
                self.search_near(body, dt, &mut |offset, _| found(offset))
            }
        };
        Ok(())
    }

    /// What a body sweeps in this one's frame, in the usual case: all is good, this is upright and
    /// still, and that moves less than its size.
    #[inline(never)]
    fn box_around(&self, body: &Self, dt: T) -> Option<Aabb<f64>> {
        let is_still = self.is_fixed() || (self.velocity == Vector3::zeros() && !self.spins());
        if !(is_still && self.rotation.imag() == Vector3::zeros() && dt >= T::NIL && self.is_valid()) {
            return None;
        }
        let swept = baseline!(simd => {
            let RoughBounds { during, swept, .. } = RoughBounds::of(simd, body, dt)?;
            let is_short = (swept[1] - swept[0]).simd_le((during[1] - during[0]) * T::narrow(2.0)).to_bitmask() == 15;
            is_short.then(|| aabb_of::<_, T>(swept).widened())
        })?;
        let position = widen3(self.position);
        let margin = self.margin().widen() + 4.0 * f64::EPSILON * max_norm(&position);
        Some(Aabb::new(
            widen3(swept.min) - position.add_scalar(margin),
            widen3(swept.max) - position.add_scalar(-margin),
        ))
    }

    #[inline(never)]
    fn search_near(&self, body: &dyn Bounded<T>, dt: T, visit: Visit) -> ControlFlow<()> {
        let (own, other) = (Mover::of(self), Mover::holding(body, dt));
        let Some(pair) = MeshPair::of([&own, &other], [Placed::of(self), None]) else {
            return ControlFlow::Continue(());
        };
        let margin = Vec3::repeat(self.margin().widen() + body.margin().widen());
        pair.search(&pair.other, &margin, &Cell::new(dt.widen()), visit)
    }
}

#[inline(never)]
fn leaves_in_box(
    surface: &Surface,
    aabb: &Aabb<f64>,
    visit: &mut dyn FnMut(&[Leaf]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    surface.tree.leaves_in_box(
        aabb,
        &|first| [first, first + LANES as u32 - 1].into_iter().for_each(|offset| surface.fetch_index(offset)),
        visit,
    )
}
