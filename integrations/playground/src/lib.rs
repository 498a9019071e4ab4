//! sweptgrid as wasm, for the page in `web`. The page sends a request for each frame, and draws the reply.
//!
//! Imports run one way: `support`, then a folder for each view, then `session`, then `exports`.

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
compile_error!("build it with ./build, or for wasm32-unknown-unknown with `-C target-feature=+simd128`");

mod exports;
mod session;
mod stepper;
mod structures;
mod support;
mod tunnelling;
