//! Queries on a broadphase.

use super::broad_phase::BroadPhase;
use crate::fronts::queries::query::sealed::{Source, Structures};
use crate::fronts::queries::query::{Query, Searchable};
use crate::fronts::queries::ray::{Ray, RayHit};
use crate::geometry::{Aabb, Bounded, Scalar};
use crate::spatial::dynamic_bvh::lazy::Reader;
use crate::support::flow::Flow;
use core::fmt::Debug;
use core::hash::Hash;
use nalgebra::{Point3, Vector3};

/// Handles are slots.
struct Current<'a, K, T: Scalar, B>(&'a BroadPhase<K, T, B>);

impl<K: Copy + Ord, T: Scalar, B: Bounded<T>> Searchable<T> for Current<'_, K, T, B> {
    type Id = K;
}

impl<K: Copy, T: Scalar, B: Bounded<T>> Source<T, K> for Current<'_, K, T, B> {
    #[inline(always)]
    fn structures(&self) -> Structures<'_, T> {
        let proxies = &self.0.proxies;
        let tree = |number| Some(proxies.tree_for(Reader::Query, number));
        let trees = [tree(0), tree(1), tree(2)];
        Structures { grid: None, trees, half_spaces: &proxies.half_spaces }
    }

    #[inline(always)]
    fn body(&self, slot: u32) -> Option<(K, impl Bounded<T>)> {
        Some((self.0.bodies.keys[slot], self.0.bodies.values[slot].as_ref()?))
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// All queries, by key. They see each body as it was last set, so no answer is stale, and
    /// cost about the same before an update as after it.
    ///
    /// If nothing has been asked for 250 updates, or ever, a tree isn't kept up while it is first filled, or
    /// while its bodies are fast or mostly move briskly. Nor is it ever while they keep leaping far. The next
    /// query then builds it, for about the cost of an update.
    pub fn query(&self) -> Query<T, impl Searchable<T, Id = K>, fn(K) -> bool> {
        Query::new(Current(self)).with_tolerances(self.tolerances)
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
