//! The grid's BVH, on its own.

use super::contract::{Sealed, Structure, check, counting};
use crate::error::Result;
use crate::geometry::{Aabb, Pair, Scalar};
use crate::spatial::index::schedule::Schedule;
use crate::spatial::index::sections::Index;
use crate::spatial::proxy::Proxy;
use crate::support::buffer;
use crate::support::flow::Flow;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;

/// A BVH is rebuilt when its leaves have grown by this much. Less rebuilds more often, and more slows
/// each search.
const DECAY: f64 = 1.15;

/// The 16-wide bounding volume hierarchy in which the grid keeps what suits no level of cells. Here
/// it is refitted at each update, and rebuilt only when it has decayed.
#[derive(Clone, Debug, Default)]
pub struct Bvh<T: Scalar> {
    index: Index<T>,
    schedule: Schedule,
    proxies: Vec<Proxy<T>>,
    /// The size of each leaf when the BVH was built.
    fresh_sizes: Vec<f64>,
}

impl<T: Scalar> Bvh<T> {
    /// An empty one, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    #[cfg(feature = "internals")]
    pub(crate) fn nodes(&self) -> Vec<(Aabb<T>, usize)> {
        let mut nodes = Vec::new();
        let _ = self.index.for_each_node(&mut |bounds, depth| {
            nodes.push((bounds, depth));
            Continue(())
        });
        nodes
    }

    /// Each leaf counts alike, so that a few vast ones can't hide the decay of the rest.
    fn has_decayed(&self) -> bool {
        let growth = |(now, &fresh): (f64, &f64)| if now > fresh { (now / fresh).min(100.0) } else { 1.0 };
        self.index.leaf_sizes().zip(&self.fresh_sizes).map(growth).sum::<f64>() > DECAY * self.fresh_sizes.len() as f64
    }
}

impl<T: Scalar> Sealed for Bvh<T> {}

impl<T: Scalar> Structure<T> for Bvh<T> {
    fn name(&self) -> &'static str {
        "BVH"
    }

    fn update(&mut self, boxes: &[Aabb<T>]) -> Result<()> {
        check(boxes)?;
        if boxes.len() == self.index.len() {
            self.index.refit(boxes);
        }
        if boxes.len() != self.index.len() || self.has_decayed() {
            self.proxies.clear();
            self.proxies.extend(boxes.iter().zip(0..).map(|(&aabb, id)| Proxy::new(aabb, id)));
            self.index.reset(boxes.len(), 0);
            self.index.add_bvh(&mut self.proxies, 0);
            self.fresh_sizes.clear();
            self.fresh_sizes.extend(self.index.leaf_sizes());
        }
        self.schedule.plan(&self.index, &|_, _| true);
        Ok(())
    }

    fn find_pairs<R: Flow>(&self, mut visit: impl FnMut(usize, usize) -> R) -> u64 {
        let mut sink =
            |pairs: &mut [Pair]| pairs.iter().try_for_each(|pair| visit(pair.i as usize, pair.j as usize).flow());
        counting(|tested| {
            (0..self.schedule.tasks()).try_for_each(|task| self.schedule.run(&self.index, task, &[], tested, &mut sink))
        })
    }

    fn find_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, mut visit: impl FnMut(usize) -> R) -> u64 {
        counting(|tested| {
            if aabb.is_ordered() {
                self.index.for_each_id(aabb, tested, |id| visit(id as usize).flow())
            } else {
                Continue(())
            }
        })
    }

    fn bytes(&self) -> usize {
        self.index.bytes() + self.schedule.bytes() + buffer::bytes(&self.proxies) + buffer::bytes(&self.fresh_sizes)
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for Bvh<T> {
    fn validate(&self) {
        self.index.validate();
        assert_eq!(self.index.leaf_sizes().count(), self.fresh_sizes.len());
    }
}
