//! Moving circles, searched by the grid or by a classic structure.

mod broadphase;
mod layout;
mod question;
mod view;

pub use view::{Frame, Request, View};
