//! sweptgrid for C and C++. See `docs/c.md`.
//!
//! `boundary` has what doesn't depend on the scalar. `float` has the calls, and `build.rs` makes `double` from it.
//! The comments on public items are those of the C header, which `header` generates.
//!
//! # Safety
//!
//! Every exported function has the one contract that opens the header: a pointer is null, or points to as much as
//! the call is told, and nothing else writes there during the call. Each `unsafe` block hands that promise to
//! `boundary`, which checks all that can be checked.

// Items have their C names, so that one search finds both sides.
#![allow(non_camel_case_types)]

#[cfg(not(panic = "unwind"))]
compile_error!("a panic must unwind, so that it can become a status");

mod boundary;
mod float;
include!(concat!(env!("OUT_DIR"), "/double.rs"));
