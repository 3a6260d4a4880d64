//! Every test optimises a module, and has the interpreter compare it with the unoptimised one.
//!
//! A test's kernel has one parameter: a buffer that starts out full of awkward numbers.

mod facts;
mod files;
mod gangs;
mod loops;
mod random;
mod scale;
mod shaders;
mod waits;

use abreast_compile::targets::{interp, middle};
use abreast_compile::{Driver, Flat, Options, Variant};
use abreast_interp::Interpreter;
use abreast_ir::{Costs, Launch, Module, Origin, Program, Remarks, Specialization};
use abreast_opt::Form;

/// The number of work-items, which form one group.
const ITEMS: u32 = 8;
/// The length of the buffer, in 64-bit words.
const WORDS: usize = 1024;

/// Seeded numbers.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 ^ self.0 >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_right(32)
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// A number of a kind that rules single out, or that lies next to one.
    fn awkward(&mut self) -> u64 {
        match self.below(9) {
            0 | 1 => self.below(5) as u64,
            2 => (self.below(4) as u64).wrapping_neg(),
            3 => 8 * self.below(9) as u64,
            4 => 1 << self.below(64),
            5 => self.pick(&[1u64 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1 << 63]) - self.below(2) as u64,
            6 => u64::from_le_bytes([0; 8].map(|_| self.pick(&[0, 0xff]))),
            7 => self.below(70) as u64,
            _ => self.next() >> self.pick(&[0, 0, 32, 48]),
        }
    }
}

fn flat(module: &Module, options: &Options) -> Flat {
    Flat::of_module(module.clone(), options, Default::default()).unwrap()
}

fn launch_facts() -> Specialization {
    Specialization { local_size: Some([ITEMS, 1, 1]), ..Specialization::default() }
}

fn run(program: &Program) -> Vec<u64> {
    program.verify().unwrap();
    let mut random = Random(1);
    let mut buffer: Vec<u64> = (0..WORDS).map(|_| random.awkward()).collect();
    let origin = |index: u64, base: u64, size: usize| Origin {
        base,
        size: size as u64,
        address: Origin::numbered_address(index as u32),
        ..Origin::default()
    };
    let constants = origin(1, program.constants.as_ptr() as u64, program.constants.len());
    let launch = Launch {
        origins: &[Origin::default(), constants, Origin::default(), origin(3, buffer.as_mut_ptr() as u64, 8 * WORDS)],
        arguments: &[],
        local_bytes: program.local_size,
        dimensions: 1,
        global_offset: [0; 3],
        local_size: [ITEMS, 1, 1],
        group_count: [1; 3],
    };
    // SAFETY: the origins are the program's constants and the buffer above.
    let fault = unsafe { Interpreter::new(program).run(&launch, 0..1) };
    assert!(fault.is_none(), "a write went astray in\n{program}");
    buffer
}

/// How a test has its module optimised.
#[derive(Clone, Copy)]
struct Setup {
    form: Form,
    costs: &'static Costs,
    distinct_buffers: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self { form: Form::Kernel, costs: &Costs { table_lookup: 2048, ..Costs::GENERIC }, distinct_buffers: false }
    }
}

fn optimize(module: &mut Module, form: Form) {
    let options = abreast_opt::Options::generic(form, false);
    middle::optimize(Driver::default(), module, options, &mut Remarks::default()).unwrap();
}

/// The module once it is optimised in pointer form, and its optimised flat form. Both must do what the module did.
fn check(name: &str, original: &Module, setup: Setup) -> (Module, Program) {
    original.verify().unwrap();
    let unoptimized = &Options { unoptimized: true, ..Options::default() };
    let expected = run(&flat(original, unoptimized).program);
    let differing = |found: Vec<u64>| (0..WORDS).find(|&word| found[word] != expected[word]);

    let mut module = original.clone();
    optimize(&mut module, setup.form);
    let flat = flat(&module, unoptimized);
    assert_eq!(differing(run(&flat.program)), None, "{name}: a word differs between\n{original}\nand\n{module}");

    let variant = Variant { launch: &launch_facts(), distinct_buffers: setup.distinct_buffers };
    let program = interp::optimize(&flat, variant, setup.costs, &mut Remarks::default());
    assert_eq!(differing(run(&program)), None, "{name}: a word differs between\n{module}\nand\n{program}");
    (module, program)
}
