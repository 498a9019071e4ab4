//! Bodies at a point, in a box, within a radius, and nearest.

use super::query::{Query, Searchable};
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Aabb, Bounded, Collider, RigidBody, Scalar, narrow3, widen_limit, widen3};
use crate::narrow_phase::distance::nearest;
use crate::narrow_phase::event::Triangles;
use crate::narrow_phase::mesh::pair::{MeshPair, Placed};
use crate::narrow_phase::mover::Mover;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::dynamic_bvh::search::{Visit, Wanted};
use crate::spatial::dynamic_bvh::tree::DynamicBvh;
use crate::spatial::index::nearby::{NearestSearch, Verdict};
use crate::spatial::probe::{Ball, Probe, Ranking, Search, radius_around};
use crate::support::flow::Flow;
use crate::support::math::{Vec3, length, max};
use crate::support::simd::set_lanes;
use core::cell::Cell;
use core::ops::ControlFlow::{self, Continue};
use nalgebra::Point3;

/// The body nearest a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearestHit<T: Scalar, Id = usize> {
    /// The body's index, or its key.
    pub index: Id,
    /// To its exact shape. Zero from inside.
    pub distance: T,
    /// Its nearest point.
    pub point: Point3<T>,
    triangles: Triangles,
}

impl<T: Scalar, Id> NearestHit<T, Id> {
    /// The index of the nearest triangle, if the body is a mesh or a height field.
    pub fn triangle(&self) -> Option<usize> {
        self.triangles.indices()[0]
    }
}

/// A probe whose test can also be put to one body.
pub(crate) trait Region<T: Scalar>: Probe<T> {
    fn touches_box(&self, aabb: &Aabb<T>) -> bool;
    fn touches_plane(&self, plane: &MovingPlane) -> bool;

    fn touches(&self, body: &impl Bounded<T>) -> bool {
        MovingPlane::of(body, None).map_or_else(|| self.touches_box(&body.aabb()), |plane| self.touches_plane(&plane))
    }
}

impl<T: Scalar> Region<T> for Aabb<T> {
    fn touches_box(&self, aabb: &Aabb<T>) -> bool {
        self.overlaps(aabb)
    }

    fn touches_plane(&self, plane: &MovingPlane) -> bool {
        plane.at_rest().clearance(&self.intersection(&Aabb::everything()).widened()) <= 0.0
    }
}

impl<T: Scalar> Region<T> for Ball<T> {
    fn touches_box(&self, aabb: &Aabb<T>) -> bool {
        self.measure(self.offset_to(aabb)) <= self.limit()
    }

    fn touches_plane(&self, plane: &MovingPlane) -> bool {
        plane.at_rest().clearance(&Aabb::at(self.centre).widened()) <= self.radius.widen()
    }
}

impl<T: Scalar, S: Searchable<T>, F: Fn(S::Id) -> bool> Query<T, S, F> {
    fn for_each_in<R: Flow>(&self, region: &impl Region<T>, mut visit: impl FnMut(S::Id) -> R) {
        let test = |handle| {
            self.admit(handle).filter(|(_, body)| region.touches(body)).map_or(Continue(()), |(id, _)| visit(id).flow())
        };
        self.for_each_candidate(region, test);
    }

    /// Visits the handles of the half-spaces, and of the boxes that the probe finds.
    pub(super) fn for_each_candidate(&self, region: &impl Probe<T>, test: impl FnMut(u32) -> ControlFlow<()>) {
        if !region.bounds().is_ordered() {
            return;
        }
        let in_grid = |grid: &SpatialHashGrid<T>, wanted: Wanted, visit: Visit| {
            let (index, ids) = (&grid.scene.index, grid.scene.index.boxes().ids);
            let mut found = |block: usize, mask: u32| set_lanes(mask).try_for_each(|lane| visit(ids[block + lane]));
            grid.scene
                .sections(wanted)
                .try_for_each(|section| index.query(section, region, &mut Search::default(), &mut found))
        };
        let _ = self.candidates(in_grid, |tree, wanted, visit| tree.search(region, wanted, visit), test);
    }

    /// Visits the bodies whose box overlaps `aabb`.
    pub fn for_each_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(S::Id) -> R) {
        if aabb.is_ordered() {
            self.for_each_in(aabb, visit);
        }
    }

    /// Visits the bodies whose box is within `radius` of `centre`.
    pub fn for_each_in_radius<R: Flow>(&self, centre: impl Into<Point3<T>>, radius: T, visit: impl FnMut(S::Id) -> R) {
        if let Some(ball) = Ball::new(centre.into().into(), radius) {
            self.for_each_in(&ball, visit);
        }
    }

    /// Visits the bodies whose box contains `point`.
    pub fn for_each_at_point<R: Flow>(&self, point: impl Into<Point3<T>>, visit: impl FnMut(S::Id) -> R) {
        self.for_each_in_aabb(&Aabb::at(point.into().into()), visit);
    }

    /// The body whose exact shape is nearest `point` and within `max_radius`. A body that is no
    /// rigid body counts as its box. Of equally near ones it gives the lowest.
    pub fn nearest(&self, point: impl Into<Point3<T>>, max_radius: T) -> Option<NearestHit<T, S::Id>> {
        let point: [T; 3] = point.into().into();
        Ball::new(point, max_radius)?;
        let (least, mut best) = (Cell::new(widen_limit(max_radius)), None);
        let verdict = Cell::new(Verdict::Refused);
        let safely = |distance: f64| T::narrow_up(distance * (1.0 + 16.0 * T::ROUNDOFF));
        let consider = |handle| {
            if let Some((index, body)) = self.admit(handle) {
                verdict.set(Verdict::Weighed);
                // A box is cut down to its nearest point, so that a vast one loses no precision.
                let corner = || widen3(body.aabb().nearest_point(point));
                let collider = body.as_rigid_body().map_or_else(|| Collider::ball(corner(), 0.0), RigidBody::collider);
                let ball = Collider::ball(widen3(point), 0.0);
                let (found, triangles) = match Placed::of(&body) {
                    None => (nearest(&collider, &ball, &Vec3::zeros()), Triangles::NONE),
                    mesh => {
                        let [own, ball] = [collider, ball].map(Mover::still);
                        let found =
                            MeshPair::of([&own, &ball], [mesh, None]).and_then(|pair| pair.nearest(least.get()));
                        let Some(found) = found else { return Continue(()) };
                        found
                    }
                };
                // The index prunes by boxes, so rounding must not make a body nearer than its box.
                let mut distance = max(found.distance, 0.0);
                if distance <= least.get() {
                    distance = max(length(&(corner() - widen3(point))), distance);
                }
                if distance < least.get()
                    || (distance == least.get() && best.is_none_or(|best: NearestHit<T, _>| index < best.index))
                {
                    least.set(distance);
                    best = Some(NearestHit {
                        index,
                        distance: T::narrow(distance),
                        point: narrow3(if found.distance > 0.0 { found.points[0] } else { widen3(point) }),
                        triangles,
                    });
                }
            }
            Continue(())
        };
        let in_grid = |grid: &SpatialHashGrid<T>, wanted: Wanted, consider: Visit| {
            let (index, ids) = (&grid.scene.index, grid.scene.index.boxes().ids);
            let mut search = NearestSearch::new(index, point, 1, safely(least.get()));
            while let Some(ball) = search.next_round(safely(least.get())).and_then(|radius| Ball::new(point, radius)) {
                let mut weigh = |at: usize| {
                    verdict.set(Verdict::Refused);
                    let _ = consider(ids[at]);
                    ball.shrink_to([safely(least.get()), T::NIL, T::NIL]);
                    verdict.get()
                };
                let round =
                    grid.scene.sections(wanted).try_for_each(|section| search.offer(section, &ball, false, &mut weigh));
                if round.is_continue() && safely(least.get()) <= ball.radius {
                    break;
                }
            }
            Continue(())
        };
        let in_tree = |tree: &DynamicBvh<T>, wanted: Wanted, consider: Visit| {
            let radius = tree.root().map(|root| radius_around(&root.bounds, point, safely(least.get())));
            let Some(ball) = radius.and_then(|radius| Ball::new(point, T::narrow_up(radius))) else {
                return Continue(());
            };
            tree.search_nearest(&ball, wanted, &mut |handle| {
                consider(handle)?;
                ball.shrink_to([safely(least.get()), T::NIL, T::NIL]);
                Continue(())
            })
        };
        let _ = self.candidates(in_grid, in_tree, consider);
        best
    }
}
