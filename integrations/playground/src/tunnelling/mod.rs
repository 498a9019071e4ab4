//! The same shots under an overlap check and under `Sweep`. Lengths are in ball diameters, and times in steps.

mod detector;
mod gallery;
mod lane;
mod view;

pub use view::{Frame, Request, View};
