//! Which parts of a pair may touch.

use super::pair::{MeshPair, Parts};
use super::triangle::Triangle;
use crate::geometry::{Aabb, Collider, Core, Path, Visit};
use crate::narrow_phase::mover::Mover;
use crate::narrow_phase::quadratic::{Graze, Quadratic};
use crate::support::math::{Vec3, length, length_and_direction, max, max_norm, min, sqrt, unit_scale};
use core::cell::Cell;
use core::ops::ControlFlow::{self, Break, Continue};

/// Up to so many radians, the arc of a body past a turning mesh is as good as its chord.
const SHORT_TURN: f64 = 0.05;

pub(super) type VisitParts<'a> = &'a mut dyn FnMut(&Parts) -> ControlFlow<()>;

impl Mover<'_> {
    /// A box that holds it for so long, with room for rounding. Not for a half-space.
    #[inline]
    pub(super) fn path(&self, span: f64, margin: &Vec3) -> Path {
        let Collider { shape, pose } = &self.collider;
        let of_corners = |low: Vec3, high: Vec3| ((low + high) * 0.5, (high - low) * 0.5);
        let (middle, mut half) = match &shape.core {
            Core::Point => (Vec3::zeros(), Vec3::zeros()),
            Core::Cuboid { half_extents } => {
                (Vec3::zeros(), pose.rotation.map_or(*half_extents, |axes| axes.abs() * half_extents))
            }
            Core::Segment { end } => (pose.vector_to_world(end) * 0.5, pose.vector_to_world(end).abs() * 0.5),
            Core::Triangle([a, b, c]) => {
                let (b, c) = (pose.vector_to_world(b), pose.vector_to_world(c));
                of_corners(a.inf(&b).inf(&c), a.sup(&b).sup(&c))
            }
            core => {
                let axes = pose.matrix().transpose();
                let side = |sign: f64, a: usize| axes.column(a).dot(&core.support(&(axes.column(a) * sign)));
                of_corners(Vec3::from_fn(|a, _| side(-1.0, a)), Vec3::from_fn(|a, _| side(1.0, a)))
            }
        };
        let mut centre = pose.translation + middle;
        if self.spins() {
            // A point moves along a chord across the axis of the spin, and stays in the ball around the pivot.
            let (arm, (rate, axis)) = (self.arm(), length_and_direction(&self.spin));
            let across = axis.unwrap_or_default().map(|along| sqrt(max(1.0 + 1e-15 - along * along, 0.0)));
            half += across * (min(rate * span, 2.0) * arm);
            let (low, high) = (self.pivot.add_scalar(-arm), self.pivot.add_scalar(arm));
            (centre, half) = of_corners((centre - half).sup(&low), (centre + half).inf(&high));
        }
        let slack =
            64.0 * f64::EPSILON * (max_norm(&centre) + max_norm(&half) + shape.radius) + 2.0 * shape.core.noise();
        Path { centre, half_extents: (half + margin).add_scalar(shape.radius + slack), velocity: self.velocity }
    }

    /// How far its core reaches from its pivot.
    #[inline]
    pub(super) fn arm(&self) -> f64 {
        self.collider.shape.core.bounding_radius(&self.collider.pose.point_to_local(&self.pivot))
    }
}

impl MeshPair<'_> {
    /// Visits at least the parts that come within `margin` on each axis by the limit, roughly in order
    /// of time and each once. The visitor may lower the limit.
    pub(super) fn for_each_near(&self, margin: &Vec3, limit: &Cell<f64>, visit: VisitParts) -> ControlFlow<()> {
        self.for_each_other(
            &|mover| {
                let soonest = Cell::new(limit.get());
                let mut first = f64::INFINITY;
                let _ = self.search(mover, margin, &soonest, &mut |_, time| {
                    first = min(time, first);
                    soonest.set(min(time, soonest.get()));
                    if time > 0.0 { Continue(()) } else { Break(()) }
                });
                first
            },
            limit,
            &mut |second, other| {
                self.search(other, margin, limit, &mut |first, _| {
                    visit(&Parts { offsets: [first, second], triangle: Triangle::at(self.surface, first), other })
                })
            },
        )
    }

    /// Visits the other shape, or those of its triangles whose boxes have a bound within the limit.
    pub(super) fn for_each_other(
        &self,
        bound: &dyn Fn(&Mover) -> f64,
        limit: &Cell<f64>,
        visit: &mut dyn FnMut(u32, &Mover) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(mesh) = &self.other_mesh else { return visit(0, &self.other) };
        let bound = |aabb: &Aabb<f64>| bound(&self.other_mover(Collider::around(aabb, &mesh.pose)));
        mesh.surface.tree.by_bound(&bound, limit, &mut |offset, _| {
            visit(offset, &self.other_mover(mesh.triangle_at(offset).collider()))
        })
    }

    /// Visits the first mesh's triangles whose box the mover reaches.
    pub(super) fn search(&self, mover: &Mover, margin: &Vec3, limit: &Cell<f64>, visit: Visit) -> ControlFlow<()> {
        let span = limit.get();
        match mover.collider.plane_normal() {
            Some(normal) => {
                let margin = normal.abs().dot(margin);
                self.surface.tree.by_bound(&|aabb| self.plane_entry(mover, &normal, aabb, [margin, span]), limit, visit)
            }
            None if self.first_spins() && span > 0.0 => self.search_turning(&mover.path(span, margin), limit, visit),
            None => self.surface.tree.along(&mover.path(span, margin), limit, visit),
        }
    }

    /// No later than a half-space reaches the box.
    fn plane_entry(&self, plane: &Mover, normal: &Vec3, aabb: &Aabb<f64>, [margin, span]: [f64; 2]) -> f64 {
        let (offset, half) = (aabb.centre() - plane.collider.origin(), aabb.size() * 0.5);
        let slack = 64.0 * f64::EPSILON * (max_norm(&offset) + max_norm(&half) + max_norm(&aabb.centre()));
        let gap = normal.dot(&offset) - normal.abs().dot(&half) - margin - slack;
        let farthest = |from: &Vec3| length(&((aabb.centre() - from).abs() + half));
        let mut closing = normal.dot(&plane.velocity) + 8.0 * f64::EPSILON * max_norm(&plane.velocity);
        if self.first_spins() {
            closing += length(&self.spin) * farthest(&self.pivot);
        }
        if plane.spins() {
            let (speed, orbit) =
                (length(&plane.velocity), if self.first_spins() { farthest(&self.pivot) } else { 0.0 });
            closing += 2.0 * speed + length(&plane.spin) * (farthest(&plane.pivot) + 2.0 * orbit + speed * span);
        }
        if gap <= 0.0 { 0.0 } else { gap / max(closing, 0.0) }
    }

    /// As seen from a mesh that turns, a straight path bends. It stays near its chord for a short turn,
    /// and for any turn within a ring around the axis.
    #[inline(never)]
    fn search_turning(&self, path: &Path, limit: &Cell<f64>, visit: Visit) -> ControlFlow<()> {
        let (tree, (rate, axis)) = (&self.surface.tree, length_and_direction(&self.spin));
        let (axis, radius, velocity) = (axis.unwrap_or_default(), length(&path.half_extents), path.velocity);
        // Only the time in the ball that the mesh stays in counts.
        let ball = length(&((tree.bounds.centre() - self.pivot).abs() + tree.bounds.size() * 0.5)) + radius;
        let (offset, speed) = (path.centre - self.pivot, length(&velocity));
        let (scale, pace) = (unit_scale(ball + max_norm(&offset)), unit_scale(speed));
        let quadratic =
            Quadratic::new(&(offset * scale), &(velocity * pace), (ball + 1e-9 * max_norm(&offset)) * scale * 1.001);
        let entry = if quadratic.starts_inside() { Some(0.0) } else { quadratic.entry(Graze::Hits) };
        let Some(start) = entry.map(|time| time / scale * pace).filter(|&time| time <= limit.get()) else {
            return Continue(());
        };
        let end = if speed > 0.0 { min(start + 4.0 * ball / speed, limit.get()) } else { limit.get() };
        let ends = [start, end].map(|time| offset + velocity * time);
        let across = |offset: &Vec3| offset - axis * axis.dot(offset);
        let (angle, farthest) = (rate * (end - start), max(length(&across(&ends[0])), length(&across(&ends[1]))));
        let slack = 1e-12 * (ball + max_norm(&offset) + max_norm(&self.pivot));

        // An arc strays from its chord by at most an eighth of its acceleration times the time squared.
        let [from, to] = [start, end].map(|time| self.pose_at(time));
        let stray = 0.125 * angle * (angle * farthest + 2.0 * speed * (end - start))
            + min(angle, 2.0) * radius
            + slack * (1.0 + rate * end);
        let centre = from.point_to_local(&(self.pivot + ends[0]));
        let chord = Path {
            centre,
            half_extents: (from.matrix().transpose().abs() * path.half_extents).add_scalar(stray),
            velocity: to.point_to_local(&(self.pivot + ends[1])) - centre,
        };
        // The chord's time is a share of the whole.
        let time_of = |share: f64| max(start + share * (end - start) - 1e-12 * end, 0.0);
        if angle <= SHORT_TURN && rate * end < 1e6 {
            let shares = Cell::new(1.0);
            return tree.along(&chord, &shares, &mut |offset, share| {
                visit(offset, time_of(share))?;
                shares.set(min((limit.get() - start + 1e-12 * end) / (end - start), 1.0));
                Continue(())
            });
        }
        let (travel, heights) = (across(&(ends[1] - ends[0])) * scale, ends.map(|end| axis.dot(&end)));
        let share = min(max(-(across(&ends[0]) * scale).dot(&travel) / travel.dot(&travel), 0.0), 1.0);
        let nearest = length(&across(&(ends[0] + (ends[1] - ends[0]) * share)));
        let entry = |aabb: &Aabb<f64>| {
            let (centre, half) = (aabb.centre() - self.pivot, aabb.size() * 0.5);
            let (height, tall) = (axis.dot(&centre), axis.abs().dot(&(half + path.half_extents)) + slack);
            let (out, wide) = (length(&across(&centre)), length(&half) + radius + slack);
            let is_level = height + tall >= min(heights[0], heights[1]) && height - tall <= max(heights[0], heights[1]);
            match (is_level && out + wide >= nearest && out - wide <= farthest, angle <= 2.0 && rate * end < 1e6) {
                (false, _) => f64::INFINITY,
                (true, false) => time_of(0.0),
                (true, true) => Some(chord.entry(aabb)).filter(|&share| share <= 1.0).map_or(f64::INFINITY, time_of),
            }
        };
        tree.by_bound(&entry, limit, visit)
    }
}
