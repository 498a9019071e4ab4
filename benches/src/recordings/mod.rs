//! What a solver feeds a broadphase: simulations in rapier, recorded once and replayed.

pub mod forms;
pub mod recording;
pub mod replay;
pub mod scenes;

pub const DT: f32 = 1.0 / 60.0;
