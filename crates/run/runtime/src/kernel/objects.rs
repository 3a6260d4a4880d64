//! Tells which buffer or variable an access was in, and at which element.

use std::fmt;

use abreast_compile::Flat;
use abreast_ir::{Binding, Extent, ParameterKind, Space, Variable};

use super::LOCAL_ALIGNMENT;
use crate::{Argument, Kernel};

/// Where an access was. It displays as ``byte offset 8, `table[2]` ``.
pub(super) struct Located {
    /// The offset in the object, if the device tells it.
    offset: Option<i64>,
    /// Each object that it may have been, with the size of its elements if that is known. Variables of functions that
    /// are never active together can have the same extent.
    objects: Vec<(String, Option<u32>)>,
}

/// The index of the parameter that is a buffer with this origin.
pub(super) fn parameter_of(flat: &Flat, space: Space, origin: u64) -> Option<usize> {
    let index = u32::try_from(origin).ok().filter(|_| matches!(space, Space::Global | Space::Constant))?;
    flat.program.bindings.iter().position(|binding| *binding == Binding::Origin(index))
}

/// What a buffer is that is no argument: a program-scope variable or a shared allocation.
pub(super) fn hidden_name(flat: &Flat, origin: Option<u64>) -> Option<String> {
    let (hidden, origin) = (&flat.program.hidden, u32::try_from(origin?).ok()?);
    match hidden.variables.iter().find(|variable| variable.0 == origin) {
        Some((_, symbol)) => symbol.split('.').next().map(|name| format!("`{name}`")),
        None => hidden.allocations.contains(&origin).then(|| "a shared allocation".into()),
    }
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |(name, stride): &(String, Option<u32>)| {
            let index = self.offset.zip(*stride).and_then(|(offset, stride)| offset.checked_div_euclid(stride.into()));
            index.map_or_else(|| format!("in `{name}`"), |index| format!("`{name}[{index}]`"))
        };
        let names: Vec<String> = self.objects.iter().map(name).collect();
        let offset = self.offset.map(|offset| format!("byte offset {offset}"));
        let parts: Vec<String> = offset.into_iter().chain((!names.is_empty()).then(|| names.join(" or "))).collect();
        f.write_str(&parts.join(", "))
    }
}

impl Kernel {
    /// The name and the element size of the local argument with this extent.
    fn local_argument(&self, flat: &Flat, arguments: &[Argument<'_>], extent: Extent) -> Option<(String, Option<u32>)> {
        let mut end = u64::from(flat.program.local_size);
        self.signature().parameters.iter().zip(arguments).find_map(|(parameter, argument)| {
            let (ParameterKind::Local(ty), &Argument::Local(size)) = (&parameter.kind, argument) else { return None };
            let place = end.next_multiple_of(LOCAL_ALIGNMENT);
            end = place + size;
            (place == u64::from(extent.place) && end == extent.end()).then(|| (parameter.name.clone(), Some(ty.size())))
        })
    }

    /// Where an access was. `bytes` is its length, or zero if that is not known.
    pub(super) fn locate(
        &self,
        flat: &Flat,
        arguments: &[Argument<'_>],
        space: Space,
        origin: Option<u64>,
        offset: Option<i64>,
        bytes: u32,
    ) -> Located {
        let Some(origin) = origin else { return Located { offset, objects: Vec::new() } };
        if let Some(index) = parameter_of(flat, space, origin) {
            let parameter = &self.signature().parameters[index];
            let stride = match &parameter.kind {
                ParameterKind::Global(ty) | ParameterKind::Constant(ty) => Some(ty.size()),
                _ => None,
            };
            return Located { offset, objects: vec![(parameter.name.clone(), stride)] };
        }
        let extent = Extent::from_bits(origin);
        let object = |variable: &Variable| {
            let known = flat.checks.as_ref().and_then(|checks| checks.stride(variable));
            // An array of numbers is aligned as its elements are long.
            let guessed = (variable.align == bytes && extent.size > bytes).then_some(bytes);
            (variable.name.to_string(), known.or(guessed))
        };
        let variables = flat.program.variables.iter().filter(|it| (it.space, it.extent) == (space, extent));
        let mut objects: Vec<_> = variables.map(object).collect();
        objects.extend(self.local_argument(flat, arguments, extent).filter(|_| space == Space::Local));
        objects.dedup();
        Located { offset, objects }
    }
}
