//! Queries on a broadphase.

use super::broad_phase::BroadPhase;
use super::lookup::NONE;
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::fronts::queries::query::sealed::Source;
use crate::fronts::queries::query::{Query, Searchable};
use crate::fronts::queries::ray::{Ray, RayHit};
use crate::geometry::{Aabb, Bounded, Scalar};
use crate::support::flow::Flow;
use core::fmt::Debug;
use core::hash::Hash;
use core::ops::ControlFlow;
use nalgebra::{Point3, Vector3};

/// Handles are slots.
struct Current<'a, K, T: Scalar, B>(&'a BroadPhase<K, T, B>);

impl<K: Copy + Ord, T: Scalar, B: Bounded<T>> Searchable<T> for Current<'_, K, T, B> {
    type Id = K;
}

impl<K: Copy, T: Scalar, B: Bounded<T>> Source<T, K> for Current<'_, K, T, B> {
    fn for_each_grid(&self, visit: &mut dyn FnMut(&SpatialHashGrid<T>, usize) -> ControlFlow<()>) -> ControlFlow<()> {
        self.0
            .tiers
            .iter()
            .enumerate()
            .filter(|(_, tier)| tier.live > 0)
            .try_for_each(|(number, tier)| visit(&tier.grid, number))
    }

    #[inline(always)]
    fn handle(&self, grid: usize, index: u32) -> Option<u32> {
        Some(self.0.tiers[grid].slots[index as usize]).filter(|&slot| slot != NONE)
    }

    fn loose(&self) -> &[u32] {
        &self.0.loose
    }

    #[inline(always)]
    fn body(&self, slot: u32) -> Option<(K, impl Bounded<T>)> {
        Some((self.0.keys[slot as usize], self.0.bodies[slot as usize].as_ref()?))
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// All queries, by key. They see each body as it was last set, so no answer is stale. Bodies
    /// set since the last update are read one by one, so update before a burst of queries.
    pub fn query(&self) -> Query<T, impl Searchable<T, Id = K>, fn(K) -> bool> {
        Query::new(Current(self))
    }

    /// Short for [`query`](Self::query) and [`for_each_in_aabb`](Query::for_each_in_aabb).
    pub fn for_each_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, visit: impl FnMut(K) -> R) {
        self.query().for_each_in_aabb(aabb, visit);
    }

    /// Short for [`query`](Self::query) and [`for_each_in_radius`](Query::for_each_in_radius).
    pub fn for_each_in_radius<R: Flow>(&self, centre: impl Into<Point3<T>>, radius: T, visit: impl FnMut(K) -> R) {
        self.query().for_each_in_radius(centre, radius, visit);
    }

    /// Short for [`query`](Self::query) and [`first_hit`](Query::first_hit).
    pub fn cast_ray(
        &self,
        origin: impl Into<Point3<T>>,
        direction: impl Into<Vector3<T>>,
        max_time: T,
    ) -> Option<RayHit<T, K>> {
        self.query().first_hit(&Ray::new(origin, direction).with_max_time(max_time))
    }
}
