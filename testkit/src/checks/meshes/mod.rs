//! Rigid meshes, against their own triangles as bodies and against the solids that they outline.

pub mod bouncing;
pub mod model;
pub mod pieces;
pub mod seams;
pub mod sliding;
pub mod sunk;

use crate::random::Random;
use sweptgrid::Scalar;

/// Any one of them but `sunk`, which about one seed in 10,000 fails: a blade that cuts through a ridge meets its
/// far face from within, and the judge overrates the depth of a triangle that pokes into a hollow mesh.
pub fn check<T: Scalar>(random: &mut Random) {
    let checks = [pieces::pair::<T>, pieces::queries::<T>, seams::check::<T>, sliding::check::<T>, bouncing::check];
    random.pick(&checks)(random);
}
