//! Drops the low bits of a byte address that is not aligned, as a GPU does, which sees such a buffer as words.

use abreast_ir::{Binary, Function, Module, Op, Value};
use rustc_hash::FxHashMap;

use super::rewrite::rewrite;

/// The bytes in a word of a byte-address buffer.
const WORD: u32 = 4;

/// Needs unoptimised IR, in which each such address is an element of one byte.
pub fn align_byte_addresses(module: &mut Module) {
    for function in &mut module.functions.items {
        let alignments = alignments(function);
        if alignments.is_empty() {
            continue;
        }
        rewrite(function, function.body, &mut |b, instruction| {
            if let Some(&alignment) =
                b.function.results(instruction).first().and_then(|pointer| alignments.get(pointer))
            {
                let address = b.function.operands(instruction)[1];
                b.function.operands_mut(instruction)[1] = b.binary_with(Binary::And, address, -i64::from(alignment));
            }
            b.append(instruction);
        });
    }
}

/// For the pointer to each byte address, the size of the smallest scalar that is accessed from there, up to a word.
fn alignments(function: &Function) -> FxHashMap<Value, u32> {
    let (mut roots, mut alignments) = (FxHashMap::default(), FxHashMap::default());
    function.walk(function.body, &mut |instruction| {
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        let root = operands.first().and_then(|pointer| roots.get(pointer)).copied();
        match (op, root) {
            (Op::Element { stride: 1 }, _) | (Op::Element { .. } | Op::Field { .. }, Some(_)) => {
                let pointer = function.result(instruction);
                roots.insert(pointer, root.unwrap_or(pointer));
            }
            (Op::Load(_) | Op::Store(_) | Op::Atomic(..), Some(root)) => {
                let accessed = operands.get(1).copied().unwrap_or_else(|| function.result(instruction));
                let alignment = alignments.entry(root).or_insert(WORD);
                *alignment = function.ty(accessed).scalar().size().min(*alignment);
            }
            _ => {}
        }
    });
    alignments
}
