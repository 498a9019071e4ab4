//! Plumbing that knows nothing of geometry: buffers, threads, SIMD and visitors.

pub(crate) mod arena;
pub(crate) mod bit_set;
pub(crate) mod bitmap;
pub(crate) mod bucket_sort;
pub(crate) mod buffer;
pub(crate) mod collect;
pub(crate) mod counting_sort;
pub(crate) mod flow;
pub(crate) mod lanes;
pub(crate) mod lapsing;
pub(crate) mod math;
pub(crate) mod partition;
pub(crate) mod shortlist;
pub(crate) mod simd;
pub(crate) mod tally;
#[cfg(feature = "parallel")]
mod team;
pub(crate) mod threads;
pub(crate) mod threshold;
#[cfg(feature = "internals")]
pub(crate) mod trace;
pub(crate) mod transpose;
#[cfg(feature = "internals")]
pub(crate) mod validate;
