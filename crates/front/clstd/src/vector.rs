//! A vector's components, by numbers that may be known only at run time.

use abreast_ir::{Binary, Builder, Compare, Type, Value};

/// The component at `index`; the first if there is none.
pub fn pick(b: &mut Builder, components: &[Value], index: Value) -> Value {
    if let Some(index) = b.function.as_constant(index) {
        return *components.get(index as usize).unwrap_or(&components[0]);
    }
    components.iter().zip(0..).skip(1).fold(components[0], |picked, (&component, position)| {
        let position = b.integer(b.ty(index), position);
        let is_here = b.compare(Compare::Equal, index, position);
        b.select(is_here, component, picked)
    })
}

/// `shuffle` and `shuffle2`: the values are the vectors, and then the mask.
pub fn shuffle(b: &mut Builder, values: &[Value]) -> Value {
    let (&mask, vectors) = values.split_last().expect("a shuffle has a mask");
    let components: Vec<Value> = vectors.iter().flat_map(|&vector| b.components(vector)).collect();
    let (last, indices) = (components.len() as u64 - 1, b.components(mask));
    let pick = |index: Value| {
        let index = match b.function.as_constant(index) {
            Some(known) => b.constant(Type::I32, known & last),
            None => b.binary_with(Binary::And, index, last as i64),
        };
        pick(b, &components, index)
    };
    let picked: Vec<Value> = indices.into_iter().map(pick).collect();
    b.construct(&picked)
}
