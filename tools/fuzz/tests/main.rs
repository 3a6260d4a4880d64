//! Runs each target on its seeds, which include every input that once showed a bug, and on some mutants of them.

use abreast_fuzz::TARGETS;

fn run(name: &str, mutants: usize) {
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let accepts = |input: &[u8]| {
        std::panic::catch_unwind(|| target.run(input)).unwrap_or_else(|_| panic!("on: {}", input.escape_ascii()))
    };
    let (seeds, mutator) = (target.seeds(), target.mutator());
    assert!(seeds.iter().filter(|seed| accepts(seed)).count() > seeds.len() / 4);
    let mutant = |round: usize| mutator.mutate(&seeds[round % seeds.len()], round as u64);
    let accepted = (0..mutants).filter(|&round| accepts(&mutant(round))).count();
    assert!(accepted > mutants / 50, "only {accepted} mutants got past the parser");
}

#[test]
fn preprocessor() {
    run("preprocessor", 4000);
}

#[test]
fn opencl() {
    run("opencl", 1000);
}

#[test]
fn hlsl() {
    run("hlsl", 1000);
}

#[test]
fn spirv() {
    run("spirv", 3000);
}

#[test]
fn ir() {
    run("ir", 4000);
}

#[test]
fn binary() {
    run("binary", 1000);
}

#[test]
fn rules() {
    run("rules", 500);
}
