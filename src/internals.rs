//! Hooks for this repository's own tests and fuzz targets. They may change in any release.

use crate::support::simd::{self, WIDEST};
use crate::{RigidBody, Scalar, Stepper};
use alloc::{format, string::String};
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
