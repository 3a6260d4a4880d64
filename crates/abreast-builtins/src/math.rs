//! Expands a math operation: as a formula where there is one, or else as a library call for each component.

use abreast_ir::{Binary, Builder, Conversion, Math, Scalar, Type, Value};

use crate::library::Library;
use crate::{Accuracy, formulas};

/// The functions that have a `fast_` version for `float`.
const HAS_FAST_VERSION: &[Math] = {
    use Math::*;
    &[Sin, Cos, Sincos, Tan, Atan, Atan2, Exp, Exp2, Exp10, Log, Log2, Log10, Pow, Pown, Powr]
};

/// The library's functions for the two results of those that have two, but for `sincos`, which computes both at once.
const TWO_RESULTS: &[(Math, [&str; 2])] = &[
    (Math::Fract, ["real_fract", "real_fract_whole"]),
    (Math::Frexp, ["real_frexp", "real_frexp_exponent"]),
    (Math::LgammaR, ["real_lgamma", "real_lgamma_sign"]),
    (Math::Modf, ["real_modf", "real_modf_whole"]),
    (Math::Remquo, ["real_remainder", "real_remquo_quotient"]),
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
    let native = function.name().strip_prefix("native_");
    let fast = native.is_some() || (accuracy == Accuracy::Relaxed && HAS_FAST_VERSION.contains(&function));
    let prefix = if fast && precision == Scalar::F32 { "fast" } else { "real" };
    let name = format!("{prefix}_{}", native.unwrap_or(function.name()));
    let names = TWO_RESULTS.iter().find(|(each, _)| *each == function).map_or([name.as_str(); 2], |(_, names)| *names);

    let mut components = vec![Vec::new(); results.len()];
    for index in 0..results[0].count() {
        let arguments: Vec<Value> = operands.iter().map(|&operand| builder.extract(operand, index)).collect();
        let both = (function == Math::Sincos)
            .then(|| library.value(builder, (precision, &name), &arguments, Type::Vector(precision, 2)));
        for (which, ty) in results.iter().enumerate() {
            components[which].push(match both {
                Some(both) => builder.extract(both, which as u8),
                None => library.value(builder, (precision, names[which]), &arguments, ty.scalar().into()),
            });
        }
    }
    components.iter().map(|components| builder.construct(components)).collect()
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
