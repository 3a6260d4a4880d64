//! Mutates the test programs token by token. Each result must be refused or become valid IR, and nothing may panic.
//!
//! `ABREAST_FUZZ_ROUNDS` asks for a longer run.

use crate::{Random, build, files_in, on_large_stack};
use abreast_source::{Config, Diagnostics, Sources, TokenKind, preprocess};

/// The tokens of each test program, with its checks as plain statements.
fn programs() -> Vec<Vec<(TokenKind, String)>> {
    let files = [files_in("../../tests/kernels/language"), files_in("tests/refused")].concat();
    let headers = [
        (
            "check.h",
            "#define CHECK(...) *result = (__VA_ARGS__)\n#define SAME(a, b) a == b\n#define ZERO *result\n#define DONE",
        ),
        ("abreast/c99.h", ""),
    ];
    let tokens_of = |(_, text): (String, String)| {
        let (mut sources, config) = (Sources::new(), Config { headers: &headers, ..Config::default() });
        let file = sources.add("program.cl", &text);
        let tokens = preprocess(&mut sources, file, &config, &mut abreast_source::NoIncludes, &mut Diagnostics::new());
        let spell = |token: abreast_source::Token| match token.kind {
            TokenKind::Pragma => "\n#pragma",
            TokenKind::PragmaEnd => "\n",
            _ => token.text(&sources),
        };
        tokens.into_iter().map(|token| (token.kind, spell(token).to_owned())).collect()
    };
    files.into_iter().map(tokens_of).collect()
}

#[test]
fn mutated_programs_are_refused_or_valid() {
    let rounds: u64 = std::env::var("ABREAST_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (programs, mut accepted) = (programs(), 0);
    on_large_stack(|| {
        // An accepted mutant is mutated further, which leads far from the programs while staying valid.
        let mut population = programs.clone();
        for seed in 0..rounds {
            let mut random = Random(seed);
            let index = random.below(programs.len());
            let mut tokens = if random.below(500) == 0 { programs[index].clone() } else { population[index].clone() };
            for _ in 0..=random.below(2) {
                let donor = &programs[if random.below(3) == 0 { random.below(programs.len()) } else { index }];
                let (at, from) = (random.below(tokens.len()), random.below(donor.len()));
                let (removed, added) =
                    ((at + random.below(6)).min(tokens.len() - 1), (from + random.below(8)).min(donor.len()));
                let alike = donor[from..]
                    .iter()
                    .find(|(kind, _)| *kind == tokens[at].0 || kind.precedence().min(tokens[at].0.precedence()) > 0);
                match alike.filter(|_| random.below(2) == 0) {
                    Some(token) => tokens[at] = token.clone(),
                    None => drop(tokens.splice(at..removed, donor[from..added].iter().cloned())),
                }
            }
            let text = tokens.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ");
            let result = std::panic::catch_unwind(|| build(&text, "-cl-std=CL3.0").is_ok());
            if result.unwrap_or_else(|_| panic!("round {seed}: {text}")) {
                (population[index], accepted) = (tokens, accepted + 1);
            }
        }
    });
    assert!(accepted > rounds / 50, "only {accepted} mutants reached lowering");
}
