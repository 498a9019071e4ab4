//! Questions about the stepper's present state.

use super::neighbours::structures::Neighbours;
use super::particles::particle::Role;
use super::prediction::meeting::Meeting;
use super::stepper::Stepper;
use crate::error::{Fault, Result};
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::fronts::queries::query::sealed::{Source, Structures};
use crate::fronts::queries::query::{Query, Searchable};
use crate::geometry::{Aabb, Bounded, Edges, Image, Pair, Periods, RigidBody, Scalar, narrow3, widen3};
use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::spatial::periodic::Images;
use crate::support::math::{Vec3, max_norm};
use alloc::vec::Vec;
use core::fmt;

/// A region may span this many periods.
const WIDEST: f64 = 16.0;

/// Copies of a [`Stepper`]'s bodies at one time, for rays, shape casts, overlaps and nearest bodies.
///
/// In periodic space it has each image that reaches into its region. A query doesn't wrap, and one that reaches two
/// images of a body finds its index twice.
///
/// ```
/// use sweptgrid::{Ray, RigidBody, Stepper};
///
/// let mut stepper = Stepper::new(vec![RigidBody::sphere([0.0; 3], 0.5).with_velocity([2.0, 0.0, 0.0])])?;
/// stepper.advance(2.0)?;
/// let hit = stepper.snapshot()?.query().first_hit(&Ray::new([0.0; 3], [1.0, 0.0, 0.0])).unwrap();
/// assert_eq!((hit.index, hit.time), (0, 3.5));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot<T: Scalar> {
    grid: SpatialHashGrid<T>,
    bodies: Vec<RigidBody<T>>,
    /// In the stepper.
    indices: Vec<u32>,
}

impl<T: Scalar> fmt::Debug for Snapshot<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("len", &self.bodies.len()).finish_non_exhaustive()
    }
}

struct Copies<'a, T: Scalar>(&'a Snapshot<T>);

impl<T: Scalar> Searchable<T> for Copies<'_, T> {
    type Id = usize;
}

impl<T: Scalar> Source<T, usize> for Copies<'_, T> {
    #[inline(always)]
    fn structures(&self) -> Structures<'_, T> {
        Structures { grid: Some(&self.0.grid), trees: [None; 3], half_spaces: &self.0.grid.scene.half_spaces }
    }

    #[inline(always)]
    fn body(&self, handle: u32) -> Option<(usize, impl Bounded<T>)> {
        Some((self.0.indices[handle as usize] as usize, &self.0.bodies[handle as usize]))
    }
}

impl<T: Scalar> Snapshot<T> {
    fn new(bodies: Vec<RigidBody<T>>, indices: Vec<u32>) -> Result<Self> {
        let mut grid = SpatialHashGrid::default();
        grid.populate(&bodies)?;
        Ok(Self { grid, bodies, indices })
    }

    /// All queries. They name bodies by their indices in the stepper.
    pub fn query(&self) -> Query<T, impl Searchable<T, Id = usize> + '_> {
        Query::new(Copies(self))
    }
}

impl<T: Scalar> Stepper<T> {
    /// All bodies as they are at [`time`](Self::time). In periodic space its region is the periodic box.
    ///
    /// # Errors
    /// If a body has gone beyond the range of `T`, or spans over 16 periods of a box that is nearly flat.
    pub fn snapshot(&self) -> Result<Snapshot<T>> {
        let periods = &self.engine.particles.periods;
        if let Some(slant) = &periods.slant {
            return self.snapshot_of_slanted(&slant.given);
        }
        let open = periods.sides.map(|side| if side > 0.0 { 0.0 } else { f64::INFINITY });
        self.snapshot_of(Aabb::new(periods.origin - open, periods.origin + periods.sides + open))
    }

    /// Only what a query within a region can find, at a cost that follows the bodies there. In periodic space the
    /// region may be anywhere, and across the faces of the box.
    ///
    /// # Errors
    /// If the region is inverted, has a NaN or spans over 16 periods, or as for [`snapshot`](Self::snapshot).
    pub fn snapshot_within(&self, region: &Aabb<T>) -> Result<Snapshot<T>> {
        let (region, periods) = (region.widened(), &self.engine.particles.periods);
        let (span, sides) = (if region.is_ordered() { periods.span(&region) } else { region }, periods.sides);
        for a in 0..3 {
            let size = if span.min[a] == span.max[a] { 0.0 } else { span.max[a] - span.min[a] };
            let is_good = size >= 0.0 && (sides[a] == 0.0 || (size <= WIDEST * sides[a] && span.min[a].is_finite()));
            Fault::unless(is_good, "the region's size", size, "from 0 up to the limit of 16 periods")
                .map_err(Fault::argument)?;
        }
        self.snapshot_of(region)
    }

    fn snapshot_of(&self, region: Aabb<f64>) -> Result<Snapshot<T>> {
        let particles = &self.engine.particles;
        let (periods, offset) = (&particles.periods, particles.frame.view(particles.now, &particles.periods).offset);
        // The search is near the periodic box, in the spheres' frame.
        let open = periods.open_axes();
        let corner = Vec3::from_fn(|a, _| if open[a] == 0.0 { region.min[a] - offset[a] } else { 0.0 });
        let back = corner - periods.wrap(corner) + offset;
        let near = Aabb::new(region.min.map(|x| x.clamp(-1e200, 1e200)), region.max.map(|x| x.clamp(-1e200, 1e200)))
            .translated(&-back);
        let (mut bodies, mut indices) = (Vec::new(), Vec::new());
        for (index, image) in
            self.found_in(&near.grown([1e-9 * max_norm(&periods.sides); 3]), &mut Candidates::default())
        {
            let mut body = self.body(index as usize).expect("it was found");
            if !periods.is_open() && particles.role(index) != Role::HalfSpace {
                body.set_position(narrow3::<T, [T; 3]>(
                    particles.in_world(index)[0] + periods.shift(image) + (back - offset),
                ));
            }
            if body.aabb().widened().overlaps(&region) {
                bodies.push(body);
                indices.push(index);
            }
        }
        Snapshot::new(bodies, indices)
    }

    /// Each body, and each image of it that reaches into the box that the caller gave.
    fn snapshot_of_slanted(&self, edges: &Edges) -> Result<Snapshot<T>> {
        let particles = &self.engine.particles;
        let given = Periods { sides: edges.heights, ..Periods::default() };
        let corner = edges.normals * particles.periods.origin;
        let (inside, mut bodies, mut indices) = (Aabb::new(corner, corner + edges.heights), Vec::new(), Vec::new());
        for (index, body) in (0..particles.index_end()).filter_map(|index| Some((index as u32, self.body(index)?))) {
            let span = if particles.role(index) == Role::HalfSpace {
                Aabb::at(inside.centre().into())
            } else {
                edges.span(&body.aabb().widened())
            };
            for (&size, side) in span.size().iter().zip(&edges.heights).filter(|(_, side)| **side > 0.0) {
                let expected = "within the limit of 16 periods; use `snapshot_within`";
                Fault::unless(size <= WIDEST * side, "size", size, expected)
                    .map_err(|fault| fault.at(index as usize))?;
            }
            for image in Images::new(&inside, Some(&span), &given) {
                let position = widen3(body.position()) + edges.vectors * Vec3::from(image.map(f64::from));
                bodies.push(body.clone().with_position(narrow3::<T, [T; 3]>(position)));
                indices.push(index);
            }
        }
        Snapshot::new(bodies, indices)
    }

    /// At least the bodies and images in a box, each once and in order, and every half-space.
    fn found_in(&self, aabb: &Aabb<f64>, scratch: &mut Candidates) -> Vec<(u32, Image)> {
        let (particles, Neighbours { spheres, obstacles, .. }) = (&self.engine.particles, &self.engine.neighbours);
        let mut found: Vec<_> = particles.half_spaces.iter().map(|&body| (body, [0; 3])).collect();
        Neighbours::in_box((spheres, obstacles), particles, (aabb, true), scratch, &mut |body, image| {
            found.push((body, image))
        });
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The two bodies that block each other and yet overlap most, and by how much. Overlaps come only from where
    /// bodies were put, and from rounding. The stepper lets them part, and never get deeper. It visits every body.
    pub fn deepest_overlap(&self) -> Option<(Pair, f64)> {
        let (particles, mut scratch, mut deepest) = (&self.engine.particles, Candidates::default(), None);
        for sphere in particles.with_role(Role::Sphere) {
            let aabb = Aabb::at(particles.present(sphere).position().into()).grown([particles.radius(sphere); 3]);
            for (other, image) in self.found_in(&aabb, &mut scratch) {
                let meeting = Meeting::new(particles, sphere, other, image);
                if meeting.mover == sphere && particles.may_meet(sphere, other) == Some(false) {
                    let depth = -meeting.gap(particles, particles.now);
                    if depth > deepest.map_or(0.0, |(_, depth)| depth) {
                        deepest = Some((Pair::new(sphere, other), depth));
                    }
                }
            }
        }
        deepest
    }
}
