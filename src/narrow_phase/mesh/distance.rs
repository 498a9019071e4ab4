//! How near a body comes to a mesh.

use super::candidates::Candidates;
use super::pair::{Found, MeshPair, Parts};
use super::retreat::Retreat;
use super::start::Lift;
use super::triangle::Triangle;
use crate::geometry::Aabb;
use crate::narrow_phase::event::{Impact, Nearest, Touch, Triangles};
use crate::narrow_phase::mover::{Course, Mover};
use crate::support::math::{Vec3, direction, length, max, max_norm, min};
use core::cell::Cell;
use core::ops::ControlFlow::Continue;

impl MeshPair<'_> {
    /// At time 0, unless they are more than `limit` apart. Of equally near triangles it gives the lowest.
    #[inline(never)]
    pub fn nearest(&self, limit: f64) -> Option<(Nearest, Triangles)> {
        let (found, triangles) = self.least(0.0, limit, &|parts| self.separation(parts))?;
        Some((self.nearest_to_world(found), triangles))
    }

    /// The course gives the step and the settings.
    #[inline(never)]
    pub fn closest_approach(&self, course: &Course) -> (Nearest, Triangles) {
        let moves = course.dt > 0.0 && (self.spins() || self.other.velocity != Vec3::zeros());
        let measure = |parts: &Parts| match moves {
            true => self.course([&self.mover(&parts.triangle), parts.other], course).closest_approach(),
            false => self.separation(parts),
        };
        let (mut found, mut triangles) = self.least(course.dt, f64::INFINITY, &measure).unwrap_or_default();
        // The way out of one triangle may lead into the next.
        if !moves
            && found.distance <= 0.0
            && let Some(Found { impact, offsets }) = self.way_out(course)
        {
            let Impact { touch: Touch { point, normal, .. }, depth, .. } = impact;
            let points = [0.5, -0.5].map(|side| point + normal * (side * depth));
            (found, triangles) =
                (Nearest { distance: -max(depth, 0.0), points, normal, ..found }, self.triangles(offsets));
        }
        (self.nearest_to_world(found), triangles)
    }

    /// For a pair that overlaps.
    fn way_out(&self, course: &Course) -> Option<Found> {
        if !self.is_hollow() {
            return Some(self.deepest_contact(&Candidates::Many, course, &Lift::default())?.found);
        }
        let Retreat { by, clearance, stops } = self.retreat(course)?;
        let mut found = *stops.first()?;
        let Impact { touch: Touch { point, normal, .. }, depth, .. } = &mut found.impact;
        *normal = direction(&by).filter(|_| stops.len() > 1).unwrap_or(*normal);
        *depth = normal.dot(&by) - clearance;
        *point -= *normal * (0.5 * *depth);
        Some(found)
    }

    /// By branch and bound.
    fn least(&self, dt: f64, limit: f64, measure: &dyn Fn(&Parts) -> Nearest) -> Option<(Nearest, Triangles)> {
        let (limit, mut best) = (Cell::new(limit), None::<(Nearest, Triangles)>);
        let tree = &self.surface.tree;
        let bound_of_other = |mover: &Mover| {
            let (least, mut found) = (Cell::new(limit.get()), f64::INFINITY);
            let _ = tree.by_bound(&self.gap_to_boxes(mover, dt), &least, &mut |_, bound| {
                found = min(bound, found);
                least.set(bound.next_down());
                Continue(())
            });
            found
        };
        let _ = self.for_each_other(&bound_of_other, &limit, &mut |second, other| {
            tree.by_bound(&self.gap_to_boxes(other, dt), &limit, &mut |first, _| {
                let parts = &Parts { offsets: [first, second], triangle: Triangle::at(self.surface, first), other };
                // Two flat faces are equally near in all their pairs of triangles, and one of those will do.
                let tie = if self.other_mesh.is_some() && best.is_some() { 4.0 * parts.rounding(0.0) } else { 0.0 };
                if !self.stay_apart(parts, best.as_ref().map(|best| &best.0.normal), dt, limit.get() - tie) {
                    let (found, triangles) = (measure(parts), self.triangles(parts.offsets));
                    let rank = |found: &Nearest, triangles| (found.distance, found.time, triangles);
                    if found.distance <= limit.get()
                        && best.is_none_or(|best| rank(&found, triangles) < rank(&best.0, best.1))
                    {
                        limit.set(found.distance);
                        best = Some((found, triangles));
                    }
                }
                Continue(())
            })
        });
        best
    }

    /// A bound under the mover's gap to whatever is in a box of the first mesh, throughout the step.
    fn gap_to_boxes<'s>(&'s self, mover: &'s Mover, dt: f64) -> impl Fn(&Aabb<f64>) -> f64 + 's {
        let (plane, travel) = (mover.collider.plane_normal(), mover.velocity * dt);
        let path = mover.path(dt, &Vec3::zeros());
        let (middle, extent) = (path.centre + travel * 0.5, path.half_extents + travel.abs() * 0.5);
        let is_point = mover.collider.is_ball() && travel == Vec3::zeros() && !(mover.spins() && dt > 0.0);
        move |aabb| {
            let (centre, half) = (aabb.centre(), aabb.size() * 0.5);
            let farthest = |from: &Vec3| length(&((centre - from).abs() + half));
            let swing =
                |spin: &Vec3, arm: f64| if *spin == Vec3::zeros() { 0.0 } else { min(length(spin) * dt, 2.0) * arm };
            let own_swing = if self.first_spins() { swing(&self.spin, farthest(&self.pivot)) } else { 0.0 };
            let slack =
                64.0 * f64::EPSILON * (max_norm(&centre) + max_norm(&half) + max_norm(&middle) + max_norm(&extent));
            let gap = if let Some(normal) = plane {
                let still = normal.dot(&(centre - mover.collider.origin())) - normal.abs().dot(&half);
                still
                    - max(normal.dot(&travel), 0.0)
                    - swing(&mover.spin, farthest(&mover.pivot) + own_swing + length(&travel))
            } else if is_point {
                let outside = ((mover.collider.origin() - centre).abs() - half).sup(&Vec3::zeros());
                length(&outside) - mover.collider.shape.radius
            } else {
                let apart = (middle - centre).abs() - half - extent;
                let by_boxes = if apart.max() > 0.0 { length(&apart.sup(&Vec3::zeros())) } else { apart.max() };
                // The axis from the box to where the mover passes it.
                let share = min(max((centre - path.centre).dot(&travel) / travel.dot(&travel), 0.0), 1.0);
                let passing = path.centre + travel * share;
                let by_axis = direction(&(passing - Vec3::from(aabb.nearest_point(passing.into())))).map(|axis| {
                    let [start, end] = mover.heights(&centre, &axis, dt);
                    min(start, end) - axis.abs().dot(&half) - 2.0 * mover.collider.shape.core.noise()
                });
                max(by_axis.unwrap_or(f64::MIN), by_boxes)
            };
            gap - own_swing - slack
        }
    }
}
