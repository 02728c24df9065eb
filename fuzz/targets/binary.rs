#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ivlab_fuzz::checks::binary(data));
