//! Every library operation, at every type, expands into valid IR that holds only primitive ones.
//!
//! What the expansions compute is checked in `abreast-accuracy` and in `tests/kernels/builtins`.

use abreast_builtins::{Accuracy, Target, expand};
use abreast_clc::{Options, Overload, Roots, Version, compile, overloads};
use abreast_ir::{Builder, Conversion, Function, Math, Module, Op, Rounding, Scalar, Type};
use abreast_source::{Diagnostics, NoIncludes, Sources};

const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

/// An operation, with the types of its operands and results.
type Case = (Op, Vec<Type>, Vec<Type>);

/// Expands a module with one function for each case.
fn expanded(cases: impl IntoIterator<Item = Case>, accuracy: Accuracy, target: Target) -> Module {
    let mut module = Module::default();
    for (index, (op, operands, results)) in cases.into_iter().enumerate() {
        let mut function = Function::new(format!("case{index}"), &operands, &results);
        let (operands, mut builder) = (function.parameters().to_vec(), Builder::new(&mut function));
        let instruction = builder.instruction(op, &operands, &results);
        let results = builder.function.results(instruction).to_vec();
        builder.return_(&results);
        module.functions.push(function);
    }
    checked(module, accuracy, target)
}

fn checked(mut module: Module, accuracy: Accuracy, target: Target) -> Module {
    expand(&mut module, accuracy, target);
    module.verify().unwrap();
    for function in &module.functions.items {
        function.walk(function.body, &mut |instruction| {
            let is_primitive = match function.op(instruction) {
                Op::Math(math) => {
                    let is_float = function.ty(function.result(instruction)) == Type::F32;
                    target == Target::Card && math.is_card_instruction() && is_float
                }
                op => !matches!(op, Op::ConvertRounded(..) | Op::Image(_)),
            };
            assert!(is_primitive, "{:?} in {}", function.op(instruction), function.name);
        });
    }
    module
}

fn math_case(function: Math, ty: Type) -> Case {
    use Math::*;
    let (scalar, integer) = (Type::from(ty.scalar()), ty.with_scalar(Scalar::I32));
    let operands = match function {
        NativeDivide | HalfDivide | HalfPowr => vec![ty; 2],
        Atan2 | Atan2pi | Hypot | Pow | Powr | NativePowr | Copysign | Fdim | Fmod | Maxmag | Minmag => vec![ty; 2],
        Nextafter | Remainder | Remquo | Step | Dot | Cross | Distance | FastDistance | Reflect => vec![ty; 2],
        Clamp | Mix | Smoothstep | Faceforward => vec![ty; 3],
        Pown | Rootn | Ldexp => vec![ty, integer],
        Refract => vec![ty, ty, scalar],
        Nan => vec![ty.with_scalar(ty.scalar().as_integer())],
        _ => vec![ty],
    };
    let results = match function {
        Sincos | Fract | Modf => vec![ty; 2],
        Frexp | LgammaR | Remquo => vec![ty, integer],
        Dot | Distance | Length | FastDistance | FastLength => vec![scalar],
        Ilogb => vec![integer],
        _ => vec![ty],
    };
    (Op::Math(function), operands, results)
}

#[test]
fn every_math_function() {
    for (accuracy, target) in
        [(Accuracy::Full, Target::Any), (Accuracy::Relaxed, Target::Any), (Accuracy::Relaxed, Target::Card)]
    {
        for &function in Math::ALL {
            let counts = if function == Math::Cross { [3, 4] } else { [1, 3] };
            let types = FLOATS.into_iter().flat_map(|scalar| counts.map(|count| Type::vector(scalar, count)));
            expanded(types.map(|ty| math_case(function, ty)), accuracy, target);
        }
    }
}

#[test]
fn every_rounded_conversion() {
    let integers = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
    let from_integers =
        [Conversion::SignedToFloat, Conversion::UnsignedToFloat].map(|each| integers.map(|from| (each, from)));
    let sources = [from_integers.as_flattened(), &FLOATS.map(|from| (Conversion::FloatToFloat, from))].concat();
    for rounding in [Rounding::Nearest, Rounding::TowardZero, Rounding::Up, Rounding::Down] {
        let cases = sources.iter().flat_map(|&(conversion, from)| {
            FLOATS.map(|to| {
                (Op::ConvertRounded(conversion, rounding), vec![Type::Vector(from, 2)], vec![Type::Vector(to, 2)])
            })
        });
        expanded(cases, Accuracy::Full, Target::Any);
    }
}

#[test]
fn every_overload_of_opencl_c() {
    let options = Options { version: Version::V3_0, ..Options::default() };
    for family in overloads(options.version).chunks(1000) {
        let names: Vec<String> = (0..family.len()).map(|index| format!("f{index}")).collect();
        let definitions = family.iter().zip(&names).map(|(Overload { name: callee, result, parameters }, name)| {
            let arguments: Vec<String> = (0..parameters.len()).map(|index| format!("p{index}")).collect();
            let parameters: Vec<String> =
                parameters.iter().zip(&arguments).map(|(ty, p)| format!("{ty} {p}")).collect();
            format!("{result} {name}({}) {{ return {callee}({}); }}\n", parameters.join(", "), arguments.join(", "))
        });
        let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
        let file = sources.add("overloads.cl", &definitions.collect::<String>());
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let module = compile(&mut sources, file, &options, &mut NoIncludes, Roots::Named(&names), &mut diagnostics);
        checked(module.unwrap_or_else(|| panic!("{}", diagnostics.render(&sources))), Accuracy::Full, Target::Any);
    }
}

#[test]
fn only_what_is_called_is_linked() {
    let module =
        expanded([math_case(Math::Exp, Type::F32), math_case(Math::Mix, Type::F64)], Accuracy::Full, Target::Any);
    let mut names: Vec<&str> = module.functions.items[2..].iter().map(|function| function.name.as_str()).collect();
    names.sort();
    assert_eq!(
        names,
        ["at_least.f32", "at_most.f32", "exp_polynomial.f32", "exp_reduced.f32", "real_exp.f32", "scale.f32"]
    );
}
