//! Tells which buffer or variable an access was in, and at which element.

use std::fmt;

use abreast_compile::narrowing::{Left, outside_variable};
use abreast_compile::{Flat, Variable};
use abreast_ir::{Binding, ParameterKind, Space};

use super::LOCAL_ALIGNMENT;
use crate::{Argument, Kernel};

/// Where an access was. It displays as ``byte offset 8, `table[2]` ``.
pub(super) struct Located {
    /// The offset in the object or, if that is unknown, in the whole memory.
    offset: i64,
    /// Each object that it may have been, with the size of its elements if that is known.
    objects: Vec<(String, Option<u32>)>,
    /// The size of the variable that it was outside of.
    pub left_size: Option<u32>,
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "byte offset {}", self.offset)?;
        for (position, (name, stride)) in self.objects.iter().enumerate() {
            f.write_str(if position == 0 { ", " } else { " or " })?;
            match stride.and_then(|stride| self.offset.checked_div_euclid(stride.into())) {
                Some(index) => write!(f, "`{name}[{index}]`")?,
                None => write!(f, "in `{name}`")?,
            }
        }
        Ok(())
    }
}

impl Kernel {
    /// The local arguments, as variables.
    fn local_arguments(&self, flat: &Flat, arguments: &[Argument<'_>]) -> Vec<Variable> {
        let (mut variables, mut end) = (Vec::new(), u64::from(flat.program.local_size));
        for (parameter, argument) in self.signature().parameters.iter().zip(arguments) {
            if let (ParameterKind::Local(ty), &Argument::Local(size)) = (&parameter.kind, argument) {
                let start = end.next_multiple_of(LOCAL_ALIGNMENT);
                end = start + size;
                variables.push(Variable {
                    name: parameter.name.clone(),
                    space: Space::Local,
                    size: size as u32,
                    align: LOCAL_ALIGNMENT as u32,
                    stride: Some(ty.size()),
                    escapes: true,
                    place: Some(start as u32),
                });
            }
        }
        variables
    }

    /// Where an access of so many bytes was. Only a checked kernel knows its variables.
    pub(super) fn locate(
        &self,
        flat: &Flat,
        arguments: &[Argument<'_>],
        space: Space,
        origin: u32,
        offset: i64,
        bytes: u32,
    ) -> Located {
        if let Some(index) = flat.program.bindings.iter().position(|binding| *binding == Binding::Origin(origin)) {
            let parameter = &self.signature().parameters[index];
            let stride = match &parameter.kind {
                ParameterKind::Global(ty) | ParameterKind::Constant(ty) => Some(ty.size()),
                _ => None,
            };
            return Located { offset, objects: vec![(parameter.name.clone(), stride)], left_size: None };
        }
        let Some(checks) = &flat.checks else { return Located { offset, objects: Vec::new(), left_size: None } };
        let local_arguments = self.local_arguments(flat, arguments);
        let mut in_space = checks.variables().iter().chain(&local_arguments).filter(|variable| variable.space == space);
        let (offset, variables, left_size): (_, Vec<_>, _) = match outside_variable(offset) {
            Some((within, Left::Numbered(number))) => {
                let variable = checks.variables().get(number);
                (within.into(), variable.into_iter().collect(), variable.map(|variable| variable.size))
            }
            Some((within, Left::Sized(size))) => {
                (within.into(), in_space.filter(|it| it.escapes && it.size == size).collect(), Some(size))
            }
            None => {
                let within =
                    |it: &Variable| Some(offset - i64::from(it.place?)).filter(|at| (0..it.size.into()).contains(at));
                let found = in_space.find_map(|variable| Some((within(variable)?, vec![variable], None)));
                found.unwrap_or((offset, Vec::new(), None))
            }
        };
        // An array of numbers is aligned as its elements are long.
        let stride = |it: &Variable| it.stride.or((it.align == bytes && it.size > bytes).then_some(bytes));
        Located { offset, objects: variables.iter().map(|it| (it.name.clone(), stride(it))).collect(), left_size }
    }
}
