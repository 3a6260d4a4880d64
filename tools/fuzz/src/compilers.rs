//! The targets for the three languages. A program that is accepted goes on to machine code, PTX or SPIR-V.

use abreast::shader::{Job, Request, Tool};
use abreast::{Device, Range, Result, Source};

/// Stands in for the header of the self-checking kernels.
pub const HEADERS: [(&str, &str); 1] = [(
    "check.h",
    "#define CHECK(...) *result = (__VA_ARGS__)\n#define SAME(a, b) a == b\n#define ZERO *result\n#define DONE",
)];

/// The build flags on a line such as `// flags: -HV 2018`, `// -spirv -T ps_6_0: …` or `// options: --options=-cl-std=CL3.0`.
pub fn stated_flags(text: &str) -> &str {
    let stated = |line| ["// flags: ", "// options: --options="].iter().find_map(|key| str::strip_prefix(line, key));
    let first_line = text.strip_prefix("// -spirv").and_then(|rest| rest.split(": ").next());
    first_line.or(text.lines().find_map(stated)).unwrap_or_default()
}

/// What a step made, unless it refused its input, for which it must give a reason.
fn unless_refused<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(error.report().contains("error: "), "{error:?}")).ok()
}

/// Builds a program and makes its kernels' code. `variety` picks the options and the device.
fn generate(source: Source, variety: usize) -> bool {
    let source = source.check(variety % 8 == 1).check_float(variety % 16 == 3).optimize(variety % 8 != 2);
    let Some(program) = unless_refused(source.build()) else { return false };
    let device = Device::target(["cpu:avx2", "cpu:avx512", "cuda:ptx"][variety % 3]).unwrap();
    for name in program.kernel_names() {
        let kernel = program.kernel(name, device).unwrap();
        let local = kernel.required_local_size().unwrap_or([64, 1, 1]);
        unless_refused(kernel.listing(Range::new([local[0] << 10, local[1], local[2]]).local(local)));
    }
    true
}

pub fn opencl(input: &[u8]) -> bool {
    let source = Source::from_bytes("a.cl", input).read_files(false).header(HEADERS[0].0, HEADERS[0].1);
    generate(source.flags(stated_flags(&String::from_utf8_lossy(input))), input.len())
}

/// The input is a module, or a listing of one: the header and then each instruction on a line, in decimal, without its
/// length. A mutant of a listing has whole operands and instructions changed.
pub fn spirv(input: &[u8]) -> bool {
    let mut words = Vec::new();
    for (index, line) in String::from_utf8_lossy(input).lines().enumerate() {
        let mut line: Vec<u32> = line.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        if let length @ 1.. = line.len() as u32
            && index > 0
        {
            line[0] |= length << 16;
        }
        words.extend(line.into_iter().flat_map(u32::to_le_bytes));
    }
    let module = if abreast_compile::spirv::is_spirv(input) { input } else { &words };
    generate(Source::from_bytes("a.spv", module), input.len())
}

/// The tool and the job that a text's first line names: a comment such as `// dxc -spirv -T ps_6_0 a.hlsl`.
pub fn stated_job(text: &str) -> (Tool, Option<Job>) {
    let mut words = text.lines().take(1).flat_map(str::split_whitespace).skip(1);
    let tool = words.next().and_then(Tool::named).unwrap_or(Tool::Dxc);
    match tool.parse(&words.map(String::from).collect::<Vec<_>>()) {
        Ok(Request::Jobs(jobs)) => (tool, jobs.into_iter().next()),
        _ => (tool, None),
    }
}

pub fn hlsl(input: &[u8]) -> bool {
    let (source, text) = (Source::from_bytes("a.hlsl", input).read_files(false), String::from_utf8_lossy(input));
    let (tool, job) = stated_job(&text);
    let compiles = job.and_then(|job| unless_refused(source.run_job(&job))).is_some();
    let runs = tool == Tool::Dxc && generate(source.flags(stated_flags(&text)), input.len());
    compiles || runs
}
