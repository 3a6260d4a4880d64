//! Expands a math operation: as a formula where there is one, or else as a library call for each component.

use abreast_ir::{Binary, Builder, Conversion, Math, Scalar, Type, Value};

use crate::library::Library;
use crate::{Accuracy, formulas};

/// The functions that have a `fast_` version for `float`.
const HAS_FAST_VERSION: &[Math] = {
    use Math::*;
    &[Sin, Cos, Sincos, Tan, Atan, Atan2, Exp, Exp2, Exp10, Log, Log2, Log10, Pow, Pown, Powr]
};

/// For each function that has two results, the library's function for either.
const TWO_RESULTS: &[(Math, [&str; 2])] = &[
    (Math::Fract, ["fract", "fract_whole"]),
    (Math::Frexp, ["frexp", "frexp_exponent"]),
    (Math::LgammaR, ["lgamma", "lgamma_sign"]),
    (Math::Modf, ["modf", "modf_whole"]),
    (Math::Remquo, ["remainder", "remquo_quotient"]),
    (Math::Sincos, ["sin", "cos"]),
];

pub(crate) fn expand(
    builder: &mut Builder,
    library: &mut Library,
    accuracy: Accuracy,
    function: Math,
    operands: &[Value],
    results: &[Type],
) -> Vec<Value> {
    if let Some(value) = formulas::expand(builder, accuracy, function, operands, results[0]) {
        return vec![value];
    }
    if builder.ty(operands[0]).scalar() == Scalar::F16 {
        return expand_half(builder, library, accuracy, function, operands, results);
    }
    if function.is_geometric() {
        return vec![geometric(builder, library, function, operands)];
    }
    let precision = builder.ty(operands[0]).scalar();
    let native = ["native_", "half_"].into_iter().find_map(|prefix| function.name().strip_prefix(prefix));
    let fast = native.is_some() || (accuracy == Accuracy::Relaxed && HAS_FAST_VERSION.contains(&function));
    let prefix = if fast && precision == Scalar::F32 { "fast" } else { "real" };
    let name = native.unwrap_or(function.name());
    let names = TWO_RESULTS.iter().find(|(each, _)| *each == function).map_or([name; 2], |(_, names)| *names);
    let each_component = |(ty, name): (&Type, &str)| {
        let name = format!("{prefix}_{name}");
        let components: Vec<Value> = (0..ty.count())
            .map(|index| {
                let arguments: Vec<Value> = operands.iter().map(|&operand| builder.extract(operand, index)).collect();
                library.value(builder, (precision, &name), &arguments, ty.scalar().into())
            })
            .collect();
        builder.construct(&components)
    };
    results.iter().zip(names).map(each_component).collect()
}

/// Computes in `float`.
fn expand_half(
    builder: &mut Builder,
    library: &mut Library,
    accuracy: Accuracy,
    function: Math,
    operands: &[Value],
    results: &[Type],
) -> Vec<Value> {
    let widen = |ty: Type| if ty.scalar() == Scalar::F16 { ty.with_scalar(Scalar::F32) } else { ty };
    let operands: Vec<Value> = (operands.iter())
        .map(|&operand| builder.convert(Conversion::FloatToFloat, operand, widen(builder.ty(operand)).scalar()))
        .collect();
    let wide: Vec<Type> = results.iter().copied().map(widen).collect();
    let mut values = expand(builder, library, accuracy, function, &operands, &wide);
    if function == Math::Fract {
        // Narrowing must not round a fraction up to one.
        let below_one = builder.float(wide[0], 1.0 - 2f64.powi(-11));
        values[0] = formulas::at_most(builder, values[0], below_one);
    }
    values
        .iter()
        .zip(results)
        .map(|(&value, ty)| builder.convert(Conversion::FloatToFloat, value, ty.scalar()))
        .collect()
}

/// `length`, `distance` and `normalize`.
fn geometric(builder: &mut Builder, library: &mut Library, function: Math, operands: &[Value]) -> Value {
    let vector = match function {
        Math::Distance => builder.binary(Binary::FloatSubtract, operands[0], operands[1]),
        _ => operands[0],
    };
    let ty = builder.ty(vector);
    let mut components = builder.components(vector);
    components.resize(4, builder.float(ty.scalar(), 0.0));
    let padded = builder.construct(&components);
    if function != Math::Normalize {
        return library.value(builder, (ty.scalar(), "real_length"), &[padded], ty.scalar().into());
    }
    let direction = library.value(builder, (ty.scalar(), "real_normalize"), &[padded], builder.ty(padded));
    let components = builder.components(direction);
    builder.construct(&components[..ty.count().into()])
}
