#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| topic_preflight::fuzzing::framework(bytes));
