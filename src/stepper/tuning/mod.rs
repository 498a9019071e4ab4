//! How long boxes are, which coordinates they are in, and whether spheres have Verlet lists. It changes speed, and
//! nothing else. The constants are set by the `stepper` and `stepper_cliffs` benchmarks.

mod flow;
pub(super) mod lengths;
pub(super) mod scale;
mod streams;
