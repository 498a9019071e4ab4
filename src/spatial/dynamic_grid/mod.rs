//! A hashed grid whose boxes are added, moved and removed one at a time.

mod bucket;
pub(crate) mod candidates;
pub(crate) mod grid;
mod table;
