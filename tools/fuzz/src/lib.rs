//! A fuzz target for each parser. `scripts/fuzz` runs one under libFuzzer, and the tests run a few mutants of each.
//!
//! A target panics if its input shows a bug. It starts from the project's test files, and from the files in
//! `inputs/NAME/`, which is where an input that once showed a bug is kept.
//!
//! [`Shaders`] are for another question: whether all the SPIR-V that is written is valid.

#![forbid(unsafe_code)]

mod compilers;
mod formats;
mod grammar;
mod mutate;
mod seeds;
mod shaders;

pub use mutate::Mutator;
pub use shaders::{Shaders, Verdict, judge};

/// One parser, and whatever its results are handed to.
pub struct Target {
    /// What `scripts/fuzz` calls it.
    pub name: &'static str,
    accepts: fn(&[u8]) -> bool,
    test_files: fn() -> Vec<Vec<u8>>,
    /// The folder of its source code, whose strings hold the words that it knows.
    code: &'static str,
}

/// Every target.
pub const TARGETS: [Target; 7] = [
    Target {
        name: "preprocessor",
        accepts: formats::preprocessor,
        test_files: seeds::preprocessor,
        code: "crates/core/source/src",
    },
    Target { name: "opencl", accepts: compilers::opencl, test_files: seeds::opencl, code: "crates/front/clc/src" },
    Target { name: "hlsl", accepts: compilers::hlsl, test_files: seeds::hlsl, code: "crates/front/hlsl/src" },
    Target {
        name: "spirv",
        accepts: compilers::spirv,
        test_files: seeds::spirv,
        code: "crates/front/spirv-reader/src",
    },
    Target { name: "ir", accepts: formats::ir, test_files: seeds::ir, code: "crates/core/ir/src" },
    Target { name: "binary", accepts: formats::binary, test_files: seeds::binary, code: "crates/front/clc/src" },
    Target { name: "rules", accepts: formats::rules, test_files: Vec::new, code: "crates/api/audit/src" },
];

impl Target {
    /// Tries an input, and tells whether it was accepted.
    pub fn run(&self, input: &[u8]) -> bool {
        abreast_compile::on_large_stack(|| Ok::<_, abreast_compile::Error>((self.accepts)(input)))
            .expect("there is a stack")
    }

    /// The inputs that it starts from.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let kept = seeds::files("tools/fuzz/inputs").filter(|(path, _)| path.iter().any(|it| it == self.name));
        (self.test_files)().into_iter().chain(kept.map(|(_, bytes)| bytes)).collect()
    }

    /// A mutator that knows its language.
    pub fn mutator(&self) -> Mutator {
        Mutator::new(&self.seeds(), &seeds::quoted_text(self.code))
    }
}
