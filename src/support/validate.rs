//! Checking a structure from the outside.

/// A structure that can check its own invariants.
pub trait Validate {
    /// # Panics
    /// Naming an invariant that doesn't hold.
    fn validate(&self);
}
