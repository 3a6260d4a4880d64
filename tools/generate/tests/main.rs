//! The devices agree on generated kernels, and the tools that show this can tell when they do not.

use abreast::Device;
use abreast_generate::{Configuration, GANG_WIDTHS, compare, generate, reduce};

fn assert_agreement(seeds: std::ops::Range<u64>, configurations: &[Configuration]) {
    for seed in seeds {
        if let Err(difference) = compare(&generate(seed), configurations) {
            let (configuration, message) = (difference.configuration, difference.message);
            panic!("{configuration}: {message}\nreduce it: cargo run -p abreast-generate -- --first {seed} --count 1");
        }
    }
}

#[test]
fn optimising_keeps_the_result() {
    assert_agreement(0..300, &Configuration::of(Device::named("interp").unwrap(), &[]));
}

#[test]
fn machine_code_agrees_at_each_instruction_set_and_gang_width() {
    let cpus: Vec<_> = Device::all().into_iter().filter(|device| device.id().starts_with("cpu")).collect();
    assert!(!cpus.is_empty(), "this test needs a CPU with AVX2");
    assert_agreement(300..400, &cpus.iter().flat_map(|&cpu| Configuration::of(cpu, &GANG_WIDTHS)).collect::<Vec<_>>());
}

#[test]
fn a_seed_always_gives_the_same_kernel() {
    assert_eq!(generate(5).source(), generate(5).source());
    assert_ne!(generate(5).source(), generate(6).source());
}

#[test]
fn a_configuration_that_fails_is_reported() {
    let impossible = Configuration { gang_width: Some(3), ..Configuration::reference() };
    assert_eq!(compare(&generate(0), &[impossible]).unwrap_err().configuration.gang_width, Some(3));
}

#[test]
fn reducing_keeps_the_symptom_and_little_else() {
    let has_symptom = |source: &str| source.contains("rotate(");
    let case =
        (0..).map(generate).find(|case| has_symptom(&case.source()) && case.source().lines().count() > 80).unwrap();
    let before = case.source().len();
    let after = reduce(case, |case| has_symptom(&case.source()) && compare(case, &[]).is_ok()).source();
    assert!(has_symptom(&after) && after.len() * 5 < before, "{before} bytes became:\n{after}");
}
