//! Oracles for the stepper, which see it only through its public interface.

mod crush;
mod outcome;
mod room;
mod sensors;
mod space;
mod watched;

pub use outcome::Outcome;
pub use room::Room;
pub use space::{Placed, Space};
pub use watched::{Rules, Watched};
