//! clang's functions of memory: those of `<string.h>`, plain loads and stores, and alignment.

use crate::ast::{ExprId, ExprKind};
use crate::builtins::{Builtin, Bytes};
use crate::check::{Checked, Checker};
use crate::types::{Base, Qualifiers, Ty};
use abreast_source::{Span, Symbol, TokenKind};

pub(super) const NAMES: &str = "align_down align_up bcmp bzero is_aligned load_half load_halff memcmp memcpy memcpy_inline \
    memmove memset memset_inline nontemporal_load nontemporal_store store_half store_halff strcmp strlen";

impl Checker<'_> {
    pub(super) fn memory_builtin(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Checked<Option<ExprId>> {
        let is_pointer = |expr| self.unit.types.pointee(self.ty(expr)).is_some();
        let is_writable = |expr| self.written_through(expr).is_some();
        let call = match (name.trim_end_matches("_inline"), arguments) {
            ("memcpy", &[to, from, count]) if is_writable(to) && is_pointer(from) => {
                let align = self.promised_alignment(to).min(self.promised_alignment(from));
                self.bytes(Bytes::Copy(align), [to, from, count], span)
            }
            ("memmove", &[to, from, count]) if is_writable(to) && is_pointer(from) => {
                self.bytes(Bytes::Move, [to, from, count], span)
            }
            ("memcmp" | "bcmp", &[a, b, count]) if is_pointer(a) && is_pointer(b) => {
                self.bytes(Bytes::Compare, [a, b, count], span)
            }
            ("memset", &[to, byte, count]) if is_writable(to) => {
                let byte = self.cast_to(byte, Ty::of(Base::UChar, 1), span)?;
                self.bytes(Bytes::Set(self.promised_alignment(to)), [to, byte, count], span)
            }
            ("bzero", &[to, count]) => {
                let zero = self.constant(0, Ty::INT, span);
                return self.memory_builtin("memset", &[to, zero, count], span);
            }
            ("strlen", &[text]) => {
                self.known_string(text).map(|text| self.constant(text.len() as u64, Ty::ULONG, span))
            }
            ("strcmp", &[a, b]) => {
                let order = self.known_string(a)?.cmp(&self.known_string(b)?);
                Ok(self.constant(order as i64 as u64, Ty::INT, span))
            }
            ("nontemporal_load", &[pointer]) => {
                let object = self.dereference(pointer, span)?;
                self.cast_to(object, self.ty(object), span)
            }
            ("nontemporal_store", &[value, pointer]) => {
                let object = self.dereference(pointer, span)?;
                self.check_assignable(object)?;
                let value = self.assign_to(value, self.ty(object))?;
                Ok(self.node(ExprKind::Assign(object, value), self.ty(object), span))
            }
            ("load_half" | "load_halff", &[pointer]) => {
                let zero = self.constant(0, Ty::ULONG, span);
                let value = self.call_named("vload_half", vec![zero, pointer], span)?;
                Ok(self.convert(value, if name == "load_half" { Ty::DOUBLE } else { Ty::FLOAT }))
            }
            ("store_half" | "store_halff", &[value, pointer]) => {
                let value = self.assign_to(value, if name == "store_half" { Ty::DOUBLE } else { Ty::FLOAT })?;
                let zero = self.constant(0, Ty::ULONG, span);
                self.call_named("vstore_half", vec![value, zero, pointer], span)
            }
            ("align_down" | "align_up" | "is_aligned", &[value, align])
                if is_pointer(value) || self.ty(value).is_integer() =>
            {
                self.align(name, value, align, span)
            }
            _ => return Ok(None),
        };
        call.map(Some)
    }

    fn known_string(&mut self, text: ExprId) -> Checked<Vec<u8>> {
        let bytes = self.unit.string_at(text).map(<[u8]>::to_vec);
        bytes.map_or_else(|| self.fail(self.span(text), "this must be a string that is known when compiling"), Ok)
    }

    /// The alignment that a pointer's type promises, and so did each type that it was cast from.
    fn promised_alignment(&self, mut pointer: ExprId) -> u16 {
        let mut align = u16::MAX;
        loop {
            let types = &self.unit.types;
            align = align.min(types.pointee(self.ty(pointer)).map_or(1, |pointee| types.align(pointee) as u16));
            pointer = match self.unit.exprs[pointer].kind {
                ExprKind::Retype(inner) | ExprKind::Advance(inner, _) | ExprKind::Reinterpret(inner) => inner,
                // A member may be packed, and copying it out is the very reason to call `memcpy`.
                ExprKind::Address(object) if self.is_in_record(object) => return 1,
                ExprKind::Address(object) => match self.whole(object) {
                    ExprKind::Dereference(inner) => inner,
                    _ => return align,
                },
                _ => return align,
            };
        }
    }

    /// Whether an object is a member, or part of one.
    fn is_in_record(&self, mut object: ExprId) -> bool {
        while let ExprKind::Index(array, _) = self.unit.exprs[object].kind {
            object = array;
        }
        matches!(self.unit.exprs[object].kind, ExprKind::Member(..))
    }

    fn bytes(&mut self, op: Bytes, [first, second, count]: [ExprId; 3], span: Span) -> Checked<ExprId> {
        let count = self.assign_to(count, Ty::ULONG)?;
        let space = self.unit.types.pointee(self.ty(first)).map_or(abreast_ir::Space::Private, Ty::space);
        let pointer = self.unit.types.pointer_to(Ty::VOID.with(Qualifiers::in_space(space)));
        let result = if op == Bytes::Compare { Ty::INT } else { pointer };
        Ok(self.builtin_node(Builtin::Bytes(op), &[first, second, count], result, span))
    }

    /// Moves a pointer, and does not remake it from an integer, so that it stays within its own object.
    fn align(&mut self, name: &str, value: ExprId, align: ExprId, span: Span) -> Checked<ExprId> {
        let (ty, align) = (self.ty(value), self.assign_to(align, Ty::ULONG)?);
        let mask = self.with_number(TokenKind::Minus, align, 1, span)?;
        self.sharing([value], |checker, [value]| {
            let (value, address) = (checker.again(value), checker.again(value));
            let mut address = checker.cast_to(address, Ty::ULONG, span)?;
            if name == "align_up" {
                address = checker.prefix(TokenKind::Minus, address, span)?;
            }
            let distance = checker.operate(TokenKind::Amp, address, mask, span)?;
            if name == "is_aligned" {
                let is_aligned = checker.prefix(TokenKind::Bang, distance, span)?;
                return Ok(checker.convert(is_aligned, Ty::BOOL));
            }
            let pointee = checker.unit.types.pointee(ty);
            let bytes =
                pointee.map_or(ty, |pointee| checker.unit.types.pointer_to(Ty::CHAR.with(pointee.qualifiers())));
            let value = checker.cast_to(value, bytes, span)?;
            let step = if name == "align_up" { TokenKind::Plus } else { TokenKind::Minus };
            let moved = checker.operate(step, value, distance, span)?;
            checker.cast_to(moved, ty, span)
        })
    }

    /// The bits of a value as another type. A struct or union goes through memory.
    pub(super) fn bit_cast(&mut self, value: ExprId, to: Ty, span: Span) -> Checked<ExprId> {
        let (from, types) = (self.ty(value), &self.unit.types);
        let has_record = types.record(from).or(types.record(to)).is_some();
        if !has_record || types.size(from) != types.size(to) || self.function.is_none() {
            return self.reinterpret(value, to, span);
        }
        let local = self.new_local(Symbol::default(), from, types.align(from).max(types.align(to)), span);
        let statement = self.define_local(local, vec![(0, value)]);
        let copy = self.node(ExprKind::Literal(local, statement), from, span);
        let (address, pointer) = (self.address(copy, span)?, self.unit.types.pointer_to(to));
        let address = self.cast_to(address, pointer, span)?;
        let object = self.dereference(address, span)?;
        Ok(self.as_temporary(object, span))
    }
}
