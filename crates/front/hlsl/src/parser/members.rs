//! Fields, swizzles, subscripts and method calls.

use abreast_source::Span;

use super::Parser;
use super::scopes::{Entity, Path};
use crate::ast::{ExprId, ExprKind, Swizzle};
use crate::objects::{Access, Dimension, Object, ObjectKind};
use crate::report::{Failed, Result};
use crate::tokens::Token;
use crate::types::{Numeric, Scalar, Shape, Type};

/// The components that a name such as `xzy`, `_m01_m10` or `_12` selects.
fn swizzle(shape: Shape, name: &str) -> Option<Vec<u8>> {
    let components: Vec<u8> = match shape {
        Shape::Matrix(rows, columns) => {
            let cell = |part: &str| {
                let (row, column) = match *part.as_bytes() {
                    [b'm', row, column] => (row.checked_sub(b'0')?, column.checked_sub(b'0')?),
                    [row, column] => (row.checked_sub(b'1')?, column.checked_sub(b'1')?),
                    _ => return None,
                };
                (row < rows && column < columns).then(|| row * columns + column)
            };
            name.strip_prefix('_')?.split('_').map(cell).collect::<Option<_>>()?
        }
        _ => ["xyzw", "rgba"].iter().find_map(|set| {
            let letters = &set[..shape.count().into()];
            name.chars().map(|letter| letters.find(letter).map(|index| index as u8)).collect()
        })?,
    };
    (components.len() <= 4).then_some(components)
}

impl<'a> Parser<'a> {
    pub(super) fn contents(&mut self, object: ExprId) -> ExprId {
        let element = self.program.types.object(self.ty(object)).map_or(Type::Void, |object| object.element);
        self.add(ExprKind::Contents(object), element, self.span_of(object))
    }

    /// What a `ConstantBuffer` or `TextureBuffer` holds; any other value itself.
    pub(super) fn buffer_contents(&mut self, value: ExprId) -> ExprId {
        match self.program.types.kind(self.ty(value)) {
            Some(ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer) => self.contents(value),
            _ => value,
        }
    }

    pub(super) fn field_of(&mut self, base: ExprId, index: u32, span: Span) -> ExprId {
        let ty = self.program.types.fields(self.ty(base))[index as usize].declaration.ty;
        self.add(ExprKind::Field(base, index), ty, span)
    }

    #[cold]
    pub(super) fn no_member(&mut self, ty: Type, name: Token<'a>) -> Failed {
        self.error(name.span, format!("`{}` has no member `{}`", self.type_name(ty), name.text))
    }

    /// Reads the qualifiers in `object.Base::member`, which may also be members of the object's type.
    fn member_qualifier(&mut self, ty: Type) -> Result<Option<Type>> {
        let (first, name) = (self.at, self.token());
        let Type::Struct(id) = ty else { return Ok(None) };
        let own = self.ahead(1).text == "::" && self.lookup_in(self.structs[id].scope, name.text).is_some();
        let scope = self.structs[id].scope;
        let named = if own { self.in_scope(scope, |parser| parser.qualifiers(&[])) } else { self.qualifiers(&[]) }?.0;
        if self.at == first {
            return Ok(None);
        }
        let owner = self.scopes[named].of_struct.ok_or_else(|| self.no_member(ty, name))?;
        Ok(Some(Type::Struct(owner)))
    }

    /// What follows a dot.
    pub(super) fn member(&mut self, base: ExprId, start: Span) -> Result<ExprId> {
        let mut base = self.buffer_contents(base);
        self.eat("template");
        if let Some(ty) = self.member_qualifier(self.ty(base))? {
            base = self.convert(base, ty)?;
            return self.nested(|parser| parser.member(base, start));
        }
        let name = self.name_or_operator()?;
        let (ty, span) = (self.ty(base), self.since(start));
        match ty {
            Type::Numeric(Numeric { scalar, shape }) => {
                let components = swizzle(shape, name.text).ok_or_else(|| self.no_member(ty, name))?;
                let ty = scalar.times(components.len() as u8);
                if let ExprKind::Constant(_) = self.program[base].kind {
                    return self.cast(base, ty, span);
                }
                Ok(self.add(ExprKind::Swizzle(base, Swizzle::new(components)), ty, span))
            }
            Type::Struct(id) => match self.lookup_in(self.structs[id].scope, name.text) {
                Some(Entity::Field(owner, index)) => {
                    let base = self.convert(base, Type::Struct(owner))?;
                    Ok(self.field_of(base, index, span))
                }
                Some(Entity::Functions(overloads)) => {
                    let given = if self.is("<") { self.template_arguments()? } else { Vec::new() };
                    let arguments = self.arguments()?;
                    let candidates: Vec<_> = self.declared_so_far(overloads).collect();
                    self.call_overloads(&candidates, name.text, Some(base), &given, arguments, self.since(start))
                }
                entity @ Some(Entity::Variable(_) | Entity::Constant(..)) => self.named_value(Path {
                    entity,
                    name: name.text,
                    span,
                    in_vk: false,
                    within: Some(self.structs[id].scope),
                }),
                Some(Entity::Template(template)) if self.is("<") => {
                    let arguments = self.template_arguments()?;
                    let entity = Some(self.instance(template, arguments, span)?);
                    self.named_value(Path { entity, name: name.text, span, in_vk: false, within: None })
                }
                _ => Err(self.no_member(ty, name)),
            },
            Type::Object(_) => self.object_member(base, name, start),
            _ => match self.program.types.array(ty) {
                Some(array) if name.text == "Length" => Ok(self.add_integer(array.length.into(), Scalar::Uint, span)),
                _ => Err(self.no_member(ty, name)),
            },
        }
    }

    fn object_member(&mut self, object: ExprId, name: Token<'a>, start: Span) -> Result<ExprId> {
        let (method, given, arguments) = match (self.program.types.kind(self.ty(object)), name.text) {
            (Some(ObjectKind::Pointer), "Get") => {
                self.expect("(")?;
                self.expect(")")?;
                return Ok(self.contents(object));
            }
            // `texture.mips[level][position]` and `texture.sample[index][position]`
            (Some(ObjectKind::Texture(_)), "mips" | "sample") => {
                let (first, second) = (self.subscript()?, self.subscript()?);
                (name.text, Vec::new(), vec![object, first, second])
            }
            _ if self.is("<") || self.is("(") => {
                let given = if self.is("<") { self.template_arguments()? } else { Vec::new() };
                (name.text, given, std::iter::once(object).chain(self.arguments()?).collect())
            }
            _ => return Err(self.no_member(self.ty(object), name)),
        };
        self.call_method(method, &given, arguments, self.since(start))
    }

    /// `base[index]`
    pub(super) fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Result<ExprId> {
        let base = self.buffer_contents(base);
        let (ty, types) = (self.ty(base), &mut self.program.types);
        let (element, length, axes) = match (ty, types.array(ty), types.object(ty)) {
            (Type::Struct(_), ..) => return self.call_operator("[]", base, vec![index], span),
            (_, Some(array), _) => (array.element, array.length, 1),
            (Type::Numeric(Numeric { scalar, shape: Shape::Vector(length) }), ..) => (scalar.ty(), length.into(), 1),
            (Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) }), ..) => {
                (scalar.of(Shape::Vector(columns)), rows.into(), 1)
            }
            (.., Some(Object { kind: ObjectKind::Texture(texture), element, .. }))
                if !matches!(texture.dimension, Dimension::Cube | Dimension::Subpass) =>
            {
                (element, 0, texture.coordinates())
            }
            (.., Some(Object { kind: ObjectKind::Structured(access), element, .. }))
                if !matches!(access, Access::Append | Access::Consume) || self.options.lenient() =>
            {
                (element, 0, 1)
            }
            (.., Some(Object { kind: ObjectKind::Heap { samplers }, .. })) => {
                (types.intern_object(Object::plain(ObjectKind::HeapEntry { samplers }, Type::Void)), 0, 1)
            }
            _ => return Err(self.error(span, format!("`{}` cannot be indexed", self.type_name(ty)))),
        };
        // As in C, an array of one element may stand for a longer one.
        if let ExprKind::Constant(position) = self.program[index].kind
            && length > u32::from(ty.is_aggregate())
            && !(0..length.into()).contains(&position.integer())
        {
            let message = format!("index {position} is outside `{}`", self.type_name(ty));
            return Err(self.error(self.span_of(index), message));
        }
        let signed = self.ty(index).numeric().is_some_and(|numeric| numeric.scalar.is_signed());
        let index = self.convert(index, if signed { Scalar::Int } else { Scalar::Uint }.times(axes))?;
        Ok(self.add(ExprKind::Index(base, index), element, span))
    }
}
