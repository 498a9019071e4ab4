//! The crate's golden hashes, as a wasm module for `golden.test.js`.

#[path = "../../../tests/suite/golden_hashes.rs"]
mod golden_hashes;

use golden_hashes::{GOLDEN, hashes};
use std::ffi::{CString, c_char};

/// Computes the hashes. Gives them, the expected ones and the instruction set as JSON, which ends in a zero byte.
#[allow(unsafe_code, reason = "an export needs its plain name")]
#[unsafe(no_mangle)]
pub extern "C" fn report() -> *const c_char {
    let report = serde_json::json!({
        "instructions": sweptgrid::internals::limit_register_width(u16::MAX),
        "computed": format!("{:?}", hashes()),
        "expected": format!("{GOLDEN:?}"),
    });
    CString::new(report.to_string()).expect("JSON has no zero byte").into_raw()
}
