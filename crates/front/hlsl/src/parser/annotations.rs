//! Attributes, semantics, `register` and `packoffset`.

use abreast_ir::shader::spirv::Decoration;

use super::Parser;
use crate::ast::{Attribute, Declaration, Register};
use crate::report::Result;
use crate::tokens::Kind;
use crate::warnings;

/// The attributes that mean something, with the least and greatest number of arguments.
const KNOWN: &[(&str, usize, usize)] = &[
    ("unroll", 0, 1),
    ("loop", 0, 0),
    ("fastopt", 0, 0),
    ("branch", 0, 0),
    ("flatten", 0, 0),
    ("noinline", 0, 0),
    ("numthreads", 1, 3),
    ("shader", 1, 1),
    ("wavesize", 1, 3),
    ("earlydepthstencil", 0, 0),
    ("maxvertexcount", 1, 1),
    ("instance", 1, 1),
    ("domain", 1, 1),
    ("partitioning", 1, 1),
    ("outputtopology", 1, 1),
    ("outputcontrolpoints", 1, 1),
    ("patchconstantfunc", 1, 1),
    ("waveopsincludehelperlanes", 0, 0),
    ("vk::binding", 1, 2),
    ("vk::counter_binding", 1, 1),
    ("vk::global_cbuffer_binding", 1, 2),
    ("vk::location", 1, 1),
    ("vk::index", 1, 1),
    ("vk::offset", 1, 1),
    ("vk::builtin", 1, 1),
    ("vk::push_constant", 0, 0),
    ("vk::shader_record_ext", 0, 0),
    ("vk::shader_record_nv", 0, 0),
    ("vk::constant_id", 1, 1),
    ("vk::input_attachment_index", 1, 1),
    ("vk::image_format", 1, 1),
    ("vk::combinedimagesampler", 0, 0),
    ("vk::ext_instruction", 1, 2),
    ("vk::ext_reference", 0, 0),
    ("vk::ext_type_def", 2, 2),
    ("vk::ext_storage_class", 1, 1),
    ("vk::ext_literal", 0, 0),
    ("vk::ext_capability", 1, 1),
    ("vk::ext_extension", 1, 1),
    ("vk::ext_decorate", 1, 8),
    ("vk::ext_decorate_id", 2, 8),
    ("vk::ext_decorate_string", 2, 8),
    ("spv::nonwritable", 0, 0),
    ("spv::nonreadable", 0, 0),
    ("vk::ext_builtin_input", 1, 1),
    ("vk::ext_builtin_output", 1, 1),
    ("vk::spvexecutionmode", 1, 8),
    ("vk::post_depth_coverage", 0, 0),
    ("vk::early_and_late_tests", 0, 0),
    ("vk::depth_unchanged", 0, 0),
    ("vk::stencil_ref_unchanged_front", 0, 0),
    ("vk::stencil_ref_unchanged_back", 0, 0),
    ("vk::stencil_ref_greater_equal_front", 0, 0),
    ("vk::stencil_ref_greater_equal_back", 0, 0),
    ("vk::stencil_ref_less_equal_front", 0, 0),
    ("vk::stencil_ref_less_equal_back", 0, 0),
];

/// The attributes that DXC also leaves out of SPIR-V; and `vk::aliased_pointer`, which every pointer is taken to be.
const IGNORED: &[&str] = &[
    "rootsignature",
    "allow_uav_condition",
    "forcecase",
    "call",
    "maxtessfactor",
    "raypayload",
    "clipplanes",
    "groupsharedlimit",
    "maybe_unused",
    "wavesensitive",
    "vk::aliased_pointer",
];

/// The packed form of a register's name: its letter in lower case, and its number if it has one.
fn split_register(text: &str) -> Option<(u8, u32)> {
    let (letter, digits) = text.split_at_checked(1)?;
    Some((letter.as_bytes()[0].to_ascii_lowercase(), if digits.is_empty() { 0 } else { digits.parse().ok()? }))
}

impl<'a> Parser<'a> {
    /// Whether GLSL's `layout(…)`, which glslang also takes in HLSL, starts here.
    pub(super) fn at_layout(&self) -> bool {
        self.options.lenient() && self.is("layout") && self.ahead(1).text == "(" && self.lookup("layout").is_none()
    }

    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        self.attributes_into(&mut attributes)?;
        Ok(attributes)
    }

    /// attributes: (`[` attribute,* `]` | `[[` attribute,* `]]`)*
    pub(super) fn attributes_into(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        loop {
            if self.at_layout() {
                self.layout(attributes)?;
            } else if self.eat("[") {
                let double = self.eat("[");
                while !self.eat("]") {
                    self.attribute(attributes)?;
                    self.eat(",");
                }
                if double {
                    self.expect("]")?;
                }
            } else {
                return Ok(());
            }
        }
    }

    fn attribute(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        let start = self.span();
        let mut name = self.name()?.text.to_ascii_lowercase();
        if self.eat("::") {
            name = format!("{name}::{}", self.name()?.text.to_ascii_lowercase());
        }
        if let Some(format) = name.strip_prefix("spv::format_") {
            let arguments = vec![self.add_string(format.into(), start)];
            attributes.push(Attribute { name: "vk::image_format", arguments, span: self.since(start) });
            return Ok(());
        }
        let Some(&(name, least, most)) = KNOWN.iter().find(|entry| entry.0 == name) else {
            if name.starts_with("vk::ext_") {
                return Err(
                    self.error(self.since(start), format!("`{name}` is a part of inline SPIR-V that is not supported"))
                );
            } else if !IGNORED.contains(&name.as_str()) {
                self.warn(
                    warnings::UNKNOWN_ATTRIBUTE,
                    self.since(start),
                    format!("unknown attribute `{name}` is ignored"),
                );
            }
            if self.is("(") {
                self.skip_group();
            }
            return Ok(());
        };
        let arguments = if self.is("(") { self.arguments()? } else { Vec::new() };
        let span = self.since(start);
        if !(least..=most).contains(&arguments.len()) {
            let count = if least == most { least.to_string() } else { format!("{least} to {most}") };
            return Err(self.error(span, format!("`{name}` takes {count} arguments, not {}", arguments.len())));
        }
        attributes.push(Attribute { name, arguments, span });
        Ok(())
    }

    /// `layout` `(` (name (`=` expression)?),* `)`, as the attributes that mean the same.
    fn layout(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        self.at += 2;
        let (mut binding, mut set) = (None, None);
        while !self.eat(")") {
            let key = self.name()?;
            let value = if self.eat("=") { Some(self.assignment()?) } else { None };
            let name = format!("vk::{}", key.text);
            match KNOWN.iter().find(|entry| entry.0 == name && entry.1 == usize::from(value.is_some())) {
                _ if key.text == "binding" => binding = value,
                _ if key.text == "set" => set = value,
                Some(entry) => {
                    attributes.push(Attribute { name: entry.0, arguments: Vec::from_iter(value), span: key.span })
                }
                None => self.warn(
                    warnings::IGNORED_ATTRIBUTE,
                    key.span,
                    format!("layout qualifier `{}` is ignored", key.text),
                ),
            }
            self.eat(",");
        }
        if let Some(binding) = binding {
            let arguments = std::iter::once(binding).chain(set).collect();
            attributes.push(Attribute { name: "vk::binding", arguments, span: self.span_of(binding) });
        }
        Ok(())
    }

    /// annotations: (`:` (semantic | register | packoffset) | `<` … `>`)*
    pub(super) fn annotations(&mut self, declaration: &mut Declaration) -> Result<()> {
        loop {
            if self.is("<") {
                self.skip_angles();
            } else if self.is(":") && self.ahead(1).kind == Kind::Name && !self.names_a_constant(self.ahead(1).text) {
                self.advance();
                if self.at_layout() {
                    self.layout(&mut declaration.attributes)?;
                    continue;
                }
                match self.advance().text {
                    "register" => self.register(declaration)?,
                    "packoffset" => declaration.offset = Some(self.packoffset()?),
                    // Ray payloads' access qualifiers.
                    "read" | "write" if self.is("(") => self.skip_group(),
                    semantic => declaration.semantic = Some(semantic.into()),
                }
            } else {
                break;
            }
        }
        if let Some(attribute) = declaration.attribute("vk::offset") {
            declaration.offset = Some(self.require_constant(attribute.arguments[0])? as u32);
        }
        for attribute in declaration.attributes.iter().filter(|attribute| attribute.name == "vk::ext_decorate") {
            if let [decoration, offset] = attribute.arguments[..]
                && self.program.integer(decoration) == Some(Decoration::Offset as i64)
            {
                declaration.offset = Some(self.require_constant(offset)? as u32);
            }
        }
        Ok(())
    }

    /// After a field's colon, a constant's name starts a bit-field's width.
    fn names_a_constant(&self, name: &str) -> bool {
        use super::scopes::Entity;
        self.open_structs > 0
            && match self.lookup(name) {
                Some(Entity::Variable(variable)) => self.program[variable].constant.is_some(),
                entity => matches!(entity, Some(Entity::Constant(..))),
            }
    }

    /// Skips from `<` to its `>`. It does so even after too many errors, since its callers loop until they are past it.
    pub(super) fn skip_angles(&mut self) {
        let mut depth = 0;
        while self.token().kind != Kind::End {
            depth += i32::from(self.is("<")) - i32::from(self.is(">"));
            self.skip_group();
            if depth == 0 {
                return;
            }
        }
    }

    /// register: `(` (profile `,`)? (slot (`[` expression `]`)?)? (`,` space)? `)`
    fn register(&mut self, declaration: &mut Declaration) -> Result<()> {
        self.expect("(")?;
        let mut register = Register { slot: None, space: None };
        loop {
            let token = self.name()?;
            let is_profile = token.text.get(1..2) == Some("s") && self.is(",");
            if let Some(space) = token.text.strip_prefix("space").and_then(|digits| digits.parse().ok()) {
                register.space = Some(space);
            } else if let Some((letter, mut number)) = split_register(token.text) {
                if self.eat("[") {
                    number = number.wrapping_add(self.constant_integer()?.0 as u32);
                    self.expect("]")?;
                }
                register.slot = Some((letter, number));
            } else if !is_profile {
                return Err(self.error(token.span, "expected a register such as `t0`, or a space such as `space1`"));
            }
            if !self.eat(",") {
                break;
            }
        }
        match register.slot {
            Some((b'c', number)) => declaration.offset = Some(number.saturating_mul(16)),
            _ => declaration.register = Some(register),
        }
        self.expect(")")
    }

    /// packoffset: `(` register (`.` component)? `)`
    fn packoffset(&mut self) -> Result<u32> {
        self.expect("(")?;
        let token = self.name()?;
        let mut component = Some(0);
        if self.eat(".") {
            let name = self.name()?.text;
            component = "xyzw".find(name).or("rgba".find(name));
        }
        self.expect(")")?;
        match (split_register(token.text), component) {
            (Some((b'c', number @ ..0x100_0000)), Some(component)) => Ok(number * 16 + component as u32 * 4),
            _ => Err(self.error(self.since(token.span), "expected an offset such as `c2` or `c2.y`")),
        }
    }
}
