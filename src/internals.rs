//! Hooks for this repository's own tests, fuzz targets and playground. They may change in any release.

use crate::support::simd::{self, WIDEST};
#[cfg(feature = "structures")]
use crate::{Aabb, structures};
use crate::{RigidBody, Scalar, Stepper};
use alloc::{format, string::String, vec::Vec};
use core::sync::atomic::Ordering::Relaxed;

pub use crate::stepper::engine::validate::StepperCaches;
pub use crate::support::validate::Validate;

/// From now on and on all threads, keeps x86-64 kernels to registers of at most so many bits.
/// Gives the name of the instruction set that they then use.
pub fn limit_register_width(bits: u16) -> String {
    WIDEST.store(bits, Relaxed);
    format!("{:?}", simd::level()).split('(').next().unwrap_or_default().into()
}

/// The rows, blocks of boxes and moves in lists that searches have cost on this thread so far.
pub fn search_work() -> u64 {
    crate::support::tally::WORK.get()
}

/// The bodies whose boxes a box query tests on this thread during `query`, as often as it counts them.
pub fn tested_by_query(query: impl FnOnce()) -> Vec<u32> {
    crate::support::trace::record(None, query)
}

/// The bodies that one body tests in its own turn, during a `search` on this thread for the pairs of still boxes.
/// Its other neighbours test it in theirs.
pub fn tested_by_body(body: u32, search: impl FnOnce()) -> Vec<u32> {
    crate::support::trace::record(Some(body), search)
}

/// The bounds and the depth of each node, parents first.
#[cfg(feature = "structures")]
pub fn bvh_nodes<T: Scalar>(bvh: &structures::Bvh<T>) -> Vec<(Aabb<T>, usize)> {
    bvh.nodes()
}

/// The bounds and the depth of each node, parents first.
#[cfg(feature = "structures")]
pub fn octree_nodes<T: Scalar>(octree: &structures::LooseOctree<T>) -> Vec<(Aabb<T>, usize)> {
    octree.nodes()
}

/// The axis that the boxes are sorted along.
#[cfg(feature = "structures")]
pub fn sorted_axis<T: Scalar>(sweep: &structures::SweepAndPrune<T>) -> usize {
    sweep.axis()
}

/// Panics if the body is a mesh whose tree is unsound.
pub fn validate_mesh<T: Scalar>(body: &RigidBody<T>) {
    body.shape().surface().inspect(|surface| surface.validate());
}

/// Which methods the stepper is using.
pub fn stepper_caches<T: Scalar>(stepper: &Stepper<T>) -> StepperCaches {
    stepper.engine.caches()
}

/// Rebuilds the stepper's caches from its physical state alone, with boxes of this share of the
/// usual length, or with Verlet lists if they are wanted and the scene allows them.
pub fn retune<T: Scalar>(stepper: &mut Stepper<T>, box_length: f64, verlet_lists: bool) {
    stepper.engine.retune(box_length, verlet_lists);
}
