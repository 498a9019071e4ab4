//! Hard spheres in the plane of the unit square, moved from collision to collision. Times are in seconds.

mod run;
mod scene;
mod view;

pub use view::{Frame, Request, View};
