//! Half-spaces against boxes.

use super::moving_box::{MovingBox, SLACK};
use super::slab::Interval;
use crate::geometry::{Aabb, Bounded, Scalar, widen3};
use crate::support::math::{Vec3, length, max, min};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MovingPlane {
    pub point: Vec3,
    pub normal: Vec3,
    pub velocity: Vec3,
    pub margin: f64,
    /// How far the tip of the normal can move during the step.
    pub tilt: f64,
    /// From the point to the pivot that it tilts about.
    pub arm: f64,
}

impl MovingPlane {
    /// The body's plane if it is a half-space. Without `dt` it has no motion and no margin.
    #[inline(always)]
    pub fn of<T: Scalar>(body: &impl Bounded<T>, dt: Option<T>) -> Option<Self> {
        let body = body.as_rigid_body().filter(|body| body.is_half_space())?;
        let (point, normal) = (widen3(body.position()), body.collider().plane_normal()?);
        let still = Self { point, normal, velocity: Vec3::zeros(), margin: 0.0, tilt: 0.0, arm: 0.0 };
        Some(dt.map_or(still, |dt| Self {
            velocity: widen3(body.velocity()),
            margin: body.margin().widen(),
            tilt: min(length(&widen3(body.angular_velocity()).cross(&normal)) * dt.widen() * (1.0 + SLACK), 2.0),
            arm: length(&widen3(body.own_pivot().unwrap_or_default())) * (1.0 + SLACK),
            ..still
        }))
    }

    pub fn at_rest(&self) -> Self {
        Self { velocity: Vec3::zeros(), margin: 0.0, tilt: 0.0, ..*self }
    }

    /// The height of the box's lowest corner, rounded down.
    #[inline]
    pub fn clearance(&self, aabb: &Aabb<f64>) -> f64 {
        let term = |a: usize| {
            let corner = if self.normal[a] < 0.0 { aabb.max[a] } else { aabb.min[a] };
            // A quarter of each, so that a box as large as the scalar allows stays finite.
            self.normal[a] * (0.25 * corner - 0.25 * self.point[a])
        };
        let [x, y, z] = [term(0), term(1), term(2)];
        4.0 * (x + y + z - SLACK * (x.abs() + y.abs() + z.abs())) - self.margin * (1.0 + SLACK)
    }

    /// As `MovingBox::overlap`.
    #[inline]
    pub fn overlap<T: Scalar>(&self, moving: &MovingBox<T>, dt: f64) -> Option<Interval> {
        let (aabb, travel) = (moving.aabb.widened(), (widen3(moving.velocity) - self.velocity) * dt);
        let mut start = self.clearance(&aabb);
        let mut rise = self.normal.dot(&travel) - SLACK * self.normal.abs().dot(&travel.abs());
        if self.tilt > 0.0 {
            // A tilt lifts the plane under a point by at most the tilt times its distance.
            let far =
                Vec3::from_fn(|a, _| max((aabb.min[a] - self.point[a]).abs(), (aabb.max[a] - self.point[a]).abs()));
            rise -= self.tilt * (length(&far) + self.arm + length(&travel));
            start = min(start, f64::MAX);
        }
        if start <= 0.0 {
            Some(Interval { enter: 0.0, exit: if rise > 0.0 { min(-start / rise * (1.0 + SLACK), 1.0) } else { 1.0 } })
        } else {
            (start <= -rise).then(|| Interval { enter: start / -rise * (1.0 - SLACK), exit: 1.0 })
        }
    }

    /// A box around the part of `region` that the half-space covers at some time, as seen from a
    /// frame that moves at `reference_velocity`. It may be inverted.
    pub fn clip(&self, region: &Aabb<f64>, reference_velocity: &Vec3, dt: f64) -> Aabb<f64> {
        let travel = (self.velocity - reference_velocity) * dt;
        let scale = (0..3).map(|a| {
            self.normal[a].abs() * (region.min[a].abs() + region.max[a].abs() + self.point[a].abs() + travel[a].abs())
        });
        let depth = max(self.normal.dot(&travel), 0.0) - self.clearance(region)
            + 8.0 * SLACK * (scale.sum::<f64>() + self.margin);
        let mut clipped = *region;
        if self.tilt > 0.0 || !depth.is_finite() {
            return clipped;
        }
        for a in 0..3 {
            let span = depth / self.normal[a];
            if self.normal[a] > 0.0 {
                clipped.max[a] = min(region.min[a] + span, region.max[a]);
            } else if self.normal[a] < 0.0 {
                clipped.min[a] = max(region.max[a] + span, region.min[a]);
            }
        }
        clipped
    }
}
