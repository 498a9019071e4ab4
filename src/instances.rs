//! Compiles the large kernels here, once for each scalar.
//!
//! Generic code is normally compiled again by each crate that uses it, here for three instruction
//! sets. But a crate links to an `#[inline(never)]` instance that its dependency already has.

#![allow(dead_code)]

use crate::continuous::Sweep;
use crate::geometry::{Aabb, Scalar};
use crate::grid::index::{Ball, Beam, Index, Path, Schedule};
use crate::grid::scene::Scene;

fn kernels<T: Scalar>() -> [*const (); 13] {
    [
        Index::<T>::add_boxes as _,
        Index::<T>::add_paths as _,
        Index::<T>::search::<Aabb<T>> as _,
        Index::<T>::search_nearest::<Ball<T>> as _,
        Index::<T>::search_nearest::<Beam<T>> as _,
        Index::<T>::walk::<Beam<T>> as _,
        Index::<T>::walk::<Path<T>> as _,
        Index::<T>::scan_balls as _,
        Schedule::plan::<T> as _,
        Scene::<T>::build as _,
        Scene::<T>::run as _,
        Scene::<T>::near as _,
        Sweep::<T>::sorted as _,
    ]
}

/// Nothing uses it. A trait's methods are always compiled, and the linker drops this one.
struct Instances([[*const (); 13]; 2]);

impl Default for Instances {
    #[inline(never)]
    fn default() -> Self {
        Self([kernels::<f32>(), kernels::<f64>()])
    }
}
