//! What the stepper asks about a ball beside a mesh, triangle by triangle.

use super::pair::Placed;
use super::triangle::{Triangle, for_each_through};
use crate::geometry::{Collider, Path, Pose};
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::point_distance::Separation;
use crate::narrow_phase::turning::Turning;
use crate::support::math::{Vec3, length, min};
use core::cell::Cell;
use core::ops::ControlFlow::Continue;

impl Placed<'_> {
    /// Visits the index of each triangle within `distance` of the point, and the way from it to the point.
    pub fn for_each_around(&self, point: &Vec3, distance: f64, mut visit: impl FnMut(u32, Separation)) {
        let point = self.pose.point_to_local(point);
        for_each_through(self.surface, &point, distance, |offset, triangle, _| {
            let found = Separation::along(&triangle.offset_to(&point));
            visit(
                self.surface.index_at(offset),
                Separation { normal: self.pose.vector_to_world(&found.normal), ..found },
            );
        });
    }

    /// The triangle with this index, which must exist.
    pub fn collider_of(&self, index: u32) -> Collider<'static> {
        let own = Triangle(self.surface.triangle(index as usize).expect("the triangle exists")).collider();
        Collider { pose: Pose { translation: self.pose.point_to_world(&own.origin()), ..self.pose }, ..own }
    }

    /// `Turning::entry` for the first triangle that is struck, with its offset.
    pub fn turning_entry(&self, turning: &Turning, path: &Parabola, window: f64, horizon: f64) -> (TimeOfImpact, u32) {
        let path = Parabola {
            from: self.pose.point_to_local(&path.from),
            velocity: self.pose.vector_to_local(&path.velocity),
            acceleration: self.pose.vector_to_local(&path.acceleration),
            ..*path
        };
        // As the mesh sees it, the path keeps within an eighth of its acceleration times the time squared of its chord.
        let turning = turning.within(&self.pose);
        let bend = length(&path.acceleration) + length(&turning.spin) * turning.sweep(&path, horizon);
        let rounding = 1e-9 * (length(&path.from) + length(&turning.pivot) + path.radius);
        let half_extents = Vec3::repeat(path.radius_at(horizon) + 0.126 * bend * horizon * horizon + rounding);
        let velocity =
            if horizon > 0.0 { (turning.seen(&path, horizon)[0] - path.from) / horizon } else { Vec3::zeros() };
        let (limit, mut best) = (Cell::new(horizon), (TimeOfImpact::Clear, 0));
        let _ =
            self.surface.tree.along(&Path { centre: path.from, half_extents, velocity }, &limit, &mut |offset, _| {
                let found = turning.entry(&path, &Triangle::at(self.surface, offset).collider(), window, limit.get());
                let rank = |found: &TimeOfImpact, offset| (found.time(), self.surface.index_at(offset));
                if found.time() <= limit.get() && rank(&found, offset) < rank(&best.0, best.1) {
                    best = (found, offset);
                    limit.set(min(found.time() * (1.0 + 1e-9), limit.get()));
                }
                Continue(())
            });
        best
    }
}
