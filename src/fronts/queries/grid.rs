//! The grid's own queries.

use super::query::sealed::{Source, Structures};
use super::query::{Query, Searchable};
use super::ray::{Ray, RayHit};
use super::regions::Region;
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Aabb, Bounded, Scalar};
use crate::spatial::probe::{Ball, Search};
use crate::support::flow::Flow;
use crate::support::simd::set_lanes;
use core::ops::ControlFlow::{self, Continue};
use nalgebra::{Point3, Vector3};

/// A grid with the bodies that it was populated from.
struct Populated<'a, T: Scalar, G>(&'a SpatialHashGrid<T>, G);

impl<T: Scalar, B: Bounded<T>, G: Fn(usize) -> B> Searchable<T> for Populated<'_, T, G> {
    type Id = usize;
}

impl<T: Scalar, B: Bounded<T>, G: Fn(usize) -> B> Source<T, usize> for Populated<'_, T, G> {
    #[inline(always)]
    fn structures(&self) -> Structures<'_, T> {
        Structures { grid: Some(self.0), trees: [None; 3], half_spaces: &self.0.scene.half_spaces }
    }

    #[inline(always)]
    fn body(&self, handle: u32) -> Option<(usize, impl Bounded<T>)> {
        Some((handle as usize, self.1(handle as usize)))
    }
}

impl<T: Scalar> SpatialHashGrid<T> {
    /// All queries, against exact shapes and with ways to skip bodies. `bodies` is the slice that
    /// was populated.
    ///
    /// # Panics
    /// If the slice has another length.
    #[track_caller]
    pub fn query<'a, B: Bounded<T>>(&'a self, bodies: &'a [B]) -> Query<T, impl Searchable<T, Id = usize> + 'a> {
        assert!(
            bodies.len() == self.len(),
            "the grid was populated with {} bodies, but queried with {}",
            self.len(),
            bodies.len()
        );
        self.query_with(|at| &bodies[at])
    }

    /// Like [`query`](Self::query), with the closure that was populated from.
    pub fn query_with<B: Bounded<T>>(&self, body: impl Fn(usize) -> B) -> Query<T, impl Searchable<T, Id = usize>> {
        Query::new(Populated(self, body))
    }

    /// A search that counts what it has `tested` uses no spare tree, so that earlier queries don't show in that.
    pub(crate) fn for_each_in<R: Flow>(
        &self,
        region: &impl Region<T>,
        tested: Option<&mut u64>,
        mut visit: impl FnMut(usize) -> R,
    ) -> ControlFlow<()> {
        let (index, swept) = (&self.scene.index, self.scene.dt().is_some());
        let mut test = |id: u32| {
            if !swept || region.touches_box(&self.plain_box(id)) { visit(id as usize).flow() } else { Continue(()) }
        };
        if let Some(tested) = tested {
            index.for_each_id(region, tested, test)?;
        } else {
            let (ids, search) = (index.boxes().ids, &mut Search::default());
            let mut found = |block: usize, mask: u32| set_lanes(mask).try_for_each(|lane| test(ids[block + lane]));
            index.sections.iter().try_for_each(|section| index.query(section, region, search, &mut found))?;
        }
        let mut half_spaces =
            self.scene.half_spaces.iter().filter(|half_space| region.touches_plane(&half_space.plane));
        half_spaces.try_for_each(|half_space| visit(half_space.id as usize).flow())
    }

    /// Visits the bodies whose box overlaps `aabb`, each once. After a swept populate these are
    /// the boxes at time 0.
    pub fn for_each_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(usize) -> R) {
        if aabb.is_ordered() {
            let _ = self.for_each_in(aabb, None, visit);
        }
    }

    /// Visits the bodies whose box is within `radius` of `centre`, inclusive, each once.
    pub fn for_each_in_radius<R: Flow>(&self, centre: impl Into<Point3<T>>, radius: T, visit: impl FnMut(usize) -> R) {
        if let Some(ball) = Ball::new(centre.into().into(), radius) {
            let _ = self.for_each_in(&ball, None, visit);
        }
    }

    /// Short for [`query`](Self::query) and [`first_hit`](Query::first_hit).
    ///
    /// # Panics
    /// If the slice has another length than the one that was populated.
    #[track_caller]
    pub fn cast_ray<B: Bounded<T>>(
        &self,
        bodies: &[B],
        origin: impl Into<Point3<T>>,
        direction: impl Into<Vector3<T>>,
        max_time: T,
    ) -> Option<RayHit<T>> {
        self.query(bodies).first_hit(&Ray::new(origin, direction).with_max_time(max_time))
    }
}
