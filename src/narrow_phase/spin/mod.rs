//! Pairs in which a shape spins.
//!
//! There is no closed form, so time advances in steps that are each proved safe. A [`pair`] gives
//! the gap at any time and the plane that shows it. [`step`] turns that plane along with the
//! features that are nearest, and finds how long it stays between the shapes. [`march`] repeats that.

pub(super) mod march;
mod pair;
mod step;
mod turner;
