//! The first of the shaders that `abreast-shaders` checks.

use abreast_fuzz::{Shaders, Verdict, judge};

#[test]
fn each_is_refused_or_valid() {
    let (shaders, count) = (Shaders::default(), 300);
    let mut valid = 0;
    for seed in 0..count {
        let text = shaders.text(seed);
        match judge(&text) {
            Verdict::Valid => valid += 1,
            Verdict::Refused(message) => assert!(message.contains("error: "), "seed {seed}: {message}"),
            Verdict::Faulty(message) => panic!("seed {seed}: {message}\n{text}"),
        }
    }
    assert!(valid > count / 4, "only {valid} got as far as SPIR-V");
}
