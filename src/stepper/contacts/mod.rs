//! Lasting contacts: what takes the place of endlessly many collisions.
//!
//! | spheres | how they move | file |
//! |---|---|---|
//! | one, on flat obstacles | *guided*: on the exact parabola, until it stops slipping or rolling or leaves a face | `guide` |
//! | any others that gravity presses together | *held*: straight from *tick* to tick, with one impulse for each *island* | `tick` |
//! | an island that stays put | *asleep* | `sleep` |
//! | some that collapse or fit tightly | one impulse that ends it | `collapse` |
//!
//! Each gathers a `cluster` of the spheres that `touch`, and runs the `solver` on it. They only choose flights. Every pair
//! is still predicted, so a flight that is chosen badly costs collisions, and never an overlap.

pub(super) mod cluster;
mod collapse;
mod guide;
pub(super) mod settle;
mod sleep;
mod solver;
mod tick;
mod touch;
