//! Damages the test shaders at random. Each result must be refused, or give IR that the verifier accepts.
//!
//! `ABREAST_MUTANTS` sets how many are tried, for a long run.

use crate::{compile, files};

/// Words and single other characters, white space included.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let runs = text.as_bytes().chunk_by(|&a, &b| is_word(a) && is_word(b));
    runs.map(|run| std::str::from_utf8(run).unwrap()).collect()
}

#[test]
fn no_damage_breaks_the_compiler() {
    let count = std::env::var("ABREAST_MUTANTS").map_or(2000, |count| count.parse().unwrap());
    let shaders = files::read("shaders");
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let mut accepted = 0;
    for _ in 0..count {
        let (_, text, options) = &shaders[below(shaders.len())];
        let mut pieces = pieces(text);
        for _ in 0..=below(2) {
            let visible: Vec<usize> = (0..pieces.len()).filter(|&at| !pieces[at].trim().is_empty()).collect();
            let at = visible[below(visible.len())];
            // A word in the place of a word often still parses, and so reaches the checks and the lowering.
            let is_word = |piece: &str| piece.starts_with(|letter: char| letter.is_alphanumeric());
            let alike: Vec<&str> =
                visible.iter().map(|&i| pieces[i]).filter(|&each| is_word(each) == is_word(pieces[at])).collect();
            pieces[at] = match below(8) {
                0 => " ",
                1 => pieces[visible[below(visible.len())]],
                _ => alike[below(alike.len())],
            };
        }
        accepted += usize::from(compile(&pieces.concat(), options).module.is_some());
    }
    assert!(accepted > 0 && accepted < count);
}
