//! Samples, gathers and comparisons. What an OpenCL sampler cannot do is built from reads of single texels, the *taps*.

use abreast_ir::shader::{Dimension, Inputs, ShaderOp, sampler};
use abreast_ir::{Binary, Builder, Compare, Conversion, ImageShape, Math, Op, Property, Scalar, Type, Unary, Value};

use super::cube;
use super::texture::Image;

/// The centres of the four taps from the footprint's first corner, in the order of a gather.
const CENTRES: [[f64; 2]; 4] = [[0.5, 1.5], [1.5, 1.5], [1.5, 0.5], [0.5, 0.5]];

/// OpenCL's numbers for `CL_UNORM_INT8` and `CL_UNORM_INT16`.
const UNORM_TYPES: [i64; 2] = [0x10d2, 0x10d3];

/// `operands` are the coordinates and the inputs.
pub(super) fn sample(
    b: &mut Builder,
    image: &Image,
    op: ShaderOp,
    inputs: Inputs,
    operands: &[Value],
) -> Option<Value> {
    let given = |input: Inputs| inputs.operands(input, &operands[1..]);
    let mut bits = b.binary_with(Binary::Or, image.bound.sampler?, sampler::NORMALIZED.into());
    let size: Vec<Value> =
        image.extent(b).into_iter().map(|size| b.convert(Conversion::UnsignedToFloat, size, Scalar::F32)).collect();
    let mut at = b.components(operands[0]);
    let mut first_layer = None;
    if image.bound.declared.dimension == Dimension::Cube {
        first_layer = Some(
            at.get(3)
                .copied()
                .map(|cube| cube::first_layer(b, cube, size[2]))
                .unwrap_or_else(|| b.float(Type::F32, 0.0)),
        );
        at = cube::project(b, [at[0], at[1], at[2]]).into();
        bits = with_bits(b, bits, sampler::ADDRESSING, sampler::CLAMP_TO_EDGE);
    }
    let sampling = Sampling {
        image,
        size,
        first_layer,
        bits,
        component: if let ShaderOp::Gather(_, component) = op { Some(component) } else { None },
        reference: given(Inputs::COMPARE).first().copied(),
    };
    if let Some(&offset) = given(Inputs::OFFSET).first() {
        sampling.shift(b, &mut at, offset);
    }
    if sampling.component.is_some() {
        let (taps, _) = sampling.footprint(b, &at, given(Inputs::FOUR_OFFSETS));
        return Some(b.construct(&taps));
    }
    // Only floats are blended.
    if sampling.reference.is_none() && (first_layer.is_none() || !image.bound.declared.scalar.is_float()) {
        return Some(sampling.read(b, bits, &at));
    }
    let (taps, weights) = sampling.footprint(b, &at, &[]);
    let mut mix = |from: Value, to: Value, weight: Value| {
        let weight = b.splat(weight, b.ty(from).count());
        b.value(Op::Math(Math::Mix), &[from, to, weight], b.ty(from))
    };
    let top = mix(taps[3], taps[2], weights[0]);
    let bottom = mix(taps[0], taps[1], weights[0]);
    let blended = mix(top, bottom, weights[1]);
    let nearest = sampling.tap(b, &at);
    let is_linear = has_bits(b, bits, sampler::LINEAR);
    Some(b.select(is_linear, blended, nearest))
}

struct Sampling<'a> {
    image: &'a Image,
    /// The length along each coordinate, as floats.
    size: Vec<Value>,
    /// For a cube, the layer of its first face. A position's last coordinate is then its face.
    first_layer: Option<Value>,
    /// The sampler's.
    bits: Value,
    /// The one that is gathered.
    component: Option<u8>,
    /// What depths are compared with.
    reference: Option<Value>,
}

impl Sampling<'_> {
    /// Moves a position by whole texels.
    fn shift(&self, b: &mut Builder, at: &mut [Value], offset: Value) {
        for (axis, step) in b.components(offset).into_iter().enumerate() {
            let step = b.convert(Conversion::SignedToFloat, step, Scalar::F32);
            let step = b.binary(Binary::FloatDivide, step, self.size[axis]);
            at[axis] = b.binary(Binary::FloatAdd, at[axis], step);
        }
    }

    fn read(&self, b: &mut Builder, bits: Value, at: &[Value]) -> Value {
        let mut at = at.to_vec();
        if let Some(first) = self.first_layer {
            at[2] = b.binary(Binary::FloatAdd, first, at[2]);
        }
        let at = b.construct(&at);
        self.image.read(b, &[self.image.bound.image, bits, at])
    }

    /// The texel at a position, or the component of it that is wanted, or how that compares.
    fn tap(&self, b: &mut Builder, at: &[Value]) -> Value {
        let nearest = with_bits(b, self.bits, sampler::LINEAR, sampler::NEAREST);
        let texel = self.read(b, nearest, at);
        match (self.component, self.reference) {
            (component, Some(reference)) => {
                let depth = b.extract(texel, component.unwrap_or(0));
                self.compare(b, reference, depth)
            }
            (Some(component), None) => b.extract(texel, component),
            (None, None) => texel,
        }
    }

    /// 1 if the sampler's test holds, and otherwise 0.
    fn compare(&self, b: &mut Builder, reference: Value, depth: Value) -> Value {
        let [zero, one] = [0.0, 1.0].map(|number| b.float(Type::F32, number));
        // The reference is clamped to what the format can hold.
        let channel_type = b.value(Op::Describe(Property::ChannelType), &[self.image.bound.image], Type::I32);
        let [narrow, wide] = UNORM_TYPES.map(|unorm| {
            let unorm = b.integer(Type::I32, unorm);
            b.compare(Compare::Equal, channel_type, unorm)
        });
        let is_unorm = b.binary(Binary::Or, narrow, wide);
        let raised = b.binary(Binary::FloatMax, reference, zero);
        let clamped = b.binary(Binary::FloatMin, raised, one);
        let reference = b.select(is_unorm, clamped, reference);

        let test = b.binary_with(Binary::Xor, self.bits, (sampler::LESS_EQUAL << sampler::COMPARISON_SHIFT).into());
        let [if_less, if_equal, if_greater] =
            [1, 2, 4].map(|outcome| has_bits(b, test, outcome << sampler::COMPARISON_SHIFT));
        // A NaN passes only the tests that take both sides.
        let mut passes = b.binary(Binary::And, if_less, if_greater);
        for (compare, left, right, outcome) in [
            (Compare::FloatLess, reference, depth, if_less),
            (Compare::FloatEqual, reference, depth, if_equal),
            (Compare::FloatLess, depth, reference, if_greater),
        ] {
            let holds = b.compare(compare, left, right);
            passes = b.select(holds, outcome, passes);
        }
        b.select(passes, one, zero)
    }

    /// The four taps that a linear filter blends, and the weight of the second along each axis.
    fn footprint(&self, b: &mut Builder, at: &[Value], offsets: &[Value]) -> ([Value; 4], [Value; 2]) {
        let axes = if matches!(self.image.shape, ImageShape::D1 | ImageShape::D1Array) { 1 } else { 2 };
        let half = b.float(Type::F32, 0.5);
        let (mut centres, mut weights) = ([[half; 2]; 4], [half; 2]);
        for axis in 0..axes {
            let position = b.binary(Binary::FloatMultiply, at[axis], self.size[axis]);
            let position = b.binary(Binary::FloatSubtract, position, half);
            let corner = b.unary(Unary::Floor, position);
            weights[axis] = b.binary(Binary::FloatSubtract, position, corner);
            for (centre, steps) in centres.iter_mut().zip(CENTRES) {
                let step = b.float(Type::F32, steps[axis]);
                centre[axis] = b.binary(Binary::FloatAdd, corner, step);
            }
        }
        if self.first_layer.is_some() {
            return (self.cube_taps(b, centres, at[2]), weights);
        }
        let taps = std::array::from_fn(|index| {
            let mut at = at.to_vec();
            for axis in 0..axes {
                at[axis] = b.binary(Binary::FloatDivide, centres[index][axis], self.size[axis]);
            }
            if let Some(&offset) = offsets.get(index) {
                self.shift(b, &mut at, offset);
            }
            self.tap(b, &at)
        });
        (taps, weights)
    }

    /// A tap beyond an edge comes from the next face. One beyond a corner is the mean of the other three.
    fn cube_taps(&self, b: &mut Builder, centres: [[Value; 2]; 4], face: Value) -> [Value; 4] {
        let found = centres.map(|centre| {
            let (at, is_corner) = cube::across_edges(b, centre, face, self.size[0]);
            (self.tap(b, &at), is_corner)
        });
        let ty = b.ty(found[0].0);
        if !ty.scalar().is_float() {
            return found.map(|(tap, _)| tap);
        }
        let (zero, third) = (b.float(ty, 0.0), b.float(ty, 1.0 / 3.0));
        let sum = found.iter().fold(zero, |sum, &(tap, is_corner)| {
            let tap = b.select(is_corner, zero, tap);
            b.binary(Binary::FloatAdd, sum, tap)
        });
        let mean = b.binary(Binary::FloatMultiply, sum, third);
        found.map(|(tap, is_corner)| b.select(is_corner, mean, tap))
    }
}

fn with_bits(b: &mut Builder, bits: Value, cleared: u32, set: u32) -> Value {
    let rest = b.binary_with(Binary::And, bits, !i64::from(cleared));
    b.binary_with(Binary::Or, rest, set.into())
}

fn has_bits(b: &mut Builder, bits: Value, wanted: u32) -> Value {
    let (found, none) = (b.binary_with(Binary::And, bits, wanted.into()), b.integer(Type::I32, 0));
    b.compare(Compare::NotEqual, found, none)
}
