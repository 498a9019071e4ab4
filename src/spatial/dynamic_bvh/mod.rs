//! A 16-wide bounding volume hierarchy that is edited one box at a time.
//!
//! It is an R-tree (Guttman, 1984): all leaves are at one depth, a full node splits, and a nearly
//! empty one hands its children back. An edit touches one path from a leaf to the root, so no edit
//! waits for a rebuild. Where edits would cost more than one, [`lazy`] leaves them out.

mod build;
mod census;
pub(crate) mod gather;
pub(crate) mod lazy;
pub(crate) mod node;
pub(crate) mod search;
mod split;
pub(crate) mod tree;
#[cfg(feature = "internals")]
mod validate;
