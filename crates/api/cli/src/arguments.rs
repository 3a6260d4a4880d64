//! Turns each `--arg NAME=VALUE` into what its parameter takes.

use std::path::Path;

use abreast::reflect::{DataType, ImageShape, Parameter, ParameterKind};
use abreast::{Addressing, Argument, Buffer, Bytes, Image, Kernel, Local, Null, Sampler};

use crate::data::{Array, Element, Format, Layout, Wanted};
use crate::failure::{Failure, Result, refuse};

/// A kernel's arguments, in the order of its parameters.
pub struct Arguments<'a> {
    kernel: &'a Kernel,
    values: Vec<Value>,
}

enum Value {
    Bytes(Vec<u8>),
    Buffer(Buffer<u8>, Layout),
    Image(Image, Layout),
    Other(Box<dyn Argument>),
}

/// A buffer or an image that can be printed or saved.
pub struct Contents<'a> {
    pub bytes: &'a Buffer<u8>,
    pub layout: &'a Layout,
}

impl<'a> Arguments<'a> {
    pub fn parse(kernel: &'a Kernel, given: &[(String, String)]) -> Result<Self> {
        let parameters = kernel.parameters();
        let mut whole = vec![None; parameters.len()];
        let mut parts = vec![Vec::new(); parameters.len()];
        for (position, (name, text)) in given.iter().enumerate() {
            if given[..position].iter().any(|(earlier, _)| earlier == name) {
                refuse!("`{name}` is given two values");
            }
            if let Some(index) = parameters.iter().position(|parameter| parameter.name == *name) {
                whole[index] = Some(text.as_str());
                continue;
            }
            let members: Vec<_> = parameters
                .iter()
                .enumerate()
                .filter_map(|(index, parameter)| {
                    let path =
                        name.strip_prefix(&parameter.name).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name);
                    Some((index, member(block_type(parameter)?, path)?))
                })
                .collect();
            match members[..] {
                [(index, (offset, ty))] => parts[index].push((name.as_str(), offset, ty, text.as_str())),
                [] if kernel.ignores(name) => eprintln!("warning: the shader does not use `{name}`"),
                [] => return Err(unknown(kernel, name)),
                [(index, _), ..] => refuse!("`{name}` is ambiguous; write `{}.{name}`", parameters[index].name),
            }
        }

        let mut values = Vec::new();
        for ((parameter, whole), parts) in parameters.iter().zip(whole).zip(parts) {
            let Parameter { name, type_name, .. } = parameter;
            values.push(match (whole, block_type(parameter), &parts[..]) {
                (Some(_), _, [(member, ..), ..]) => refuse!("`{name}` and its member `{member}` are both given"),
                (Some(text), ..) => value(kernel, parameter, text)
                    .map_err(|failure| failure.within(format!("the argument `{name}` (`{type_name}`)")))?,
                (None, Some(ty), [_, ..]) => assemble(parameter, ty, &parts)?,
                _ => refuse!("the argument `{name}` (`{type_name}`) is missing; add {}", example(parameter)),
            });
        }
        Ok(Self { kernel, values })
    }

    /// Lends the arguments to a launch.
    pub fn with<T>(&self, launch: impl FnOnce(&[&dyn Argument]) -> T) -> T {
        let bytes: Vec<_> =
            self.values.iter().map(|value| Bytes(if let Value::Bytes(bytes) = value { bytes } else { &[] })).collect();
        let arguments = self.values.iter().zip(&bytes).map(|(value, bytes)| -> &dyn Argument {
            match value {
                Value::Bytes(_) => bytes,
                Value::Buffer(buffer, _) => buffer,
                Value::Image(image, _) => image,
                Value::Other(other) => &**other,
            }
        });
        launch(&arguments.collect::<Vec<_>>())
    }

    /// The buffer or image of this name.
    pub fn array(&self, name: &str) -> Result<Contents<'_>> {
        let index = self.kernel.parameters().iter().position(|parameter| parameter.name == name);
        match &self.values[index.ok_or_else(|| unknown(self.kernel, name))?] {
            Value::Buffer(bytes, layout) => Ok(Contents { bytes, layout }),
            Value::Image(image, layout) => Ok(Contents { bytes: image.texels(), layout }),
            _ => refuse!("`{name}` is neither a buffer nor an image, so it has no contents to print or save"),
        }
    }
}

fn unknown(kernel: &Kernel, name: &str) -> Failure {
    let names: Vec<_> = kernel.parameters().iter().map(|parameter| format!("`{}`", parameter.name)).collect();
    let known = if names.is_empty() { "none".into() } else { names.join(", ") };
    Failure::Refused(format!("the kernel `{}` has no parameter `{name}`; it has {known}", kernel.name()))
}

/// An option that would give the parameter a value.
fn example(parameter: &Parameter) -> String {
    let (name, value) = match (&parameter.kind, block_type(parameter)) {
        (_, Some(DataType::Bytes { members, .. })) if !members.is_empty() => (&members[0].name, "VALUE"),
        (ParameterKind::Value(DataType::Numbers { .. }), _) => (&parameter.name, "VALUE"),
        (ParameterKind::Value(_), _) => (&parameter.name, "@FILE.bin"),
        (ParameterKind::Global(_) | ParameterKind::Constant(_), _) => (&parameter.name, "zeros:N"),
        (ParameterKind::Local(_), _) => (&parameter.name, "local:N"),
        (ParameterKind::Image(..), _) => (&parameter.name, "zeros:WxH"),
        (ParameterKind::Sampler, _) => (&parameter.name, "linear,edge"),
    };
    format!("`--arg {name}={value}`")
}

/// The type of a struct or a cbuffer, whose members may be given one by one.
fn block_type(parameter: &Parameter) -> Option<&DataType> {
    match &parameter.kind {
        ParameterKind::Value(ty @ DataType::Bytes { .. }) | ParameterKind::Constant(ty @ DataType::Bytes { .. }) => {
            Some(ty)
        }
        _ => None,
    }
}

/// The offset and type of the member at a dotted path.
fn member<'t>(ty: &'t DataType, path: &str) -> Option<(usize, &'t DataType)> {
    path.split('.').try_fold((0, ty), |(offset, ty), name| {
        let DataType::Bytes { members, .. } = ty else { return None };
        let member = members.iter().find(|member| member.name == name)?;
        Some((offset + member.offset as usize, &member.ty))
    })
}

/// Makes a struct from the members that were given, as name, offset, type and text.
fn assemble(parameter: &Parameter, ty: &DataType, parts: &[(&str, usize, &DataType, &str)]) -> Result<Value> {
    let mut bytes = vec![0; ty.size() as usize];
    for &(name, offset, ty, text) in parts {
        let part = single(ty, text).map_err(|failure| failure.within(format!("the argument `{name}`")))?;
        // A last member's padding may lie outside the block.
        bytes.iter_mut().skip(offset).zip(part).for_each(|(byte, given)| *byte = given);
    }
    if let DataType::Bytes { members, .. } = ty {
        for member in members {
            let range = member.offset as usize..(member.offset + member.ty.size()) as usize;
            if !parts.iter().any(|(_, offset, ..)| range.contains(offset)) {
                eprintln!("warning: `{}` of `{}` is not given, and is zero", member.name, parameter.name);
            }
        }
    }
    Ok(match parameter.kind {
        ParameterKind::Value(_) => Value::Bytes(bytes),
        _ => Value::Buffer(Buffer::from_slice(&bytes)?, Layout { element: Element::of(ty), shape: vec![1] }),
    })
}

fn value(kernel: &Kernel, parameter: &Parameter, text: &str) -> Result<Value> {
    Ok(match &parameter.kind {
        ParameterKind::Value(ty) => Value::Bytes(single(ty, text)?),
        ParameterKind::Global(_) | ParameterKind::Constant(_) if text == "null" => Value::Other(Box::new(Null)),
        ParameterKind::Global(ty) | ParameterKind::Constant(ty) => buffer(Element::of(ty), text)?,
        ParameterKind::Local(ty) => match text.strip_prefix("local:").map(lengths).transpose()?.as_deref() {
            Some(&[count]) => Value::Other(Box::new(Local(count.saturating_mul(ty.size() as usize)))),
            _ => refuse!("local memory is given as `local:N`, for N elements, not as `{text}`"),
        },
        &ParameterKind::Image(shape, _) => image(shape, Element::of(&kernel.texel_type(parameter)), text)?,
        ParameterKind::Sampler => Value::Other(Box::new(sampler(text)?)),
    })
}

/// The lengths in `WxHxD`.
fn lengths(text: &str) -> Result<Vec<usize>> {
    let lengths: Option<Vec<usize>> = text.split('x').map(|length| length.parse().ok()).collect();
    match lengths {
        Some(lengths) if lengths.len() <= 3 => Ok(lengths),
        _ => refuse!("`{text}` is not a size; write `N`, `WxH` or `WxHxD`"),
    }
}

/// Reads `@FILE`, or a list of numbers.
fn array(element: Element, wanted: Wanted, text: &str) -> Result<Array> {
    match text.strip_prefix('@').map(Path::new) {
        Some(path) => {
            let read = Format::of(path).and_then(|format| format.read(path, element, wanted));
            read.map_err(|failure| failure.within(format!("cannot read `{}`", path.display())))
        }
        None if text.starts_with("local:") => refuse!("`{text}` is for a pointer to local memory"),
        None => Ok(Array::flat(element.parse(text)?, element)),
    }
}

/// The bytes of one number, vector or struct.
fn single(ty: &DataType, text: &str) -> Result<Vec<u8>> {
    if text.starts_with("zeros:") {
        refuse!("it takes a value, and `{text}` is for a buffer or an image");
    }
    let Array { bytes, layout } = array(Element::of(ty), Wanted::Exactly, text)?;
    if bytes.len() != ty.size() as usize {
        refuse!("it takes one value of {} bytes, not {}", ty.size(), bytes.len() / layout.element.size);
    }
    Ok(bytes)
}

fn buffer(element: Element, text: &str) -> Result<Value> {
    if let Some(size) = text.strip_prefix("zeros:") {
        let shape: Vec<_> = lengths(size)?.into_iter().rev().collect();
        let bytes = shape.iter().try_fold(element.size, |bytes, &length| bytes.checked_mul(length));
        let Some(bytes) = bytes else { refuse!("`{text}` is too large") };
        return Ok(Value::Buffer(Buffer::zeros(bytes)?, Layout { element, shape }));
    }
    let Array { bytes, layout } = array(element, Wanted::Exactly, text)?;
    Ok(Value::Buffer(Buffer::from_slice(&bytes)?, layout))
}

fn image(shape: ImageShape, texel: Element, text: &str) -> Result<Value> {
    let Array { bytes, layout } = match text.strip_prefix("zeros:") {
        Some(size) => {
            let shape = lengths(size)?.into_iter().rev().collect();
            Array { bytes: Vec::new(), layout: Layout { element: texel.clone(), shape } }
        }
        None => array(texel.clone(), Wanted::Texels { rank: Image::rank(shape) }, text)?,
    };
    let extent: Vec<_> = layout.shape.iter().rev().map(|&length| length.try_into().unwrap_or(u32::MAX)).collect();
    let (channels, channel) = layout.element.as_texel(&texel)?;
    let image = Image::zeros(shape, &extent, channels, channel)?;
    image.texels().write(0, &bytes)?;
    Ok(Value::Image(image, layout))
}

fn sampler(text: &str) -> Result<Sampler> {
    let mut sampler = Sampler::default();
    for word in text.split(',') {
        match word.trim() {
            "nearest" | "point" => sampler.linear = false,
            "linear" => sampler.linear = true,
            "normalized" => sampler.normalized = true,
            "edge" | "clamp" => sampler.addressing = Addressing::Edge,
            "border" => sampler.addressing = Addressing::Border,
            "repeat" | "wrap" => (sampler.addressing, sampler.normalized) = (Addressing::Repeat, true),
            "mirror" => (sampler.addressing, sampler.normalized) = (Addressing::Mirror, true),
            _ => {
                refuse!("a sampler is nearest or linear; edge, border, repeat or mirror; and normalized: not `{word}`")
            }
        }
    }
    Ok(sampler)
}
