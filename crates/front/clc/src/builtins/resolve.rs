//! Chooses among overloads: the one whose conversions lose least.
//!
//! Where C++'s rules would call a choice ambiguous, as for `max(1u, 2)` or `pow(x, 2)`, this takes the type that the
//! usual arithmetic conversions would.

use super::{Builtin, Element, Pattern, Signature};
use crate::types::{Base, Kind, Qualifiers, Ty, Types};
use abreast_ir::{Binary, Space};

/// From this cost on, a conversion is a guess, which may not decide between two overloads.
const GUESS: u32 = 1000;
const FLOAT_TO_INTEGER: u32 = 60;

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub(crate) ty: Ty,
    /// Whether it is a null pointer constant.
    pub(crate) is_null: bool,
}

pub(crate) struct Resolved {
    pub(crate) op: Builtin,
    pub(crate) result: Ty,
    pub(crate) parameters: Vec<Ty>,
    pub(crate) cost: u32,
}

impl Pattern {
    /// The type for one choice of the generic type. A pointer points into `space` if it may.
    pub(super) fn ty(self, types: &mut Types, generic: Ty, space: Space) -> Ty {
        let (base, own_count) = (generic.base(), generic.count());
        let numbers = |element, count| {
            let base = match element {
                Element::Same => base,
                Element::Truth if own_count == 1 => Base::Int,
                Element::Signed | Element::Truth => Base::integer(base.size(), true),
                Element::Unsigned => Base::integer(base.size(), false),
                Element::Wider => Base::integer(2 * base.size(), base.is_signed()),
                Element::Is(base) => base,
            };
            Ty::of(base, if count == 0 { own_count } else { count })
        };
        let within = |spaces: &[Space]| {
            // Only the functions that move data between given spaces take no generic pointer.
            let takes_generic = spaces.contains(&Space::Private) || spaces == [Space::Global, Space::Local];
            let is_taken = spaces.contains(&space) || (space == Space::Generic && takes_generic);
            Qualifiers::in_space(if is_taken { space } else { spaces[0] })
        };
        match self {
            Pattern::Numbers(element, count) => numbers(element, count),
            Pattern::Pointer(spaces, qualifiers, element, count) => {
                types.pointer_to(numbers(element, count).with(qualifiers).with(within(spaces)))
            }
            Pattern::PointerTo(spaces, pointee) => types.pointer_to(pointee.with(within(spaces))),
            Pattern::Image(shape, access) => types.intern(Kind::Image(shape, access)),
            Pattern::Fixed(ty) => ty,
        }
    }

    fn ty_for(self, types: &mut Types, generic: Ty, argument: Option<&Argument>) -> Ty {
        let space = argument.and_then(|argument| types.pointee(argument.ty)).map_or(Space::Global, Ty::space);
        self.ty(types, generic, space)
    }
}

impl Signature {
    pub(super) fn generics(&self) -> impl Iterator<Item = Ty> {
        self.counts.iter().flat_map(|&count| self.bases.iter().map(move |&base| Ty::of(base, count)))
    }

    fn types(&self, types: &mut Types, generic: Ty, given: &[Argument]) -> (Ty, Vec<Ty>) {
        let parameters =
            self.parameters.iter().enumerate().map(|(index, p)| p.ty_for(types, generic, given.get(index))).collect();
        (self.result.ty(types, generic, Space::Global), parameters)
    }
}

fn scalar_cost(from: Base, to: Base) -> u32 {
    match (from.is_float(), to.is_float()) {
        _ if from == to => 0,
        _ if to == from.promoted() || (from, to) == (Base::Float, Base::Double) => 1,
        (false, false) if to > from => 2 + (to as u32 - from as u32).div_ceil(2),
        (false, false) => 12 + (from as u32 - to as u32),
        (false, true) => 8 + u32::from(to == Base::Double),
        (true, true) if from == Base::Half => to as u32 - from as u32,
        (true, true) => 10 + u32::from(to == Base::Half),
        (true, false) => FLOAT_TO_INTEGER,
    }
}

/// How much passing an argument as `to` loses; `None` if it cannot be passed.
pub(crate) fn conversion_cost(types: &Types, Argument { ty: from, is_null }: Argument, to: Ty) -> Option<u32> {
    match (types.kind(from), types.kind(to)) {
        _ if from == to => Some(0),
        (Kind::Numbers(a, 1), Kind::Numbers(b, count)) => Some(scalar_cost(a, b) + if count > 1 { 100 } else { 0 }),
        (_, Kind::Pointer(_) | Kind::Event) if is_null => Some(5),
        (_, Kind::Sampler) if from.is_integer() => Some(5),
        (Kind::Pointer(a), Kind::Pointer(b)) if a.converts_to_space_of(b) => {
            let drops = [Qualifiers::CONST, Qualifiers::VOLATILE].into_iter().any(|q| a.has(q) && !b.has(q));
            let same_bits = a.numbers().is_some() && b.numbers().is_some() && types.lowered(a) == types.lowered(b);
            let cost = match (a.plain(), b.plain()) {
                (x, y) if x == y => u32::from(a != b) + u32::from(a.space() != b.space()),
                (_, Ty::VOID) => 2,
                (Ty::VOID, _) => GUESS,
                _ if same_bits => GUESS,
                _ => 2 * GUESS,
            };
            Some(cost + if drops { 200 } else { 0 })
        }
        _ => None,
    }
}

/// The best overload for these arguments.
pub(crate) fn resolve(types: &mut Types, signatures: &[Signature], given: &[Argument]) -> Option<Resolved> {
    let (mut best, mut is_tied): (Option<(u32, &Signature, Ty)>, bool) = (None, false);
    'search: for signature in signatures.iter().filter(|signature| signature.parameters.len() == given.len()) {
        for generic in signature.generics() {
            let costs = signature.parameters.iter().zip(given).enumerate().map(|(index, (pattern, argument))| {
                let to = pattern.ty_for(types, generic, Some(argument));
                // `abs(1.5f)` is a mistake, and no request to truncate.
                let truncates = index == 0 && argument.ty.base().is_float() && !to.base().is_float();
                // What is rotated decides the width, whatever type the count has.
                let weight =
                    if index == 0 && matches!(signature.op, Builtin::Binary(Binary::RotateLeft, _)) { 30 } else { 1 };
                conversion_cost(types, *argument, to).filter(|_| !truncates).map(|cost| weight * cost)
            });
            let Some(cost) =
                costs.sum::<Option<u32>>().filter(|&cost| cost == 0 || signature.op != Builtin::Reinterpret)
            else {
                continue;
            };
            match best {
                Some((least, ..)) if cost >= least => is_tied |= cost == least,
                _ => (best, is_tied) = (Some((cost, signature, generic)), false),
            }
            if cost == 0 {
                break 'search;
            }
        }
    }
    let (cost, signature, generic) = best.filter(|&(cost, ..)| cost < GUESS || !is_tied)?;
    let (result, parameters) = signature.types(types, generic, given);
    Some(Resolved { op: signature.op, result, parameters, cost })
}

/// The result and parameter types of every overload, those most like the arguments first.
pub(crate) fn nearest(types: &mut Types, signatures: &[Signature], given: &[Argument]) -> Vec<(Ty, Vec<Ty>)> {
    let mut all: Vec<(Ty, Vec<Ty>)> = Vec::new();
    for signature in signatures {
        for generic in signature.generics() {
            let overload = signature.types(types, generic, given);
            if !all.contains(&overload) {
                all.push(overload);
            }
        }
    }
    let distance = |(argument, &to): (&Argument, &Ty)| {
        let (from, inner) = (types.pointee(argument.ty).unwrap_or(argument.ty), types.pointee(to).unwrap_or(to));
        let unlike = 400 + 100 * u32::from(from.count() != inner.count()) + scalar_cost(from.base(), inner.base());
        conversion_cost(types, *argument, to).unwrap_or(unlike)
    };
    all.sort_by_cached_key(|(_, parameters)| {
        (parameters.len().abs_diff(given.len()), given.iter().zip(parameters).map(distance).sum::<u32>())
    });
    all
}
