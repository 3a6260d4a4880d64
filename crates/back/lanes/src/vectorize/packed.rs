//! Computes the bytes or shorts that a write stores in 8- and 16-bit elements, where ranges allow it.
//!
//! It works back from the write to reads of the same size, and makes each operation a second time, packed. The first
//! form, in 32-bit lanes, is swept away unless something else needs it. A *bundle* is the values that lie side by side in
//! a lane: one scalar, or those of a `uchar4` or the like that fill a word, or three bytes. Its members must all be computed
//! alike.

use abreast_analysis::uniformity::Shape;
use abreast_ir::{self as ir, Binary, Compare, Conversion, Definition, Op, Scalar, Unary};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Gang;
use crate::code::{self, Packed, Type, Value};
use crate::emit::INT;

/// The shortest vector register, in bytes.
const SHORTEST: u32 = 16;
/// The longest chain of operations that is followed, which bounds the stack.
const DEPTH_LIMIT: u32 = 200;

/// The fewest steps that repay putting three bytes into a word and taking them out again.
const FEWEST_TRIPLE_STEPS: usize = 6;

type Bundle = SmallVec<[ir::Value; 4]>;
/// One vector of the elements that are stored; or for bytes that are held in shorts, the even ones and the odd ones.
type Vectors = SmallVec<[Value; 2]>;

/// The packed form of the reads so far.
#[derive(Default)]
pub struct PackedReads {
    /// Whether the function writes narrow scalars, so that any is wanted.
    are_wanted: bool,
    /// Whether it writes three bytes at once.
    has_triples: bool,
    /// By each read's first result: its words, or a narrow vector for each result.
    units: FxHashMap<ir::Value, Vec<Value>>,
}

impl PackedReads {
    pub fn new(function: &ir::Function, is_possible: bool) -> Self {
        let mut reads = Self::default();
        if is_possible {
            function.walk(function.body, &mut |it| {
                if let (Op::Write(..), [_, _, stored @ ..]) = (function.op(it), function.operands(it)) {
                    let size = function.ty(stored[0]).size();
                    reads.are_wanted |= size < 4;
                    reads.has_triples |= (size, stored.len()) == (1, 3);
                }
            });
        }
        reads
    }

    pub fn keep(&mut self, first: ir::Value, units: &[Value]) {
        if self.are_wanted {
            self.units.insert(first, units.to_vec());
        }
    }
}

impl Gang<'_> {
    /// Whether a single scalar of this type for each lane may be wanted in a narrow vector.
    pub(super) fn has_narrow_vectors(&self, scalar: Scalar) -> bool {
        let fills = scalar.size() * self.plan.width >= SHORTEST;
        self.packed_reads.are_wanted && matches!(scalar, Scalar::I8 | Scalar::I16) && fills
    }

    /// Whether a read is of pixels of three bytes, which may be wanted in words.
    pub(super) fn has_packed_triples(&self, scalar: Scalar, count: usize) -> bool {
        self.packed_reads.has_triples && scalar == Scalar::I8 && count.is_multiple_of(3) && !count.is_multiple_of(4)
    }

    /// A narrow vector of the scalars that have just been read into 32-bit lanes.
    pub(super) fn narrowed(&mut self, wide: Value, scalar: Scalar) -> Value {
        let (wide, ty) = (self.emit.splat(wide), Type::Vector(scalar));
        match self.emit.function.as_result(wide) {
            Some((op @ code::Op::Load(_, loaded), &[base, index])) if loaded == scalar => {
                self.emit.fixed(op, &[base, index], ty, 1)
            }
            _ => self.emit.pure(code::Op::Convert(Conversion::Truncate), &[wide], ty),
        }
    }

    /// What a write stores, as a narrow vector or as words, if all of it can be computed packed.
    pub(super) fn computed_packed(&mut self, values: &[ir::Value]) -> Option<Vec<Value>> {
        let stored = self.scalar(values[0]);
        let per_word = 4 / stored.size() as usize;
        let (ty, members) = match values.len() {
            _ if !self.packed_reads.are_wanted || !matches!(stored, Scalar::I8 | Scalar::I16) => return None,
            1 if self.has_narrow_vectors(stored) => (Type::Vector(stored), 1),
            count if count.is_multiple_of(per_word) => (Type::Vector(Scalar::I32), per_word),
            3 if stored == Scalar::I8 => (Type::Vector(Scalar::I32), 3),
            _ => return None,
        };
        let mut packer = Packer { gang: self, stored, ty, known: FxHashMap::default(), depth: 0 };
        let units = values.chunks(members).map(|bundle| Some(packer.low(&bundle.into(), stored)?[0])).collect();
        if members == 3 && packer.known.len() < FEWEST_TRIPLE_STEPS { None } else { units }
    }
}

struct Packer<'a, 'b> {
    gang: &'a mut Gang<'b>,
    /// The scalar that is written.
    stored: Scalar,
    /// The type of every vector.
    ty: Type,
    known: FxHashMap<(Bundle, Scalar), Option<Vectors>>,
    depth: u32,
}

/// Elements that hold numbers exactly.
#[derive(Clone, Copy)]
struct Exact {
    element: Scalar,
    signed: bool,
}

impl Packer<'_, '_> {
    /// The low bits of a bundle, in elements of this type. A narrower number is zero-extended, and a truth is all ones.
    fn low(&mut self, bundle: &Bundle, element: Scalar) -> Option<Vectors> {
        let key = (bundle.clone(), element);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.depth += 1;
        let vectors = if self.depth <= DEPTH_LIMIT { self.compute(bundle, element) } else { None };
        self.depth -= 1;
        self.known.insert(key, vectors.clone());
        vectors
    }

    fn compute(&mut self, bundle: &Bundle, element: Scalar) -> Option<Vectors> {
        let (function, scalar) = (self.gang.function, self.gang.scalar(bundle[0]));
        if scalar.is_float() || bundle.iter().any(|&member| self.gang.scalar(member) != scalar) {
            return None;
        }
        if bundle.iter().all(|&member| self.gang.shape(member) == Shape::Uniform) {
            return Some(self.uniform(bundle, element));
        }
        if (scalar, element) == (Scalar::I8, Scalar::I16) {
            return self.extended(bundle, false, element);
        }
        let Definition::Result(first) = function.definition(bundle[0]) else { return None };
        let op = function.op(first);
        if let Op::Read(..) = op {
            let read = self.read(bundle, function.results(first)).filter(|_| scalar == self.stored)?;
            return Some(smallvec![read]);
        }
        match (op, &self.operands(bundle, op)?[..]) {
            (Op::Convert(Conversion::Truncate), [a]) if scalar != Scalar::Bool => self.low(a, element),
            (Op::Convert(how @ (Conversion::ZeroExtend | Conversion::SignExtend)), [a]) => {
                self.extended(a, how == Conversion::SignExtend, element)
            }
            (Op::Unary(op), [a]) => self.unary(op, a, element),
            (Op::Binary(op), [a, b]) => self.binary(op, a, b, element),
            (Op::Compare(op), [a, b]) => self.compare(op, a, b, element),
            (Op::Select, [condition, a, b]) => {
                let [ones, a, b] = [self.low(condition, element)?, self.low(a, element)?, self.low(b, element)?];
                Some((0..a.len()).map(|it| self.gang.emit.packed_select(ones[it], a[it], b[it])).collect())
            }
            _ => None,
        }
    }

    /// A bundle for each operand, if every member is the result of this operation.
    fn operands(&self, bundle: &Bundle, op: Op) -> Option<Vec<Bundle>> {
        let function = self.gang.function;
        let made =
            bundle.iter().map(|&member| function.as_result(member).filter(|made| made.0 == op).map(|made| made.1));
        let lists: Vec<&[ir::Value]> = made.collect::<Option<_>>()?;
        let is_operation = matches!(op, Op::Convert(_) | Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select);
        is_operation.then(|| (0..lists[0].len()).map(|index| lists.iter().map(|list| list[index]).collect()).collect())
    }

    fn uniform(&mut self, bundle: &Bundle, element: Scalar) -> Vectors {
        let (count, per_word) = ((element.size() / self.stored.size()) as usize, 4 / element.size() as usize);
        let vector = |start: usize| {
            let mut word = self.gang.emit.constant(INT, 0);
            for place in 0..per_word {
                let member = bundle[(start + place * count) % bundle.len()];
                let (held, is_truth) = (self.gang.held(member), self.gang.scalar(member) == Scalar::Bool);
                let emit = &mut self.gang.emit;
                let held =
                    if is_truth { emit.unary(Unary::Negate, held) } else { emit.resize(held, false, Scalar::I32) };
                let low = emit.binary_with(Binary::And, held, element.mask() as i64);
                let raised = emit.binary_with(Binary::ShiftLeft, low, place as i64 * i64::from(element.bits()));
                word = emit.binary(Binary::Or, word, raised);
            }
            self.gang.emit.repeated(word, self.ty)
        };
        (0..count).map(vector).collect()
    }

    /// A bundle whose members follow each other among a read's results.
    fn read(&mut self, bundle: &Bundle, results: &[ir::Value]) -> Option<Value> {
        let units = self.gang.packed_reads.units.get(&results[0])?;
        let bit = results.windows(bundle.len()).position(|run| run == &bundle[..])? * self.stored.bits() as usize;
        let emit = &mut self.gang.emit;
        if emit.ty(units[0]) != self.ty {
            return None;
        }
        let unit_bits = self.ty.scalar().bits() as usize;
        let (unit, shift) = (bit / unit_bits, (bit % unit_bits) as i64);
        if shift == 0 {
            return Some(units[unit]);
        }
        let low = emit.binary_with(Binary::UnsignedShiftRight, units[unit], shift);
        let Some(&next) = units.get(unit + 1) else { return Some(low) };
        let high = emit.binary_with(Binary::ShiftLeft, next, 32 - shift);
        Some(emit.binary(Binary::Or, low, high))
    }

    fn extended(&mut self, bundle: &Bundle, signed: bool, element: Scalar) -> Option<Vectors> {
        match self.gang.scalar(bundle[0]) {
            Scalar::Bool if !signed => {
                let ones = self.low(bundle, element)?;
                let one = self.gang.emit.elements(ones[0], element, 1);
                Some(ones.iter().map(|&ones| self.gang.emit.binary(Binary::And, ones, one)).collect())
            }
            Scalar::I8 if element > self.stored => {
                let bytes = self.low(bundle, Scalar::I8)?;
                Some(self.resized(bytes, Exact { element: Scalar::I8, signed }, element))
            }
            Scalar::I8 if element == Scalar::I16 => None,
            _ => self.low(bundle, element),
        }
    }

    fn resized(&mut self, vectors: Vectors, from: Exact, to: Scalar) -> Vectors {
        match (from.element, to) {
            (Scalar::I8, Scalar::I16) => self.gang.emit.unzip_bytes(vectors[0], from.signed).into(),
            (Scalar::I16, Scalar::I8) => smallvec![self.gang.emit.zip_bytes([vectors[0], vectors[1]])],
            _ => vectors,
        }
    }

    /// The narrowest elements that hold every member of some bundles, as an operation of this sign reads them.
    fn exact(&self, bundles: &[&Bundle], signed: bool) -> Option<Exact> {
        let holds = |exact: &Exact| {
            let least = if exact.signed { -(exact.element.sign_bit() as i64) } else { 0 };
            bundles.iter().copied().flatten().all(|&member| {
                let (range, scalar) = (self.gang.range(member), self.gang.scalar(member));
                match () {
                    () if !scalar.is_integer() || scalar < exact.element => false,
                    () if signed => range.within(least, least + exact.element.mask() as i64),
                    () => range.unsigned(scalar).1 <= exact.element.mask() >> u32::from(exact.signed),
                }
            })
        };
        let elements = [Scalar::I8, Scalar::I16].into_iter().filter(|&element| element >= self.stored);
        elements.flat_map(|element| [signed, !signed].map(|signed| Exact { element, signed })).find(holds)
    }

    /// Joins the vectors of two bundles in pairs.
    fn pairwise(
        &mut self,
        [a, b]: [&Bundle; 2],
        element: Scalar,
        join: impl Fn(&mut crate::emit::Emitter, Value, Value) -> Value,
    ) -> Option<Vectors> {
        let (a, b) = (self.low(a, element)?, self.low(b, element)?);
        Some(a.into_iter().zip(b).map(|(a, b)| join(&mut self.gang.emit, a, b)).collect())
    }

    fn unary(&mut self, op: Unary, a: &Bundle, element: Scalar) -> Option<Vectors> {
        let negated = |emit: &mut crate::emit::Emitter, element: Scalar, a: Value| {
            let zero = emit.like(a, 0);
            emit.packed(Packed::Binary(Binary::Subtract), element, zero, a)
        };
        match op {
            Unary::Not => self.pairwise([a, a], element, |emit, a, _| emit.packed_not(a)),
            Unary::Negate => self.pairwise([a, a], element, |emit, a, _| negated(emit, element, a)),
            Unary::Abs => {
                let exact = self.exact(&[a], true).filter(|exact| exact.signed)?;
                let vectors = self.pairwise([a, a], exact.element, |emit, a, _| {
                    let negated = negated(emit, exact.element, a);
                    emit.packed(Packed::Binary(Binary::SignedMax), exact.element, a, negated)
                })?;
                Some(self.resized(vectors, Exact { signed: false, ..exact }, element))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: Binary, a: &Bundle, b: &Bundle, element: Scalar) -> Option<Vectors> {
        use Binary::*;
        if let Some(vectors) = self.saturating(op, a, b) {
            return Some(self.resized(vectors, Exact { element: self.stored, signed: false }, element));
        }
        let signed = matches!(op, SignedMin | SignedMax | SignedShiftRight);
        let (exact, op) = match op {
            And | Or | Xor => return self.pairwise([a, b], element, |emit, a, b| emit.binary(op, a, b)),
            Add | Subtract | ShiftLeft => (Exact { element, signed }, op),
            Multiply => (Exact { element: Scalar::I16, signed }, op),
            SignedShiftRight | UnsignedShiftRight => {
                let exact = self.exact(&[a], signed)?;
                (exact, if exact.signed { SignedShiftRight } else { UnsignedShiftRight })
            }
            SignedMin | UnsignedMin => {
                self.exact(&[a, b], signed).map(|it| (it, if it.signed { SignedMin } else { UnsignedMin }))?
            }
            SignedMax | UnsignedMax => {
                self.exact(&[a, b], signed).map(|it| (it, if it.signed { SignedMax } else { UnsignedMax }))?
            }
            _ => return None,
        };
        let vectors = if let ShiftLeft | SignedShiftRight | UnsignedShiftRight = op {
            let count = self.constant(b).filter(|&count| count < exact.element.bits().into())?;
            self.pairwise([a, a], exact.element, |emit, a, _| emit.packed_shift(op, exact.element, a, count as u32))
        } else {
            self.pairwise([a, b], exact.element, |emit, a, b| emit.packed(Packed::Binary(op), exact.element, a, b))
        };
        Some(self.resized(vectors?, exact, element))
    }

    /// `min(x + y, greatest)` and `max(x - y, 0)`, of unsigned numbers as narrow as what is stored.
    fn saturating(&mut self, op: Binary, a: &Bundle, bound: &Bundle) -> Option<Vectors> {
        let (stored, bound) = (self.stored, self.constant(bound)?);
        let (inner, packed) = match op {
            Binary::SignedMin | Binary::UnsignedMin if bound == stored.mask() => (Binary::Add, Packed::SaturatingAdd),
            Binary::SignedMax if bound == 0 => (Binary::Subtract, Packed::SaturatingSubtract),
            _ => return None,
        };
        let [x, y] = &self.operands(a, Op::Binary(inner))?[..] else { return None };
        let cannot_wrap = self.gang.scalar(a[0]) > stored;
        self.exact(&[x, y], false).filter(|exact| exact.element == stored && cannot_wrap)?;
        self.pairwise([x, y], stored, |emit, x, y| emit.packed(packed, stored, x, y))
    }

    fn compare(&mut self, op: Compare, a: &Bundle, b: &Bundle, element: Scalar) -> Option<Vectors> {
        use Compare::*;
        let exact = match op {
            Equal | NotEqual => {
                [false, true].into_iter().filter_map(|signed| self.exact(&[a, b], signed)).min_by_key(|it| it.element)
            }
            _ => self.exact(&[a, b], matches!(op, SignedLess | SignedLessEqual)),
        }?;
        let op = match (op, exact.signed) {
            (SignedLess | UnsignedLess, true) => SignedLess,
            (SignedLess | UnsignedLess, false) => UnsignedLess,
            (SignedLessEqual | UnsignedLessEqual, true) => SignedLessEqual,
            (SignedLessEqual | UnsignedLessEqual, false) => UnsignedLessEqual,
            _ => op,
        };
        let ones = self.pairwise([a, b], exact.element, |emit, a, b| emit.packed_compare(op, exact.element, a, b))?;
        Some(self.resized(ones, Exact { signed: true, ..exact }, element))
    }

    /// The constant that every member is.
    fn constant(&self, bundle: &Bundle) -> Option<u64> {
        self.gang.function.as_constant(bundle[0]).filter(|_| bundle.iter().all(|&member| member == bundle[0]))
    }
}
