//! Plumbing that knows nothing of geometry: buffers, threads, SIMD and visitors.

pub(crate) mod buffer;
pub(crate) mod collect;
pub(crate) mod flow;
pub(crate) mod math;
pub(crate) mod simd;
pub(crate) mod threads;
