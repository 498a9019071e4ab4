//! Two turning shapes, and their gap at any time.

use super::turner::Turner;
use crate::geometry::Collider;
use crate::narrow_phase::convex::difference::Difference;
use crate::narrow_phase::convex::gap::Heading;
use crate::narrow_phase::convex::gjk::Bounds;
use crate::narrow_phase::convex::simplex::{Simplex, Vertex};
use crate::narrow_phase::mover::Course;
use crate::narrow_phase::tolerances::TOLERANCE;
use crate::support::math::{Vec3, length, max, min};
use nalgebra::Matrix3;

/// Positions are from the first one's pivot, along the world's axes. A half-space is the first.
pub(super) struct Pair<'a> {
    pub turners: [Turner<'a>; 2],
    /// Of the second one's pivot at time 0, and its velocity.
    offset: Vec3,
    pub velocity: Vec3,
    /// The normal of the half-space in its own frame, if there is one.
    pub plane: Option<Vec3>,
    pub tolerance: f64,
    /// The best precision that a gap can have. A share of the tolerance usually does.
    pub finest: f64,
    /// What each shape stays within, once a march has been long enough to pay for finding that.
    pub envelopes: Option<[Collider<'a>; 2]>,
    set: Difference<'a>,
    /// The nearest points at the last sample, which the next one starts from.
    simplex: Simplex,
}

/// The pair at one time.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub time: f64,
    pub rotations: [Matrix3<f64>; 2],
    /// Of the second one's pivot.
    pub offset: Vec3,
    pub gap: Bounds,
}

impl<'a> Pair<'a> {
    #[inline]
    pub fn new(course: &Course<'a>) -> Self {
        let [a, b] = course.movers;
        let (turners, offset, velocity) = ([Turner::new(a), Turner::new(b)], b.pivot - a.pivot, course.velocity());
        let sizes = [a.collider.shape.size(), b.collider.shape.size()];
        let (smaller, larger) = (min(sizes[0], sizes[1]), max(sizes[0], sizes[1]));
        let extent = length(&offset) + turners[0].arm + turners[1].arm + length(&turners[0].pivot);
        // None is so fine that rounding hides it.
        let (usual, noise) = (TOLERANCE * smaller, a.collider.shape.core.noise() + b.collider.shape.core.noise());
        let least = 1e-10 * if larger.is_finite() { larger } else { smaller } + 1e-12 * extent + 32.0 * noise + 1e-30;
        let tolerance = max(course.tolerance.unwrap_or(usual), least);
        let mut set = Difference::new([&a.collider.shape, &b.collider.shape], Matrix3::identity(), extent, 0.0);
        let finest = set.precision;
        set.precision = max(finest, min(tolerance, usual) / 1024.0);
        let (plane, simplex) = (a.collider.plane_normal(), Simplex::default());
        Self { turners, offset, velocity, plane, tolerance, finest, envelopes: None, set, simplex }
    }

    pub fn radius(&self) -> f64 {
        self.set.radius
    }

    pub fn offset_at(&self, time: f64) -> Vec3 {
        self.offset + self.velocity * time
    }

    /// From now on gaps have the finest precision.
    pub fn sharpen(&mut self) {
        self.set.precision = self.finest;
    }

    pub fn revolve(&mut self, sides: u16) {
        let [a, b] = &mut self.turners;
        self.envelopes = a.revolve(sides).zip(b.revolve(sides)).map(Into::into);
    }

    /// The origin of the second's frame in that of the first.
    fn target(&self, [first, second]: &[Matrix3<f64>; 2], offset: &Vec3) -> Vec3 {
        first.tr_mul(&(offset - second * self.turners[1].pivot)) + self.turners[0].pivot
    }

    /// Only the gap's height over `level` is wanted.
    pub fn sample(&mut self, time: f64, level: f64) -> Sample {
        let ([a, b], offset) = (&self.turners, self.offset_at(time));
        let rotations @ [first, second] = [a.rotation_at(time), b.rotation_at(time)];
        let gap = if let Some(own) = self.plane {
            let normal = first * own;
            let gap = normal.dot(&(offset + b.support(&second, &-normal))) + own.dot(&a.pivot) - self.radius();
            Bounds { lower: gap, upper: gap, normal }
        } else {
            let rotation = first.tr_mul(&second);
            for Vertex { point, on_first } in self.simplex.slots_mut() {
                *point = *on_first - rotation * self.set.rotation.tr_mul(&(*on_first - *point));
            }
            self.set.rotation = rotation;
            let heading = Heading {
                velocity: first.tr_mul(&self.velocity),
                spins: [first.tr_mul(&a.spin), first.tr_mul(&b.spin)],
            };
            let target = self.target(&rotations, &offset);
            let gap = self.set.gap(&target, &heading, &mut self.simplex, level);
            Bounds { normal: first * gap.normal, ..gap }
        };
        Sample { time, rotations, offset, gap }
    }

    /// The nearest points of the cores at the last sample, in the frame of the first.
    pub fn witness(&mut self, Sample { rotations, offset, gap, .. }: &Sample) -> &Simplex {
        let gap = Bounds { normal: rotations[0].tr_mul(&gap.normal), ..*gap };
        self.set.find_witness(&self.target(rotations, offset), &gap, &mut self.simplex);
        &self.simplex
    }

    /// The nearest points of the two surfaces at the last sample.
    pub fn points(&mut self, sample @ Sample { rotations, offset, gap, .. }: &Sample) -> [Vec3; 2] {
        if self.plane.is_some() {
            let second = &self.turners[1];
            let lowest = second.shape.core.central_support(&rotations[1].tr_mul(&-gap.normal));
            let lowest = offset + rotations[1] * (lowest - second.pivot) - gap.normal * second.shape.radius;
            return [lowest - gap.normal * gap.lower, lowest];
        }
        self.witness(sample);
        let (target, normal, first) =
            (self.target(rotations, offset), rotations[0].tr_mul(&gap.normal), &self.turners[0]);
        let points = self.set.surface_points(&target, &normal, &self.simplex, first.shape.radius);
        points.map(|point| rotations[0] * (point - first.pivot))
    }

    /// How far the second shape would go along the last sample's normal to pass right through the first.
    pub fn thickness(&self, Sample { rotations, gap, .. }: &Sample) -> f64 {
        if self.plane.is_some() { f64::INFINITY } else { self.set.width(&rotations[0].tr_mul(&gap.normal)) }
    }
}
