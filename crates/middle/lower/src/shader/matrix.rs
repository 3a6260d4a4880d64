//! Matrix operations as operations on their vectors.

use abreast_ir::shader::ShaderOp;
use abreast_ir::{Access, Binary, Builder, Math, Op, Ternary, Type, Value};

/// Appends the operations that stand for a matrix operation, and returns its results.
pub fn lower(b: &mut Builder, op: ShaderOp, operands: &[Value], results: &[Type]) -> Vec<Value> {
    match op {
        ShaderOp::LoadMatrix { stride, transposed } => {
            let (row, access) = (results[0], Access::aligned(results[0].scalar().size()));
            let (count, ty) = if transposed {
                (row.count().into(), Type::vector(row.scalar(), results.len() as u8))
            } else {
                (results.len(), row)
            };
            let load = |index: usize| {
                let pointer = b.offset_by(operands[0], index as i64 * i64::from(stride));
                b.load(pointer, ty, access)
            };
            let stored: Vec<Value> = (0..count).map(load).collect();
            if transposed { transpose(b, &stored) } else { stored }
        }
        ShaderOp::StoreMatrix { stride, transposed } => {
            let stored = if transposed { transpose(b, &operands[1..]) } else { operands[1..].to_vec() };
            for (vector, index) in stored.into_iter().zip(0..) {
                let pointer = b.offset_by(operands[0], index * i64::from(stride));
                b.store(pointer, vector, Access::aligned(b.ty(vector).scalar().size()));
            }
            Vec::new()
        }
        ShaderOp::MatrixProduct => {
            let (left, right) = operands.split_at(results.len());
            left.iter().map(|&row| combine(b, row, right)).collect()
        }
        ShaderOp::MatrixTimesVector => {
            let (rows, vector) = operands.split_at(operands.len() - 1);
            let components: Vec<Value> =
                rows.iter().map(|&row| b.value(Op::Math(Math::Dot), &[row, vector[0]], results[0].scalar())).collect();
            vec![b.construct(&components)]
        }
        ShaderOp::Transpose => transpose(b, operands),
        _ => {
            let rows: Vec<Vec<Value>> = operands.iter().map(|&row| b.components(row)).collect();
            vec![determinant(b, &rows, &(0..rows.len()).collect::<Vec<_>>())]
        }
    }
}

fn transpose(b: &mut Builder, rows: &[Value]) -> Vec<Value> {
    let count = b.ty(rows[0]).count();
    let column = |index: u8| {
        let components: Vec<Value> = rows.iter().map(|&row| b.extract(row, index)).collect();
        b.construct(&components)
    };
    (0..count).map(column).collect()
}

/// The sum of `rows`, each scaled by one of the `weights`.
fn combine(b: &mut Builder, weights: Value, rows: &[Value]) -> Value {
    let mut sum = None;
    for (weight, &row) in b.components(weights).into_iter().zip(rows) {
        let weight = b.splat(weight, b.ty(row).count());
        sum = Some(match sum {
            None => b.binary(Binary::FloatMultiply, weight, row),
            Some(sum) => b.ternary(Ternary::Fma, weight, row, sum),
        });
    }
    sum.unwrap_or(weights)
}

/// Expands along the first of `rows`, within `columns`. Value numbering merges the minors that repeat.
fn determinant(b: &mut Builder, rows: &[Vec<Value>], columns: &[usize]) -> Value {
    let term = |b: &mut Builder, position: usize| {
        let (element, rest) = (rows[0][columns[position]], [&columns[..position], &columns[position + 1..]].concat());
        if rest.is_empty() {
            return element;
        }
        let minor = determinant(b, &rows[1..], &rest);
        b.binary(Binary::FloatMultiply, element, minor)
    };
    let first = term(b, 0);
    (1..columns.len()).fold(first, |sum, position| {
        let term = term(b, position);
        b.binary(if position % 2 == 0 { Binary::FloatAdd } else { Binary::FloatSubtract }, sum, term)
    })
}
