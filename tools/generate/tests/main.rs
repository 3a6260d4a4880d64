//! The devices agree on generated kernels, and the tools that show this can tell when they do not.

use abreast::Device;
use abreast_generate::{Case, Configuration, Coverage, GANG_WIDTHS, compare, generate, reduce};

fn assert_agreement(seeds: std::ops::Range<u64>, configurations: impl Fn(&Case) -> Vec<Configuration>) -> Coverage {
    let coverage = Coverage::default();
    for seed in seeds {
        let case = generate(seed);
        if let Err(difference) = compare(&case, &configurations(&case), &coverage) {
            let (configuration, message) = (difference.configuration, difference.message);
            let command = format!("cargo run -p abreast-generate -- --first {seed} --count 1 --all-configurations");
            panic!("{configuration}: {message}\nreduce it: {command}");
        }
    }
    coverage
}

fn host_devices() -> Vec<Device> {
    let devices: Vec<_> = Device::all().into_iter().filter(|device| !device.is_gpu()).collect();
    assert!(devices.len() > 1, "this test needs a CPU that has a back end");
    devices
}

#[test]
fn sequences_of_launches_agree_and_every_optimisation_fires() {
    // Each instruction set has a sample of its own, so that what fires does not depend on the others that the CPU has.
    let (interpreter, cpus): (Vec<_>, Vec<_>) = host_devices().into_iter().partition(|it| it.id() == "interp");
    let sample = |case: &Case, cpu| Configuration::sample(case, &[cpu, interpreter[0]], &GANG_WIDTHS);
    let coverage = assert_agreement(0..150, |case| cpus.iter().flat_map(|&cpu| sample(case, cpu)).collect());
    assert_eq!(coverage.missing(), [""; 0], "{coverage}");
}

#[test]
fn every_configuration_agrees() {
    let all: Vec<_> = host_devices().into_iter().flat_map(|device| Configuration::all(device, &GANG_WIDTHS)).collect();
    assert_agreement(150..160, |_| all.clone());
}

#[test]
fn a_seed_always_gives_the_same_kernel() {
    assert_eq!(generate(5).source(), generate(5).source());
    assert_ne!(generate(5).source(), generate(6).source());
}

#[test]
fn a_configuration_that_fails_is_reported() {
    let impossible = Configuration { gang_width: Some(3), ..Configuration::reference() };
    assert_eq!(
        compare(&generate(0), &[impossible], &Coverage::default()).unwrap_err().configuration.gang_width,
        Some(3)
    );
}

#[test]
fn reducing_keeps_the_symptom_and_little_else() {
    let has_symptom = |source: &str| source.contains("rotate(");
    let case =
        (0..).map(generate).find(|case| has_symptom(&case.source()) && case.source().lines().count() > 80).unwrap();
    let before = case.source().len();
    let after =
        reduce(case, |case| has_symptom(&case.source()) && compare(case, &[], &Coverage::default()).is_ok()).source();
    assert!(has_symptom(&after) && after.len() * 5 < before, "{before} bytes became:\n{after}");
}
