//! Tests of the front end alone. What programs compute is tested by the kernel files in `tests/kernels/language/`.

mod builtins;
mod interface;
mod jumps;
mod refusals;
mod scale;
mod warnings;

use abreast_clc::{Options, Roots};
use abreast_interp::Interpreter;
use abreast_ir::{Launch, Module, Origin};
use abreast_source::{NoIncludes, Sources};

/// Builds `text` and verifies the result. The error is the build log.
fn build(text: &str, options: &str) -> Result<Module, String> {
    let options = Options::parse(options)?;
    let (mut sources, mut diagnostics) = (Sources::new(), options.diagnostics());
    let file = sources.add("test.cl", text);
    let module = abreast_clc::compile(&mut sources, file, &options, &mut NoIncludes, Roots::KERNELS, &mut diagnostics);
    assert_eq!(module.is_none(), diagnostics.has_errors());
    module.inspect(|module| module.verify().unwrap()).ok_or_else(|| diagnostics.render(&sources))
}

/// Interprets a module's first kernel, whose only parameter is `buffer`, in one group of `work_items`.
fn run<T>(module: &Module, buffer: &mut [T], work_items: u32) {
    let program = abreast_lower::flatten(module).unwrap();
    let mut origins = [Origin::default(); 4];
    let (constants, own) = (&program.constants, (buffer.as_mut_ptr() as u64, size_of_val(buffer)));
    for (index, (base, size)) in [(1, (constants.as_ptr() as u64, constants.len())), (3, own)] {
        origins[index] =
            Origin { base, size: size as u64, address: Origin::numbered_address(index as u32), ..Origin::default() };
    }
    let (local_size, local_bytes) = ([work_items, 1, 1], program.local_size);
    let (group_count, global_offset) = ([1; 3], [0; 3]);
    let launch = Launch {
        origins: &origins,
        arguments: &[],
        local_bytes,
        dimensions: 1,
        global_offset,
        local_size,
        group_count,
    };
    // SAFETY: the origins are the program's constants and the borrowed buffer, which holds plain numbers.
    assert!(unsafe { Interpreter::new(&program).report_reads(true).run(&launch, 0..1) }.is_none());
}

fn on_large_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    });
}

/// The path and text of each `.cl` file in a folder, given from the crate's own.
fn files_in(folder: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string()).filter(|path| path.ends_with(".cl"));
    let mut files: Vec<_> = paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}
