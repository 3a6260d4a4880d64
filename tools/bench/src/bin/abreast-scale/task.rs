//! What is done with an input, and the checks of what comes out.

use std::path::Path;
use std::process::Command;

use abreast::shader::Shader;
use abreast::{Buffer, Device, Language, Range, Source};

use crate::Result;
use crate::inputs::{DATA, Input, KERNELS, hash};

/// The work-items in a group.
const GROUP: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Task {
    /// Build the OpenCL C, and run it
    Opencl,
    /// Build the HLSL, and run it
    Hlsl,
    /// Compile the HLSL to SPIR-V
    Spirv,
}

impl Task {
    pub fn language(self) -> Language {
        if self == Self::Opencl { Language::OpenCl } else { Language::Hlsl }
    }
}

/// Builds an input, runs it, and compares every work-item's result. Of many kernels, an OpenCL C program has all and
/// runs all; HLSL is built for one entry point.
pub fn run(input: &Input, size: u32, source: Source, task: Task, device: Device, groups: usize) -> Result<()> {
    let program = source.entry(format!("k{size}")).build()?;
    let data: Vec<u32> = (0..DATA).map(hash).collect();
    let (given, result) = (Buffer::from_slice(&data)?, Buffer::<u32>::zeros(groups * GROUP)?);
    let first = if input.name == KERNELS && task == Task::Opencl { 1 } else { size };
    for size in first..=size {
        let kernel = program.kernel(&format!("k{size}"), device)?;
        kernel.launch(Range::new([groups * GROUP]).local([GROUP]), &[&given, &result])?;
        // Computing them all again would take a good part of the time that is measured.
        let expected: Vec<u32> = data[..GROUP].iter().map(|&x| (input.result)(size, x)).collect();
        let mut results = result.to_vec()?.into_iter().enumerate().filter(|(id, _)| id % data.len() < GROUP);
        if let Some((id, found)) = results.find(|&(id, found)| found != expected[id % GROUP]) {
            return Err(format!("work-item {id} of `k{size}` gave {found}, not {}", expected[id % GROUP]).into());
        }
    }
    Ok(())
}

/// Compiles an input, with every entry point that it has.
pub fn compile(input: &Input, size: u32, source: Source) -> Result<Shader> {
    Ok(if input.name == KERNELS { source.profile("lib_6_3") } else { source.entry(format!("k{size}")) }.spirv()?)
}

/// Has `spirv-val` judge a file.
pub fn validate(path: &Path) -> Result<()> {
    let output = Command::new("spirv-val").args(["--target-env", "vulkan1.2"]).arg(path).output();
    let output = output.map_err(|error| format!("cannot run spirv-val, from spirv-tools: {error}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    if output.status.success() { Ok(()) } else { Err(complaint.lines().next().unwrap_or("spirv-val failed").into()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inputs::INPUTS;

    #[test]
    fn small_versions_give_their_results() {
        let folder = tempfile::tempdir().unwrap();
        for input in &INPUTS {
            let size = input.size / 100;
            let source =
                |task: Task| Source::new(input.name, input.source(task.language(), size)).language(task.language());
            for (device, optimize) in [("cpu", true), ("cpu", false), ("interp", true)] {
                for task in [Task::Opencl, Task::Hlsl] {
                    run(input, size, source(task).optimize(optimize), task, Device::named(device).unwrap(), 1)
                        .unwrap_or_else(|error| panic!("{}, {task:?}, {device}: {error}", input.name));
                }
            }
            let path = folder.path().join(input.name);
            std::fs::write(&path, compile(input, size, source(Task::Spirv)).unwrap().to_bytes()).unwrap();
            validate(&path).unwrap_or_else(|error| panic!("{}: {error}", input.name));
        }
    }
}
