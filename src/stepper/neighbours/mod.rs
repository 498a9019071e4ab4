//! Who is near whom.
//!
//! Every moving body has a box that covers its flight up to a horizon, and looks at the bodies whose
//! boxes overlap it whenever it takes a new one. Two bodies that touch are both inside their boxes,
//! so whichever took its box last has seen the other on its present flight. In a dense fluid a sphere
//! has a Verlet list instead, and its box is all that it can cover while that list holds.

pub(super) mod boxes;
pub(super) mod comoving;
pub(super) mod envelopes;
pub(super) mod obstacles;
mod pieces;
pub(super) mod spheres;
mod streams;
pub(super) mod structures;
