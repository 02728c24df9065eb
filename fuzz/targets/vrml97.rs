#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ivlab_fuzz::checks::vrml97(data));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    ivlab_fuzz::mutate(data, size, most, seed, true)
});
