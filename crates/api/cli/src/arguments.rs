//! Turns each `--arg NAME=VALUE` into what its parameter takes.

use std::path::Path;

use abreast::reflect::{DataType, ImageShape, Member, Parameter, ParameterKind};
use abreast::{
    Addressing, Argument, Buffer, Bytes, Comparison, ComparisonSampler, Image, Kernel, Language, Local, Null, Sampler,
};

use crate::data::{Array, Element, Format, Layout, Wanted, parts};
use crate::failure::{Failure, Result, refuse};

/// A kernel's arguments, in the order of its parameters.
pub struct Arguments<'a> {
    kernel: &'a Kernel,
    values: Vec<Value>,
    /// Whether one came from a picture of 16 bits.
    pub has_deep_picture: bool,
}

/// Reads the values for one kernel.
struct Reader<'a> {
    kernel: &'a Kernel,
    language: Language,
    has_deep_picture: bool,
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
    pub fn parse(kernel: &'a Kernel, language: Language, given: &[(String, String)]) -> Result<Self> {
        let mut reader = Reader { kernel, language, has_deep_picture: false };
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
                    Some((index, member(reader.block_type(parameter)?, path)?))
                })
                .collect();
            match &members[..] {
                [(index, member)] => {
                    parts[*index].push((Member { name: name.clone(), ..member.clone() }, text.as_str()))
                }
                [] if kernel.ignores(name) => eprintln!("warning: the shader does not use `{name}`"),
                [] => return Err(unknown(kernel, name)),
                [(index, _), ..] => refuse!("`{name}` is ambiguous; write `{}.{name}`", parameters[*index].name),
            }
        }

        let mut values = Vec::new();
        for ((parameter, whole), parts) in parameters.iter().zip(whole).zip(parts) {
            let Parameter { name, type_name, .. } = parameter;
            values.push(match (whole, reader.block_type(parameter), &parts[..]) {
                (Some(_), _, [(member, _), ..]) => refuse!("`{name}` and its member `{}` are both given", member.name),
                (Some(text), ..) => reader
                    .value(parameter, text)
                    .map_err(|failure| failure.within(format!("the argument `{name}` (`{type_name}`)")))?,
                (None, Some(ty), [_, ..]) => reader.assemble(parameter, ty, &parts)?,
                _ => refuse!("the argument `{name}` (`{type_name}`) is missing; add {}", reader.example(parameter)),
            });
        }
        Ok(Self { kernel, values, has_deep_picture: reader.has_deep_picture })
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

/// The member at a dotted path, with its offset in the whole.
fn member(ty: &DataType, path: &str) -> Option<Member> {
    let whole = Member { name: String::new(), ty: ty.clone(), offset: 0 };
    path.split('.').try_fold(whole, |outer, name| {
        let DataType::Bytes { .. } = outer.ty else { return None };
        let member = parts(&outer.ty).into_iter().find(|member| member.name == name)?;
        Some(Member { offset: outer.offset + member.offset, ..member })
    })
}

impl Reader<'_> {
    /// An option that would give the parameter a value.
    fn example(&self, parameter: &Parameter) -> String {
        let (name, value) = match (&parameter.kind, self.block_type(parameter)) {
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
    fn block_type<'p>(&self, parameter: &'p Parameter) -> Option<&'p DataType> {
        match &parameter.kind {
            ParameterKind::Value(ty @ DataType::Bytes { .. }) => Some(ty),
            ParameterKind::Constant(ty @ DataType::Bytes { .. }) if self.language == Language::Hlsl => Some(ty),
            _ => None,
        }
    }

    /// Makes a struct from the members that were given, each with its text.
    fn assemble(&mut self, parameter: &Parameter, ty: &DataType, given: &[(Member, &str)]) -> Result<Value> {
        let mut bytes = vec![0; ty.size() as usize];
        for (Member { name, ty, offset }, text) in given {
            let part = self.single(ty, text).map_err(|failure| failure.within(format!("the argument `{name}`")))?;
            // A last member's padding may lie outside the block.
            bytes.iter_mut().skip(*offset as usize).zip(part).for_each(|(byte, given)| *byte = given);
        }
        for member in parts(ty) {
            let range = member.offset..member.offset + member.ty.size();
            if !given.iter().any(|(given, _)| range.contains(&given.offset)) {
                eprintln!("warning: `{}` of `{}` is not given, and is zero", member.name, parameter.name);
            }
        }
        Ok(match parameter.kind {
            ParameterKind::Value(_) => Value::Bytes(bytes),
            _ => Value::Buffer(Buffer::from_slice(&bytes)?, Layout { element: Element::of(ty), shape: vec![1] }),
        })
    }

    fn value(&mut self, parameter: &Parameter, text: &str) -> Result<Value> {
        Ok(match &parameter.kind {
            ParameterKind::Value(ty) => Value::Bytes(self.single(ty, text)?),
            ParameterKind::Global(_) | ParameterKind::Constant(_) if text == "null" => Value::Other(Box::new(Null)),
            ParameterKind::Global(ty) | ParameterKind::Constant(ty) => self.buffer(ty, text)?,
            ParameterKind::Local(ty) => match text.strip_prefix("local:").map(lengths).transpose()?.as_deref() {
                Some(&[count]) => Value::Other(Box::new(Local(count.saturating_mul(ty.size() as usize)))),
                _ => refuse!("local memory is given as `local:N`, for N elements, not as `{text}`"),
            },
            &ParameterKind::Image(shape, _) => {
                self.image(shape, Element::of(&self.kernel.texel_type(parameter)), text)?
            }
            ParameterKind::Sampler => Value::Other(Box::new(sampler(text)?)),
        })
    }

    /// Reads `@FILE`, or a list of numbers.
    fn array(&mut self, element: Element, wanted: Wanted, text: &str) -> Result<Array> {
        match text.strip_prefix('@').map(Path::new) {
            Some(path) => {
                let read = Format::of(path).and_then(|format| format.read(path, element, wanted));
                let (array, is_deep) =
                    read.map_err(|failure| failure.within(format!("cannot read `{}`", path.display())))?;
                self.has_deep_picture |= is_deep;
                Ok(array)
            }
            None if text.starts_with("local:") => refuse!("`{text}` is for a pointer to local memory"),
            None => Ok(Array::flat(element.parse(text)?, element)),
        }
    }

    /// The bytes of one number, vector or struct.
    fn single(&mut self, ty: &DataType, text: &str) -> Result<Vec<u8>> {
        if text.starts_with("zeros:") {
            refuse!("it takes a value, and `{text}` is for a buffer or an image");
        }
        let Array { bytes, layout } = self.array(Element::of(ty), Wanted::Exactly, text)?;
        if bytes.len() != ty.size() as usize {
            refuse!("it takes one value of {} bytes, not {}", ty.size(), bytes.len() / layout.element.size);
        }
        Ok(bytes.to_vec()?)
    }

    fn buffer(&mut self, ty: &DataType, text: &str) -> Result<Value> {
        let mut element = Element::of(ty);
        // C may see a struct's bytes as any type, so only the bytes tell all that a kernel did.
        if self.language == Language::OpenCl && !element.is_numeric() {
            element = element.into_bytes();
        }
        if let Some(size) = text.strip_prefix("zeros:") {
            let shape: Vec<_> = lengths(size)?.into_iter().rev().collect();
            let bytes = shape.iter().try_fold(element.size, |bytes, &length| bytes.checked_mul(length));
            let Some(bytes) = bytes else { refuse!("`{text}` is too large") };
            return Ok(Value::Buffer(Buffer::zeros(bytes)?, Layout { element, shape }));
        }
        let Array { bytes, layout } = self.array(element, Wanted::Exactly, text)?;
        Ok(Value::Buffer(bytes, layout))
    }

    fn image(&mut self, shape: ImageShape, texel: Element, text: &str) -> Result<Value> {
        let Array { mut bytes, layout } = match text.strip_prefix("zeros:") {
            Some(size) => {
                let shape = lengths(size)?.into_iter().rev().collect();
                Array { bytes: Buffer::zeros(0)?, layout: Layout { element: texel.clone(), shape } }
            }
            None => self.array(texel.clone(), Wanted::Texels { rank: Image::rank(shape) }, text)?,
        };
        let extent: Vec<_> = layout.shape.iter().rev().map(|&length| length.try_into().unwrap_or(u32::MAX)).collect();
        let (channels, channel) = layout.element.as_texel(&texel)?;
        let image = Image::zeros(shape, &extent, channels, channel)?;
        image.texels().write(0, bytes.as_mut_slice()?)?;
        Ok(Value::Image(image, layout))
    }
}

/// The lengths in `WxHxD`.
fn lengths(text: &str) -> Result<Vec<usize>> {
    let lengths: Option<Vec<usize>> = text.split('x').map(|length| length.parse().ok()).collect();
    match lengths {
        Some(lengths) if lengths.len() <= 3 => Ok(lengths),
        _ => refuse!("`{text}` is not a size; write `N`, `WxH` or `WxHxD`"),
    }
}

const COMPARISONS: [(&str, Comparison); 8] = [
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("less-equal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("not-equal", Comparison::NotEqual),
    ("greater-equal", Comparison::GreaterEqual),
    ("always", Comparison::Always),
];

fn sampler(text: &str) -> Result<ComparisonSampler> {
    let (mut sampler, mut comparison) = (Sampler::default(), Comparison::default());
    for word in text.split(',') {
        // Direct3D says `LESS_EQUAL`, and Vulkan `LESS_OR_EQUAL`.
        match word.trim().to_ascii_lowercase().replace('_', "-").replace("-or-", "-").as_str() {
            "nearest" | "point" => sampler.linear = false,
            "linear" => sampler.linear = true,
            "normalized" => sampler.normalized = true,
            "edge" | "clamp" => sampler.addressing = Addressing::Edge,
            "border" => sampler.addressing = Addressing::Border,
            "repeat" | "wrap" => (sampler.addressing, sampler.normalized) = (Addressing::Repeat, true),
            "mirror" => (sampler.addressing, sampler.normalized) = (Addressing::Mirror, true),
            name => match COMPARISONS.iter().find(|known| known.0 == name) {
                Some(&(_, named)) => comparison = named,
                None => {
                    let tests = COMPARISONS.map(|known| known.0).join(", ");
                    refuse!(
                        "a sampler is nearest or linear; edge, border, repeat or mirror; normalized; and for depths one \
                         of {tests}: not `{word}`"
                    )
                }
            },
        }
    }
    Ok(ComparisonSampler { sampler, comparison })
}
