//! The extended instructions of `OpenCL.std`.

use abreast_analysis::memory::split_pointer;
use abreast_clstd::arithmetic::{self, Arithmetic};
use abreast_clstd::memory::Vectors;
use abreast_clstd::{Base, vector};
use abreast_ir::{Access, Binary, Definition, Math, Op as Ir, Rounding, Scalar, Ternary, Type, Unary, Value};
use spirv::OpenclStd100Op as Std;

use super::arithmetic::rounding;
use super::{Lowering, Operation};
use crate::unit::is_descriptive;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

/// The operation that a function is, if all its operands have the type of its result.
fn primitive_of(function: Std) -> Option<Ir> {
    Some(match function {
        Std::ceil => Ir::Unary(Unary::Ceiling),
        Std::floor => Ir::Unary(Unary::Floor),
        Std::trunc => Ir::Unary(Unary::Trunc),
        Std::rint => Ir::Unary(Unary::RoundEven),
        Std::fabs => Ir::Unary(Unary::FloatAbs),
        Std::sqrt => Ir::Unary(Unary::FloatSqrt),
        Std::clz => Ir::Unary(Unary::LeadingZeros),
        Std::ctz => Ir::Unary(Unary::TrailingZeros),
        Std::popcount => Ir::Unary(Unary::PopulationCount),
        Std::fmin => Ir::Binary(Binary::FloatMin),
        Std::fmax => Ir::Binary(Binary::FloatMax),
        Std::rotate => Ir::Binary(Binary::RotateLeft),
        Std::s_mul_hi => Ir::Binary(Binary::SignedMultiplyHigh),
        Std::u_mul_hi => Ir::Binary(Binary::UnsignedMultiplyHigh),
        Std::s_mul24 | Std::u_mul24 => Ir::Binary(Binary::Multiply),
        Std::fma | Std::mad => Ir::Ternary(Ternary::Fma),
        _ => return None,
    })
}

/// The function of numbers that a name stands for once its `s_` or `u_` is gone, with the count of its operands.
fn arithmetic_of(name: &str) -> Option<(Arithmetic, usize)> {
    Some(match name {
        "abs" => (Arithmetic::Abs, 1),
        "abs_diff" => (Arithmetic::AbsDiff, 2),
        "add_sat" => (Arithmetic::AddSat, 2),
        "sub_sat" => (Arithmetic::SubSat, 2),
        "hadd" => (Arithmetic::Hadd, 2),
        "rhadd" => (Arithmetic::Rhadd, 2),
        "min" | "fmin_common" => (Arithmetic::Min, 2),
        "max" | "fmax_common" => (Arithmetic::Max, 2),
        "upsample" => (Arithmetic::Upsample, 2),
        "clamp" => (Arithmetic::Clamp, 3),
        "mad24" => (Arithmetic::Mad24, 3),
        "mad_hi" => (Arithmetic::MadHi, 3),
        "mad_sat" => (Arithmetic::MadSat, 3),
        "bitselect" => (Arithmetic::Bitselect, 3),
        _ => return None,
    })
}

/// The library function of a name. A `half_` function that the IR lacks is as exact as its `native_` one.
fn math_of(name: &str) -> Option<Math> {
    let named = |name: &str| Math::ALL.iter().copied().find(|math| math.name() == name);
    named(if name == "fclamp" { "clamp" } else { name }).or_else(|| named(&name.replace("half_", "native_")))
}

/// What a library function takes after its first float: `f` for another, `i` for integers, and in capitals a pointer to them.
fn further_operands(function: Math) -> &'static str {
    use Math::*;
    match function {
        Atan2 | Atan2pi | Copysign | Fdim | Fmod | Hypot | Maxmag | Minmag | Nextafter | Pow | Powr | Remainder
        | Step => "f",
        NativePowr | NativeDivide | HalfPowr | HalfDivide | Cross | Distance | FastDistance => "f",
        Clamp | Mix | Smoothstep => "ff",
        Ldexp | Pown | Rootn => "i",
        Fract | Modf | Sincos => "F",
        Frexp | LgammaR => "I",
        Remquo => "fI",
        _ => "",
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn extended(&mut self, operation: Operation) -> Result<Option<Value>> {
        let (ty, operands) = (operation.ty, operation.rest.rest(2));
        match self.unit.sets.get(&operation.word(0)?) {
            Some(set) if is_descriptive(set) => return Ok(None),
            Some(_) => {}
            None => return refuse("its instruction set is not imported"),
        }
        let Some(function) = Std::from_u32(operation.word(1)?) else {
            return refuse(format!("OpenCL.std has no instruction {}", operation.word(1)?));
        };
        let name = format!("{function:?}");
        let outcome = match function {
            Std::prefetch => Ok(None),
            Std::printf => self.print(operands).map(Some),
            _ if name.starts_with("vload") => self.vector_load(&name, operands, ty).map(Some),
            _ if name.starts_with("vstore") => self.vector_store(&name, operands).map(|()| None),
            _ => self.unit.numbers(ty).and_then(|ty| self.function_of_numbers(function, &name, operands, ty)).map(Some),
        };
        outcome.map_err(|error| {
            if error.is_placed { error } else { crate::Error { message: format!("in `{name}`, {error}"), ..error } }
        })
    }

    /// A number that has as many components as `ty`, or else is repeated.
    fn spread(&mut self, id: Id, ty: Type) -> Result<Value> {
        let value = self.number(id)?;
        let value =
            if self.builder.ty(value) == ty.scalar().into() { self.builder.splat(value, ty.count()) } else { value };
        require(self.builder.ty(value) == ty, WRONG_TYPES)?;
        Ok(value)
    }

    fn function_of_numbers(&mut self, function: Std, name: &str, operands: &[Id], ty: Type) -> Result<Value> {
        let Some(&first) = operands.first() else { return refuse("it has too few operands") };
        let own = self.unit.numbers(self.type_of(first)?)?;
        require(own.scalar() != Scalar::Bool, WRONG_TYPES)?;
        if let Some(op) = primitive_of(function) {
            let values = operands.iter().map(|&id| self.spread(id, ty)).collect::<Result<Vec<_>>>()?;
            return self.checked(op, &values, ty);
        }
        if let Some((op, count)) = arithmetic_of(name.strip_prefix("s_").or(name.strip_prefix("u_")).unwrap_or(name)) {
            let is_for_integers = name.as_bytes()[1] == b'_';
            let is_taken = op == Arithmetic::Bitselect || own.scalar().is_integer() == is_for_integers;
            require(
                is_taken && operands.len() == count && (op != Arithmetic::Upsample || own.scalar() != Scalar::I64),
                WRONG_TYPES,
            )?;
            let values = operands.iter().map(|&id| self.spread(id, own)).collect::<Result<Vec<_>>>()?;
            return Ok(arithmetic::function(
                &mut self.builder,
                op,
                Base::of(own.scalar(), name.starts_with("s_")),
                &values,
            ));
        }
        if let Std::select | Std::shuffle | Std::shuffle2 = function {
            let (count, mask) =
                (if function == Std::shuffle { 1 } else { 2 }, self.number(operands[operands.len() - 1])?);
            let mut values = self.alike(&operands[..operands.len() - 1], count, own)?;
            let mask_type = self.builder.ty(mask);
            require(mask_type.scalar().is_integer() && mask_type.count() == ty.count(), WRONG_TYPES)?;
            if function == Std::select {
                return Ok(arithmetic::choose(&mut self.builder, values[0], values[1], mask));
            }
            values.push(mask);
            return Ok(vector::shuffle(&mut self.builder, &values));
        }
        math_of(name).map_or_else(|| refuse("it is not supported"), |math| self.math(math, operands, own, ty))
    }

    /// `own` is the type of the first operand.
    fn math(&mut self, function: Math, operands: &[Id], own: Type, result: Type) -> Result<Value> {
        use Math::*;
        let floats =
            if matches!(function, Ilogb | Length | Distance | FastLength | FastDistance) { own } else { result };
        let (integers, further) = (floats.with_scalar(Scalar::I32), further_operands(function));
        let is_rough = ["native_", "half_", "fast_"].iter().any(|prefix| function.name().starts_with(prefix));
        let counts = if function == Cross {
            3..=4
        } else if function.is_geometric() {
            1..=4
        } else {
            1..=16
        };
        require(floats.scalar().is_float() && (!is_rough || floats.scalar() == Scalar::F32), WRONG_TYPES)?;
        require(counts.contains(&floats.count()) && operands.len() == 1 + further.len(), WRONG_TYPES)?;

        let first = if function == Nan { floats.with_scalar(floats.scalar().as_integer()) } else { floats };
        let (mut values, mut target) = (vec![self.spread(operands[0], first)?], None);
        let mut results = vec![match function {
            Ilogb => integers,
            Length | Distance | FastLength | FastDistance => floats.scalar().into(),
            _ => floats,
        }];
        for (&id, letter) in operands[1..].iter().zip(further.chars()) {
            let ty = if letter.eq_ignore_ascii_case(&'f') { floats } else { integers };
            if letter.is_ascii_lowercase() {
                values.push(self.spread(id, ty)?);
            } else {
                results.push(ty);
                target = Some(self.writable(id)?);
            }
        }
        let instruction = self.builder.instruction(Ir::Math(function), &values, &results);
        if let (Some(target), &[_, second]) = (target, self.builder.function.results(instruction)) {
            self.builder.store(target, second, Access::aligned(results[1].scalar().size()));
        }
        Ok(self.builder.function.result(instruction))
    }

    /// The array that a function of this name accesses, as values of type `ty`.
    fn vectors(&mut self, name: &str, pointer: Value, ty: Type) -> Result<Vectors> {
        let is_half = name.contains("_half");
        require(if is_half { ty.scalar().is_float() } else { ty.scalar() != Scalar::Bool }, WRONG_TYPES)?;
        Ok(Vectors {
            pointer,
            stored: if is_half { Scalar::F16 } else { ty.scalar() },
            is_aligned: name.contains("a_half"),
        })
    }

    fn vector_load(&mut self, name: &str, operands: &[Id], ty: Id) -> Result<Value> {
        let &[index, pointer, ..] = operands else { return refuse("it has too few operands") };
        let (index, pointer, ty) =
            (self.integer(index, false, Scalar::I64)?, self.pointer(pointer)?, self.unit.numbers(ty)?);
        Ok(self.vectors(name, pointer, ty)?.load(&mut self.builder, index, ty))
    }

    fn vector_store(&mut self, name: &str, operands: &[Id]) -> Result<()> {
        let &[value, index, pointer, ref mode @ ..] = operands else { return refuse("it has too few operands") };
        let (value, index, pointer) =
            (self.number(value)?, self.integer(index, false, Scalar::I64)?, self.writable(pointer)?);
        let rounding = mode.first().map_or(Ok(Rounding::Nearest), |&mode| rounding(mode))?;
        self.vectors(name, pointer, self.builder.ty(value))?.store(&mut self.builder, index, value, rounding);
        Ok(())
    }

    fn print(&mut self, operands: &[Id]) -> Result<Value> {
        let Some((&format, arguments)) = operands.split_first() else { return refuse("it has no format") };
        let pointer = self.pointer(format)?;
        self.linker.fill_globals()?;
        let (start, offset) = split_pointer(self.builder.function, pointer);
        let text = match self.builder.function.definition(start) {
            Definition::Global(global) => self.linker.module.globals[global].initializer.as_ref(),
            _ => None,
        };
        let Some(text) = text.zip(usize::try_from(offset).ok()).map(|(text, offset)| text.bytes.iter().skip(offset))
        else {
            return refuse("the format must be a string that is known when compiling");
        };
        let format = text.copied().take_while(|&byte| byte != 0).collect();
        self.linker.module.formats.push(format);
        let values = arguments.iter().map(|&id| self.value(id)).collect::<Result<Vec<_>>>()?;
        Ok(self.builder.value(Ir::Print(self.linker.module.formats.len() as u32 - 1), &values, Type::I32))
    }
}
