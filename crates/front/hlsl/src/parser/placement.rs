//! Where a variable lives, and the attributes that cannot stand together or on such a variable.

use abreast_ir::shader::spirv::StorageClass;

use super::Parser;
use crate::ast::{Declaration, Modifiers, Storage};
use crate::objects::{Access, Dimension, ObjectKind};
use crate::report::Result;
use crate::types::Type;

/// The attributes that give a global its storage. It may have one of them.
const STORAGES: &[(&str, Storage)] = &[
    ("vk::push_constant", Storage::PushConstant),
    ("vk::shader_record_ext", Storage::ShaderRecord),
    ("vk::shader_record_nv", Storage::ShaderRecord),
    ("vk::constant_id", Storage::Specialization),
    ("vk::ext_builtin_input", Storage::BuiltIn),
    ("vk::ext_builtin_output", Storage::BuiltIn),
];

/// Modifiers that cannot stand together on a global, and what to say of them.
const CONTRADICTIONS: &[(Modifiers, Modifiers, &str)] = &[
    (
        Modifiers::UNIFORM,
        Modifiers::STATIC.union(Modifiers::GROUPSHARED),
        "`static` or `groupshared` with `uniform` or `extern`",
    ),
    (Modifiers::IN.union(Modifiers::OUT), Modifiers::all(), "`in` or `out`, which are for parameters"),
];

/// The letters of the registers that a resource may be bound to.
fn register_letters(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::Texture(texture) if texture.combined || texture.dimension == Dimension::Subpass => "tsub",
        ObjectKind::Texture(texture) if texture.access != Access::Read => "u",
        ObjectKind::Texture(texture) if texture.dimension != Dimension::Buffer => "ts",
        ObjectKind::Sampler { .. } => "st",
        ObjectKind::Texture(_) | ObjectKind::TextureBuffer => "t",
        ObjectKind::Structured(access) | ObjectKind::Bytes(access) => {
            if access == Access::Read {
                "t"
            } else {
                "u"
            }
        }
        ObjectKind::ConstantBuffer => "b",
        _ => "tsub",
    }
}

/// The storage that an attribute gives a `cbuffer`.
pub fn block_storage(declaration: &Declaration) -> Option<Storage> {
    named_storage(declaration).filter(|storage| matches!(storage, Storage::PushConstant | Storage::ShaderRecord))
}

fn named_storage(declaration: &Declaration) -> Option<Storage> {
    STORAGES.iter().find(|entry| declaration.attribute(entry.0).is_some()).map(|entry| entry.1)
}

impl Parser<'_> {
    /// The storage that an attribute gives a variable outside a function.
    pub(super) fn attributed_storage(&mut self, declaration: &Declaration) -> Result<Option<Storage>> {
        let is_resource = self.program.types.contents(self.program.types.innermost(declaration.ty)).resources;
        Ok(match self.stated_class(declaration)? {
            None => named_storage(declaration),
            Some(StorageClass::UniformConstant) if is_resource => None,
            Some(StorageClass::Private) => Some(Storage::Static),
            Some(StorageClass::Workgroup) => Some(Storage::GroupShared),
            Some(StorageClass::PushConstant) => Some(Storage::PushConstant),
            Some(StorageClass::ShaderRecordBufferKHR) => Some(Storage::ShaderRecord),
            Some(class) => return Err(self.unsupported_class(declaration, class)),
        })
    }

    pub(super) fn local_storage(&mut self, declaration: &Declaration) -> Result<Storage> {
        match self.stated_class(declaration)? {
            None if declaration.is(Modifiers::STATIC) => Ok(Storage::Static),
            None | Some(StorageClass::Function) => Ok(Storage::Local),
            Some(class) => Err(self.unsupported_class(declaration, class)),
        }
    }

    fn stated_class(&mut self, declaration: &Declaration) -> Result<Option<StorageClass>> {
        let Some(attribute) = declaration.attribute("vk::ext_storage_class") else { return Ok(None) };
        let number = self.require_constant(attribute.arguments[0])?;
        let class = StorageClass::from_u32(number as u32);
        class.map(Some).ok_or_else(|| self.error(attribute.span, format!("{number} is not a storage class")))
    }

    fn unsupported_class(&mut self, declaration: &Declaration, class: StorageClass) -> crate::report::Failed {
        let message = format!("`vk::ext_storage_class` with {class:?} is not supported on such a variable");
        self.error(declaration.span, message)
    }

    /// Refuses a global, or a `cbuffer`, whose attributes and modifiers contradict each other.
    pub(super) fn check_global(&mut self, declaration: &Declaration) -> Result<()> {
        let has = |name: &str| declaration.attribute(name).is_some();
        let mut storages = STORAGES.iter().map(|entry| entry.0).filter(|name| has(name));
        let (first, second) = (storages.next(), storages.next());
        let (is_static, is_strict) = (declaration.is(Modifiers::STATIC), !self.options.lenient());
        let kind = self.program.types.kind(self.program.types.innermost(declaration.ty));
        let contradiction = CONTRADICTIONS.iter().find(|it| declaration.is(it.0) && declaration.is(it.1));
        let letter = declaration.register.and_then(|register| register.slot).map(|slot| char::from(slot.0));
        let wanted =
            kind.map(register_letters).filter(|letters| letter.is_some_and(|letter| !letters.contains(letter)));
        if let Some((.., what)) = contradiction.filter(|_| is_strict) {
            return Err(self.error(declaration.span, format!("a global cannot have {what}")));
        } else if let Some(letters) = wanted.filter(|_| is_strict && !self.options.dx9_compatible) {
            return Err(self.error(declaration.span, format!("this needs a register of class `{}`", &letters[..1])));
        }
        let problem = match (first, second.or(has("vk::binding").then_some("vk::binding").filter(|_| is_strict))) {
            (Some(first), Some(second)) => format!("`{first}` and `{second}` cannot be used together"),
            (Some(name @ ("vk::ext_builtin_input" | "vk::ext_builtin_output")), _) if !is_static => {
                format!("a variable with `{name}` must be `static`")
            }
            (Some("vk::ext_builtin_input"), _) if !declaration.is(Modifiers::CONST) => {
                "a variable with `vk::ext_builtin_input` must be `const`".into()
            }
            (Some("vk::constant_id"), _) if is_static && is_strict => {
                "a specialisation constant cannot be `static`, since the host sets it".into()
            }
            _ if is_static && matches!(kind, Some(ObjectKind::Texture(it)) if it.dimension == Dimension::Subpass) => {
                "a subpass input cannot be `static`".into()
            }
            _ if declaration.ty == Type::String && is_strict && !self.is("=") => "a string needs an initialiser".into(),
            _ => return Ok(()),
        };
        Err(self.error(declaration.span, problem))
    }

    /// Refuses a member of a `cbuffer`, or a loose global, that cannot be one.
    pub(super) fn check_uniform(&mut self, declaration: &Declaration) -> Result<()> {
        match declaration.attribute("vk::binding") {
            Some(attribute) if !self.options.lenient() => {
                let message =
                    format!("`{}` lies in a constant buffer, and has no binding of its own", declaration.name);
                Err(self.error(attribute.span, message))
            }
            _ => Ok(()),
        }
    }
}
