//! Shaders for every stage, made from a seed, of which each must be refused or give SPIR-V that `spirv-val` accepts.
//!
//! They come from a grammar, and are often wrong on purpose. Some are then mutated, as are the project's test files.

use std::io::Write;
use std::process::{Command, Stdio};

use abreast::Source;
use abreast::shader::{Product, Version};
use fastrand::Rng;

use crate::compilers::stated_job;
use crate::grammar::Grammar;
use crate::{Mutator, seeds};

/// What came of a shader.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It gave valid SPIR-V.
    Valid,
    /// It was refused, with this message.
    Refused(String),
    /// It gave invalid SPIR-V, or the compiler panicked.
    Faulty(String),
}

/// Makes shaders. The first line of each is a comment that holds its command line.
pub struct Shaders {
    grammar: Grammar,
    test_files: Vec<Vec<u8>>,
    mutator: Mutator,
}

impl Default for Shaders {
    fn default() -> Self {
        // What inline SPIR-V states is written as it is, valid or not.
        let is_inline = |text: &[u8]| ["vk::ext_", "vk::Spirv", "vk::spv"].iter().any(|it| contains(text, it));
        let test_files: Vec<_> = seeds::hlsl().into_iter().filter(|text| !is_inline(text)).collect();
        let mutator = Mutator::new(&test_files, &seeds::quoted_text("crates/front/hlsl/src"));
        Self { grammar: Grammar::new(include_str!("shaders.grammar")), test_files, mutator }
    }
}

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window == part.as_bytes())
}

impl Shaders {
    /// The shader with this seed.
    pub fn text(&self, seed: u64) -> String {
        let random = &mut Rng::with_seed(seed);
        let generated = self.grammar.expand("shader", random).replace("; ", ";\n").replacen(" ::: ", "\n", 1);
        let original = match seed % 8 {
            0 => &self.test_files[random.usize(..self.test_files.len())],
            1 => generated.as_bytes(),
            _ => return generated,
        };
        let (command, source) = original.split_at(original.iter().position(|&byte| byte == b'\n').unwrap_or(0));
        format!("{}\n{}", String::from_utf8_lossy(command), String::from_utf8_lossy(&self.mutator.mutate(source, seed)))
    }
}

/// Compiles a shader as its first line says, and has `spirv-val` judge the result.
pub fn judge(text: &str) -> Verdict {
    let Some(mut job) = stated_job(text).1 else { return Verdict::Refused("the command line is wrong".into()) };
    job.outputs = vec![("-".into(), Product::Binary)];
    let compile = || Source::new("a.hlsl", text).read_files(false).run_job(&job);
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile)) {
        Ok(Ok(made)) => validate(&made.files[0]),
        Ok(Err(error)) => Verdict::Refused(error.report()),
        Err(_) => Verdict::Faulty("the compiler panicked".into()),
    }
}

fn validate(binary: &[u8]) -> Verdict {
    let version = Version::from_name(&format!("spv1.{}", binary[5])).expect("the header names a version");
    // Layouts are those of DXC and glslang, some of which only such a device takes.
    let layout = "--scalar-block-layout";
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", version.environment(), layout, "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run spirv-val, from spirv-tools: {error}"));
    child.stdin.take().expect("it is piped").write_all(binary).expect("spirv-val reads its input");
    let output = child.wait_with_output().expect("spirv-val was started");
    if output.status.success() {
        Verdict::Valid
    } else {
        Verdict::Faulty(String::from_utf8_lossy(&output.stderr).into())
    }
}
