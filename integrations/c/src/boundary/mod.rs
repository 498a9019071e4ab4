//! What crosses to C whatever the scalar: statuses, objects, the caller's memory, and plain types.

pub mod batch;
pub mod handle;
pub mod memory;
pub mod payloads;
pub mod status;
pub mod types;
