//! The target that `ABREAST_FUZZ_TARGET` names, as a libFuzzer program. It writes its seeds to `corpus/` first.

#![no_main]

use std::sync::LazyLock;

use abreast_fuzz::{Mutator, TARGETS, Target};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("ABREAST_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("error: the target is one of {}", TARGETS.map(|target| target.name).join(", "));
        std::process::exit(2)
    })
});

static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| TARGET.mutator());

fn write_seeds() {
    for seed in TARGET.seeds() {
        std::fs::write(format!("corpus/seed-{:08x}", crc32fast::hash(&seed)), seed).expect("`corpus/` is writable");
    }
}

fuzz_target!(init: write_seeds(), |input: &[u8]| {
    TARGET.run(input);
});

// Most changes are of whole tokens, which get further. The rest are libFuzzer's own, of bytes.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(4) {
        return fuzzer_mutate(data, size, most);
    }
    let mutant = MUTATOR.mutate(&data[..size], seed.into());
    let size = mutant.len().min(most);
    data[..size].copy_from_slice(&mutant[..size]);
    size
});
