//! Compiles the large kernels here, once for each scalar.
//!
//! Generic code is normally compiled again by each crate that uses it, here for four instruction
//! sets. But a crate links to an `#[inline(never)]` instance that its dependency already has.

use crate::geometry::{Aabb, Scalar};
use crate::grid::index::{Ball, Beam, Index, Path, Schedule};
use crate::grid::scene::Scene;

fn kernels<T: Scalar>() -> [*const (); 11] {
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
        Scene::<T>::run as _,
        Scene::<T>::near as _,
    ]
}

/// Nothing calls it: being exported is what has it compiled, and the linker drops it.
#[doc(hidden)]
#[inline(never)]
pub fn __instances() -> [[*const (); 11]; 2] {
    [kernels::<f32>(), kernels::<f64>()]
}
