//! GCC's `__sync_` and `__atomic_` functions. Every order is taken as the strongest, so those arguments are dropped.

use crate::ast::ExprId;
use crate::check::assembly::ALL_MEMORY;
use crate::check::{Checked, Checker};
use crate::lists;
use crate::types::{Qualifiers, Ty};
use abreast_source::{Span, TokenKind};

const OPERATORS: [(&str, TokenKind); 5] = [
    ("add", TokenKind::Plus),
    ("sub", TokenKind::Minus),
    ("and", TokenKind::Amp),
    ("or", TokenKind::Pipe),
    ("xor", TokenKind::Caret),
];

#[derive(Clone, Copy)]
pub(super) enum Function<'a> {
    /// OpenCL C's function of this name, which takes this many of the arguments after the pointer.
    Same(&'a str, usize),
    /// `atomic_fetch_` and this name. With an operator, the result is the new value.
    Fetch(&'a str, Option<TokenKind>),
    /// Compares and swaps, and gives whether it did.
    DidSwap,
    Fence,
}

pub(super) fn named(name: &str) -> Option<Function<'_>> {
    let name = name.strip_prefix("__sync_").or(name.strip_prefix("__atomic_"))?;
    if let Some(operation) = name.strip_prefix("fetch_and_").or(name.strip_prefix("fetch_")) {
        return lists("add and max min or sub xor", operation).then_some(Function::Fetch(operation, None));
    }
    if let Some(operation) = name.strip_suffix("_and_fetch").or(name.strip_suffix("_fetch")) {
        let &(operation, operator) = OPERATORS.iter().find(|(known, _)| *known == operation)?;
        return Some(Function::Fetch(operation, Some(operator)));
    }
    Some(match name {
        "load_n" => Function::Same("atomic_load", 0),
        "store_n" => Function::Same("atomic_store", 1),
        "exchange_n" | "swap" | "lock_test_and_set" => Function::Same("atomic_exchange", 1),
        "lock_release" => Function::Same("atomic_flag_clear", 0),
        "compare_exchange_n" => Function::Same("atomic_compare_exchange_strong", 2),
        "val_compare_and_swap" => Function::Same("atomic_cmpxchg", 2),
        "bool_compare_and_swap" => Function::DidSwap,
        "synchronize" | "thread_fence" | "signal_fence" => Function::Fence,
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn atomic_builtin(
        &mut self,
        function: Function,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Option<ExprId>> {
        if let Function::Fence = function {
            let flags = self.constant(ALL_MEMORY, Ty::UINT, span);
            return self.call_named("mem_fence", vec![flags], span).map(Some);
        }
        let Some((&pointer, rest)) = arguments.split_first() else { return Ok(None) };
        // OpenCL C's functions would take a narrower type for an `int`, with only a warning.
        let is_wide = |pointee: &Ty| pointee.numbers().is_some_and(|(base, count)| count == 1 && base.size() >= 4);
        let Some(pointee) = self.unit.types.pointee(self.ty(pointer)).filter(is_wide) else { return Ok(None) };
        let ty = pointee.plain();
        let unqualified = self.unit.types.pointer_to(ty.with(Qualifiers::in_space(pointee.space())));
        let pointer = self.cast_to(pointer, unqualified, span)?;
        let call = match (function, rest) {
            (Function::Same("atomic_flag_clear", _), []) => {
                let zero = self.zero(ty, span);
                self.call_named("atomic_store", vec![pointer, zero], span)
            }
            (Function::Same(name, count), _) if rest.len() >= count => {
                self.call_named(name, [&[pointer], &rest[..count]].concat(), span)
            }
            (Function::Fetch(operation, operator), &[operand, ..]) => {
                let operand = self.assign_to(operand, ty)?;
                self.sharing([operand], |checker, [operand]| {
                    let (first, second) = (checker.again(operand), checker.again(operand));
                    let old = checker.call_named(&format!("atomic_fetch_{operation}"), vec![pointer, first], span)?;
                    operator.map_or(Ok(old), |operator| checker.operate(operator, old, second, span))
                })
            }
            (Function::DidSwap, &[expected, new]) => {
                let expected = self.assign_to(expected, ty)?;
                self.sharing([expected], |checker, [expected]| {
                    let (first, second) = (checker.again(expected), checker.again(expected));
                    let old = checker.call_named("atomic_cmpxchg", vec![pointer, first, new], span)?;
                    let is_same = checker.operate(TokenKind::EqualEqual, old, second, span)?;
                    checker.truth(is_same)
                })
            }
            _ => return Ok(None),
        };
        call.map(Some)
    }
}
