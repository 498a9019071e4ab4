#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sweptgrid_testkit::checks::fuzz("meshes", bytes));
