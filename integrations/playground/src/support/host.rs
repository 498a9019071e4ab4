//! What the page lends the module.

#![allow(unsafe_code, reason = "imports are declared in an unsafe block")]

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// In milliseconds. Browsers round it, to 0.1 or even 1.
    pub safe fn now() -> f64;

    /// Takes the UTF-8 message of a panic, just before the module traps.
    pub safe fn panicked(address: *const u8, length: usize);
}
