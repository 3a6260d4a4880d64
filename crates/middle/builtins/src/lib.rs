//! The built-in library: math, rounded conversions, images, `printf`, and votes and sums across a wave.
//!
//! [`expand`] rewrites a module so that only primitive operations are left. A short formula is written out in place.
//! Anything longer becomes a call into the library, which is OpenCL C in the `library` folder; only the functions that
//! the module needs are compiled. The library computes with exactly defined operations alone, so every device gets the
//! same bits from it. Only where a program asks for speed does a [card](Target::Card) use its approximations.

#![forbid(unsafe_code)]

mod card;
mod convert;
mod formulas;
mod image;
mod index;
mod library;
mod math;
mod print;
mod wave;

use abreast_clc::SUB_GROUP_SIZE;
use abreast_ir::shader::ShaderOp;
use abreast_ir::{Builder, Fence, Function, Id, Instruction, Math, Module, Op, Region, Scalar, Value};

use library::Library;
use print::Printer;
pub use print::{PRINT_HEADER_SIZE, Printed, render_prints};

/// Which versions of the `float` functions a module gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Accuracy {
    /// Within about 1 ULP, with every edge case.
    #[default]
    Full,
    /// The quick versions, as `-cl-fast-relaxed-math` allows.
    Relaxed,
}

/// Which devices a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Any: only primitive operations are left.
    Any,
    /// An NVIDIA card. Those that [are its instructions](Math::is_card_instruction) are left too. They give other bits
    /// only where the program has asked for speed.
    Card,
    /// A card, on which every function gives the CPU's bits.
    ExactCard,
}

/// Replaces every [`Op::Math`], [`Op::ConvertRounded`], [`Op::Image`], [`Op::Print`], [`Op::Order`] and [`ShaderOp::Wave`] in a module
/// in pointer form. A module with wave operations must have one kernel, whose wave size is settled here.
pub fn expand(module: &mut Module, accuracy: Accuracy, target: Target) {
    let wave_size = settle_wave_size(module);
    let mut pass =
        Pass { library: Library::new(module, target), accuracy, target, wave_size, printer: Printer::new(module) };
    let own = module.functions.len();
    module.functions.items.iter_mut().for_each(|function| pass.expand_function(function));
    pass.library.link_into(module);
    // The library itself uses a few formulas, such as `copysign`, and nothing that needs the library.
    pass.accuracy = Accuracy::Full;
    module.functions.items[own..].iter_mut().for_each(|function| pass.expand_function(function));
    debug_assert!(!pass.library.has_requests());
}

/// Gives a kernel a wave size just if it has wave operations, so that any other may run at any width.
fn settle_wave_size(module: &mut Module) -> u32 {
    let mut ops = module.functions.items.iter().flat_map(|function| &function.instructions.items).map(|it| it.op);
    let has_waves = ops.any(|op| matches!(op, Op::Wave(_) | Op::Shader(ShaderOp::Wave(_))));
    let size = module.kernels.first().and_then(|kernel| kernel.wave_size).unwrap_or(SUB_GROUP_SIZE);
    module.kernels.iter_mut().for_each(|kernel| kernel.wave_size = has_waves.then_some(size));
    size
}

struct Pass {
    wave_size: u32,
    library: Library,
    accuracy: Accuracy,
    target: Target,
    printer: Printer,
}

fn is_library_operation(op: Op) -> bool {
    matches!(
        op,
        Op::Math(_) | Op::ConvertRounded(..) | Op::Image(_) | Op::Print(_) | Op::Order | Op::Shader(ShaderOp::Wave(_))
    )
}

impl Pass {
    /// The function of a card's that takes an instruction's place.
    fn substitute(&self, function: &Function, instruction: Instruction) -> Option<Math> {
        if self.target != Target::Card {
            return None;
        }
        let substitute = card::substitute(function.op(instruction), self.accuracy)?;
        (function.ty(function.results(instruction)[0]).scalar() == Scalar::F32).then_some(substitute)
    }

    fn replaces(&self, function: &Function, instruction: Instruction) -> bool {
        is_library_operation(function.op(instruction)) || self.substitute(function, instruction).is_some()
    }

    fn expand_function(&mut self, function: &mut Function) {
        if !function.instructions.ids().any(|instruction| self.replaces(function, instruction)) {
            return;
        }
        let mut replacements = vec![None; function.value_count()];
        self.expand_region(function, function.body, &mut replacements);
    }

    /// Definitions come before uses, so one walk both expands operations and renames their results.
    fn expand_region(&mut self, function: &mut Function, region: Region, replacements: &mut [Option<Value>]) {
        for instruction in std::mem::take(&mut function.regions[region].instructions) {
            for operand in function.operands_mut(instruction) {
                *operand = replacements[operand.index()].unwrap_or(*operand);
            }
            if self.replaces(function, instruction) {
                let results = self.expand_instruction(&mut Builder::at(function, region), instruction);
                for (old, new) in function.results(instruction).iter().zip(results) {
                    replacements[old.index()] = Some(new);
                }
                continue;
            }
            function.regions[region].instructions.push(instruction);
            if function.op(instruction).is_construct() {
                for child in function.children(instruction).collect::<Vec<Region>>() {
                    self.expand_region(function, child, replacements);
                }
            }
        }
    }

    fn expand_instruction(&mut self, builder: &mut Builder, instruction: Instruction) -> Vec<Value> {
        builder.span = builder.function.instructions[instruction].span;
        let operands = builder.function.operands(instruction).to_vec();
        let results: Vec<_> = builder.function.results(instruction).iter().map(|&value| builder.ty(value)).collect();
        if let Some(function) = self.substitute(builder.function, instruction) {
            return card::expand(builder, function, &operands);
        }
        match builder.function.op(instruction) {
            Op::Math(function) => {
                math::expand(builder, &mut self.library, self.accuracy, function, &operands, &results)
            }
            Op::ConvertRounded(conversion, rounding) => {
                vec![convert::expand(builder, conversion, rounding, operands[0], results[0].scalar())]
            }
            Op::Image(op) => image::expand(builder, &mut self.library, op, &operands).into_iter().collect(),
            Op::Print(format) => vec![self.printer.expand(builder, format, &operands)],
            Op::Order if self.target == Target::Any => Vec::new(),
            // Every atomic access reads and writes, so acquiring and releasing around each gives them all one order.
            Op::Order => {
                builder.effect(Op::Fence(Fence { local: true, global: true }), &[]);
                Vec::new()
            }
            Op::Shader(ShaderOp::Wave(op)) => vec![wave::expand(builder, op, &operands, self.wave_size)],
            op => unreachable!("{op:?} is not a library operation"),
        }
    }
}
