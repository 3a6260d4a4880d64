//! Matrix operations. A matrix whose vectors pass through unchanged stays one SPIR-V value.

use abreast_ir::shader::ShaderOp;
use abreast_ir::{LayoutData, Type, Value};
use spirv::{Decoration, GlslStd450Op, Op};

use super::entry::Body;
use super::pointer::Place;
use super::types::Node;
use super::values::Item;
use crate::writer::Id;

impl Body<'_, '_> {
    /// The matrix of these vectors; one vector is itself.
    pub fn matrix(&mut self, vectors: &[Value]) -> Id {
        if let Item::Vector { matrix, count, .. } = self.items[vectors[0]]
            && usize::from(count) == vectors.len()
            && (0..count).all(|index| self.items[vectors[usize::from(index)]] == Item::Vector { matrix, index, count })
        {
            return matrix;
        }
        let (ty, ids) = (self.matrix_type(vectors), self.all(vectors));
        match ids[..] {
            [only] => only,
            _ if vectors.iter().all(|&vector| self.is_literal(vector)) => {
                self.shared.writer.declare(Op::ConstantComposite, Some(ty), &ids)
            }
            _ => self.pure(Op::CompositeConstruct, ty, &ids),
        }
    }

    fn matrix_type(&mut self, vectors: &[Value]) -> Id {
        match vectors {
            [only] => self.type_of(*only),
            _ => self.shared.writer.matrix_type(self.function.ty(vectors[0]), vectors.len()),
        }
    }

    pub fn define_matrix(&mut self, vectors: &[Value], matrix: Id) {
        let count = vectors.len() as u8;
        for (&vector, index) in vectors.iter().zip(0..) {
            self.items[vector] =
                if count == 1 { Item::Id(matrix, false) } else { Item::Vector { matrix, index, count } };
        }
    }

    pub fn matrix_arithmetic(&mut self, op: ShaderOp, operands: &[Value], results: &[Value]) {
        let ty = self.matrix_type(results);
        // HLSL's rows are SPIR-V's columns, so each product has its factors swapped.
        let (op, split) = match op {
            ShaderOp::MatrixProduct if results.len() == 1 => (Op::MatrixTimesVector, 1),
            ShaderOp::MatrixProduct => (Op::MatrixTimesMatrix, results.len()),
            ShaderOp::MatrixTimesVector => (Op::VectorTimesMatrix, operands.len() - 1),
            _ => {
                let matrix = self.matrix(operands);
                let id = match op {
                    ShaderOp::Transpose => self.emit(Op::Transpose, ty, &[matrix]),
                    _ => self.glsl(GlslStd450Op::Determinant, ty, &[matrix]),
                };
                return self.define_matrix(results, id);
            }
        };
        let factors = [self.matrix(&operands[split..]), self.matrix(&operands[..split])];
        let id = self.emit(op, ty, &factors);
        if self.shared.options.strict_floats || results.iter().any(|result| self.marks.precise.contains(result)) {
            self.shared.writer.decorate(id, Decoration::NoContraction, &[]);
        }
        self.define_matrix(results, id);
    }

    /// The matrix at a place, if memory has one of this shape there.
    fn stored_matrix(&mut self, start: &Place, vectors: &[Value], stride: u16, transposed: bool) -> Option<Place> {
        let (ty, count) = (self.function.ty(vectors[0]), vectors.len() as u8);
        let wanted =
            LayoutData::Matrix { scalar: ty.scalar(), count, length: ty.count(), stride: stride.into(), transposed };
        let mut place = start.clone();
        let is_it = |this: &Self, place: &Place| {
            place.is_exact()
                && matches!(place.node, Node::Aggregate(layout) if this.shared.module.layouts[layout] == wanted)
        };
        self.descend_to(&mut place, is_it).then_some(place)
    }

    /// The place of each component of one vector of a matrix.
    fn components(start: &Place, ty: Type, vector: usize, stride: u16, transposed: bool) -> Vec<Place> {
        let (size, stride) = (ty.scalar().size(), u32::from(stride));
        let (outer, inner) = if transposed { (size, stride) } else { (stride, size) };
        (0..u32::from(ty.count())).map(|index| start.plus(vector as u32 * outer + index * inner)).collect()
    }

    pub fn load_matrix(&mut self, pointer: Value, results: &[Value], stride: u16, transposed: bool) {
        let Some(start) = self.place(pointer) else { return self.define_matrix(results, 0) };
        if let Some(place) = self.stored_matrix(&start, results, stride, transposed) {
            let id = self.load_node(&place, 0);
            return self.define_matrix(results, id);
        }
        for (index, &result) in results.iter().enumerate() {
            let ty = self.function.ty(result);
            let places = Self::components(&start, ty, index, stride, transposed);
            let components: Vec<Id> = places.iter().map(|place| self.load_at(place, ty.scalar().into(), 0).0).collect();
            let id = self.compose(ty, &components);
            self.define(result, id);
        }
    }

    pub fn store_matrix(&mut self, pointer: Value, vectors: &[Value], stride: u16, transposed: bool) {
        let Some(start) = self.place(pointer) else { return };
        if let Some(place) = self.stored_matrix(&start, vectors, stride, transposed) {
            let id = self.matrix(vectors);
            return self.store_node(&place, id, 0);
        }
        for (index, &vector) in vectors.iter().enumerate() {
            let ty = self.function.ty(vector);
            for (place, index) in Self::components(&start, ty, index, stride, transposed).iter().zip(0..) {
                let component = self.extract(vector, index);
                self.store_at(place, component, ty.scalar().into());
            }
        }
    }
}
