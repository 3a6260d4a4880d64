//! HLSL to SPIR-V, judged by `spirv-val` and by running it on Vulkan.

mod control_flow;
mod draw;
mod files;
mod large;

use std::io::Write;
use std::process::{Command, Stdio};

use abreast::shader::Shader;

/// What one of SPIRV-Tools' programs prints for a shader, or its complaint.
fn judge(program: &str, arguments: &[&str], shader: &Shader) -> Result<String, String> {
    let mut command = Command::new(program);
    command.args(arguments).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}, from spirv-tools: {error}"));
    child.stdin.take().unwrap().write_all(&shader.to_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(text) } else { Err(text) }
}

/// Checks a shader against the first Vulkan that has its version.
fn validate(shader: &Shader) -> Result<(), String> {
    judge("spirv-val", &["--target-env", shader.reflection.version.environment()], shader).map(drop)
}
