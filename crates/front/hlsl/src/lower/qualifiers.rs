//! What `precise`, `globallycoherent` and the `min16` types say about values, and `[branch]` about conditions.

use abreast_ir::Value;
use abreast_ir::shader::spirv::Decoration::RelaxedPrecision;
use abreast_ir::shader::{Decoration, DecorationOperands, Mark, ShaderOp};
use rustc_hash::FxHashSet;

use super::places::{Location, Place};
use super::{Lowering, Rows, Unit};
use crate::ast::{Declaration, ExprId, Hint, Modifiers, Program};
use crate::objects::ObjectKind;
use crate::types::{Scalar, Type};

/// The types of resource that something is declared `globallycoherent` with. Since a resource can pass through any
/// variable of its type, every access through one of these is taken to see what other groups write meanwhile.
pub fn coherent_types(program: &Program) -> FxHashSet<Type> {
    let variables = program.variables.iter().map(|variable| &variable.declaration);
    let results = program.functions.iter().map(|function| &function.declaration);
    let fields = program.types.structs.iter().flat_map(|each| &each.fields).map(|field| &field.declaration);
    let coherent = variables.chain(results).chain(fields).filter(|each| each.is(Modifiers::GLOBALLYCOHERENT));
    let (mut waiting, mut found): (Vec<Type>, _) = (coherent.map(|each| each.ty).collect(), FxHashSet::default());
    while let Some(ty) = waiting.pop().map(|ty| program.types.innermost(ty)) {
        if found.insert(ty) {
            waiting.extend(program.types.fields(ty).iter().map(|field| field.declaration.ty));
        }
    }
    found
}

impl Unit<'_> {
    /// The decoration of a variable or a member that holds `min16` numbers, or is a texture of them.
    pub(super) fn relaxed_precision(&self, ty: Type) -> Option<Decoration> {
        let (types, element) = (&self.program.types, self.program.types.innermost(ty));
        let texture = types.object(element).filter(|object| matches!(object.kind, ObjectKind::Texture(_)));
        let scalar = texture.map_or(element, |texture| texture.element).numeric()?.scalar;
        let operands = DecorationOperands::Words(Vec::new());
        scalar.is_relaxed().then_some(Decoration { number: RelaxedPrecision as u32, operands })
    }
}

impl Lowering<'_, '_> {
    pub(super) fn mark(&mut self, mark: Mark, value: Value) -> Value {
        let fits = mark != Mark::Coherent || matches!(self.ir.ty(value), abreast_ir::Type::Handle(_));
        if !self.unit.detail.marks || !fits || self.ir.function.as_constant(value).is_some() {
            return value;
        }
        self.shader(ShaderOp::Mark(mark), &[value], self.ir.ty(value))
    }

    /// The result of an operation in this type.
    pub(super) fn relaxed(&mut self, scalar: Scalar, value: Value) -> Value {
        if scalar.is_relaxed() { self.mark(Mark::Relaxed, value) } else { value }
    }

    pub(super) fn relaxed_rows(&mut self, scalar: Scalar, rows: Rows) -> Rows {
        if scalar.is_relaxed() { rows.iter().map(|&row| self.mark(Mark::Relaxed, row)).collect() } else { rows }
    }

    pub(super) fn precise(&mut self, rows: Rows) -> Rows {
        let mark = |&row: &Value| match self.ir.ty(row) {
            ty if ty.scalar().is_float() => self.shader(ShaderOp::Precise, &[row], ty),
            _ => row,
        };
        rows.iter().map(mark).collect()
    }

    /// A value as a variable, or a function's result, with this declaration has it.
    pub(super) fn qualified_value(&mut self, rows: Rows, declaration: &Declaration) -> Rows {
        match rows[..] {
            [handle] if declaration.is(Modifiers::GLOBALLYCOHERENT) => self.mark(Mark::Coherent, handle).into(),
            _ if declaration.is(Modifiers::PRECISE) => self.precise(rows),
            _ => rows,
        }
    }

    /// The place of a variable with this declaration.
    pub(super) fn qualified(&mut self, mut place: Place, declaration: &Declaration) -> Place {
        match &mut place.location {
            Location::Memory(memory) => memory.format = memory.format.qualified(declaration),
            Location::Value(rows) => *rows = self.qualified_value(*rows, declaration),
            _ => {}
        }
        place
    }

    /// Keeps a read from this type of resource where it is, if a loop may be waiting for what it gives.
    pub(super) fn observe(&mut self, resource: Type, values: &[Value]) {
        if self.unit.coherent_types.contains(&resource) {
            self.ir.effect(abreast_ir::Op::Shader(ShaderOp::Observe), values);
        }
    }

    /// The value of a condition or a selector, with what its statement's attribute asks.
    pub(super) fn tested(&mut self, id: ExprId) -> Value {
        let value = self.noted(id, Self::single);
        match self.program.branch_hints.get(&id) {
            Some(Hint::Keep) => self.mark(Mark::Branch, value),
            Some(Hint::Expand) => self.mark(Mark::Flatten, value),
            _ => value,
        }
    }
}
