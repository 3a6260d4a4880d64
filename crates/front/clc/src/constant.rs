//! Evaluates the constant expressions that do not fold as they are built: vectors, addresses and whole objects.

use crate::ast::{Data, ExprId, ExprKind, GlobalId, Unit};
use crate::limits;
use abreast_ir::{Scalar, evaluate};

/// A constant pointer: some bytes into a global, or else into address zero.
pub(crate) type Address = (Option<GlobalId>, i64);

impl Unit {
    /// The contents of an object with these parts, or the first part that is not constant.
    pub(crate) fn evaluate_parts(&self, parts: &[(u32, ExprId)]) -> Result<Data, ExprId> {
        let mut data = Data::default();
        for &(offset, expr) in parts {
            self.write(&mut data, offset, expr).ok_or(expr)?;
        }
        Ok(data)
    }

    /// Where the last of these parts ends.
    pub(crate) fn extent_of(&self, parts: &[(u32, ExprId)]) -> u32 {
        parts.iter().map(|&(offset, expr)| offset + self.types.stride(self.exprs[expr].ty)).max().unwrap_or(0)
    }

    fn write(&self, data: &mut Data, offset: u32, expr: ExprId) -> Option<()> {
        let ty = self.exprs[expr].ty;
        let (size, width) = (self.types.size(ty)?, ty.base().size() as usize);
        let (start, end) = (offset as usize, (offset + size) as usize);
        if data.bytes.len() < end {
            data.bytes.resize(end, 0);
        }
        while let Some((&replaced, _)) = data.pointers.range(offset.saturating_sub(7)..offset + size).next() {
            data.pointers.remove(&replaced);
        }
        let bytes = &mut data.bytes[start..end];
        if let Some(bits) = self.constant(expr) {
            bytes.fill(0);
            bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        } else if let Some((from, at)) = self.stored(expr, 0) {
            bytes.iter_mut().enumerate().for_each(|(i, byte)| *byte = *from.bytes.get(at as usize + i).unwrap_or(&0));
            data.pointers.extend(from.pointers.range(at..at + size).map(|(&key, &to)| (key - at + offset, to)));
        } else if self.types.pointee(ty).is_some() {
            let (target, distance) = self.pointer(expr, 0)?;
            bytes.copy_from_slice(&if target.is_some() { 0 } else { distance }.to_le_bytes());
            data.pointers.extend(target.map(|target| (offset, (target, distance))));
        } else {
            for (chunk, bits) in bytes.chunks_mut(width).zip(self.components(expr, 0)?) {
                chunk.copy_from_slice(&bits.to_le_bytes()[..width]);
            }
        }
        Some(())
    }

    /// The constant data that `expr` names, and where in it.
    fn stored(&self, expr: ExprId, depth: u32) -> Option<(&Data, u32)> {
        let (global, offset) = self.place(expr, depth)?;
        let global = Some(&self.globals[global?]).filter(|global| global.ty.is_unchanging())?;
        let end = offset.checked_add(self.types.size(self.exprs[expr].ty)?.into())?;
        (offset >= 0 && end <= self.types.size(global.ty)?.into()).then_some((global.data.as_ref()?, offset as u32))
    }

    /// The components of a constant scalar or vector.
    pub(crate) fn components(&self, expr: ExprId, depth: u32) -> Option<Vec<u64>> {
        let (base, count) = self.exprs[expr].ty.numbers().filter(|_| depth < limits::NESTING)?;
        let of = |operand| self.components(operand, depth + 1);
        let scalar_of = |operand: ExprId| self.exprs[operand].ty.base().scalar();
        let zip = |a, b, op: &dyn Fn(Scalar, u64, u64) -> u64| {
            Some(of(a)?.into_iter().zip(of(b)?).map(|(x, y)| op(scalar_of(a), x, y)).collect())
        };
        match self.exprs[expr].kind {
            ExprKind::Constant(bits) => Some(vec![bits]),
            ExprKind::Retype(a) => of(a),
            ExprKind::Comma(a, b) => of(a).and_then(|_| of(b)),
            ExprKind::Splat(a) => Some(of(a)?.repeat(count.into())),
            ExprKind::Vector(list) => {
                Some(self.list(list).iter().map(|&a| of(a)).collect::<Option<Vec<_>>>()?.concat())
            }
            ExprKind::Swizzle(a, swizzle) => {
                let all = of(a)?;
                Some((0..count).map(|at| *all.get(usize::from(swizzle.get(at))).unwrap_or(&0)).collect())
            }
            ExprKind::Convert(op, a) => {
                Some(of(a)?.into_iter().map(|x| evaluate::convert(op, scalar_of(a), base.scalar(), x)).collect())
            }
            ExprKind::Reinterpret(a) if self.exprs[a].ty.count() == count => of(a),
            ExprKind::Unary(op, a) => Some(of(a)?.into_iter().map(|x| evaluate::unary(op, base.scalar(), x)).collect()),
            ExprKind::Binary(op, a, b) | ExprKind::Fused(op, a, b) => {
                zip(a, b, &|ty, x, y| evaluate::binary(op, ty, x, y))
            }
            ExprKind::Compare(op, swapped, a, b) => {
                let (a, b) = if swapped { (b, a) } else { (a, b) };
                zip(a, b, &|ty, x, y| evaluate::compare(op, ty, x, y).into())
            }
            _ => {
                let (data, offset) = self.stored(expr, depth + 1)?;
                let byte = |at: u32| u64::from(*data.bytes.get((offset + at) as usize).unwrap_or(&0));
                let component = |index: u32| (0..base.size()).map(|i| byte(index * base.size() + i) << (8 * i)).sum();
                let overlapped = offset.saturating_sub(7)..offset + base.size() * u32::from(count);
                data.pointers.range(overlapped).next().is_none().then(|| (0..count.into()).map(component).collect())
            }
        }
    }

    /// The value of a constant pointer.
    pub(crate) fn pointer(&self, expr: ExprId, depth: u32) -> Option<Address> {
        let pointee = self.types.pointee(self.exprs[expr].ty).filter(|_| depth < limits::NESTING)?;
        match self.exprs[expr].kind {
            ExprKind::Constant(_) => Some((None, 0)),
            ExprKind::Reinterpret(integer) => Some((None, self.constant(integer)? as i64)),
            ExprKind::Address(object) => self.place(object, depth + 1),
            ExprKind::Retype(pointer) => self.pointer(pointer, depth + 1),
            ExprKind::Advance(pointer, index) => {
                self.step(self.pointer(pointer, depth + 1)?, index, self.types.stride(pointee))
            }
            _ => {
                let (data, offset) = self.stored(expr, depth + 1)?;
                data.pointers.get(&offset).map(|&(target, distance)| (Some(target), distance))
            }
        }
    }

    /// The text that a constant pointer points to, without its zero.
    pub(crate) fn string_at(&self, expr: ExprId) -> Option<&[u8]> {
        let (global, offset) = self.pointer(expr, 0)?;
        self.globals[global?].data.as_ref()?.bytes.get(usize::try_from(offset).ok()?..)?.split(|&byte| byte == 0).next()
    }

    /// The constant address of the object that `expr` names.
    fn place(&self, expr: ExprId, depth: u32) -> Option<Address> {
        match self.exprs[expr].kind {
            _ if depth >= limits::NESTING => None,
            ExprKind::Global(global) => Some((Some(global), 0)),
            ExprKind::Dereference(pointer) => self.pointer(pointer, depth + 1),
            ExprKind::Member(record, offset) => {
                self.place(record, depth + 1).map(|(target, distance)| (target, distance.wrapping_add(offset.into())))
            }
            ExprKind::Index(array, index) => {
                self.step(self.place(array, depth + 1)?, index, self.types.stride(self.exprs[expr].ty))
            }
            _ => None,
        }
    }

    fn step(&self, (target, distance): Address, index: ExprId, stride: u32) -> Option<Address> {
        Some((target, distance.wrapping_add((self.constant(index)? as i64).wrapping_mul(stride.into()))))
    }
}
