//! What the views share.

pub mod array;
pub mod host;
pub mod input;
pub mod timing;
