//! What a launch tells its user: refused arguments, faults, and printed text.

use abreast_compile::Flat;
use abreast_ir::{Extent, Origin, Parameter, ParameterKind, Space, Span};
use abreast_source::Diagnostic;

use super::objects::{hidden_name, parameter_of};
use crate::{Argument, Buffer, DeviceKind, Error, ErrorKind, Fault, Kernel, Result};

/// A fresh print buffer. Only the pages that a kernel fills take memory.
pub(super) fn print_buffer() -> Result<Buffer> {
    Buffer::zeroed(Kernel::PRINT_BUFFER_SIZE)
}

/// Appends the text of the records in a print buffer.
pub(super) fn format_printed(flat: &Flat, buffer: &Buffer, printed: &mut Vec<u8>) -> Result<()> {
    // SAFETY: the launch has ended, and nothing else knows this buffer.
    let records = unsafe { std::slice::from_raw_parts(buffer.host_pointer()?, buffer.size()) };
    let rendered = abreast_builtins::render_prints(&flat.program.module.formats, records);
    printed.extend(rendered.text);
    if rendered.truncated {
        printed.extend(b"\n[abreast: the print buffer was full, so some text is missing]\n");
    }
    Ok(())
}

impl Kernel {
    pub(super) fn wrong_count(&self, given: usize) -> Error {
        let signature = self.signature();
        let message = format!("`{}` takes {} arguments, not {given}", signature.name, signature.parameters.len());
        Error::new(ErrorKind::ArgumentCount, message)
    }

    fn name_parameter(&self, parameter: &Parameter) -> String {
        format!("the parameter `{}` (`{}`) of `{}`", parameter.name, parameter.type_name, self.signature().name)
    }

    pub(super) fn wrong_kind(&self, parameter: &Parameter, argument: Argument<'_>) -> Error {
        let wanted = match parameter.kind {
            ParameterKind::Value(_) => "a value",
            ParameterKind::Global(_) | ParameterKind::Constant(_) => "a buffer",
            ParameterKind::Local(_) => "an amount of local memory",
            ParameterKind::Image(..) => "an image",
            ParameterKind::Sampler => "a sampler",
        };
        let given = match argument {
            Argument::Value(_) => "a value",
            Argument::Buffer(_) => "a buffer",
            Argument::Pointer(..) => "a pointer",
            Argument::Null => "a null pointer",
            Argument::Image(..) if wanted == "an image" => "one of other dimensions",
            Argument::Image(..) => "an image",
            Argument::Local(_) => "an amount of local memory",
        };
        Error::new(ErrorKind::ArgumentKind, format!("{} takes {wanted}, not {given}", self.name_parameter(parameter)))
    }

    pub(super) fn wrong_size(&self, parameter: &Parameter, wanted: usize, given: usize) -> Error {
        let message = format!("{} takes {wanted} bytes, not {given}", self.name_parameter(parameter));
        Error::new(ErrorKind::ArgumentSize, message)
    }

    pub(super) fn render(&self, diagnostic: &Diagnostic) -> String {
        diagnostic.render(self.compiled().executable().sources()).trim_end().into()
    }

    /// Names the kernel and its limit in a device's report that the limit has passed. Other errors stay as they are.
    pub(super) fn reword_timeout(&self, error: Error) -> Error {
        let (signature, device) = (self.signature(), self.device());
        let Some(limit) = device.settings.time_limit.filter(|_| error.kind == ErrorKind::Timeout) else { return error };
        let outcome = match device.info().kind {
            DeviceKind::Cpu | DeviceKind::Interpreter => {
                "it was stopped, and its buffers hold what it had written".into()
            }
            DeviceKind::Cuda | DeviceKind::Vulkan => {
                format!("`{}` cannot stop a kernel, so it may run until this process ends", device.info().id)
            }
        };
        let message = format!("the kernel `{}` passed its time limit of {limit:?}", signature.name);
        let diagnostic = Diagnostic::error(signature.span, message).with_note(Span::default(), outcome);
        Error::new(ErrorKind::Timeout, self.render(&diagnostic))
    }

    /// `bytes` is the length of the access, or zero if that is not known.
    pub(super) fn describe_fault(&self, flat: &Flat, arguments: &[Argument<'_>], fault: &Fault, bytes: u32) -> Error {
        let signature = self.signature();
        let space = fault.space.unwrap_or(Space::Global);
        let parameter = fault.origin.and_then(|origin| parameter_of(flat, space, origin));
        let parameter = parameter.map(|index| (&signature.parameters[index].name, arguments[index]));
        let variable = match space {
            Space::Private => "a private variable",
            Space::Local => "a local variable",
            _ => "a constant variable",
        };
        let is_null = fault.origin == Some(Origin::NULL.into());
        let place = match (fault.origin.map(Extent::from_bits), parameter, space) {
            _ if fault.is_misaligned => "atomically at an address that is not aligned, which a card cannot do".into(),
            (Some(Extent { size: size @ 1.., .. }), ..) => format!("outside {variable} of {size} bytes"),
            (_, _, Space::Private | Space::Local) if is_null => {
                "through a pointer that is null or in no variable".into()
            }
            (_, _, Space::Private | Space::Local) => format!("outside {variable}"),
            (_, Some((name, Argument::Null)), _) => format!("through `{name}`, which is null"),
            (
                _,
                Some((name, Argument::Buffer(buffer) | Argument::Pointer(buffer, _) | Argument::Image(buffer, _))),
                _,
            ) => {
                format!("outside the {} bytes of `{name}`", buffer.size())
            }
            _ if is_null && fault.is_read => "through a pointer that is null or in no buffer".into(),
            _ if is_null => "through a pointer that is null, in no buffer or in constant memory".into(),
            _ if fault.origin.is_none() => "through a pointer that is null, or outside its buffer".into(),
            _ => {
                hidden_name(flat, fault.origin).map_or_else(|| "out of range".into(), |name| format!("outside {name}"))
            }
        };
        let (verb, outcome) = if fault.is_read { ("read", "read gave zero") } else { ("wrote", "write was dropped") };
        let span = if fault.span.is_nowhere() { signature.span } else { fault.span };
        let mut diagnostic = Diagnostic::error(span, format!("the kernel `{}` {verb} {place}", signature.name));
        let by = fault.work_item.map(|[x, y, z]| format!("work-item ({x}, {y}, {z})"));
        let at = self.locate(flat, arguments, space, fault.origin, fault.offset, bytes).to_string();
        let at = Some(at).filter(|at| !at.is_empty());
        if by.is_some() || at.is_some() {
            diagnostic = diagnostic.with_note(Span::default(), by.into_iter().chain(at).collect::<Vec<_>>().join(", "));
        }
        let diagnostic = diagnostic.with_note(Span::default(), format!("the {outcome}"));
        Error::new(ErrorKind::Fault, self.render(&diagnostic))
    }
}
