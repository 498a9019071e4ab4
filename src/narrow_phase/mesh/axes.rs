//! Planes that stay between two parts: bounds under their gap that need no search.

use super::pair::{MeshPair, Parts};
use crate::geometry::Collider;
use crate::narrow_phase::mover::Mover;
use crate::support::math::{Vec3, direction, length, max, min};

impl Collider<'_> {
    /// The height over `origin` of its core's lowest point along a direction.
    #[inline(always)]
    pub(super) fn lowest(&self, origin: &Vec3, along: &Vec3) -> f64 {
        let down = self.pose.vector_to_local(&-along);
        along.dot(&(self.origin() - origin)) - down.dot(&self.shape.core.support(&down))
    }

    /// A point well within it.
    #[inline(always)]
    pub(super) fn middle(&self) -> Vec3 {
        self.pose.point_to_world(&self.shape.core.centre())
    }
}

impl Mover<'_> {
    /// Bounds under its height over `origin` along a unit vector, at the start and at the end of the
    /// step. The line between them is a bound in between.
    ///
    /// A point that turns keeps to its tangent, within a parabola. The least of those tangents is concave,
    /// and at the end it is that of the lowest point along a tilted axis.
    #[inline(always)]
    pub(super) fn heights(&self, origin: &Vec3, axis: &Vec3, dt: f64) -> [f64; 2] {
        let (start, rise) = (self.collider.lowest(origin, axis), axis.dot(&self.velocity) * dt);
        let radius = self.collider.shape.radius;
        if !self.spins() || dt == 0.0 {
            return [start - radius, start - radius + rise];
        }
        let (tilt, turn, arm) = (axis.cross(&self.spin) * dt, length(&self.spin) * dt, self.arm());
        let pivot = axis.dot(&(self.pivot - origin)) - radius;
        if turn > 1.0 {
            return [pivot - arm, pivot - arm + rise];
        }
        let end = self.collider.lowest(&self.pivot, &(axis + tilt)) - 0.5 * turn * length(&tilt) * arm;
        [start - radius, pivot + end + rise]
    }
}

impl MeshPair<'_> {
    /// A bound under the gap of the parts throughout the step, from a unit vector that points to the other.
    /// It is out by their rounding, and may be NaN.
    #[inline]
    pub(super) fn gap_along(&self, Parts { triangle, other, .. }: &Parts, axis: &Vec3, dt: f64) -> f64 {
        let origin = &triangle.0[0];
        let (low, mut high) = (other.heights(origin, axis, dt), [triangle.height(origin, axis); 2]);
        if self.first_spins() && dt > 0.0 {
            high = self.mover(triangle).heights(origin, &-axis, dt).map(|height| -height);
        }
        // A NaN at the end, from an endless step, must be the one that is kept.
        min(low[0] - high[0], low[1] - high[1])
    }

    /// The best such bound from a few likely axes, or the first that is over `level`.
    #[inline]
    pub(super) fn least_gap(&self, parts: &Parts, hint: Option<&Vec3>, dt: f64, level: f64) -> f64 {
        let collider = &parts.other.collider;
        if collider.plane_normal().is_some() {
            return f64::MIN;
        }
        let mut best = hint.map_or(f64::MIN, |axis| max(self.gap_along(parts, axis, dt), f64::MIN));
        let middle = collider.middle();
        if best <= level
            && let Some(normal) = parts.triangle.normal()
        {
            let side = 1f64.copysign(normal.dot(&(middle - parts.triangle.0[0])));
            best = max(self.gap_along(parts, &(normal * side), dt), best);
        }
        if best <= level
            && let Some(axis) = direction(&parts.triangle.offset_to(&middle))
        {
            best = max(self.gap_along(parts, &axis, dt), best);
        }
        best
    }

    /// Whether the parts surely stay more than `margin` apart.
    #[inline]
    pub(super) fn stay_apart(&self, parts: &Parts, hint: Option<&Vec3>, dt: f64, margin: f64) -> bool {
        let mut level = margin + parts.rounding(0.0) + 16.0 * f64::EPSILON * length(&parts.other.velocity) * dt;
        if self.spins() {
            let far = |pivot: &Vec3| length(&(pivot - parts.triangle.0[0]));
            level += 64.0 * f64::EPSILON * (far(&self.pivot) + far(&parts.other.pivot));
        }
        self.least_gap(parts, hint, dt, level) > level
    }
}
